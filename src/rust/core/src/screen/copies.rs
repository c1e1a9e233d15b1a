//! Inputs that only repeat the target: in other units, on another scale, or rounded.

use crate::math::fences::Fences;
use crate::math::matrix::gather;
use crate::math::stats::{correlation, median, range, thinned};
use crate::math::usable::is_usable;

const EXACT: f64 = 0.99995;

pub fn repeats_target(values: &[f64], y: &[f64]) -> bool {
    let both: Vec<usize> =
        (0..y.len()).filter(|&i| is_usable(values[i]) && is_usable(y[i])).collect();
    let mut rows = thinned(&both, 5_000);
    // One wild row, far out in every column, would make any two columns look alike.
    let known = gather(y, &rows);
    let (middle, spread) = (median(&known), Fences::quartiles(&known).iqr);
    rows.retain(|&i| spread == 0.0 || (y[i] - middle).abs() <= 10.0 * spread);
    let (values, y) = (gather(values, &rows), gather(y, &rows));
    let is_rounded = |scale: f64| {
        let shows = |(value, y): (&f64, &f64)| {
            let steps = value * scale;
            (steps - steps.round()).abs() < 1e-6 && (steps - y * scale).abs() < 0.5 + 1e-6
        };
        values.iter().zip(&y).all(shows)
    };
    let is_logged = || {
        let logs: Vec<f64> = y.iter().map(|&y| libm::log(y)).collect();
        range(&y).0 > 0.0 && correlation(&values, &logs).abs() > EXACT
    };
    let likeness = correlation(&values, &y).abs();
    rows.len() >= 8
        && likeness > 0.5
        && (likeness > EXACT
            || [1.0, 10.0, 100.0, 1000.0].into_iter().any(is_rounded)
            || is_logged())
}
