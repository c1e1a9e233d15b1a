//! A network of up to three hidden layers, in which each neuron has its own activation function.

use super::kernel::{Sum, TILE, Tile, Tiled, narrow};
use crate::error::Result;
use crate::graph::{Tensor, Type};
use crate::math::lbfgs::{Stop, minimise};
use crate::math::matrix::Matrix;
use crate::math::simd::{POWER_OF_TWO, axpy, dot, logistic};
use crate::runtime::Control;
use crate::seed::Rng;
use multiversion::multiversion;
use rand::RngExt;

pub const LAYERS: usize = 3;
pub const WIDTH: usize = 5;
pub const ACTIVATIONS: [&str; 5] = ["logistic", "tanh", "linear", "swish", "bell"];
const LINEAR: u8 = 3;

/// For each place in each layer, 0 for no neuron or its activation's number from 1.
pub type Genes = [[u8; WIDTH]; LAYERS];

#[derive(Clone)]
pub struct Network {
    /// The neurons of each layer that has any, and then the linear output.
    pub layers: Vec<Vec<u8>>,
    /// Neuron by neuron: a weight for each value of the layer before, and then its bias.
    pub weights: Vec<f64>,
}

/// The value and the derivative of an activation, on a tile.
#[inline(always)]
fn activate(kind: u8, a: Tile) -> (Tile, Tile) {
    let s = a.map(if kind == 2 { |a| 2.0 * a } else { |a| a }).map(logistic::<false>);
    let bend = s.map(|s| s - s * s);
    match kind {
        1 => (s, bend),
        2 => (s.map(|s| 2.0 * s - 1.0), bend.map(|b| 4.0 * b)),
        4 => (a.zip(&s, |a, s| a * s), a.zip(&bend, |a, b| a * b).zip(&s, |ab, s| ab + s)),
        5 => (bend.map(|b| 4.0 * b), bend.zip(&s, |b, s| 4.0 * b * (1.0 - 2.0 * s))),
        _ => (a, Tile([1.0; TILE])),
    }
}

/// Each layer's values followed by a tile of ones, and their derivatives and errors.
struct Room {
    values: Vec<Tile>,
    derivatives: Vec<Tile>,
    errors: Vec<Tile>,
}

/// One pass forward, and backward too if there are `sums`. Returns the output.
/// It also predicts, so nothing is fused: a saved model gives the same bits on any processor.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn pass(
    layers: &[Vec<u8>],
    weights: &[f32],
    group: &[Tile],
    room: &mut Room,
    sums: Option<&mut [Sum]>,
) -> Tile {
    let Room { values, derivatives, errors } = room;
    let fan_in = group.len() - 1;
    values[..fan_in].copy_from_slice(&group[..fan_in]);
    // The layer before lies in `from..to`, and its weights start at `at`.
    let (mut from, mut to, mut at) = (0, fan_in, 0);
    for layer in layers {
        for (k, &kind) in layer.iter().enumerate() {
            let sum = Tile::combine::<false>(&weights[at..at + to - from], &values[from..to]);
            (values[to + k], derivatives[to + k]) = activate(kind, sum);
            at += to - from;
        }
        (from, to) = (to, to + layer.len() + 1);
    }
    let output = values[from];
    let Some(sums) = sums else { return output };
    errors[from] =
        output.zip(&group[fan_in], |o, y| o - y).zip(&group[fan_in - 1], |e, real| e * real);
    sums[weights.len()].add::<false>(&errors[from], &errors[from]);
    for (l, layer) in layers.iter().enumerate().rev() {
        (from, to) = (if l == 0 { 0 } else { from - layers[l - 1].len() - 1 }, from);
        if l > 0 {
            errors[from..to].fill(Tile::ZERO);
        }
        for k in (0..layer.len()).rev() {
            at -= to - from;
            let delta =
                errors[to + k].zip(&derivatives[to + k], |error, derivative| error * derivative);
            for j in 0..to - from {
                sums[at + j].add::<false>(&delta, &values[from + j]);
                if l > 0 {
                    let weight = weights[at + j];
                    errors[from + j] =
                        errors[from + j].zip(&delta, |sum, delta| sum + weight * delta);
                }
            }
        }
    }
    output
}

impl Network {
    pub fn layers_of(genes: &Genes) -> Vec<Vec<u8>> {
        let present = genes
            .iter()
            .map(|layer| layer.iter().copied().filter(|&gene| gene > 0).collect::<Vec<_>>());
        present.filter(|layer| !layer.is_empty()).chain([vec![LINEAR]]).collect()
    }

    /// For each weight, the number of values that its neuron receives.
    pub fn fan_ins(layers: &[Vec<u8>], inputs: usize) -> Vec<usize> {
        let before = [inputs].into_iter().chain(layers.iter().map(Vec::len));
        layers.iter().zip(before).flat_map(|(layer, n)| vec![n; layer.len() * (n + 1)]).collect()
    }

