//! The end quality of a batch that is still running.
//!
//! A stage is a predictor that has learned from the training batches as they were at one age. A
//! batch is predicted anew each time that it reaches a stage, and keeps that prediction until the
//! next. So it is compared with batches of its own age, and a stage's held-out errors are those to
//! expect. A row that could be its batch's last gets the model's own predictor instead. A row in
//! which no tag was read, such as one that holds only the laboratory's result, changes nothing.

use crate::data::dataset::Prediction;
use crate::error::{Error, Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::usable::is_usable;
use crate::model::ensemble::Ensemble;
use crate::model::feature::{Rule, Statistic};
use crate::model::pipeline::Member;
use crate::runtime::Control;
use crate::serve::design::{Design, Prepared, PreparedGraph, Table};
use crate::serve::predictor::{Circumstances, CircumstancesGraph, Estimates, Predictor};
use crate::serve::stretches::BatchesGraph;
use crate::serve::timeline::Stamps;
use crate::serve::{Model, Request, RequestGraph, Served, ServedGraph, status};
use crate::trust::outage::Absent;
use crate::trust::support::{Place, PlaceGraph, Support};
use crate::typed;

/// Whole batches are predicted about so many rows at a time, since a row has many features.
const CHUNK_ROWS: usize = 8_192;

typed! {
    pub struct Stage<'a> {
        /// In steps of the clock.
        pub age: f64,
        pub predictor: Predictor<'a>,
        pub support: Support<'a>,
    }

    /// Which rows could be the last of their batch: none before the `earliest` age, and all from
    /// the `latest`. In between, those for which the `members` predict at most the `most_left`
    /// time.
    pub struct Ending<'a> {
        pub earliest: f64,
        pub latest: f64,
        pub members: Option<Vec<Member<'a>>>,
        pub most_left: f64,
        /// Such a row's batch may yet go on. Each step that seems to be left adds this variance.
        pub variance_per_step: f64,
    }

    pub struct Stages<'a> {
        /// By rising age, from 0.
        pub list: Vec<Stage<'a>>,
        pub ending: Ending<'a>,
    }
}

impl Ending<'_> {
    /// For each row that could be the last, the variance to add to its error.
    fn apply(&self, x: &Matrix, ages: &[f64], control: &Control) -> Result<Vec<Option<f64>>> {
        let left = match &self.members {
            Some(members) => Ensemble::load(members, x.cols())?.predict(x, control)?.into_data(),
            None => vec![0.0; ages.len()],
        };
        let judge = |(&age, left): (&f64, f64)| {
            let could_end = age >= self.latest || (age >= self.earliest && left <= self.most_left);
            could_end.then_some(self.variance_per_step * left.min(self.latest - age).max(0.0))
        };
        Ok(ages.iter().zip(left).map(judge).collect())
    }

    /// Whether each row could be the last, and the variance to add if so.
    fn export<'g>(&self, x: Tensor<'g>, ages: Tensor<'g>) -> Result<[Tensor<'g>; 2]> {
        let left = match &self.members {
            Some(members) => Ensemble::load(members, x.width)?.export(x)?.0,
            None => ages.filled(0.0),
        };
        let could_end = ages.at_least(self.latest)
            | (ages.at_least(self.earliest) & left.at_most(self.most_left));
        Ok([could_end, left.min(-ages + self.latest).max(0.0) * self.variance_per_step])
    }
}

/// What a predictor made of a batch at one of its rows.
#[derive(Clone)]
struct Forecast {
    /// As [`Served::predictors`] numbers them.
    predictor: usize,
    /// The row at which it was made.
    row: usize,
    values: Vec<f64>,
    scale: f64,
    place: Place,
    /// The inputs that have a missing feature.
    lost: Vec<usize>,
}

/// The inputs that have a path.
fn tags_of(design: &Design) -> Vec<usize> {
    let means =
        design.features.which(|feature| matches!(feature.kind.rule, Rule::Path(Statistic::Mean)));
    means.into_iter().map(|k| design.features.0[k].input).collect()
}

