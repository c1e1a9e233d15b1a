//! The equation that [`discover`] chooses, with a short search under the Feynman grammar.

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::expression::Sum;
use crate::engines::expression::evaluate::Inputs;
use crate::engines::expression::front::discover;
use crate::engines::expression::grammar::Grammar;
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::mean;
use crate::record;
use crate::runtime::Control;

pub struct Equation;

impl Learner for Equation {
    fn about(&self) -> About {
        About::new(
            Family::added("runEquation", "Equation Discovery"),
            "equation",
            "discovered equation",
        )
        .hyperparameter("expressions", 20_000.0, 100.0, 1e7)
        .work(300, usize::MAX)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (grammar, fits) =
            (Grammar::published(1, job.x.cols()), job.options.count("expressions"));
        let front = discover((job.x, job.y), &grammar, fits, 0.4, job.seed, job.control)?;
        Ok(record!(
            "formula" => front.equations[front.chosen].sum.to_record(),
            "mean" => mean(job.y),
        ))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let sum = Sum::from_record(record.record("formula")?, inputs)?;
        Ok(Box::new(Formula { sum, mean: record.real("mean")? }))
    }
}

struct Formula {
    sum: Sum,
    /// The answer where the equation is undefined.
    mean: f64,
}

impl Fitted for Formula {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        let values = self.sum.values(&Inputs::new(x.map(|value| value)));
        Ok(values
            .into_iter()
            .map(|value| if value.is_finite() { value } else { self.mean })
            .collect())
    }

    fn describe(&self) -> Owned {
        record!("formula" => self.sum.to_record())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let values = self.sum.export(x)?;
        Ok(values.abs().at_most(f64::MAX).pick(values, self.mean))
    }
}
