//! Linear models that come as a path from simple to flexible, and the inner cross-validation that
//! picks a point on it. All work on the products of the columns, so the rows are read only once.

use super::model::LinearModel;
use crate::data::scale::{Normalisation, Scale, Scaling};
use crate::error::{Error, Result};
use crate::math::cholesky::Cholesky;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy, dot};
use crate::runtime::Control;
use ndarray::{Array2, ArrayView1};
use std::ops::Range;

/// Above this rank, ridge tries fewer penalties: each is slow, and its neighbours hardly differ.
const COARSE_PATH_RANK: usize = 150;
pub const FOLDS: usize = 5;
const BLOCK_ROWS: usize = 1_024;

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

/// Rows to fit.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub x: &'a Matrix<'a>,
    pub y: &'a [f64],
    pub weights: Option<&'a [f64]>,
}

/// `path(moments, points)` gives the slopes at the first so many `points` of a path.
pub struct Path<F> {
    pub points: usize,
    /// The point to take, or `None` to let five folds choose.
    pub fixed: Option<usize>,
    /// Whether turning the inputs' axes changes no prediction. A wide table then needs only as many
    /// axes as it has rows.
    pub may_rotate: bool,
    /// Whether the inputs have one unit, as in a spectrum, and so share one scale.
    pub same_unit: bool,
    pub slopes: F,
}

/// Fits on z-scores. Returns the model in the data's units, and the point.
pub fn fit<F: Fn(&Moments, usize) -> Result<Vec<Vec<f64>>>>(
    Rows { x, y, weights }: Rows,
    path: &Path<F>,
    control: &Control,
) -> Result<(LinearModel, usize)> {
    let (mut inputs, target) =
        (Scaling::fit(Normalisation::ZScore, x), Scale::fit(Normalisation::ZScore, y));
    if path.same_unit {
        let spread = (inputs.0.iter().map(|scale| scale.spread.powi(2)).sum::<f64>()
            / x.cols() as f64)
            .sqrt();
        inputs.0.iter_mut().for_each(|scale| scale.spread = spread);
    }
    let (z, scaled) = (inputs.apply(x), target.apply(y));
    let (slopes, point) = if path.may_rotate && x.cols() > x.rows() {
        let mut products = cross_product(z.view().t(), control)?;
        products.diag_mut().map_inplace(|entry| *entry += 1e-10 * x.cols() as f64);
        let root = Cholesky::new(products)?;
        let axes = root.factor();
        let (slopes, point) = choose(
            Rows { x: &Matrix::from_view(axes.view()), y: &scaled, weights },
            path,
            control,
        )?;
        let by_row = root.solve(&axes.dot(&ArrayView1::from(&slopes)).to_vec());
        (z.columns().map(|column| dot(column, &by_row)).collect(), point)
    } else {
        choose(Rows { x: &z, y: &scaled, weights }, path, control)?
    };
    let in_units = |(slope, scale): (&f64, &Scale)| {
        if scale.spread > 0.0 { slope * target.spread / scale.spread } else { 0.0 }
    };
    Ok((
        LinearModel::through_means(
            x,
            y,
            weights,
            slopes.iter().zip(&inputs.0).map(in_units).collect(),
        ),
        point,
    ))
}

fn choose<F: Fn(&Moments, usize) -> Result<Vec<Vec<f64>>>>(
    rows: Rows,
    path: &Path<F>,
    control: &Control,
) -> Result<(Vec<f64>, usize)> {
    let (moments, errors) = validate(rows, path, control)?;
    let point = path.fixed.unwrap_or(argmax(&errors.iter().map(|e| -e).collect::<Vec<_>>()).0 + 1);
    Ok(((path.slopes)(&moments, point)?.pop().unwrap_or(vec![0.0; rows.x.cols()]), point))
}

/// A fold of so many rows is two stretches of them, which suits both dependent
/// rows and sorted ones.
pub fn stretches(fold: usize, rows: usize) -> [Range<usize>; 2] {
    [fold, fold + FOLDS].map(|k| k * rows / (2 * FOLDS)..(k + 1) * rows / (2 * FOLDS))
}

/// The moments of all rows and, unless the path's point is fixed, the sum of the squared held-out
/// errors at each point.
pub fn validate<F: Fn(&Moments, usize) -> Result<Vec<Vec<f64>>>>(
    Rows { x, y, weights }: Rows,
    &Path { points, fixed, slopes: ref path, .. }: &Path<F>,
    control: &Control,
) -> Result<(Moments, Vec<f64>)> {
    let (n, p) = (x.rows(), x.cols());
    let roots: Vec<f64> =
        (0..n).map(|i| weights.map_or(1.0, |weights| weights[i].sqrt())).collect();
    // The columns (x, y, 1) are put together a block at a time, which spares a copy of the table.
    let products_of = |rows: Range<usize>| {
        let mut products = Array2::zeros((p + 2, p + 2));
        for first in rows.clone().step_by(BLOCK_ROWS) {
            let block = Matrix::from_fn(BLOCK_ROWS.min(rows.end - first), p + 2, |i, j| {
                roots[first + i]
                    * match j.checked_sub(p) {
                        None => x.at(first + i, j),
                        Some(0) => y[first + i],
                        Some(_) => 1.0,
                    }
            });
            products += &cross_product(block.view(), control)?;
        }
        Ok::<_, Error>(products)
    };
    let part = |fold: usize| {
        let [first, second] = stretches(fold, n);
        Ok(products_of(first)? + products_of(second)?)
    };
    let parts: Vec<Array2<f64>> = control.each(FOLDS, part)?;
    let all = parts[1..].iter().fold(parts[0].clone(), |sum, part| sum + part);
    let mut errors = vec![0.0; points];
    for held_out in parts.iter().filter(|_| fixed.is_none() && n >= FOLDS) {
        let (moments, means) = Moments::new(&(&all - held_out));
        for (sum, slopes) in errors.iter_mut().zip(path(&moments, points)?) {
            // The error is a combination of the columns (x, y, 1).
            let error = [&slopes[..], &[-1.0, means[p] - dot(&slopes, &means)]].concat();
            *sum += held_out.dot(&ArrayView1::from(&error)).dot(&ArrayView1::from(&error));
        }
    }
    Ok((Moments::new(&all).0, errors))
}

/// Ridge regression, with the penalty given or else chosen from 100 down to 1e-8.
pub fn ridge(rows: Rows, penalty: Option<f64>, control: &Control) -> Result<LinearModel> {
    let (stride, points) =
        if rows.x.cols().min(rows.x.rows()) > COARSE_PATH_RANK { (1.0, 8) } else { (0.5, 21) };
    let at = |point: usize| penalty.unwrap_or(100.0 * libm::pow(10.0, -stride * point as f64));
    let slopes = |moments: &Moments, points: usize| {
        (0..points).map(|point| control.check().and_then(|()| moments.ridge(at(point)))).collect()
    };
    Ok(fit(
        rows,
        &Path { points, fixed: penalty.map(|_| 1), may_rotate: true, same_unit: false, slopes },
        control,
    )?
    .0)
}

/// Removes from `v` its parts along `basis`, where `images` holds the basis times the metric.
pub fn orthogonalise(v: &mut [f64], basis: &[Vec<f64>], images: &[Vec<f64>]) {
    for (direction, image) in basis.iter().zip(images) {
        axpy(-dot(image, v) / dot(image, direction), direction, v);
    }
}
