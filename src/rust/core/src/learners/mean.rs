//! The training mean: the baseline that every candidate has to beat.

use super::about::{About, BASELINE};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::stats::mean;
use crate::record;
use crate::runtime::Control;

pub struct Mean;

impl Learner for Mean {
    fn about(&self) -> About {
        About::new(BASELINE, "mean", "the training mean")
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        Ok(record!("mean" => mean(job.y)))
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(Constant(record.real("mean")?)))
    }
}

struct Constant(f64);

impl Fitted for Constant {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(vec![self.0; x.rows()])
    }
}
