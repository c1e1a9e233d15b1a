//! The baseline of a soft sensor or a forecast: its one input, an earlier value of the target. For
//! classes, it gives the shares of those that have followed that class in training.

use super::about::{About, BASELINE};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::dataset::TargetKind;
use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::record;
use crate::runtime::Control;

/// Each class is taken to have followed each other one so many times more, so none is ruled out.
const PRIOR_ROWS: f64 = 0.5;

pub struct LastValue;

impl Learner for LastValue {
    fn about(&self) -> About {
        About::new(BASELINE, "last_value", "the last known value").also_classes().weighing()
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let TargetKind::Classes(classes) = job.kind else { return Ok(record!("input" => 1_usize)) };
        let (target, mut counts) =
            (job.target(), Matrix::from_fn(classes, classes, |_, _| PRIOR_ROWS));
        for (i, (&earlier, &class)) in job.x.col(0).iter().zip(job.y).enumerate() {
            counts.col_mut(class as usize)[class_of(earlier, classes)] += target.weight(i);
        }
        let share = |earlier: usize, class: usize| {
            counts.at(earlier, class) / counts.row(earlier).iter().sum::<f64>()
        };
        Ok(job.kind.attach(record!("shares" => Matrix::from_fn(classes, classes, share))))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        if let TargetKind::Classes(classes) = TargetKind::of_fit(record)? {
            let shares = record.matrix("shares")?;
            intact([shares.rows(), shares.cols()] == [classes; 2], "shares")?;
            return Ok(Box::new(Transitions(shares)));
        }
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

/// The class, from 0, of a `label` whose number counts from 1.
fn class_of(label: f64, classes: usize) -> usize {
    ((label - 1.0).round_ties_even() as usize).min(classes - 1)
}

/// A row for each earlier class, with the shares of those that followed it.
struct Transitions<'a>(&'a Matrix<'a>);

impl Fitted for Transitions<'_> {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        let (shares, classes) = (self.0, self.0.cols());
        let share = |i: usize, class: usize| shares.at(class_of(x.at(i, 0), classes), class);
        Ok(Matrix::from_fn(x.rows(), classes, share).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let earlier = (x.column(0) - 1.0).round().or(0.0).max(0.0).min((self.0.rows() - 1) as f64);
        Ok(Tensor::join(
            &self.0.columns().map(|shares| earlier.look_up(shares)).collect::<Vec<_>>(),
        ))
    }
}
