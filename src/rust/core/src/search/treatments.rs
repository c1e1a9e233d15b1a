//! Signs that a treatment of the table is worth a try.

use crate::math::matrix::Matrix;
use crate::math::stats::{correlation, mean, median, range, sd, skewness};
use std::ops::Range;

const SHORTEST_SPECTRUM: usize = 20;

/// Whether the target is never negative, and skewed or spread over an order of magnitude.
pub fn is_skewed(y: &[f64]) -> bool {
    let (low, zeros) = (range(y).0, y.iter().filter(|&&own| own == 0.0).count());
    low >= 0.0 && 4 * zeros < y.len() && skewness(y) > 0.5 && sd(y) > 0.25 * mean(y)
}

/// The longest run of columns in which each is much like the next, in its course and its scale.
pub fn find_spectrum(x: &Matrix) -> Range<usize> {
    let likeness = |j: usize| {
        let ratio = sd(x.col(j)) / sd(x.col(j + 1));
        if (0.2..5.0).contains(&ratio) { correlation(x.col(j), x.col(j + 1)) } else { 0.0 }
    };
    let links: Vec<f64> = (0..x.cols().saturating_sub(1)).map(likeness).collect();
    // Noise may drown a spectrum between its bands, so only the ends are cut back.
    let strong = |own: &[f64]| own.iter().all(|&link| link > 0.8);
    let (first, last) = (links.windows(3).position(strong), links.windows(3).rposition(strong));
    let run = first.zip(last).map_or(0..0, |(first, last)| first..last + 4);
    if run.len() >= SHORTEST_SPECTRUM && median(&links[run.start..run.end - 1]) > 0.9 {
        run
    } else {
        0..0
    }
}
