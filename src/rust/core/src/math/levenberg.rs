//! Levenberg and Marquardt's nonlinear least squares, for a few parameters.

use super::cholesky::solve_small;
use super::simd::dot;
use crate::error::Result;
use crate::runtime::Control;

/// The step of a finite difference, for parameters of a size near 1.
const NUDGE: f64 = 1e-6;
/// Is added to the diagonal where a Jacobian comes from differences, since a parameter may then
/// have no effect at all.
const RIDGE: f64 = 1e-12;

/// How the damping moves. It falls after a step that lowers the residuals, and rises after one
/// that does not.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub first: f64,
    pub fall: f64,
    pub rise: f64,
    /// The least damping after a fall, and after a rise.
    pub least_fallen: f64,
    pub least_risen: f64,
    /// The steps to try from one Jacobian.
    pub tries: usize,
    /// Is added to the diagonal of the normal equations.
    pub ridge: f64,
}

/// A search in progress. Its caller decides when to stop.
pub struct Descent<P> {
    pub point: P,
    /// Those at the point.
    pub residuals: Vec<f64>,
    damping: f64,
    schedule: Schedule,
}

impl<P> Descent<P> {
    pub fn new(point: P, residuals: Vec<f64>, schedule: Schedule) -> Self {
        Descent { point, residuals, damping: schedule.first, schedule }
    }

    pub fn mean_square(&self) -> f64 {
        mean_square(&self.residuals)
    }

    /// Moves to a point with smaller residuals, if it finds one.
    ///
    /// The `jacobian` has a column for each parameter, with the derivatives of the fitted values.
    /// `moved` gives the point after a step and its residuals, or `None` where they are undefined.
    pub fn step(
        &mut self,
        jacobian: &[Vec<f64>],
        is_damped: impl Fn(usize) -> bool,
        moved: impl Fn(&P, &[f64]) -> Option<(P, Vec<f64>)>,
    ) {
        let Schedule { fall, rise, least_fallen, least_risen, tries, ridge, .. } = self.schedule;
        let before = self.mean_square();
        for _ in 0..tries {
            let damping = |k: usize| if is_damped(k) { self.damping } else { 0.0 };
            let Some(step) = solve_damped(jacobian, &self.residuals, damping, ridge) else {
                return;
            };
            match moved(&self.point, &step) {
                Some((point, residuals)) if mean_square(&residuals) < before => {
                    (self.point, self.residuals) = (point, residuals);
                    self.damping = (self.damping / fall).max(least_fallen);
                    return;
                }
                _ => self.damping = (self.damping * rise).max(least_risen),
            }
        }
    }
}

fn mean_square(residuals: &[f64]) -> f64 {
    dot(residuals, residuals) / residuals.len() as f64
}

/// The lower triangle of the products of the `columns`. Each diagonal entry grows by its share in
/// `damping`, by a little more against rounding, and by the `ridge`.
fn normal_matrix(columns: &[Vec<f64>], damping: impl Fn(usize) -> f64, ridge: f64) -> Vec<f64> {
    let k = columns.len();
    let mut products = vec![0.0; k * k];
    for i in 0..k {
        (0..=i).for_each(|j| products[i * k + j] = dot(&columns[i], &columns[j]));
        products[i * k + i] = products[i * k + i] * (1.0 + 1e-14 + damping(i)) + ridge;
    }
    products
}

/// The coefficients of a few `columns` for `y`, by damped least squares.
pub fn solve_damped(
    columns: &[Vec<f64>],
    y: &[f64],
    damping: impl Fn(usize) -> f64,
    ridge: f64,
) -> Option<Vec<f64>> {
    let right_side = columns.iter().map(|column| dot(column, y)).collect();
    solve_small(normal_matrix(columns, damping, ridge), right_side)
}

/// The Jacobian of what `values` gives, by forward differences, with a column for each parameter.
pub fn jacobian(values: &impl Fn(&[f64]) -> Vec<f64>, at: &[f64]) -> Vec<Vec<f64>> {
    let here = values(at);
    let along = |k: usize| {
        let mut moved = at.to_vec();
        moved[k] += NUDGE;
        values(&moved).iter().zip(&here).map(|(there, here)| (there - here) / NUDGE).collect()
    };
    (0..at.len()).map(along).collect()
}

/// Moves `at` to a minimum of the squared `residuals`, which have this `jacobian`, and returns their
/// sum.
pub fn minimise(
    residuals: &impl Fn(&[f64]) -> Vec<f64>,
    jacobian: &impl Fn(&[f64]) -> Vec<Vec<f64>>,
    at: &mut Vec<f64>,
    control: &Control,
) -> Result<f64> {
    const MOST_ITERATIONS: usize = 60;
    /// It stops when an iteration gains less than this share.
    const TOLERANCE: f64 = 1e-6;
    const PATIENT: Schedule = Schedule {
        first: 1e-2,
        fall: 5.0,
        rise: 6.0,
        least_fallen: 1e-9,
        least_risen: 0.0,
        tries: 16,
        ridge: RIDGE,
    };
    // These derivatives are of the residuals and not of the fitted values, so steps go backward.
    let moved = |from: &Vec<f64>, step: &[f64]| {
        let point: Vec<f64> = from.iter().zip(step).map(|(value, step)| value - step).collect();
        let there = residuals(&point);
        Some((point, there))
    };
    let mut descent = Descent::new(at.clone(), residuals(at), PATIENT);
    for _ in 0..MOST_ITERATIONS {
        control.check()?;
        let before = descent.mean_square();
        descent.step(&jacobian(&descent.point), |_| true, moved);
        if descent.mean_square() >= (1.0 - TOLERANCE) * before {
            break;
        }
    }
    *at = descent.point;
    Ok(dot(&descent.residuals, &descent.residuals))
}

/// The variance of a function of the parameters that has this `gradient`, for residuals of
/// variance 1 with this `jacobian`.
pub fn variance(jacobian: &[Vec<f64>], gradient: Vec<f64>) -> f64 {
    solve_small(normal_matrix(jacobian, |_| 1e-12, RIDGE), gradient.clone())
        .map_or(f64::NAN, |solved| dot(&solved, &gradient))
}
