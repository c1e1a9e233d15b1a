//! What the first layer gets in training: each input, and some waves of each that is a measurement,
//! all with a learned scale. The waves let a network follow steps and bumps in one input, as in
//! Gorishniy, Rubachev and Babenko, "On Embeddings for Numerical Features in Tabular Deep
//! Learning".

use super::adam::{Pace, Parameters};
use super::product::{LANES, inner};
use crate::seed::{Rng, normal};
use multiversion::multiversion;
use rand::RngExt;
use std::f32::consts::TAU;

/// The scales and the waves learn this many times as fast as the weights. Quick scales let a
/// network drop the inputs that do not matter before it has learned their noise.
const SCALE_PACE: f32 = 20.0;
const WAVE_PACE: f32 = 3.0;
/// In one step, a scale decays this many times as much as a weight.
const SCALE_DECAY: f32 = 2.0;
/// The first scale of a wave. That of an input is 1.
const WAVE_SCALE: f32 = 0.5;

pub struct Embedding {
    rows: usize,
    /// For each wave, the number of its input.
    pub columns: Vec<usize>,
    /// In turns for each standard deviation, and in turns.
    pub frequencies: Parameters,
    pub phases: Parameters,
    /// Of the waves, and then of the inputs.
    pub scales: Parameters,
    /// The minibatch, input by input.
    pub inputs: Vec<f32>,
    pub outputs: Vec<f32>,
    /// For the waves: the loss's derivative in each output, and each output's in its phase.
    pub errors: Vec<f32>,
    slopes: Vec<f32>,
}

impl Embedding {
    /// The first frequencies are drawn with the standard deviation `spread`.
    pub fn new(
        inputs: usize,
        columns: Vec<usize>,
        spread: f64,
        rows: usize,
        rng: &mut Rng,
    ) -> Embedding {
        let waves = columns.len();
        let frequencies = (0..waves).map(|_| (spread * normal(rng)) as f32).collect();
        Embedding {
            rows,
            columns,
            frequencies: Parameters::new(frequencies),
            phases: Parameters::new((0..waves).map(|_| rng.random()).collect()),
            scales: Parameters::new([vec![WAVE_SCALE; waves], vec![1.0; inputs]].concat()),
            inputs: vec![0.0; inputs * rows],
            outputs: vec![0.0; (waves + inputs).next_multiple_of(LANES) * rows],
            errors: vec![0.0; waves * rows],
            slopes: vec![0.0; waves * rows],
        }
    }

    pub fn width(&self) -> usize {
        self.scales.values.len()
    }

    pub fn parameters(&mut self) -> [&mut Parameters; 3] {
        [&mut self.frequencies, &mut self.phases, &mut self.scales]
    }

    pub fn forward(&mut self) {
        forward(self);
    }

    /// `scales.gradient` must hold the derivatives in the scales' logarithms.
    pub fn step(&mut self, pace: Pace) {
        backward(self);
        self.scales.step(Pace {
            rate: SCALE_PACE * pace.rate,
            decay: pace.decay * SCALE_DECAY / SCALE_PACE,
            ..pace
        });
        self.frequencies.step(Pace { rate: WAVE_PACE * pace.rate, decay: 0.0, ..pace });
        self.phases.step(Pace { rate: WAVE_PACE * pace.rate, decay: 0.0, ..pace });
    }
}

/// The sine and the cosine of an angle in turns, to about 1e-6.
#[inline(always)]
fn sine_and_cosine(turns: f32) -> (f32, f32) {
    // Adding this rounds to a whole number.
    const ROUND: f32 = 12_582_912.0;
    // Taylor's series for half the angle, which is within a quarter turn of 0.
    let half = (turns - (turns + ROUND - ROUND)) * (TAU / 2.0);
    let series = |divisors: [f32; 5]| {
        divisors.iter().fold(1.0, |series, divisor| 1.0 - series * (half * half) * divisor.recip())
    };
    let sine = half * series([110.0, 72.0, 42.0, 20.0, 6.0]);
    let cosine = series([90.0, 56.0, 30.0, 12.0, 2.0]);
    (2.0 * sine * cosine, 1.0 - 2.0 * sine * sine)
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn forward(embedding: &mut Embedding) {
    let Embedding { rows, columns, frequencies, phases, scales, inputs, .. } = embedding;
    let (waves, plain) = embedding.outputs.split_at_mut(columns.len() * *rows);
    let by_wave = waves.chunks_exact_mut(*rows).zip(embedding.slopes.chunks_exact_mut(*rows));
    for (k, (outputs, slopes)) in by_wave.enumerate() {
        let (frequency, phase, scale) = (frequencies.values[k], phases.values[k], scales.values[k]);
        for ((output, slope), x) in
            outputs.iter_mut().zip(slopes).zip(&inputs[columns[k] * *rows..])
        {
            let (sine, cosine) = sine_and_cosine(frequency * x + phase);
            (*output, *slope) = (scale * sine, scale * cosine);
        }
    }
    let by_input = plain.chunks_exact_mut(*rows).zip(inputs.chunks_exact(*rows));
    for ((outputs, inputs), scale) in by_input.zip(&scales.values[columns.len()..]) {
        outputs.iter_mut().zip(inputs).for_each(|(output, x)| *output = scale * x);
    }
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn backward(embedding: &mut Embedding) {
    let Embedding { rows, columns, errors, slopes, inputs, scales, .. } = embedding;
    let by_wave = errors.chunks_exact_mut(*rows).zip(slopes.chunks_exact(*rows));
    for (k, (errors, slopes)) in by_wave.enumerate() {
        embedding.phases.gradient[k] = inner(errors, slopes);
        errors.iter_mut().zip(slopes).for_each(|(error, slope)| *error *= slope);
        embedding.frequencies.gradient[k] = inner(errors, &inputs[columns[k] * *rows..][..*rows]);
    }
    for (slope, &scale) in scales.gradient.iter_mut().zip(&scales.values) {
        *slope = if scale == 0.0 { 0.0 } else { *slope / scale };
    }
}
