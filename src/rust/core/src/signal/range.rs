//! Where most of a signal's values lie, and how far outside that a value is.
//!
//! Callers choose the range and the distance that counts as far, because a mistake costs each of
//! them something else. `math::fences` has Tukey's rule, and `tail` finds far values without a
//! range.

use crate::math::stats::{median, quantile, sd, sorted, sorted_quantile};
use crate::math::usable::usable;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UsualRange {
    pub low: f64,
    pub high: f64,
}

impl UsualRange {
    /// The range between the quantiles of the usable values at two `shares`. It is `None` if their
    /// quartiles are equal, because a signal that mostly rests shows nothing of how far it may go.
    pub fn between_quantiles(values: &[f64], shares: [f64; 2]) -> Option<UsualRange> {
        let mut values = usable(values);
        let [low, q1, q3, high] =
            [shares[0], 0.25, 0.75, shares[1]].map(|share| quantile(&mut values, share));
        (q1 < q3).then_some(UsualRange { low, high })
    }

    /// A range around the median that a normal signal hardly ever leaves, even if some of the
    /// `sorted` values are faults. Each side has its own width, for skewed signals.
    pub fn around_median(sorted: &[f64], resolution: f64) -> UsualRange {
        /// Seven distances from the median to a quartile are 4.7 normal standard deviations.
        const QUARTILE_DISTANCES: f64 = 7.0;
        /// Faults can move a quartile, so its distance is kept within these multiples of the median
        /// absolute deviation.
        const LEAST_SKEW: f64 = 0.7;
        const MOST_SKEW: f64 = 1.3;
        /// If most values are equal, each side is so many standard deviations wide.
        const DEVIATIONS: f64 = 5.0;
        /// Such a signal may also move by one step, if it has no more steps than this in all.
        const FEW_STEPS: f64 = 20.0;
        let at = |share: f64| sorted_quantile(sorted, share);
        let centre = at(0.5);
        let mad = median(&sorted.iter().map(|value| (value - centre).abs()).collect::<Vec<_>>());
        let width_toward = |quartile: f64| {
            if mad == 0.0 {
                let is_coarse = resolution * FEW_STEPS >= at(1.0) - at(0.0);
                return (DEVIATIONS * sd(sorted)).max(if is_coarse { resolution } else { 0.0 });
            }
            let distance = (quartile - centre).abs().clamp(LEAST_SKEW * mad, MOST_SKEW * mad);
            QUARTILE_DISTANCES * distance.max(resolution / 2.0)
        };
        UsualRange { low: centre - width_toward(at(0.25)), high: centre + width_toward(at(0.75)) }
    }

    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// How far a value lies outside the range. It is negative inside, and NaN for a missing value.
    pub fn distance(&self, value: f64) -> f64 {
        (self.low - value).max(value - self.high)
    }

    /// That distance in widths of the range.
    pub fn widths_outside(&self, value: f64) -> f64 {
        self.distance(value) / self.width()
    }
}

/// A centre and a standard deviation that the furthest fifth of the values do not move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RobustScale {
    pub centre: f64,
    pub spread: f64,
}

impl RobustScale {
    pub fn of(values: &[f64]) -> RobustScale {
        /// Four fifths of a normal distribution lie within so many standard deviations.
        const NORMAL_FOUR_FIFTHS: f64 = 1.28;
        let values = usable(values);
        let centre = median(&values);
        let mut distances = sorted(values.iter().map(|value| (value - centre).abs()).collect());
        distances.truncate(distances.len() * 4 / 5);
        let spread = distances.last().map_or(f64::NAN, |distance| distance / NORMAL_FOUR_FIFTHS);
        RobustScale { centre, spread }
    }
}
