//! How long a reading holds. That is judged from the tag's earlier readings alone.

use crate::math::stats::median;

/// So many steps show a tag's habits.
const LIVELY: usize = 30;
/// A regular tag's reading expires after so many of its steps.
const MISSED: f64 = 3.5;

/// The age up to which the last of the `times` holds. `longest` is the longest step between them, and
/// `grid` that of the rows.
pub fn age_limit(times: &[f64], longest: f64, grid: f64) -> f64 {
    let steps: Vec<f64> =
        times.windows(2).rev().take(LIVELY).map(|pair| pair[1] - pair[0]).collect();
    let usual = median(&steps);
    let alike = steps.iter().filter(|&&step| (step - usual).abs() <= 0.4 * usual).count();
    // A set point may be changed a few times at an even pace, but not row after row.
    let needed = if usual < 1.5 * grid { 4 } else { 10 };
    if steps.len() >= needed && 5 * alike >= 4 * steps.len() {
        (MISSED * usual).max(grid)
    } else if steps.len() == LIVELY {
        // It reports on change, and has shown how long it can be still.
        (3.0 * longest).max(grid)
    } else {
        f64::INFINITY
    }
}
