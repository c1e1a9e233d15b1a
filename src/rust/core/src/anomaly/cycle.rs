//! A cycle, such as a day's, that a signal repeats. What it leaves is watched in the signal's place.
//! The clock counts the usual steps between rows.

use super::flat::flat;
use crate::engines::linear::plane::Plane;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{argmax, dot};
use crate::math::stats::{centred, mean, thinned};
use crate::math::usable::is_usable;
use crate::seed::Seed;
use std::f64::consts::TAU;

const HARMONICS: usize = 8;
const LEAST_CYCLES: f64 = 4.0;
/// The share of the variance that a cycle must explain, in each half of the rows.
const EXPLAINED: f64 = 0.8;

flat! {
    Cycle {
        /// 0 for a signal without one.
        period,
        centre,
        /// In turns, at the clock's 0.
        phase,
        /// The fundamental wave in the present round, as sums over its rows; and their number.
        cosine,
        sine,
        rows,
        ;
        /// The factors of the cosine and the sine of each harmonic.
        waves: 2 * HARMONICS
    }
}

fn harmonics(turns: f64) -> [f64; 2 * HARMONICS] {
    let (sine, cosine) = libm::sincos(TAU * turns.fract());
    let mut waves = [cosine; 2 * HARMONICS];
    waves[1] = sine;
    for k in (2..2 * HARMONICS).step_by(2) {
        waves[k] = waves[k - 2] * cosine - waves[k - 1] * sine;
        waves[k + 1] = waves[k - 1] * cosine + waves[k - 2] * sine;
    }
    waves
}

/// The lag at which the autocorrelation peaks again, after it has been clearly negative.
fn rough_period(values: &[f64]) -> Option<f64> {
    let (n, variance) = (values.len(), dot(values, values));
    let rho = |lag: usize| dot(&values[lag..], values) / variance * n as f64 / (n - lag) as f64;
    let lags = std::iter::successors(Some(2_usize), |lag| Some(lag + lag.div_ceil(16)));
    let course = lags.take_while(|&lag| lag < n / 3).map(|lag| (lag, rho(lag)));
    let peak = course
        .skip_while(|own| own.1 > -0.2)
        .skip_while(|own| own.1 < 0.6)
        .take_while(|own| own.1 > 0.3);
    peak.max_by(|a, b| a.1.total_cmp(&b.1)).map(|own| own.0 as f64)
}

/// Sharpens a `period` on ever more cycles.
fn refined(mut period: f64, clock: &[f64], values: &[f64]) -> f64 {
    let (span, mut cycles) = (clock[clock.len() - 1] - clock[0], 1.0);
    while cycles * period < 16.0 * span {
        let end = clock.partition_point(|time| time - clock[0] < 4.0 * cycles * period);
        let rows = Seed(1).sample(end, 2_000);
        let y = gather(values, &rows);
        let explained = |period: &f64| {
            let phase = |i: usize| TAU * clock[rows[i]] / period;
            let x = Matrix::from_fn(rows.len(), 2, |i, k| [libm::cos, libm::sin][k](phase(i)));
            let left =
                Plane::ridge(&x, &y, 1e-6).map_or(y.clone(), |plane| plane.residuals(&x, &y));
            -dot(&left, &left)
        };
        let tried: Vec<f64> =
            (-5..=5).map(|k| period * (1.0 + f64::from(k) / (40.0 * cycles))).collect();
        period = tried[argmax(&tried.iter().map(explained).collect::<Vec<_>>()).0];
        cycles *= 3.0;
    }
    period
}

impl Cycle {
    /// `day` is the length of one, where the clock tells.
    pub fn fit(values: &[f64], clock: &[f64], day: Option<f64>) -> Cycle {
        let rows: Vec<usize> = (0..values.len()).filter(|&i| is_usable(values[i])).collect();
        let (clock, values) = (gather(clock, &rows), gather(values, &rows));
        let found =
            (rows.len() >= 30).then(|| rough_period(&centred(&values))).flatten().map(|lag| {
                let steps: Vec<f64> = thinned(
                    &clock.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(),
                    99,
                );
                refined(lag * crate::math::stats::median(&steps).max(1.0), &clock, &values)
            });
        let Some(found) = found
            .filter(|period| LEAST_CYCLES * period <= 1.01 * (clock[clock.len() - 1] - clock[0]))
        else {
            return Cycle::default();
        };
        let rows = Seed(1).sample(rows.len(), 5_000);
        let (clock, values) = (gather(&clock, &rows), gather(&values, &rows));
        // A round period is believed unless the one found leaves clearly less.
        let periods =
            day.into_iter().map(|day| (day, 0.8)).chain([(found.round(), 0.9), (found, 1.0)]);
        let fits = periods.filter_map(|(period, favour)| {
            Cycle::at(period, &clock, &values).map(|(cycle, left)| (cycle, favour * left))
        });
        fits.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Cycle::default(), |best| best.0)
    }

    /// The cycle with this `period` and the squares that it leaves, if it explains enough.
    fn at(period: f64, clock: &[f64], values: &[f64]) -> Option<(Cycle, f64)> {
        let count = 2 * ((period / 4.0) as usize).min(values.len() / 40).clamp(1, HARMONICS);
        let waves: Vec<_> = clock.iter().map(|time| harmonics(time / period)).collect();
        let x = Matrix::from_fn(values.len(), count, |i, k| waves[i][k]);
        let plane = Plane::ridge(&x, values, 1e-3).ok()?;
        let (left, all, half) =
            (plane.residuals(&x, values), centred(values), values.len().div_ceil(2));
        let explains =
            |(left, all): (&[f64], &[f64])| dot(left, left) < (1.0 - EXPLAINED) * dot(all, all);
        let mut cycle = Cycle { period, centre: mean(values), ..Cycle::default() };
        cycle.waves[..count].copy_from_slice(&plane.slopes);
        left.chunks(half).zip(all.chunks(half)).all(explains).then(|| (cycle, dot(&left, &left)))
    }

    /// What the cycle leaves of a `value`. After each round, the phase is set right if the wave is
    /// whole but out of step, as after rows that nobody counted.
    pub fn remove(&mut self, value: f64, time: f64) -> f64 {
        if self.period == 0.0 || !is_usable(value) {
            self.restart();
            return value;
        }
        let waves = harmonics(time / self.period + self.phase);
        let left = value - dot(&waves, &self.waves);
        self.cosine += (value - self.centre) * waves[0];
        self.sine += (value - self.centre) * waves[1];
        self.rows += 1.0;
        if self.rows >= self.period.round() {
            let strength = 2.0 * libm::hypot(self.cosine, self.sine)
                / self.rows
                / libm::hypot(self.waves[0], self.waves[1]);
            let ahead = (libm::atan2(self.waves[1], self.waves[0])
                - libm::atan2(self.sine, self.cosine))
                / TAU;
            let ahead = ahead - ahead.round();
            if (0.8..1.25).contains(&strength) {
                self.phase += if ahead.abs() > 0.015 { ahead } else { 0.25 * ahead };
            }
            self.restart();
        }
        left
    }

    /// Starts a new round. One with a gap would seem out of step.
    pub fn restart(&mut self) {
        (self.cosine, self.sine, self.rows) = (0.0, 0.0, 0.0);
    }
}
