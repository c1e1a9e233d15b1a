//! The training mean: the baseline that every candidate has to beat.

use super::{About, BASELINE, Job, Learner};
use crate::error::Result;
use crate::math::stats::mean;
use crate::matrix::Matrix;
use crate::record;
use crate::record::{Owned, Record};
use crate::runtime::Control;

pub struct Mean;

impl Learner for Mean {
    fn about(&self) -> About {
        About::new(BASELINE, "mean", "the training mean")
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        Ok(record!("mean" => mean(job.y)))
    }

    fn predict(&self, record: &Record, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(vec![record.real("mean")?; x.rows()])
    }
}
