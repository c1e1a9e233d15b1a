//! The three PCA weights of Algorithm 5.

use crate::math::eigen::Components;
use crate::math::matrix::Matrix;

/// How many components each weight counts: the first, those above the mean eigenvalue (which is 1
/// for z-scores), and those that explain 90% of the variance.
pub fn kept(components: &Components) -> [usize; 3] {
    let variances = &components.variances;
    let goal = (0.9 - 1e-12) * variances.iter().sum::<f64>();
    let cumulative = variances.iter().scan(0.0, |sum, variance| {
        *sum += variance;
        Some(*sum)
    });
    let above_mean = variances.iter().filter(|&&variance| variance > 1.0 + 1e-12).count();
    [1, above_mean.max(1), 1 + cumulative.take_while(|&sum| sum < goal).count()]
}

/// `Σ eigenvalue × loading²`, with a row for each variable and a column for each of [`kept`].
pub fn weights(components: &Components) -> Matrix<'static> {
    let (counts, loadings) = (kept(components), &components.loadings);
    Matrix::from_fn(loadings.rows(), counts.len(), |j, weight| {
        (0..counts[weight]).map(|k| components.variances[k] * loadings.at(j, k).powi(2)).sum()
    })
}

/// The variables that are linear combinations of others: part of them lies outside all components.
pub fn dependent(components: &Components) -> Vec<usize> {
    let inside = |j: usize| components.loadings.row(j).iter().map(|v| v * v).sum::<f64>();
    (0..components.loadings.rows()).filter(|&j| inside(j) < 1.0 - 1e-8).collect()
}
