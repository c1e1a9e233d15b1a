//! The mean squared error.

use super::Metric;
use crate::data::dataset::{Prediction, Target};
use crate::loss::Loss;
use crate::loss::squared_error::SquaredError;

pub const METRIC: Metric = Metric::of_numbers("MSE", mse);

pub fn mse(target: &Target, predicted: &Prediction) -> f64 {
    target.mean_of(&SquaredError.rows(target, predicted))
}
