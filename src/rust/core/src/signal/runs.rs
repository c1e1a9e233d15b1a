//! Runs of one repeated value, and gaps of missing ones.

use std::ops::Range;

/// The rows of each run of equal values. A missing value ends a run, and belongs to none.
pub fn runs(values: &[f64]) -> Vec<Range<usize>> {
    let mut end = 0;
    let rows = values.chunk_by(|a, b| a == b).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    rows.filter(|run| !values[run.start].is_nan()).collect()
}

/// The same for live readings: the length of the run that ends with `reading`, after a run of
/// `length` that ended with `last`.
#[inline(always)]
pub fn extended_run(length: u32, last: f64, reading: f64) -> u32 {
    if reading == last { length.saturating_add(1) } else { 1 }
}

/// The length of each run of missing values.
pub fn gap_lengths(values: &[f64]) -> Vec<usize> {
    let stretches = values.chunk_by(|a, b| a.is_nan() == b.is_nan());
    stretches.filter(|stretch| stretch[0].is_nan()).map(<[f64]>::len).collect()
}
