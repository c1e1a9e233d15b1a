//! The rows that a detector learns from, and the far values that are left out of them.

use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{all, median};
use crate::math::usable::is_usable;
use crate::signal::range::UsualRange;
use std::ops::Range;

/// A longer reference is learned from this many evenly spaced stretches of this many rows.
const STRETCHES: usize = 25;
const STRETCH_ROWS: usize = 2_000;

/// A glitch lies more than `FAR` widths outside the range between the first two quantiles, and a
/// dropout as far outside that between the second two.
const NEARLY_ALL: [f64; 2] = [0.005, 0.995];
const BULK: [f64; 2] = [0.15, 0.85];
const FAR: f64 = 10.0;
/// In widths of the bulk: a transient stays beyond the first, goes beyond the second, and has an
/// interquartile range above the third.
const TRANSIENT_EDGE: f64 = 1.0;
const TRANSIENT_PEAK: f64 = 25.0;
const TRANSIENT_SPREAD: f64 = 3.0;
/// More transients than this are part of normal operation.
const MOST_TRANSIENTS: usize = 2;

/// Consecutive rows as they were read, and their values without cycles and the wrapping of angles.
pub struct Rows<'a> {
    pub readings: Matrix<'a>,
    pub values: Matrix<'a>,
}

impl Rows<'_> {
    pub fn part(&self, rows: Range<usize>) -> Rows<'_> {
        Rows { readings: self.readings.stretch(rows.clone()), values: self.values.stretch(rows) }
    }
}

pub struct Stretches {
    /// Rows in their order, with a `None` between two that are not consecutive.
    pub rows: Vec<Option<usize>>,
}

impl Stretches {
    /// `follows(row)` is whether a row comes right after the one before it in time.
    pub fn of(rows: &[usize], follows: impl Fn(usize) -> bool) -> Stretches {
        let n = rows.len();
        let is_sampled =
            |k: &usize| n <= STRETCHES * STRETCH_ROWS || k % (n / STRETCHES) < STRETCH_ROWS;
        let mut kept: Vec<Option<usize>> = Vec::new();
        for row in (0..n).filter(is_sampled).map(|k| rows[k]) {
            let last = kept.last().copied().flatten();
            if last.is_some_and(|last| last + 1 != row || !follows(row)) {
                kept.push(None);
            }
            kept.push(Some(row));
        }
        Stretches { rows: kept }
    }

    /// The `column` in these rows, with a missing value between two stretches.
    pub fn take(&self, column: &[f64]) -> Vec<f64> {
        let value = |row: &Option<usize>| match *row {
            Some(row) if is_usable(column[row]) => column[row],
            _ => f64::NAN,
        };
        self.rows.iter().map(value).collect()
    }

    pub fn take_rows(&self, rows: &Rows) -> Rows<'static> {
        let take = |x: &Matrix| {
            let columns: Vec<_> = x.columns().map(|column| self.take(column)).collect();
            Matrix::from_columns(self.rows.len(), &columns)
        };
        Rows { readings: take(&rows.readings), values: take(&rows.values) }
    }

    /// The rows that these `positions` were taken from.
    pub fn source_rows(&self, positions: &[usize]) -> Vec<usize> {
        positions.iter().filter_map(|&k| self.rows[k]).collect()
    }
}

/// Blanks a few values that are absurdly far from all others, and returns their positions.
pub fn blank_glitches(values: &mut [f64]) -> Vec<usize> {
    let Some(usual) = UsualRange::between_quantiles(values, NEARLY_ALL) else { return Vec::new() };
    let is_glitch = |&i: &usize| usual.distance(values[i]) > FAR * usual.width();
    let glitches: Vec<usize> = (0..values.len()).filter(is_glitch).collect();
    glitches.iter().for_each(|&i| values[i] = f64::NAN);
    glitches
}

/// Blanks a `signal`'s dropouts or transients in the `rows` of one mode, since they would widen all
/// its limits. Returns their positions.
pub fn blank_excursions(rows: &mut Rows, signal: usize) -> Vec<usize> {
    let readings = rows.readings.col(signal);
    let Some(bulk) = UsualRange::between_quantiles(readings, BULK) else { return Vec::new() };
    let excursions = dropouts(readings, bulk).unwrap_or_else(|| transients(readings, bulk));
    rows.readings.blank(&excursions, signal);
    rows.values.blank(&excursions, signal);
    excursions
}

/// The rows of one far value, such as 0, if nothing else lies even halfway to it.
fn dropouts(readings: &[f64], bulk: UsualRange) -> Option<Vec<usize>> {
    let far: Vec<usize> =
        (0..readings.len()).filter(|&i| bulk.widths_outside(readings[i]) > FAR).collect();
    let value = median(&gather(readings, &far));
    let halfway = bulk.distance(value) / 2.0;
    let is_near = |&other: &f64| other != value && (other - value).abs() < halfway;
    let is_isolated = !far.is_empty() && !readings.iter().any(is_near);
    is_isolated.then(|| far.into_iter().filter(|&i| readings[i] == value).collect())
}

/// The rows of one or two passages that go far out and settle nowhere, such as a start-up.
fn transients(readings: &[f64], bulk: UsualRange) -> Vec<usize> {
    let is_beyond = |i: usize, widths: f64| bulk.widths_outside(readings[i]) > widths;
    let rows = all(readings.len());
    let passages: Vec<&[usize]> = rows
        .chunk_by(|&a, &b| is_beyond(a, TRANSIENT_EDGE) && is_beyond(b, TRANSIENT_EDGE))
        .filter(|passage| passage.iter().any(|&i| is_beyond(i, TRANSIENT_PEAK)))
        .collect();
    if passages.len() > MOST_TRANSIENTS {
        return Vec::new();
    }
    let keeps_moving = |passage: &&[usize]| {
        Fences::quartiles(&gather(readings, passage)).iqr > TRANSIENT_SPREAD * bulk.width()
    };
    passages.into_iter().filter(keeps_moving).flatten().copied().collect()
}
