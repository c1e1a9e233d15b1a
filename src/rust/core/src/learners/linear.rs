//! Table 3, rows 1 and 2. A Gaussian GLM with the identity link is least squares, so one fit
//! serves both.

use super::about::{About, Family};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::error::Result;

pub struct Linear;

impl Learner for Linear {
    fn about(&self) -> About {
        About::new(Family::paper("runLM", "Linear Models"), "lm", "linear regression")
            .weighing()
            .any_loss()
            .entry("glm", "Gaussian generalised linear model", 0)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let model = job.linear_model(|rows| {
            LinearModel::weighted(rows.x, rows.y, rows.weights, job.control)
        })?;
        Ok(model.into_record())
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(LinearModel::from_record(record, inputs)?))
    }
}
