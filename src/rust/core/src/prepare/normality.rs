//! The Anderson-Darling test of normality, with the mean and variance estimated.

use crate::math::normal::log_upper_tail;
use crate::math::stats::{mean, sd};

/// The statistic A and its p-value, from Stephens' table in D'Agostino and Stephens,
/// "Goodness-of-Fit Techniques". `sorted` must not be constant.
pub fn anderson_darling(sorted: &[f64]) -> (f64, f64) {
    let (n, centre, spread) = (sorted.len() as f64, mean(sorted), sd(sorted));
    let term = |(i, value): (usize, &f64)| {
        let (z, weight) = ((value - centre) / spread, (2 * i + 1) as f64 / n);
        -1.0 - weight * log_upper_tail(-z) - (2.0 - weight) * log_upper_tail(z)
    };
    let statistic: f64 = sorted.iter().enumerate().map(term).sum();
    let a = statistic * (1.0 + 0.75 / n + 2.25 / (n * n));
    let curve = |c: [f64; 3]| libm::exp(c[0] + c[1] * a + c[2] * a * a);
    let p = match a {
        ..0.2 => 1.0 - curve([-13.436, 101.14, -223.73]),
        0.2..0.34 => 1.0 - curve([-8.318, 42.796, -59.938]),
        0.34..0.6 => curve([0.9177, -4.279, -1.38]),
        0.6..10.0 => curve([1.2937, -5.709, 0.0186]),
        _ => 3.7e-24,
    };
    (statistic, p)
}
