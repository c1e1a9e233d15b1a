//! A blocked Cholesky factorisation, which spends its time in ndarray's vectorised matrix product.
//! nalgebra's is unblocked and does not choose its instructions at run time.

use super::simd::{axpy, dot};
use crate::error::{Error, Result};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, s};

const BLOCK: usize = 48;

fn blocks(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).step_by(BLOCK).map(move |start| (start, (start + BLOCK).min(n)))
}

/// `A = L Lᵀ`, for a symmetric positive definite `A`.
pub struct Cholesky {
    /// Row-major. What lies above the diagonal has no meaning.
    lower: Array2<f64>,
    /// The inverse of each diagonal block of `L`.
    block_inverses: Vec<Array2<f64>>,
}

impl Cholesky {
    /// Reads only the lower triangle of `a`.
    pub fn new(a: Array2<f64>) -> Result<Self> {
        let mut a = if a.is_standard_layout() { a } else { a.as_standard_layout().into_owned() };
        let mut block_inverses = Vec::new();
        for (start, end) in blocks(a.nrows()) {
            let mut panel = a.slice(s![start.., start..end]).to_owned();
            let (left, top) = (a.slice(s![start.., ..start]), a.slice(s![start..end, ..start]));
            general_mat_mul(-1.0, &left, &top.t(), 1.0, &mut panel);
            let (factor, inverse) = factor_block(panel.slice(s![..end - start, ..]))?;
            a.slice_mut(s![start..end, start..end]).assign(&factor);
            let mut below = a.slice_mut(s![end.., start..end]);
            general_mat_mul(
                1.0,
                &panel.slice(s![end - start.., ..]),
                &inverse.t(),
                0.0,
                &mut below,
            );
            block_inverses.push(inverse);
        }
        Ok(Cholesky { lower: a, block_inverses })
    }

    fn row(&self, i: usize) -> &[f64] {
        &self.lower.as_slice().expect("row-major")[i * self.lower.ncols()..][..=i]
    }

    /// `L⁻¹ b`, whose squared length is `bᵀ A⁻¹ b`.
    pub fn whiten(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        for i in 0..x.len() {
            let row = self.row(i);
            x[i] = (x[i] - dot(&row[..i], &x)) / row[i];
        }
        x
    }

    /// `A⁻¹ b`
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = self.whiten(b);
        for i in (0..x.len()).rev() {
            let row = self.row(i);
            x[i] /= row[i];
            axpy(-x[i], &row[..i], &mut x);
        }
        x
    }

    /// `L`
    pub fn factor(&self) -> Array2<f64> {
        Array2::from_shape_fn(
            self.lower.dim(),
            |(i, j)| if j <= i { self.lower[[i, j]] } else { 0.0 },
        )
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.lower.diag().iter().map(|&d| libm::log(d)).sum::<f64>()
    }

    /// The lower triangle of `A⁻¹`. What lies above the diagonal has no meaning.
    pub fn inverse(&self) -> Array2<f64> {
        let root = self.inverse_factor();
        let mut inverse = Array2::zeros(root.dim());
        for (start, end) in blocks(root.nrows()) {
            let (left, right) =
                (root.slice(s![start.., start..end]), root.slice(s![start.., ..end]));
            general_mat_mul(
                1.0,
                &left.t(),
                &right,
                0.0,
                &mut inverse.slice_mut(s![start..end, ..end]),
            );
        }
        inverse
    }

    /// `L⁻¹`
    pub fn inverse_factor(&self) -> Array2<f64> {
        let n = self.lower.nrows();
        let mut inverse = Array2::zeros((n, n));
        for ((start, end), diagonal) in blocks(n).zip(&self.block_inverses) {
            let mut product = Array2::zeros((end - start, start));
            for (from, to) in blocks(start) {
                let left = self.lower.slice(s![start..end, from..start]);
                let right = inverse.slice(s![from..start, from..to]);
                general_mat_mul(1.0, &left, &right, 0.0, &mut product.slice_mut(s![.., from..to]));
            }
            let mut target = inverse.slice_mut(s![start..end, ..start]);
            general_mat_mul(-1.0, diagonal, &product, 0.0, &mut target);
            inverse.slice_mut(s![start..end, start..end]).assign(diagonal);
        }
        inverse
    }
}

/// Overwrites the lower triangle of a small row-major matrix with its factor. False if it has none.
fn factor_small(a: &mut [f64], n: usize) -> bool {
    // `dot` gives the same bits, but choosing its instructions takes longer than a short sum.
    let inner = |a: &[f64], b: &[f64]| {
        if a.len() < 16 { a.iter().zip(b).map(|(a, b)| a * b).sum() } else { dot(a, b) }
    };
    for i in 0..n {
        for j in 0..=i {
            let rest = a[i * n + j] - inner(&a[i * n..][..j], &a[j * n..]);
            if j == i && !(rest > 0.0 && rest.is_finite()) {
                return false;
            }
            a[i * n + j] = if j < i { rest / a[j * n + j] } else { rest.sqrt() };
        }
    }
    true
}

/// `A⁻¹ b` for a few unknowns, without the blocks' overhead. `a` is the row-major lower triangle.
pub fn solve_small(mut a: Vec<f64>, mut b: Vec<f64>) -> Option<Vec<f64>> {
    let n = b.len();
    if !factor_small(&mut a, n) {
        return None;
    }
    for i in 0..n {
        b[i] = (b[i] - (0..i).map(|j| a[i * n + j] * b[j]).sum::<f64>()) / a[i * n + i];
    }
    for i in (0..n).rev() {
        b[i] = (b[i] - (i + 1..n).map(|j| a[j * n + i] * b[j]).sum::<f64>()) / a[i * n + i];
    }
    b.iter().all(|value| value.is_finite()).then_some(b)
}

/// The factor of one small block, and that factor's inverse.
fn factor_block(a: ArrayView2<f64>) -> Result<(Array2<f64>, Array2<f64>)> {
    let n = a.nrows();
    let (mut lower, mut inverse) = (vec![0.0; n * n], vec![0.0; n * n]);
    (0..n).for_each(|i| (0..=i).for_each(|j| lower[i * n + j] = a[[i, j]]));
    if !factor_small(&mut lower, n) {
        return Err(Error::Numeric("a matrix was singular".into()));
    }
    for i in 0..n {
        let (done, row) = inverse.split_at_mut(i * n);
        row[i] = 1.0 / lower[i * n + i];
        for j in 0..i {
            axpy(-lower[i * n + j] / lower[i * n + i], &done[j * n..][..=j], row);
        }
    }
    let square = |values| Array2::from_shape_vec((n, n), values).expect("n x n numbers");
    Ok((square(lower), square(inverse)))
}
