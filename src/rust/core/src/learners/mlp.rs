//! Table 3, row 6: five hidden units, trained by gradient descent one row at a time, with the rows
//! shuffled each epoch and the target scaled to [0, 1].
//!
//! Departure: the output is linear, so that it can reach and pass the ends of that range.

use super::about::{About, NETWORKS};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::{Normalisation, Scale};
use crate::engines::network::kernel::narrow;
use crate::engines::network::{self, Shallow, Shape};
use crate::error::Result;
use crate::math::simd::{logistic, multiply_add};
use multiversion::multiversion;
use multiversion::target::target_cfg_f;
use rand::seq::SliceRandom;
use std::array::from_fn;

const HIDDEN: usize = 5;
/// One number a hidden unit, padded to fill a vector register.
type Units = [f32; 8];

pub struct Mlp;

struct Weights {
    /// For each input and then the bias, its weight in every unit.
    hidden: Vec<Units>,
    output: Units,
    bias: f32,
}

impl Learner for Mlp {
    fn about(&self) -> About {
        About::new(NETWORKS, "mlp", "perceptron of 5 units")
            .hyperparameter("epochs", 350.0, 1.0, 1e5)
            .hyperparameter("rate", 0.1, 1e-6, 1.0)
            .using_scale()
            .work(15, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let target = Scale::fit(Normalisation::MinMax, job.y);
        let shape = Shape { inputs: job.x.cols(), hidden: HIDDEN };
        let mut rng = job.seed.rng();
        let mut weights = Weights::from_flat(&narrow(&shape.uniform_start(0.3, &mut rng)), shape);
        let example = |i: usize| [job.x.row(i), vec![1.0, target.one(job.y[i])]].concat();
        let table: Vec<f32> = (0..job.y.len()).flat_map(example).map(|v| v as f32).collect();
        let mut examples: Vec<&[f32]> = table.chunks(shape.inputs + 2).collect();
        for _ in 0..job.options.count("epochs") {
            job.control.check()?;
            examples.shuffle(&mut rng);
            epoch(&mut weights, &examples, job.options.real("rate") as f32);
        }
        Ok(network::to_record(shape, weights.flat(), target, true))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(Shallow::from_record(record, inputs)?))
    }
}

impl Weights {
    fn from_flat(flat: &[f32], shape: Shape) -> Weights {
        let units = |first: usize, stride: usize| -> Units {
            from_fn(|k| if k < HIDDEN { flat[first + k * stride] } else { 0.0 })
        };
        Weights {
            hidden: (0..=shape.inputs).map(|j| units(j, shape.inputs + 1)).collect(),
            output: units(shape.output(), 1),
            bias: flat[shape.weights() - 1],
        }
    }

    fn flat(&self) -> Vec<f64> {
        let hidden = (0..HIDDEN).flat_map(|k| self.hidden.iter().map(move |input| input[k]));
        let output = self.output[..HIDDEN].iter().copied().chain([self.bias]);
        hidden.chain(output).map(f64::from).collect()
    }
}

/// Each example holds the inputs, a 1 and the target.
///
/// A row cannot start before the one before has changed the weights, and the processor would spend
/// most of its time waiting for that. So the next row's sums are taken with the old weights, and
/// the change is added to them afterwards.
#[multiversion(targets("x86_64+avx2+fma"))]
fn epoch(weights: &mut Weights, examples: &[&[f32]], rate: f32) {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    // The padding never learns, so its output weights stay 0.
    let rates: Units = from_fn(|k| if k < HIDDEN { rate } else { 0.0 });
    let (mut output, mut bias) = (weights.output, weights.bias);
    let mut sums = weigh::<FUSED>(&weights.hidden, examples[0], examples[0]).0;
    for (example, next) in examples.iter().zip(examples[1..].iter().chain(examples)) {
        let (next_sums, overlap) = weigh::<FUSED>(&weights.hidden, next, example);
        let mut values = sums;
        for value in &mut values {
            *value = logistic::<FUSED>(*value);
        }
        let parts: Units = from_fn(|k| output[k] * values[k]);
        let halves: [f32; 4] = from_fn(|k| parts[k] + parts[k + 4]);
        let error = (example[example.len() - 1] - bias)
            - ((halves[0] + halves[2]) + (halves[1] + halves[3]));
        let deltas: Units = from_fn(|k| error * (rates[k] * parts[k] * (1.0 - values[k])));
        sums = from_fn(|k| multiply_add::<FUSED>(deltas[k], overlap, next_sums[k]));
        output = from_fn(|k| output[k] + error * (rates[k] * values[k]));
        bias += rate * error;
        for (input, x) in weights.hidden.iter_mut().zip(*example) {
            *input = from_fn(|k| multiply_add::<FUSED>(deltas[k], *x, input[k]));
        }
    }
    (weights.output, weights.bias) = (output, bias);
}

/// The units' sums for an `example`, and the product of its inputs with those of an `other`.
#[inline(always)]
fn weigh<const FUSED: bool>(hidden: &[Units], example: &[f32], other: &[f32]) -> (Units, f32) {
    let (mut sums, mut overlap) = ([0.0; 8], 0.0);
    for ((input, &x), &other) in hidden.iter().zip(example).zip(other) {
        sums = from_fn(|k| multiply_add::<FUSED>(input[k], x, sums[k]));
        overlap = multiply_add::<FUSED>(x, other, overlap);
    }
    (sums, overlap)
}
