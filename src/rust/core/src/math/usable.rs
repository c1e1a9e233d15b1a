//! Missing values, which are NaN, and numbers too large to compute with.

use super::matrix::Matrix;
use super::stats::median;

/// Larger numbers count as infinite: their squares could overflow in a sum.
pub const LARGEST: f64 = 1e100;

pub fn is_usable(value: f64) -> bool {
    value.abs() <= LARGEST
}

pub fn usable(column: &[f64]) -> Vec<f64> {
    column.iter().copied().filter(|&value| is_usable(value)).collect()
}

/// What fills a gap: the median of the usable values, or 0 if there are none.
pub fn filler(column: &[f64]) -> f64 {
    let known = usable(column);
    if known.is_empty() { 0.0 } else { median(&known) }
}

/// `x` with its gaps filled. It is copied only if it has any.
pub fn filled<'a>(x: &'a Matrix) -> Matrix<'a> {
    let mut filled = x.borrowed();
    for j in (0..x.cols()).filter(|&j| !x.col(j).iter().all(|&value| is_usable(value))) {
        let filler = filler(x.col(j));
        filled.col_mut(j).iter_mut().filter(|v| !is_usable(**v)).for_each(|v| *v = filler);
    }
    filled
}
