//! Learns a [`Chart`] from a signal's reference rows.

use super::chart::{Chart, ChartState, LAGS, SLOW_GAIN};
use super::limits::{LEAST_VALUES, Limits, empirical_limit};
use crate::engines::linear::model::LinearModel;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{axpy, dot};
use crate::math::stats::{mean, range, sd, sorted};
use crate::math::usable::usable;
use crate::signal::moves::{has_jumps, largest_move_if_interpolated, resolution};
use crate::signal::stuck::{RunLimit, gap_limit};

const OFF: f64 = f64::INFINITY;
/// Each lag of the autoregression needs so many complete rows.
const ROWS_PER_LAG: usize = 20;
/// So many calm rows end the tail of an alarm.
const CALM_ROWS: f64 = 4.0;
/// These floors keep an exactly predictable signal, or a short reference, from giving tight limits.
const LEAST_INNOVATION_SD: f64 = 1e-6;
const LEAST_SPIKE_LIMIT: f64 = 4.0;
/// The limit for one value is at least this multiple of that for the fast average.
const VALUE_OVER_FAST_LIMIT: f64 = 1.2;

/// A rounded reading may always move by a step, so each of these is at least so many steps.
const INNOVATION_SD_STEPS: f64 = 0.5;
const SPIKE_LIMIT_STEPS: f64 = 2.0;
const VALUE_LIMIT_STEPS: f64 = 1.5;
const SLOW_LIMIT_STEPS: f64 = 0.2;

/// If a signal's noise kept the first share of its variance throughout so many rows, the signal has
/// frozen when that share falls to the second.
const STEADY_NOISE: f64 = 0.05;
const FROZEN_NOISE: f64 = 5e-4;
const STEADY_NOISE_ROWS: usize = 100;

/// What a real plant does without any fault, beyond chance.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// The factor by which the variance of the noise may grow.
    noise: f64,
    /// A factor on the limit for the slow average.
    level: f64,
}

/// A sensor's noise rises and falls with the load.
pub const SIGNAL: Tolerance = Tolerance { noise: 4.0, level: 1.0 };
/// A lost correlation adds less noise than that, and a residual creeps with each of its signals.
pub const RELATION: Tolerance = Tolerance { noise: 2.2, level: 1.5 };

/// `values` are those that are taken as normal. `readings` are all reference rows as they were
/// read, and are empty for a relation, which cannot be stuck.
pub fn calibrate(values: &[f64], readings: &[f64], limits: Limits, tolerance: Tolerance) -> Chart {
    let known = sorted(usable(values));
    if known.len() < LEAST_VALUES {
        // A chart with an empty range never votes.
        return Chart { low: OFF, high: -OFF, gap_limit: OFF, resting: OFF, ..Chart::default() };
    }
    let (is_relation, trusted) = (readings.is_empty(), limits.for_new_rows);
    let gap_limit = if is_relation { OFF } else { gap_limit(readings, trusted) };
    let (low, high) = range(&known);
    if known.iter().all(|&value| value == low || value == high) {
        return Chart { low, high, gap_limit, resting: OFF, ..Chart::default() };
    }

    let (centre, spread) = (mean(&known), sd(&known));
    let z: Vec<f64> = values.iter().map(|value| (value - centre) / spread).collect();
    let (lag_weights, error_sd) = autoregression(&z);
    let step = resolution(values) / spread;
    let line_move = largest_move_if_interpolated(&z, step);
    let run_limit = RunLimit::learn(readings, trusted);
    let innovation_sd = error_sd
        .max(INNOVATION_SD_STEPS * step)
        .max(line_move.unwrap_or(0.0))
        .max(LEAST_INNOVATION_SD);
    let unlimited = Chart {
        centre,
        spread,
        lag_weights,
        innovation_sd,
        spike_limit: OFF,
        value_limit: OFF,
        slow_limit: OFF,
        noise_mean: 1.0,
        run_limit: if line_move.is_some() { OFF } else { run_limit.rows },
        resting: run_limit.resting,
        gap_limit,
        calm_limit: CALM_ROWS,
        flags_steps: !has_jumps(&z, step),
        ..Chart::default()
    };

    let series = Statistics::replay(&unlimited, values);
    let slow_limit = slow_limit(&series.slow, lag_weights.iter().sum(), error_sd, limits);
    let slow_limit = (tolerance.level * slow_limit).max(SLOW_LIMIT_STEPS * step);
    let fast_limit = limits.of(&series.fast_less_slow).hypot(slow_limit);
    let value_limit =
        limits.of(&z).max(VALUE_LIMIT_STEPS * step).max(VALUE_OVER_FAST_LIMIT * fast_limit);
    let spike_limit = limits.of(&series.innovation).max(LEAST_SPIKE_LIMIT);
    let noise_mean = mean(&usable(&series.noise_fast)).max(1.0);
    let excess_noise = |averages: &[f64]| mean_square_limit(averages, limits) - noise_mean;
    let has_steady_noise =
        known.len() >= STEADY_NOISE_ROWS && range(&series.noise_fast).0 > STEADY_NOISE;
    Chart {
        spike_limit: spike_limit.max(SPIKE_LIMIT_STEPS * step / innovation_sd),
        value_limit,
        fast_limit: fast_limit.max(step),
        slow_limit,
        noise_mean,
        // The fast average is the more variable by chance, so it gets more room.
        noise_fast_limit: excess_noise(&series.noise_fast).max(tolerance.noise + 2.0),
        noise_slow_limit: excess_noise(&series.noise_slow).max(tolerance.noise - 1.0),
        frozen_limit: if has_steady_noise && !is_relation { FROZEN_NOISE } else { 0.0 },
        ..unlimited
    }
}

