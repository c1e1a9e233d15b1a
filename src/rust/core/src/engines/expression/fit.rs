//! Fits an expression's constants by weighted least squares.
//!
//! The outermost coefficients enter linearly and are solved for at every step, as in Golub and
//! Pereyra's variable projection. The others follow Levenberg and Marquardt, whose steps do not
//! depend on the data's units. New constants start at sizes that suit the values they meet.

use super::evaluate::{Inputs, multiply};
use super::function::Function;
use super::{Base, Sum};
use crate::math::cholesky::solve_small;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{axpy, dot};
use crate::math::stats::{mean, range, sd};
use crate::seed::Rng;
use rand::RngExt;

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

/// Least squares for a few `columns`, each damped by its share in `damping` of its own length.
fn solve(columns: &[Vec<f64>], y: &[f64], damping: impl Fn(usize) -> f64) -> Option<Vec<f64>> {
    let k = columns.len();
    let mut products = vec![0.0; k * k];
    for i in 0..k {
        (0..=i).for_each(|j| products[i * k + j] = dot(&columns[i], &columns[j]));
        products[i * k + i] *= 1.0 + 1e-14 + damping(i);
    }
    solve_small(products, columns.iter().map(|column| dot(column, y)).collect())
}

/// Sets the outermost coefficients to their best values, and returns the errors.
fn project(sum: &mut Sum, data: &Data) -> Option<Vec<f64>> {
    let mut columns: Vec<Vec<f64>> =
        sum.0.iter().map(|term| term.product(&data.inputs, &mut None)).collect();
    columns.iter_mut().for_each(|column| multiply(column, &data.weights));
    let mut errors = data.y.clone();
    for ((term, column), value) in
        sum.0.iter_mut().zip(&columns).zip(solve(&columns, &data.y, |_| 0.0)?)
    {
        term.coefficient.value = value;
        axpy(-value, column, &mut errors);
    }
    Some(errors)
}

/// The mean squared error that the constants reach, or `None` if the expression is undefined on
/// some row. It stops once its pace shows that it will not get below `hope`.
pub fn fit(sum: &mut Sum, data: &Data, iterations: usize, hope: f64) -> Option<f64> {
    let mean_square = |errors: &[f64]| dot(errors, errors) / errors.len() as f64;
    let mut errors = project(sum, data)?;
    let own_then_inner =
        |term: &super::Term| (0..Sum(vec![term.clone()]).constants()).map(|k| k == 0);
    let linear: Vec<bool> = sum.0.iter().flat_map(own_then_inner).collect();
    let (mut loss, mut damping) = (mean_square(&errors), 1e-5);
    for iteration in 0..if linear.len() > sum.0.len() { iterations } else { 0 } {
        let mut slopes = Vec::new();
        sum.evaluate(&data.inputs, &mut Some(&mut slopes));
        slopes.iter_mut().for_each(|column| multiply(column, &data.weights));
        let before = loss;
        for _ in 0..4 {
            let Some(steps) = solve(&slopes, &errors, |k| if linear[k] { 0.0 } else { damping })
            else {
                break;
            };
            let (mut trial, mut steps) = (sum.clone(), steps.into_iter());
            trial.each_constant(&mut |value| *value += steps.next().unwrap_or(0.0));
            if let Some(reached) =
                project(&mut trial, data).filter(|errors| mean_square(errors) < loss)
            {
                (*sum, loss, errors, damping) =
                    (trial, mean_square(&reached), reached, damping / 30.0);
                break;
            }
            damping = (damping * 30.0).max(1e-6);
        }
        let pace = loss / before;
        if pace > 1.0 - 1e-4 || (iteration > 1 && loss * libm::pow(pace, 12.0) > hope) {
            break;
        }
    }
    loss.is_finite().then_some(loss)
}

/// Gives a start to each open constant within `sum`, whose own coefficients [`fit`] sets.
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
        let own = sum.0[k].product(inputs, &mut None);
        let mut spread = |lo: f64, hi: f64| libm::exp(rng.random_range(lo..hi));
        let is_constant = sum.0[k].factors.is_empty();
        let magnitude = match function {
            Function::Group | Function::Log | Function::Abs if size(&rest) > 0.0 => {
                spread(-3.0, 1.0) * size(&rest) / size(&own)
            }
            Function::Group | Function::Log | Function::Abs => 1.0 / size(&own),
            Function::Asin | Function::Tan => spread(-2.0, 0.0) / range(&own).1.max(-range(&own).0),
            _ if is_constant => spread(-1.5, 1.0),
            _ => (spread(-2.0, 1.0) / sd(&own)).min(50.0 / size(&own)),
        };
        // Within brackets a term of the same sign is the safer start: it makes no pole.
        let agrees = (mean(&own) < 0.0) == (mean(&rest) < 0.0);
        let same_sign = rng.random_bool(if matches!(function, Function::Group | Function::Log) {
            0.75
        } else {
            0.4
        });
        sum.0[k].coefficient.value = if agrees == same_sign { magnitude } else { -magnitude };
    }
}
