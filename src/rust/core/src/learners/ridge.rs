//! Ridge regression on z-scores: `mean error² + penalty · Σ slope²`.

use super::{About, Job, Learner, SHRINKAGE};
use crate::error::Result;
use crate::math::least_squares::Plane;
use crate::math::path;
use crate::matrix::Matrix;
use crate::record::{Owned, Record};
use crate::runtime::Control;

pub struct Ridge;

impl Learner for Ridge {
    fn about(&self) -> About {
        About::new(SHRINKAGE, "ridge", "ridge regression").setting("penalty", f64::NAN, 1e-10, 1e6)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        Ok(path::ridge(job.x, job.y, job.options.given("penalty"), job.control)?.into_record())
    }

    fn predict(&self, record: &Record, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(Plane::from_record(record, x.cols())?.predict(x))
    }
}
