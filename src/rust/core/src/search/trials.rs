//! A trial is a method on an input set, in every split. Its tasks run here or, in rounds,
//! elsewhere.

use super::grid::{Outcome, Task, run_tasks};
use super::input_sets::InputSet;
use super::problem::Problem;
use super::racing::Race;
use crate::data::dataset::Prediction;
use crate::data::record::{Owned, Record};
use crate::data::typed::Index;
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::mean;
use crate::metrics::scores::Scores;
use crate::model::recipe::{Method, Recipe};
use crate::runtime::Control;
use crate::typed;
use rayon::prelude::*;
use std::cmp::Reverse;

/// A learner of at most this cost never leaves a race, since that would save nothing.
const CHEAP: u32 = 5;

typed! {
    pub struct Trial<'a> {
        pub method: Method<'a>,
        pub set: Index,
    }

    /// The outcome of a task that ran elsewhere.
    pub struct Done<'a> {
        pub task: Index,
        pub outcome: Outcome<'a>,
    }
}

/// One output of a trial, on the rows that it did not train on.
pub struct HeldOut {
    pub predictions: Prediction<'static>,
    pub scores: Scores,
    pub training_error: f64,
    /// See [`crate::model::pipeline::Member`]. The predictions have it already.
    pub gain: f64,
}

impl HeldOut {
    pub fn new(
        problem: &Problem,
        recipe: Recipe,
        predictions: &Prediction,
        training_error: f64,
    ) -> HeldOut {
        let gain = if recipe.feature_set.logged == Some(true) {
            problem.gain_of(predictions)
        } else {
            1.0
        };
        let predictions = predictions.map(|value| gain * value);
        HeldOut { scores: problem.score(&predictions), predictions, training_error, gain }
    }
}

pub enum Verdict {
    Scored {
        outputs: Vec<HeldOut>,
        note: String,
        /// The pipelines that its tasks have kept.
        fits: Vec<Owned>,
    },
    Failed(String),
    /// It left the race, with this many times the best error.
    Behind(f64),
}

pub enum Progress {
    /// These tasks have to run first. The longest lead.
    Wanted(Vec<usize>),
    Finished(Vec<Verdict>),
}

/// Whose fits in the splits are handed back with the verdicts.
#[derive(Clone, Copy, PartialEq)]
pub enum KeptFits {
    None,
    /// Those that could be averaged with the final model's.
    Averaged,
    All,
}

crate::fields! {
    KeptFits, |record, name| Ok(match record.text(name)? {
        "averaged" => KeptFits::Averaged,
        "all" => KeptFits::All,
        _ => KeptFits::None,
    });
}

pub struct Grid<'a> {
    problem: &'a Problem<'a>,
    /// Each is listed once, however many trials need it.
    pub tasks: Vec<Task<'a>>,
    of_trial: Vec<Vec<usize>>,
    outcomes: Vec<Option<Outcome<'a>>>,
    race: Race,
}

impl<'a> Grid<'a> {
    pub fn new(
        problem: &'a Problem,
        sets: &'a [InputSet],
        trials: &'a [Trial],
        race: Race,
        kept_fits: KeptFits,
    ) -> Self {
        let (mut tasks, mut of_trial): (Vec<Task>, Vec<Vec<usize>>) = (Vec::new(), Vec::new());
        for (place, trial) in trials.iter().enumerate() {
            let alike: Vec<usize> =
                (0..place).filter(|&k| trials[k].method == trial.method).collect();
            let number = |split: usize| {
                let feature_set = sets[trial.set.0].feature_set(split + 1);
                let is_averaged = trial.method.learner.about().is_averaged
                    && feature_set == sets[trial.set.0].feature_set(0);
                let keeps_fit =
                    kept_fits == KeptFits::All || (kept_fits == KeptFits::Averaged && is_averaged);
                let mut earlier = alike.iter().map(|&k| of_trial[k][split]);
                earlier
                    .find(|&task| {
                        tasks[task].recipe.feature_set == feature_set
                            && tasks[task].keeps_fit == keeps_fit
                    })
                    .unwrap_or_else(|| {
                        let recipe = Recipe { method: &trial.method, feature_set };
                        tasks.push(Task { recipe, split, with_training_error: true, keeps_fit });
                        tasks.len() - 1
                    })
            };
            let numbers = (0..problem.splits.len()).map(number).collect();
            of_trial.push(numbers);
        }
        let outcomes = tasks.iter().map(|_| None).collect();
        Grid { problem, tasks, of_trial, outcomes, race }
    }

