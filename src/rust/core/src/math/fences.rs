//! Tukey's fences (section 2.2.1).

use super::matrix::gather;
use super::stats::{mean, quantile, range, sd};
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

    /// The fences moved out around a second operating level, where wilder values lie beyond that.
    /// Outliers are such a level if the `target` stands out in their rows too.
    pub fn around_levels(mut self, column: &[f64], target: &[f64]) -> Fences {
        /// The wild values are so many times as far out, and the level's target differs from the
        /// mean by so many standard errors.
        const GAP: f64 = 3.0;
        const STANDARD_ERRORS: f64 = 3.0;
        let middle = (self.lower + self.upper) / 2.0;
        let distance = |&row: &usize| (column[row] - middle).abs();
        let is_outlier = |&row: &usize| is_usable(column[row]) && !self.hold(column[row]);
        let mut outliers: Vec<usize> = (0..column.len()).filter(is_outlier).collect();
        outliers.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let gap =
            outliers.windows(2).position(|pair| distance(&pair[1]) > GAP * distance(&pair[0]));
        let level = &outliers[..gap.map_or(0, |last| last + 1)];
        let shift = (mean(&gather(target, level)) - mean(target)).abs();
        if shift * (level.len() as f64).sqrt() > STANDARD_ERRORS * sd(target) {
            let (lo, hi) = range(&gather(column, level));
            (self.lower, self.upper) = (self.lower.min(lo), self.upper.max(hi));
        }
        self
    }

    /// False for an outlier, and for a missing or infinite value.
    #[inline]
    pub fn hold(&self, value: f64) -> bool {
        is_usable(value) && self.lower <= value && value <= self.upper
    }
}

/// How far the usable values reach beyond their quartiles, in interquartile ranges; or 0 if those
/// are equal.
pub fn tail_length(column: &[f64]) -> f64 {
    let (fences, (lo, hi)) = (Fences::quartiles(column), range(&usable(column)));
    if fences.iqr > 0.0 { (fences.lower - lo).max(hi - fences.upper) / fences.iqr } else { 0.0 }
}
