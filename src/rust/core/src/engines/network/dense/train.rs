//! Trains a network on minibatches, and keeps the epoch that does best on held-out rows.

use super::adam::{Pace, Parameters};
use super::embedding::Embedding;
use super::layer::{Dropout, Layer};
use super::product::{LANES, transpose};
use super::{Network, Waves};
use crate::data::dataset::{Prediction, Target};
use crate::error::Result;
use crate::loss::Loss;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use crate::seed::{Rng, normal};
use rand::RngExt;
use rand::seq::SliceRandom;

/// An epoch has about so many steps, as long as a minibatch then has a size in this range.
const EPOCH_STEPS: usize = 12;
const MINIBATCH_ROWS: [usize; 4] = [2 * LANES, 4 * LANES, 8 * LANES, 16 * LANES];
/// The first weights' standard deviation times the root of their layer's inputs, for the hidden
/// layers and for the last, and the standard deviation of the first hidden biases.
const HIDDEN_GAIN: f64 = 1.6;
const OUTPUT_GAIN: f64 = 0.2;
const BIAS_SPREAD: f64 = 0.5;
/// The rate rises over this share of the steps, and then falls to nothing.
const WARM_UP: f32 = 0.05;
/// A network is judged and kept as the running mean over about this share of the steps so far.
const AVERAGED_SHARE: f32 = 0.3;
/// The held-out error is measured at most so many times.
const MOST_CHECKS: usize = 32;
/// A later epoch wins unless its error is beyond the first of these factors on the least so far.
/// Beyond the second, training may stop.
const TOLERATED: f64 = 1.02;
const HOPELESS: f64 = 1.1;

pub struct Training {
    pub loss: &'static dyn Loss,
    pub hidden: Vec<usize>,
    pub epochs: usize,
    pub rate: f32,
    pub decay: f32,
    pub dropout: f32,
    /// For each wave, the number of its input.
    pub wave_columns: Vec<usize>,
    /// The standard deviation of the waves' first frequencies.
    pub frequency: f64,
}

struct Trainee<'a> {
    /// The inputs, row by row, and those of the present minibatch.
    table: Vec<f32>,
    gathered: Vec<f32>,
    target: &'a Target<'a>,
    training: &'a Training,
    rows: usize,
    embedding: Embedding,
    layers: Vec<Layer>,
}

impl<'a> Trainee<'a> {
    /// For minibatches of so many `rows`.
    fn new(
        x: &Matrix,
        target: &'a Target,
        training: &'a Training,
        rows: usize,
        rng: &mut Rng,
    ) -> Self {
        let columns = training.wave_columns.clone();
        let embedding = Embedding::new(x.cols(), columns, training.frequency, rows, rng);
        let (mut layers, mut inputs) = (Vec::new(), embedding.width());
        for &units in &training.hidden {
            let biases = (0..units).map(|_| (BIAS_SPREAD * normal(rng)) as f32).collect();
            layers.push(Layer::new(inputs, biases, HIDDEN_GAIN, rows, rng));
            inputs = units;
        }
        let start = training.loss.start_scores(target).iter().map(|&score| score as f32).collect();
        layers.push(Layer::new(inputs, start, OUTPUT_GAIN, rows, rng));
        let table = (0..x.rows()).flat_map(|i| (0..x.cols()).map(move |j| x.at(i, j) as f32));
        let gathered = vec![0.0; rows * x.cols()];
        Trainee { table: table.collect(), gathered, target, training, rows, embedding, layers }
    }

