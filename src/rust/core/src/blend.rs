//! A weighted average of candidates, chosen on their out-of-fold predictions as in Caruana,
//! Niculescu-Mizil, Crew and Ksikes, "Ensemble Selection from Libraries of Models".

use crate::error::Result;
use crate::math::eigen::cross_product;
use crate::math::simd::{argmax, axpy, dot};
use crate::math::stats::{order, quantile};
use crate::matrix::Matrix;
use crate::runtime::Control;
use ndarray::Array2;

pub struct Blend {
    pub weights: Vec<f64>,
    /// Each row's prediction under weights that were chosen without its fold. These, and not the
    /// final weights, show the error to expect.
    pub held_out: Vec<f64>,
}

/// Adds, `steps` times, the candidate that lowers the squared error most. One step picks the best
/// single candidate. `products` holds the products of the candidates' errors.
fn greedy(products: &Array2<f64>, steps: usize) -> Vec<f64> {
    let k = products.nrows();
    let (mut counts, mut shared, mut total) = (vec![0.0; k], vec![0.0; k], 0.0);
    let mut best = (f64::INFINITY, vec![1.0 / k as f64; k]);
    for step in 1..=steps {
        let gains: Vec<f64> =
            (0..k).map(|j| -(total + 2.0 * shared[j] + products[[j, j]])).collect();
        let (chosen, gain) = argmax(&gains);
        total = -gain;
        counts[chosen] += 1.0;
        axpy(1.0, &products.row(chosen).to_vec(), &mut shared);
        // A longer blend has to earn its keep.
        let error = total / (step * step) as f64;
        if error < best.0 * (1.0 - 1e-4) {
            best = (error, counts.iter().map(|count| count / step as f64).collect());
        }
    }
    best.1
}

/// A factor for each row's errors. The `2√n` rows that the best candidates miss most count no more
/// than the next, or a handful of them would decide the blend of a small table.
fn row_factors(y: &[f64], predictions: &Matrix, rows: &[usize]) -> Vec<f64> {
    let miss = |row: usize, j: usize| (predictions.at(row, j) - y[row]).abs();
    let totals: Vec<f64> =
        (0..predictions.cols()).map(|j| rows.iter().map(|&row| miss(row, j)).sum()).collect();
    let best = order(&totals);
    let size = |row: usize| best.iter().take(4).map(|&j| miss(row, j).powi(2)).sum::<f64>().sqrt();
    let share = (2.0 / (rows.len() as f64).sqrt()).min(0.25);
    let cap = quantile(&mut rows.iter().map(|&row| size(row)).collect::<Vec<_>>(), 1.0 - share);
    (0..y.len())
        .map(|row| if size(row) > cap && cap > 0.0 { cap / size(row) } else { 1.0 })
        .collect()
}

/// With `forward`, a fold's weights come from earlier folds only, and the first is not predicted.
pub fn choose(
    y: &[f64],
    predictions: &Matrix,
    tests: &[Vec<usize>],
    steps: usize,
    forward: bool,
    control: &Control,
) -> Result<Blend> {
    let k = predictions.cols();
    let factors = row_factors(y, predictions, &tests.concat());
    let products = |rows: &Vec<usize>| {
        let error = |row: usize, j: usize| factors[row] * (predictions.at(row, j) - y[row]);
        let errors = Matrix::from_fn(rows.len(), k, |i, j| error(rows[i], j));
        cross_product(errors.view(), control)
    };
    let by_fold: Vec<Array2<f64>> = tests.iter().map(products).collect::<Result<_>>()?;
    let over = |used: &dyn Fn(usize) -> bool| {
        let folds = by_fold.iter().enumerate().filter(|(fold, _)| used(*fold));
        greedy(&folds.fold(Array2::zeros((k, k)), |sum, (_, products)| sum + products), steps)
    };
    let mut held_out = vec![f64::NAN; y.len()];
    for (fold, rows) in tests.iter().enumerate().skip(usize::from(forward)) {
        let weights = over(&|other| other < fold || (other > fold && !forward));
        rows.iter().for_each(|&row| held_out[row] = dot(&predictions.row(row), &weights));
    }
    Ok(Blend { weights: over(&|_| true), held_out })
}
