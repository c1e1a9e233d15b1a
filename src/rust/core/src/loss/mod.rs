//! How a miss is counted. Each loss is one file and one line of [`ALL`].

pub mod log_loss;
pub mod squared_error;

use crate::data::dataset::{Prediction, Target};
use crate::error::Error;
use crate::fields;
use crate::graph::Tensor;

pub const ALL: &[&dyn Loss] = &[&squared_error::SquaredError, &log_loss::LogLoss];

/// The loss that learners minimise for so many `classes`, which is 0 for numbers.
pub fn for_classes(classes: usize) -> &'static dyn Loss {
    ALL[usize::from(classes > 0)]
}

pub trait Loss: Sync {
    fn id(&self) -> &'static str;

    /// The prediction that does best without inputs.
    fn start(&self, target: &Target) -> Vec<f64>;

    /// Each row's loss.
    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64>;

    /// The prediction for a learner's scores, which may be any numbers.
    fn link(&self, scores: Prediction<'static>) -> Prediction<'static>;

    fn export_link<'g>(&self, scores: Tensor<'g>) -> Tensor<'g>;

    /// The scores that give [`Self::start`].
    fn start_scores(&self, target: &Target) -> Vec<f64>;

    /// The negative gradient of each row's loss in the scores.
    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static>;

    /// The second derivative in the score whose prediction is this.
    fn curvature(&self, predicted: f64) -> f64;

    /// A mean loss in the unit that users read.
    fn in_units(&self, mean_loss: f64) -> f64;

    /// The error that a model reports.
    fn error(&self, target: &Target, predicted: &Prediction) -> f64 {
        self.in_units(target.mean_of(&self.rows(target, predicted)))
    }

    /// For each row, how much less it loses under `new` than under `old`.
    fn gains(&self, target: &Target, old: &Prediction, new: &Prediction) -> Vec<f64> {
        self.rows(target, old)
            .iter()
            .zip(self.rows(target, new))
            .map(|(old, new)| old - new)
            .collect()
    }
}

fields! {
    &'static dyn Loss, |record, name| {
        let id = record.text(name)?;
        ALL.iter().find(|loss| loss.id() == id).copied().ok_or(Error::Damaged(name.into()))
    };
}
