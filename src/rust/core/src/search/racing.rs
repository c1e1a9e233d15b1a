//! On a long table, costly trials that are far behind in two folds leave.

use super::grid::Outcome;
use super::problem::Problem;

/// A shorter table is not worth the risk.
pub const LEAST_ROWS: usize = 10_000;
/// A trial leaves if its error is this many times the best, in both folds.
const BEHIND: f64 = 1.3;

/// The splits that run first, if the trials are to race. Of forward ones, the last have the most
/// rows to learn from.
pub fn first_splits(problem: &Problem) -> Option<[usize; 2]> {
    let count = problem.splits.len();
    (problem.data.rows() > LEAST_ROWS && count > 2).then(|| [count - 2, count - 1])
}

/// For each trial that is far behind in both `splits`, by what factor.
pub fn far_behind(
    problem: &Problem,
    splits: [usize; 2],
    outcomes: &[[&Outcome; 2]],
) -> Vec<Option<f64>> {
    let ratios = [0, 1].map(|k| {
        let target = problem.data.target.take(&problem.splits[splits[k]].test);
        let error = |own: &[&Outcome; 2]| {
            own[k]
                .predictions
                .iter()
                .map(|p| problem.loss.error(&target, p))
                .fold(f64::NAN, f64::min)
        };
        let errors: Vec<f64> = outcomes.iter().map(error).collect();
        let best = errors.iter().copied().fold(f64::INFINITY, f64::min);
        errors.into_iter().map(|error| error / best).collect::<Vec<_>>()
    });
    let factor = |(&a, &b): (&f64, &f64)| (a > BEHIND && b > BEHIND).then(|| a.min(b));
    ratios[0].iter().zip(&ratios[1]).map(factor).collect()
}
