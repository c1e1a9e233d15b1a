//! A network with one hidden layer of logistic units and a linear output.

pub mod deep;
pub mod dense;
pub mod evidence;
pub mod kernel;
pub mod structure;

use crate::data::record::{Owned, Record};
use crate::data::scale::Scale;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, exp};
use crate::record;
use crate::runtime::Control;
use crate::seed::Rng;
use multiversion::multiversion;
use rand::RngExt;

/// Where each weight stands: for each hidden unit its input weights and then its bias, then the
/// output's weights and its bias.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub inputs: usize,
    pub hidden: usize,
}

impl Shape {
    /// The position of the first output weight.
    pub fn output(&self) -> usize {
        self.hidden * (self.inputs + 1)
    }

    pub fn weights(&self) -> usize {
        self.output() + self.hidden + 1
    }

    pub fn uniform_start(&self, limit: f64, rng: &mut Rng) -> Vec<f64> {
        (0..self.weights()).map(|_| rng.random_range(-limit..limit)).collect()
    }
}

/// Stores a network that was trained on the scale `target`, with its output in the target's units.
pub fn to_record(shape: Shape, mut weights: Vec<f64>, target: Scale, converged: bool) -> Owned {
    weights[shape.output()..].iter_mut().for_each(|weight| *weight *= target.spread);
    weights[shape.weights() - 1] += target.centre;
    let note = if converged { "" } else { "did not converge" };
    record!("hidden" => shape.hidden, "weights" => weights, "note" => note)
}

/// A network that [`to_record`] stored.
pub struct Shallow<'a> {
    pub shape: Shape,
    pub weights: &'a [f64],
}

impl<'a> Shallow<'a> {
    pub fn from_record(record: &'a Record, inputs: usize) -> Result<Self> {
        let shape = Shape { inputs, hidden: record.count("hidden")? };
        intact(shape.hidden > 0, "hidden")?;
        Ok(Shallow { shape, weights: record.finite("weights", shape.weights())? })
    }

    pub fn output(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let (units, output) = self.weights.split_at(self.shape.output());
        let mut predicted = vec![output[self.shape.hidden]; x.rows()];
        for (unit, &weight) in units.chunks(self.shape.inputs + 1).zip(output) {
            control.check()?;
            axpy(weight, &activations(unit, x), &mut predicted);
        }
        Ok(predicted)
    }

    pub fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (Shape { inputs, hidden }, (units, output)) =
            (self.shape, self.weights.split_at(self.shape.output()));
        let odds = (-x.affine(&Matrix::new(units, inputs + 1, hidden))).exp();
        (odds + 1.0).apply("Reciprocal").affine(&Matrix::new(output, hidden + 1, 1))
    }
}

/// One hidden unit's value on every row.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn activations(unit: &[f64], x: &Matrix) -> Vec<f64> {
    let mut values = vec![unit[x.cols()]; x.rows()];
    for (column, &weight) in x.columns().zip(unit) {
        axpy(weight, column, &mut values);
    }
    for value in &mut values {
        *value = 1.0 / (1.0 + exp(-*value));
    }
    values
}
