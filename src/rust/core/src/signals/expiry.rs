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
    if steps.len() >= needed && 5 * alike >= 4 * steps.len() && !is_ramping(times, usual) {
        (MISSED * usual).max(grid)
    } else if steps.len() == LIVELY {
        // It reports on change, and has shown how long it can be still.
        (3.0 * longest).max(grid)
    } else {
        f64::INFINITY
    }
}

/// Whether a run at the `usual` pace is only a ramp. Before it, the tag was mostly silent, with lone
/// readings between its silences, which an outage does not leave.
fn is_ramping(times: &[f64], usual: f64) -> bool {
    let recent = &times[times.len().saturating_sub(10 * LIVELY)..];
    let is_lone = |own: &&[f64]| (own[1] - own[0]).min(own[2] - own[1]) > 10.0 * usual;
    let silent: f64 = recent.windows(3).filter(is_lone).map(|own| own[2] - own[0]).sum();
    2.0 * silent > recent[recent.len() - 1] - recent[0]
}
