//! A network with one hidden layer of logistic units and a linear output.

pub mod deep;
pub mod evidence;
pub mod kernel;
pub mod structure;

use crate::error::{Result, intact};
use crate::math::simd::{axpy, exp};
use crate::matrix::Matrix;
use crate::record;
use crate::record::{Owned, Record};
use crate::runtime::Control;
use crate::scale::Scale;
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

    pub fn uniform_start(&self, reach: f64, rng: &mut Rng) -> Vec<f64> {
        (0..self.weights()).map(|_| rng.random_range(-reach..reach)).collect()
    }
}

/// Stores a network that was trained on the scale `target`, with its output in the target's units.
pub fn to_record(shape: Shape, mut weights: Vec<f64>, target: Scale, converged: bool) -> Owned {
    weights[shape.output()..].iter_mut().for_each(|weight| *weight *= target.spread);
    weights[shape.weights() - 1] += target.centre;
    let note = if converged { "" } else { "did not converge" };
    record!("hidden" => shape.hidden, "weights" => weights, "note" => note)
}

pub fn predict(record: &Record, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
    let shape = Shape { inputs: x.cols(), hidden: record.count("hidden")? };
    intact(shape.hidden > 0, "hidden")?;
    let (units, output) = record.finite("weights", shape.weights())?.split_at(shape.output());
    let mut predicted = vec![output[shape.hidden]; x.rows()];
    for (unit, &weight) in units.chunks(shape.inputs + 1).zip(output) {
        control.check()?;
        axpy(weight, &activations(unit, x), &mut predicted);
    }
    Ok(predicted)
}

/// One hidden unit's value on every row.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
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
