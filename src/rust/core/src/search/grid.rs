//! Runs cross-validation tasks. Each is pure: its result depends on nothing but the task.

use super::problem::Problem;
use crate::data::dataset::Prediction;
use crate::data::record::{Owned, Record};
use crate::error::{Error, Result};
use crate::math::stats::thinned;
use crate::model::pipeline::{self, Pipeline};
use crate::model::recipe::{Recipe, Training};
use crate::runtime::Control;
use crate::{record, typed};
use rayon::prelude::*;
use std::cmp::Reverse;

/// The error on the training rows is measured on at most so many.
const TRAINING_ERROR_ROWS: usize = 400;

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub recipe: Recipe<'a>,
    /// A position among the problem's splits.
    pub split: usize,
    /// Whether to measure the error on the training rows too.
    pub with_training_error: bool,
    pub keeps_fit: bool,
}

typed! {
    /// What a fit leaves behind, with one element for each output of the learner. It has none if
    /// it failed, and the note then says why.
    pub struct Outcome<'a> {
        pub predictions: Vec<Prediction<'a>>,
        pub training_error: Vec<f64>,
        pub note: String,
        /// The pipeline's record, if the task keeps it.
        pub fit: Option<Record<'a>>,
    }
}

impl Outcome<'_> {
    pub fn failed(&self) -> bool {
        self.predictions.is_empty()
    }
}

impl Outcome<'static> {
    pub fn into_record(self) -> Owned {
        record!(
            "predictions" => self.predictions,
            "training_error" => self.training_error,
            "note" => self.note.as_str(),
        )
        .with_some("fit", self.fit)
    }
}

impl Task<'_> {
    pub fn cost(&self) -> u32 {
        self.recipe.method.learner.about().cost
    }
}

/// One outcome for each task, in the order given. A fit that fails does not stop the others.
pub fn run_tasks(
    problem: &Problem,
    tasks: &[Task],
    control: &Control,
) -> Result<Vec<Outcome<'static>>> {
    control.expect(tasks.len());
    let mut queue: Vec<(usize, &Task)> = tasks.iter().enumerate().collect();
    queue.sort_by_cached_key(|(_, task)| Reverse(task.cost()));
    let attempt = |(place, task): (usize, &Task)| {
        let outcome = match run(problem, task, control) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => Outcome {
                predictions: vec![],
                training_error: vec![],
                note: error.to_string(),
                fit: None,
            },
            Ok(outcome) => outcome,
        };
        control.step().map(|()| (place, outcome))
    };
    let mut done: Vec<_> = queue.into_iter().par_bridge().map(attempt).collect::<Result<_>>()?;
    done.sort_by_key(|(place, _)| *place);
    Ok(done.into_iter().map(|(_, outcome)| outcome).collect())
}

fn run(problem: &Problem, task: &Task, control: &Control) -> Result<Outcome<'static>> {
    let training = problem.training_of(task.split + 1);
    run_on(problem, task, &training, &problem.splits[task.split].test, control)
}

/// The outcome on the `test` rows.
pub fn run_on(
    problem: &Problem,
    task: &Task,
    training: &Training,
    test: &[usize],
    control: &Control,
) -> Result<Outcome<'static>> {
    let data = &problem.data;
    let record = pipeline::fit(task.recipe, data, training, control)?;
    let pipeline = Pipeline::load(task.recipe, &record, data.x.cols())?;
    let predictions = pipeline.outputs(&data.x, test, control)?;
    let used = task.recipe.rows_used(training);
    let mut training_error = Vec::new();
    if task.with_training_error {
        let rows = thinned(&used, TRAINING_ERROR_ROWS);
        let (target, fitted) =
            (data.target.take(&rows), pipeline.outputs(&data.x, &rows, control)?);
        training_error.extend(fitted.iter().map(|fitted| problem.loss.error(&target, fitted)));
    }
    let mut notes = Vec::new();
    if used.len() < training.rows.len() {
        notes.push(format!("trained on a sample of {} rows", used.len()));
    }
    let of_learner = record.record("state")?.text("note").ok();
    notes.extend(of_learner.filter(|note| !note.is_empty()).map(str::to_owned));
    drop(pipeline);
    let (note, fit) = (notes.join("; "), task.keeps_fit.then_some(record));
    Ok(Outcome { predictions, training_error, note, fit })
}
