//! Multinomial logistic regression on z-scores: `Σ log loss + ½ penalty · Σ slope²`.

use super::about::{About, CLASSIFIERS};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::loss::Loss;
use crate::loss::log_loss::LogLoss;
use crate::math::lbfgs::{Stop, minimise};
use crate::math::matrix::Matrix;
use crate::math::softmax::softmax;
use crate::record;
use crate::runtime::Control;

pub struct Logistic;

impl Learner for Logistic {
    fn about(&self) -> About {
        About::new(CLASSIFIERS, "logistic", "logistic regression")
            .hyperparameter("penalty", 1.0, 1e-8, 1e6)
            .only_classes()
            .work(5, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, target, penalty) = (job.scaled(), job.target(), job.options.real("penalty"));
        let (n, p, start) = (job.y.len(), job.x.cols(), LogLoss.start_scores(&target));
        let cost = |layer: &[f64], gradient: &mut [f64]| {
            job.control.check()?;
            let predicted = softmax(data.x.affine(&Matrix::new(layer, p + 1, job.kind.width())));
            let residuals = LogLoss.residuals(&target, &predicted);
            let residuals =
                Matrix::from_fn(n, job.kind.width(), |i, k| target.weight(i) * residuals.at(i, k));
            let products = data.x.view().t().dot(&residuals.view());
            let mut value = n as f64 * LogLoss.error(&target, &predicted);
            for (at, (derivative, coefficient)) in gradient.iter_mut().zip(layer).enumerate() {
                let (j, k) = (at % (p + 1), at / (p + 1));
                let (away, penalty, pull) = if j < p {
                    (*coefficient, penalty, products[[j, k]])
                } else {
                    (coefficient - start[k], 1e-3, residuals.col(k).iter().sum())
                };
                *derivative = penalty * away - pull;
                value += penalty * away * away / 2.0;
            }
            Ok(value)
        };
        let mut layer =
            Matrix::from_fn(p + 1, job.kind.width(), |j, k| if j < p { 0.0 } else { start[k] })
                .into_data();
        minimise(
            &mut layer,
            Stop { iterations: 200, window: 10, relative: 1e-4, absolute: 0.0 },
            cost,
        )?;
        Ok(data.attach(record!(
            "layer" => Matrix::new(layer, p + 1, job.kind.width()),
            "classes" => job.kind.width(),
        )))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let layer = record.finite_matrix("layer", record.count("classes")?)?;
        intact(layer.rows() == inputs + 1, "layer")?;
        on_scale(record, inputs, Layer(layer.borrowed()))
    }
}

/// A column for each class: its slopes, and then its intercept.
struct Layer<'a>(Matrix<'a>);

impl Fitted for Layer<'_> {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(softmax(x.affine(&self.0)).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(x.affine(&self.0).apply("Softmax"))
    }
}
