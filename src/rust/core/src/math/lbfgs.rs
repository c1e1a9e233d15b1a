//! Limited-memory BFGS with a backtracking line search.

use super::simd::{axpy, dot};
use crate::error::{Error, Result};
use std::collections::VecDeque;

const MEMORY: usize = 16;

/// When to stop: after `iterations`, or once `window` iterations in a row have lowered the
/// objective by less than `relative` times its size plus `absolute`.
#[derive(Debug, Clone, Copy)]
pub struct Stop {
    pub iterations: usize,
    pub window: usize,
    pub relative: f64,
    pub absolute: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Minimum {
    pub value: f64,
    pub iterations: usize,
    pub converged: bool,
}

/// A step, the change of gradient over it, and their product.
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

/// Moves `x` to a local minimum. `objective` returns its value and fills in its gradient.
pub fn minimise(
    x: &mut Vec<f64>,
    stop: Stop,
    mut objective: impl FnMut(&[f64], &mut [f64]) -> Result<f64>,
) -> Result<Minimum> {
    let mut gradient = vec![0.0; x.len()];
    let mut value = objective(x, &mut gradient)?;
    if !value.is_finite() {
        return Err(Error::Numeric("the numbers overflowed".into()));
    }
    let (mut trial, mut trial_gradient) = (x.clone(), gradient.clone());
    let mut pairs: VecDeque<Pair> = VecDeque::new();
    let mut window_start = value;
    for iteration in 1..=stop.iterations {
        let direction = descent(&gradient, &pairs);
        let derivative = dot(&direction, &gradient);
        let mut length = 1.0;
        let mut accepted = None;
        while derivative < 0.0 && length > 1e-7 {
            trial.copy_from_slice(x);
            axpy(length, &direction, &mut trial);
            let reached = objective(&trial, &mut trial_gradient)?;
            if reached <= value + 1e-4 * length * derivative {
                accepted = Some(reached);
                break;
            }
            length *= 0.25;
        }
        match accepted {
            Some(reached) => {
                remember(&mut pairs, difference(&trial, x), difference(&trial_gradient, &gradient));
                std::mem::swap(x, &mut trial);
                std::mem::swap(&mut gradient, &mut trial_gradient);
                value = reached;
            }
            None if pairs.is_empty() => {
                return Ok(Minimum { value, iterations: iteration, converged: true });
            }
            None => pairs.clear(),
        }
        if iteration % stop.window == 0 {
            if window_start - value < stop.relative * value.abs() + stop.absolute {
                return Ok(Minimum { value, iterations: iteration, converged: true });
            }
            window_start = value;
        }
    }
    Ok(Minimum { value, iterations: stop.iterations, converged: false })
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn remember(pairs: &mut VecDeque<Pair>, step: Vec<f64>, change: Vec<f64>) {
    let curvature = dot(&step, &change);
    if curvature > 1e-12 * dot(&change, &change) {
        pairs.truncate(MEMORY - 1);
        pairs.push_front(Pair { step, change, curvature });
    } else {
        // Along a concave stretch the old curvature would keep the steps tiny.
        pairs.pop_back();
    }
}

/// The two-loop recursion over `pairs`, newest first. Without any, a step of length 1 downhill.
fn descent(gradient: &[f64], pairs: &VecDeque<Pair>) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|g| -g).collect();
    let mut shares = [0.0; MEMORY];
    for (pair, share) in pairs.iter().zip(&mut shares) {
        *share = dot(&pair.step, &direction) / pair.curvature;
        axpy(-*share, &pair.change, &mut direction);
    }
    let scale = match pairs.front() {
        Some(newest) => newest.curvature / dot(&newest.change, &newest.change),
        None => 1.0 / dot(gradient, gradient).sqrt(),
    };
    direction.iter_mut().for_each(|d| *d *= scale);
    for (pair, share) in pairs.iter().zip(shares).rev() {
        let back = dot(&pair.change, &direction) / pair.curvature;
        axpy(share - back, &pair.step, &mut direction);
    }
    direction
}
