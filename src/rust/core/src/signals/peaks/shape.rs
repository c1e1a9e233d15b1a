//! The shapes that peaks are fitted with.

use super::measure::interpolate;
use crate::math::normal::log_upper_tail;
use crate::math::simd::{argmax, exp};
use crate::math::stats::range;
use std::f64::consts::{LN_2, PI};

/// A peak's parameters are at these positions. Only a tailing peak has the last, which is the
/// logarithm of its decay's time constant in standard deviations of the Gaussian.
pub const POSITION: usize = 0;
pub const LOG_HEIGHT: usize = 1;
pub const LOG_WIDTH: usize = 2;
const LOG_TAIL: usize = 3;
/// The tail's parameter is kept within these bounds, so that the exponentials stay finite.
const SHORTEST_TAIL: f64 = -3.0;
const LONGEST_TAIL: f64 = 4.0;
/// A tailing peak has no formula for its top and its width, so it is measured on so many points.
const OUTLINE_POINTS: u32 = 2_000;

pub enum Shape {
    Gaussian,
    Lorentzian,
    /// A Gaussian that is smeared by an exponential decay.
    Tailing,
    /// Corners, with the top of 1 at 0 and a width of 1 at half height.
    Template(Vec<[f64; 2]>),
}

/// The place and the height of the top of some even `values`, and their width at half height.
fn outline(values: &[f64]) -> [f64; 3] {
    let (top, height) = argmax(values);
    let cross = |step: isize| {
        let mut at = top;
        while let Some(&next) = values.get(at.wrapping_add_signed(step)) {
            if next < height / 2.0 {
                return at as f64 + step as f64 * (values[at] - height / 2.0) / (values[at] - next);
            }
            at = at.wrapping_add_signed(step);
        }
        at as f64
    };
    let [before, after] =
        [top.saturating_sub(1), (top + 1).min(values.len() - 1)].map(|at| values[at]);
    // The top is refined by the parabola through its three points.
    let vertex = (after - before) / (2.0 * (2.0 * height - before - after));
    let shift = if vertex.is_finite() { vertex } else { 0.0 };
    [top as f64 + shift, height + (after - before) * shift / 4.0, cross(1) - cross(-1)]
}

impl Shape {
    pub fn template(values: &[f64]) -> Shape {
        let raised: Vec<f64> = values.iter().map(|value| value - range(values).0).collect();
        let [top, height, width] = outline(&raised);
        let padded = [0.0, 0.0].iter().chain(&raised).chain(&[0.0, 0.0]);
        Shape::Template(
            padded
                .zip(-2..)
                .map(|(value, at)| [(f64::from(at) - top) / width, value / height])
                .collect(),
        )
    }

    /// The number of a peak's parameters.
    pub fn parameters(&self) -> usize {
        3 + usize::from(matches!(self, Shape::Tailing))
    }

    pub fn value(&self, peak: &[f64], at: f64) -> f64 {
        let u = (at - peak[POSITION]) / exp(peak[LOG_WIDTH]);
        exp(peak[LOG_HEIGHT])
            * match self {
                Shape::Gaussian => exp(-4.0 * LN_2 * u * u),
                Shape::Lorentzian => 1.0 / (1.0 + 4.0 * u * u),
                Shape::Template(corners) => interpolate(corners, u),
                Shape::Tailing => {
                    let (z, rate) = (
                        u * (8.0 * LN_2).sqrt(),
                        exp(-peak[LOG_TAIL].clamp(SHORTEST_TAIL, LONGEST_TAIL)),
                    );
                    (2.0 * PI).sqrt()
                        * rate
                        * exp(rate * (rate / 2.0 - z) + log_upper_tail(rate - z))
                }
            }
    }

    /// The position, the height, the width at half height and the area.
    pub fn summary(&self, peak: &[f64]) -> Vec<f64> {
        let (height, width) = (exp(peak[LOG_HEIGHT]), exp(peak[LOG_WIDTH]));
        let gaussian = height * width * (PI / (4.0 * LN_2)).sqrt();
        match self {
            Shape::Gaussian => vec![peak[POSITION], height, width, gaussian],
            Shape::Lorentzian => vec![peak[POSITION], height, width, height * width * PI / 2.0],
            Shape::Template(corners) => {
                let sum: f64 = corners.iter().map(|[_, level]| level).sum();
                vec![
                    peak[POSITION],
                    height,
                    width,
                    height * width * sum * (corners[1][0] - corners[0][0]),
                ]
            }
            Shape::Tailing => {
                let start = peak[POSITION] - 2.0 * width;
                let span = width * (5.0 + exp(peak[LOG_TAIL].min(LONGEST_TAIL)));
                let step = span / f64::from(OUTLINE_POINTS);
                let values: Vec<f64> = (0..OUTLINE_POINTS)
                    .map(|k| self.value(peak, start + f64::from(k) * step))
                    .collect();
                let [top, height, width] = outline(&values);
                vec![start + top * step, height, width * step, gaussian]
            }
        }
    }
}
