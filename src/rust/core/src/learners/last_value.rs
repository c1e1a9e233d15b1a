//! The baseline of a soft sensor: its one input, the last known value of the target.

use super::about::{About, BASELINE};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::record;
use crate::runtime::Control;

pub struct LastValue;

impl Learner for LastValue {
    fn about(&self) -> About {
        About::new(BASELINE, "last_value", "the last known value").weighing()
    }

    fn fit(&self, _: &Job) -> Result<Owned> {
        Ok(record!("input" => 1_usize))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let input = record.count("input")?;
        intact((1..=inputs).contains(&input), "input")?;
        Ok(Box::new(Column(input - 1)))
    }
}

struct Column(usize);

impl Fitted for Column {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(x.col(self.0).to_vec())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(x.column(self.0))
    }
}
