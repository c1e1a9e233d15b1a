//! The shapes that peaks are fitted with.

use super::measure::interpolate;
use crate::math::normal::log_upper_tail;
use crate::math::simd::{argmax, exp};
use crate::math::stats::range;
use std::f64::consts::{LN_2, PI};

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
    let shift = Some((after - before) / (2.0 * (2.0 * height - before - after)))
        .filter(|own| own.is_finite())
        .unwrap_or(0.0);
    [top as f64 + shift, height + (after - before) * shift / 4.0, cross(1) - cross(-1)]
}

impl Shape {
    pub fn template(values: &[f64]) -> Shape {
        let raised: Vec<f64> = values.iter().map(|own| own - range(values).0).collect();
        let [top, height, width] = outline(&raised);
        let padded = [0.0, 0.0].iter().chain(&raised).chain(&[0.0, 0.0]);
        Shape::Template(
            padded
                .zip(-2..)
                .map(|(own, at)| [(f64::from(at) - top) / width, own / height])
                .collect(),
        )
    }

    /// A peak's parameters are its place, the logarithms of its height and width, and any of its tail.
    pub fn parameters(&self) -> usize {
        3 + usize::from(matches!(self, Shape::Tailing))
    }

    pub fn value(&self, peak: &[f64], at: f64) -> f64 {
        let u = (at - peak[0]) / exp(peak[2]);
        exp(peak[1])
            * match self {
                Shape::Gaussian => exp(-4.0 * LN_2 * u * u),
                Shape::Lorentzian => 1.0 / (1.0 + 4.0 * u * u),
                Shape::Template(corners) => interpolate(corners, u),
                Shape::Tailing => {
                    let (z, rate) = (u * (8.0 * LN_2).sqrt(), exp(-peak[3].clamp(-3.0, 4.0)));
                    (2.0 * PI).sqrt()
                        * rate
                        * exp(rate * (rate / 2.0 - z) + log_upper_tail(rate - z))
                }
            }
    }

    /// The position, the height, the width at half height and the area.
    pub fn summary(&self, peak: &[f64]) -> Vec<f64> {
        let (height, width) = (exp(peak[1]), exp(peak[2]));
        let gaussian = height * width * (PI / (4.0 * LN_2)).sqrt();
        match self {
            Shape::Gaussian => vec![peak[0], height, width, gaussian],
            Shape::Lorentzian => vec![peak[0], height, width, height * width * PI / 2.0],
            Shape::Template(corners) => {
                let sum: f64 = corners.iter().map(|own| own[1]).sum();
                vec![peak[0], height, width, height * width * sum * (corners[1][0] - corners[0][0])]
            }
            Shape::Tailing => {
                let (start, step) =
                    (peak[0] - 2.0 * width, width * (5.0 + exp(peak[3].min(4.0))) / 2_000.0);
                let values: Vec<f64> =
                    (0..2_000).map(|k| self.value(peak, start + f64::from(k) * step)).collect();
                let [top, height, width] = outline(&values);
                vec![start + top * step, height, width * step, gaussian]
            }
        }
    }
}
