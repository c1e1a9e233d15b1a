//! Angles, such as the direction of the wind, which jump from 359 to 1 without any fault.

use super::flat::flat;
use super::known;
use crate::math::simd::dot;
use crate::math::stats::{distinct, median, range};
use std::f64::consts::TAU;

flat! {
    Angle {
        /// A full turn, or 0 for a signal that is no angle.
        turn,
        /// The mean direction.
        centre,
        /// 1 if it goes all the way round. Its distance from the centre is then watched.
        circles,
    }
}

fn wrapped(angle: f64, turn: f64) -> f64 {
    angle - turn * (angle / turn).round()
}

impl Angle {
    /// An angle stays within one turn, and its leaps from end to end are ordinary moves.
    pub fn fit(values: &[f64]) -> Angle {
        let (low, high) = range(values);
        let Some(turn) =
            [TAU, 360.0].into_iter().find(|turn| (0.9..=1.001).contains(&((high - low) / turn)))
        else {
            return Angle::default();
        };
        let values = known(values);
        let start = if low < 0.0 { -turn / 2.0 } else { 0.0 };
        let (leaps, others): (Vec<f64>, Vec<f64>) = values
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).abs())
            .partition(|&size| size > turn / 2.0);
        let usual = (dot(&others, &others) / others.len() as f64).sqrt();
        // A flow that is either off or near 360 is no angle.
        let varies = |side: f64| {
            distinct(
                values.iter().copied().filter(|value| side * (value - start - turn / 2.0) > 0.0),
                2,
            ) > 1
        };
        let leap = turn - median(&leaps);
        let fits = low >= start - 1e-3
            && high <= start + turn + 1e-3
            && leap < (3.0 * usual).min(turn / 6.0);
        if !(fits && (leaps.len() <= 2 || varies(1.0) && varies(-1.0))) {
            return Angle::default();
        }
        let sum = |part: fn(f64) -> f64| values.iter().map(|value| part(TAU * value / turn)).sum();
        let centre = turn / TAU * libm::atan2(sum(libm::sin), sum(libm::cos));
        let circles = values.iter().any(|value| wrapped(value - centre, turn).abs() > 0.45 * turn);
        Angle { turn, centre, circles: circles.into() }
    }

    /// A value that moves smoothly with the angle.
    pub fn straightened(&self, reading: f64) -> f64 {
        if self.turn == 0.0 || !reading.is_finite() {
            return reading;
        }
        let away = wrapped(reading - self.centre, self.turn);
        if self.circles > 0.0 { away.abs() } else { away }
    }
}
