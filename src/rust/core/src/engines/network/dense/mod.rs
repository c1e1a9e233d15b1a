//! A wide network of several layers, trained on minibatches by AdamW. The learned scale of each
//! input, the soft clipping and the learned activations are from Holzmüller, Grinsztajn and
//! Steinwart, "Better by Default: Strong Pre-Tuned MLPs and Boosted Trees on Tabular Data".

mod adam;
mod embedding;
mod layer;
mod product;
pub mod train;

use crate::data::record::{Owned, positions};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::{exp, sine_of_turns};
use crate::runtime::Control;
use crate::{record, typed};
use multiversion::multiversion;
use std::f64::consts::TAU;

/// Z-scores level off at this size.
const CLIP: f64 = 3.0;

pub fn clip(z: f64) -> f64 {
    z / (1.0 + (z / CLIP).powi(2)).sqrt()
}

pub fn export_clip(z: Tensor<'_>) -> Tensor<'_> {
    z / ((z / CLIP).square() + 1.0).sqrt()
}

typed! {
    pub struct Network<'a> {
        /// Each has a row for each of its inputs, and last one of biases. The first one's inputs
        /// are any waves, and then the columns of the table.
        pub layers: Vec<Matrix<'a>>,
        /// A column for each hidden layer. A unit with the bend 0 passes its sum on as it is, and
        /// one with the bend 1 is a SiLU. Without them, all are SiLUs.
        pub bends: Option<Matrix<'a>>,
        pub waves: Option<Waves>,
    }

    /// Each is `sin(2π (frequency · x + phase))` of one of the `columns`.
    pub struct Waves { pub columns: Vec<usize>, pub frequencies: Vec<f64>, pub phases: Vec<f64> }
}

impl Network<'static> {
    pub fn into_record(self) -> Owned {
        let waves = self.waves.map(|waves| {
            record!(
                "columns" => positions(&waves.columns),
                "frequencies" => waves.frequencies,
                "phases" => waves.phases,
            )
        });
        record!("layers" => self.layers).with_some("bends", self.bends).with_some("waves", waves)
    }
}

impl Network<'_> {
    /// Whether its parts fit each other, and so many `inputs` and `outputs`.
    pub fn is_intact(&self, inputs: usize, outputs: usize) -> bool {
        let Some((_, hidden)) = self.layers.split_last() else { return false };
        let waves_fit = self.waves.iter().all(|waves| {
            [waves.frequencies.len(), waves.phases.len()] == [waves.columns.len(); 2]
                && waves.columns.iter().all(|&column| column < inputs)
        });
        let bends_fit = self.bends.iter().all(|bends| {
            bends.cols() == hidden.len() && hidden.iter().all(|layer| layer.cols() == bends.rows())
        });
        let first = inputs + self.waves.as_ref().map_or(0, |waves| waves.columns.len());
        let last = self
            .layers
            .iter()
            .try_fold(first, |width, layer| (layer.rows() == width + 1).then_some(layer.cols()));
        waves_fit && bends_fit && last == Some(outputs)
    }

    fn bends_of(&self, layer: usize) -> Vec<f64> {
        let all_bent = || vec![1.0; self.layers[layer].cols()];
        self.bends.as_ref().map_or_else(all_bent, |bends| bends.col(layer).to_vec())
    }

    /// For inputs that are clipped.
    pub fn scores(&self, x: &Matrix, control: &Control) -> Result<Matrix<'static>> {
        let mut values = self.waves.as_ref().map_or(x.borrowed(), |waves| waves.before(x));
        for (k, layer) in self.layers[..self.layers.len() - 1].iter().enumerate() {
            control.check()?;
            values = values.affine(layer);
            for (unit, bend) in self.bends_of(k).into_iter().enumerate() {
                activate(values.col_mut(unit), bend);
            }
        }
        Ok(values.affine(&self.layers[self.layers.len() - 1]))
    }

    /// [`Self::scores`] as ONNX.
    pub fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let first = self.waves.as_ref().map_or(x, |waves| waves.export_before(x));
        let next = |sums: Tensor<'g>, (k, layer): (usize, &Matrix)| {
            (sums - sums * self.bends_of(k) / (sums.min(LARGEST_POWER).exp() + 1.0)).affine(layer)
        };
        self.layers[1..].iter().enumerate().fold(first.affine(&self.layers[0]), next)
    }
}

/// `e` to any higher power could overflow.
const LARGEST_POWER: f64 = 700.0;

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn activate(sums: &mut [f64], bend: f64) {
    sums.iter_mut().for_each(|sum| *sum -= *sum * bend / (exp(*sum) + 1.0));
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn sines(turns: &mut [f64]) {
    turns.iter_mut().for_each(|value| *value = sine_of_turns(*value));
}

impl Waves {
    /// The waves of `x`, followed by `x`.
    fn before(&self, x: &Matrix) -> Matrix<'static> {
        let mut cells = Vec::with_capacity(x.rows() * (self.columns.len() + x.cols()));
        for ((&j, frequency), phase) in self.columns.iter().zip(&self.frequencies).zip(&self.phases)
        {
            cells.extend(x.col(j).iter().map(|value| frequency * value + phase));
        }
        sines(&mut cells);
        cells.extend(x.data());
        Matrix::new(cells, x.rows(), self.columns.len() + x.cols())
    }

    fn export_before<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let turns = x.columns(&self.columns) * &self.frequencies[..] + &self.phases[..];
        Tensor::join(&[(turns * TAU).apply("Sin"), x])
    }
}
