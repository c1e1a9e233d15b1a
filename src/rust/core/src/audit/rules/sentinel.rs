//! Values that stand for "no reading", such as -9999.

use crate::audit::table::{CONTINUOUS, SAMPLE_ROWS, Table};
use crate::audit::witness::bears_out;
use crate::audit::{Action, Finding, codes};
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::{range, sorted, thinned};
use crate::math::usable::usable;
use crate::runtime::Control;
use crate::signal::range::UsualRange;
use std::cmp::Reverse;

/// The most different codes at either end of a column.
const MOST_CODES: usize = 3;
/// A value that comes so often is no coincidence of rounding.
const REPEATED: usize = 3;
/// A value piles up if it is so many times as common as those next to it.
const PILE: f64 = 3.0;
/// Gaps, in widths of the other values' range: one that sets a value apart, one that no tail
/// leaves, and one that is beyond the steps between a few settings.
const APART: f64 = 0.2;
const FAR: f64 = 1.0;
const BEYOND_SETTINGS: f64 = 10.0;
/// A column is positive but for noise if it goes less than this share of its top below zero.
const NOISE_BELOW_ZERO: f64 = 0.05;
/// Ranges are of different scales if they do not overlap, or one is so many times as wide.
const OTHER_SCALE: f64 = 3.0;
const NEGATIVE: &str = "sentinel:negative";
const DOUBTFUL: &str = "sentinel:doubtful";

/// A value, and the number of rows that have it.
type Tally = (f64, usize);

/// A value at one end of a column, beside the range of the others.
#[derive(Clone, Copy)]
struct End {
    value: f64,
    count: usize,
    lo: f64,
    hi: f64,
    is_continuous: bool,
    /// The mean count of the values next to it.
    usual_count: f64,
}

impl End {
    fn gap(&self) -> f64 {
        UsualRange { low: self.lo, high: self.hi }.widths_outside(self.value)
    }

    fn is_well_known(&self) -> bool {
        let [least, most] = codes::plausible(self.lo, self.hi, self.is_continuous);
        (self.value < least || self.value > most) && codes::is_well_known(self.value)
    }

    fn is_apart(&self) -> bool {
        if self.is_continuous {
            self.gap() > APART
        } else {
            self.lo < self.hi && self.gap() > BEYOND_SETTINGS
        }
    }

    fn is_repeated(&self) -> bool {
        let piles_up = self.count as f64 >= PILE * self.usual_count;
        self.is_continuous && self.count >= REPEATED && (piles_up || self.gap() > FAR)
    }

    /// A code was typed, so it has few digits. The logarithm of a zero count has many.
    fn is_typed_negative(&self) -> bool {
        let has_two_decimals = (100.0 * self.value - (100.0 * self.value).round()).abs() < 1e-3;
        self.value < 0.0 && (self.value.fract() == 0.0 || (has_two_decimals && self.gap() > FAR))
    }

    fn is_below_positive(&self) -> bool {
        let is_positive =
            self.lo >= 0.0 || (self.is_apart() && -self.lo < NOISE_BELOW_ZERO * self.hi);
        is_positive && self.is_repeated() && self.is_typed_negative()
    }

    /// A shutdown puts 0 in columns of any scale, and full load puts 100 there. Signals of one
    /// scale may share a set point, but none that is far below zero.
    fn shares_with(&self, other: &End) -> bool {
        let ratio = (self.hi - self.lo) / (other.hi - other.lo);
        let overlap = self.lo <= other.hi && other.lo <= self.hi;
        let is_other_scale = !overlap || ratio.max(ratio.recip()) > OTHER_SCALE;
        let least_gap = if is_other_scale { FAR } else { BEYOND_SETTINGS };
        let recurs = is_other_scale && self.count.min(other.count) >= REPEATED;
        let are_far = [self, other].iter().all(|end| end.is_continuous && end.gap() > least_gap);
        are_far && (self.value < 0.0 || recurs) && ![0.0, 100.0].contains(&self.value)
    }
}

/// The lowest and the highest different values with their counts, ascending. With few, all.
fn extremes(values: &[f64]) -> Vec<Tally> {
    const KEPT: usize = MOST_CODES + CONTINUOUS;
    // With a sign of -1 this finds the highest. Adding 0 turns -0 into 0.
    let lowest = |sign: f64| {
        let (mut tallies, mut limit): (Vec<Tally>, f64) = (Vec::new(), f64::MAX);
        for value in values.iter().map(|value| sign * value + 0.0) {
            if value <= limit && value.is_finite() {
                match tallies.binary_search_by(|other| other.0.total_cmp(&value)) {
                    Ok(place) => tallies[place].1 += 1,
                    Err(place) => tallies.insert(place, (value, 1)),
                }
                tallies.truncate(KEPT);
                limit = tallies.get(KEPT - 1).map_or(limit, |last| last.0);
            }
        }
        tallies.into_iter().map(move |(value, count)| (sign * value + 0.0, count))
    };
    let mut tallies: Vec<Tally> = lowest(1.0).chain(lowest(-1.0)).collect();
    tallies.sort_by(|a, b| a.0.total_cmp(&b.0));
    tallies.dedup();
    tallies
}

