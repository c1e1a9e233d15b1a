//! Horn's parallel analysis: how many components stand above those of pure noise.

use crate::error::Result;
use crate::math::eigen::eigenvalues;
use crate::math::stats::quantile;
use crate::runtime::Control;
use crate::seed::{Seed, normal};
use ndarray::Array2;
use rand::RngExt;
use rand_distr::ChiSquared;

pub const ITERATIONS: usize = 100;

/// Counts the leading `variances` that pass the 95th percentile of their counterparts in noise.
/// There must be more `rows` than `cols`.
pub fn factors(
    variances: &[f64],
    rows: usize,
    cols: usize,
    seed: Seed,
    control: &Control,
) -> Result<usize> {
    control.expect(ITERATIONS);
    let noise =
        control.map(ITERATIONS, |k| eigenvalues(&noise_correlation(rows, cols, seed.part(k))))?;
    let limit = |k: usize| quantile(&mut noise.iter().map(|run| run[k]).collect::<Vec<_>>(), 0.95);
    Ok((0..variances.len()).take_while(|&k| variances[k] > limit(k)).count())
}

/// The correlation matrix of independent normal columns. Bartlett's decomposition draws it exactly,
/// at a cost that does not depend on the rows.
fn noise_correlation(rows: usize, cols: usize, seed: Seed) -> Array2<f64> {
    let mut rng = seed.rng();
    let mut root = Array2::zeros((cols, cols));
    for (i, mut row) in root.rows_mut().into_iter().enumerate() {
        (0..i).for_each(|j| row[j] = normal(&mut rng));
        let chi_squared = ChiSquared::new((rows - 1 - i) as f64).expect("more rows than columns");
        row[i] = rng.sample::<f64, _>(chi_squared).sqrt();
        let length = row.dot(&row).sqrt();
        row /= length;
    }
    root.dot(&root.t())
}
