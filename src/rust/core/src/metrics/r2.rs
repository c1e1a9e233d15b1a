//! The share of the variance that is explained.

use super::Metric;
use super::rse::rse;
use crate::data::dataset::{Prediction, Target};

pub const METRIC: Metric =
    Metric { higher_is_better: true, always_pooled: true, ..Metric::of_numbers("R2", r2) };

fn r2(target: &Target, predicted: &Prediction) -> f64 {
    1.0 - rse(target, predicted)
}
