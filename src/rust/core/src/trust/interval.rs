//! Conformal intervals and chances. A score is a held-out error over its row's scale. A new row's
//! score is one more among them, so its rank is uniform.

use crate::math::simd::dot;
use crate::math::stats::{centred, quantile, sorted, thinned};
use crate::typed;

/// The two ends differ only if so many scores lie beyond each.
const LEAST_IN_TAIL: f64 = 5.0;
/// Beyond the scores, a chance fades by a factor of e in this share of their range.
const TAIL_LENGTH: f64 = 0.1;

/// Scores are widened so that an interval of this level holds, but at most by this factor.
const USUAL_LEVEL: f64 = 0.9;
const MOST_WIDENING: f64 = 2.0;
const MOST_SCORES: usize = 8_000;

typed! {
    pub struct Scores<'a> {
        pub values: &'a [f64],
        /// Whether an error is taken to be as likely on either side.
        pub symmetric: bool,
    }
}

/// How many successive `values` are worth one independent value: their integrated autocorrelation
/// time, summed for as long as the autocorrelation is positive.
pub fn memory_of(values: &[f64]) -> f64 {
    let values = centred(values);
    let variance = dot(&values, &values);
    let autocorrelations = (1..values.len() / 2).map(|lag| dot(&values[lag..], &values) / variance);
    1.0 + 2.0 * autocorrelations.take_while(|&correlation| correlation > 0.0).sum::<f64>()
}

/// The factor by which the `scores` of a series must grow to hold on later rows.
///
/// Beyond a quantile of `n` independent scores, a new one lies more often than they do, by about
/// one in `n + 1`. Successive errors of a series are alike, so there `n` is much less than their
/// number.
pub fn widening(scores: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = thinned(scores, MOST_SCORES).into_iter().map(f64::abs).collect();
    let usual_end = quantile(&mut sizes.clone(), USUAL_LEVEL);
    let is_beyond: Vec<f64> = sizes.iter().map(|&size| f64::from(size > usual_end)).collect();
    // The intervals already allow for one score more than there are.
    let added_share = (memory_of(&is_beyond) - 1.0) / sizes.len() as f64;
    let end = quantile(&mut sizes, (USUAL_LEVEL * (1.0 + added_share)).min(1.0));
    if usual_end > 0.0 { (end / usual_end).min(MOST_WIDENING) } else { 1.0 }
}

/// The value that a new one stays below with `probability`; infinite if there are too few.
fn upper_limit(mut values: Vec<f64>, probability: f64) -> f64 {
    let rank = (((values.len() + 1) as f64 * probability - 1e-9).ceil() as usize).max(1);
    if rank > values.len() {
        f64::INFINITY
    } else {
        *values.select_nth_unstable_by(rank - 1, f64::total_cmp).1
    }
}

impl Scores<'_> {
    /// The scores between which a new one lies with probability `level`. They include 0.
    pub fn ends(&self, level: f64) -> [f64; 2] {
        let limit = |turn: fn(f64) -> f64, probability: f64| {
            upper_limit(self.values.iter().map(|&score| turn(score)).collect(), probability)
                .max(0.0)
        };
        let each_side = (1.0 + level) / 2.0;
        if self.symmetric || (1.0 - each_side) * (self.values.len() as f64) < LEAST_IN_TAIL {
            let width = limit(f64::abs, level);
            [-width, width]
        } else {
            [-limit(|score| -score, each_side), limit(|score| score, each_side)]
        }
    }

    /// The scores in order, and the length over which the chance of one beyond them fades.
    fn sorted(&self) -> (Vec<f64>, f64) {
        let mirrored = self.values.iter().filter(|_| self.symmetric).map(|score| -score);
        let scores = sorted(self.values.iter().copied().chain(mirrored).collect());
        let tail_length = (scores[scores.len() - 1] - scores[0]).max(1e-300) * TAIL_LENGTH;
        (scores, tail_length)
    }

    /// The inverse of [`Self::below`].
    pub fn quantiles(&self, probabilities: &[f64]) -> Vec<f64> {
        let (scores, tail_length) = self.sorted();
        let n = scores.len();
        let score = |rank: f64| match rank as usize {
            0 => scores[0] + tail_length * libm::log(rank),
            k if k >= n => scores[n - 1] - tail_length * libm::log((n + 1) as f64 - rank),
            k => scores[k - 1] + rank.fract() * (scores[k] - scores[k - 1]),
        };
        probabilities.iter().map(|probability| score(probability * (n + 1) as f64)).collect()
    }

    /// For each of the `limits`, the probability that a new score is at most that.
    pub fn below(&self, limits: &[f64]) -> Vec<f64> {
        let (scores, tail_length) = self.sorted();
        let n = scores.len();
        let rank = |&limit: &f64| match scores.partition_point(|&score| score <= limit) {
            _ if limit.is_nan() => f64::NAN,
            // Beyond all scores, the last share fades away.
            0 => libm::exp((limit - scores[0]) / tail_length),
            k if k == n => (n + 1) as f64 - libm::exp((scores[n - 1] - limit) / tail_length),
            k => k as f64 + (limit - scores[k - 1]) / (scores[k] - scores[k - 1]),
        };
        limits.iter().map(|limit| rank(limit) / (n + 1) as f64).collect()
    }
}
