//! Hotelling's T² of what the last two rows leave unexplained in all signals together. It finds
//! faults that are spread too thinly for any one channel.

use super::baseline::{FOLLOWING_GAIN, LASTING_ROWS, count_alarm};
use super::verdicts::Scoring;
use crate::data::record::Owned;
use crate::error::{Result, intact};
use crate::math::cholesky::Cholesky;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{add_weighted, dot};
use crate::math::stats::{mean, quantile};
use crate::math::usable::usable;
use crate::runtime::Control;
use crate::signal::state::{State, state};
use crate::{record, typed};
use rayon::prelude::*;

/// The order of the vector autoregression.
pub const ORDER: usize = 2;
/// A row's work grows with the square of the number of signals.
const MOST_SIGNALS: usize = 100;
/// The covariances need so many complete rows in all, and so many for each signal.
const LEAST_ROWS: usize = 200;
const ROWS_PER_SIGNAL: usize = 8;
/// This is added to each variance, since signals may be collinear.
const RIDGE: f64 = 1e-3;
const FOLDS: usize = 5;
/// The unit of T² is its held-out median, but no less than its mean divided by this.
const MOST_MEAN_OVER_MEDIAN: f64 = 4.0;
/// The gain of the exponential average of T².
const GAIN: f64 = 1.0 / 4.0;
/// The limit is `MARGIN` times as far above 1 as this quantile of the held-out averages. That
/// distance counts as at least `LEAST_EXCESS` over the root of the number of signals.
const LIMIT_QUANTILE: f64 = 0.995;
const MARGIN: f64 = 1.2;
const LEAST_EXCESS: f64 = 3.0;
/// One row counts for at most this multiple of the limit, since a wild row is for the channels to
/// find. The average counts for at most this multiple of the row, so an alarm ends with its fault.
const CLIP: f64 = 2.0;
/// Fewer cells are not worth a thread.
const CELLS_PER_THREAD: usize = 500;

state! {
    /// The control chart of T², in units of its usual value in held-out rows.
    pub struct JointChart {
        limit: f64,
        average: f64,
        /// The share by which the usual T² has grown since the reference.
        growth: f64,
        alarm_count: f64,
    }
}

#[derive(Clone)]
pub struct Joint {
    /// A column for each whitened residual: its weights on the rows from `ORDER` ago to now.
    weights: Matrix<'static>,
    /// The last rows' distances from normal.
    history: Matrix<'static>,
    chart: JointChart,
}

typed! {
    pub struct SavedJoint<'a> { weights: Matrix<'a>, history: Matrix<'a>, chart: Matrix<'a> }
}

/// The fewest columns of so many `rows` that are worth a thread.
pub fn columns_per_thread(rows: usize) -> usize {
    CELLS_PER_THREAD / rows.max(1) + 1
}

/// Each of the `rows` of `z`, after the `ORDER` rows before it.
fn with_lags(z: &Matrix, rows: &[usize]) -> Matrix<'static> {
    let p = z.cols();
    Matrix::from_fn(rows.len(), (ORDER + 1) * p, |i, k| z.at(rows[i] + k / p - ORDER, k % p))
}

