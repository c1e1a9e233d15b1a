//! Brier's score: the squared errors of the probabilities, summed over the classes.

use super::Metric;
use crate::data::dataset::{Prediction, Target};
use crate::loss::Loss;
use crate::loss::log_loss::LogLoss;

pub const METRIC: Metric = Metric { higher_is_better: false, ..Metric::of_classes("Brier", brier) };

fn brier(target: &Target, predicted: &Prediction) -> f64 {
    let squares = LogLoss.residuals(target, predicted).map(|residual| residual * residual);
    squares.columns().map(|column| target.mean_of(column)).sum()
}