    pub fn new(genes: &Genes, inputs: usize, rng: &mut Rng) -> Network {
        let layers = Network::layers_of(genes);
        let draw = |n: usize| rng.random_range(-1.5..1.5) / (n as f64).sqrt();
        Network {
            weights: Network::fan_ins(&layers, inputs).into_iter().map(draw).collect(),
            layers,
        }
    }

    fn room(&self, data: &Tiled) -> Room {
        let tiles = vec![
            Tile([1.0; TILE]);
            data.width + self.layers.iter().map(|l| l.len() + 1).sum::<usize>()
        ];
        Room { values: tiles.clone(), derivatives: tiles.clone(), errors: tiles }
    }

    pub fn predict(&self, data: &Tiled, rows: usize) -> Vec<f64> {
        let (weights, mut room) = (narrow(&self.weights), self.room(data));
        let outputs = data
            .tiles
            .chunks_exact(data.width)
            .flat_map(|group| pass(&self.layers, &weights, group, &mut room, None).0);
        outputs.take(rows).map(f64::from).collect()
    }

    /// A function from weights to `½ Σ error²`, which also fills in its gradient.
    pub fn loss<'a>(&self, data: &'a Tiled) -> impl FnMut(&[f64], &mut [f64]) -> f64 + use<'a> {
        let (layers, mut room) = (self.layers.clone(), self.room(data));
        let mut sums = vec![Sum::default(); self.weights.len() + 1];
        move |weights, gradient| {
            let weights = narrow(weights);
            for group in data.tiles.chunks_exact(data.width) {
                pass(&layers, &weights, group, &mut room, Some(&mut sums));
            }
            gradient
                .iter_mut()
                .zip(&mut sums)
                .for_each(|(derivative, sum)| *derivative = sum.take());
            sums[weights.len()].take() / 2.0
        }
    }

    /// Trains in `rounds` of 100 iterations. The weight penalty follows the remaining error as in
    /// [`super::evidence`], with half of the weights taken as determined.
    pub fn train(
        &mut self,
        data: &Tiled,
        rows: usize,
        rounds: usize,
        control: &Control,
    ) -> Result<()> {
        let (mut loss, mut gradient) = (self.loss(data), self.weights.clone());
        let determined = (self.weights.len().min(rows) as f64 / 2.0).max(1.0);
        for _ in 0..rounds {
            let noise =
                2.0 * loss(&self.weights, &mut gradient) / (rows as f64 - determined).max(1.0);
            let penalty = (determined * noise / dot(&self.weights, &self.weights))
                .clamp(1e-7, 1.0)
                .min(0.03 + 0.2 * noise);
            let stop = Stop { iterations: 100, window: 25, relative: 1e-3, absolute: 0.0 };
            minimise(&mut self.weights, stop, |weights, gradient| {
                control.check()?;
                let value = loss(weights, gradient);
                axpy(penalty, weights, gradient);
                Ok(value + penalty * dot(weights, weights) / 2.0)
            })?;
        }
        Ok(())
    }

    /// In single precision and step for step, so that it rounds as [`Self::predict`] does.
    pub fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let weights: Vec<f64> = narrow(&self.weights).into_iter().map(f64::from).collect();
        let (mut values, mut rest) = (x.cast(Type::Single), &weights[..]);
        for layer in &self.layers {
            let weights;
            (weights, rest) = rest.split_at(layer.len() * (values.width + 1));
            let weights = Matrix::new(weights, values.width + 1, layer.len());
            let product = |j: usize| values.column(j) * weights.row(j);
            let sums = (1..values.width).fold(product(0), |sum, j| sum + product(j))
                + weights.row(values.width);
            let neurons: Vec<Tensor> = layer
                .iter()
                .enumerate()
                .map(|(k, &kind)| export_activation(kind, sums.column(k)))
                .collect();
            values = Tensor::join(&neurons);
        }
        values.number()
    }
}

fn export_activation(kind: u8, a: Tensor<'_>) -> Tensor<'_> {
    let t = (if kind == 2 { a * 2.0 } else { a }).max(-15.0).min(15.0)
        * -f64::from(std::f32::consts::LOG2_E);
    let (whole, one, terms) = (t.apply("Round"), t * 0.0 + 1.0, POWER_OF_TWO.map(f64::from));
    let rest = t - whole;
    let series = terms[1..].iter().fold(one * terms[0], |series, &term| series * rest + term);
    let s = one / (series * (one * 2.0).with("Pow", whole) + 1.0);
    match kind {
        1 => s,
        2 => s * 2.0 - 1.0,
        4 => a * s,
        5 => (s - s * s) * 4.0,
        _ => a,
    }
}
