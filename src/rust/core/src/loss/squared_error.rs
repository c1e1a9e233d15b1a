//! `(observed - predicted)²`, which users read as the RMSE.

use super::Loss;
use crate::data::dataset::{Prediction, Target};

pub struct SquaredError;

impl Loss for SquaredError {
    fn id(&self) -> &'static str {
        "squared_error"
    }

    fn label(&self) -> &'static str {
        "squared error"
    }

    fn start(&self, target: &Target) -> Vec<f64> {
        vec![target.mean_of(&target.values)]
    }

    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64> {
        target.values.iter().zip(predicted.data()).map(|(y, p)| (y - p) * (y - p)).collect()
    }

    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static> {
        let residuals = target.values.iter().zip(predicted.data()).map(|(y, p)| y - p);
        Prediction::new(residuals.collect::<Vec<_>>(), target.rows(), 1)
    }

    fn fits_the_mean(&self) -> bool {
        true
    }

    fn is_quadratic(&self) -> bool {
        true
    }

    fn in_units(&self, mean_loss: f64) -> f64 {
        mean_loss.sqrt()
    }
}
