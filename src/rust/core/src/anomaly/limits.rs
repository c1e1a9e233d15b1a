//! How far a statistic may stray before it is no longer chance.

use crate::math::simd::dot;
use crate::math::stats::{mean, quantile};
use crate::math::usable::usable;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The chance, on each row, that any statistic of any variable passes its limit.
const FALSE_ALARMS: f64 = 1e-3;
/// The number of statistics that each variable is taken to have.
const STATISTICS: f64 = 10.0;
/// No limit is learned from fewer values.
pub const LEAST_VALUES: usize = 5;
/// With fewer degrees of freedom, Student's t would give limits that no fault passes.
const LEAST_FREEDOM: f64 = 3.0;
/// A limit is at least this multiple of the 99th percentile in the reference.
const EMPIRICAL_MARGIN: f64 = 1.6;
/// An autocorrelation below this has died out.
const NEGLIGIBLE_CORRELATION: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Limits {
    variables: f64,
    /// Whether the limits are for other rows than those that they are learned from.
    pub for_new_rows: bool,
}

impl Limits {
    pub fn new(variables: usize, for_new_rows: bool) -> Limits {
        Limits { variables: variables as f64, for_new_rows }
    }

    /// The chance of a false alarm is shared out over both tails of all statistics (Bonferroni).
    fn tail(&self) -> f64 {
        FALSE_ALARMS / (2.0 * STATISTICS * self.variables)
    }

    /// The limit for a standard normal statistic.
    pub fn normal(&self) -> f64 {
        -Normal::standard().inverse_cdf(self.tail())
    }

    /// The limit for a statistic that is 0 on average, from its values in the reference rows.
    pub fn of(&self, series: &[f64]) -> f64 {
        self.with_sample_size(series, independent_values(series))
    }

    /// [`Self::of`] for the level of a slow signal whose autoregression sums to `persistence`.
    ///
    /// A short stretch makes a slow signal look faster than it is, and among many signals one will
    /// look much faster. So the persistence is taken at its upper confidence bound.
    pub fn of_level(&self, series: &[f64], persistence: f64) -> f64 {
        let (n, phi) = (series.len() as f64, persistence.clamp(0.0, 1.0));
        let (bias, error) = ((1.0 + 3.0 * phi) / n, ((1.0 - phi * phi) / n).sqrt());
        // The largest of m standard normal errors is about the root of 2 log m.
        let standard_errors = 0.5 + (2.0 * libm::log(self.variables)).sqrt();
        let square = (phi + 2.0 * bias + standard_errors * error).min(1.0).powi(2);
        let independent = n * (1.0 - square) / (1.0 + square);
        self.with_sample_size(series, independent_values(series).min(independent))
    }

    /// Student's t widens the limit as far as a few independent values leave the spread uncertain.
    fn with_sample_size(&self, series: &[f64], independent: f64) -> f64 {
        let values = usable(series);
        if values.len() < LEAST_VALUES {
            return f64::INFINITY;
        }
        let factor = if self.for_new_rows {
            let freedom = (independent - 1.0).max(LEAST_FREEDOM);
            -StudentsT::new(0.0, 1.0, freedom).expect("positive freedom").inverse_cdf(self.tail())
        } else {
            self.normal()
        };
        (factor * (dot(&values, &values) / values.len() as f64).sqrt())
            .max(empirical_limit(&values))
    }
}

/// A floor for any limit, well clear of what the reference did. It allows for heavy tails.
pub fn empirical_limit(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    (EMPIRICAL_MARGIN * quantile(&mut sizes, 0.99)).max(1e-9)
}

/// `n / (1 + 2 Σ ρ²)`: how many independent values would fix the variance as well as these do. The
/// sum runs over growing lags until the autocorrelation ρ first dies out.
pub fn independent_values(series: &[f64]) -> f64 {
    let values = usable(series);
    let centre = mean(&values);
    let values: Vec<f64> = values.iter().map(|value| value - centre).collect();
    let (n, variance) = (values.len(), dot(&values, &values));
    let (mut sum, mut lag) = (0.0, 1);
    while lag < n / 2 {
        let rho = dot(&values[lag..], &values) / variance * n as f64 / (n - lag) as f64;
        if rho.is_nan() || rho < NEGLIGIBLE_CORRELATION {
            break;
        }
        let step = lag.div_ceil(4);
        sum += step as f64 * rho.min(1.0).powi(2);
        lag += step;
    }
    n as f64 / (1.0 + 2.0 * sum)
}
