//! Learns a [`Channel`] from a signal's reference rows.

use super::channel::{Channel, LAGS, SLOW, State};
use super::habits::{gap_limit, interpolated, jumps, resolution, run_limit};
use super::known;
use super::limits::{Limits, beyond_habit};
use crate::engines::linear::plane::Plane;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::dot;
use crate::math::stats::{mean, range, sd, sorted};

/// A signal is mostly noise when this share of its spread is new on each row.
const NOISY: f64 = 0.75;
/// So many calm rows end the tail of an alarm.
const CALM_ROWS: f64 = 4.0;

/// A signal whose noise always kept this share of its variance has frozen if it falls to the next.
const RESTLESS: f64 = 0.05;
const QUIET: f64 = 5e-4;

/// What a real plant does without any fault, beyond chance.
#[derive(Clone, Copy)]
pub struct Leeway {
    /// The factor by which the variance of the noise may grow.
    noise: f64,
    /// A factor on the limit for the slow average.
    level: f64,
}

/// Sensors grow louder and quieter with the load.
pub const SIGNAL: Leeway = Leeway { noise: 4.0, level: 1.0 };
/// A lost correlation adds less noise than that, and a residual inherits its partners' creep.
pub const RELATION: Leeway = Leeway { noise: 2.2, level: 1.5 };

/// `all` holds the reference rows, and `values` those of them that are taken as normal.
pub fn calibrate(values: &[f64], all: &[f64], limits: Limits, leeway: Leeway) -> Channel {
    let bulk = sorted(known(values));
    // Too few values leave an empty range, and the signal is then not watched.
    let (low, high) = range(if bulk.len() < 5 { &[] } else { &bulk });
    let (off, watched) = (f64::INFINITY, bulk.len() >= 5 && !all.is_empty());
    let gap_limit = if watched { gap_limit(all, limits.for_new_rows) } else { off };
    if bulk.len() < 5 || bulk.iter().all(|&value| value == low || value == high) {
        return Channel { low, high, gap_limit, resting: off, ..Channel::default() };
    }
    let (centre, spread) = (mean(&bulk), sd(&bulk));
    let (run_limit, resting) = run_limit(all, limits.for_new_rows);
    let z: Vec<f64> = values.iter().map(|value| (value - centre) / spread).collect();
    let (weights, innovation) = autoregression(&z);
    // A rounded reading may always move by a step.
    let step = resolution(values) / spread;
    let corner = interpolated(&z, step);
    let channel = Channel {
        centre,
        spread,
        weights,
        innovation: innovation.max(0.5 * step).max(corner.unwrap_or(0.0)).max(1e-6),
        spike_limit: off,
        value_limit: off,
        slow_limit: off,
        noise_mean: 1.0,
        run_limit: if corner.is_some() { off } else { run_limit },
        resting,
        gap_limit,
        calm_limit: CALM_ROWS,
        minds_steps: f64::from(!jumps(&z, step)),
        ..Channel::default()
    };
    let of = |statistic: fn(&State, f64) -> f64| course(&channel, values, statistic);

    let (slow, persistence) = (of(|state, _| state.slow), weights.iter().sum::<f64>());
    let slow_limit = if innovation > NOISY {
        // The autoregression gives the spread of an average far more exactly than the few
        // independent averages in the reference do. The margin covers the error of the centre.
        let long_run = innovation / (1.0 - persistence).max(0.01);
        let margin = 1.1 * (1.0 + (2.0 / SLOW) / bulk.len() as f64).sqrt();
        (margin * limits.normal() * long_run * (SLOW / (2.0 - SLOW)).sqrt())
            .max(0.8 * beyond_habit(&slow))
    } else {
        limits.of_level(&slow, persistence)
    };
    let slow_limit = (leeway.level * slow_limit).max(0.2 * step);
    let fast_limit = limits.of(&of(|state, _| state.fast - state.slow)).hypot(slow_limit);
    let value_limit = limits.of(&z).max(1.5 * step).max(1.2 * fast_limit);
    let (noise_fast, noise_slow) =
        (of(|state, _| state.noise_fast), of(|state, _| state.noise_slow));
    let noise_mean = mean(&known(&noise_fast)).max(1.0);
    // The cube root of an average of squares is nearly normal (Wilson and Hilferty).
    let noise_limit = |noise: &[f64], least: f64| {
        let middle = libm::cbrt(mean(&known(noise)));
        let roots: Vec<f64> = noise.iter().map(|&noise| libm::cbrt(noise) - middle).collect();
        ((middle + limits.of(&roots)).powi(3) - noise_mean).max(least)
    };
    Channel {
        spike_limit: limits
            .of(&of(|_, innovation| innovation))
            .max(4.0)
            .max(2.0 * step / channel.innovation),
        value_limit,
        fast_limit: fast_limit.max(step),
        slow_limit,
        noise_mean,
        noise_fast_limit: noise_limit(&noise_fast, 2.0 + leeway.noise),
        noise_slow_limit: noise_limit(&noise_slow, leeway.noise - 1.0),
        quiet_limit: if watched && bulk.len() >= 100 && range(&noise_fast).0 > RESTLESS {
            QUIET
        } else {
            0.0
        },
        ..channel
    }
}

/// A statistic's value on each known row.
fn course(channel: &Channel, values: &[f64], statistic: impl Fn(&State, f64) -> f64) -> Vec<f64> {
    let mut state = State::default();
    let mut course = Vec::with_capacity(values.len());
    for &value in values {
        if value.is_nan() {
            state.known = 0.0;
        } else {
            let z = channel.z_score(value);
            let (_, innovation) = channel.observe(&mut state, z, 1.0);
            [state.fast, state.slow] =
                channel.averaged([state.fast, state.slow], z, state.spiked > 0.0);
            course.push(statistic(&state, innovation));
        }
    }
    course
}

/// The weights of the lags, and the standard deviation of what they leave on new rows. Each lag
/// needs twenty complete rows.
fn autoregression(z: &[f64]) -> ([f64; LAGS], f64) {
    let rows: Vec<usize> =
        (LAGS..z.len()).filter(|&i| z[i - LAGS..=i].iter().all(|v| !v.is_nan())).collect();
    let (order, mut weights) = ((rows.len() / 20).min(LAGS), [0.0; LAGS]);
    let lags = Matrix::from_fn(rows.len(), order, |i, lag| z[rows[i] - 1 - lag]);
    let mut rest = gather(z, &rows);
    let Some(Ok(plane)) = (order > 0).then(|| Plane::ridge(&lags, &rest, 1e-6)) else {
        return (weights, 1.0);
    };
    weights[..order].copy_from_slice(&plane.slopes);
    for (column, &weight) in lags.columns().zip(&weights) {
        crate::math::simd::axpy(-weight, column, &mut rest);
    }
    (weights, (dot(&rest, &rest) / (rows.len() - 2 * order) as f64).sqrt())
}
