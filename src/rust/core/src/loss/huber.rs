//! Huber's loss: a small residual counts by its square, and a large one only by its size. So a few
//! gross errors in the target cannot pull the fit far.
//!
//! A row loses `σ (β / 2 + ρ(residual / σ))`, where `ρ(u)` is `u² / 2` up to `|u| = c` and goes on
//! as a straight line. The scale `σ` is the one with the least mean loss, so nothing has to be
//! tuned. This is Proposal 2 of Huber, "Robust Estimation of a Location Parameter".

use super::Loss;
use crate::data::dataset::{Prediction, Target};
use crate::math::stats::median;

/// `c`, with which a fit to normal noise is 95% as efficient as least squares.
const CORNER: f64 = 1.345;
/// `β`, the mean of `min(u², c²)` for a standard normal `u`. It makes `σ` the standard deviation of
/// normal noise.
const BETA: f64 = 0.710_164_5;
/// The searches for the scale and for the best constant take at most so many steps.
const MOST_ITERATIONS: usize = 30;

pub struct Huber;

/// Residuals, with the scale that suits them.
struct Scaled {
    residuals: Vec<f64>,
    scale: f64,
    /// The share of the rows whose residual counts by its square.
    share_inside: f64,
}

impl Scaled {
    /// Solves `mean min(residual², c² σ²) = β σ²`. Each step solves it exactly for the rows that
    /// are inside so far, which can only become fewer.
    fn new(target: &Target, predicted: &Prediction) -> Scaled {
        let pairs = target.values.iter().zip(predicted.data());
        let residuals: Vec<f64> = pairs.map(|(observed, fitted)| observed - fitted).collect();
        let total = target.total_weight();
        let (mut scale, mut outside) = (f64::INFINITY, -1.0);
        for _ in 0..MOST_ITERATIONS {
            let (mut squares, mut beyond) = (0.0, 0.0);
            for (row, residual) in residuals.iter().enumerate() {
                let is_inside = residual.abs() <= CORNER * scale;
                squares += if is_inside { target.weight(row) * residual * residual } else { 0.0 };
                beyond += if is_inside { 0.0 } else { target.weight(row) };
            }
            if beyond == outside {
                break;
            }
            outside = beyond;
            scale = (squares / (BETA * total - CORNER * CORNER * outside)).max(0.0).sqrt();
        }
        Scaled { residuals, scale, share_inside: 1.0 - outside / total }
    }
}

impl Loss for Huber {
    fn id(&self) -> &'static str {
        "huber"
    }

    fn label(&self) -> &'static str {
        "Huber loss"
    }

    fn start(&self, target: &Target) -> Vec<f64> {
        let mut level = median(&target.values);
        for _ in 0..MOST_ITERATIONS {
            level = target.mean_of(&self.working_target(target, &vec![level; target.rows()]));
        }
        vec![level]
    }

    fn rows(&self, target: &Target, predicted: &Prediction) -> Vec<f64> {
        let Scaled { residuals, scale, .. } = Scaled::new(target, predicted);
        let scaled_rho = |size: f64| {
            if size < CORNER * scale {
                size * size / (2.0 * scale)
            } else {
                CORNER * (size - CORNER * scale / 2.0)
            }
        };
        residuals.iter().map(|residual| scale * BETA / 2.0 + scaled_rho(residual.abs())).collect()
    }

    /// The gradient is divided by the mean curvature, since a row outside has none of its own.
    fn residuals(&self, target: &Target, predicted: &Prediction) -> Prediction<'static> {
        let Scaled { mut residuals, scale, share_inside } = Scaled::new(target, predicted);
        for residual in &mut residuals {
            *residual = residual.max(-CORNER * scale).min(CORNER * scale) / share_inside;
        }
        Prediction::new(residuals, target.rows(), 1)
    }
}
