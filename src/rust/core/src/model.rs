//! A learner together with the columns, cleaning and normalisation that it was fitted on.

use crate::changes::Changes;
use crate::clean::{Cleaning, Wish};
use crate::error::{Error, Result, intact};
use crate::learners::{self, Job, Learner};
use crate::math::least_squares::Plane;
use crate::math::path;
use crate::math::simd::axpy;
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
    /// For a table with gaps or categories, what to do with each of the columns.
    pub wishes: Option<Vec<Wish>>,
    /// In positions among `columns`.
    pub changes: Option<Changes>,
    /// Whether the learner is to fit what a ridge regression leaves.
    pub detrend: bool,
    pub rows_depend: bool,
    pub row_limit: usize,
}

impl<'a> Recipe<'a> {
    /// Reads a task of a table with `cols` columns. Its seed depends on its learner, normalisation
    /// and split, so that all input sets meet the same luck.
    pub fn from_record(task: &'a Record<'a>, cols: usize, master: Seed) -> Result<Self> {
        let (learner, normalisation) = (task.text("learner")?, task.text("normalisation")?);
        let (learner_id, learner) = (learner, learners::find(learner)?);
        let columns = task.indices("columns", cols)?;
        let wishes = |cleaning: &Record| -> Result<Vec<Wish>> {
            let (fenced, coded) =
                (cleaning.indices("fenced", cols)?, cleaning.indices("coded", cols)?);
            let warp = cleaning.flag("warp")?;
            Ok(columns
                .iter()
                .map(|j| Wish { fence: fenced.contains(j), warp, coded: coded.contains(j) })
                .collect())
        };
        Ok(Recipe {
            learner,
            options: task.record("options")?,
            normalisation: Normalisation::from_id(normalisation)?,
            seed: master.named(learner_id).named(normalisation).part(task.count("split")?),
            wishes: task.record("cleaning").ok().map(wishes).transpose()?,
            changes: optional_changes(task, columns.len())?,
            detrend: task.flag("detrend").unwrap_or(false),
            rows_depend: task.flag("rows_depend").unwrap_or(false),
            row_limit: learner.about().row_limit.min(task.count("row_limit").unwrap_or(usize::MAX)),
            columns,
        })
    }

    /// The training rows that the learner gets: all, or a sample if they pass its limit.
    pub fn rows_used(&self, rows: &[usize]) -> Vec<usize> {
        gather(rows, &self.seed.named("rows").sample(rows.len(), self.row_limit))
    }

    pub fn fit(&self, x: &Matrix, y: &[f64], rows: &[usize], control: &Control) -> Result<Owned> {
        let about = self.learner.about();
        let rows = self.rows_used(rows);
        let (mut x, mut y) = (x.select(&rows, &self.columns), gather(y, &rows));
        let mut model = record!("learner" => about.id(), "columns" => positions(&self.columns));
        if let Some(wishes) = &self.wishes {
            let cleaning;
            (cleaning, x) = Cleaning::fit(&x, &y, wishes, self.rows_depend);
            model = model.with("cleaning", cleaning.into_record());
        }
        if let Some(changes) = &self.changes {
            let start;
            (x, start) = changes.apply(&x);
            axpy(-1.0, &start, &mut y);
            model = model.with("changes", changes.to_record());
        }
        let scaling = Scaling::fit(self.normalisation, &x);
        x = scaling.apply(&x);
        if self.detrend {
            let trend = path::ridge(&x, &y, None, control)?;
            y = trend.residuals(&x, &y);
            model = model.with("trend", trend.into_record());
        }
        let (options, rows_depend) = (about.options(self.options)?, self.rows_depend);
        let state = self.learner.fit(&Job {
            x: &x,
            y: &y,
            options,
            seed: self.seed,
            rows_depend,
            control,
        })?;
        Ok(model.with("scaling", scaling.into_record()).with("state", state))
    }
}

fn optional_changes(record: &Record, cols: usize) -> Result<Option<Changes>> {
    record.get("changes").map(|_| Changes::from_record(record.record("changes")?, cols)).transpose()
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
    let mut x = x.select(rows, &columns);
    if model.get("cleaning").is_some() {
        x = Cleaning::from_record(model.record("cleaning")?, x.cols())?.apply(&x);
    }
    let mut start = vec![0.0; x.rows()];
    if let Some(changes) = optional_changes(model, x.cols())? {
        (x, start) = changes.apply(&x);
    }
    let scaled = scaling.apply(&x);
    let learner = learners::find(model.text("learner")?)?;
    let mut outputs = learner.outputs(model.record("state")?, &scaled, control)?;
    if model.get("trend").is_some() {
        let trend = Plane::from_record(model.record("trend")?, x.cols())?.predict(&scaled);
        axpy(1.0, &trend, &mut start);
    }
    outputs.iter_mut().for_each(|output| axpy(1.0, &start, output));
    if outputs.iter().flatten().all(|value| value.is_finite()) {
        Ok(outputs)
    } else {
        Err(Error::Numeric("the predictions overflowed".into()))
    }
}

/// The weighted sum of several models, each a record with its `model`, `output` and `weight`.
pub fn predict(members: &[&Record], x: &Matrix, control: &Control) -> Result<Vec<f64>> {
    const CHUNK: usize = 8_192;
    intact(!members.is_empty(), "members")?;
    control.expect(x.rows().div_ceil(CHUNK));
    let chunks = control.try_map(x.rows().div_ceil(CHUNK), |chunk| {
        let rows: Vec<usize> = (chunk * CHUNK..x.rows()).take(CHUNK).collect();
        let mut sums = vec![0.0; rows.len()];
        for member in members {
            let (output, weight) = (member.count("output")?, member.real("weight")?);
            let outputs = outputs(member.record("model")?, x, &rows, control)?;
            intact((1..=outputs.len()).contains(&output), "output")?;
            axpy(weight, &outputs[output - 1], &mut sums);
        }
        Ok(sums)
    })?;
    Ok(chunks.concat())
}
