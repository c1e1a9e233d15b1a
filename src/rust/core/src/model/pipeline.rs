//! The steps of a recipe and its fitted learner, checked and loaded once.

use super::recipe::{Recipe, Training};
use super::steps::{self, Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::{Dataset, Prediction, Target};
use crate::data::record::{Owned, Record};
use crate::error::{Error, Result};
use crate::graph::Tensor;
use crate::learners::Job;
use crate::learners::fitted::Loaded;
use crate::math::draw::by_weight;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::math::stats::all;
use crate::record;
use crate::runtime::Control;
use crate::seed::Seed;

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
    data.target.normalise_weights();
    let (mut rows_depend, mut steps) = (training.rows_depend, Owned::default());
    for step in steps_of(recipe) {
        steps =
            steps.with(step.id(), step.fit(&mut data, &Context { recipe, rows_depend, control })?);
    }
    let learner = recipe.method.learner;
    let (options, seed) = (learner.about().options(recipe.method.options)?, recipe.seed(training));
    if data.target.weights.is_some() && !learner.about().weighs {
        // The copies of a row are neighbours, and must be held out together.
        (data, rows_depend) = (repeated_by_weight(&data, seed), true);
    }
    let (Target { values, classes, weights }, labelled) = (&data.target, &recipe.labelled());
    let job = Job {
        x: &data.x,
        y: values,
        classes: *classes,
        weights: weights.as_deref(),
        labelled,
        options,
        seed,
        rows_depend,
        control,
    };
    Ok(record!("steps" => steps, "state" => learner.fit(&job)?))
}

fn repeated_by_weight(data: &Dataset, seed: Seed) -> Dataset<'static> {
    let rows: Vec<u32> = (0..data.rows() as u32).collect();
    let rows =
        by_weight(&rows, data.target.weights.as_deref(), 1.0, &mut seed.named("weights").rng());
    let mut drawn = data
        .select(&rows.into_iter().map(|row| row as usize).collect::<Vec<_>>(), &all(data.x.cols()));
    drawn.target.weights = None;
    drawn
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
        self.steps.iter().try_for_each(|step| step.apply(&mut rows, control))?;
        let n = rows.start.len();
        let finish = |mut output: Vec<f64>| {
            axpy(1.0, &rows.start, &mut output);
            self.steps.iter().rev().for_each(|step| step.undo(&mut output));
            if output.iter().all(|value| value.is_finite()) {
                let width = output.len().checked_div(n).unwrap_or(1);
                Ok(Prediction::new(output, n, width))
            } else {
                Err(Error::Numeric("the predictions overflowed".into()))
            }
        };
        self.learner.outputs(&rows.x, control)?.into_iter().map(finish).collect()
    }

    pub fn export<'g>(&self, x: Tensor<'g>, output: usize) -> Result<Tensor<'g>> {
        let mut rows = Symbols { x: x.columns(self.columns), start: x.filled(0.0) };
        self.steps.iter().try_for_each(|step| step.export(&mut rows))?;
        let values = self.learner.export_output(rows.x, output)? + rows.start;
        Ok(self.steps.iter().rev().fold(values, |values, step| step.export_undo(values)))
    }
}
