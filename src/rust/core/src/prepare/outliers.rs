//! Tukey's fences (section 2.2.1), and what Algorithm 4 makes of a column.

use super::{is_usable, usable};
use crate::math::stats::{mean, quantile, range};

#[derive(Debug, Clone, Copy)]
pub struct Fences {
    pub lower: f64,
    pub upper: f64,
    pub iqr: f64,
}

impl Fences {
    /// `threshold` interquartile ranges outside the quartiles.
    ///
    /// Departure: a column with two values, or with equal quartiles, has no fences. As printed,
    /// the rule would wipe out every rare on/off flag.
    pub fn fit(column: &[f64], threshold: f64) -> Fences {
        let mut values = usable(column);
        let (lo, hi) = range(&values);
        let (q1, q3) = (quantile(&mut values, 0.25), quantile(&mut values, 0.75));
        let iqr = q3 - q1;
        if iqr > 0.0 && values.iter().any(|&value| lo < value && value < hi) {
            Fences { lower: q1 - threshold * iqr, upper: q3 + threshold * iqr, iqr }
        } else {
            Fences { lower: f64::NEG_INFINITY, upper: f64::INFINITY, iqr }
        }
    }

    /// As [`Self::fit`], but a column that rests at one value in most rows, such as a dose that is
    /// seldom given, has no fences either: its quartiles say nothing about its other values.
    pub fn unless_resting(column: &[f64], threshold: f64) -> Fences {
        let (fences, mut values) = (Fences::fit(column, threshold), usable(column));
        let middle = quantile(&mut values, 0.5);
        let resting = values.iter().filter(|&&value| value == middle).count();
        if 2 * resting > values.len() {
            Fences { lower: f64::NEG_INFINITY, upper: f64::INFINITY, ..fences }
        } else {
            fences
        }
    }

    /// False for an outlier, and for a missing or infinite value.
    #[inline]
    pub fn hold(&self, value: f64) -> bool {
        is_usable(value) && self.lower <= value && value <= self.upper
    }
}

pub struct Inspection {
    pub outliers: Vec<usize>,
    pub missing: Vec<usize>,
    /// Of the remaining values; NaN if there are none.
    pub mean: f64,
    pub varies: bool,
}

pub fn inspect(column: &[f64], threshold: f64) -> Inspection {
    let fences = Fences::unless_resting(column, threshold);
    let (missing, outliers) =
        (0..column.len()).filter(|&i| !fences.hold(column[i])).partition(|&i| column[i].is_nan());
    let kept: Vec<f64> = column.iter().copied().filter(|&value| fences.hold(value)).collect();
    let (lo, hi) = range(&kept);
    Inspection { outliers, missing, mean: mean(&kept), varies: lo < hi }
}
