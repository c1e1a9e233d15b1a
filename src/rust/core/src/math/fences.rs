//! Tukey's fences (section 2.2.1).

use super::stats::{quantile, range};
use super::usable::{is_usable, usable};

#[derive(Debug, Clone, Copy)]
pub struct Fences {
    pub lower: f64,
    pub upper: f64,
    pub iqr: f64,
}

impl Fences {
    pub fn quartiles(column: &[f64]) -> Fences {
        let mut values = usable(column);
        let (lower, upper) = (quantile(&mut values, 0.25), quantile(&mut values, 0.75));
        Fences { lower, upper, iqr: upper - lower }
    }

    /// `threshold` interquartile ranges outside the quartiles.
    ///
    /// Departure: a column with two values, or with equal quartiles, has no fences. As printed,
    /// the rule would wipe out every rare on/off flag.
    pub fn fit(column: &[f64], threshold: f64) -> Fences {
        let values = usable(column);
        let ((lo, hi), Fences { lower: q1, upper: q3, iqr }) =
            (range(&values), Self::quartiles(column));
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

/// How far the usable values reach beyond their quartiles, in interquartile ranges; or 0 if those
/// are equal.
pub fn reach(column: &[f64]) -> f64 {
    let (fences, (lo, hi)) = (Fences::quartiles(column), range(&usable(column)));
    if fences.iqr > 0.0 { (fences.lower - lo).max(hi - fences.upper) / fences.iqr } else { 0.0 }
}
