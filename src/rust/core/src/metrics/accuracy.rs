//! The share of the rows whose likeliest class is their own.

use super::Metric;
use crate::data::dataset::{Prediction, Target};

pub const METRIC: Metric =
    Metric::of_classes("accuracy", |target, predicted| target.mean_of(&hits(target, predicted)));

/// 1 for each such row, and 0 for the others. A tie goes to the first class.
pub fn hits(target: &Target, predicted: &Prediction) -> Vec<f64> {
    let likeliest = |i: usize| {
        (1..predicted.cols())
            .fold(0, |best, k| if predicted.at(i, k) > predicted.at(i, best) { k } else { best })
    };
    (0..target.rows()).map(|i| f64::from(likeliest(i) as f64 == target.values[i])).collect()
}
