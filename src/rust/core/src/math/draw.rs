//! Random choices.

use super::simd::argmax;
use crate::seed::Rng;
use rand::RngExt;

/// A position, drawn with these weights.
pub fn pick(weights: &[f64], rng: &mut Rng) -> usize {
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        rest -= weight;
        rest < 0.0
    });
    reached.unwrap_or(argmax(weights).0)
}
