//! A vote by ranks.

use super::owa::by_row;
use crate::math::matrix::Matrix;
use crate::math::stats::ranks;

/// Lets the columns of `losses` vote on its rows. Each column becomes ranks, scored from 1 for the
/// least loss to 1/n for the most. A missing loss ranks last; a wholly missing column has no vote.
pub fn vote(losses: &Matrix, orness: f64) -> Vec<f64> {
    let n = losses.rows();
    let score = |column: &[f64]| -> Vec<f64> {
        let filled: Vec<f64> = column.iter().map(|v| v.min(f64::INFINITY)).collect();
        ranks(&filled).iter().map(|rank| (n as f64 + 1.0 - rank) / n as f64).collect()
    };
    let voters = losses.columns().filter(|column| column.iter().any(|v| !v.is_nan()));
    let scores = by_row(&Matrix::from_columns(n, &voters.map(score).collect::<Vec<_>>()), orness);
    // Rounding lets equal votes tie.
    scores.into_iter().map(|score| (score * 1e12).round() / 1e12).collect()
}