    /// The predictions for at most one minibatch of `rows`.
    fn forward(&mut self, rows: &[usize], dropout: f32, rng: &mut Rng) -> Prediction<'static> {
        let inputs = self.embedding.inputs.len() / self.rows;
        for (gathered, &row) in self.gathered.chunks_exact_mut(inputs).zip(rows) {
            gathered.copy_from_slice(&self.table[row * inputs..][..inputs]);
        }
        transpose(&self.gathered, inputs, &mut self.embedding.inputs);
        self.embedding.forward();
        let (last, hidden) = self.layers.split_last_mut().expect("a layer of outputs");
        let mut values = &self.embedding.outputs;
        for layer in hidden {
            layer.weigh(values);
            layer.activate(Dropout { probability: dropout, key: rng.random() });
            values = &layer.outputs;
        }
        last.weigh(values);
        let score = |i: usize, k: usize| last.outputs[k * self.rows + i] + last.biases.values[k];
        self.target.kind.link(Matrix::from_fn(rows.len(), last.units(), |i, k| score(i, k).into()))
    }

    /// One step on a whole minibatch of `rows`.
    fn learn(&mut self, rows: &[usize], pace: Pace, rng: &mut Rng) {
        let dropout = self.training.dropout;
        let (target, predicted) = (self.target.take(rows), self.forward(rows, dropout, rng));
        let residuals = self.training.loss.residuals(&target, &predicted);
        let last = self.layers.last_mut().expect("a layer of outputs");
        for (errors, residuals) in last.errors.chunks_mut(self.rows).zip(residuals.columns()) {
            for (i, (error, residual)) in errors.iter_mut().zip(residuals).enumerate() {
                *error = (-target.weight(i) * residual) as f32;
            }
        }
        for k in (1..self.layers.len()).rev() {
            let (before, from_here) = self.layers.split_at_mut(k);
            let before = &mut before[k - 1];
            let cells = before.units() * self.rows;
            from_here[0].propagate(&before.outputs, &mut before.errors[..cells]);
            before.deactivate();
        }
        self.layers[0].propagate(&self.embedding.outputs, &mut self.embedding.errors);
        self.layers[0].input_gradient(&mut self.embedding.scales.gradient);
        self.embedding.step(pace);
        self.layers.iter_mut().for_each(|layer| layer.step(pace));
    }

    fn swap_averages(&mut self) {
        let of_layers = self.layers.iter_mut().flat_map(Layer::parameters);
        of_layers.chain(self.embedding.parameters()).for_each(Parameters::swap_average);
    }

    fn total_loss(&mut self, rows: &[usize], rng: &mut Rng) -> f64 {
        let minibatches = rows.chunks(self.rows);
        let of_minibatch = |rows: &[usize]| {
            let (target, predicted) = (self.target.take(rows), self.forward(rows, 0.0, rng));
            target.total_weight() * target.mean_of(&self.training.loss.rows(&target, &predicted))
        };
        minibatches.map(of_minibatch).sum()
    }
}

fn to_network(embedding: &Embedding, layers: &[Layer]) -> Network<'static> {
    let doubles = |values: &[f32]| values.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
    let mut matrices: Vec<Matrix> = layers.iter().map(Layer::to_matrix).collect();
    let (first, scales) = (&matrices[0], doubles(&embedding.scales.values));
    matrices[0] = Matrix::from_fn(first.rows(), first.cols(), |j, unit| {
        first.at(j, unit) * scales.get(j).unwrap_or(&1.0)
    });
    let hidden = &layers[..layers.len() - 1];
    let bends: Vec<Vec<f64>> = hidden.iter().map(|layer| doubles(&layer.bends.values)).collect();
    Network {
        layers: matrices,
        bends: Some(Matrix::from_columns(hidden[0].units(), &bends)),
        waves: (!embedding.columns.is_empty()).then(|| Waves {
            columns: embedding.columns.clone(),
            frequencies: doubles(&embedding.frequencies.values),
            phases: doubles(&embedding.phases.values),
        }),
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
) -> Result<Network<'static>> {
    let fitting = MINIBATCH_ROWS.into_iter().rfind(|rows| rows * EPOCH_STEPS <= learning.len());
    let rows = fitting.unwrap_or(MINIBATCH_ROWS[0]);
    let mut trainee = Trainee::new(x, target, training, rows, rng);
    let (steps, epochs) = (learning.len().div_ceil(rows), training.epochs);
    let (mut least_error, mut best_epoch, mut best) = (f64::INFINITY, 0, None);
    for epoch in 0..epochs {
        learning.shuffle(rng);
        // The last minibatch is filled up with the first rows.
        let mut stream = learning.iter().copied().cycle();
        for step in epoch * steps..(epoch + 1) * steps {
            control.check()?;
            let done = (step as f32 + 0.5) / (epochs * steps) as f32;
            let pace = Pace {
                rate: training.rate * (done / WARM_UP).min(1.0 - done),
                decay: training.decay,
                recency: (AVERAGED_SHARE * (step + 1) as f32).recip().min(1.0),
            };
            trainee.learn(&stream.by_ref().take(rows).collect::<Vec<_>>(), pace, rng);
        }
        if (epochs - 1 - epoch) % epochs.div_ceil(MOST_CHECKS) > 0 {
            continue;
        }
        trainee.swap_averages();
        let error = trainee.total_loss(&held_out, rng);
        if error <= TOLERATED * least_error || best.is_none() {
            (least_error, best_epoch) = (error.min(least_error), epoch);
            best = Some(to_network(&trainee.embedding, &trainee.layers));
        } else if epoch > 2 * best_epoch + epochs / 8 && error > HOPELESS * least_error {
            break;
        }
        trainee.swap_averages();
    }
    Ok(best.expect("at least one epoch"))
}
