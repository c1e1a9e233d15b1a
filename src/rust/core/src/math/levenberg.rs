//! Levenberg and Marquardt's least squares for a few parameters, with slopes from differences.

use super::cholesky::solve_small;
use super::simd::dot;
use crate::error::Result;
use crate::runtime::Control;

const NUDGE: f64 = 1e-6;

/// The lower triangle of the products of the residuals' slopes, with `damping` on its diagonal.
fn normal_matrix(slopes: &[Vec<f64>], damping: f64) -> Vec<f64> {
    let cell = |a: usize, b: usize| {
        if b < a {
            dot(&slopes[a], &slopes[b])
        } else if a == b {
            (1.0 + damping) * dot(&slopes[a], &slopes[a]) + 1e-12
        } else {
            0.0
        }
    };
    (0..slopes.len()).flat_map(|a| (0..slopes.len()).map(move |b| cell(a, b))).collect()
}

/// For each parameter, the slopes of what `values` gives. The parameters are of a size near 1.
pub fn slopes(values: &impl Fn(&[f64]) -> Vec<f64>, at: &[f64]) -> Vec<Vec<f64>> {
    let here = values(at);
    let along = |k: usize| {
        let mut moved = at.to_vec();
        moved[k] += NUDGE;
        values(&moved).iter().zip(&here).map(|(there, here)| (there - here) / NUDGE).collect()
    };
    (0..at.len()).map(along).collect()
}

/// Moves `at` to a minimum of the squared `residuals`, and returns their sum.
pub fn minimise(
    residuals: &impl Fn(&[f64]) -> Vec<f64>,
    at: &mut Vec<f64>,
    control: &Control,
) -> Result<f64> {
    let (mut rest, mut damping) = (residuals(at), 1e-2);
    for _ in 0..60 {
        control.check()?;
        let (slopes, before) = (slopes(residuals, at), dot(&rest, &rest));
        let downhill: Vec<f64> = slopes.iter().map(|own| -dot(own, &rest)).collect();
        while damping < 1e8 {
            let step = solve_small(normal_matrix(&slopes, damping), downhill.clone())
                .unwrap_or(vec![0.0; at.len()]);
            let moved: Vec<f64> = at.iter().zip(step).map(|(own, step)| own + step).collect();
            let there = residuals(&moved);
            if dot(&there, &there) < before {
                (*at, rest, damping) = (moved, there, (damping / 5.0).max(1e-9));
                break;
            }
            damping *= 6.0;
        }
        if dot(&rest, &rest) >= (1.0 - 1e-6) * before {
            break;
        }
    }
    Ok(dot(&rest, &rest))
}

/// The variance of a function of the parameters, whose slopes are its `gradient`, for residuals of
/// variance 1 with these `slopes`.
pub fn variance(slopes: &[Vec<f64>], gradient: Vec<f64>) -> f64 {
    solve_small(normal_matrix(slopes, 1e-12), gradient.clone())
        .map_or(f64::NAN, |own| dot(&own, &gradient))
}
