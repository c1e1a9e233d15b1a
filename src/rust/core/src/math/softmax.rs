//! From scores to probabilities, a row each.

use super::matrix::Matrix;
use super::simd::{Ordered, axpy, exp_scaled};

pub fn softmax(mut scores: Matrix<'static>) -> Matrix<'static> {
    let (mut largest, mut totals) =
        (vec![f64::NEG_INFINITY; scores.rows()], vec![0.0; scores.rows()]);
    for column in scores.columns() {
        largest.iter_mut().zip(column).for_each(|(most, &score)| *most = score.larger(*most));
    }
    for k in 0..scores.cols() {
        axpy(-1.0, &largest, scores.col_mut(k));
        exp_scaled(1.0, scores.col_mut(k));
        axpy(1.0, scores.col(k), &mut totals);
    }
    for k in 0..scores.cols() {
        scores.col_mut(k).iter_mut().zip(&totals).for_each(|(odds, total)| *odds /= total);
    }
    scores
}
