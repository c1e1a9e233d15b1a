//! The mean absolute error.

use super::Metric;
use crate::data::dataset::{Prediction, Target};

pub const METRIC: Metric = Metric::of_numbers("MAE", mae);

fn mae(target: &Target, predicted: &Prediction) -> f64 {
    let sizes = target.values.iter().zip(predicted.data()).map(|(y, p)| (y - p).abs());
    target.mean_of(&sizes.collect::<Vec<_>>())
}
