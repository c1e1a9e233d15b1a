//! `-ln` of the probability that a row's observed class got.

use super::Loss;
use crate::data::dataset::{Prediction, Target, TargetKind};

/// Is added to each probability, so that no loss is infinite.
const LEAST: f64 = 1e-15;

pub struct LogLoss;

impl Loss for LogLoss {
    fn id(&self) -> &'static str {
        "log_loss"
    }

    fn label(&self) -> &'static str {
        "log loss"
    }

    /// The classes' shares. A class that these rows lack counts as half a row.
    fn start(&self, target: &Target) -> Vec<f64> {
        let row = target.total_weight() / target.rows() as f64;
        let at_least_some = |total: f64| if total > 0.0 { total } else { row / 2.0 };
        let totals: Vec<f64> = target.class_weights().into_iter().map(at_least_some).collect();
        totals.iter().map(|total| total / totals.iter().sum::<f64>()).collect()
    }

    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64> {
        let loss = |(i, &class): (usize, &f64)| -libm::log(predicted.at(i, class as usize) + LEAST);
        target.values.iter().enumerate().map(loss).collect()
    }

    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static> {
        let mut residuals = predicted.map(|probability| -probability);
        for (i, &class) in target.values.iter().enumerate() {
            residuals.col_mut(class as usize)[i] += 1.0;
        }
        residuals
    }

    fn suits(&self, kind: TargetKind) -> bool {
        matches!(kind, TargetKind::Classes(_))
    }

    fn fits_the_mean(&self) -> bool {
        true
    }

    fn start_scores(&self, target: &Target) -> Vec<f64> {
        self.start(target).into_iter().map(libm::log).collect()
    }

    fn curvatures(&self, predicted: &[f64]) -> Vec<f64> {
        predicted.iter().map(|probability| probability * (1.0 - probability)).collect()
    }
}
