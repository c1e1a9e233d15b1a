//! The step and the phase of a clock whose stamps have jitter and gaps.

use crate::math::stats::{mean, median};
use std::f64::consts::TAU;

/// In seconds, besides 1, 2, 2.5 and 5 times a power of ten.
const CLOCK_STEPS: [f64; 22] = [
    3., 4., 6., 15., 30., 60., 120., 180., 240., 300., 360., 600., 900., 1_200., 1_800., 3_600.,
    7_200., 14_400., 21_600., 28_800., 43_200., 86_400.,
];

/// The usual one of some `steps` above 0. It is a round one, if jitter could explain the difference.
pub fn usual(steps: &[f64], in_seconds: bool) -> f64 {
    let middle = median(steps);
    let single: Vec<f64> =
        steps.iter().copied().filter(|step| (0.4..1.6).contains(&(step / middle))).collect();
    let jitter = median(&single.iter().map(|step| (step - middle).abs()).collect::<Vec<_>>());
    let (step, decade) = (
        if jitter > 0.0 { mean(&single) } else { middle },
        libm::exp10(libm::log10(middle).floor()),
    );
    let slack = jitter * (0.15 + 3.0 / (single.len() as f64).sqrt()) + 1e-5 * middle;
    let clock = CLOCK_STEPS.into_iter().filter(|_| in_seconds);
    let mut round =
        clock.chain([1.0, 2.0, 2.5, 5.0, 10.0].map(|own| own * decade)).chain([step.round()]);
    round.find(|own| *own > 0.0 && (own - step).abs() <= slack).unwrap_or(step)
}

/// How far the `times` lie past the multiples of a `step`, if they keep to that.
pub fn phase(times: &[f64], step: f64) -> Option<f64> {
    let sum =
        |part: fn(f64) -> f64| times.iter().map(|time| part(TAU * (time % step) / step)).sum();
    let (sine, cosine): (f64, f64) = (sum(libm::sin), sum(libm::cos));
    (libm::hypot(sine, cosine) > 0.2 * times.len() as f64 + 2.0 * (times.len() as f64).sqrt())
        .then(|| step * libm::atan2(sine, cosine) / TAU)
}
