//! The root of the mean squared error, in the target's units.

use super::Metric;
use super::mse::mse;
use crate::data::dataset::{Prediction, Target};

pub const METRIC: Metric = Metric { is_error: true, ..Metric::of_numbers("RMSE", rmse) };

fn rmse(target: &Target, predicted: &Prediction) -> f64 {
    mse(target, predicted).sqrt()
}
