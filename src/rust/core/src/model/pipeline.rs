//! The steps of a recipe and its fitted learner, checked and loaded once.

use super::recipe::{Recipe, Training};
use super::steps::{self, Context, Rows, Step, Transform};
use crate::data::dataset::{Dataset, Prediction};
use crate::data::record::{Owned, Record};
use crate::error::{Error, Result};
use crate::learners::Job;
use crate::learners::fitted::Loaded;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::record;
use crate::runtime::Control;

pub struct Pipeline<'a> {
    columns: &'a [usize],
    steps: Vec<Box<dyn Transform + 'a>>,
    pub learner: Loaded<'a>,
}

fn steps_of(recipe: Recipe) -> impl Iterator<Item = &'static dyn Step> {
    steps::ALL.iter().copied().filter(move |step| step.is_in(recipe))
}

/// A record with what each of the `steps` learned, and the learner's `state`.
pub fn fit(
    recipe: Recipe,
    data: &Dataset,
    training: &Training,
    control: &Control,
) -> Result<Owned> {
    recipe.view.check(data.x.cols())?;
    let mut data = data.select(&recipe.rows_used(training), &recipe.view.columns);
    let (rows_depend, mut steps) = (training.rows_depend, Owned::default());
    for step in steps_of(recipe) {
        steps =
            steps.with(step.id(), step.fit(&mut data, &Context { recipe, rows_depend, control })?);
    }
    let learner = recipe.method.learner;
    let (options, seed) = (learner.about().options(recipe.method.options)?, recipe.seed(training));
    let job = Job { x: &data.x, y: &data.target.values, options, seed, rows_depend, control };
    Ok(record!("steps" => steps, "state" => learner.fit(&job)?))
}

impl<'a> Pipeline<'a> {
    /// `record` must hold the steps that the recipe asks for, and no others.
    pub fn load(recipe: Recipe<'a>, record: &'a Record, cols: usize) -> Result<Self> {
        recipe.view.check(cols)?;
        let (columns, learned) = (&recipe.view.columns[..], record.record("steps")?);
        learned.has_only(&steps_of(recipe).map(|step| step.id()).collect::<Vec<_>>())?;
        let steps = steps_of(recipe).map(|step| step.load(learned.record(step.id())?, recipe));
        let learner = recipe.method.learner.load(record.record("state")?, columns.len())?;
        Ok(Pipeline { columns, steps: steps.collect::<Result<_>>()?, learner })
    }

    /// Every output of the learner, on the given rows of `x`.
    pub fn outputs(
        &self,
        x: &Matrix,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<Prediction<'static>>> {
        let mut rows = Rows { x: x.select(rows, self.columns), start: vec![0.0; rows.len()] };
        self.steps.iter().for_each(|step| step.apply(&mut rows));
        let finish = |mut output: Vec<f64>| {
            axpy(1.0, &rows.start, &mut output);
            if output.iter().all(|value| value.is_finite()) {
                Ok(Prediction::new(output, rows.start.len(), 1))
            } else {
                Err(Error::Numeric("the predictions overflowed".into()))
            }
        };
        self.learner.outputs(&rows.x, control)?.into_iter().map(finish).collect()
    }
}
