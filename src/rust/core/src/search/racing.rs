//! Candidates first run on a part of the data, and those that are far behind leave the race.
//!
//! [`Rule`] decides that for every race: a grid's, which is run here on its first splits, and those
//! that R runs on a sample of a long table.

use super::blend;
use super::grid::Outcome;
use super::pooling;
use super::problem::Problem;
use crate::data::dataset::{Prediction, TargetKind};
use crate::error::Result;
use crate::runtime::Control;
use crate::typed;

/// A candidate with at least this weight in a blend stays, whatever its error.
const USEFUL_WEIGHT: f64 = 0.05;
/// Where one candidate is to win, all stay that are within this factor of the best error.
const WINNER_MARGIN: f64 = 1.3;
/// For a blend, the margin is this over the root of the rows. That is three and a half standard
/// errors of an RMSE, whose relative standard error is `1 / √(2 rows)` for normal residuals.
const BLEND_MARGIN: f64 = 2.5;

typed! {
    /// A candidate leaves if its error is beyond a margin of the best, and no blend needs it.
    pub struct Rule<'a> {
        pub race: Race,
        /// The number of rows that the errors were measured on.
        pub rows: usize,
        /// NaN for a candidate that failed. It does not leave, so that its failure is reported.
        pub errors: &'a [f64],
        /// Each candidate's weight in a blend of them, if the race is for one.
        pub weights: Option<&'a [f64]>,
        /// For each candidate, a wider margin if it will get many more rows and may yet catch up.
        pub catch_up: Option<&'a [f64]>,
    }
}

impl Rule<'_> {
    /// For each candidate that is to leave, its error over the best.
    pub fn leaving(&self) -> Vec<Option<f64>> {
        let best = self.errors.iter().copied().fold(f64::INFINITY, f64::min);
        let margin = match self.race {
            Race::None => f64::INFINITY,
            Race::ForWinner => WINNER_MARGIN,
            Race::ForBlend => 1.0 + BLEND_MARGIN / (self.rows as f64).sqrt(),
        };
        let verdict = |(k, error): (usize, &f64)| {
            let margin = self.catch_up.map_or(margin, |wider| margin.max(wider[k]));
            let is_useful = self.weights.is_some_and(|weights| weights[k] >= USEFUL_WEIGHT);
            Some(error / best).filter(|&ratio| ratio > margin && !is_useful)
        };
        self.errors.iter().enumerate().map(verdict).collect()
    }
}

/// What a race is for.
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
        // On fewer rows, the first splits cannot tell the candidates apart.
        let least_rows = match self {
            Race::None => return None,
            Race::ForWinner => 10_000,
            Race::ForBlend => 120,
        };
        let count = problem.splits.len();
        let first = (2 * count / 5).max(2);
        (problem.data.rows() > least_rows && count > 3).then(|| (count - first..count).collect())
    }

    /// For each trial that is to leave, its error over the best. It has `outcomes` in these
    /// `splits`.
    pub fn leaving(
        self,
        problem: &Problem,
        splits: &[usize],
        outcomes: &[Vec<&Outcome>],
    ) -> Result<Vec<Option<f64>>> {
        let rows = problem.tests(splits.iter().copied()).concat();
        let running: Vec<usize> = (0..outcomes.len())
            .filter(|&k| !outcomes[k].iter().any(|outcome| outcome.failed()))
            .collect();
        let held_out = |&k: &usize| {
            let mut all =
                Prediction::missing(problem.data.rows(), outcomes[k][0].predictions[0].cols());
            for (&split, outcome) in splits.iter().zip(&outcomes[k]) {
                all.set_rows(&problem.splits[split].test, &outcome.predictions[0]);
            }
            all
        };
        let candidates: Vec<Prediction> = running.iter().map(held_out).collect();
        let target = problem.data.target.take(&rows);
        let errors: Vec<f64> = candidates
            .iter()
            .map(|candidate| problem.loss.error(&target, &candidate.select_rows(&rows)))
            .collect();
        let weights = match self {
            Race::ForBlend if !running.is_empty() => Some(in_blend(problem, candidates, &rows)?),
            _ => None,
        };
        let rule = Rule {
            race: self,
            rows: rows.len(),
            errors: &errors,
            weights: weights.as_ref().map(|weights| &weights[weights.len() - running.len()..]),
            catch_up: None,
        };
        let mut leaving = vec![None; outcomes.len()];
        for (&k, ratio) in running.iter().zip(rule.leaving()) {
            leaving[k] = ratio;
        }
        Ok(leaving)
    }
}

/// The weight of each of the `candidates` in a blend on these `rows`. For classes, the weight of
/// their shares comes first.
pub fn in_blend(
    problem: &Problem,
    mut candidates: Vec<Prediction>,
    rows: &[usize],
) -> Result<Vec<f64>> {
    let target = &problem.data.target;
    if target.kind == TargetKind::Number {
        return blend::weights(problem, &candidates, rows, &Control::default());
    }
    let shares = problem.loss.start(target);
    candidates.insert(0, Prediction::from_fn(target.rows(), shares.len(), |_, k| shares[k]));
    Ok(pooling::weights(problem, &candidates, rows))
}
