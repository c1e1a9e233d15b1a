//! A few weighted rows that stand for many.
//!
//! The rows are halved again and again. Of two with neighbouring predictions, the one stays that
//! keeps the means and the variances of the features nearest to those of all rows, as in Dwivedi
//! and Mackey, "Kernel Thinning". Last, the weights are calibrated to give those means exactly, as
//! in Deville and Särndal, "Calibration Estimators in Survey Sampling".

use crate::data::scale::{Normalisation, Scaling};
use crate::math::cholesky::solve_small;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{axpy, dot};
use crate::math::stats::{centred, order};
use crate::math::usable::filled;
use crate::typed;

/// A z-score counts up to this size in the variances, which one wild value must not rule.
const LARGEST_SCORE: f64 = 3.0;
/// Calibrating more means than one for so many rows would make the weights erratic.
const ROWS_PER_MEAN: usize = 2;
/// Keeps the calibration solvable where features repeat each other.
const RIDGE: f64 = 1e-10;

typed! {
    /// What a game's references stand for: so many `rows`, whose features have these `means`.
    pub struct Reference<'a> { pub weights: &'a [f64], pub rows: usize, pub means: &'a [f64] }
}

impl Reference<'_> {
    /// The variance that the choice of the references `x` gives to the weighted mean of a player's
    /// `values`. As far as those follow one of its `features`, the error is known from its mean.
    pub fn variance(&self, values: &[f64], x: &Matrix, features: &[usize]) -> f64 {
        let count = values.len() as f64;
        if values.len() >= self.rows {
            return 0.0;
        }
        let values = centred(values);
        let squares = dot(&values, &values);
        let of_mean = |squares: f64| {
            squares / (count - 1.0)
                * dot(self.weights, self.weights)
                * (1.0 - count / self.rows as f64)
        };
        let beside = |&feature: &usize| {
            let column = centred(x.col(feature));
            let slope = dot(&column, &values) / dot(&column, &column);
            let gap = dot(x.col(feature), self.weights) - self.means[feature];
            (squares - slope * dot(&column, &values), (slope * gap).powi(2))
        };
        let lines = features.iter().map(beside).filter(|(left, _)| !left.is_nan());
        let (left, known) = lines.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((squares, 0.0));
        of_mean(left.max(0.0)) + known
    }
}

pub struct Sample {
    pub rows: Vec<usize>,
    /// They add up to 1.
    pub weights: Vec<f64>,
}

/// At most `count` rows of `x`, whose `predictions` and `weights` are given.
pub fn condense(x: &Matrix, predictions: &[f64], weights: &[f64], count: usize) -> Sample {
    let total: f64 = weights.iter().sum();
    let weights: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
    let rows = order(predictions);
    let mut sample = Sample { weights: gather(&weights, &rows), rows };
    if x.rows() <= count {
        return sample;
    }
    let table = Matrix::new([predictions, filled(x).data()].concat(), x.rows(), 1 + x.cols());
    let scores = Scaling::fit(Normalisation::ZScore, &table).apply(&table);
    let moments = Matrix::from_fn(2 * scores.cols(), x.rows(), |k, row| {
        let score = scores.at(row, k / 2);
        if k % 2 == 0 { score } else { score.abs().min(LARGEST_SCORE).powi(2) / 2.0 }
    });
    let mut discrepancy = vec![0.0; moments.rows()];
    for halvings_left in (0..=((x.rows() - 1) / count).ilog2()).rev() {
        sample = sample.merged(count << halvings_left, &moments, &mut discrepancy);
    }
    let means: Vec<f64> = scores.columns().map(|column| dot(column, &weights)).collect();
    let scores = scores.select_rows(&sample.rows);
    let calibrated = [means.len(), 1]
        .into_iter()
        .filter(|columns| columns * ROWS_PER_MEAN <= count)
        .find_map(|columns| calibrated(&sample.weights, &scores, &means[..columns]));
    Sample { weights: calibrated.unwrap_or(sample.weights), rows: sample.rows }
}

impl Sample {
    /// Merges neighbours until `count` rows are left, which are at least half. `moments` has a
    /// column for each row, and `discrepancy` says how far their mean has strayed.
    fn merged(&self, count: usize, moments: &Matrix, discrepancy: &mut [f64]) -> Sample {
        let start = |part: usize| part * self.rows.len() / count;
        let merge = |part: usize| {
            let (a, b) = (start(part), start(part + 1) - 1);
            if a == b {
                return (self.rows[a], self.weights[a]);
            }
            let mut step = moments.col(self.rows[a]).to_vec();
            axpy(-1.0, moments.col(self.rows[b]), &mut step);
            let growth = |by: f64| 2.0 * by * dot(discrepancy, &step) + by * by * dot(&step, &step);
            let (to_a, to_b) = (self.weights[b], -self.weights[a]);
            let (kept, moved) = if growth(to_a) <= growth(to_b) { (a, to_a) } else { (b, to_b) };
            axpy(moved, &step, discrepancy);
            (self.rows[kept], self.weights[a] + self.weights[b])
        };
        let (rows, weights) = (0..count).map(merge).unzip();
        Sample { rows, weights }
    }
}

/// The nearest weights under which the first columns of `scores` have the `means`, unless one of
/// them would be negative.
fn calibrated(weights: &[f64], scores: &Matrix, means: &[f64]) -> Option<Vec<f64>> {
    let present: Vec<f64> = scores.columns().map(|column| dot(column, weights)).collect();
    let away = Matrix::from_fn(means.len(), weights.len(), |j, i| scores.at(i, j) - present[j]);
    let covariances = Matrix::from_fn(means.len(), means.len(), |j, k| {
        let product = |(row, weight): (&[f64], &f64)| weight * row[j] * row[k];
        away.columns().zip(weights).map(product).sum::<f64>() + RIDGE * f64::from(j == k)
    });
    let gaps = means.iter().zip(&present).map(|(mean, present)| mean - present).collect();
    let tilt = solve_small(covariances.into_data(), gaps)?;
    let tilted = away.columns().zip(weights).map(|(row, weight)| weight * (1.0 + dot(row, &tilt)));
    Some(tilted.collect()).filter(|weights: &Vec<f64>| weights.iter().all(|&weight| weight >= 0.0))
}
