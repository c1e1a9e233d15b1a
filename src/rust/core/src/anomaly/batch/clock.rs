//! Aligns a batch by the time that has passed in each of its phases.

use super::Batch;
use super::path::NormalPath;
use std::ops::Range;

/// However far apart its times are, a phase has at most so many positions for each row.
const MOST_POSITIONS_PER_ROW: usize = 4;

/// For each run of one phase, the age at which it began, and its rows.
fn runs<'b>(batch: &'b Batch) -> impl Iterator<Item = (f64, Range<usize>)> + 'b {
    let mut first = 0;
    batch.phases.chunk_by(|a, b| a == b).map(move |run| {
        first += run.len();
        let rows = first - run.len()..first;
        (if rows.start == 0 { 0.0 } else { batch.ages[rows.start] }, rows)
    })
}

/// For each phase, the steps that it took in each batch that had it.
pub fn durations(batches: &[Batch]) -> Vec<Vec<f64>> {
    let phases = batches.iter().flat_map(|batch| batch.phases).max().map_or(1, |&most| most.max(1));
    let mut durations = vec![Vec::new(); phases as usize];
    for batch in batches {
        for (began, rows) in runs(batch).filter(|(_, rows)| batch.phases[rows.start] > 0) {
            let steps = batch.ages[rows.end - 1] - began + 1.0;
            let most = (MOST_POSITIONS_PER_ROW * rows.len()) as f64;
            durations[batch.phases[rows.start] as usize - 1].push(steps.min(most));
        }
    }
    durations
}

/// Each row's position if the batch keeps the usual pace.
pub fn live(path: &NormalPath, batch: &Batch) -> Vec<usize> {
    at_pace(path, batch, |_, _| 1.0)
}

/// The positions of a finished batch, if each of its phases ran at an even pace.
pub fn stretched(path: &NormalPath, batch: &Batch) -> Vec<usize> {
    at_pace(path, batch, |positions, steps| (positions - 1.0) / steps.max(1.0))
}

/// `pace(positions, steps)` gives the positions for each step, in a phase that has and took so
/// many. A row of an unknown phase stays where the batch was.
fn at_pace(path: &NormalPath, batch: &Batch, pace: impl Fn(f64, f64) -> f64) -> Vec<usize> {
    let mut aligned: Vec<usize> = Vec::with_capacity(batch.len());
    for (began, rows) in runs(batch) {
        let last = aligned.last().copied().unwrap_or(0);
        let phase = path.positions_of(batch.phases[rows.start]).unwrap_or(last..last + 1);
        let pace = pace(phase.len() as f64, batch.ages[rows.end - 1] - began);
        let position = |age: &f64| {
            phase.start + (((age - began) * pace).round() as usize).min(phase.len() - 1)
        };
        aligned.extend(batch.ages[rows].iter().map(position));
    }
    aligned
}
