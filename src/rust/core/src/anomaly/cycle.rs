//! A cycle, such as a day's, that a signal repeats. Its residual is monitored in the signal's
//! place. The clock counts the usual steps between rows.

use crate::engines::linear::model::LinearModel;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{argmax, dot};
use crate::math::stats::{centred, mean, median, thinned};
use crate::math::usable::is_usable;
use crate::seed::Seed;
use crate::signal::moves::differences;
use crate::signal::state::state;
use std::f64::consts::TAU;
use std::ops::Range;

const MOST_HARMONICS: usize = 8;
/// Each harmonic needs so many steps of the period, and so many rows.
const STEPS_PER_HARMONIC: f64 = 4.0;
const ROWS_PER_HARMONIC: usize = 40;
/// The reference must have so many rows, and span so many periods to within the slack.
const LEAST_ROWS: usize = 30;
const LEAST_CYCLES: f64 = 4.0;
const SPAN_SLACK: f64 = 1.01;
/// The share of the variance that a cycle must explain, in each half of the rows.
const EXPLAINED: f64 = 0.8;
/// The period is searched for on so many rows, and the cycle is fitted on so many.
const SEARCH_ROWS: usize = 2_000;
const FIT_ROWS: usize = 5_000;
/// A day, and a whole number of steps, are likelier periods. Their squared residuals get these
/// factors.
const DAY_DISCOUNT: f64 = 0.8;
const WHOLE_DISCOUNT: f64 = 0.9;
/// The phase is corrected only after a period whose amplitude was this multiple of the fitted one.
const INTACT_AMPLITUDE: Range<f64> = 0.8..1.25;
/// A phase error of up to so many turns may be noise, and only this share of it is corrected.
const SMALL_PHASE_ERROR: f64 = 0.015;
const PHASE_GAIN: f64 = 0.25;

state! {
    pub struct Cycle {
        /// 0 for a signal without a cycle.
        period: f64,
        centre: f64,
        /// The coefficients of the cosine and the sine of each harmonic.
        coefficients: [f64; 2 * MOST_HARMONICS],
        /// In turns, at the clock's 0.
        phase: f64,
        /// Over the rows of the present period, the sums of the value times the fundamental's
        /// cosine and sine, and the number of those rows.
        cosine_sum: f64,
        sine_sum: f64,
        summed_rows: u32,
    }
}

/// The cosine and the sine of each harmonic.
fn harmonics(turns: f64) -> [f64; 2 * MOST_HARMONICS] {
    let (sine, cosine) = libm::sincos(TAU * turns.fract());
    let mut waves = [cosine; 2 * MOST_HARMONICS];
    waves[1] = sine;
    for k in (2..2 * MOST_HARMONICS).step_by(2) {
        waves[k] = waves[k - 2] * cosine - waves[k - 1] * sine;
        waves[k + 1] = waves[k - 1] * cosine + waves[k - 2] * sine;
    }
    waves
}

/// The lag at which the autocorrelation of centred values peaks, after it has been clearly
/// negative.
fn peak_lag(values: &[f64]) -> Option<usize> {
    /// The autocorrelation must fall to the first and rise to the second. The peak ends at the
    /// third.
    const TROUGH: f64 = -0.2;
    const PEAK: f64 = 0.6;
    const PEAK_END: f64 = 0.3;
    let (n, squares) = (values.len(), dot(values, values));
    let autocorrelation =
        |lag: usize| dot(&values[lag..], values) / squares * n as f64 / (n - lag) as f64;
    // Each lag that is tried is a sixteenth longer than the last.
    let lags = std::iter::successors(Some(2_usize), |lag| Some(lag + lag.div_ceil(16)));
    lags.take_while(|&lag| lag < n / 3)
        .map(|lag| (lag, autocorrelation(lag)))
        .skip_while(|&(_, rho)| rho > TROUGH)
        .skip_while(|&(_, rho)| rho < PEAK)
        .take_while(|&(_, rho)| rho > PEAK_END)
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .map(|(lag, _)| lag)
}

/// Refines a `period` by grid searches. Each takes more cycles than the last, on a finer grid.
fn refined(mut period: f64, clock: &[f64], values: &[f64]) -> f64 {
    /// The first search takes so many cycles, and its grid has so many points to a period.
    const FIRST_CYCLES: f64 = 4.0;
    const FIRST_GRID: f64 = 40.0;
    /// Both grow by this factor, until the period times their growth is so many spans of the clock.
    const GROWTH: f64 = 3.0;
    const LAST_SPANS: f64 = 16.0;
    let (span, mut zoom) = (clock[clock.len() - 1] - clock[0], 1.0);
    while zoom * period < LAST_SPANS * span {
        let end = clock.partition_point(|time| time - clock[0] < FIRST_CYCLES * zoom * period);
        let rows = Seed(1).sample(end, SEARCH_ROWS);
        let y = gather(values, &rows);
        let goodness = |period: &f64| {
            let phase = |i: usize| TAU * clock[rows[i]] / period;
            let x = Matrix::from_fn(rows.len(), 2, |i, k| [libm::cos, libm::sin][k](phase(i)));
            let residuals =
                LinearModel::ridge(&x, &y, 1e-6).map_or(y.clone(), |model| model.residuals(&x, &y));
            -dot(&residuals, &residuals)
        };
        let grid: Vec<f64> =
            (-5..=5).map(|k| period * (1.0 + f64::from(k) / (FIRST_GRID * zoom))).collect();
        period = grid[argmax(&grid.iter().map(goodness).collect::<Vec<_>>()).0];
        zoom *= GROWTH;
    }
    period
}

