//! Angles, such as the direction of the wind, which jump from 359 to 1 without any fault.

use crate::math::simd::dot;
use crate::math::stats::{distinct, median, range};
use crate::math::usable::usable;
use crate::signal::moves::differences;
use crate::signal::state::state;
use std::f64::consts::TAU;
use std::ops::RangeInclusive;

/// An angle's values span this share of a turn, and pass its ends by no more than rounding.
const SPAN: RangeInclusive<f64> = 0.9..=1.001;
const ROUNDING: f64 = 1e-3;
/// Taken the short way round, a wrap is smaller than so many usual moves, and than a turn divided
/// by the second.
const USUAL_MOVES: f64 = 3.0;
const WRAPS_IN_TURN: f64 = 6.0;
/// With more wraps than this, the values at each end must vary.
const FEW_WRAPS: usize = 2;
/// An angle that gets this share of a turn from its mean direction goes all the way round.
const NEARLY_OPPOSITE: f64 = 0.45;

state! {
    pub struct Angle {
        /// A full turn, or 0 for a signal that is no angle.
        turn: f64,
        /// The mean direction.
        centre: f64,
        /// Whether it goes all the way round. Its distance from the centre is then monitored.
        goes_round: bool,
    }
}

/// The same direction, within half a turn of 0.
fn wrapped(angle: f64, turn: f64) -> f64 {
    angle - turn * (angle / turn).round()
}

impl Angle {
    /// An angle stays within one turn, and its leaps from end to end are ordinary moves.
    pub fn fit(values: &[f64]) -> Angle {
        let (low, high) = range(values);
        let is_spanned = |turn: &f64| SPAN.contains(&((high - low) / turn));
        let Some(turn) = [TAU, 360.0].into_iter().find(is_spanned) else { return Angle::default() };
        let start = if low < 0.0 { -turn / 2.0 } else { 0.0 };
        let is_within_turn = low >= start - ROUNDING && high <= start + turn + ROUNDING;

        let values = usable(values);
        let (wraps, moves): (Vec<f64>, Vec<f64>) =
            differences(&values).into_iter().map(f64::abs).partition(|&size| size > turn / 2.0);
        let usual_move = (dot(&moves, &moves) / moves.len() as f64).sqrt();
        let wraps_are_small =
            turn - median(&wraps) < (USUAL_MOVES * usual_move).min(turn / WRAPS_IN_TURN);
        // A flow that is either off or near 360 is no angle.
        let varies_in_half = |side: f64| {
            let is_in_half = |value: &f64| side * (value - start - turn / 2.0) > 0.0;
            distinct(values.iter().copied().filter(is_in_half), 2) > 1
        };
        let is_angle = is_within_turn
            && wraps_are_small
            && (wraps.len() <= FEW_WRAPS || (varies_in_half(1.0) && varies_in_half(-1.0)));
        if !is_angle {
            return Angle::default();
        }
        let sum = |part: fn(f64) -> f64| values.iter().map(|value| part(TAU * value / turn)).sum();
        let centre = turn / TAU * libm::atan2(sum(libm::sin), sum(libm::cos));
        let is_opposite =
            |value: &f64| wrapped(value - centre, turn).abs() > NEARLY_OPPOSITE * turn;
        Angle { turn, centre, goes_round: values.iter().any(is_opposite) }
    }

    /// A value that moves smoothly with the angle.
    pub fn unwrapped(&self, reading: f64) -> f64 {
        if self.turn == 0.0 || !reading.is_finite() {
            return reading;
        }
        let from_centre = wrapped(reading - self.centre, self.turn);
        if self.goes_round { from_centre.abs() } else { from_centre }
    }
}
