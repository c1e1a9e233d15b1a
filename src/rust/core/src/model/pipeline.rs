//! The steps of a recipe and its fitted learner, checked and loaded once.

use super::correction;
use super::recipe::{FeatureSet, Method, Recipe, Training};
use super::steps::{self, Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::{Dataset, Prediction, Target};
use crate::data::record::{Owned, Record};
use crate::data::typed::{Field, Index};
use crate::error::{Error, Result, intact};
use crate::graph::Tensor;
use crate::learners::Job;
use crate::learners::fitted::Loaded;
use crate::math::draw::by_weight;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::math::stats::all;
use crate::runtime::Control;
use crate::seed::Seed;
use crate::{record, typed};

typed! {
    pub struct Member<'a> {
        pub method: Method<'a>,
        pub feature_set: FeatureSet,
        /// Which of the learner's outputs counts.
        pub output: Index,
        pub weight: f64,
        /// A factor on its predictions, which makes those of a logarithm right on average.
        pub gain: Option<f64>,
        /// Absent until it is fitted.
        pub pipeline: Option<&'a Record<'a>>,
    }
}

impl Member<'_> {
    pub fn recipe(&self) -> Recipe<'_> {
        Recipe { method: &self.method, feature_set: &self.feature_set }
    }

    /// For a table of `cols` columns.
    pub fn load(&self, cols: usize) -> Result<Pipeline<'_>> {
        Pipeline::load(self.recipe(), self.pipeline.ok_or(Error::Damaged("pipeline".into()))?, cols)
    }

    /// Its output on some `rows`, from its loaded `pipeline`.
    pub fn predict(
        &self,
        pipeline: &Pipeline,
        x: &Matrix,
        rows: &[usize],
        control: &Control,
    ) -> Result<Prediction<'static>> {
        let output = pipeline.outputs(x, rows, control)?.into_iter().nth(self.output.0);
        let gain = self.gain.unwrap_or(1.0);
        Ok(output.ok_or(Error::Damaged("output".into()))?.map(|value| gain * value))
    }

    pub fn export<'g>(&self, pipeline: &Pipeline, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(pipeline.export(x, self.output.0)? * self.gain.unwrap_or(1.0))
    }
}

fn base_members_of(recipe: Recipe<'_>) -> Result<Vec<Member<'_>>> {
    recipe.method.base_model.map_or(Ok(Vec::new()), |model| Field::read(model, "members"))
}

/// What the `base_members` predict together. It is 0 without any.
fn predict_base(base_members: &[Member], x: &Matrix, control: &Control) -> Result<Vec<f64>> {
    let mut base_predictions = vec![0.0; x.rows()];
    for member in base_members {
        let part = member.predict(&member.load(x.cols())?, x, &all(x.rows()), control)?;
        axpy(member.weight, part.data(), &mut base_predictions);
    }
    Ok(base_predictions)
}

pub struct Pipeline<'a> {
    base_members: Vec<Member<'a>>,
    columns: &'a [usize],
    coded: Vec<usize>,
    steps: Vec<Box<dyn Transform + 'a>>,
    pub learner: Loaded<'a>,
    /// Further fits of the same recipe, and the share of the average that each of them has.
    others: Vec<Pipeline<'a>>,
    other_share: f64,
}

fn steps_of(recipe: Recipe) -> impl Iterator<Item = &'static dyn Step> {
    steps::ALL.iter().copied().filter(move |step| step.is_in(recipe))
}