impl Stages<'_> {
    /// The number of the stage that a row of this `age` is in, from 1.
    fn reached(&self, age: f64) -> usize {
        self.list.partition_point(|stage| stage.age <= age)
    }

    pub fn apply(&self, model: &Model, request: &Request, control: &Control) -> Result<Served> {
        let (table, count) = (&request.table, request.table.inputs.rows());
        let clock = &model.design.series.as_ref().ok_or(Error::Damaged("stages".into()))?.clock;
        intact(clock.batches.is_some() && self.reached(0.0) > 0, "stages")?;
        let stamps = Stamps { rows: count, times: table.times, series: table.series };
        let order = stamps.order();
        if let Some(rows) = clock.repeated(&stamps, &order) {
            return Err(Error::RepeatedTime(rows));
        }
        let mut chunks = vec![Vec::new()];
        for batch in order.chunk_by(|&a, &b| stamps.series_of(a) == stamps.series_of(b)) {
            match chunks.last_mut().filter(|chunk| chunk.len() < CHUNK_ROWS) {
                Some(chunk) => chunk.extend(batch),
                None => chunks.push(batch.to_vec()),
            }
        }
        let (mut forecasts, mut rows, mut used) = (Vec::new(), Vec::new(), Vec::new());
        for chunk in &chunks {
            let pick = |values: Option<&[f64]>| values.map(|values| gather(values, chunk));
            let (times, series) = (pick(table.times), pick(table.series));
            let (times, series) = (times.as_deref(), series.as_deref());
            let part =
                Table { inputs: table.inputs.select_rows(chunk), times, series, raw_target: None };
            let (made, of_rows) = self.forecast(model, &part, request.needs_scales(), control)?;
            for (&row, forecast) in chunk.iter().zip(of_rows) {
                rows.extend(forecast.map(|_| row));
                used.extend(forecast.map(|k| forecasts.len() + k));
            }
            forecasts
                .extend(made.into_iter().map(|made| Forecast { row: chunk[made.row], ..made }));
        }

        let used: Vec<&Forecast> = used.into_iter().map(|k| &forecasts[k]).collect();
        let width = used.first().map_or(1, |forecast| forecast.values.len());
        intact(used.iter().all(|forecast| forecast.values.len() == width), "stages")?;
        let estimates = Estimates {
            values: Prediction::from_fn(used.len(), width, |i, k| used[i].values[k]),
            scales: used.iter().filter(|_| request.needs_scales()).map(|made| made.scale).collect(),
        };
        let mut predictors = vec![0; count];
        rows.iter().zip(&used).for_each(|(&row, made)| predictors[row] = made.predictor);
        let places: Vec<Place> = used.iter().map(|made| made.place).collect();
        let (x, is_idle) = (Matrix::missing(rows.len(), 0), vec![false; count]);
        let prepared = Prepared { rows, slots: Vec::new(), x, known: None, is_idle, seen: None };
        let has_lost = |i: usize, input: usize| used[i].lost.contains(&input);
        let given = (&table.inputs, &request.undefined);
        let judged = status::apply(&model.design, given, &prepared, &places, has_lost);
        let sources = Some(used.iter().map(|made| made.row).collect());
        Ok(Served { sources, ..model.served(&estimates, predictors, judged, prepared, request) })
    }

    /// The forecasts for a `table` of whole batches, and for each row the one that holds there.
    fn forecast(
        &self,
        model: &Model,
        table: &Table,
        wants_scales: bool,
        control: &Control,
    ) -> Result<(Vec<Forecast>, Vec<Option<usize>>)> {
        let (design, count) = (&model.design, table.inputs.rows());
        let clock = &design.series.as_ref().expect("a series").clock;
        let stamps = Stamps { rows: count, times: table.times, series: table.series };
        let timeline = clock.apply(&stamps, &stamps.order());
        let (ages, entries) =
            (timeline.ages_by_row(count), timeline.entries(count, |age| self.reached(age)));
        let is_wanted = |row: usize| entries[row] == row || ages[row] >= self.ending.earliest;
        let Prepared { rows, x, .. } = design.apply(table, is_wanted, control)?;
        let doubts = self.ending.apply(&x, &gather(&ages, &rows), control)?;

        let (mut forecasts, mut at_stage, mut at_end) =
            (Vec::new(), vec![None; count], vec![None; count]);
        for (number, (predictor, support)) in self.with_last(model).enumerate() {
            let is_due = |&i: &usize| match number {
                0 => doubts[i].is_some(),
                _ => entries[rows[i]] == rows[i] && self.reached(ages[rows[i]]) == number,
            };
            let due: Vec<usize> = (0..rows.len()).filter(is_due).collect();
            if due.is_empty() {
                continue;
            }
            let (x, rows) = (x.select_rows(&due), gather(&rows, &due));
            let places = &support.places(&x, control)?;
            let absent = &Absent::labels(&design.features, &design.is_label, &table.inputs, &rows);
            let circumstances = Circumstances { support, places, absent, ages: &[] };
            let made = predictor.apply(&x, &[], wants_scales.then_some(circumstances), control)?;
            for (i, &row) in rows.iter().enumerate() {
                let added = doubts[due[i]].filter(|_| number == 0).unwrap_or(0.0);
                let features = design.features.0.iter().zip(x.columns());
                let lost = features.filter(|(_, column)| !is_usable(column[i]));
                *(if number == 0 { &mut at_end[row] } else { &mut at_stage[row] }) =
                    Some(forecasts.len());
                forecasts.push(Forecast {
                    predictor: number,
                    row,
                    values: made.values.row(i),
                    scale: made
                        .scales
                        .get(i)
                        .map_or(f64::NAN, |&scale| libm::hypot(scale, added.sqrt())),
                    place: places[i],
                    lost: lost.map(|(feature, _)| feature.input).collect(),
                });
            }
        }
        let tags = tags_of(design);
        let is_read = |row: usize| tags.iter().any(|&j| is_usable(table.inputs.at(row, j)));
        let holding = |row: usize| at_end[row].or(at_stage[entries[row]]);
        Ok((forecasts, timeline.latest(count, is_read).into_iter().map(holding).collect()))
    }

    /// The model's own predictor and support, and then those of each stage.
    fn with_last<'m>(
        &'m self,
        model: &'m Model,
    ) -> impl Iterator<Item = (&'m Predictor<'m>, &'m Support<'m>)> {
        let stages = self.list.iter().map(|stage| (&stage.predictor, &stage.support));
        [(&model.predictor, &model.support)].into_iter().chain(stages)
    }

    pub fn export<'g>(&self, model: &Model, request: &RequestGraph<'g>) -> Result<ServedGraph<'g>> {
        let (design, inputs) = (&model.design, request.table.inputs);
        let own = design.export(&request.table);
        let batches: BatchesGraph = own.batches.ok_or(Error::Damaged("stages".into()))?;
        let ages: Vec<f64> = self.list.iter().map(|stage| stage.age).collect();
        let reached = batches.ages.at_least(ages).number().sum();
        let [could_end, added] = self.ending.export(own.x, batches.ages)?;
        let could_end = could_end & own.is_ready;
        let sources = could_end.pick(inputs.row_numbers(), batches.entries(reached));
        let latest = batches.latest(inputs.columns(&tags_of(design)).is_usable().any());
        let [sources, numbers, added] =
            [sources, could_end.pick(0.0, reached), could_end.pick(added, 0.0)]
                .map(|by_row| by_row.rows_at(latest));
        let x = own.x.rows_at(sources);
        let is_lost = !x.is_usable() | model.export_absent_labels(inputs.rows_at(sources));

        let blank = x.filled(f64::NAN);
        let (mut fit, mut scales, mut is_outside) = (blank, blank, x.never());
        for (number, (predictor, support)) in self.with_last(model).enumerate() {
            let place: PlaceGraph = support.export_place(x);
            let circumstances = CircumstancesGraph { place: &place, is_lost, age: None };
            let made = predictor.export(x, None, circumstances)?;
            let is_due = numbers.equals(number as f64);
            (fit, scales) = (is_due.pick(made.values, fit), is_due.pick(made.scales, scales));
            is_outside = is_outside | (is_due & place.is_outside);
        }
        let is_ready = own.is_ready.number().rows_at(sources).equals(1.0);
        let prepared = PreparedGraph { x, is_ready, ..own };
        let statuses =
            status::export(design, (inputs, request.is_undefined), &prepared, is_outside);
        let fit = is_ready.pick(fit, f64::NAN);
        let scales = (scales.square() + added).sqrt();
        Ok(model.export_served((fit, scales), numbers, statuses, request.level))
    }
}
