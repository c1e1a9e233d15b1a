//! The six accuracy metrics of Table 2.

use crate::math::stats::{centred, mean, range, sd, sum_of_squared_errors};
use crate::matrix::gather;

/// MSE, RSE, RMSE, MAPE, MAE and R2, in that order.
pub type Metrics = [f64; 6];
const RSE: usize = 1;
const RMSE: usize = 2;
const R2: usize = 5;

/// The target is near zero when it comes closer to it than this share of its mean size.
const NEAR_ZERO: f64 = 0.01;

pub struct Scores {
    /// Means over folds, but for RSE and R2, which pool all predictions.
    pub overall: Metrics,
    pub pooled: Metrics,
    pub by_fold: Vec<Metrics>,
    pub rmse_standard_error: f64,
}

/// Scores out-of-fold predictions. `tests` holds each fold's rows.
pub fn score(observed: &[f64], predicted: &[f64], tests: &[Vec<usize>]) -> Scores {
    let (lo, hi) = range(observed);
    let percent_is_sound =
        lo * hi > 0.0 && lo.abs().min(hi.abs()) > NEAR_ZERO * mean(observed).abs();
    let of = |rows: &[usize]| {
        metrics(&gather(observed, rows), &gather(predicted, rows), percent_is_sound)
    };
    let by_fold: Vec<Metrics> = tests.iter().map(|rows| of(rows)).collect();
    let across = |metric: usize| -> Vec<f64> { by_fold.iter().map(|fold| fold[metric]).collect() };
    let mut overall: Metrics = std::array::from_fn(|metric| mean(&across(metric)));
    let pooled = of(&tests.concat());
    (overall[RSE], overall[R2]) = (pooled[RSE], pooled[R2]);
    let rmse_standard_error = sd(&across(RMSE)) / (tests.len() as f64).sqrt();
    Scores { overall, pooled, by_fold, rmse_standard_error }
}

fn metrics(observed: &[f64], predicted: &[f64], percent_is_sound: bool) -> Metrics {
    let n = observed.len() as f64;
    let squares = sum_of_squared_errors(observed, predicted);
    let spread: f64 = centred(observed).iter().map(|d| d * d).sum();
    let rse = if spread > 0.0 { squares / spread } else { f64::NAN };
    let errors = || observed.iter().zip(predicted).map(|(o, p)| (o - p).abs());
    let relative: f64 = errors().zip(observed).map(|(error, o)| error / o.abs()).sum();
    let mape = if percent_is_sound { 100.0 * relative / n } else { f64::NAN };
    [squares / n, rse, (squares / n).sqrt(), mape, errors().sum::<f64>() / n, 1.0 - rse]
}
