//! Linear models that come as a path from simple to flexible, and the inner cross-validation that
//! picks a point on it. All work on the products of the columns, so the rows are read only once.

use super::plane::Plane;
use crate::data::scale::{Normalisation, Scale, Scaling};
use crate::error::Result;
use crate::math::cholesky::Cholesky;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy, dot};
use crate::runtime::Control;
use ndarray::{Array2, ArrayView1, s};

const FOLDS: usize = 5;

/// `XᵀX / n` and `Xᵀy / n`, of centred columns.
pub struct Moments {
    pub xx: Array2<f64>,
    pub xy: Vec<f64>,
}

impl Moments {
    /// From the products of the columns (x, y, 1). Also returns the means of (x, y).
    fn new(products: &Array2<f64>) -> (Moments, Vec<f64>) {
        let p = products.nrows() - 2;
        let n = products[[p + 1, p + 1]];
        let means: Vec<f64> = (0..=p).map(|j| products[[j, p + 1]] / n).collect();
        let centred = |a: usize, b: usize| products[[a, b]] / n - means[a] * means[b];
        let xx = Array2::from_shape_fn((p, p), |(a, b)| centred(a, b));
        (Moments { xx, xy: (0..p).map(|j| centred(j, p)).collect() }, means)
    }

    pub fn row(&self, j: usize) -> &[f64] {
        &self.xx.as_slice().expect("row-major")[j * self.xy.len()..][..self.xy.len()]
    }

    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        (0..v.len()).map(|j| dot(self.row(j), v)).collect()
    }

    /// Minimises `mean error² + penalty · Σ slope²`.
    pub fn ridge(&self, penalty: f64) -> Result<Vec<f64>> {
        let mut a = self.xx.clone();
        a.diag_mut().map_inplace(|d| *d += penalty);
        Ok(Cholesky::new(a)?.solve(&self.xy))
    }
}

/// Fits on z-scores. `path(moments, steps)` gives the slopes at the first `steps` points of the
/// path. `fixed` is the point to take, or `None` to let five folds choose among `steps`. Returns the
/// plane in the data's units, and the point.
///
/// A fold is two stretches of rows, which suits both dependent rows and sorted ones.
pub fn fit(
    x: &Matrix,
    y: &[f64],
    steps: usize,
    fixed: Option<usize>,
    control: &Control,
    path: impl Fn(&Moments, usize) -> Result<Vec<Vec<f64>>>,
) -> Result<(Plane, usize)> {
    let (n, p) = (x.rows(), x.cols());
    let (inputs, target) =
        (Scaling::fit(Normalisation::ZScore, x), Scale::fit(Normalisation::ZScore, y));
    let table = Matrix::from_fn(n, p + 2, |i, j| match j.checked_sub(p) {
        None => inputs.0[j].one(x.at(i, j)),
        Some(0) => target.one(y[i]),
        Some(_) => 1.0,
    });
    let stretch =
        |k: usize| table.view().slice_move(s![k * n / (2 * FOLDS)..(k + 1) * n / (2 * FOLDS), ..]);
    let all = cross_product(table.view(), control)?;
    let mut fits = vec![0.0; steps];
    for fold in (0..FOLDS).filter(|_| fixed.is_none() && n >= FOLDS) {
        let own =
            cross_product(stretch(fold), control)? + cross_product(stretch(fold + FOLDS), control)?;
        let (moments, means) = Moments::new(&(&all - &own));
        for (fit, slopes) in fits.iter_mut().zip(path(&moments, steps)?) {
            // The error is a combination of the columns (x, y, 1).
            let error = [&slopes[..], &[-1.0, means[p] - dot(&slopes, &means)]].concat();
            *fit -= own.dot(&ArrayView1::from(&error)).dot(&ArrayView1::from(&error));
        }
    }
    let point = fixed.unwrap_or(argmax(&fits).0 + 1);
    let slopes = path(&Moments::new(&all).0, point)?.pop().unwrap_or(vec![0.0; p]);
    let in_units = |(slope, scale): (&f64, &Scale)| {
        if scale.spread > 0.0 { slope * target.spread / scale.spread } else { 0.0 }
    };
    Ok((Plane::through_means(x, y, slopes.iter().zip(&inputs.0).map(in_units).collect()), point))
}

/// Ridge regression, with the penalty given or else chosen from 100 down to 1e-8.
pub fn ridge(x: &Matrix, y: &[f64], penalty: Option<f64>, control: &Control) -> Result<Plane> {
    let at = |step: usize| penalty.unwrap_or(100.0 * libm::pow(10.0, -0.5 * step as f64));
    let path = |moments: &Moments, steps: usize| {
        (0..steps).map(|step| control.check().and_then(|()| moments.ridge(at(step)))).collect()
    };
    Ok(fit(x, y, 21, penalty.map(|_| 1), control, path)?.0)
}

/// Removes from `v` its parts along `basis`, where `images` holds the basis times the metric.
pub fn orthogonalise(v: &mut [f64], basis: &[Vec<f64>], images: &[Vec<f64>]) {
    for (direction, image) in basis.iter().zip(images) {
        axpy(-dot(image, v) / dot(image, direction), direction, v);
    }
}
