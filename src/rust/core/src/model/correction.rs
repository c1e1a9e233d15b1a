//! Turns a fit under another loss than the squared error into a prediction of the mean.
//!
//! Such a loss heeds only a part of each residual. If the noise is skewed, the parts that it leaves
//! do not cancel, and the fit lies beside the mean. The noise often grows with the target, and so
//! the correction is a straight line in the fitted value.

use crate::data::dataset::{Prediction, Target};
use crate::data::record::{Owned, Record};
use crate::data::typed::FromRecord;
use crate::error::Result;
use crate::graph::Tensor;
use crate::learners::fitted::{Fitted, Loaded};
use crate::loss::Loss;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use crate::{record, typed};

typed! {
    /// It adds `shift + slope · (fitted - centre)`.
    struct Correction { centre: f64, shift: f64, slope: f64 }
}

/// The correction for the values that were `fitted` to the `target` under this `loss`.
///
/// The shift makes the mean residual 0. The slope is that of the parts which the loss left, since
/// whole residuals also rise with the fitted value wherever a learner was regularised. It is shrunk
/// by the share of it that chance could explain.
pub fn fit(loss: &dyn Loss, target: &Target, fitted: &[f64]) -> Owned {
    let n = fitted.len();
    let heeded = loss.residuals(target, &Prediction::new(fitted, n, 1));
    let mean_of =
        |term: &dyn Fn(usize) -> f64| target.mean_of(&(0..n).map(term).collect::<Vec<_>>());
    let residual = |i: usize| target.values[i] - fitted[i];
    let left = |i: usize| residual(i) - heeded.at(i, 0);
    let (centre, mean_left) = (target.mean_of(fitted), mean_of(&left));

    let product = |i: usize| (fitted[i] - centre) * (left(i) - mean_left);
    let covariance = mean_of(&product);
    let sampling_variance =
        mean_of(&|i| target.weight(i) * (product(i) - covariance).powi(2)) / target.total_weight();
    let kept = 1.0 - sampling_variance / (covariance * covariance);
    let variance = mean_of(&|i| (fitted[i] - centre).powi(2));
    let slope = if kept > 0.0 && variance > 0.0 { kept * covariance / variance } else { 0.0 };
    record!("centre" => centre, "shift" => mean_of(&residual), "slope" => slope)
}

/// The `learner`, with the correction that [`fit`] returned.
pub fn load<'a>(record: &'a Record, learner: Loaded<'a>) -> Result<Loaded<'a>> {
    Ok(Box::new(Corrected { learner, correction: Correction::from_record(record)? }))
}

struct Corrected<'a> {
    learner: Loaded<'a>,
    correction: Correction,
}

impl Fitted for Corrected<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let Correction { centre, shift, slope } = self.correction;
        let fitted = self.learner.predict(x, control)?;
        Ok(fitted.into_iter().map(|value| value + ((value - centre) * slope + shift)).collect())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let Correction { centre, shift, slope } = self.correction;
        let fitted = self.learner.export(x)?;
        Ok(fitted + ((fitted - centre) * slope + shift))
    }
}
