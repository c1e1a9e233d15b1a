use super::seed;
use rayon::prelude::*;
use selfx_core::clean::Cleaning;
use selfx_core::error::Result;
use selfx_core::grid::{self, Outcome, Split, Task};
use selfx_core::learners::{ALL, Entry, Learner, Setting};
use selfx_core::matrix::{Matrix, gather};
use selfx_core::model::{self, Recipe};
use selfx_core::record::{Owned, Record};
use selfx_core::runtime::Control;
use selfx_core::{blend, importance, metrics, record};

pub fn learners(_: &Record, _: &Control) -> Result<Owned> {
    let entry = |e: &Entry| record!("id" => e.id, "label" => e.label, "output" => e.output + 1);
    let setting = |s: &Setting| record!("name" => s.name, "default" => s.default, "min" => s.min, "max" => s.max);
    let describe = |learner: &&dyn Learner| {
        let about = learner.about();
        record!(
            "id" => about.id(),
            "switch" => about.family.switch,
            "family" => about.family.label,
            "in_paper" => about.family.in_paper,
            "uses_scale" => about.uses_scale,
        "cost" => about.cost as usize,
            "entries" => about.entries.iter().map(entry).collect::<Vec<_>>(),
            "settings" => about.settings.iter().map(setting).collect::<Vec<_>>(),
        )
    };
    Ok(record!("learners" => ALL.iter().map(describe).collect::<Vec<_>>()))
}

fn splits(args: &Record, rows: usize) -> Result<Vec<Split>> {
    let split = |split: &Record| {
        Ok(Split { train: split.indices("train", rows)?, test: split.indices("test", rows)? })
    };
    args.records("splits")?.into_iter().map(split).collect()
}

pub fn run_tasks(args: &Record, control: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let splits = splits(args, x.rows())?;
    let mut tasks = Vec::new();
    for task in args.records("tasks")? {
        let split = &splits[task.indices("split", splits.len())?[0]];
        tasks.push(Task { recipe: Recipe::from_record(task, x.cols(), seed(args)?)?, split });
    }
    let pack = |(result, task): (Result<Outcome>, &Task)| match result {
        Ok(outcome) => record!(
            "predictions" => Matrix::from_columns(task.split.test.len(), &outcome.predictions),
            "training_rmse" => outcome.training_rmse,
            "note" => outcome.note.as_str(),
        ),
        Err(error) => record!("error" => error.to_string().as_str()),
    };
    let results = grid::run_tasks(x, y, &tasks, control)?;
    Ok(record!("results" => results.into_iter().zip(&tasks).map(pack).collect::<Vec<_>>()))
}

/// Scores each column of out-of-fold `predictions`.
pub fn score(args: &Record, _: &Control) -> Result<Owned> {
    let (y, predictions) = (args.reals("y")?, args.matrix("predictions")?);
    let tests: Vec<Vec<usize>> = splits(args, y.len())?.into_iter().map(|s| s.test).collect();
    let pooled = args.flag("pooled")?;
    let one = |candidate: usize| {
        let scores = metrics::score(y, predictions.col(candidate), &tests);
        record!(
            "overall" => if pooled { scores.pooled } else { scores.overall }.to_vec(),
            "by_fold" => Matrix::from_fn(tests.len(), 6, |fold, metric| scores.by_fold[fold][metric]),
            "rmse_se" => scores.rmse_standard_error,
        )
    };
    Ok(record!("scores" => (0..predictions.cols()).into_par_iter().map(one).collect::<Vec<_>>()))
}

/// Fits each task on the same `rows`.
pub fn fit(args: &Record, control: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let (rows, tasks) = (args.indices("rows", x.rows())?, args.records("tasks")?);
    control.expect(tasks.len());
    let one = |task: &Record| {
        let model = Recipe::from_record(task, x.cols(), seed(args)?)?.fit(x, y, &rows, control)?;
        control.step().map(|()| model)
    };
    Ok(record!("models" => tasks.into_par_iter().map(one).collect::<Result<Vec<_>>>()?))
}

pub fn predict(args: &Record, control: &Control) -> Result<Owned> {
    Ok(record!("value" => model::predict(&args.records("members")?, args.matrix("x")?, control)?))
}

/// The columns of one `task` on its training `rows`, as its learner would get them.
pub fn cleaned(args: &Record, _: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let (rows, recipe) = (
        args.indices("rows", x.rows())?,
        Recipe::from_record(args.record("task")?, x.cols(), seed(args)?)?,
    );
    let (raw, y) = (x.select(&rows, &recipe.columns), gather(args.reals("y")?, &rows));
    Ok(
        record!("x" => Cleaning::fit(&raw, &y, &recipe.wishes.unwrap_or_default(), recipe.rows_depend).1),
    )
}

pub fn blend(args: &Record, control: &Control) -> Result<Owned> {
    let (y, predictions) = (args.reals("y")?, args.matrix("predictions")?);
    let tests: Vec<Vec<usize>> = splits(args, y.len())?.into_iter().map(|s| s.test).collect();
    let forward = args.flag("forward")?;
    let found = blend::choose(y, predictions, &tests, args.count("steps")?, forward, control)?;
    Ok(record!("weights" => found.weights, "held_out" => found.held_out))
}

pub fn shuffle(args: &Record, control: &Control) -> Result<Owned> {
    let (x, members) = (args.matrix("x")?, args.records("members")?);
    let mut patches = Vec::new();
    for patch in args.records("patches")? {
        let (columns, values) = (patch.indices("columns", x.cols())?, patch.matrix("values")?);
        patches.push(importance::Patch { columns, values });
    }
    let rows = (x, args.finite("y", x.rows())?);
    Ok(record!("squares" => importance::patched_errors(&members, rows, &patches, control)?))
}
