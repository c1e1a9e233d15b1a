//! The weights of an OWA under which accepted rows score above rejected ones, by a margin. They
//! minimise a smoothed hinge loss over all pairs, and stay near the weights that they start from.

use crate::error::Result;
use crate::math::lbfgs::{Stop, minimise};
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{range, sorted};

/// As shares of the scores' range. A narrower one is used only if it leaves fewer pairs wrong.
const MARGINS: [f64; 4] = [0.05, 0.01, 1e-3, 1e-4];
/// The price of moving the weights, in pairs that tie.
const PENALTY: f64 = 0.02;

/// Each row's scores from the largest down, as a column.
fn in_order(scores: &Matrix) -> Matrix<'static> {
    let descending = |i: usize| sorted(scores.row(i)).into_iter().rev().collect::<Vec<_>>();
    Matrix::from_columns(scores.cols(), &(0..scores.rows()).map(descending).collect::<Vec<_>>())
}

/// For each of the `highs`, the loss of its pairs with all the `lows`, and how fast that falls as
/// it rises. A pair's loss is 0 for a lead of 1, 1/2 for a tie, and linear beyond.
fn hinges(highs: &[f64], lows: &[f64]) -> Vec<[f64; 2]> {
    let lows = sorted(lows.to_vec());
    let mut sums = vec![[0.0; 2]];
    for low in &lows {
        let last = sums[sums.len() - 1];
        sums.push([last[0] + low, last[1] + low * low]);
    }
    let hinge = |&high: &f64| {
        let edge = high - 1.0;
        let [from, to] = [edge, high].map(|limit| lows.partition_point(|&low| low < limit));
        let (near, far) = ((to - from) as f64, (lows.len() - to) as f64);
        let [sum, squares] = [0, 1].map(|k| sums[to][k] - sums[from][k]);
        let beyond = sums[lows.len()][0] - sums[to][0] - far * (high - 0.5);
        [(squares - 2.0 * edge * sum + near * edge * edge) / 2.0 + beyond, sum - near * edge + far]
    };
    highs.iter().map(hinge).collect()
}

pub fn weights(accepted: &Matrix, rejected: &Matrix, start: &[f64]) -> Result<Vec<f64>> {
    let (low, high) = range(&[accepted.data(), rejected.data()].concat());
    let sides = [accepted, rejected]
        .map(|side| in_order(side).map(|score| (score - low) / (high - low).max(1e-300)));
    let totals = |weights: &[f64], factor: f64| {
        [0, 1].map(|k| sides[k].columns().map(|row| factor * dot(row, weights)).collect::<Vec<_>>())
    };
    let wrong = |weights: &[f64]| -> usize {
        let [highs, lows] = totals(weights, 1.0).map(sorted);
        highs.iter().map(|&high| lows.len() - lows.partition_point(|&low| low < high)).sum()
    };
    // Squares over their sum are never negative, and sum to 1.
    let shares = |roots: &[f64]| {
        roots.iter().map(|root| root * root / dot(roots, roots)).collect::<Vec<_>>()
    };
    let mut best = start.to_vec();
    for margin in MARGINS {
        let cost = |roots: &[f64], gradient: &mut [f64]| {
            let weights = shares(roots);
            // The gradient with respect to the weights.
            let mut by_weight: Vec<f64> = weights
                .iter()
                .zip(start)
                .map(|(weight, start)| PENALTY * (weight - start))
                .collect();
            let mut value = dot(&by_weight, &by_weight) / (2.0 * PENALTY);
            let ([highs, lows], [flipped_highs, flipped_lows]) =
                (totals(&weights, 1.0 / margin), totals(&weights, -1.0 / margin));
            for (side, sign, pairs) in
                [(0, -1.0, hinges(&highs, &lows)), (1, 1.0, hinges(&flipped_lows, &flipped_highs))]
            {
                for (row, [loss, derivative]) in sides[side].columns().zip(pairs) {
                    value += loss / 2.0;
                    axpy(sign * derivative / margin, row, &mut by_weight);
                }
            }
            for (j, derivative) in gradient.iter_mut().enumerate() {
                *derivative =
                    2.0 * roots[j] * (by_weight[j] - dot(&by_weight, &weights)) / dot(roots, roots);
            }
            Ok(value)
        };
        if wrong(&best) > 0 {
            let mut roots: Vec<f64> = best.iter().map(|weight| (weight + 1e-3).sqrt()).collect();
            minimise(
                &mut roots,
                Stop { iterations: 300, window: 10, relative: 1e-7, absolute: 0.0 },
                cost,
            )?;
            if wrong(&shares(&roots)) < wrong(&best) {
                best = shares(&roots);
            }
        }
    }
    Ok(best)
}
