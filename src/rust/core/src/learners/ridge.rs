//! Ridge regression on z-scores: `mean error² + penalty · Σ slope²`.

use super::about::{About, SHRINKAGE};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::engines::linear::path;
use crate::error::Result;

pub struct Ridge;

impl Learner for Ridge {
    fn about(&self) -> About {
        About::new(SHRINKAGE, "ridge", "ridge regression")
            .hyperparameter("penalty", f64::NAN, 1e-10, 1e6)
            .weighing()
            .any_loss()
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let penalty = job.options.given("penalty");
        Ok(job.linear_model(|rows| path::ridge(rows, penalty, job.control))?.into_record())
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(LinearModel::from_record(record, inputs)?))
    }
}
