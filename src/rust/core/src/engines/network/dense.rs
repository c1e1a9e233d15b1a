//! A wide network of SiLU layers, trained on small batches by AdamW. The learned scale of each
//! input and the soft clipping are from Holzmüller, Grinsztajn and Steinwart, "Better by Default:
//! Strong Pre-Tuned MLPs and Boosted Trees on Tabular Data".

use crate::data::dataset::Target;
use crate::error::Result;
use crate::graph::Tensor;
use crate::loss::Loss;
use crate::math::matrix::Matrix;
use crate::math::simd::{exp, logistic};
use crate::runtime::Control;
use crate::seed::{Rng, normal};
use multiversion::multiversion;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::seq::SliceRandom;

/// Z-scores level off at this size.
pub const CLIP: f64 = 3.0;
/// The inputs' scales learn this much faster than the weights.
const SCALE_PACE: f32 = 6.0;

pub fn clip(z: f64) -> f64 {
    z / (1.0 + (z / CLIP).powi(2)).sqrt()
}

/// Each layer has a row for each of its inputs, and last one of biases.
pub fn scores(layers: &[Matrix], x: &Matrix, control: &Control) -> Result<Matrix<'static>> {
    let mut values = x.view().to_owned();
    for (k, layer) in layers.iter().enumerate() {
        control.check()?;
        values = values.dot(&layer.view().slice(s![..-1, ..])) + layer.view().slice(s![-1, ..]);
        if k + 1 < layers.len() {
            silu(values.as_slice_memory_order_mut().expect("contiguous"));
        }
    }
    Ok(Matrix::from_view(values.view()))
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn silu(values: &mut [f64]) {
    values.iter_mut().for_each(|value| *value /= 1.0 + exp(-*value));
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn activate(values: &mut [f32], derivatives: &mut [f32]) {
    for (value, derivative) in values.iter_mut().zip(derivatives) {
        let gate = logistic::<false>(*value);
        (*value, *derivative) = (*value * gate, gate * (1.0 + *value * (1.0 - gate)));
    }
}

#[derive(Clone)]
struct Parameters {
    values: Array2<f32>,
    gradient: Array2<f32>,
    /// The running means of the gradient and of its squares.
    moments: Vec<f32>,
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn adam(values: &mut [f32], gradient: &[f32], moments: &mut [f32], rate: f32, keep: f32) {
    let (means, squares) = moments.split_at_mut(values.len());
    for (((value, derivative), mean), square) in
        values.iter_mut().zip(gradient).zip(means).zip(squares)
    {
        // The small terms keep the numbers from going subnormal, which is slow.
        *mean = 0.9 * *mean + 0.1 * derivative + 1e-20;
        *square = 0.98 * *square + 0.02 * derivative * derivative + 1e-14;
        *value = keep * *value - rate * *mean / square.sqrt();
    }
}

impl Parameters {
    fn new(values: Array2<f32>) -> Parameters {
        Parameters {
            gradient: Array2::zeros(values.dim()),
            moments: vec![0.0; 2 * values.len()],
            values,
        }
    }

    fn step(&mut self, rate: f32, decay: f32) {
        let (values, gradient) = (self.values.as_slice_mut(), self.gradient.as_slice());
        adam(
            values.expect("row-major"),
            gradient.expect("row-major"),
            &mut self.moments,
            rate,
            1.0 - rate * decay,
        );
    }
}

pub struct Training {
    pub loss: &'static dyn Loss,
    pub hidden: Vec<usize>,
    pub epochs: usize,
    pub rate: f32,
    pub decay: f32,
}

#[derive(Clone)]
struct Network {
    scales: Parameters,
    layers: Vec<Parameters>,
}

/// A layer's inputs, and the derivatives of the activations that made them.
type Pass = Vec<(Array2<f32>, Array2<f32>)>;

impl Network {
    fn new(widths: &[usize], start: &[f64], rng: &mut Rng) -> Network {
        let layer = |(k, pair): (usize, &[usize])| {
            let last = k + 2 == widths.len();
            let spread = if last { 0.2 } else { 1.2 } / (pair[0] as f64).sqrt();
            Parameters::new(Array2::from_shape_fn((pair[0] + 1, pair[1]), |(i, j)| {
                match (i == pair[0], last) {
                    (true, true) => start[j] as f32,
                    (true, false) => 0.5 * normal(rng) as f32,
                    _ => (spread * normal(rng)) as f32,
                }
            }))
        };
        Network {
            scales: Parameters::new(Array2::ones((1, widths[0]))),
            layers: widths.windows(2).enumerate().map(layer).collect(),
        }
    }

    fn forward(&self, x: ArrayView2<f32>) -> (Pass, Matrix<'static>) {
        let (mut pass, mut values, mut derivatives) =
            (Vec::new(), &x * &self.scales.values, Array2::zeros((0, 0)));
        for (k, layer) in self.layers.iter().enumerate() {
            let biases = layer.values.slice(s![-1, ..]);
            let mut sums = biases
                .broadcast((x.nrows(), biases.len()))
                .expect("a row")
                .as_standard_layout()
                .into_owned();
            general_mat_mul(1.0, &values, &layer.values.slice(s![..-1, ..]), 1.0, &mut sums);
            let mut next = Array2::zeros(sums.dim());
            if k + 1 < self.layers.len() {
                activate(
                    sums.as_slice_mut().expect("row-major"),
                    next.as_slice_mut().expect("row-major"),
                );
            }
            pass.push((
                std::mem::replace(&mut values, sums),
                std::mem::replace(&mut derivatives, next),
            ));
        }
        (pass, Matrix::from_fn(x.nrows(), values.ncols(), |i, k| values[[i, k]].into()))
    }

    fn learn(&mut self, x: ArrayView2<f32>, target: &Target, training: &Training, rate: f32) {
        let Training { loss, decay, .. } = *training;
        let (pass, scores) = self.forward(x);
        let residuals = loss.residuals(target, &target.kind.link(scores));
        let mut errors = Array2::from_shape_fn((x.nrows(), residuals.cols()), |(i, k)| {
            (-target.weight(i) * residuals.at(i, k)) as f32
        });
        for (layer, (inputs, derivatives)) in self.layers.iter_mut().zip(pass).rev() {
            general_mat_mul(
                1.0,
                &inputs.t(),
                &errors,
                0.0,
                &mut layer.gradient.slice_mut(s![..-1, ..]),
            );
            layer.gradient.slice_mut(s![-1, ..]).assign(&errors.sum_axis(Axis(0)));
            let mut before = Array2::zeros(inputs.dim());
            general_mat_mul(1.0, &errors, &layer.values.slice(s![..-1, ..]).t(), 0.0, &mut before);
            errors = if derivatives.is_empty() { before * x } else { before * derivatives };
            layer.step(rate, decay);
        }
        self.scales.gradient.row_mut(0).assign(&errors.sum_axis(Axis(0)));
        self.scales.step(SCALE_PACE * rate, decay / SCALE_PACE);
    }

    fn into_layers(mut self) -> Vec<Matrix<'static>> {
        let scales: Array1<f32> = self.scales.values.row(0).to_owned();
        self.layers[0]
            .values
            .rows_mut()
            .into_iter()
            .zip(scales)
            .for_each(|(mut row, scale)| row *= scale);
        self.layers
            .iter()
            .map(|layer| Matrix::from_view(layer.values.mapv(f64::from).view()))
            .collect()
    }
}

/// Learns from the `learning` rows, and keeps the epoch that did best on the `held_out` ones.
pub fn train(
    x: &Matrix,
    target: &Target,
    [mut learning, held_out]: [Vec<usize>; 2],
    training: &Training,
    rng: &mut Rng,
    control: &Control,
) -> Result<Vec<Matrix<'static>>> {
    let loss = training.loss;
    let table = Array2::from_shape_fn((x.rows(), x.cols()), |(i, j)| x.at(i, j) as f32);
    let take = |rows: &[usize]| {
        let cells = rows.iter().flat_map(|&row| table.row(row).to_slice().expect("row-major"));
        Array2::from_shape_vec((rows.len(), x.cols()), cells.copied().collect())
            .expect("whole rows")
    };
    let start = loss.start_scores(target);
    let mut network =
        Network::new(&[&[x.cols()], &training.hidden[..], &[start.len()]].concat(), &start, rng);
    let minibatch_rows = (learning.len() / 12).clamp(16, 256);
    let (mut least_error, mut best_epoch, mut best) = (f64::INFINITY, 0, network.clone());
    let updates = training.epochs * learning.len().div_ceil(minibatch_rows);
    for epoch in 0..training.epochs {
        learning.shuffle(rng);
        for (rows, update) in
            learning.chunks(minibatch_rows).zip(epoch * updates / training.epochs..)
        {
            control.check()?;
            // The rate rises over the first twentieth, and then falls to nothing.
            let done = (update as f32 + 0.5) / updates as f32;
            network.learn(
                take(rows).view(),
                &target.take(rows),
                training,
                training.rate * (20.0 * done).min(1.0 - done),
            );
        }
        let mut error = 0.0;
        for rows in held_out.chunks(1_024) {
            let part = target.take(rows);
            let predicted = target.kind.link(network.forward(take(rows).view()).1);
            error += part.total_weight() * part.mean_of(&loss.rows(&part, &predicted));
        }
        // A later epoch is quieter, so it wins unless it is clearly worse.
        if error <= 1.02 * least_error {
            (least_error, best_epoch, best) = (error.min(least_error), epoch, network.clone());
        } else if epoch > 2 * best_epoch + training.epochs / 4 && error > 1.1 * least_error {
            break;
        }
    }
    Ok(best.into_layers())
}

/// [`scores`] of inputs that are not yet clipped.
pub fn export<'g>(layers: &[Matrix], x: Tensor<'g>) -> Tensor<'g> {
    let first = (x / ((x / CLIP).square() + 1.0).sqrt()).affine(&layers[0]);
    layers[1..].iter().fold(first, |sums, layer| (sums / ((-sums).exp() + 1.0)).affine(layer))
}
