//! The standard normal distribution.

use statrs::distribution::{ContinuousCDF, Normal};
use std::f64::consts::{SQRT_2, TAU};

/// `P(Z > z)`
pub fn upper_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// `ln P(Z > z)`, also where the probability itself underflows.
pub fn log_upper_tail(z: f64) -> f64 {
    if z < 35.0 {
        return libm::log(upper_tail(z));
    }
    let r = 1.0 / (z * z);
    -z * z / 2.0 - libm::log(z * TAU.sqrt()) + libm::log1p(r * (3.0 * r - 1.0))
}

pub fn quantile(probability: f64) -> f64 {
    Normal::standard().inverse_cdf(probability.clamp(1e-15, 1.0 - 1e-15))
}
