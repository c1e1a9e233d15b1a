//! From the inputs of a table's rows to the features of those rows that can be predicted.

use super::batch::paths::Tags;
use super::batch::{GraphPaths, start};
use super::derive::{History, HistoryGraph, history_needed};
use super::forecast::Forecast;
use super::known::{Known, Samples};
use super::stretches::{BatchesGraph, Stretches};
use super::timeline::{Clock, Stamps};
use crate::error::{Error, Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::all;
use crate::math::usable::is_usable;
use crate::model::feature::{Feature, Features, Rule};
use crate::runtime::Control;
use crate::typed;

typed! {
    pub struct Design<'a> {
        pub features: Features,
        /// For each input, whether it holds labels. Their numbers count from 1, and 0 is unseen.
        pub is_label: Vec<bool>,
        /// Whether a row with a gap is predicted; and whether it is not, if it has only gaps.
        pub fills_gaps: bool,
        pub needs_input: bool,
        /// It is there if any feature looks at earlier rows.
        pub series: Option<Series<'a>>,
        pub shutdown: Option<Shutdown<'a>>,
    }

    pub struct Series<'a> {
        pub clock: Clock,
        /// A missing input takes its last reading, from at most this many steps earlier.
        pub carry_forward: usize,
        /// A row needs so many steps before it, whatever its features. A totalizer's increase takes
        /// one.
        pub least_history: usize,
        pub known: Option<Known<'a>>,
        /// It is there if the series are batches.
        pub tags: Option<Tags<'a>>,
        pub forecast: Option<Forecast<'a>>,
    }

    /// A row is idle if all of these inputs that have a value lie within their limits.
    pub struct Shutdown<'a> {
        pub inputs: Vec<usize>,
        pub lower: &'a [f64],
        pub upper: &'a [f64],
        /// The prediction for such a row, and the scale of its error.
        pub level: f64,
        pub scale: f64,
    }

    /// The rows of a table, as R has read them.
    pub struct Table<'a> {
        /// A column for each input of the design.
        pub inputs: Matrix<'a>,
        pub times: Option<&'a [f64]>,
        pub series: Option<&'a [f64]>,
        /// The one column that the target is computed from.
        pub raw_target: Option<&'a [f64]>,
    }
}

/// A [`Table`] in an exported file.
pub struct TableGraph<'g> {
    pub inputs: Tensor<'g>,
    pub times: Option<Tensor<'g>>,
    pub series: Option<Tensor<'g>>,
    pub raw_target: Option<Tensor<'g>>,
}

/// The rows that can be predicted, series by series and in the order of time.
pub struct Prepared {
    pub rows: Vec<usize>,
    pub slots: Vec<usize>,
    pub x: Matrix<'static>,
    /// For each of them, what is known of the target.
    pub known: Option<KnownTargets>,
    /// For every row of the table.
    pub is_idle: Vec<bool>,
    /// The table's inputs as [`Forecast::seen`] gives them.
    pub seen: Option<Matrix<'static>>,
}

pub struct KnownTargets {
    /// The steps before the row: a column for the latest value, and for each one before it.
    pub ages: Matrix<'static>,
    pub latest: Vec<f64>,
    pub is_stale: Vec<bool>,
    /// How many values of the table stood still for too long to be measurements.
    pub held: usize,
}

impl KnownTargets {
    /// For rows in these `slots`, which know what is known at their `origins`.
    fn new(samples: &Samples, count: usize, slots: &[usize], origins: &[usize]) -> KnownTargets {
        let age =
            |i: usize, k: usize| samples.age(origins[i], k + 1) + (slots[i] - origins[i]) as f64;
        KnownTargets {
            ages: Matrix::from_fn(slots.len(), count, age),
            latest: origins.iter().map(|&origin| samples.value(origin, 1)).collect(),
            is_stale: origins.iter().map(|&origin| samples.is_stale(origin)).collect(),
            held: samples.held,
        }
    }
}

