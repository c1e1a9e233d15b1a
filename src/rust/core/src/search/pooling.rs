//! The blend of classifiers: a [`pool`] that is fitted to their out-of-fold probabilities.

use super::blend::Blend;
use super::problem::Problem;
use crate::data::dataset::Prediction;
use crate::engines::pool;
use crate::error::Result;
use crate::math::stats::{all, thinned};
use crate::runtime::Control;

/// On the weights' squares, which favours averaging, and on their sum, which drops the idle.
const PENALTIES: [f64; 2] = [3.0, 0.3];
const MOST_CELLS: usize = 200_000;

/// The weights of the `candidates`, from these `rows`.
pub fn weights(problem: &Problem, candidates: &[Prediction], rows: &[usize]) -> Vec<f64> {
    let rows = thinned(rows, MOST_CELLS / problem.data.target.kind.width());
    let logs: Vec<_> =
        candidates.iter().map(|candidate| pool::logs(&candidate.select_rows(&rows))).collect();
    pool::fit(&logs, &problem.data.target.take(&rows), PENALTIES)
}

pub fn pool(problem: &Problem, candidates: &[Prediction], control: &Control) -> Result<Blend> {
    let splits: Vec<usize> = problem.scored().collect();
    let from = |k: usize| {
        splits.get(k).map_or(all(problem.splits.len()), |&split| problem.informing(split))
    };
    let mut fitted = control.each(splits.len() + 1, |k| {
        Ok(weights(problem, candidates, &problem.tests(from(k)).concat()))
    })?;
    let mut held_out = Prediction::missing(problem.data.rows(), candidates[0].cols());
    for (&split, weights) in splits.iter().zip(&fitted) {
        let rows = &problem.splits[split].test;
        let logs: Vec<_> =
            candidates.iter().map(|candidate| pool::logs(&candidate.select_rows(rows))).collect();
        held_out.set_rows(rows, &pool::combine(&logs, weights));
    }
    Ok(Blend { weights: fitted.remove(splits.len()), held_out })
}
