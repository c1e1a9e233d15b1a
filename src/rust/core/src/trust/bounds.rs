//! The values that a target cannot pass, as far as its data show.

use crate::math::stats::{range, sd, skewness};

/// A target that is never negative has the lower bound 0 if it piles up there, or comes near it and
/// is skewed away. One of zeros and ones also has the upper bound 1.
pub fn natural(y: &[f64]) -> [f64; 2] {
    let (least, n) = (range(y).0, y.len() as f64);
    let zeros = y.iter().filter(|&&value| value == 0.0).count() as f64;
    let piles_up = zeros >= (0.02 * n).max(2.0);
    let is_skewed = least < 1.5 * sd(y) && skewness(y) > (1.5 * (6.0 / n).sqrt()).max(0.4);
    let lower = if least >= 0.0 && (piles_up || is_skewed) { 0.0 } else { f64::NEG_INFINITY };
    if y.iter().all(|&value| value == 0.0 || value == 1.0) {
        [0.0, 1.0]
    } else {
        [lower, f64::INFINITY]
    }
}
