//! The baseline of a soft sensor: its one input, the last known value of the target.

use super::{About, BASELINE, Job, Learner};
use crate::error::{Result, intact};
use crate::matrix::Matrix;
use crate::record;
use crate::record::{Owned, Record};
use crate::runtime::Control;

pub struct LastValue;

impl Learner for LastValue {
    fn about(&self) -> About {
        About::new(BASELINE, "last_value", "the last known value")
    }

    fn fit(&self, _: &Job) -> Result<Owned> {
        Ok(record!("input" => 1_usize))
    }

    fn predict(&self, record: &Record, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        let input = record.count("input")?;
        intact((1..=x.cols()).contains(&input), "input")?;
        Ok(x.col(input - 1).to_vec())
    }
}
