//! Runs cross-validation tasks. Each is pure: its result depends on nothing but the task.

use crate::error::{Error, Result};
use crate::math::stats::rmse;
use crate::matrix::{Matrix, gather};
use crate::model::{Recipe, outputs};
use crate::runtime::Control;
use rayon::prelude::*;
use std::cmp::Reverse;

pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

pub struct Task<'a> {
    pub recipe: Recipe<'a>,
    pub split: &'a Split,
}

/// What a fit leaves behind, with one element for each output of the learner.
pub struct Outcome {
    pub predictions: Vec<Vec<f64>>,
    pub training_rmse: Vec<f64>,
    pub note: String,
}

/// One result for each task, in the order given. A fit that fails does not stop the others.
pub fn run_tasks(
    x: &Matrix,
    y: &[f64],
    tasks: &[Task],
    control: &Control,
) -> Result<Vec<Result<Outcome>>> {
    control.expect(tasks.len());
    let mut queue: Vec<(usize, &Task)> = tasks.iter().enumerate().collect();
    queue.sort_by_cached_key(|(_, task)| Reverse(task.recipe.learner.about().cost));
    let attempt = |(place, task): (usize, &Task)| match run(x, y, task, control) {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        outcome => control.step().map(|()| (place, outcome)),
    };
    let mut done: Vec<_> = queue.into_iter().par_bridge().map(attempt).collect::<Result<_>>()?;
    done.sort_by_key(|(place, _)| *place);
    Ok(done.into_iter().map(|(_, outcome)| outcome).collect())
}

fn run(x: &Matrix, y: &[f64], task: &Task, control: &Control) -> Result<Outcome> {
    let Split { train, test } = task.split;
    let model = task.recipe.fit(x, y, train, control)?;
    let used = task.recipe.rows_used(train);
    let mut predictions = outputs(&model, x, &[&test[..], &used].concat(), control)?;
    let observed = gather(y, &used);
    let training_rmse =
        predictions.iter_mut().map(|all| rmse(&observed, &all.split_off(test.len()))).collect();
    predictions.iter_mut().for_each(Vec::shrink_to_fit);
    let mut notes = Vec::new();
    if used.len() < train.len() {
        notes.push(format!("trained on a sample of {} rows", used.len()));
    }
    let own = model.record("state")?.text("note").ok();
    notes.extend(own.filter(|note| !note.is_empty()).map(str::to_owned));
    Ok(Outcome { predictions, training_rmse, note: notes.join("; ") })
}
