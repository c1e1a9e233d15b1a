//! All metrics of out-of-fold predictions.

use super::{ALL, Metric};
use crate::data::dataset::{Prediction, Target};
use crate::loss::Loss;
use crate::math::matrix::Matrix;
use crate::math::stats::{mean, sd};

pub struct Scores {
    /// Over all held-out rows together.
    pub pooled: Vec<f64>,
    /// The paper's means over the folds, for the metrics that have one.
    pub averaged: Vec<f64>,
    pub by_fold: Vec<Vec<f64>>,
    /// The standard error of the loss's own error, over the folds.
    pub standard_error: f64,
}

pub fn metrics_of(loss: &dyn Loss) -> impl Iterator<Item = &'static Metric> {
    let id = loss.id();
    ALL.iter().filter(move |metric| metric.loss == id)
}

/// `folds` holds each fold's rows. A metric that does not suit the target is NaN.
pub fn score(
    loss: &dyn Loss,
    target: &Target,
    predicted: &Prediction,
    folds: &[&[usize]],
) -> Scores {
    let metrics: Vec<(&Metric, bool)> = metrics_of(loss).map(|m| (m, (m.suits)(target))).collect();
    let on = |rows: &[usize]| -> Vec<f64> {
        let (target, predicted) = (target.take(rows), predicted.select_rows(rows));
        let value = |&(metric, suits): &(&Metric, bool)| {
            if suits { (metric.value)(&target, &predicted) } else { f64::NAN }
        };
        metrics.iter().map(value).collect()
    };
    let (pooled, by_fold) =
        (on(&folds.concat()), folds.iter().map(|rows| on(rows)).collect::<Vec<_>>());
    let across = |k: usize| -> Vec<f64> { by_fold.iter().map(|fold| fold[k]).collect() };
    let average = |k: usize| if metrics[k].0.always_pooled { pooled[k] } else { mean(&across(k)) };
    let error = metrics.iter().position(|(metric, _)| metric.is_error).expect("a loss's error");
    Scores {
        averaged: (0..metrics.len()).map(average).collect(),
        standard_error: sd(&across(error)) / (folds.len() as f64).sqrt(),
        pooled,
        by_fold,
    }
}

/// A row for each list of `scores`, turned so that lower is better in every column.
pub fn as_losses(loss: &dyn Loss, scores: &[Vec<f64>]) -> Matrix<'static> {
    let signs: Vec<f64> =
        metrics_of(loss).map(|m| if m.higher_is_better { -1.0 } else { 1.0 }).collect();
    Matrix::from_fn(scores.len(), signs.len(), |i, k| signs[k] * scores[i][k])
}
