//! The rows that a detector learns from.

use super::known;
use super::watch::Rows;
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{all, median, quantile};
use crate::math::usable::is_usable;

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

/// Blanks a few values that are absurdly far from all others, and returns their positions.
pub fn blank_glitches(values: &mut [f64]) -> Vec<usize> {
    let mut bulk = known(values);
    let [low, q1, q3, high] = [0.005, 0.25, 0.75, 0.995].map(|share| quantile(&mut bulk, share));
    let is_absurd = |&i: &usize| (low - values[i]).max(values[i] - high) > 10.0 * (high - low);
    let found: Vec<usize> = (0..values.len()).filter(|i| q1 < q3 && is_absurd(i)).collect();
    found.iter().for_each(|&i| values[i] = f64::NAN);
    found
}

/// Blanks, in the `rows` of one mode, what lies so far from a `signal`'s usual values that it would
/// widen all limits: dropouts and transients. Returns their positions.
pub fn blank_excursions(rows: &mut Rows, signal: usize) -> Vec<usize> {
    let readings = rows.readings.col(signal);
    let found = Bulk::of(readings).map_or(Vec::new(), |bulk| {
        bulk.dropouts(readings).unwrap_or_else(|| bulk.transients(readings))
    });
    rows.readings.blank(&found, signal);
    rows.values.blank(&found, signal);
    found
}

/// Where seven in ten of a signal's readings lie.
struct Bulk {
    low: f64,
    high: f64,
}

impl Bulk {
    /// So many widths beyond it, a reading is far out.
    const FAR: f64 = 10.0;

    fn of(readings: &[f64]) -> Option<Bulk> {
        let mut values = known(readings);
        let [low, q1, q3, high] =
            [0.15, 0.25, 0.75, 0.85].map(|share| quantile(&mut values, share));
        (q1 < q3).then_some(Bulk { low, high })
    }

    fn beyond(&self, value: f64) -> f64 {
        (self.low - value).max(value - self.high) / (self.high - self.low)
    }

    /// The rows of one far value, such as 0, if nothing else lies even halfway to it.
    fn dropouts(&self, readings: &[f64]) -> Option<Vec<usize>> {
        let far: Vec<usize> =
            (0..readings.len()).filter(|&i| self.beyond(readings[i]) > Self::FAR).collect();
        let value = median(&gather(readings, &far));
        let reach = self.beyond(value) * (self.high - self.low) / 2.0;
        let is_near = |own: &f64| *own != value && (own - value).abs() < reach;
        (!far.is_empty() && !readings.iter().any(is_near))
            .then(|| far.into_iter().filter(|&i| readings[i] == value).collect())
    }

    /// The rows of one or two passages that go far out and rest nowhere, such as a start-up.
    fn transients(&self, readings: &[f64]) -> Vec<usize> {
        let (rows, is_out) = (all(readings.len()), |i: usize| self.beyond(readings[i]) > 1.0);
        let goes_far =
            |run: &&[usize]| run.iter().any(|&i| self.beyond(readings[i]) > 2.5 * Self::FAR);
        let passages: Vec<&[usize]> =
            rows.chunk_by(|&a, &b| is_out(a) && is_out(b)).filter(goes_far).collect();
        let keeps_moving = |run: &&[usize]| {
            Fences::quartiles(&gather(readings, run)).iqr > 3.0 * (self.high - self.low)
        };
        if passages.len() <= 2 {
            passages.into_iter().filter(keeps_moving).flatten().copied().collect()
        } else {
            Vec::new()
        }
    }
}
