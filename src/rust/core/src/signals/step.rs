//! The step and the phase of a clock whose stamps have jitter and gaps.

use crate::math::stats::{mean, median};
use std::f64::consts::TAU;

/// In seconds, besides 1, 2, 2.5 and 5 times a power of ten.
const CLOCK_STEPS: [f64; 22] = [
    3., 4., 6., 15., 30., 60., 120., 180., 240., 300., 360., 600., 900., 1_200., 1_800., 3_600.,
    7_200., 14_400., 21_600., 28_800., 43_200., 86_400.,
];

/// A step within these multiples of the median is a single one, and neither a gap nor a repeat.
const SINGLE_STEP: std::ops::Range<f64> = 0.4..1.6;
/// A round step may differ from the mean one by this share of the jitter, plus so many standard
/// errors, plus this share of itself for the rounding of the stamps.
const JITTER_SHARE: f64 = 0.15;
const STANDARD_ERRORS: f64 = 3.0;
const STAMP_ROUNDING: f64 = 1e-5;
/// Times keep to a phase if their mean resultant length passes the first, plus the second over the
/// root of their number.
const LEAST_RESULTANT: f64 = 0.2;
const CHANCE_RESULTANT: f64 = 2.0;

/// The usual one of some `steps` above 0. It is a round one, if jitter could explain the
/// difference.
pub fn usual(steps: &[f64], in_seconds: bool) -> f64 {
    let middle = median(steps);
    let single: Vec<f64> =
        steps.iter().copied().filter(|step| SINGLE_STEP.contains(&(step / middle))).collect();
    let jitter = median(&single.iter().map(|step| (step - middle).abs()).collect::<Vec<_>>());
    let step = if jitter > 0.0 { mean(&single) } else { middle };
    let slack = jitter * (JITTER_SHARE + STANDARD_ERRORS / (single.len() as f64).sqrt())
        + STAMP_ROUNDING * middle;
    let decade = libm::exp10(libm::log10(middle).floor());
    let clock_steps: &[f64] = if in_seconds { &CLOCK_STEPS } else { &[] };
    let decimal_steps = [1.0, 2.0, 2.5, 5.0, 10.0].map(|factor| factor * decade);
    let mut round_steps = clock_steps.iter().copied().chain(decimal_steps).chain([step.round()]);
    round_steps.find(|&round| round > 0.0 && (round - step).abs() <= slack).unwrap_or(step)
}

/// How far the `times` lie past the multiples of a `step`, if they keep to that.
pub fn phase(times: &[f64], step: f64) -> Option<f64> {
    let sum =
        |part: fn(f64) -> f64| times.iter().map(|time| part(TAU * (time % step) / step)).sum();
    let (sine, cosine): (f64, f64) = (sum(libm::sin), sum(libm::cos));
    let count = times.len() as f64;
    let has_phase =
        libm::hypot(sine, cosine) > LEAST_RESULTANT * count + CHANCE_RESULTANT * count.sqrt();
    has_phase.then(|| step * libm::atan2(sine, cosine) / TAU)
}
