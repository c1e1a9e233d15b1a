//! What other variables say each variable should be. The part that they leave unexplained is
//! watched as a signal of its own, and grows when a correlation breaks.
//!
//! Any two slow signals look correlated over a short stretch. So relations are learned from changes
//! over a few rows, and a partner joins only on strong evidence.

use super::limits::independent_values;
use crate::error::Result;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy};
use crate::runtime::Control;

const SPAN: usize = 4;
const MOST_PARTNERS: usize = 8;
/// The t statistic that admits a partner.
const EVIDENCE: f64 = 4.5;
/// A relation must explain this share of a variable's changes.
const USEFUL: f64 = 0.15;

/// `Σ weight · z`, which is missing wherever a variable with a weight is.
pub fn residuals(z: &Matrix, weights: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; z.rows()];
    for (column, &weight) in z.columns().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        axpy(weight, column, &mut sums);
    }
    sums
}

/// Each variable that has a relation, with the weights of its residual. Its own weight is 1.
pub fn fit(z: &Matrix, control: &Control) -> Result<Vec<(usize, Vec<f64>)>> {
    let p = z.cols();
    let changes =
        Matrix::from_fn(z.rows().saturating_sub(SPAN), p, |i, j| z.at(i + SPAN, j) - z.at(i, j));
    let evidence: Vec<f64> = changes.columns().map(independent_values).collect();
    let filled = changes.map(|change| if change.is_nan() { 0.0 } else { change });
    let known = changes.map(|change| f64::from(!change.is_nan()));
    let covariance = cross_product(filled.view(), control)?
        / cross_product(known.view(), control)?.mapv(|n| n.max(1.0));
    let covariance = Matrix::from_view(covariance.view());
    let found =
        control.map(p, |j| select(&covariance, &evidence, j).map(|weights| (j, weights)))?;
    Ok(found.into_iter().flatten().collect())
}

/// Forward selection. A direction is a combination of variables, kept with its covariances with
/// all variables; each partner adds one that is uncorrelated with those before.
fn select(covariance: &Matrix, evidence: &[f64], target: usize) -> Option<Vec<f64>> {
    let p = covariance.cols();
    let direction = |j: usize| {
        ((0..p).map(|k| f64::from(k == j)).collect::<Vec<_>>(), covariance.col(j).to_vec())
    };
    let (mut weights, mut left) = direction(target);
    let mut fresh: Vec<f64> = (0..p).map(|j| covariance.at(j, j)).collect();
    let mut taken: Vec<(usize, Vec<f64>, Vec<f64>)> = Vec::new();
    while taken.len() < MOST_PARTNERS && left[target] > 1e-12 * covariance.at(target, target) {
        let t_squared = |j: usize| {
            let share = (left[j] * left[j] / (fresh[j] * left[target])).min(1.0 - 1e-12);
            let freedom = (evidence[j] * evidence[target]).sqrt() - 2.0 - taken.len() as f64;
            let new = j != target && fresh[j] > 1e-4 * covariance.at(j, j);
            if new { freedom * share / (1.0 - share) } else { 0.0 }
        };
        let (partner, best) = argmax(&(0..p).map(t_squared).collect::<Vec<_>>());
        if best < EVIDENCE * EVIDENCE {
            break;
        }
        let (mut own_weights, mut own) = direction(partner);
        for (earlier, its_weights, its) in &taken {
            let part = own[*earlier] / its[*earlier];
            axpy(-part, its_weights, &mut own_weights);
            axpy(-part, its, &mut own);
        }
        let part = left[partner] / own[partner];
        axpy(-part, &own_weights, &mut weights);
        axpy(-part, &own, &mut left);
        fresh
            .iter_mut()
            .zip(&own)
            .for_each(|(fresh, shared)| *fresh -= shared * shared / own[partner]);
        taken.push((partner, own_weights, own));
    }
    (left[target] < (1.0 - USEFUL) * covariance.at(target, target)).then_some(weights)
}