/// The most values that can be taken off the ends, so that each is `suspect` beside all that
/// remain.
fn peel(extremes: &[Tally], suspect: impl Fn(&End) -> bool) -> Vec<End> {
    let cut = |(low, high): (usize, usize)| -> Option<Vec<End>> {
        let rest = extremes.get(low..extremes.len().checked_sub(high)?)?;
        let (lo, hi, near) = (rest.first()?.0, rest.last()?.0, rest.len().min(CONTINUOUS));
        let end = |&(value, count): &(f64, usize)| {
            let next = if value < lo { &rest[..near] } else { &rest[rest.len() - near..] };
            let usual_count =
                next.iter().map(|(_, count)| count).sum::<usize>() as f64 / near as f64;
            // The levels of a design are few and repeat. Readings are many, or else mostly single.
            let least_values = if usual_count < 2.0 { CONTINUOUS } else { 2 * CONTINUOUS };
            let is_continuous = rest.len() >= least_values;
            Some(End { value, count, lo, hi, is_continuous, usual_count }).filter(&suspect)
        };
        extremes[..low].iter().chain(&extremes[extremes.len() - high..]).map(end).collect()
    };
    let cuts = (0..=MOST_CODES).flat_map(|low| (0..=MOST_CODES).map(move |high| (low, high)));
    cuts.filter_map(cut).max_by_key(Vec::len).unwrap_or_default()
}

/// The values that one column, or two together, show to be codes.
fn proven_codes(extremes: &[Vec<Tally>]) -> Vec<f64> {
    let is_suspect = |end: &End| end.is_well_known() || end.is_below_positive() || end.is_apart();
    let mut ends: Vec<End> = extremes.iter().flat_map(|column| peel(column, is_suspect)).collect();
    ends.sort_by(|a, b| a.value.total_cmp(&b.value));
    let is_proven = |same: &&[End]| {
        let is_shared = |k: usize| same[..k].iter().any(|other| same[k].shares_with(other));
        same.iter().any(|end| end.is_well_known() || end.is_below_positive())
            || (1..same.len()).any(is_shared)
    };
    ends.chunk_by(|a, b| a.value == b.value).filter(is_proven).map(|same| same[0].value).collect()
}

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let numbers = |j: usize| if table.columns[j].is_label { &[] } else { table.values(j) };
    let extremes = control.each(table.columns.len(), |j| Ok(extremes(numbers(j))))?;
    let proven = proven_codes(&extremes);
    let evidence = |end: &End| {
        if end.is_well_known() {
            Some("sentinel:known")
        } else if end.is_below_positive() {
            Some(NEGATIVE)
        } else if end.is_apart() && proven.contains(&end.value) {
            Some("sentinel:shared")
        } else if end.is_apart() && end.is_repeated() {
            Some(DOUBTFUL)
        } else {
            None
        }
    };
    table.in_each_column(control, |j| {
        let values = table.values(j);
        let rows_of =
            |value: f64| (0..values.len()).filter(|&i| values[i] == value).collect::<Vec<_>>();
        let judge = |end: End| {
            let (name, rows) = (evidence(&end)?, rows_of(end.value));
            let is_target = table.columns[j].is_target;
            let is_unexplained = || end.gap() > FAR && !table.explains(&rows, j);
            // A value that repeats apart from the others is a code, or a level such as a set point.
            // A flag is right under both readings, but a target can have none.
            let (name, action) = match name {
                NEGATIVE if bears_out(table, j, &rows) => {
                    (DOUBTFUL, if is_target { Action::Warn } else { Action::Flag })
                }
                NEGATIVE if is_target && is_floor(table, j, &rows, &proven) => {
                    (DOUBTFUL, Action::Warn)
                }
                DOUBTFUL if end.is_typed_negative() && end.hi > 0.0 && is_unexplained() => {
                    ("sentinel:unexplained", Action::Missing)
                }
                DOUBTFUL if is_target && is_unexplained() => (name, Action::Warn),
                DOUBTFUL if is_target => return None,
                DOUBTFUL => (name, Action::Flag),
                _ => (name, Action::Missing),
            };
            Some(Finding::new(name, j, rows, action).quoting(&[end.value, end.lo, end.hi]))
        };
        // A lone wild value may lie beyond a code, so it is peeled off too, but gets no finding.
        let ends = peel(&extremes[j], |end| evidence(end).is_some() || end.is_apart());
        let is_code =
            |value: &f64| *value < 0.0 && (codes::is_well_known(*value) || proven.contains(value));
        let inner = spike(values)
            .filter(|value| is_code(value) && ends.iter().all(|end| end.value != *value));
        let inner = inner.map(|value| {
            Finding::new("sentinel:spike", j, rows_of(value), Action::Missing).quoting(&[value])
        });
        ends.into_iter().filter_map(judge).chain(inner).collect::<Vec<_>>()
    })
}

/// A value that is far commoner than any other in a column of many, wherever in its range it lies.
fn spike(values: &[f64]) -> Option<f64> {
    let sample = sorted(usable(&thinned(values, SAMPLE_ROWS)));
    let mut runs: Vec<&[f64]> = sample.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    (runs.len() >= 2 * CONTINUOUS && runs[0].len() as f64 > PILE * runs[1].len() as f64)
        .then(|| runs[0][0])
}

/// Whether the scattered `rows` are just those in which a measured input passes a threshold, as
/// when a turbine draws power below its cut-in wind. An outage is one stretch, or has codes beside
/// it.
fn is_floor(table: &Table, column: usize, rows: &[usize], codes: &[f64]) -> bool {
    let others = table.others(rows);
    let separates = |j: usize| {
        let [(low, high), (other_low, other_high)] =
            [rows, &others].map(|rows| range(&gather(table.values(j), rows)));
        table.is_continuous(j)
            && low < high
            && !codes.contains(&low)
            && (high <= other_low || low >= other_high)
    };
    rows.chunk_by(|a, b| a + 1 == *b).count() > REPEATED
        && table.peers(column).into_iter().any(separates)
}
