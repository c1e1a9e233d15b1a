//! How a signal moves from row to row: in rounded steps, along straight lines, or by jumps.

use crate::math::simd::dot;
use crate::math::stats::{median, sd, sorted};
use crate::math::usable::usable;

/// The changes from each value to the next.
pub fn differences(values: &[f64]) -> Vec<f64> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// The step of a rounded reading. That is the least gap between its values, or the usual jump of a
/// signal that often jumps and otherwise stays nearly where it is.
pub fn resolution(values: &[f64]) -> f64 {
    /// A move is a jump above this many standard deviations, and is nearly none below this share of
    /// the usual jump.
    const JUMP: f64 = 0.2;
    const STILL: f64 = 0.03;
    let values = usable(values);
    let gaps = differences(&sorted(values.clone()));
    let least_gap = gaps.into_iter().filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(0.0);

    let moves: Vec<f64> = differences(&values).into_iter().map(f64::abs).collect();
    let least_jump = JUMP * sd(&values);
    let jumps: Vec<f64> = moves.iter().copied().filter(|&size| size > least_jump).collect();
    let usual_jump = median(&jumps);
    let still = moves.iter().filter(|&&size| size < STILL * usual_jump).count();
    let is_at_least = |count: usize, percent: usize| 100 * count >= percent * moves.len();
    let jumps_or_rests = is_at_least(jumps.len(), 5)
        && is_at_least(still, 25)
        && is_at_least(still + jumps.len(), 90);
    if jumps_or_rests { least_gap.max(usual_jump) } else { least_gap }
}

/// A historian that keeps few points draws straight lines between them, whose corners look like
/// spikes. If the z-scores are of such a signal, this gives their largest move.
///
/// It only asks whether most moves resemble the one before. `audit::sampling` locates each corner,
/// which needs lines that are exact to their rounding.
pub fn largest_move_if_interpolated(z: &[f64], resolution: f64) -> Option<f64> {
    /// Two moves are alike within so many steps of the rounding, plus this share of their size.
    const ROUNDING_STEPS: f64 = 1.5;
    const SLOPE_TOLERANCE: f64 = 0.02;
    /// The least share of moves that are like the last, and the greatest share that reverse it.
    const LEAST_ALIKE: f64 = 0.8;
    const MOST_REVERSALS: f64 = 0.1;
    /// The root mean square of the moves is below this, since a line spans many rows.
    const SMALL_MOVE: f64 = 0.2;
    let moves = usable(&differences(z));
    let share_of_pairs = |test: &dyn Fn(f64, f64) -> bool| {
        moves.windows(2).filter(|pair| test(pair[0], pair[1])).count() as f64 / moves.len() as f64
    };
    let are_alike =
        |a: f64, b: f64| (a - b).abs() <= ROUNDING_STEPS * resolution + SLOPE_TOLERANCE * a.abs();
    let is_interpolated = dot(&moves, &moves) < SMALL_MOVE * SMALL_MOVE * moves.len() as f64
        && share_of_pairs(&are_alike) > LEAST_ALIKE
        && share_of_pairs(&|a, b| a * b < 0.0) < MOST_REVERSALS;
    is_interpolated.then(|| moves.iter().fold(0.0, |largest, change| change.abs().max(largest)))
}

/// Whether z-scores jump now and then, as they do behind a set point.
pub fn has_jumps(z: &[f64], resolution: f64) -> bool {
    /// A jump exceeds so many median moves, steps of the rounding, and standard deviations.
    const MEDIAN_MOVES: f64 = 10.0;
    const ROUNDING_STEPS: f64 = 3.0;
    const DEVIATIONS: f64 = 0.5;
    /// Fewer jumps may be faults, and more frequent ones are heavy-tailed noise.
    const LEAST_JUMPS: usize = 3;
    const LEAST_ROWS_PER_JUMP: usize = 100;
    let sizes: Vec<f64> = usable(&differences(z)).into_iter().map(f64::abs).collect();
    let least = (MEDIAN_MOVES * median(&sizes)).max(ROUNDING_STEPS * resolution).max(DEVIATIONS);
    let jumps = sizes.iter().filter(|&&size| size > least).count();
    jumps >= LEAST_JUMPS && LEAST_ROWS_PER_JUMP * jumps < sizes.len()
}