    pub fn enter(&mut self, task: usize, outcome: Outcome<'a>) {
        self.outcomes[task] = Some(outcome);
    }

    /// Runs all that is left on this machine's threads.
    pub fn run(&mut self, control: &Control) -> Result<Vec<Verdict>> {
        loop {
            match self.progress()? {
                Progress::Finished(verdicts) => return Ok(verdicts),
                Progress::Wanted(numbers) => {
                    let outcomes =
                        run_tasks(self.problem, &gather(&self.tasks, &numbers), control)?;
                    numbers
                        .into_iter()
                        .zip(outcomes)
                        .for_each(|(task, outcome)| self.enter(task, outcome));
                }
            }
        }
    }

    pub fn progress(&self) -> Result<Progress> {
        let mut behind = vec![None; self.of_trial.len()];
        if let Some(splits) = self.race.first_splits(self.problem) {
            let first: Vec<Vec<usize>> =
                self.of_trial.iter().map(|tasks| gather(tasks, &splits)).collect();
            if let Some(wanted) = self.wanted(first.concat()) {
                return Ok(wanted);
            }
            let outcomes: Vec<Vec<_>> = first
                .iter()
                .map(|tasks| tasks.iter().map(|&task| self.outcome(task)).collect())
                .collect();
            let factors =
                self.race.leaving(self.problem, &splits, &outcomes)?.into_iter().zip(&first);
            behind = factors
                .map(|(factor, tasks)| factor.filter(|_| self.tasks[tasks[0]].cost() > CHEAP))
                .collect();
        }
        let running = self.of_trial.iter().zip(&behind).filter(|(_, behind)| behind.is_none());
        Ok(self.wanted(running.flat_map(|(tasks, _)| tasks.clone()).collect()).unwrap_or_else(
            || {
                let verdict = |(tasks, behind): (&Vec<usize>, Option<f64>)| {
                    behind.map_or_else(|| self.joined(tasks), Verdict::Behind)
                };
                Progress::Finished(self.of_trial.par_iter().zip(behind).map(verdict).collect())
            },
        ))
    }

    fn wanted(&self, mut numbers: Vec<usize>) -> Option<Progress> {
        numbers.retain(|&task| self.outcomes[task].is_none());
        numbers.sort_by_cached_key(|&task| (Reverse(self.tasks[task].cost()), task));
        numbers.dedup();
        (!numbers.is_empty()).then_some(Progress::Wanted(numbers))
    }

    fn outcome(&self, task: usize) -> &Outcome<'a> {
        self.outcomes[task].as_ref().expect("a task that has run")
    }

    fn joined(&self, tasks: &[usize]) -> Verdict {
        let outcomes: Vec<&Outcome> = tasks.iter().map(|&task| self.outcome(task)).collect();
        if let Some(failure) = outcomes.iter().find(|outcome| outcome.failed()) {
            return Verdict::Failed(failure.note.clone());
        }
        let held_out = |output: usize| {
            let width = outcomes[0].predictions[output].cols();
            let mut predictions = Prediction::missing(self.problem.data.rows(), width);
            for (outcome, split) in outcomes.iter().zip(&self.problem.splits) {
                predictions.set_rows(&split.test, &outcome.predictions[output]);
            }
            let errors: Vec<f64> =
                outcomes.iter().map(|outcome| outcome.training_error[output]).collect();
            HeldOut::new(self.problem, self.tasks[tasks[0]].recipe, &predictions, mean(&errors))
        };
        let mut notes: Vec<&str> = Vec::new();
        for note in outcomes.iter().flat_map(|outcome| outcome.note.split_terminator("; ")) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        let outputs = (0..outcomes[0].predictions.len()).map(held_out).collect();
        let fits = outcomes.iter().flat_map(|outcome| &outcome.fit).map(Record::to_owned_record);
        Verdict::Scored { outputs, note: notes.join("; "), fits: fits.collect() }
    }
}
