//! Tells a laboratory's samples from the rows that a historian filled in between them.
//!
//! Whether a row is a sample depends on that row, those before it and at most the next one. A known
//! value is used one row later at the soonest, so no prediction looks ahead.

use crate::math::stats::{all, decimal_step, range};
use crate::math::usable::{is_usable, usable};
use crate::typed;
use std::borrow::Cow;

/// So many missing rows do not end the run of a held value.
pub const LONGEST_BRIDGE: usize = 5;
/// Exports keep about seven digits.
const RELATIVE_ROUNDING: f64 = 1e-6;
/// But the digits of a large offset must not hide what varies.
const MOST_ROUNDING_IN_RANGE: f64 = 1e-4;

typed! {
    /// How the rows of a table follow each other. Without `times`, they are evenly spaced.
    pub struct Sequence<'a> {
        /// The rows that have a place in time, series by series.
        pub order: Vec<usize>,
        pub times: Option<&'a [f64]>,
        pub series: Option<Cow<'a, [f64]>>,
    }

    pub struct Sampling<'a> {
        /// "held" after each sample, "backfilled" before it, or "interpolated" between two.
        pub filling: &'a str,
        /// So many missing rows do not end a run or a line.
        pub bridge: usize,
        pub rounding: f64,
    }
}

/// A row that has a value, with its `place` in the sequence.
#[derive(Clone, Copy)]
pub struct Point {
    pub row: usize,
    pub place: usize,
    pub time: f64,
    pub value: f64,
}

impl Sequence<'_> {
    pub fn of_rows(rows: usize) -> Sequence<'static> {
        Sequence { order: all(rows), times: None, series: None }
    }

    /// The stretches of `values` within one series, in which at most `bridge` rows in a run lack
    /// one.
    pub fn stretches(&self, values: &[f64], bridge: usize) -> Vec<Vec<Point>> {
        let point = |(place, &row): (usize, &usize)| {
            let time = self.times.map_or(place as f64, |times| times[row]);
            is_usable(values[row]).then_some(Point { row, place, time, value: values[row] })
        };
        let points: Vec<Point> = self.order.iter().enumerate().filter_map(point).collect();
        let series = |point: &Point| self.series.as_ref().map(|series| series[point.row]);
        let follows =
            |a: &Point, b: &Point| series(a) == series(b) && b.place - a.place <= bridge + 1;
        points.chunk_by(follows).map(<[Point]>::to_vec).collect()
    }
}

/// The most that rounding can have changed the difference of two of the `values`.
pub fn rounding(values: &[f64]) -> f64 {
    let known = usable(values);
    let (lo, hi) = range(&known);
    let digits =
        (RELATIVE_ROUNDING * lo.abs().max(hi.abs())).min(MOST_ROUNDING_IN_RANGE * (hi - lo));
    1.01 * decimal_step(&known).max(digits)
}

impl Sampling<'_> {
    /// The positions of the samples in a `stretch`.
    pub fn samples(&self, stretch: &[Point]) -> Vec<usize> {
        let equals = |i: usize, other: usize| {
            stretch.get(other).is_some_and(|point| point.value == stretch[i].value)
        };
        let positions = 0..stretch.len();
        match self.filling {
            "interpolated" => self.corners(stretch),
            "backfilled" => {
                positions.filter(|&i| !is_followed(stretch, i) || !equals(i, i + 1)).collect()
            }
            _ => positions.filter(|&i| i == 0 || !equals(i, i - 1)).collect(),
        }
    }

    /// A line goes on for as long as one slope from its start fits all its points within rounding,
    /// as in a historian's swinging door.
    fn corners(&self, stretch: &[Point]) -> Vec<usize> {
        let slopes_to = |start: usize, end: &Point| {
            let (rise, run) = (end.value - stretch[start].value, end.time - stretch[start].time);
            ((rise - self.rounding) / run, (rise + self.rounding) / run)
        };
        let (mut start, mut slopes) = (0, (f64::NEG_INFINITY, f64::INFINITY));
        let (mut corners, mut after_long_line) = (Vec::new(), false);
        for (i, point) in stretch.iter().enumerate() {
            let next = stretch.get(i + 1).map(|next| (next, slopes_to(start, next)));
            let narrowed =
                next.map(|(_, to_next)| (to_next.0.max(slopes.0), to_next.1.min(slopes.1)));
            let goes_on = narrowed.filter(|(least, most)| least <= most);
            let is_long = i >= start + 2;
            let ends_line = if is_followed(stretch, i) { goes_on.is_none() } else { !is_long };
            // A sample that was taken between two rows bends the line at both.
            let is_echo = after_long_line && is_followed(stretch, i - 1);
            let is_corner =
                i == 0 || (ends_line && !is_echo && point.value != stretch[i - 1].value);
            corners.extend(is_corner.then_some(i));
            after_long_line = is_corner && is_long;
            if let Some(narrowed) = goes_on {
                slopes = narrowed;
            } else if let Some((next, _)) = next {
                (start, slopes) = (i, slopes_to(i, next));
            }
        }
        corners
    }

    /// The rows whose value is filled in.
    pub fn filled_rows(&self, values: &[f64], sequence: &Sequence) -> Vec<usize> {
        let mut rows = Vec::new();
        for stretch in sequence.stretches(values, self.bridge) {
            let samples = self.samples(&stretch);
            let filled = (0..stretch.len()).filter(|i| samples.binary_search(i).is_err());
            rows.extend(filled.map(|i| stretch[i].row));
        }
        rows.sort_unstable();
        rows
    }
}

fn is_followed(stretch: &[Point], i: usize) -> bool {
    stretch.get(i + 1).is_some_and(|next| next.place == stretch[i].place + 1)
}
