//! The range of each feature in training, and the limits beyond which a value is clearly outside.

use crate::error::Result;
use crate::math::fences::Fences;
use crate::math::matrix::Matrix;
use crate::math::stats::{quantile, sorted};
use crate::math::usable::usable;
use crate::model::feature::{Features, Rule, Statistic};
use crate::runtime::Control;

/// The rows of a table of ranges, which has a column for each feature. They are infinite where it
/// has no range.
pub const LOWEST: usize = 0;
pub const HIGHEST: usize = 1;
pub const LOWER_LIMIT: usize = 2;
pub const UPPER_LIMIT: usize = 3;
const NO_RANGE: [f64; 4] = [f64::NEG_INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY];

/// A value is wild beyond so many interquartile ranges, if a gap of so many widths isolates it.
const FENCE: f64 = 3.0;
const ISOLATING_GAP: f64 = 3.0;
/// One in so many values, and at least so many, are another operating level if they lie together.
const LEVEL_ONE_IN: usize = 30;
const LEAST_LEVEL: usize = 5;
/// A limit lies twice as far beyond the range as its last so many values are apart.
const TAIL: usize = 4;
/// In widths of the range.
const LEAST_MARGIN: f64 = 0.15;
const WIDEST_MARGIN: f64 = 2.0;
/// This share of ordinary rows should lie within the limits of all features together.
const SHARE_WITHIN: f64 = 0.98;
/// The margin of a constant, relative to its size.
const ROUNDING: f64 = 1e-6;
/// The margin of an age is at least so many steps, plus this share of the greatest age.
const AGE_STEPS: f64 = 3.0;
const AGE_SHARE: f64 = 0.05;

/// `earlier` ranges still hold.
pub fn fit(
    x: &Matrix,
    features: &Features,
    earlier: Option<&Matrix>,
    control: &Control,
) -> Result<Matrix<'static>> {
    let of_feature = |j: usize| {
        let mut range = match features.0[j].kind.rule {
            Rule::Value | Rule::Delayed => range_of(x.col(j)),
            Rule::Known => range_of_known(x.col(j)),
            Rule::Path(
                Statistic::Mean
                | Statistic::Part
                | Statistic::Smooth
                | Statistic::Lowest
                | Statistic::Highest,
            ) => range_of(x.col(j)),
            Rule::Age => range_of_age(x.col(j)),
            _ => NO_RANGE,
        };
        if let Some(earlier) = earlier {
            for (lower, upper) in [(LOWEST, HIGHEST), (LOWER_LIMIT, UPPER_LIMIT)] {
                range[lower] = range[lower].min(earlier.at(lower, j));
                range[upper] = range[upper].max(earlier.at(upper, j));
            }
        }
        range.to_vec()
    };
    let mut ranges = Matrix::from_columns(NO_RANGE.len(), &control.map(x.cols(), of_feature)?);
    let least_margin = least_margin(x, &ranges);
    if least_margin > 0.0 {
        for j in 0..x.cols() {
            let range = ranges.col_mut(j);
            let margin = least_margin * (range[HIGHEST] - range[LOWEST]);
            range[LOWER_LIMIT] = range[LOWER_LIMIT].min(range[LOWEST] - margin);
            range[UPPER_LIMIT] = range[UPPER_LIMIT].max(range[HIGHEST] + margin);
        }
    }
    Ok(ranges)
}

/// The range without isolated wild values, and a margin that grows with the tails.
fn range_of(column: &[f64]) -> [f64; 4] {
    let values = sorted(usable(column));
    if values.is_empty() {
        return NO_RANGE;
    }
    let fences = Fences::unless_resting(&values, FENCE);
    let mut from = values.partition_point(|&value| value < fences.lower);
    let mut to = values.partition_point(|&value| value <= fences.upper) - 1;
    let width = |from: usize, to: usize| values[to] - values[from];
    let (last, level) = (values.len() - 1, (values.len() / LEVEL_ONE_IN).max(LEAST_LEVEL));
    let is_level_above =
        |to: usize| to + level <= last && width(to + 1, to + level) < width(to, to + 1);
    let is_level_below =
        |from: usize| from >= level && width(from - level, from - 1) < width(from - 1, from);
    while to < last && (width(to, to + 1) <= ISOLATING_GAP * width(from, to) || is_level_above(to))
    {
        to += 1;
    }
    while from > 0
        && (width(from - 1, from) <= ISOLATING_GAP * width(from, to) || is_level_below(from))
    {
        from -= 1;
    }
    let (lowest, highest, whole) = (values[from], values[to], width(from, to));
    let tail = TAIL.min((to - from) / 2);
    let rounding = if whole > 0.0 { 0.0 } else { ROUNDING * highest.abs().max(1.0) };
    let margin = |tail: f64| (2.0 * tail).max(LEAST_MARGIN * whole).min(whole) + rounding;
    let (below, above) = (margin(width(from, from + tail)), margin(width(to - tail, to)));
    [lowest, highest, lowest - below, highest + above]
}

/// The target's own past is there to follow it to new levels, so it has a width to spare.
fn range_of_known(column: &[f64]) -> [f64; 4] {
    let [lowest, highest, lower_limit, upper_limit] = range_of(column);
    let width = highest - lowest;
    [lowest - width, highest + width, lower_limit - width, upper_limit + width]
}

/// Batches may all have had one length, and a few steps more or less do not make a new one odd.
fn range_of_age(column: &[f64]) -> [f64; 4] {
    let [lowest, highest, lower_limit, upper_limit] = range_of(column);
    let slack = AGE_STEPS + AGE_SHARE * highest;
    [lowest, highest, lower_limit.min(lowest - slack), upper_limit.max(highest + slack)]
}

/// The least margin of every range, in widths. Among many inputs, an ordinary row is often a little
/// beyond one, so this is how far all but a few training rows lie beyond the ranges of the others.
fn least_margin(x: &Matrix, ranges: &Matrix) -> f64 {
    let mut excesses = vec![0.0_f64; x.rows()];
    for (column, range) in x.columns().zip(ranges.columns()) {
        let width = range[HIGHEST] - range[LOWEST];
        for (end, side) in [(range[LOWEST], -1.0), (range[HIGHEST], 1.0)] {
            let mut at_end = (0..column.len()).filter(|&i| column[i] == end);
            let (Some(row), None) = (at_end.next(), at_end.next()) else { continue };
            let gaps = column.iter().map(|value| side * (end - value)).filter(|&gap| gap > 0.0);
            let gap = gaps.fold(width, f64::min);
            excesses[row] = excesses[row].max(gap / (width - gap)).min(WIDEST_MARGIN);
        }
    }
    quantile(&mut excesses, SHARE_WITHIN)
}
