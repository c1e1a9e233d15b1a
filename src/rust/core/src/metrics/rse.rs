//! The relative squared error: over that of the observed values' own mean.

use super::Metric;
use super::mse::mse;
use crate::data::dataset::{Prediction, Target};

pub const METRIC: Metric = Metric { always_pooled: true, ..Metric::of_numbers("RSE", rse) };

pub fn rse(target: &Target, predicted: &Prediction) -> f64 {
    let level = target.mean_of(&target.values);
    let spread = mse(target, &Prediction::from_fn(target.rows(), 1, |_, _| level));
    if spread > 0.0 { mse(target, predicted) / spread } else { f64::NAN }
}
