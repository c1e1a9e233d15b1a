//! Linear fits with an intercept.

use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::cholesky::Cholesky;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy, dot};
use crate::math::stats::{centred, weighted_mean};
use crate::record;
use crate::runtime::Control;
use ndarray::ArrayView1;

/// A column counts as dependent when less than this share of its length is new, as in R's `lm`.
const TOLERANCE: f64 = 1e-7;

/// `level + slopes · (x - centre)`. Keeping the centre makes large offsets harmless.
#[derive(Debug, Clone)]
pub struct LinearModel {
    pub centre: Vec<f64>,
    pub slopes: Vec<f64>,
    pub level: f64,
}

impl LinearModel {
    /// The model with these slopes that passes through the means.
    pub fn through_means(
        x: &Matrix,
        y: &[f64],
        weights: Option<&[f64]>,
        slopes: Vec<f64>,
    ) -> LinearModel {
        let mean = |values: &[f64]| weighted_mean(values, weights);
        LinearModel { centre: x.columns().map(mean).collect(), slopes, level: mean(y) }
    }

    pub fn least_squares(x: &Matrix, y: &[f64], control: &Control) -> Result<LinearModel> {
        LinearModel::weighted(x, y, None, control)
    }

    /// Least squares by Gram-Schmidt QR. A column that depends on earlier ones gets slope 0,
    /// which a pivoting QR would not promise.
    pub fn weighted(
        x: &Matrix,
        y: &[f64],
        weights: Option<&[f64]>,
        control: &Control,
    ) -> Result<LinearModel> {
        let centred = |values: &[f64]| -> Vec<f64> {
            let centre = weighted_mean(values, weights);
            values
                .iter()
                .enumerate()
                .map(|(i, value)| {
                    (value - centre) * weights.map_or(1.0, |weights| weights[i].sqrt())
                })
                .collect()
        };
        let mut basis: Vec<Vec<f64>> = Vec::new();
        let mut triangle: Vec<(usize, Vec<f64>)> = Vec::new();
        for (j, column) in x.columns().enumerate() {
            control.check()?;
            let mut rest = centred(column);
            let length = dot(&rest, &rest).sqrt();
            let mut coordinates = project_out(&basis, &mut rest);
            let new = dot(&rest, &rest).sqrt();
            if new > TOLERANCE * length && basis.len() + 1 < y.len() {
                coordinates.push(new);
                basis.push(rest.iter().map(|v| v / new).collect());
                triangle.push((j, coordinates));
            }
        }
        let mut target = project_out(&basis, &mut centred(y));
        let mut slopes = vec![0.0; x.cols()];
        for (k, (j, coordinates)) in triangle.iter().enumerate().rev() {
            slopes[*j] = target[k] / coordinates[k];
            axpy(-slopes[*j], &coordinates[..k], &mut target);
        }
        Ok(LinearModel::through_means(x, y, weights, slopes))
    }

    /// Minimises `Σ error² + penalty · Σ slope²`, in whichever of rows and columns is fewer.
    pub fn ridge(x: &Matrix, y: &[f64], penalty: f64) -> Result<LinearModel> {
        let columns: Vec<Vec<f64>> = x.columns().map(centred).collect();
        let (z, target) = (Matrix::from_columns(x.rows(), &columns), centred(y));
        let tall = z.rows() >= z.cols();
        let mut gram = if tall { z.view().t().dot(&z.view()) } else { z.view().dot(&z.view().t()) };
        gram.diag_mut().map_inplace(|d| *d += penalty);
        let factor = Cholesky::new(gram)?;
        let times_zt = |v: &[f64]| z.view().t().dot(&ArrayView1::from(v)).to_vec();
        let slopes =
            if tall { factor.solve(&times_zt(&target)) } else { times_zt(&factor.solve(&target)) };
        Ok(LinearModel::through_means(x, y, None, slopes))
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let mut predicted = vec![self.level; x.rows()];
        for ((column, centre), slope) in x.columns().zip(&self.centre).zip(&self.slopes) {
            for (sum, value) in predicted.iter_mut().zip(column) {
                *sum += slope * (value - centre);
            }
        }
        predicted
    }

    pub fn residuals(&self, x: &Matrix, y: &[f64]) -> Vec<f64> {
        y.iter().zip(self.predict(x)).map(|(y, fitted)| y - fitted).collect()
    }

    pub fn into_record(self) -> Owned {
        record!("centre" => self.centre, "slopes" => self.slopes, "level" => self.level)
    }

    pub fn from_record(record: &Record, inputs: usize) -> Result<LinearModel> {
        Ok(LinearModel {
            centre: record.finite("centre", inputs)?.to_vec(),
            slopes: record.finite("slopes", inputs)?.to_vec(),
            level: record.real("level")?,
        })
    }

    pub fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        (x - &self.centre[..]).weigh(&self.slopes) + self.level
    }
}

/// Up to `most` columns, each the one that explains most of what the earlier ones leave of `y`, and
/// more than chance would (a t statistic of 3.5).
pub fn forward_selection(x: &Matrix, y: &[f64], most: usize) -> Vec<usize> {
    let mut rests: Vec<Vec<f64>> = x.columns().map(centred).collect();
    let lengths: Vec<f64> = rests.iter().map(|rest| dot(rest, rest)).collect();
    let (mut left, mut chosen) = (centred(y), Vec::new());
    while chosen.len() < most.min(x.cols()) {
        let gain = |(rest, length): (&Vec<f64>, &f64)| {
            let new = dot(rest, rest);
            if new > TOLERANCE * length { dot(rest, &left).powi(2) / new } else { 0.0 }
        };
        let (best, gain) = argmax(&rests.iter().zip(&lengths).map(gain).collect::<Vec<_>>());
        if gain * y.len() as f64 <= 3.5 * 3.5 * (dot(&left, &left) - gain).max(0.0) {
            break;
        }
        let direction = rests[best].clone();
        let length = dot(&direction, &direction);
        for rest in rests.iter_mut().chain([&mut left]) {
            axpy(-dot(&direction, rest) / length, &direction, rest);
        }
        chosen.push(best);
    }
    chosen
}

/// Removes from `v` its parts along an orthonormal basis, and returns their sizes. The second
/// pass restores the orthogonality that rounding costs the first.
fn project_out(basis: &[Vec<f64>], v: &mut [f64]) -> Vec<f64> {
    let mut coordinates = vec![0.0; basis.len()];
    for _ in 0..2 {
        for (direction, coordinate) in basis.iter().zip(&mut coordinates) {
            let part = dot(direction, v);
            axpy(-part, direction, v);
            *coordinate += part;
        }
    }
    coordinates
}
