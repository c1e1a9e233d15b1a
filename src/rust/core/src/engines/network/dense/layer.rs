//! One layer in training. Its buffers hold a minibatch unit by unit, so each loop runs over the
//! rows of that minibatch.

use super::adam::{Pace, Parameters};
use super::product::{LANES, Strided, inner, multiply, transpose};
use crate::math::matrix::Matrix;
use crate::math::simd::logistic;
use crate::seed::{Rng, normal};
use multiversion::multiversion;

/// The bends learn this many times as fast as the weights.
const BEND_PACE: f32 = 4.0;

pub struct Layer {
    /// The number of its inputs, and that number with the zeros that fill up the last lanes.
    inputs: usize,
    padded: usize,
    rows: usize,
    /// Unit by unit.
    pub weights: Parameters,
    pub biases: Parameters,
    /// See [`super::Network::bends`].
    pub bends: Parameters,
    pub outputs: Vec<f32>,
    /// The loss's derivative in each output.
    pub errors: Vec<f32>,
    /// Each output's derivative in its unit's sum, and in its bend.
    slopes: Vec<f32>,
    bend_slopes: Vec<f32>,
    inputs_by_row: Vec<f32>,
}

/// Each output is 0 with this `probability`. The `key` decides which.
#[derive(Clone, Copy)]
pub struct Dropout {
    pub probability: f32,
    pub key: u32,
}

impl Layer {
    /// Its first weights have the standard deviation `gain / √inputs`.
    pub fn new(inputs: usize, biases: Vec<f32>, gain: f64, rows: usize, rng: &mut Rng) -> Layer {
        let (units, padded) = (biases.len(), inputs.next_multiple_of(LANES));
        let spread = gain / (inputs as f64).sqrt();
        let weight = |at: usize| if at % padded < inputs { spread * normal(rng) } else { 0.0 };
        let buffer = vec![0.0; units.next_multiple_of(LANES) * rows];
        Layer {
            inputs,
            padded,
            rows,
            weights: Parameters::new((0..units * padded).map(weight).map(|w| w as f32).collect()),
            biases: Parameters::new(biases),
            bends: Parameters::new(vec![1.0; units]),
            outputs: buffer.clone(),
            errors: buffer.clone(),
            slopes: buffer.clone(),
            bend_slopes: buffer,
            inputs_by_row: vec![0.0; rows * padded],
        }
    }

    pub fn units(&self) -> usize {
        self.biases.values.len()
    }

    /// Leaves each unit's weighted sum of the `inputs` in `outputs`, without its bias.
    pub fn weigh(&mut self, inputs: &[f32]) {
        let (weights, cells) =
            (Strided::by_rows(&self.weights.values, self.padded), self.units() * self.rows);
        let inputs = &inputs[..self.inputs * self.rows];
        multiply(weights, inputs, self.rows, &mut self.outputs[..cells]);
    }

    pub fn activate(&mut self, dropout: Dropout) {
        activate(self, dropout);
    }

    /// Turns `errors` into derivatives in the units' sums, and finds the bends' gradient.
    pub fn deactivate(&mut self) {
        deactivate(self);
    }

    /// Finds the gradient, and the derivatives in as many of the first `inputs` as `input_errors`
    /// has room for.
    pub fn propagate(&mut self, inputs: &[f32], input_errors: &mut [f32]) {
        let errors = &self.errors[..self.units() * self.rows];
        transpose(inputs, self.rows, &mut self.inputs_by_row);
        let by_unit = Strided::by_rows(errors, self.rows);
        multiply(by_unit, &self.inputs_by_row, self.padded, &mut self.weights.gradient);
        totals(errors, self.rows, &mut self.biases.gradient);
        if !input_errors.is_empty() {
            let weights = Strided::by_rows(&self.weights.values, self.padded).transposed();
            multiply(weights, errors, self.rows, input_errors);
        }
    }

    /// For each input, the loss's derivative in the logarithm of a factor on it.
    pub fn input_gradient(&self, gradient: &mut [f32]) {
        input_gradient(&self.weights, self.padded, gradient);
    }

    pub fn step(&mut self, pace: Pace) {
        self.weights.step(pace);
        self.biases.step(pace);
        self.bends.step(Pace { rate: BEND_PACE * pace.rate, decay: 0.0, ..pace });
    }

    pub fn parameters(&mut self) -> [&mut Parameters; 3] {
        [&mut self.weights, &mut self.biases, &mut self.bends]
    }

    /// With a row for each input, and last one of biases.
    pub fn to_matrix(&self) -> Matrix<'static> {
        Matrix::from_fn(self.inputs + 1, self.units(), |j, unit| {
            if j < self.inputs {
                self.weights.values[unit * self.padded + j].into()
            } else {
                self.biases.values[unit].into()
            }
        })
    }
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn activate(layer: &mut Layer, Dropout { probability, key }: Dropout) {
    let (limit, factor) = ((probability * u32::MAX as f32) as u32, 1.0 / (1.0 - probability));
    for (unit, (&bias, &bend)) in layer.biases.values.iter().zip(&layer.bends.values).enumerate() {
        let cells = unit * layer.rows..(unit + 1) * layer.rows;
        let first_key = key.wrapping_add(cells.start as u32);
        let slopes =
            layer.slopes[cells.clone()].iter_mut().zip(&mut layer.bend_slopes[cells.clone()]);
        for (row, (output, (slope, bend_slope))) in
            layer.outputs[cells].iter_mut().zip(slopes).enumerate()
        {
            let kept =
                if scrambled(first_key.wrapping_add(row as u32)) < limit { 0.0 } else { factor };
            let sum = *output + bias;
            let gate = logistic::<false>(sum);
            let shut = 1.0 - gate;
            *bend_slope = -kept * sum * shut;
            *output = kept * sum + bend * *bend_slope;
            *slope = kept * (1.0 - bend * shut * (1.0 - sum * gate));
        }
    }
}

/// A random number from a counter, by the finaliser of MurmurHash3.
#[inline(always)]
fn scrambled(counter: u32) -> u32 {
    let mixed = (counter ^ (counter >> 16)).wrapping_mul(0x85EB_CA6B);
    (mixed ^ (mixed >> 13)).wrapping_mul(0xC2B2_AE35)
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn deactivate(layer: &mut Layer) {
    let by_unit = layer.errors.chunks_exact(layer.rows).zip(layer.bend_slopes.chunks(layer.rows));
    for (gradient, (errors, slopes)) in layer.bends.gradient.iter_mut().zip(by_unit) {
        *gradient = inner(errors, slopes);
    }
    layer.errors.iter_mut().zip(&layer.slopes).for_each(|(error, slope)| *error *= slope);
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn totals(errors: &[f32], rows: usize, totals: &mut [f32]) {
    let ones = vec![1.0; rows];
    for (total, errors) in totals.iter_mut().zip(errors.chunks_exact(rows)) {
        *total = inner(errors, &ones);
    }
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn input_gradient(weights: &Parameters, padded: usize, gradient: &mut [f32]) {
    gradient.fill(0.0);
    for (weights, slopes) in weights.values.chunks(padded).zip(weights.gradient.chunks(padded)) {
        for ((sum, weight), slope) in gradient.iter_mut().zip(weights).zip(slopes) {
            *sum += weight * slope;
        }
    }
}