/// [`Prepared`] rows in an exported file. It has all rows of the table, in the table's order.
pub struct PreparedGraph<'g> {
    pub x: Tensor<'g>,
    pub is_ready: Tensor<'g>,
    pub known: Option<KnownTargetsGraph<'g>>,
    pub is_idle: Tensor<'g>,
    pub batches: Option<BatchesGraph<'g>>,
    /// The table's inputs, or what a forecast sees of them.
    pub seen: Tensor<'g>,
}

pub struct KnownTargetsGraph<'g> {
    /// Of the latest value: its age, the value, and the number of its row.
    pub age: Tensor<'g>,
    pub latest: Tensor<'g>,
    pub row: Tensor<'g>,
    pub is_stale: Tensor<'g>,
}

impl Shutdown<'_> {
    fn apply(&self, inputs: &Matrix, row: usize) -> bool {
        let readings = self.inputs.iter().map(|&j| inputs.at(row, j)).enumerate();
        let mut readings = readings.filter(|&(_, value)| is_usable(value)).peekable();
        readings.peek().is_some()
            && readings.all(|(k, value)| (self.lower[k]..=self.upper[k]).contains(&value))
    }

    fn export<'g>(&self, inputs: Tensor<'g>) -> Tensor<'g> {
        let values = inputs.columns(&self.inputs);
        let is_running =
            values.is_usable() & (values.below(self.lower) | values.exceeds(self.upper));
        values.is_usable().any() & !is_running.any()
    }
}

