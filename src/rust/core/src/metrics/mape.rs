//! The mean absolute error in percent of the observed value.

use super::Metric;
use crate::data::dataset::{Prediction, Target};
use crate::math::stats::{mean, range};

pub const METRIC: Metric =
    Metric { suits: keeps_clear_of_zero, ..Metric::of_numbers("MAPE", mape) };

/// The target is near zero when it comes closer to it than this share of its mean size.
const NEAR_ZERO: f64 = 0.01;

fn keeps_clear_of_zero(target: &Target) -> bool {
    let (lo, hi) = range(&target.values);
    lo * hi > 0.0 && lo.abs().min(hi.abs()) > NEAR_ZERO * mean(&target.values).abs()
}

fn mape(target: &Target, predicted: &Prediction) -> f64 {
    let shares = target.values.iter().zip(predicted.data()).map(|(y, p)| ((y - p) / y).abs());
    100.0 * target.mean_of(&shares.collect::<Vec<_>>())
}
