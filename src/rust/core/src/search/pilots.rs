//! Quick learners that judge a choice of inputs before the main search.

use super::grid::{Task, run_tasks};
use super::input_sets::InputSet;
use super::problem::Problem;
use crate::error::Result;
use crate::model::recipe::{Method, Recipe};
use crate::runtime::Control;
use crate::typed;
use std::collections::BTreeMap;

/// An extra step has to bring the pilots' error down to this share.
pub const WORTHWHILE: f64 = 0.98;

typed! {
    pub struct Pilots<'a> {
        pub narrow: Vec<Method<'a>>,
        /// For a set of more than `widest` columns.
        pub wide: Vec<Method<'a>>,
        pub widest: usize,
    }
}

/// The numbers of the things that are chosen.
pub type Choice = Vec<usize>;

/// Gives the error of each of some choices.
pub type Judge<'a> = dyn FnMut(&[Choice]) -> Result<Vec<f64>> + 'a;

/// The summed loss of one pilot on one set, in each split.
type Losses = Vec<f64>;

impl Pilots<'_> {
    /// The first of each kind, which is linear.
    pub fn first(&self) -> Pilots<'_> {
        Pilots {
            narrow: self.narrow[..1].to_vec(),
            wide: self.wide[..1].to_vec(),
            widest: self.widest,
        }
    }

    /// Makes a choice for the final model, and again for each split from the errors in the other
    /// splits, so that no split is scored on a choice that it helped to make. A choice's error is
    /// that of the best pilot on any of its sets. A split chooses only among what was tried for the
    /// final model.
    pub fn choose_by_split(
        &self,
        problem: &Problem,
        search: impl Fn(&mut Judge) -> Result<Choice>,
        sets_of: impl Fn(&Choice) -> Result<Vec<InputSet>>,
        control: &Control,
    ) -> Result<Vec<Choice>> {
        let mut tried: BTreeMap<Choice, Vec<Losses>> = BTreeMap::new();
        let key = |choice: &Choice| {
            let mut key = choice.clone();
            key.sort_unstable();
            key
        };
        let choose = |split: usize| {
            search(&mut |choices| {
                let new: Vec<&Choice> =
                    choices.iter().filter(|c| split == 0 && !tried.contains_key(&key(c))).collect();
                let sets: Vec<Vec<InputSet>> =
                    new.iter().map(|c| sets_of(c)).collect::<Result<_>>()?;
                tried.extend(new.into_iter().map(key).zip(self.losses(problem, &sets, control)?));
                let without = |losses: &Losses| -> f64 {
                    losses.iter().zip(1..).filter(|(_, k)| *k != split).map(|(loss, _)| loss).sum()
                };
                let error = |choice: &Choice| {
                    let totals = tried.get(&key(choice)).into_iter().flatten().map(without);
                    problem.loss.in_units(totals.fold(f64::INFINITY, f64::min))
                };
                Ok(choices.iter().map(error).collect())
            })
        };
        (0..=problem.splits.len()).map(choose).collect()
    }

    /// For each list of sets, the losses of every pilot on each of them.
    fn losses(
        &self,
        problem: &Problem,
        sets: &[Vec<InputSet>],
        control: &Control,
    ) -> Result<Vec<Vec<Losses>>> {
        let (mut tasks, mut owners) = (Vec::new(), Vec::new());
        for (owner, set) in
            sets.iter().enumerate().flat_map(|(k, listed)| listed.iter().map(move |set| (k, set)))
        {
            for method in if set.feature_set(1).columns.len() > self.widest {
                &self.wide
            } else {
                &self.narrow
            } {
                owners.push(owner);
                tasks.extend((0..problem.splits.len()).map(|split| {
                    let recipe = Recipe { method, feature_set: set.feature_set(split + 1) };
                    Task { recipe, split, with_training_error: false, keeps_fit: false }
                }));
            }
        }
        let (outcomes, mut by_list) =
            (run_tasks(problem, &tasks, control)?, vec![Vec::new(); sets.len()]);
        for (by_split, owner) in outcomes.chunks(problem.splits.len()).zip(owners) {
            if by_split.iter().all(|outcome| !outcome.failed()) {
                let losses = by_split.iter().zip(&problem.splits).map(|(outcome, split)| {
                    let target = problem.data.target.take(&split.test);
                    target.mean_of(&problem.loss.rows(&target, &outcome.predictions[0]))
                        * target.total_weight()
                });
                by_list[owner].push(losses.collect());
            }
        }
        Ok(by_list)
    }
}
