//! Dynamic time warping with an open end: the positions that explain a batch's rows at the least
//! cost, as in the Viterbi algorithm.

use super::Batch;
use super::path::NormalPath;
use crate::math::simd::argmax;
use std::ops::Range;

/// The cost of each position that a step of the clock gains or loses, in units of log likelihood.
const PACE_COST: f64 = 4.0;
/// A batch runs at most so many times as fast as usual.
const MOST_PACE: usize = 3;
/// Only the positions within so many of the last one are tried.
const REACH: usize = 40;
/// Deviations are taken to follow Student's t with these degrees of freedom, so that a fault in one
/// tag cannot move the batch along the path.
const FREEDOM: f64 = 4.0;
/// No deviation costs more than one of this many standard deviations.
const MOST_DEVIATION: f64 = 1e3;
/// So many densities are multiplied before one logarithm is taken.
const FACTORS: usize = 16;

/// The negative log likelihood of a row's `values` at a `position`, but for the tags' spreads.
fn misfit(path: &NormalPath, values: &[f64], position: usize) -> f64 {
    let (means, sds) = (path.means.col(position), path.sds.col(position));
    let chunks = values.chunks(FACTORS).zip(means.chunks(FACTORS).zip(sds.chunks(FACTORS)));
    let log_of = |(values, (means, sds)): (&[f64], (&[f64], &[f64]))| {
        let deviations =
            values.iter().zip(means).zip(sds).map(|((value, mean), sd)| (value - mean) / sd);
        let known = deviations.filter(|z| !z.is_nan());
        let factor = |z: f64| 1.0 + z.abs().min(MOST_DEVIATION).powi(2) / FREEDOM;
        libm::log(known.map(factor).product())
    };
    (FREEDOM + 1.0) / 2.0 * chunks.map(log_of).sum::<f64>()
}

/// The best ways to each position that one row may have.
struct Front {
    positions: Range<usize>,
    /// The log likelihood of each way, and the position of the row before on it.
    merits: Vec<f64>,
    sources: Vec<usize>,
}

impl Front {
    fn best(&self) -> usize {
        self.positions.start + argmax(&self.merits).0
    }

    /// The best source of a `position` so many `steps` later, and the merit on that way. A batch
    /// may wait at the `last` position of its phase for half the cost.
    fn way_to(&self, position: usize, steps: usize, last: usize) -> (usize, f64) {
        let earliest = position.saturating_sub(MOST_PACE * steps).max(self.positions.start);
        let way = |source: usize| {
            let off_pace = (position - source).abs_diff(steps) as f64 / steps as f64;
            let cost = if position == last && position - source < steps {
                PACE_COST / 2.0
            } else {
                PACE_COST
            };
            (source, self.merits[source - self.positions.start] - cost * off_pace)
        };
        let ways = (earliest..self.positions.end.min(position + 1)).map(way);
        ways.fold((self.nearest_to(position), f64::NEG_INFINITY), |best, way| {
            if way.1 > best.1 { way } else { best }
        })
    }

    fn nearest_to(&self, position: usize) -> usize {
        position.clamp(self.positions.start, self.positions.end - 1)
    }
}

fn fronts(path: &NormalPath, batch: &Batch) -> Vec<Front> {
    let spreads: Vec<f64> =
        path.sds.columns().map(|sds| sds.iter().map(|&sd| libm::log(sd)).sum()).collect();
    let mut fronts: Vec<Front> = Vec::with_capacity(batch.len());
    for row in 0..batch.len() {
        let last = fronts.last().map_or(0, Front::best);
        let phase = path.positions_of(batch.phases[row]).unwrap_or(last..last + 1);
        let before = fronts.last().filter(|_| batch.phases[row] == batch.phases[row - 1]);
        let steps = if row == 0 { batch.ages[0] } else { batch.ages[row] - batch.ages[row - 1] };
        let steps = (steps as usize).min(phase.len());
        let entry = (phase.start + if row == 0 { steps } else { 0 }).min(phase.end - 1);
        let (from, to) =
            if before.is_some() { (last, last + MOST_PACE * steps) } else { (entry, entry) };
        let positions = from.saturating_sub(REACH).max(phase.start)..phase.end.min(to + REACH);
        let values: Vec<f64> = (0..batch.x.cols()).map(|tag| batch.at(row, tag)).collect();
        let known =
            values.iter().filter(|value| !value.is_nan()).count() as f64 / values.len() as f64;
        let reach = |position: usize| {
            let (source, merit) = match before {
                Some(before) => before.way_to(position, steps.max(1), phase.end - 1),
                None => (last, -PACE_COST * position.abs_diff(entry) as f64),
            };
            (source, merit - misfit(path, &values, position) - known * spreads[position])
        };
        let (sources, merits) = positions.clone().map(reach).unzip();
        fronts.push(Front { positions, merits, sources });
    }
    fronts
}

/// Each row's position as it seemed at that row.
pub fn live(path: &NormalPath, batch: &Batch) -> Vec<usize> {
    fronts(path, batch).iter().map(Front::best).collect()
}

/// Each row's position on the best way through the whole batch.
pub fn in_hindsight(path: &NormalPath, batch: &Batch) -> Vec<usize> {
    let fronts = fronts(path, batch);
    let mut aligned = vec![fronts[fronts.len() - 1].best(); fronts.len()];
    for row in (1..fronts.len()).rev() {
        aligned[row - 1] = fronts[row].sources[aligned[row] - fronts[row].positions.start];
    }
    aligned
}