/// A record with what each of the `steps` learned, the learner's `state`, and any `correction`.
pub fn fit(
    recipe: Recipe,
    data: &Dataset,
    training: &Training,
    control: &Control,
) -> Result<Owned> {
    recipe.feature_set.check(data.x.cols())?;
    let mut data = data.select(&recipe.rows_used(training), &recipe.feature_set.columns);
    data.target.normalise_weights();
    let (mut rows_depend, mut steps) = (training.rows_depend, Owned::default());
    let base_predictions = &predict_base(&base_members_of(recipe)?, &data.x, control)?;
    let codes = &data.x.select(&all(data.rows()), &recipe.coded());
    for step in steps_of(recipe) {
        steps = steps.with(
            step.id(),
            step.fit(
                &mut data,
                &Context { recipe, rows_depend, base_predictions, codes, control },
            )?,
        );
    }
    let learner = recipe.method.learner;
    let (options, seed) = (learner.about().options(recipe.method.options)?, recipe.seed(training));
    if data.target.weights.is_some() && !learner.about().weighs {
        // The copies of a row are neighbours, and must be held out together.
        (data, rows_depend) = (repeated_by_weight(&data, seed), true);
    }
    let (Target { values, kind, weights }, labelled) = (&data.target, &recipe.labelled());
    let job = Job {
        x: &data.x,
        y: values,
        kind: *kind,
        loss: recipe.method.loss_for(*kind)?,
        weights: weights.as_deref(),
        labelled,
        groups: recipe.feature_set.groups.as_deref().unwrap_or_default(),
        options,
        seed,
        rows_depend,
        control,
    };
    let (state, mut to_mean) = (learner.fit(&job)?, None);
    if !job.loss.fits_the_mean() {
        let fitted = learner.load(&state, data.x.cols())?.predict(&data.x, control)?;
        to_mean = Some(correction::fit(job.loss, &data.target, &fitted));
    }
    Ok(record!("steps" => steps, "state" => state).with_some("correction", to_mean))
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
        recipe.feature_set.check(cols)?;
        let (columns, learned) = (&recipe.feature_set.columns[..], record.record("steps")?);
        learned.has_only(&steps_of(recipe).map(|step| step.id()).collect::<Vec<_>>())?;
        let steps = steps_of(recipe).map(|step| step.load(learned.record(step.id())?, recipe));
        let steps: Vec<Box<dyn Transform>> = steps.collect::<Result<_>>()?;
        let inputs = columns.len() + steps.iter().map(|step| step.added_columns()).sum::<usize>();
        let mut learner = recipe.method.learner.load(record.record("state")?, inputs)?;
        if recipe.method.loss.is_some_and(|loss| !loss.fits_the_mean()) {
            learner = correction::load(record.record("correction")?, learner)?;
        }
        let others = record.get("others").map_or(Ok(Vec::new()), |_| record.records("others"))?;
        let load_other = |other: &'a Record| Pipeline::load(recipe, other, cols);
        Ok(Pipeline {
            other_share: if others.is_empty() { 0.0 } else { record.real("other_share")? },
            others: others.into_iter().map(load_other).collect::<Result<_>>()?,
            base_members: base_members_of(recipe)?,
            columns,
            coded: recipe.coded(),
            steps,
            learner,
        })
    }

    /// What a user can read of its learner, and its `made` features.
    pub fn describe(&self) -> Owned {
        let made: Vec<Owned> =
            self.steps.iter().flat_map(|step| step.describe(&self.coded)).collect();
        self.learner.describe().with("made", made)
    }

    /// Every output of the learner, on the given rows of `x`.
    pub fn outputs(
        &self,
        x: &Matrix,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<Prediction<'static>>> {
        let own = self.own_outputs(x, rows, control)?;
        let mut sums: Vec<_> = own.iter().map(|own| own.map(|v| v * self.own_share())).collect();
        for other in &self.others {
            for (sum, output) in sums.iter_mut().zip(other.own_outputs(x, rows, control)?) {
                intact(sum.cols() == output.cols(), "others")?;
                (0..sum.cols()).for_each(|k| axpy(self.other_share, output.col(k), sum.col_mut(k)));
            }
        }
        Ok(sums)
    }

    fn own_share(&self) -> f64 {
        1.0 - self.other_share * self.others.len() as f64
    }

    fn own_outputs(
        &self,
        x: &Matrix,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<Prediction<'static>>> {
        let x = x.select(rows, self.columns);
        let mut rows = Rows {
            base_predictions: predict_base(&self.base_members, &x, control)?,
            codes: x.select(&all(rows.len()), &self.coded),
            x,
            start: vec![0.0; rows.len()],
        };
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
        let add = |sum: Tensor<'g>, other: &Pipeline| {
            Ok(sum + other.export_own(x, output)? * self.other_share)
        };
        self.others.iter().try_fold(self.export_own(x, output)? * self.own_share(), add)
    }

    fn export_own<'g>(&self, x: Tensor<'g>, output: usize) -> Result<Tensor<'g>> {
        let (x, start) = (x.columns(self.columns), x.filled(0.0));
        let add = |sum: Tensor<'g>, member: &Member| -> Result<Tensor<'g>> {
            Ok(sum + member.export(&member.load(x.width)?, x)? * member.weight)
        };
        let base_predictions = self.base_members.iter().try_fold(start, add)?;
        let mut rows = Symbols { x, start, base_predictions, codes: x.columns(&self.coded) };
        self.steps.iter().try_for_each(|step| step.export(&mut rows))?;
        let values = self.learner.export_output(rows.x, output)? + rows.start;
        Ok(self.steps.iter().rev().fold(values, |values, step| step.export_undo(values)))
    }
}
