//! The equation that [`discover`] chooses, with a short search under the Feynman grammar.

use super::{About, Family, Job, Learner};
use crate::error::Result;
use crate::expression::Sum;
use crate::expression::evaluate::Inputs;
use crate::expression::front::discover;
use crate::expression::grammar::Grammar;
use crate::math::stats::mean;
use crate::matrix::Matrix;
use crate::record;
use crate::record::{Owned, Record};
use crate::runtime::Control;

pub struct Equation;

impl Learner for Equation {
    fn about(&self) -> About {
        About::new(
            Family::added("runEquation", "Equation Discovery"),
            "equation",
            "discovered equation",
        )
        .setting("expressions", 20_000.0, 100.0, 1e7)
        .work(300, usize::MAX)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (grammar, fits) =
            (Grammar::published(1, job.x.cols()), job.options.count("expressions"));
        let front = discover((job.x, job.y), &grammar, fits, 0.4, job.seed, job.control)?;
        Ok(
            record!("formula" => front.equations[front.chosen].sum.to_record(), "mean" => mean(job.y)),
        )
    }

    /// Where the equation is undefined, the answer is the training mean.
    fn predict(&self, record: &Record, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        let (sum, mean) =
            (Sum::from_record(record.record("formula")?, x.cols())?, record.real("mean")?);
        let values = sum.values(&Inputs::new(x.map(|value| value)));
        Ok(values.into_iter().map(|value| if value.is_finite() { value } else { mean }).collect())
    }
}
