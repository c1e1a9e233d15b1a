//! A learner that is ready to predict, and those that several learners share.

use crate::data::record::{Owned, Record};
use crate::data::scale::{Scale, Scaling};
use crate::engines::linear::model::LinearModel;
use crate::engines::network::Shallow;
use crate::engines::tree::{self, TreeSum};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::runtime::Control;

pub trait Fitted: Sync {
    /// A number for each row or, class by class, a probability for each.
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>>;

    /// Every output of a fit that serves several leaderboard entries.
    fn outputs(&self, x: &Matrix, control: &Control) -> Result<Vec<Vec<f64>>> {
        Ok(vec![self.predict(x, control)?])
    }

    /// [`Self::predict`] as ONNX, with a column for each class.
    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>>;

    /// One of the [`Self::outputs`].
    fn export_output<'g>(&self, x: Tensor<'g>, _output: usize) -> Result<Tensor<'g>> {
        self.export(x)
    }

    /// What a user can read of it: a `formula`, or the `networks` that go into one.
    fn describe(&self) -> Owned {
        Owned::default()
    }
}

pub type Loaded<'a> = Box<dyn Fitted + 'a>;

/// A fit to [`crate::data::scale::Scaled`] data, which predicts in the data's own units.
struct OnScale<F> {
    inputs: Scaling,
    target: Scale,
    inner: F,
}

pub fn on_scale<'a>(record: &Record, inputs: usize, inner: impl Fitted + 'a) -> Result<Loaded<'a>> {
    let inputs = Scaling::from_record(record.record("inputs")?, inputs)?;
    Ok(Box::new(OnScale { inputs, target: Scale::from_record(record.record("target")?)?, inner }))
}

impl<F: Fitted> Fitted for OnScale<F> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        Ok(self.target.undo(self.inner.predict(&self.inputs.apply(x), control)?))
    }

    fn outputs(&self, x: &Matrix, control: &Control) -> Result<Vec<Vec<f64>>> {
        let outputs = self.inner.outputs(&self.inputs.apply(x), control)?;
        Ok(outputs.into_iter().map(|output| self.target.undo(output)).collect())
    }

    fn describe(&self) -> Owned {
        self.inner.describe()
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        self.export_output(x, 0)
    }

    fn export_output<'g>(&self, x: Tensor<'g>, output: usize) -> Result<Tensor<'g>> {
        Ok(self.inner.export_output(self.inputs.export(x), output)? * self.target.spread
            + self.target.centre)
    }
}

impl Fitted for LinearModel {
    fn predict(&self, x: &Matrix, _: &Control) -> Result<Vec<f64>> {
        Ok(LinearModel::predict(self, x))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(LinearModel::export(self, x))
    }
}

impl Fitted for Shallow<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        self.output(x, control)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(Shallow::export(self, x))
    }
}

impl Fitted for TreeSum<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        Ok(tree::sum(&self.trees, x, control)?.into_iter().map(|sum| self.level + sum).collect())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(tree::export::sum(&self.trees, x) + self.level)
    }
}
