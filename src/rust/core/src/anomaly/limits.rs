//! How far a statistic may stray before it is no longer chance.

use super::known;
use crate::math::simd::dot;
use crate::math::stats::{mean, quantile};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The chance, on each row, that any statistic of any variable passes its limit.
const FALSE_ALARMS: f64 = 1e-3;
const STATISTICS: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Limits {
    tail: f64,
    /// Whether the limits are for other rows than those that they are learned from.
    pub for_new_rows: bool,
}

impl Limits {
    /// The chance of a false alarm is shared out over all variables (Bonferroni).
    pub fn new(variables: usize, for_new_rows: bool) -> Limits {
        Limits { tail: FALSE_ALARMS / (2.0 * STATISTICS * variables as f64), for_new_rows }
    }

    /// The limit for a statistic that is 0 on average, from its course over the reference rows.
    ///
    /// A slow signal shows only a few independent values there. Student's t with that many degrees
    /// of freedom then widens the limit as far as its spread is uncertain. Heavy tails widen it too.
    pub fn of(&self, series: &[f64]) -> f64 {
        let mut sizes: Vec<f64> = known(series).iter().map(|value| value.abs()).collect();
        if sizes.len() < 5 {
            return f64::INFINITY;
        }
        let spread = (dot(&sizes, &sizes) / sizes.len() as f64).sqrt();
        let factor = if self.for_new_rows {
            let freedom = (independent_values(series) - 1.0).max(3.0);
            -StudentsT::new(0.0, 1.0, freedom).expect("positive freedom").inverse_cdf(self.tail)
        } else {
            -Normal::standard().inverse_cdf(self.tail)
        };
        (factor * spread).max(1.7 * quantile(&mut sizes, 0.99)).max(1e-9)
    }
}

/// `n / (1 + 2 Σ ρ²)`: how many independent values would fix the variance as well as these do. The
/// sum runs over growing lags until the autocorrelation ρ first dies out.
pub fn independent_values(series: &[f64]) -> f64 {
    let values = known(series);
    let centre = mean(&values);
    let values: Vec<f64> = values.iter().map(|value| value - centre).collect();
    let (n, variance) = (values.len(), dot(&values, &values));
    let (mut sum, mut lag) = (0.0, 1);
    while lag < n / 2 {
        let rho = dot(&values[lag..], &values) / variance * n as f64 / (n - lag) as f64;
        if rho.is_nan() || rho < 0.05 {
            break;
        }
        let step = lag.div_ceil(4);
        sum += step as f64 * rho.min(1.0).powi(2);
        lag += step;
    }
    n as f64 / (1.0 + 2.0 * sum)
}