impl Design<'_> {
    /// The inputs that the plant supplies, unlike the clock and the target's own past.
    pub fn measured_inputs(&self) -> Vec<usize> {
        let mut is_measured = vec![false; self.is_label.len()];
        for feature in self.features.0.iter().filter(|feature| feature.kind.is_measured()) {
            is_measured[feature.input] = true;
        }
        (0..is_measured.len()).filter(|&j| is_measured[j]).collect()
    }

    fn features_that_look_back(&self) -> Vec<usize> {
        self.features
            .which(|feature| feature.kind.looks_back() && !matches!(feature.kind.rule, Rule::Age))
    }

    /// Fails unless its features have all that they need, in a table of so many `inputs`.
    pub fn check(&self, inputs: usize) -> Result<()> {
        let features = &self.features.0;
        let of_batches = self.series.as_ref().filter(|series| series.clock.batches.is_some());
        let tags = of_batches.and_then(|series| series.tags.as_ref());
        let has_tags = tags.is_some_and(|tags| tags.fit(inputs));
        let forecast = self.series.as_ref().and_then(|series| series.forecast.as_ref());
        let is_sound = |forecast: &Forecast| forecast.fits(inputs) && self.known().is_some();
        intact(forecast.is_none_or(is_sound), "forecast")?;
        let is_whole = |feature: &Feature| {
            feature.input < inputs
                && (has_tags || !feature.kind.needs_batch())
                && (forecast.is_some() || !feature.kind.needs_forecast())
        };
        intact(features.iter().all(is_whole), "features")
    }

    pub fn known(&self) -> Option<&Known<'_>> {
        self.series.as_ref()?.known.as_ref()
    }

    /// `is_wanted` says which rows to prepare. The others still supply history.
    pub fn apply(
        &self,
        table: &Table,
        is_wanted: impl Fn(usize) -> bool,
        control: &Control,
    ) -> Result<Prepared> {
        let (inputs, features) = (&table.inputs, &self.features.0);
        self.check(inputs.cols())?;
        let is_idle =
            |row: usize| self.shutdown.as_ref().is_some_and(|shutdown| shutdown.apply(inputs, row));
        let is_idle: Vec<bool> = (0..inputs.rows()).map(is_idle).collect();
        let is_whole = |row: usize| inputs.columns().all(|values| is_usable(values[row]));
        let is_wanted = |row: usize| is_wanted(row) && (self.fills_gaps || is_whole(row));

        let Some(series) = &self.series else {
            let rows: Vec<usize> = (0..inputs.rows()).filter(|&row| is_wanted(row)).collect();
            let depth = &vec![0; inputs.rows()];
            let history = History {
                inputs,
                depth,
                carry_forward: 0,
                samples: None,
                batches: None,
                forecast: None,
            };
            let x = history.apply(features, &rows, control)?;
            let (x, rows) = self.without_blind_rows(x, rows, inputs);
            return Ok(Prepared { slots: rows.clone(), rows, x, known: None, is_idle, seen: None });
        };
        let stamps = Stamps { rows: inputs.rows(), times: table.times, series: table.series };
        let order = stamps.order();
        if let Some(rows) = series.clock.repeated(&stamps, &order) {
            return Err(Error::RepeatedTime(rows));
        }
        let timeline = series.clock.apply(&stamps, &order);
        let samples = series.known.as_ref().map(|known| {
            let while_running = |(&y, &is_idle): (&f64, &bool)| if is_idle { f64::NAN } else { y };
            let y = inputs.col(known.input.0).iter().zip(&is_idle).map(while_running).collect();
            known.apply(y, table.raw_target, &stamps, &timeline)
        });
        let history_needed = history_needed(features).max(series.least_history);
        let lacks_start = series.tags.as_ref().map(|_| start::apply(features, &timeline));
        let forecast = series.forecast.as_ref();
        let lead = |slot: usize| {
            forecast.zip(timeline.rows[slot]).map_or(0, |(forecast, row)| forecast.lead_of(row))
        };
        let is_ready = |&slot: &usize| {
            timeline.rows[slot].is_some_and(is_wanted)
                && (forecast.is_none() || lead(slot) > 0)
                && timeline.depth[slot] >= history_needed.saturating_add(lead(slot))
                && !lacks_start.as_ref().is_some_and(|lacks| lacks[slot])
                && !samples.as_ref().is_some_and(|samples| samples.is_short(slot - lead(slot)))
        };
        let origins_of = |slots: &[usize]| -> Vec<usize> {
            slots.iter().map(|&slot| slot - lead(slot)).collect()
        };
        let slots: Vec<usize> = (0..timeline.rows.len()).filter(is_ready).collect();
        let origins = origins_of(&slots);
        let history = History {
            inputs: &timeline.lay_out(inputs),
            depth: &timeline.depth,
            carry_forward: series.carry_forward,
            samples: samples.as_ref(),
            batches: series.tags.as_ref().map(|tags| (&timeline.ages[..], tags)),
            forecast: forecast.map(|forecast| (forecast, &origins[..])),
        };
        let x = history.apply(features, &slots, control)?;
        let (x, slots) = self.without_blind_rows(x, slots, history.inputs);
        let known = samples.as_ref().zip(series.known.as_ref());
        let rows: Vec<usize> = slots.iter().filter_map(|&slot| timeline.rows[slot]).collect();
        let origins = origins_of(&slots);
        Ok(Prepared {
            known: known
                .map(|(samples, known)| KnownTargets::new(samples, known.count, &slots, &origins)),
            seen: forecast.map(|forecast| forecast.seen(inputs, history.inputs, &rows, &origins)),
            rows,
            slots,
            x,
            is_idle,
        })
    }

    /// A row is blind if it has no value of any input, now or earlier. `inputs` are by slot.
    fn without_blind_rows(
        &self,
        x: Matrix<'static>,
        slots: Vec<usize>,
        inputs: &Matrix,
    ) -> (Matrix<'static>, Vec<usize>) {
        let (measured, earlier) = (self.measured_inputs(), self.features_that_look_back());
        if !self.needs_input || measured.is_empty() {
            return (x, slots);
        }
        let mut seeing = all(slots.len());
        seeing.retain(|&i| {
            measured.iter().any(|&j| is_usable(inputs.at(slots[i], j)))
                || earlier.iter().any(|&j| is_usable(x.at(i, j)))
        });
        if seeing.len() == slots.len() {
            (x, slots)
        } else {
            (x.select_rows(&seeing), gather(&slots, &seeing))
        }
    }

    pub fn export<'g>(&self, table: &TableGraph<'g>) -> PreparedGraph<'g> {
        let inputs = table.inputs;
        let is_idle =
            self.shutdown.as_ref().map_or(inputs.never(), |shutdown| shutdown.export(inputs));
        let mut prepared = match &self.series {
            Some(series) => self.export_series(series, table, is_idle),
            None => {
                let slots = Stretches::of_single_rows(inputs);
                let history = HistoryGraph {
                    inputs,
                    slots,
                    carry_forward: 0,
                    samples: None,
                    ages: None,
                    paths: None,
                    forecast: None,
                };
                let x = history.export(&self.features.0);
                PreparedGraph {
                    x,
                    is_ready: !inputs.never(),
                    known: None,
                    is_idle,
                    batches: None,
                    seen: inputs,
                }
            }
        };
        let measured = self.measured_inputs();
        if !self.fills_gaps {
            prepared.is_ready = prepared.is_ready & !(!inputs.is_usable()).any();
            prepared.x = prepared.x.or(0.0);
        } else if self.needs_input && !measured.is_empty() {
            let earlier = prepared.x.columns(&self.features_that_look_back());
            let is_seeing = inputs.columns(&measured).is_usable().any() | earlier.is_usable().any();
            prepared.is_ready = prepared.is_ready & is_seeing;
        }
        prepared
    }

    fn export_series<'g>(
        &self,
        series: &Series,
        table: &TableGraph<'g>,
        is_idle: Tensor<'g>,
    ) -> PreparedGraph<'g> {
        let timeline = series.clock.export(table.inputs.row_numbers(), table.times, table.series);
        let by_row = |by_slot: Tensor<'g>| by_slot.rows_at(timeline.slot_of_row);
        let flag_by_row = |by_slot: Tensor<'g>| by_row(by_slot.number()).equals(1.0);
        let forecast = series.forecast.as_ref();
        let lead = forecast.map_or(0, |forecast| forecast.lead_of(0));
        let at_origin = |by_slot: Tensor<'g>| timeline.slots.earlier(by_slot, lead);
        let flag_at_origin = |by_slot: Tensor<'g>| at_origin(by_slot.number()).equals(1.0);
        let samples = series.known.as_ref().map(|known| {
            let y = is_idle.pick(f64::NAN, table.inputs.column(known.input.0));
            known.export(y, table.raw_target, &timeline)
        });
        let (inputs, batches) = (table.inputs.rows_at(timeline.row_of_slot), timeline.batches);
        let paths_of =
            |tags: &Tags| GraphPaths::new(&self.features.0, inputs, timeline.slots, tags);
        let history = HistoryGraph {
            inputs,
            ages: batches.map(|batches| batches.ages.rows_at(timeline.row_of_slot)),
            paths: series.tags.as_ref().and_then(paths_of),
            slots: timeline.slots,
            carry_forward: series.carry_forward,
            samples,
            forecast,
        };
        let history_needed = history_needed(&self.features.0).max(series.least_history);
        let mut has_history = timeline.slots.depth.at_least((history_needed + lead) as f64);
        if series.tags.is_some() {
            has_history = has_history & !start::export(&self.features.0, &timeline);
        }
        let is_ready = samples
            .as_ref()
            .map_or(has_history, |known| has_history & !flag_at_origin(known.is_short));
        let known = samples.map(|samples| {
            let age = at_origin(samples.age) + lead as f64;
            KnownTargetsGraph {
                age: by_row(age),
                latest: by_row(at_origin(samples.values.column(0))),
                row: by_row(timeline.slots.at_age(timeline.row_of_slot, age)),
                is_stale: flag_by_row(flag_at_origin(samples.is_stale)),
            }
        });
        let seen = |forecast: &Forecast| by_row(forecast.export_seen(inputs, timeline.slots));
        let x = by_row(history.export(&self.features.0));
        PreparedGraph {
            x,
            is_ready: flag_by_row(is_ready) & timeline.has_time,
            known,
            is_idle,
            batches,
            seen: forecast.map_or(table.inputs, seen),
        }
    }
}
