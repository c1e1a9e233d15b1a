//! The training mean, or the classes' shares: the baseline that every candidate has to beat.

use super::about::{About, BASELINE};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::dataset::TargetKind;
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::record;
use crate::runtime::Control;

pub struct Mean;

impl Learner for Mean {
    fn about(&self) -> About {
        About::new(BASELINE, "mean", "the training mean").also_classes()
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        Ok(job.kind.attach(record!("mean" => job.loss.start(&job.target()))))
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(Constant(record.finite("mean", TargetKind::of_fit(record)?.width())?)))
    }
}

struct Constant<'a>(&'a [f64]);

impl Fitted for Constant<'_> {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(Matrix::from_fn(x.rows(), self.0.len(), |_, k| self.0[k]).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(x.filled(0.0) + self.0)
    }
}
