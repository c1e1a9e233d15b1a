//! Principal components of z-scores.

use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use nalgebra::DMatrix;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis};

/// `AᵀA`, summed over blocks of rows so that it can be stopped.
pub fn cross_product(a: ArrayView2<f64>, control: &Control) -> Result<Array2<f64>> {
    let mut product = Array2::zeros((a.ncols(), a.ncols()));
    for block in a.axis_chunks_iter(Axis(0), 256) {
        control.check()?;
        general_mat_mul(1.0, &block.t(), &block, 1.0, &mut product);
    }
    Ok(product)
}

fn to_nalgebra(a: &Array2<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(a.nrows(), a.ncols(), |i, j| a[[i, j]])
}

/// The eigenvalues of a small symmetric matrix, largest first.
pub fn eigenvalues(a: &Array2<f64>) -> Vec<f64> {
    let mut values: Vec<f64> = to_nalgebra(a).symmetric_eigenvalues().iter().copied().collect();
    values.sort_by(|a, b| b.total_cmp(a));
    values
}

/// The eigenvalues of a symmetric matrix, largest first, and a column for each one's vector.
pub fn eigen(a: &Array2<f64>, control: &Control) -> Result<(Vec<f64>, Matrix<'static>)> {
    let (n, a) = (a.nrows(), to_nalgebra(a));
    let solve = move || a.symmetric_eigen();
    let solved = if n < 300 { solve() } else { control.abandonable(solve)? };
    let order = super::stats::order(&solved.eigenvalues.iter().map(|v| -v).collect::<Vec<_>>());
    let values = order.iter().map(|&k| solved.eigenvalues[k].max(0.0)).collect();
    Ok((values, Matrix::from_fn(n, n, |i, k| solved.eigenvectors[(i, order[k])])))
}

pub struct Components {
    /// Largest first, for the components that have any.
    pub variances: Vec<f64>,
    /// A unit column for each component.
    pub loadings: Matrix<'static>,
}

impl Components {
    /// The components of centred columns, found in whichever of rows and columns is fewer.
    pub fn of(z: &Matrix, control: &Control) -> Result<Components> {
        let tall = z.rows() >= z.cols();
        let side = if tall { z.view() } else { z.view().reversed_axes() };
        let (mut values, vectors) = eigen(&cross_product(side, control)?, control)?;
        let floor = 1e-12 * values[0].max(1e-200);
        values.retain(|&value| value > floor);
        let mut loadings = Matrix::from_fn(vectors.rows(), values.len(), |i, k| vectors.at(i, k));
        if !tall {
            let long = z.view().t().dot(&loadings.view());
            loadings =
                Matrix::from_fn(z.cols(), values.len(), |j, k| long[[j, k]] / values[k].sqrt());
        }
        let variances = values.iter().map(|value| value / (z.rows() - 1) as f64).collect();
        Ok(Components { variances, loadings })
    }
}
