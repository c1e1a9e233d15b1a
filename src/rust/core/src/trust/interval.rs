//! Conformal prediction intervals.

use crate::math::stats::sorted;

/// The half-width that holds a new error with probability `level`, or `None` if the `errors` are
/// too few. A new error is one more among them, so its rank is uniform.
pub fn half_width(errors: &[f64], level: f64) -> Option<f64> {
    let rank = (((errors.len() + 1) as f64 * level - 1e-9).ceil() as usize).max(1);
    sorted(errors.iter().map(|error| error.abs()).collect()).get(rank - 1).copied()
}
