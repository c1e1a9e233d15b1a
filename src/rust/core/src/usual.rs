//! How a signal usually behaves, for telling later whether it has changed.

use crate::math::stats::{mean, median, sd, sorted, sorted_quantile};
use crate::prepare::usable;
use crate::record;
use crate::record::Owned;

/// The spread of block means needs at least this many blocks.
const LEAST_BLOCKS: usize = 8;

/// Describes the usable values, in the order of their rows.
///
/// `wander[k]` is the standard deviation of the means of `2^k` rows in a row. It falls slowly for
/// a signal with a long memory, whose batches differ by nature. `step` is the typical change from
/// one row to the next, and `run` the longest stretch without any.
pub fn describe(values: &[f64]) -> Owned {
    let mut values = usable(values);
    if values.len() < 2 {
        values = vec![values.first().copied().unwrap_or(0.0); 2];
    }
    let (mut wander, mut blocks) = (vec![sd(&values)], values.clone());
    while blocks.len() >= 2 * LEAST_BLOCKS {
        blocks = blocks.chunks_exact(2).map(mean).collect();
        wander.push(sd(&blocks));
    }
    let steps: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let ordered = sorted(values.clone());
    record!(
        "rows" => values.len(),
        "mean" => mean(&values),
        "quantiles" => [0.0, 0.01, 0.99, 1.0].map(|p| sorted_quantile(&ordered, p)).to_vec(),
        "wander" => wander,
        "step" => median(&steps),
        "run" => values.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(1),
        "distinct" => ordered.chunk_by(|a, b| a == b).count(),
    )
}
