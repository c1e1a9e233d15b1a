//! `(observed - predicted)²`, which users read as the RMSE.

use super::Loss;
use crate::data::dataset::{Prediction, Target};
use crate::graph::Tensor;

pub struct SquaredError;

impl Loss for SquaredError {
    fn id(&self) -> &'static str {
        "squared_error"
    }

    fn start(&self, target: &Target) -> Vec<f64> {
        vec![target.mean_of(&target.values)]
    }

    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64> {
        target.values.iter().zip(predicted.data()).map(|(y, p)| (y - p) * (y - p)).collect()
    }

    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static> {
        let misses = target.values.iter().zip(predicted.data()).map(|(y, p)| y - p);
        Prediction::new(misses.collect::<Vec<_>>(), target.rows(), 1)
    }

    fn link(&self, scores: Prediction<'static>) -> Prediction<'static> {
        scores
    }

    fn export_link<'g>(&self, scores: Tensor<'g>) -> Tensor<'g> {
        scores
    }

    fn start_scores(&self, target: &Target) -> Vec<f64> {
        self.start(target)
    }

    fn curvature(&self, _: f64) -> f64 {
        1.0
    }

    fn in_units(&self, mean_loss: f64) -> f64 {
        mean_loss.sqrt()
    }
}
