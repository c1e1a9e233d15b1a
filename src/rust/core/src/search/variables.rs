//! How to vary a model's numeric variables: which move together, and over what values.

use crate::math::fences::Fences;
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::{all, centred, range, ranks, sorted, sorted_quantile, thinned};
use crate::math::usable::{filled, usable};

/// Columns whose ranks correlate beyond this are near-copies.
const ALIKE: f64 = 0.98;
const GRID: usize = 20;

/// The first column that a column nearly copies, which may be itself.
pub struct Twin {
    pub first: usize,
    /// Whether it falls as that one rises.
    pub falls: bool,
}

pub fn twins(x: &Matrix) -> Vec<Twin> {
    let sample = x.select_rows(&thinned(&all(x.rows()), 300));
    let x = filled(&sample);
    // Ranks keep one wild row from making twins.
    let scores: Vec<Vec<f64>> = x.columns().map(|column| centred(&ranks(column))).collect();
    let lengths: Vec<f64> = scores.iter().map(|ranks| dot(ranks, ranks).sqrt()).collect();
    let mut firsts: Vec<usize> = Vec::new();
    let twin = |j: usize| {
        let is_alike =
            |&&k: &&usize| dot(&scores[j], &scores[k]).abs() > ALIKE * lengths[j] * lengths[k];
        let Some(&first) = firsts.iter().find(is_alike).filter(|_| x.rows() >= 10) else {
            firsts.push(j);
            return Twin { first: j, falls: false };
        };
        Twin { first, falls: dot(&scores[j], &scores[first]) < 0.0 }
    };
    (0..x.cols()).map(twin).collect()
}

/// The column's values if they are few, or else even steps across its bulk.
pub fn grid(column: &[f64]) -> Vec<f64> {
    let values = sorted(usable(column));
    let mut levels = values.clone();
    levels.dedup();
    if levels.len() <= GRID {
        return if levels.is_empty() { vec![0.0] } else { levels };
    }
    let (fences, ends) =
        (Fences::fit(&values, 3.0), [0.01, 0.99].map(|p| sorted_quantile(&values, p)));
    levels.retain(|&value| fences.hold(value) && (ends[0]..=ends[1]).contains(&value));
    let (lo, hi) = range(&levels);
    (0..GRID).map(|k| lo + (hi - lo) * k as f64 / (GRID - 1) as f64).collect()
}
