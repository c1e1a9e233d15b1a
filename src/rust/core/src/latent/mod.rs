//! Latent variables: the few directions in which a table varies (PCA), or in which it varies with
//! an output (PLS), and how far each row lies along them and off them.

pub mod gaps;
pub mod pca;
pub mod pls;

use crate::data::record::{Owned, Record};
use crate::data::scale::Scaling;
use crate::engines::factors::Factors;
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::runtime::Control;
use crate::{record, typed};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ShapeBuilder};

/// Validation tries at most so many components.
const MOST_COMPONENTS: usize = 30;
/// The fewest components are taken whose squared error is within this factor of the least.
const NEAR_ENOUGH: f64 = 1.05;
/// Rows are projected so many at a time.
const CHUNK: usize = 512;

pub struct Fit {
    /// A column for each component. Z-scores times the `rotation` give the scores, and scores times
    /// the transposed `loadings` give back the part of the z-scores that they explain.
    pub rotation: Matrix<'static>,
    pub loadings: Matrix<'static>,
    /// For 1, 2, ... components, the share of the variance that they predict in held-out rows. It
    /// is empty if their number was given.
    pub validated: Vec<f64>,
}

impl Fit {
    pub fn into_record(self) -> Owned {
        record!("rotation" => self.rotation, "loadings" => self.loadings, "validated" => self.validated)
    }
}

/// The number of components, from the share that each number predicts.
fn enough(validated: &[f64]) -> usize {
    let least = validated.iter().fold(f64::INFINITY, |least, share| least.min(1.0 - share));
    1 + validated.iter().position(|share| 1.0 - share <= NEAR_ENOUGH * least + 1e-12).unwrap_or(0)
}

typed! {
    pub struct Latent<'a> {
        pub scaling: &'a Record<'a>,
        pub factors: Factors<'a>,
        pub rotation: Matrix<'a>,
        pub loadings: Matrix<'a>,
    }
}

pub struct Projection {
    /// NaN in a row that has no value at all.
    pub scores: Matrix<'static>,
    /// The sum of a row's squared residuals, scaled up for its gaps.
    pub spe: Vec<f64>,
}

impl Latent<'_> {
    fn check(&self, cols: usize) -> Result<()> {
        let widths = [self.factors.loadings.cols(), self.rotation.rows(), self.loadings.rows()];
        intact(widths == [cols; 3] && self.rotation.cols() == self.loadings.cols(), "loadings")
    }

    /// The z-scores of `x` with their gaps filled, their scores, and their residuals.
    pub fn parts(&self, x: &Matrix) -> Result<(Matrix<'static>, Array2<f64>, Array2<f64>)> {
        self.check(x.cols())?;
        let mut z = Scaling::from_record(self.scaling, x.cols())?.apply(x);
        let gaps = gaps::find(x);
        gaps::fill(&mut z, &gaps, &self.factors);
        let scores = z.view().dot(&self.rotation.view());
        let shape = (x.rows(), x.cols()).f();
        let mut residuals =
            Array2::from_shape_vec(shape, z.data().to_vec()).expect("a whole table");
        general_mat_mul(-1.0, &scores, &self.loadings.view().t(), 1.0, &mut residuals);
        for (row, columns) in &gaps {
            let factor = (x.cols() as f64 / (x.cols() - columns.len()) as f64).sqrt();
            columns.iter().for_each(|&j| residuals[[*row, j]] = 0.0);
            residuals.row_mut(*row).map_inplace(|residual| *residual *= factor);
        }
        Ok((z, scores, residuals))
    }

    pub fn project(&self, x: &Matrix, control: &Control) -> Result<Projection> {
        let parts = control.each(x.rows().div_ceil(CHUNK), |chunk| {
            let rows = x.stretch(chunk * CHUNK..x.rows().min((chunk + 1) * CHUNK));
            let (_, scores, residuals) = self.parts(&rows)?;
            let mut spe = vec![0.0; rows.rows()];
            for column in residuals.columns() {
                spe.iter_mut().zip(column).for_each(|(sum, residual)| *sum += residual * residual);
            }
            Ok((scores, spe))
        })?;
        let spe: Vec<f64> = parts.iter().flat_map(|(_, spe)| spe).copied().collect();
        let score = |row: usize, k: usize| {
            if is_usable(spe[row]) { parts[row / CHUNK].0[[row % CHUNK, k]] } else { f64::NAN }
        };
        Ok(Projection { scores: Matrix::from_fn(x.rows(), self.rotation.cols(), score), spe })
    }
}