/// The period of complete `values`, if they repeat often enough to show one.
fn estimate_period(clock: &[f64], values: &[f64]) -> Option<f64> {
    if values.len() < LEAST_ROWS {
        return None;
    }
    let lag = peak_lag(&centred(values))?;
    let usual_step = median(&thinned(&differences(clock), 99)).max(1.0);
    let period = refined(lag as f64 * usual_step, clock, values);
    (LEAST_CYCLES * period <= SPAN_SLACK * (clock[clock.len() - 1] - clock[0])).then_some(period)
}

impl Cycle {
    /// `day` is the length of a day on the `clock`, if that is known.
    pub fn fit(values: &[f64], clock: &[f64], day: Option<f64>) -> Cycle {
        let rows: Vec<usize> = (0..values.len()).filter(|&i| is_usable(values[i])).collect();
        let (clock, values) = (gather(clock, &rows), gather(values, &rows));
        let Some(estimate) = estimate_period(&clock, &values) else { return Cycle::default() };
        let rows = Seed(1).sample(rows.len(), FIT_ROWS);
        let (clock, values) = (gather(&clock, &rows), gather(&values, &rows));
        let candidates =
            [(day, DAY_DISCOUNT), (Some(estimate.round()), WHOLE_DISCOUNT), (Some(estimate), 1.0)];
        let fits = candidates.into_iter().filter_map(|(period, discount)| {
            let (cycle, squares) = Cycle::with_period(period?, &clock, &values)?;
            Some((cycle, discount * squares))
        });
        fits.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(Cycle::default(), |(cycle, _)| cycle)
    }

    /// The cycle with this `period` and its sum of squared residuals, if it explains enough.
    fn with_period(period: f64, clock: &[f64], values: &[f64]) -> Option<(Cycle, f64)> {
        let supported =
            ((period / STEPS_PER_HARMONIC) as usize).min(values.len() / ROWS_PER_HARMONIC);
        let terms = 2 * supported.clamp(1, MOST_HARMONICS);
        let waves: Vec<_> = clock.iter().map(|time| harmonics(time / period)).collect();
        let x = Matrix::from_fn(values.len(), terms, |i, k| waves[i][k]);
        let model = LinearModel::ridge(&x, values, 1e-3).ok()?;
        let (residuals, deviations) = (model.residuals(&x, values), centred(values));
        let is_explained = |(residuals, deviations): (&[f64], &[f64])| {
            dot(residuals, residuals) < (1.0 - EXPLAINED) * dot(deviations, deviations)
        };
        let half = values.len().div_ceil(2);
        if !residuals.chunks(half).zip(deviations.chunks(half)).all(is_explained) {
            return None;
        }
        let mut cycle = Cycle { period, centre: mean(values), ..Cycle::default() };
        cycle.coefficients[..terms].copy_from_slice(&model.slopes);
        Some((cycle, dot(&residuals, &residuals)))
    }

    /// The `value` without the cycle.
    pub fn remove(&mut self, value: f64, time: f64) -> f64 {
        if self.period == 0.0 || !is_usable(value) {
            self.restart();
            return value;
        }
        let waves = harmonics(time / self.period + self.phase);
        self.cosine_sum += (value - self.centre) * waves[0];
        self.sine_sum += (value - self.centre) * waves[1];
        self.summed_rows = self.summed_rows.saturating_add(1);
        if f64::from(self.summed_rows) >= self.period.round() {
            self.correct_phase();
            self.restart();
        }
        value - dot(&waves, &self.coefficients)
    }

    /// After a whole period, corrects the phase if the wave is intact but out of step. That happens
    /// when rows without times were skipped.
    fn correct_phase(&mut self) {
        let [cosine, sine, ..] = self.coefficients;
        let amplitude =
            2.0 * libm::hypot(self.cosine_sum, self.sine_sum) / f64::from(self.summed_rows);
        if INTACT_AMPLITUDE.contains(&(amplitude / libm::hypot(cosine, sine))) {
            let turns =
                (libm::atan2(sine, cosine) - libm::atan2(self.sine_sum, self.cosine_sum)) / TAU;
            let error = turns - turns.round();
            self.phase += if error.abs() > SMALL_PHASE_ERROR { error } else { PHASE_GAIN * error };
        }
    }

    /// Starts the sums afresh. A period with a gap in it would seem out of step.
    pub fn restart(&mut self) {
        (self.cosine_sum, self.sine_sum, self.summed_rows) = (0.0, 0.0, 0);
    }
}
