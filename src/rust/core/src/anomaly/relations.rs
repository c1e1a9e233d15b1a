//! What other variables say each variable should be. The part that they leave unexplained is
//! monitored as a signal of its own, and grows when a correlation breaks.
//!
//! Any two slow signals look correlated over a short stretch. So relations are learned from changes
//! over a few rows, and a partner joins only on strong evidence.

use super::limits::independent_values;
use crate::error::Result;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{add_weighted, argmax, axpy};
use crate::runtime::Control;

/// Changes are taken over so many rows.
const SPAN: usize = 4;
const MOST_PARTNERS: usize = 8;
/// The t statistic that admits a partner.
const LEAST_T: f64 = 4.5;
/// A relation must explain this share of the variance of a variable's changes.
const LEAST_EXPLAINED: f64 = 0.15;
/// A variable is explained exactly, or is collinear with the partners, below these shares of its
/// variance.
const EXACT: f64 = 1e-12;
const COLLINEAR: f64 = 1e-4;

/// `Σ weight · z`, which is missing wherever a variable with a weight is.
pub fn residuals(z: &Matrix, weights: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; z.rows()];
    let (columns, weights): (Vec<&[f64]>, Vec<f64>) =
        z.columns().zip(weights).filter(|(_, weight)| **weight != 0.0).unzip();
    add_weighted(&weights, &columns, &mut sums);
    sums
}

/// Each variable that has a relation, with the weights of its residual. Its own weight is 1.
pub fn fit(z: &Matrix, control: &Control) -> Result<Vec<(usize, Vec<f64>)>> {
    let p = z.cols();
    let changes =
        Matrix::from_fn(z.rows().saturating_sub(SPAN), p, |i, j| z.at(i + SPAN, j) - z.at(i, j));
    let sample_sizes: Vec<f64> = changes.columns().map(independent_values).collect();
    let filled = changes.map(|change| if change.is_nan() { 0.0 } else { change });
    let known = changes.map(|change| f64::from(!change.is_nan()));
    let covariance = cross_product(filled.view(), control)?
        / cross_product(known.view(), control)?.mapv(|n| n.max(1.0));
    let covariance = Matrix::from_view(covariance.view());
    let relations =
        control.map(p, |j| select(&covariance, &sample_sizes, j).map(|weights| (j, weights)))?;
    Ok(relations.into_iter().flatten().collect())
}

/// A linear combination of the variables.
struct Combination {
    weights: Vec<f64>,
    /// Its covariance with each variable.
    covariances: Vec<f64>,
}

impl Combination {
    fn of_variable(j: usize, covariance: &Matrix) -> Combination {
        let weights = (0..covariance.cols()).map(|k| f64::from(k == j)).collect();
        Combination { weights, covariances: covariance.col(j).to_vec() }
    }

    /// Subtracts the multiple of `other` that leaves it uncorrelated with the variable `j`.
    fn partial_out(&mut self, j: usize, other: &Combination) {
        let coefficient = self.covariances[j] / other.covariances[j];
        axpy(-coefficient, &other.weights, &mut self.weights);
        axpy(-coefficient, &other.covariances, &mut self.covariances);
    }
}

/// Forward selection of the `target`'s partners by Gram-Schmidt. Gives the weights of its residual.
fn select(covariance: &Matrix, sample_sizes: &[f64], target: usize) -> Option<Vec<f64>> {
    let (p, variance) = (covariance.cols(), |j: usize| covariance.at(j, j));
    let mut residual = Combination::of_variable(target, covariance);
    // Each variable's variance that the partners so far do not explain.
    let mut unexplained: Vec<f64> = (0..p).map(variance).collect();
    let mut partners: Vec<(usize, Combination)> = Vec::new();
    while partners.len() < MOST_PARTNERS && residual.covariances[target] > EXACT * variance(target)
    {
        let t_squared = |j: usize| {
            let (shared, remaining) = (residual.covariances[j], residual.covariances[target]);
            let r_squared = (shared * shared / (unexplained[j] * remaining)).min(1.0 - EXACT);
            let sample_size = (sample_sizes[j] * sample_sizes[target]).sqrt();
            let freedom = sample_size - 2.0 - partners.len() as f64;
            let is_new = j != target && unexplained[j] > COLLINEAR * variance(j);
            if is_new { freedom * r_squared / (1.0 - r_squared) } else { 0.0 }
        };
        let (partner, best) = argmax(&(0..p).map(t_squared).collect::<Vec<_>>());
        if best < LEAST_T * LEAST_T {
            break;
        }
        let mut orthogonal = Combination::of_variable(partner, covariance);
        for (j, earlier) in &partners {
            orthogonal.partial_out(*j, earlier);
        }
        residual.partial_out(partner, &orthogonal);
        for (variance, shared) in unexplained.iter_mut().zip(&orthogonal.covariances) {
            *variance -= shared * shared / orthogonal.covariances[partner];
        }
        partners.push((partner, orthogonal));
    }
    let is_useful = residual.covariances[target] < (1.0 - LEAST_EXPLAINED) * variance(target);
    is_useful.then_some(residual.weights)
}
