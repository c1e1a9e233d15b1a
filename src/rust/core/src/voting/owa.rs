//! Ordered weighted averaging with the RIM quantifier `Q(r) = r^α` (section 2.4).

use crate::math::matrix::Matrix;

/// The weight of each position, from the largest score down: `Q(i/n) - Q((i-1)/n)`, with
/// `α = 1/orness - 1`.
pub fn weights(n: usize, orness: f64) -> Vec<f64> {
    let alpha = 1.0 / orness - 1.0;
    let quantifier = |i: usize| if i == 0 { 0.0 } else { libm::pow(i as f64 / n as f64, alpha) };
    (1..=n).map(|i| quantifier(i) - quantifier(i - 1)).collect()
}

/// The OWA of `scores`, which it sorts, under the [`weights`] for that many.
pub fn combine(scores: &mut [f64], weights: &[f64]) -> f64 {
    if scores.iter().any(|score| score.is_nan()) {
        return f64::NAN;
    }
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    // A weight of 0 must also silence an infinite score.
    scores.iter().zip(weights).filter(|(_, w)| **w > 0.0).map(|(score, w)| score * w).sum()
}

/// The OWA of each row.
pub fn by_row(scores: &Matrix, orness: f64) -> Vec<f64> {
    weighted(scores, &weights(scores.cols(), orness))
}

pub fn weighted(scores: &Matrix, weights: &[f64]) -> Vec<f64> {
    (0..scores.rows()).map(|i| combine(&mut scores.row(i), weights)).collect()
}
