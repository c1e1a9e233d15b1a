//! When a signal is stuck or dead: it repeats a value, or has none, for longer than is usual for
//! it.
//!
//! What is usual can be learned from its reference rows, from only their longest run, or from only
//! the share of its readings that were repeats. Callers differ in which of those they have.

use super::runs::{gap_lengths, runs};
use crate::math::stats::{quantile, sorted};
use std::ops::Range;

/// Fewer runs say too little about their usual length.
const LEAST_RUNS: usize = 20;
/// A run is stuck at this multiple of the length that nine in ten runs stay within.
const TIMES_COMMON_RUN: f64 = 10.0;
/// If long runs recur, the limit is at least this multiple of their length.
const TIMES_LONG_RUN: f64 = 3.0;
/// In rows that are not known to be normal, fewer long runs than this are the faults to be found.
const LEAST_LONG_RUNS: usize = 4;
/// A run or a gap is a fault at this multiple of the longest normal one.
pub const TIMES_LONGEST: f64 = 2.0;
/// Any signal may repeat itself, or be missing, for so many rows.
const ALWAYS_NORMAL: f64 = 4.0;
/// A run is stuck if its chance is no more than this.
const IMPROBABLE: f64 = 1e-3;

/// How long a signal may keep one value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RunLimit {
    pub rows: f64,
    /// A value that it may keep for any time, such as 0 for an idle pump. Infinite if there is
    /// none.
    pub resting: f64,
}

impl RunLimit {
    /// Learns the limit from reference rows, which are `trusted` if they are known to be normal.
    pub fn learn(values: &[f64], trusted: bool) -> RunLimit {
        let runs = runs(values);
        if runs.len() < LEAST_RUNS {
            return RunLimit { rows: f64::INFINITY, resting: f64::INFINITY };
        }
        let length = |run: &Range<usize>| run.len() as f64;
        let mut lengths: Vec<f64> = runs.iter().map(length).collect();
        let limit = TIMES_COMMON_RUN * quantile(&mut lengths, 0.9);

        let long_runs = || runs.iter().filter(|run| length(run) > limit / 2.0);
        let levels = sorted(long_runs().map(|run| values[run.start]).collect());
        let commonest = levels.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
        let resting = commonest.filter(|same| same.len() > 1).map_or(f64::INFINITY, |same| same[0]);

        let mut others: Vec<f64> =
            long_runs().filter(|run| values[run.start] != resting).map(length).collect();
        let long_run = if trusted && !others.is_empty() {
            quantile(&mut others, 1.0)
        } else if others.len() >= LEAST_LONG_RUNS {
            quantile(&mut others, 0.5)
        } else {
            0.0
        };
        RunLimit { rows: limit.max(TIMES_LONG_RUN * long_run), resting }
    }

    /// The limit for a signal of which only the `longest` normal run is known.
    pub fn from_longest(longest: usize) -> RunLimit {
        let repeats = (TIMES_LONGEST * longest as f64).max(ALWAYS_NORMAL);
        RunLimit { rows: repeats + 1.0, resting: f64::INFINITY }
    }

    /// The rows of the runs that pass the limit.
    pub fn stuck_rows(&self, values: &[f64]) -> Vec<usize> {
        let is_stuck =
            |run: &Range<usize>| run.len() as f64 > self.rows && values[run.start] != self.resting;
        runs(values).into_iter().filter(is_stuck).flatten().collect()
    }
}

/// Whether so many `repeats` in a row are beyond chance, if each reading repeats with this
/// `chance`.
pub fn is_improbable_run(repeats: u32, chance: f64) -> bool {
    libm::pow(chance, repeats.into()) <= IMPROBABLE
}

/// The most missing rows in a row that are normal. The longest gap is taken for an outage, and so
/// is the second longest unless the rows are `trusted` to be normal.
pub fn gap_limit(values: &[f64], trusted: bool) -> f64 {
    let mut gaps = gap_lengths(values);
    gaps.sort_unstable();
    let outages = if trusted { 1 } else { 2 };
    let longest_normal = gaps.iter().rev().nth(outages).copied().unwrap_or(0);
    (TIMES_LONGEST * longest_normal as f64).max(ALWAYS_NORMAL)
}
