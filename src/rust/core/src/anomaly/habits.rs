//! What a signal does that is no fault: rounding, repeats, gaps, a historian's straight lines and
//! the jumps of a set point.

use super::known;
use crate::math::simd::dot;
use crate::math::stats::{median, quantile, sd, sorted};
use std::ops::Range;

/// The stretches of equal values.
pub fn runs(values: &[f64]) -> Vec<Range<usize>> {
    let mut end = 0;
    let spans = values.chunk_by(|a, b| a == b).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    spans.filter(|run| !values[run.start].is_nan()).collect()
}

/// The step of a rounded reading: the least gap between its values, or the usual jump of a signal
/// that often jumps and otherwise stays nearly where it is.
pub fn resolution(values: &[f64]) -> f64 {
    let values = known(values);
    let steps = |values: &[f64]| -> Vec<f64> {
        values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect()
    };
    let gaps = steps(&sorted(values.clone()));
    let least = gaps.into_iter().filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(0.0);
    let (moves, notable) = (steps(&values), 0.2 * sd(&values));
    let jumps: Vec<f64> = moves.iter().copied().filter(|&size| size > notable).collect();
    let usual = median(&jumps);
    let stays = moves.iter().filter(|&&size| size < 0.03 * usual).count();
    let coarse = 20 * jumps.len() >= moves.len()
        && 4 * stays >= moves.len()
        && 10 * (stays + jumps.len()) >= 9 * moves.len();
    if coarse { least.max(usual) } else { least }
}

/// The most repeats that are normal, and a value at which the signal rests for longer (or ∞).
pub fn run_limit(values: &[f64], trusted: bool) -> (f64, f64) {
    let runs = runs(values);
    if runs.len() < 20 {
        return (f64::INFINITY, f64::INFINITY);
    }
    let mut lengths: Vec<f64> = runs.iter().map(|run| run.len() as f64).collect();
    let limit = 10.0 * quantile(&mut lengths, 0.9);
    let long: Vec<&Range<usize>> =
        runs.iter().filter(|run| run.len() as f64 > limit / 2.0).collect();
    let levels = sorted(long.iter().map(|run| values[run.start]).collect());
    let commonest = levels.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    let resting = commonest.filter(|same| same.len() >= 2).map_or(f64::INFINITY, |same| same[0]);
    let mut others: Vec<f64> = long
        .iter()
        .filter(|run| values[run.start] != resting)
        .map(|run| run.len() as f64)
        .collect();
    // One or two long runs in rows that nobody vouches for are the faults to be found.
    let usual = match others.len() {
        0 => 0.0,
        1..4 if !trusted => 0.0,
        _ => 3.0 * quantile(&mut others, if trusted { 1.0 } else { 0.5 }),
    };
    (limit.max(usual), resting)
}

fn gaps(values: &[f64]) -> Vec<f64> {
    let stretches = values.chunk_by(|a, b| a.is_nan() == b.is_nan());
    stretches.filter(|own| own[0].is_nan()).map(|own| own.len() as f64).collect()
}

pub fn longest_gap(values: &[f64]) -> f64 {
    gaps(values).into_iter().fold(0.0, f64::max)
}

/// The most missing rows in a row that are normal. One outage is no habit. In rows that nobody vouches
/// for, two are not either: they are the faults to be found.
pub fn gap_limit(values: &[f64], trusted: bool) -> f64 {
    const LEAST: f64 = 4.0;
    let gaps = sorted(gaps(values));
    let habit = gaps.iter().rev().nth(if trusted { 1 } else { 2 });
    habit.map_or(LEAST, |longest| (2.0 * longest).max(LEAST))
}

fn moves(z: &[f64]) -> Vec<f64> {
    known(&z.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

/// A historian that keeps few points draws lines between them, whose corners look like spikes.
/// For the z-scores of such a signal, their largest move. `step` is that of their rounding.
pub fn interpolated(z: &[f64], step: f64) -> Option<f64> {
    let moves = moves(z);
    let share = |test: &dyn Fn(f64, f64) -> bool| {
        moves.windows(2).filter(|pair| test(pair[0], pair[1])).count() as f64 / moves.len() as f64
    };
    let repeats = share(&|a, b| (a - b).abs() <= 1.5 * step + 0.02 * a.abs());
    let small = dot(&moves, &moves) < 0.2 * 0.2 * moves.len() as f64;
    (small && repeats > 0.8 && share(&|a, b| a * b < 0.0) < 0.1)
        .then(|| moves.iter().fold(0.0, |most, own| own.abs().max(most)))
}

/// Whether z-scores jump now and then, as behind a set point.
pub fn jumps(z: &[f64], step: f64) -> bool {
    let sizes: Vec<f64> = moves(z).iter().map(|own| own.abs()).collect();
    let least = (10.0 * median(&sizes)).max(3.0 * step).max(0.5);
    let count = sizes.iter().filter(|&&size| size > least).count();
    count >= 3 && 100 * count < sizes.len()
}
