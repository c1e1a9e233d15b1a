//! Partial least squares on z-scores.

use super::about::{About, SHRINKAGE};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::engines::linear::path::{self, Moments, Path};
use crate::engines::linear::pls::slopes;
use crate::error::Result;

const MOST_COMPONENTS: usize = 40;

pub struct Pls;

impl Learner for Pls {
    fn about(&self) -> About {
        About::new(SHRINKAGE, "pls", "partial least squares")
            .hyperparameter("same_unit", 0.0, 0.0, 1.0)
            .weighing()
            .any_loss()
            .hyperparameter("components", f64::NAN, 1.0, 1e3)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let given = job.options.given("components").map(|count| count as usize);
        let slopes = |moments: &Moments, points: usize| Ok(slopes(moments, points));
        let path = Path {
            points: MOST_COMPONENTS.min(job.x.cols()),
            fixed: given,
            may_rotate: true,
            same_unit: job.options.count("same_unit") > 0,
            slopes,
        };
        let mut components = 0;
        let model = job.linear_model(|rows| {
            let (model, point) = path::fit(rows, &path, job.control)?;
            components = point;
            Ok(model)
        })?;
        Ok(model.into_record().with("components", components))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(LinearModel::from_record(record, inputs)?))
    }
}
