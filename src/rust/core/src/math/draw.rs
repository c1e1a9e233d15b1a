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

/// About `share` of the `rows`, each as often as its weight asks, in their order. Without weights,
/// all of them are drawn once at a share of 1.
pub fn by_weight(rows: &[u32], weights: Option<&[f64]>, share: f64, rng: &mut Rng) -> Vec<u32> {
    if weights.is_none() && share >= 1.0 {
        return rows.to_vec();
    }
    let mut drawn = Vec::with_capacity(rows.len());
    for &row in rows {
        let count =
            share * weights.map_or(1.0, |weights| weights[row as usize]) + rng.random::<f64>();
        drawn.extend(std::iter::repeat_n(row, count as usize));
    }
    if drawn.len() < 2 { rows.to_vec() } else { drawn }
}
