//! How a signal usually behaves, for telling later whether it has changed.

use crate::data::record::Owned;
use crate::error::{Result, intact};
use crate::math::stats::{mean, median, sd, sorted, sorted_quantile};
use crate::math::usable::usable;
use crate::{record, typed};

/// The spread of block means needs at least this many blocks.
const LEAST_BLOCKS: usize = 8;

typed! {
    pub struct Profile<'a> {
        pub rows: usize,
        pub mean: f64,
        /// At 0%, 1%, 99% and 100%.
        pub quantiles: &'a [f64],
        /// The standard deviation of the means of 1, 2, 4, ... rows in a row. It falls slowly for
        /// a signal with a long memory, whose batches differ by nature.
        pub wander: &'a [f64],
        /// The typical change from one row to the next, and the longest stretch without any.
        pub step: f64,
        pub run: usize,
        pub distinct: usize,
    }
}

impl Profile<'_> {
    pub fn check(&self) -> Result<()> {
        intact(self.quantiles.len() == 4 && !self.wander.is_empty() && self.rows > 0, "profile")
    }

    pub fn sd(&self) -> f64 {
        self.wander[0]
    }

    /// Unlike a set point or a flag, for which a long rest is natural.
    pub fn is_continuous(&self) -> bool {
        2 * self.distinct >= self.rows.min(200)
    }

    /// The standard deviation of the mean of so many `rows`, and its degrees of freedom.
    pub fn spread_of_mean(&self, rows: usize) -> (f64, f64) {
        let (k, n) =
            ((rows.max(1).ilog2() as usize).min(self.wander.len() - 1), rows.max(1) as f64);
        // A long memory may go on past the longest block, so the spread keeps falling at its pace.
        let pace = if k > 1 {
            (libm::log2(self.wander[k - 2] / self.wander[k]) / 2.0).clamp(0.0, 0.5)
        } else {
            0.5
        };
        let spread =
            (self.wander[k] * libm::pow((1 << k) as f64 / n, pace)).max(self.sd() / n.sqrt());
        (spread * (1.0 + n / self.rows as f64).sqrt(), ((self.rows >> k).max(2) - 1) as f64)
    }
}

/// The [`Profile`] of the usable values, in the order of their rows.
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
    let moves: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let ordered = sorted(values.clone());
    record!(
        "rows" => values.len(),
        "mean" => mean(&values),
        "quantiles" => [0.0, 0.01, 0.99, 1.0].map(|p| sorted_quantile(&ordered, p)).to_vec(),
        "wander" => wander,
        "step" => median(&moves),
        "run" => values.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(1),
        "distinct" => ordered.chunk_by(|a, b| a == b).count(),
    )
}
