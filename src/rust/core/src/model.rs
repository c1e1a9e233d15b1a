//! A learner together with the columns and the normalisation that it was fitted on.

use crate::error::{Error, Result, intact};
use crate::learners::{self, Job, Learner};
use crate::matrix::{Matrix, gather};
use crate::record;
use crate::record::{Owned, Record, positions};
use crate::runtime::Control;
use crate::scale::{Normalisation, Scaling};
use crate::seed::Seed;

/// What to fit.
pub struct Recipe<'a> {
    pub learner: &'static dyn Learner,
    pub options: &'a Record<'a>,
    pub columns: Vec<usize>,
    pub normalisation: Normalisation,
    pub seed: Seed,
}

impl<'a> Recipe<'a> {
    /// Reads a task of a table with `cols` columns. Its seed depends on its learner, normalisation
    /// and split, so that all input sets meet the same luck.
    pub fn from_record(task: &'a Record<'a>, cols: usize, master: Seed) -> Result<Self> {
        let (learner, normalisation) = (task.text("learner")?, task.text("normalisation")?);
        Ok(Recipe {
            learner: learners::find(learner)?,
            options: task.record("options")?,
            columns: task.indices("columns", cols)?,
            normalisation: Normalisation::from_id(normalisation)?,
            seed: master.named(learner).named(normalisation).part(task.count("split")?),
        })
    }

    /// The training rows that the learner gets: all, or a sample if they pass its limit.
    pub fn rows_used(&self, rows: &[usize]) -> Vec<usize> {
        gather(rows, &self.seed.named("rows").sample(rows.len(), self.learner.about().row_limit))
    }

    pub fn fit(&self, x: &Matrix, y: &[f64], rows: &[usize], control: &Control) -> Result<Owned> {
        let about = self.learner.about();
        let rows = self.rows_used(rows);
        let raw = x.select(&rows, &self.columns);
        let scaling = Scaling::fit(self.normalisation, &raw);
        let (x, y) = (&scaling.apply(&raw), &gather(y, &rows));
        drop(raw);
        let job = Job { x, y, options: about.options(self.options)?, seed: self.seed, control };
        Ok(record!(
            "learner" => about.id(),
            "columns" => positions(&self.columns),
            "scaling" => scaling.into_record(),
            "state" => self.learner.fit(&job)?,
        ))
    }
}

/// Every output of a fitted model on the given rows of `x`.
pub fn outputs(
    model: &Record,
    x: &Matrix,
    rows: &[usize],
    control: &Control,
) -> Result<Vec<Vec<f64>>> {
    let columns = model.indices("columns", x.cols())?;
    intact(!columns.is_empty(), "columns")?;
    let scaling = Scaling::from_record(model.record("scaling")?, columns.len())?;
    let scaled = scaling.apply(&x.select(rows, &columns));
    let learner = learners::find(model.text("learner")?)?;
    let outputs = learner.outputs(model.record("state")?, &scaled, control)?;
    if outputs.iter().flatten().all(|value| value.is_finite()) {
        Ok(outputs)
    } else {
        Err(Error::Numeric("the predictions overflowed".into()))
    }
}

/// The weighted sum of several models, each a record with its `model`, `output` and `weight`.
pub fn predict(members: &[&Record], x: &Matrix, control: &Control) -> Result<Vec<f64>> {
    const CHUNK: usize = 32_768;
    intact(!members.is_empty(), "members")?;
    let rows: Vec<usize> = (0..x.rows()).collect();
    let mut predicted = vec![0.0; x.rows()];
    control.expect(members.len() * x.rows().div_ceil(CHUNK));
    for member in members {
        let (output, weight) = (member.count("output")?, member.real("weight")?);
        for (rows, sums) in rows.chunks(CHUNK).zip(predicted.chunks_mut(CHUNK)) {
            let outputs = outputs(member.record("model")?, x, rows, control)?;
            intact((1..=outputs.len()).contains(&output), "output")?;
            crate::math::simd::axpy(weight, &outputs[output - 1], sums);
            control.step()?;
        }
    }
    Ok(predicted)
}
