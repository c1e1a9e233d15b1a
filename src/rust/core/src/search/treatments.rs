//! Signs that a treatment of the table is worth a try.

use crate::data::dataset::{Prediction, Target};
use crate::loss::Loss;
use crate::loss::squared_error::SquaredError;
use crate::math::matrix::Matrix;
use crate::math::stats::{correlation, mean, median, range, sd, skewness};
use std::ops::Range;

/// A spectrum has at least so many points.
const SHORTEST_SPECTRUM: usize = 20;
/// Its neighbouring points correlate beyond the first of these at both ends, and beyond the second
/// in the median.
const END_CORRELATION: f64 = 0.8;
const USUAL_CORRELATION: f64 = 0.9;

/// Whether the target's logarithm is worth a try: it is never negative, seldom zero, skewed to the
/// right, and varies enough beside its mean for a logarithm to bend it.
pub fn is_skewed(y: &[f64]) -> bool {
    let (low, zeros) = (range(y).0, y.iter().filter(|&&value| value == 0.0).count());
    low >= 0.0 && 4 * zeros < y.len() && skewness(y) > 0.5 && sd(y) > 0.25 * mean(y)
}

/// The variance of a fit under this `loss` over that of a least-squares fit, by the sandwich
/// formula of an M-estimate. For a robust loss, it is far below 1 where the noise has heavy tails.
///
/// The noise is judged from the held-out residuals of the first of some `candidates`. Residuals
/// also have heavy tails where a part of the table is just hard to fit, and then a robust loss is
/// no help. The candidates disagree there, so each residual is divided by their disagreement.
pub fn variance_ratio(loss: &dyn Loss, target: &Target, candidates: &[Prediction]) -> f64 {
    let Some(best) = candidates.first() else { return f64::NAN };
    let scored: Vec<usize> = (0..target.rows()).filter(|&i| !best.at(i, 0).is_nan()).collect();
    let disagreement =
        |&i: &usize| sd(&candidates.iter().map(|candidate| candidate.at(i, 0)).collect::<Vec<_>>());
    let disagreements: Vec<f64> = scored.iter().map(disagreement).collect();
    let usual = median(&disagreements);
    let mut noise = target.take(&scored);
    for ((value, &i), disagreement) in
        noise.values.to_mut().iter_mut().zip(&scored).zip(disagreements)
    {
        let scale = if usual > 0.0 { libm::hypot(disagreement, usual) } else { 1.0 };
        *value = (*value - best.at(i, 0)) / scale;
    }
    let zeros = Prediction::from_fn(noise.rows(), 1, |_, _| 0.0);
    let mean_square = |loss: &dyn Loss| {
        noise.mean_of(loss.residuals(&noise, &zeros).map(|residual| residual * residual).data())
    };
    mean_square(loss) / mean_square(&SquaredError)
}

/// The longest run of columns in which each is much like the next, in its course and its scale.
pub fn find_spectrum(x: &Matrix) -> Range<usize> {
    let likeness = |j: usize| {
        let ratio = sd(x.col(j)) / sd(x.col(j + 1));
        if (0.2..5.0).contains(&ratio) { correlation(x.col(j), x.col(j + 1)) } else { 0.0 }
    };
    let links: Vec<f64> = (0..x.cols().saturating_sub(1)).map(likeness).collect();
    // Noise may drown a spectrum between its bands, so only the ends are cut back.
    let strong = |window: &[f64]| window.iter().all(|&link| link > END_CORRELATION);
    let (first, last) = (links.windows(3).position(strong), links.windows(3).rposition(strong));
    let run = first.zip(last).map_or(0..0, |(first, last)| first..last + 4);
    if run.len() >= SHORTEST_SPECTRUM && median(&links[run.start..run.end - 1]) > USUAL_CORRELATION
    {
        run
    } else {
        0..0
    }
}
