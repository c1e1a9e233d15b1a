//! Columns as a few shared factors plus noise of one size (Tipping and Bishop, "Probabilistic
//! Principal Component Analysis"). Some columns of a row then tell what to expect of the others.

use crate::data::record::Owned;
use crate::error::Result;
use crate::math::cholesky::solve_small;
use crate::math::eigen::Components;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::runtime::Control;
use crate::{record, typed};

const MOST_FACTORS: usize = 20;
/// The noise has at least this share of the first factor's variance.
const LEAST_NOISE: f64 = 1e-10;

typed! {
    pub struct Factors<'a> {
        /// A column for each of the table's, with its loadings on factors of variance 1.
        pub loadings: Matrix<'a>,
        pub noise_variance: f64,
    }
}

impl Factors<'static> {
    /// From centred columns without gaps.
    pub fn learn(z: &Matrix, control: &Control) -> Result<Self> {
        let (rows, cols) = (z.rows(), z.cols());
        let Components { variances, loadings } = Components::of(z, control)?;
        let count = MOST_FACTORS.min(rows.min(cols) / 2).min(variances.len());
        let freedom = ((rows - 1 - count) * (cols - count)).max(1) as f64 / (rows - 1) as f64;
        let noise = variances[count..].iter().sum::<f64>() / freedom;
        Ok(Factors {
            loadings: Matrix::from_fn(count, cols, |k, j| loadings.at(j, k) * variances[k].sqrt()),
            noise_variance: noise.max(LEAST_NOISE * variances.first().unwrap_or(&1.0)),
        })
    }

    pub fn into_record(self) -> Owned {
        record!("loadings" => self.loadings, "noise_variance" => self.noise_variance)
    }
}

impl Factors<'_> {
    pub fn count(&self) -> usize {
        self.loadings.rows()
    }

    /// Adds `sign` times what these `columns` tell of the factors to their `information`.
    pub fn add_information(&self, columns: &[usize], sign: f64, information: &mut [f64]) {
        for loadings in columns.iter().map(|&j| self.loadings.col(j)) {
            for (row, loading) in information.chunks_mut(self.count().max(1)).zip(loadings) {
                axpy(sign * loading, loadings, row);
            }
        }
    }

    /// The expected factors, where `evidence` sums the loadings of some columns times their values,
    /// and `information` is that of the same columns.
    pub fn expected(&self, information: &[f64], evidence: &[f64]) -> Vec<f64> {
        let mut precision = information.to_vec();
        precision
            .iter_mut()
            .step_by(self.count() + 1)
            .for_each(|cell| *cell += self.noise_variance);
        solve_small(precision, evidence.to_vec()).unwrap_or(vec![0.0; self.count()])
    }
}
