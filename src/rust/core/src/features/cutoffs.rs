//! The six cut-offs of section 2.1.4, which turn weights into selections.

use crate::math::matrix::Matrix;
use crate::math::stats::order;

pub const COUNT: usize = 6;

// The limits of the cut-offs, in their order.
const PERCENTILE: f64 = 0.8;
const THRESHOLD: f64 = 0.1;
const RANGE_SHARE: f64 = 0.8;
const DIFFERENCE: f64 = 0.2;
const SLOPE: f64 = 1.5;

/// A column of 0 and 1 for each of: K best, percentile, threshold, threshold range, difference and
/// slope. Equal weights keep their column order.
pub fn select(weights: &[f64], k: usize) -> Matrix<'static> {
    let p = weights.len();
    let best_first = order(&weights.iter().map(|w| -w).collect::<Vec<_>>());
    let w = |place: usize| weights[best_first[place]];
    let above = |limit: f64| weights.iter().filter(|&&weight| weight > limit).count();
    let until_gap = |limit: f64| (1..p).find(|&i| w(i - 1) - w(i) >= limit).unwrap_or(p);
    let counts: [usize; COUNT] = [
        k,
        ((PERCENTILE * p as f64).round() as usize).max(1),
        above(THRESHOLD),
        above((w(p - 1) - w(0)) * RANGE_SHARE + w(0)),
        until_gap(DIFFERENCE),
        until_gap(SLOPE / p as f64),
    ];
    let mut place = vec![0; p];
    best_first.iter().enumerate().for_each(|(at, &input)| place[input] = at);
    Matrix::from_fn(p, counts.len(), |input, cutoff| f64::from(place[input] < counts[cutoff]))
}
