//! Fits an expression's constants by weighted least squares.
//!
//! The outermost coefficients enter linearly and are solved for at every step, as in Golub and
//! Pereyra's variable projection. The others follow Levenberg and Marquardt, whose steps do not
//! depend on the data's units. New constants start at sizes that suit the values they meet.

use super::evaluate::{Inputs, multiply};
use super::function::Function;
use super::{Base, Sum};
use crate::math::levenberg::{Descent, Schedule, solve_damped};
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{axpy, dot};
use crate::math::stats::{mean, range, sd};
use crate::seed::Rng;
use rand::RngExt;

/// Most expressions are poor, so the search is bold and gives up soon.
const HASTY: Schedule = Schedule {
    first: 1e-5,
    fall: 30.0,
    rise: 30.0,
    least_fallen: 0.0,
    least_risen: 1e-6,
    tries: 4,
    ridge: 0.0,
};
/// A fit stops when an iteration gains less than this share.
const TOLERANCE: f64 = 1e-4;
/// It also stops if so many more iterations at its present pace would not be enough.
const FORESIGHT: f64 = 12.0;

pub struct Data {
    pub inputs: Inputs,
    /// The target, times `weights`.
    pub y: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Data {
    pub fn new(x: &Matrix, y: &[f64], weights: &[f64], rows: &[usize]) -> Data {
        let (mut y, weights) = (gather(y, rows), gather(weights, rows));
        multiply(&mut y, &weights);
        Data { inputs: Inputs::new(x.select_rows(rows)), y, weights }
    }

    /// The weighted errors of an expression.
    pub fn errors(&self, sum: &Sum) -> Vec<f64> {
        let values = sum.values(&self.inputs);
        self.y
            .iter()
            .zip(values)
            .zip(&self.weights)
            .map(|((y, value), weight)| y - weight * value)
            .collect()
    }
}

/// Sets the outermost coefficients to their best values, and returns the errors.
fn project(sum: &mut Sum, data: &Data) -> Option<Vec<f64>> {
    let mut columns: Vec<Vec<f64>> =
        sum.0.iter().map(|term| term.product(&data.inputs, &mut None)).collect();
    columns.iter_mut().for_each(|column| multiply(column, &data.weights));
    let mut errors = data.y.clone();
    for ((term, column), value) in
        sum.0.iter_mut().zip(&columns).zip(solve_damped(&columns, &data.y, |_| 0.0, 0.0)?)
    {
        term.coefficient.value = value;
        axpy(-value, column, &mut errors);
    }
    Some(errors)
}

/// The mean squared error that the constants reach, or `None` if the expression is undefined on
/// some row. It stops once its pace shows that it will not get below `hope`.
pub fn fit(sum: &mut Sum, data: &Data, iterations: usize, hope: f64) -> Option<f64> {
    let residuals = project(sum, data)?;
    // A term's constants are its coefficient, which enters linearly, and then those within it.
    let of_term = |term: &super::Term| (0..Sum(vec![term.clone()]).constants()).map(|k| k > 0);
    let is_inner: Vec<bool> = sum.0.iter().flat_map(of_term).collect();
    let iterations = if is_inner.contains(&true) { iterations } else { 0 };
    let moved = |from: &Sum, step: &[f64]| {
        let (mut trial, mut changes) = (from.clone(), step.iter());
        trial.each_constant(&mut |value| *value += changes.next().unwrap_or(&0.0));
        project(&mut trial, data).map(|residuals| (trial, residuals))
    };
    let mut descent = Descent::new(Sum(std::mem::take(&mut sum.0)), residuals, HASTY);
    let mut loss = descent.mean_square();
    for iteration in 0..iterations {
        let mut jacobian = Vec::new();
        descent.point.evaluate(&data.inputs, &mut Some(&mut jacobian));
        jacobian.iter_mut().for_each(|column| multiply(column, &data.weights));
        descent.step(&jacobian, |k| is_inner[k], moved);
        let before = std::mem::replace(&mut loss, descent.mean_square());
        let pace = loss / before;
        let is_hopeless = iteration > 1 && loss * libm::pow(pace, FORESIGHT) > hope;
        if pace > 1.0 - TOLERANCE || is_hopeless {
            break;
        }
    }
    *sum = descent.point;
    loss.is_finite().then_some(loss)
}

/// Gives a start to each open constant within `sum`, whose outermost coefficients [`fit`] sets.
pub fn start(sum: &mut Sum, inputs: &Inputs, rng: &mut Rng) {
    for factor in sum.0.iter_mut().flat_map(|term| &mut term.factors) {
        if let Base::Call(function, inner) = &mut factor.base {
            start(inner, inputs, rng);
            start_coefficients(*function, inner, inputs, rng);
        }
    }
}

fn start_coefficients(function: Function, sum: &mut Sum, inputs: &Inputs, rng: &mut Rng) {
    let size = |values: &[f64]| (dot(values, values) / values.len() as f64).sqrt();
    for k in (0..sum.0.len()).rev() {
        if !sum.0[k].coefficient.value.is_nan() {
            continue;
        }
        let set = sum.0.iter().filter(|term| !term.coefficient.value.is_nan());
        let rest = Sum(set.cloned().collect()).values(inputs);
        let product = sum.0[k].product(inputs, &mut None);
        let mut spread = |lo: f64, hi: f64| libm::exp(rng.random_range(lo..hi));
        let is_constant = sum.0[k].factors.is_empty();
        let magnitude = match function {
            Function::Group | Function::Log | Function::Abs if size(&rest) > 0.0 => {
                spread(-3.0, 1.0) * size(&rest) / size(&product)
            }
            Function::Group | Function::Log | Function::Abs => 1.0 / size(&product),
            Function::Asin | Function::Tan => {
                spread(-2.0, 0.0) / range(&product).1.max(-range(&product).0)
            }
            _ if is_constant => spread(-1.5, 1.0),
            _ => (spread(-2.0, 1.0) / sd(&product)).min(50.0 / size(&product)),
        };
        // Within brackets a term of the same sign is the safer start: it makes no pole.
        let agrees = (mean(&product) < 0.0) == (mean(&rest) < 0.0);
        let same_sign = rng.random_bool(if matches!(function, Function::Group | Function::Log) {
            0.75
        } else {
            0.4
        });
        sum.0[k].coefficient.value = if agrees == same_sign { magnitude } else { -magnitude };
    }
}
