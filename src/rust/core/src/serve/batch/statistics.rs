//! The statistics of a tag's path since the start of its batch. Each formula is written once, for
//! plain numbers and for the tensors of an exported file, so that the two agree to the last bit.

use crate::graph::Tensor;
use crate::model::feature::Statistic;
use std::ops::{Add, Div, Mul, Sub};

/// A statistic is missing if its tag was unread, at the start and the end of the stretch that it
/// covers, for more than this share of that stretch.
const MOST_UNREAD: f64 = 0.25;
/// A slope is drawn toward 0 until its rows cover more than this share of its span.
const SLOPE_PRIOR: f64 = 0.1;

pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    fn least(self, other: Self) -> Self;
    fn most(self, other: Self) -> Self;
    fn floor(self) -> Self;
    fn round(self) -> Self;
    fn sqrt(self) -> Self;
    /// NaN unless `amount` is at most the `limit`.
    fn unless_beyond(self, amount: Self, limit: Self) -> Self;

    /// The `value`, in the shape of this finite number.
    fn constant(self, value: f64) -> Self {
        self * 0.0 + value
    }
}

impl Number for f64 {
    fn least(self, other: f64) -> f64 {
        self.min(other)
    }

    fn most(self, other: f64) -> f64 {
        self.max(other)
    }

    fn floor(self) -> f64 {
        f64::floor(self)
    }

    fn round(self) -> f64 {
        self.round_ties_even()
    }

    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }

    fn unless_beyond(self, amount: f64, limit: f64) -> f64 {
        if amount <= limit { self } else { f64::NAN }
    }
}

impl Number for Tensor<'_> {
    fn least(self, other: Self) -> Self {
        self.min(other)
    }

    fn most(self, other: Self) -> Self {
        self.max(other)
    }

    fn floor(self) -> Self {
        self.apply("Floor")
    }

    fn round(self) -> Self {
        Tensor::round(self)
    }

    fn sqrt(self) -> Self {
        Tensor::sqrt(self)
    }

    fn unless_beyond(self, amount: Self, limit: Self) -> Self {
        amount.at_most(limit).pick(self, f64::NAN)
    }
}

/// Sums over the values so far, each weighted by a power of a decay. A value's lag is the number of
/// slots since its own.
#[derive(Clone, Copy, Default)]
pub struct Sums<N> {
    pub weights: N,
    pub lags: N,
    pub squared_lags: N,
    pub values: N,
    pub products: N,
}

impl<N: Number> Sums<N> {
    /// With one more `value`. A `decay` of 0 starts anew.
    pub fn with(self, value: N, decay: N) -> Self {
        Sums {
            weights: self.weights * decay + 1.0,
            lags: (self.lags + self.weights) * decay,
            squared_lags: (self.squared_lags + self.lags * 2.0 + self.weights) * decay,
            values: self.values * decay + value,
            products: (self.products + self.values) * decay,
        }
    }

    fn mean(self) -> N {
        self.values / self.weights
    }

    /// The slope of least squares, with a ridge of the square of `prior` slots.
    fn slope(self, prior: f64) -> N {
        let mean_lag = self.lags / self.weights;
        let variance = self.squared_lags / self.weights - mean_lag * mean_lag;
        (mean_lag * self.mean() - self.products / self.weights) / (variance + prior * prior)
    }
}

/// The decay of the [`Sums`] that a statistic of this `size` reads besides the plain ones.
pub fn decay_of(statistic: Statistic, size: f64) -> f64 {
    if statistic.is_discounted() { (size - 1.0) / (size + 1.0) } else { 1.0 }
}

/// A tag's values less its first reading, with gaps filled along straight lines. A `position`
/// counts the slots since the start of the batch.
pub trait Path {
    type Number: Number;

    fn value(&self, position: Self::Number) -> Self::Number;
    fn sums(&self, decay: f64, position: Self::Number) -> Sums<Self::Number>;
    /// The sum of the squares, the lowest and the highest of the values up to the `position`.
    fn spread(&self, position: Self::Number) -> [Self::Number; 3];
}

/// Where a row is on a [`Path`]. The line across a gap is known only once the gap has ended, so
/// nothing is read beyond the latest reading, which holds from there on.
#[derive(Clone, Copy)]
pub struct Moment<N> {
    /// The positions of the row, and of the tag's first and latest reading.
    pub now: N,
    pub first: N,
    pub latest: N,
    pub first_value: N,
    /// The tag may always go unread for so many slots.
    pub patience: N,
    /// Statistics are rounded to this, so that those of equal paths are equal in spite of the
    /// rounding in their sums.
    pub resolution: N,
}

/// The mean of the `path` between two positions, which need not be whole.
fn mean_between<N: Number>(path: &impl Path<Number = N>, [from, to]: [N; 2], latest: N) -> N {
    let area_before = |position: N| {
        let slot = position.floor().least(latest);
        path.sums(1.0, slot).values + (position - slot + -1.0) * path.value(slot)
    };
    (area_before(to) - area_before(from)) / (to - from)
}

/// How many slots back a statistic of this `size` looks, at most.
pub fn reach_of(statistic: Statistic, size: f64) -> f64 {
    if matches!(statistic, Statistic::Smooth | Statistic::Slope) { size } else { f64::MAX }
}

/// The `value` of a statistic with this `reach`, or NaN if too much of what it covers was unread.
/// Of the `length` slots so far, those are the `first` ones and the `last` ones.
pub fn unless_unread<N: Number>(
    value: N,
    reach: f64,
    length: N,
    [first, last]: [N; 2],
    patience: N,
) -> N {
    let covered = length.least(length.constant(reach));
    let unread = (covered + first - length).most(length.constant(0.0)) + last;
    value.unless_beyond(unread, (covered * MOST_UNREAD).most(patience))
}

/// The `statistic` of a tag that has had a reading.
pub fn compute<N: Number>(
    statistic: Statistic,
    size: f64,
    path: &impl Path<Number = N>,
    moment: Moment<N>,
) -> N {
    let Moment { now, first, latest, first_value, patience, resolution } = moment;
    let (zero, length) = (now.constant(0.0), now + 1.0);
    let mean_of = |from: N, to: N| mean_between(path, [from, to], latest);
    let sums = || path.sums(decay_of(statistic, size), latest);
    let value = match statistic {
        Statistic::Mean => first_value + mean_of(zero, length),
        Statistic::Total => (first_value + mean_of(zero, length)) * length,
        Statistic::Part => {
            let parts = f64::from(1_u32 << (size as u32).max(1).ilog2());
            let [from, to] = [0.0, 1.0].map(|end| length * ((size - parts + end) / parts));
            first_value + mean_of(from, to)
        }
        Statistic::First => first_value,
        Statistic::Last => first_value + path.value(latest),
        Statistic::Lowest => first_value + path.spread(latest)[1],
        Statistic::Highest => first_value + path.spread(latest)[2],
        Statistic::Deviation => {
            let (sums, squares) = (sums(), path.spread(latest)[0]);
            (squares / sums.weights - sums.mean() * sums.mean()).most(zero).sqrt()
        }
        Statistic::Trend => sums().slope(1.0) * length,
        Statistic::Smooth => first_value + sums().mean(),
        Statistic::Slope => sums().slope(SLOPE_PRIOR * size) * size,
        Statistic::Rise => sums().mean() - mean_of(zero, length.least(now.constant(size))),
    };
    let rounded = (value / resolution).round() * resolution;
    unless_unread(rounded, reach_of(statistic, size), length, [first, now - latest], patience)
}
