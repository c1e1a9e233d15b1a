//! `-ln` of the probability that a row's own class got.

use super::Loss;
use crate::data::dataset::{Prediction, Target};
use crate::graph::Tensor;
use crate::math::softmax::softmax;

/// No miss counts as worse than one at this probability.
const LEAST: f64 = 1e-15;

pub struct LogLoss;

impl Loss for LogLoss {
    fn id(&self) -> &'static str {
        "log_loss"
    }

    /// A class that these rows lack is still possible.
    fn start(&self, target: &Target) -> Vec<f64> {
        let row = target.total_weight() / target.rows() as f64;
        let totals: Vec<f64> = target
            .class_weights()
            .iter()
            .map(|&own| if own > 0.0 { own } else { row / 2.0 })
            .collect();
        totals.iter().map(|own| own / totals.iter().sum::<f64>()).collect()
    }

    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64> {
        let own = |(i, &class): (usize, &f64)| -libm::log(predicted.at(i, class as usize) + LEAST);
        target.values.iter().enumerate().map(own).collect()
    }

    fn link(&self, scores: Prediction<'static>) -> Prediction<'static> {
        softmax(scores)
    }

    fn export_link<'g>(&self, scores: Tensor<'g>) -> Tensor<'g> {
        scores.apply("Softmax")
    }

    fn start_scores(&self, target: &Target) -> Vec<f64> {
        self.start(target).into_iter().map(libm::log).collect()
    }

    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static> {
        let mut residuals = predicted.map(|own| -own);
        target
            .values
            .iter()
            .enumerate()
            .for_each(|(i, &class)| residuals.col_mut(class as usize)[i] += 1.0);
        residuals
    }

    fn curvature(&self, predicted: f64) -> f64 {
        predicted * (1.0 - predicted)
    }

    fn in_units(&self, mean_loss: f64) -> f64 {
        mean_loss
    }
}
