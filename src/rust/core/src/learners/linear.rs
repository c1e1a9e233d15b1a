//! Table 3, rows 1 and 2. A Gaussian GLM with the identity link is least squares, so one fit
//! serves both.

use super::{About, Family, Job, Learner};
use crate::error::Result;
use crate::math::least_squares::Plane;
use crate::matrix::Matrix;
use crate::record::{Owned, Record};
use crate::runtime::Control;

pub struct Linear;

impl Learner for Linear {
    fn about(&self) -> About {
        About::new(Family::paper("runLM", "Linear Models"), "lm", "linear regression").entry(
            "glm",
            "Gaussian generalised linear model",
            0,
        )
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        Ok(Plane::least_squares(job.x, job.y, job.control)?.into_record())
    }

    fn predict(&self, record: &Record, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(Plane::from_record(record, x.cols())?.predict(x))
    }
}
