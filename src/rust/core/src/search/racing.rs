//! Costly trials leave after the first folds, unless they are near the best or add to a blend.

use super::blend;
use super::grid::Outcome;
use super::pooling;
use super::problem::Problem;
use crate::data::dataset::Prediction;
use crate::error::Result;
use crate::runtime::Control;

/// How a grid races.
#[derive(Clone, Copy, PartialEq)]
pub enum Race {
    None,
    /// For a single winner, on a long table alone.
    ForWinner,
    ForBlend,
}

crate::fields! {
    Race, |record, name| Ok(match record.text(name)? {
        "winner" => Race::ForWinner,
        "blend" => Race::ForBlend,
        _ => Race::None,
    });
}

impl Race {
    /// The splits that run first. Of forward ones, the last have the most rows to learn from.
    pub fn first_splits(self, problem: &Problem) -> Option<Vec<usize>> {
        let (count, least_rows) =
            (problem.splits.len(), if self == Race::ForBlend { 1_000 } else { 10_000 });
        (self != Race::None && problem.data.rows() > least_rows && count > 3)
            .then(|| (count - (2 * count / 5).max(2)..count).collect())
    }

    /// For each trial that is to leave, its error over the best. It has `outcomes` in these `splits`.
    pub fn leaving(
        self,
        problem: &Problem,
        splits: &[usize],
        outcomes: &[Vec<&Outcome>],
    ) -> Result<Vec<Option<f64>>> {
        let rows = problem.tests(splits.iter().copied()).concat();
        let running: Vec<usize> =
            (0..outcomes.len()).filter(|&k| !outcomes[k].iter().any(|own| own.failed())).collect();
        let held_out = |&k: &usize| {
            let mut all =
                Prediction::missing(problem.data.rows(), outcomes[k][0].predictions[0].cols());
            splits.iter().zip(&outcomes[k]).for_each(|(&split, own)| {
                all.set_rows(&problem.splits[split].test, &own.predictions[0])
            });
            all
        };
        let (candidates, target): (Vec<Prediction>, _) =
            (running.iter().map(held_out).collect(), problem.data.target.take(&rows));
        let errors: Vec<f64> = candidates
            .iter()
            .map(|own| problem.loss.error(&target, &own.select_rows(&rows)))
            .collect();
        let best = errors.iter().copied().fold(f64::INFINITY, f64::min);
        let (weights, margin) = match self {
            Race::ForBlend if !running.is_empty() => {
                (in_blend(problem, candidates, &rows)?, 1.0 + 1.5 / (rows.len() as f64).sqrt())
            }
            _ => (vec![0.0; running.len()], 1.3),
        };
        let mut leaving = vec![None; outcomes.len()];
        for ((&k, error), weight) in running.iter().zip(errors).zip(weights) {
            leaving[k] = Some(error / best).filter(|&ratio| ratio > margin && weight < 0.05);
        }
        Ok(leaving)
    }
}

fn in_blend(
    problem: &Problem,
    mut candidates: Vec<Prediction>,
    rows: &[usize],
) -> Result<Vec<f64>> {
    let target = &problem.data.target;
    if target.classes == 0 {
        return blend::weights(problem, &candidates, rows, &Control::default());
    }
    let shares = problem.loss.start(target);
    candidates.insert(0, Prediction::from_fn(target.rows(), target.classes, |_, k| shares[k]));
    Ok(pooling::weights(problem, &candidates, rows).split_off(1))
}
