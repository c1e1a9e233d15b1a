//! The rows that a detector learns from.

use super::known;
use super::watch::Rows;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{median, quantile};
use crate::math::usable::is_usable;
use crate::screen::sentinels::suspects;

/// A longer reference is learned from this many evenly spaced stretches of this many rows.
const STRETCHES: usize = 25;
const STRETCH: usize = 2_000;

/// Rows in their order, with `None` wherever they are not consecutive.
pub struct Stretches(pub Vec<Option<usize>>);

impl Stretches {
    /// `follows(row)` is whether a row comes right after the one before it.
    pub fn of(rows: &[usize], follows: impl Fn(usize) -> bool) -> Stretches {
        let n = rows.len();
        let sampled = |k: &usize| n <= STRETCHES * STRETCH || k % (n / STRETCHES) < STRETCH;
        let mut kept: Vec<Option<usize>> = Vec::new();
        for row in (0..n).filter(sampled).map(|k| rows[k]) {
            if kept.last().is_some_and(|last| *last != Some(row.wrapping_sub(1)) || !follows(row)) {
                kept.push(None);
            }
            kept.push(Some(row));
        }
        Stretches(kept)
    }

    pub fn take(&self, column: &[f64]) -> Vec<f64> {
        self.0
            .iter()
            .map(|row| {
                row.map(|row| column[row]).filter(|&value| is_usable(value)).unwrap_or(f64::NAN)
            })
            .collect()
    }

    /// Those that are `chosen`, by their position here.
    pub fn among(chosen: &[bool]) -> Stretches {
        Stretches::of(&(0..chosen.len()).filter(|&i| chosen[i]).collect::<Vec<_>>(), |_| true)
    }

    pub fn table(&self, x: &Matrix) -> Matrix<'static> {
        Matrix::from_columns(
            self.0.len(),
            &x.columns().map(|column| self.take(column)).collect::<Vec<_>>(),
        )
    }
}

/// Blanks what would blind a detector: sentinels, and a few values absurdly far from all others.
/// Returns their number.
pub fn blank_glitches(values: &mut [f64]) -> usize {
    let mut rows: Vec<usize> = suspects(values)
        .into_iter()
        .filter(|own| own.certain || 20 * own.rows.len() < values.len())
        .flat_map(|own| own.rows)
        .collect();
    let mut bulk = known(values);
    let [low, q1, q3, high] = [0.005, 0.25, 0.75, 0.995].map(|share| quantile(&mut bulk, share));
    if q1 < q3 {
        rows.extend(
            (0..values.len())
                .filter(|&i| (low - values[i]).max(values[i] - high) > 10.0 * (high - low)),
        );
    }
    rows.iter().filter(|&&row| !std::mem::replace(&mut values[row], f64::NAN).is_nan()).count()
}

/// Blanks, in the `rows` of one mode, a sensor's dropouts: one value that now and then stands in for
/// readings far from it, such as 0. Returns their number in each signal.
pub fn blank_dropouts(rows: &mut Rows) -> Vec<usize> {
    let signals = rows.readings.cols();
    let blank = |j: usize| {
        let found = dropouts(rows.readings.col(j));
        rows.readings.blank(&found, j);
        rows.values.blank(&found, j);
        found.len()
    };
    (0..signals).map(blank).collect()
}

fn dropouts(readings: &[f64]) -> Vec<usize> {
    let mut bulk = known(readings);
    let [low, q1, q3, high] = [0.15, 0.25, 0.75, 0.85].map(|share| quantile(&mut bulk, share));
    let beyond = |value: f64| (low - value).max(value - high) / (high - low);
    let far: Vec<usize> = (0..readings.len()).filter(|&i| beyond(readings[i]) > 10.0).collect();
    let value = median(&gather(readings, &far));
    // Nothing else lies even halfway to it.
    let is_alone = || {
        !bulk.iter().any(|&own| {
            own != value && (own - value).abs() < (own - q1).abs().min((own - q3).abs())
        })
    };
    let is_dropout = q1 < q3 && !far.is_empty() && is_alone();
    far.into_iter().filter(|&i| is_dropout && readings[i] == value).collect()
}
