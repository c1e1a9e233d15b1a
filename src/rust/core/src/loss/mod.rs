//! What a learner minimises. Each loss is one file and one line of [`ALL`].

pub mod huber;
pub mod log_loss;
pub mod squared_error;

use crate::data::dataset::{Prediction, Target, TargetKind};
use crate::error::Error;
use crate::fields;
use crate::math::simd::axpy;

pub const ALL: &[&dyn Loss] = &[&squared_error::SquaredError, &huber::Huber, &log_loss::LogLoss];

/// The loss that every learner can minimise for a kind of target, and that models are judged by.
pub fn standard(kind: TargetKind) -> &'static dyn Loss {
    match kind {
        TargetKind::Number => &squared_error::SquaredError,
        TargetKind::Classes(_) => &log_loss::LogLoss,
    }
}

/// The defaults suit a loss for numbers.
pub trait Loss: Sync {
    fn id(&self) -> &'static str;

    /// What it is called in a sentence.
    fn label(&self) -> &'static str;

    /// The prediction that does best without inputs.
    fn start(&self, target: &Target) -> Vec<f64>;

    /// Each row's loss.
    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64>;

    /// The negative gradient of each row's loss in the scores (see [`TargetKind::link`]). Divided
    /// by the [`Self::curvatures`], it is a step of Newton's method.
    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static>;

    /// Whether it is a loss for this kind of target.
    fn suits(&self, kind: TargetKind) -> bool {
        kind == TargetKind::Number
    }

    /// Whether the target's mean minimises it. If not, a fit gets a correction toward the mean.
    fn fits_the_mean(&self) -> bool {
        false
    }

    /// Whether one least-squares fit minimises it. If not, a learner that solves least squares
    /// fits the [`Self::working_target`] until that stops changing.
    fn is_quadratic(&self) -> bool {
        false
    }

    /// The scores that give [`Self::start`].
    fn start_scores(&self, target: &Target) -> Vec<f64> {
        self.start(target)
    }

    /// For one column of a prediction, the second derivative of each row's loss in its score.
    fn curvatures(&self, predicted: &[f64]) -> Vec<f64> {
        vec![1.0; predicted.len()]
    }

    /// A mean loss in the unit that users read.
    fn in_units(&self, mean_loss: f64) -> f64 {
        mean_loss
    }

    /// The error that a model reports.
    fn error(&self, target: &Target, predicted: &Prediction) -> f64 {
        self.in_units(target.mean_of(&self.rows(target, predicted)))
    }

    /// For each row, how much less it loses under `new` than under `old`.
    fn gains(&self, target: &Target, old: &Prediction, new: &Prediction) -> Vec<f64> {
        let pairs = self.rows(target, old).into_iter().zip(self.rows(target, new));
        pairs.map(|(old, new)| old - new).collect()
    }

    /// The `fitted` numbers plus their [`Self::residuals`]. A least-squares fit to these is one
    /// step toward the minimum of this loss.
    fn working_target(&self, target: &Target, fitted: &[f64]) -> Vec<f64> {
        let predicted = Prediction::new(fitted, fitted.len(), 1);
        let mut working = self.residuals(target, &predicted).into_data();
        axpy(1.0, fitted, &mut working);
        working
    }
}

fields! {
    &'static dyn Loss, |record, name| {
        let id = record.text(name)?;
        ALL.iter().find(|loss| loss.id() == id).copied().ok_or(Error::Damaged(name.into()))
    };
}