/// The limit for the `slow` average of a signal whose lag weights sum to `persistence`.
fn slow_limit(slow: &[f64], persistence: f64, error_sd: f64, limits: Limits) -> f64 {
    /// A signal is mostly noise when more than this share of its spread is new in each row.
    const MOSTLY_NOISE: f64 = 0.75;
    /// This floor keeps the long-run standard deviation finite.
    const LEAST_REVERSION: f64 = 0.01;
    /// The limit by the model is raised by the first factor, and the empirical one lowered by the
    /// second.
    const MODEL_MARGIN: f64 = 1.1;
    const EMPIRICAL_SHARE: f64 = 0.8;
    if error_sd <= MOSTLY_NOISE {
        return limits.of_level(slow, persistence);
    }
    // The autoregression gives the spread of an average far more exactly than the few independent
    // averages in the reference do. The margin also covers the error of the centre.
    let long_run_sd = error_sd / (1.0 - persistence).max(LEAST_REVERSION);
    let margin = MODEL_MARGIN * (1.0 + (2.0 / SLOW_GAIN) / slow.len() as f64).sqrt();
    let by_model = margin * limits.normal() * long_run_sd * (SLOW_GAIN / (2.0 - SLOW_GAIN)).sqrt();
    by_model.max(EMPIRICAL_SHARE * empirical_limit(slow))
}

/// The limit for averages of squares, whose cube roots are nearly normal (Wilson and Hilferty).
fn mean_square_limit(averages: &[f64], limits: Limits) -> f64 {
    let centre = libm::cbrt(mean(&usable(averages)));
    let roots: Vec<f64> = averages.iter().map(|&average| libm::cbrt(average) - centre).collect();
    (centre + limits.of(&roots)).powi(3)
}

/// A chart's statistics in each reference row that has a value.
#[derive(Default)]
struct Statistics {
    innovation: Vec<f64>,
    slow: Vec<f64>,
    fast_less_slow: Vec<f64>,
    noise_fast: Vec<f64>,
    noise_slow: Vec<f64>,
}

impl Statistics {
    fn replay(chart: &Chart, values: &[f64]) -> Statistics {
        let (mut state, mut series) = (ChartState::default(), Statistics::default());
        for &value in values {
            if value.is_nan() {
                state.known_lags = 0;
                continue;
            }
            let z = chart.z_score(value);
            let (_, innovation) = chart.observe(&mut state, z, 1.0);
            state.set_averages(chart.averaged(state.averages(), z, state.spiked));
            series.innovation.push(innovation);
            series.slow.push(state.slow);
            series.fast_less_slow.push(state.fast - state.slow);
            series.noise_fast.push(state.noise_fast);
            series.noise_slow.push(state.noise_slow);
        }
        series
    }
}

/// The weights of the lags, and the standard deviation of their errors on new rows.
fn autoregression(z: &[f64]) -> ([f64; LAGS], f64) {
    let is_complete = |&i: &usize| z[i - LAGS..=i].iter().all(|value| !value.is_nan());
    let rows: Vec<usize> = (LAGS..z.len()).filter(is_complete).collect();
    let (order, mut weights) = ((rows.len() / ROWS_PER_LAG).min(LAGS), [0.0; LAGS]);
    if order == 0 {
        return (weights, 1.0);
    }
    let lags = Matrix::from_fn(rows.len(), order, |i, lag| z[rows[i] - 1 - lag]);
    let mut residuals = gather(z, &rows);
    let Ok(model) = LinearModel::ridge(&lags, &residuals, 1e-6) else {
        return (weights, 1.0);
    };
    weights[..order].copy_from_slice(&model.slopes);
    for (column, &weight) in lags.columns().zip(&weights) {
        axpy(-weight, column, &mut residuals);
    }
    (weights, (dot(&residuals, &residuals) / (rows.len() - 2 * order) as f64).sqrt())
}
