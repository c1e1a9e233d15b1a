//! Hotelling's T² of what the last two rows leave unexplained in all signals together. It finds
//! faults that are spread too thinly for any one channel.

use super::flat::flat;
use super::follow::{self, LASTING, counted};
use crate::error::Result;
use crate::math::cholesky::Cholesky;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{mean, quantile};
use crate::runtime::Control;
use rayon::prelude::*;

pub const ORDER: usize = 2;
const MOST_SIGNALS: usize = 100;
const FOLDS: usize = 5;
const GAIN: f64 = 1.0 / 4.0;
/// On the excess that few held-out rows pass.
const MARGIN: f64 = 1.2;

flat! {
    /// T² is counted in units of its held-out mean.
    Gauge {
        limit,
        average,
        /// By how much the usual T² has grown.
        grown,
        alarmed,
    }
}

pub struct Joint {
    /// A column for each whitened residual: its weights on the rows from `ORDER` ago to now.
    pub weights: Matrix<'static>,
    /// The last rows' distances from normal.
    pub history: Matrix<'static>,
    pub gauge: Gauge,
}

/// The fewest columns of so many `rows` that are worth a thread.
pub fn share(rows: usize) -> usize {
    500 / rows.max(1) + 1
}

/// Each row of `z` from `ORDER` on, after those before it.
fn stacked(z: &Matrix, rows: &[usize]) -> Matrix<'static> {
    let p = z.cols();
    Matrix::from_fn(rows.len(), (ORDER + 1) * p, |i, k| z.at(rows[i] + k / p - ORDER, k % p))
}

/// The last rows of the inverse Cholesky factor regress the present on the past, and whiten the rest.
fn whitening(mut products: ndarray::Array2<f64>, rows: usize) -> Result<Matrix<'static>> {
    let (width, p) = (products.nrows(), products.nrows() / (ORDER + 1));
    products /= rows as f64;
    products.diag_mut().map_inplace(|own| *own += 1e-3);
    let inverse = Cholesky::new(products)?.inverse_factor();
    Ok(Matrix::from_fn(width, p, |k, j| inverse[[ORDER * p + j, k]]))
}

impl Joint {
    /// `None` if the z-scores have too few complete rows for their columns.
    pub fn fit(z: &Matrix, control: &Control) -> Result<Option<Joint>> {
        let p = z.cols();
        if !(2..=MOST_SIGNALS).contains(&p) {
            return Ok(None);
        }
        let whole: Vec<bool> =
            (0..z.rows()).map(|i| (0..p).all(|j| !z.at(i, j).is_nan())).collect();
        let rows: Vec<usize> =
            (ORDER..z.rows()).filter(|&i| whole[i - ORDER..=i].iter().all(|&own| own)).collect();
        if rows.len() < (8 * p).max(200) {
            return Ok(None);
        }
        let blocks: Vec<Matrix> =
            rows.chunks(rows.len().div_ceil(FOLDS)).map(|own| stacked(z, own)).collect();
        let parts = control.try_map(blocks.len(), |k| cross_product(blocks[k].view(), control))?;
        let all = parts[1..].iter().fold(parts[0].clone(), |sum, part| sum + part);
        let held_out = |k: usize| {
            let weights = whitening(&all - &parts[k], rows.len() - blocks[k].rows())?;
            let residuals = blocks[k].view().dot(&weights.view());
            Ok(residuals.rows().into_iter().map(|row| row.dot(&row)).collect::<Vec<f64>>())
        };
        let squares = control.try_map(blocks.len(), held_out)?.concat();
        let usual = quantile(&mut squares.clone(), 0.5).max(mean(&squares) / 4.0).max(1e-9);
        let mut average = 1.0;
        let mut course: Vec<f64> = squares
            .iter()
            .map(|square| {
                average += GAIN * (square / usual - average);
                average
            })
            .collect();
        let limit =
            1.0 + MARGIN * (quantile(&mut course, 0.995) - 1.0).max(3.0 / (p as f64).sqrt());
        Ok(Some(Joint {
            weights: whitening(all, rows.len())?.map(|weight| weight / usual.sqrt()),
            history: Matrix::missing(ORDER, p),
            gauge: Gauge { limit, average: 1.0, ..Gauge::default() },
        }))
    }

    /// The whitened residuals of the `columns` of rows that follow the history, which moves past them.
    pub fn residuals(&mut self, mut columns: Vec<Vec<f64>>) -> Matrix<'static> {
        let (n, p) = (columns[0].len(), columns.len());
        for (column, past) in columns.iter_mut().zip(self.history.columns()) {
            column.splice(..0, past.iter().copied());
        }
        let mut residuals = vec![0.0; n * p];
        residuals
            .par_chunks_mut(n.max(1))
            .zip(self.weights.data().par_chunks((ORDER + 1) * p))
            .with_min_len(share(n))
            .for_each(|(sums, weights)| {
                for (k, &weight) in weights.iter().enumerate() {
                    axpy(weight, &columns[k % p][k / p..], sums);
                }
            });
        self.history = Matrix::from_fn(ORDER, p, |i, j| columns[j][n + i]);
        Matrix::new(residuals, n, p)
    }

    /// For each signal, the part of a row's T² that a fault of that signal alone could explain.
    pub fn contributions(&self, residuals: &[f64]) -> Vec<f64> {
        let p = residuals.len();
        let explained = |direction: Vec<f64>| {
            dot(&direction, residuals).powi(2) / dot(&direction, &direction).max(1e-300)
        };
        let fault = |j: usize, since: usize| {
            (0..p)
                .map(|k| (ORDER - since..=ORDER).map(|lag| self.weights.at(lag * p + j, k)).sum())
                .collect()
        };
        (0..p)
            .map(|j| (0..=ORDER).map(|since| explained(fault(j, since))).fold(0.0, f64::max))
            .collect()
    }
}

impl Gauge {
    /// The vote on a row with this `square`. One wild row is for the channels to find.
    pub fn vote(&mut self, square: f64, leniency: f64, follow: bool) -> f64 {
        if square.is_nan() {
            return 0.0;
        }
        let own = square / (1.0 + self.grown.max(0.0));
        self.average += GAIN * (own.min(2.0 * self.limit) - self.average);
        let vote = (self.average.min(2.0 * own) - 1.0).max(0.0) / (self.limit - 1.0);
        if follow {
            self.alarmed = counted(self.alarmed, vote > leniency);
            if vote < leniency || self.alarmed > LASTING {
                self.grown += follow::GAIN
                    * (square.min(2.0 * self.limit * (1.0 + self.grown.max(0.0)))
                        - 1.0
                        - self.grown);
            }
        }
        vote
    }

    /// Learns that rows with these `squares` are normal.
    pub fn accept(&mut self, squares: &[f64]) {
        let usual = quantile(&mut super::known(squares), 0.5);
        (self.average, self.alarmed, self.grown) = (1.0, 0.0, self.grown.max(usual - 1.0));
    }
}