/// The last rows of the inverse Cholesky factor regress the present on the past, and whiten the
/// rest.
fn whitening(mut products: ndarray::Array2<f64>, rows: usize) -> Result<Matrix<'static>> {
    let (width, p) = (products.nrows(), products.nrows() / (ORDER + 1));
    products /= rows as f64;
    products.diag_mut().map_inplace(|variance| *variance += RIDGE);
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
        let has_gap: Vec<bool> =
            (0..z.rows()).map(|i| (0..p).any(|j| z.at(i, j).is_nan())).collect();
        let rows: Vec<usize> =
            (ORDER..z.rows()).filter(|&i| !has_gap[i - ORDER..=i].contains(&true)).collect();
        if rows.len() < (ROWS_PER_SIGNAL * p).max(LEAST_ROWS) {
            return Ok(None);
        }
        let folds: Vec<Matrix> =
            rows.chunks(rows.len().div_ceil(FOLDS)).map(|fold| with_lags(z, fold)).collect();
        let products = control.try_map(folds.len(), |k| cross_product(folds[k].view(), control))?;
        let total = products[1..].iter().fold(products[0].clone(), |sum, part| sum + part);
        let held_out = |k: usize| {
            let weights = whitening(&total - &products[k], rows.len() - folds[k].rows())?;
            let residuals = folds[k].view().dot(&weights.view());
            Ok(residuals.rows().into_iter().map(|row| row.dot(&row)).collect::<Vec<f64>>())
        };
        let squares = control.try_map(folds.len(), held_out)?.concat();
        let least_unit = (mean(&squares) / MOST_MEAN_OVER_MEDIAN).max(1e-9);
        let unit = quantile(&mut squares.clone(), 0.5).max(least_unit);
        let (mut average, mut averages) = (1.0, Vec::with_capacity(squares.len()));
        for square in &squares {
            average += GAIN * (square / unit - average);
            averages.push(average);
        }
        let excess = quantile(&mut averages, LIMIT_QUANTILE) - 1.0;
        let limit = 1.0 + MARGIN * excess.max(LEAST_EXCESS / (p as f64).sqrt());
        Ok(Some(Joint {
            weights: whitening(total, rows.len())?.map(|weight| weight / unit.sqrt()),
            history: Matrix::missing(ORDER, p),
            chart: JointChart { limit, average: 1.0, ..JointChart::default() },
        }))
    }

    pub fn forget_lags(&mut self) {
        self.history = Matrix::missing(ORDER, self.history.cols());
    }

    /// The whitened residuals of the `columns` of rows that follow the history, which moves past
    /// them.
    pub fn residuals(&mut self, mut columns: Vec<Vec<f64>>) -> Matrix<'static> {
        let (n, p) = (columns[0].len(), columns.len());
        for (column, past) in columns.iter_mut().zip(self.history.columns()) {
            column.splice(..0, past.iter().copied());
        }
        let mut residuals = vec![0.0; n * p];
        residuals
            .par_chunks_mut(n.max(1))
            .zip(self.weights.data().par_chunks((ORDER + 1) * p))
            .with_min_len(columns_per_thread(n))
            .for_each(|(sums, weights)| {
                let lagged = |k: usize| &columns[k % p][k / p..];
                add_weighted(weights, &(0..weights.len()).map(lagged).collect::<Vec<_>>(), sums);
            });
        self.history = Matrix::from_fn(ORDER, p, |i, j| columns[j][n + i]);
        Matrix::new(residuals, n, p)
    }

    /// The vote on each row of the `residuals`. The chart moves past them.
    pub fn votes(&mut self, residuals: &Matrix, scoring: Scoring) -> Vec<f64> {
        let mut t_squares = vec![0.0; residuals.rows()];
        for column in residuals.columns() {
            t_squares.iter_mut().zip(column).for_each(|(sum, value)| *sum += value * value);
        }
        t_squares.into_iter().map(|t_square| self.chart.vote(t_square, scoring)).collect()
    }

    /// Learns that rows with these values of T² are normal.
    pub fn accept(&mut self, t_squares: &[f64]) {
        let growth = self.chart.growth.max(quantile(&mut usable(t_squares), 0.5) - 1.0);
        self.chart = JointChart { average: 1.0, growth, alarm_count: 0.0, ..self.chart };
    }

    /// For each signal, the part of a row's T² that a step in that signal alone could explain. The
    /// step may have come in this row or in one of the last.
    pub fn contributions(&self, residuals: &[f64]) -> Vec<f64> {
        let p = residuals.len();
        let explained = |signal: usize, rows_ago: usize| {
            let effect = |k: usize| {
                (ORDER - rows_ago..=ORDER).map(|row| self.weights.at(row * p + signal, k)).sum()
            };
            let direction: Vec<f64> = (0..p).map(effect).collect();
            dot(&direction, residuals).powi(2) / dot(&direction, &direction).max(1e-300)
        };
        let best = |j: usize| (0..=ORDER).map(|ago| explained(j, ago)).fold(0.0, f64::max);
        (0..p).map(best).collect()
    }

    pub fn into_record(self) -> Owned {
        let chart = JointChart::save([&self.chart]);
        record!("weights" => self.weights, "history" => self.history, "chart" => chart)
    }

    pub fn load(saved: &SavedJoint, row_names: &[String], signals: usize) -> Result<Joint> {
        let sized = |matrix: &Matrix, rows: usize| {
            intact([matrix.rows(), matrix.cols()] == [rows, signals], "joint")?;
            Ok(matrix.map(|value| value))
        };
        Ok(Joint {
            weights: sized(&saved.weights, (ORDER + 1) * signals)?,
            history: sized(&saved.history, ORDER)?,
            chart: JointChart::load(&saved.chart, row_names, 1)?[0],
        })
    }
}

impl JointChart {
    fn vote(&mut self, t_square: f64, scoring: Scoring) -> f64 {
        if t_square.is_nan() {
            return 0.0;
        }
        let usual = 1.0 + self.growth.max(0.0);
        let relative = t_square / usual;
        self.average += GAIN * (relative.min(CLIP * self.limit) - self.average);
        let vote = (self.average.min(CLIP * relative) - 1.0).max(0.0) / (self.limit - 1.0);
        if scoring.follow {
            self.alarm_count = count_alarm(self.alarm_count, vote > scoring.limit_factor);
            if vote < scoring.limit_factor || self.alarm_count > LASTING_ROWS {
                let clipped = t_square.min(CLIP * self.limit * usual);
                self.growth += FOLLOWING_GAIN * (clipped - 1.0 - self.growth);
            }
        }
        vote
    }
}
