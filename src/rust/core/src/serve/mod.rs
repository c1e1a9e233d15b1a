//! From a table's rows to each one's prediction, interval and status.
//!
//! Serving judges nothing: it applies the facts that training stored, and a row's results depend
//! only on that row and the earlier ones of its series. Each part has `apply()`, which computes,
//! beside `export()`, which writes the same computation as ONNX. A change to one needs the same
//! change to the other.

pub mod batch;
pub mod derive;
pub mod design;
mod fallback;
pub mod familiar;
mod filling;
pub mod forecast;
pub mod increase;
pub mod interval;
pub mod known;
mod past;
pub mod predictor;
pub mod status;
pub mod stretches;
pub mod sums;
pub mod timeline;

use crate::data::dataset::Prediction;
use crate::error::{Result, intact};
use crate::graph::{Tensor, Type};
use crate::math::matrix::{Matrix, gather};
use crate::runtime::Control;
use crate::trust::outage::Absent;
use crate::trust::support::{Place, Support};
use crate::typed;
use batch::stages::Stages;
use design::{Design, Prepared, Table, TableGraph};
use familiar::Familiar;
use interval::Bounds;
use predictor::{Circumstances, CircumstancesGraph, Estimates, Predictor};
use status::{Doubts, Status, Undefined};
use std::borrow::Cow;

typed! {
    pub struct Model<'a> {
        pub design: Design<'a>,
        pub support: Support<'a>,
        pub predictor: Predictor<'a>,
        pub fallback: Option<Predictor<'a>>,
        /// A model has at most one of a fallback, this, and the stages of a batch's end quality.
        pub familiar: Option<Familiar<'a>>,
        pub stages: Option<Stages<'a>>,
        pub bounds: Bounds,
    }

    pub struct Request<'a> {
        pub table: Table<'a>,
        /// Each row's line, as [`Predictor::apply`] takes them.
        pub lines: &'a [i32],
        pub undefined: Undefined,
        /// The share of rows that an interval should hold. An interval comes with the scales.
        pub level: Option<f64>,
        pub wants_scales: bool,
    }
}

/// A [`Request`] in an exported file.
pub struct RequestGraph<'g> {
    pub table: TableGraph<'g>,
    pub lines: Option<Tensor<'g>>,
    pub is_undefined: Tensor<'g>,
    pub level: f64,
}

/// For every row of the table. One that is not predicted has NaN.
pub struct Served {
    pub fit: Prediction<'static>,
    /// Empty unless they were asked for.
    pub scales: Vec<f64>,
    pub interval: Option<Matrix<'static>>,
    pub statuses: Vec<Status>,
    /// Who predicted the row: 0 for the model's own predictor, and from 1 one of the others.
    pub predictors: Vec<usize>,
    /// For each prepared row of a batch with an end quality, the row whose prediction it keeps.
    pub sources: Option<Vec<usize>>,
    pub doubts: Doubts,
    pub prepared: Prepared,
}

pub struct ServedGraph<'g> {
    pub fit: Tensor<'g>,
    /// Classes have none.
    pub interval: Option<Tensor<'g>>,
    pub statuses: Tensor<'g>,
}

impl Model<'_> {
    pub fn apply(&self, request: &Request, control: &Control) -> Result<Served> {
        let inputs = &request.table.inputs;
        intact(self.design.is_label.len() == inputs.cols(), "inputs")?;
        if let Some(stages) = &self.stages {
            return stages.apply(self, request, control);
        }
        let prepared = self.design.apply(&request.table, |_| true, control)?;
        let inputs = prepared.seen.as_ref().unwrap_or(inputs);
        let places = self.support.places(&prepared.x, control)?;
        let (given, has_lost) =
            ((inputs, &request.undefined), status::lost_inputs(&self.design, &prepared.x));
        let judged = status::apply(&self.design, given, &prepared, &places, has_lost);

        let ages = prepared.known.as_ref().map_or(&[][..], |known| known.ages.col(0));
        let rows = Rows {
            x: prepared.x.borrowed(),
            rows: (&prepared.rows).into(),
            places: (&places).into(),
            ages,
            inputs,
        };
        let mut estimates = self.estimate(&self.predictor, &rows, request, control)?;
        let mut predictors = vec![0; inputs.rows()];
        if let Some((fallback, known)) = self.fallback.as_ref().zip(prepared.known.as_ref()) {
            let needed = fallback::rows_needed(&prepared, known);
            if !needed.is_empty() {
                let spare = self.estimate(fallback, &rows.take(&needed), request, control)?;
                let carry = fallback.carry.as_ref();
                fallback::apply(&mut estimates, (&spare, &needed), carry, (&prepared, known));
            }
            for (&row, &is_stale) in prepared.rows.iter().zip(&known.is_stale) {
                predictors[row] = usize::from(is_stale && !prepared.is_idle[row]);
            }
        }
        if let Some(Familiar { vicinity, predictor }) = &self.familiar {
            let close = vicinity.rows_within(&prepared.x, control)?;
            if !close.is_empty() {
                let second = self.estimate(predictor, &rows.take(&close), request, control)?;
                familiar::apply(&mut estimates, &second, &close);
            }
            close.iter().for_each(|&i| predictors[prepared.rows[i]] = 1);
        }
        Ok(self.served(&estimates, predictors, judged, prepared, request))
    }

    /// The results for all rows, from the `estimates` of the prepared ones.
    fn served(
        &self,
        estimates: &Estimates,
        predictors: Vec<usize>,
        (statuses, doubts): (Vec<Status>, Doubts),
        prepared: Prepared,
        request: &Request,
    ) -> Served {
        let Estimates { values: fit, scales } = self.on_all_rows(estimates, &prepared, request);
        let interval = request.level.map(|level| {
            let scores = self.interval_scores(level);
            Matrix::from_fn(fit.rows(), 2, |row, side| {
                self.bounds.end(fit.at(row, 0), scales[row], scores.at(predictors[row], side))
            })
        });
        Served { fit, scales, interval, statuses, predictors, sources: None, doubts, prepared }
    }

    fn estimate(
        &self,
        predictor: &Predictor,
        Rows { x, rows, places, ages, inputs }: &Rows,
        request: &Request,
        control: &Control,
    ) -> Result<Estimates> {
        let Design { features, is_label, .. } = &self.design;
        let absent = &Absent::labels(features, is_label, inputs, rows);
        let circumstances = Circumstances { support: &self.support, places, absent, ages };
        let lines = if request.lines.is_empty() { Vec::new() } else { gather(request.lines, rows) };
        predictor.apply(x, &lines, request.needs_scales().then_some(circumstances), control)
    }

    /// The `estimates` of the prepared rows and of the idle ones, in their bounds and in the
    /// table's order.
    fn on_all_rows(
        &self,
        estimates: &Estimates,
        prepared: &Prepared,
        request: &Request,
    ) -> Estimates {
        let count = prepared.is_idle.len();
        let mut values = Prediction::missing(count, estimates.values.cols());
        values.set_rows(&prepared.rows, &estimates.values);
        let mut scales = vec![f64::NAN; if request.needs_scales() { count } else { 0 }];
        for (&row, &scale) in prepared.rows.iter().zip(&estimates.scales) {
            scales[row] = scale;
        }
        if let Some(shutdown) = &self.design.shutdown {
            for row in (0..count).filter(|&row| prepared.is_idle[row]) {
                values.col_mut(0)[row] = shutdown.level;
                if let Some(scale) = scales.get_mut(row) {
                    *scale = shutdown.scale;
                }
            }
        }
        Estimates { values: values.map(|value| self.bounds.apply(value)), scales }
    }

    /// The scores at the two ends of an interval, with a row for each of the
    /// [`Served::predictors`].
    fn interval_scores(&self, level: f64) -> Matrix<'static> {
        let stages = self.stages.iter().flat_map(|stages| &stages.list);
        let familiar = self.familiar.iter().map(|familiar| &familiar.predictor);
        let others =
            self.fallback.iter().chain(familiar).chain(stages.map(|stage| &stage.predictor));
        let ends = [&self.predictor].into_iter().chain(others).map(|predictor| {
            predictor.scores.as_ref().map_or([f64::NAN; 2], |scores| scores.ends(level))
        });
        let ends: Vec<[f64; 2]> = ends.collect();
        Matrix::from_fn(ends.len(), 2, |predictor, side| ends[predictor][side])
    }

    pub fn export<'g>(&self, request: &RequestGraph<'g>) -> Result<ServedGraph<'g>> {
        let inputs = request.table.inputs;
        self.design.check(inputs.width)?;
        if let Some(stages) = &self.stages {
            return stages.export(self, request);
        }
        let prepared = self.design.export(&request.table);
        let (inputs, place) = (prepared.seen, self.support.export_place(prepared.x));
        let statuses = status::export(
            &self.design,
            (inputs, request.is_undefined),
            &prepared,
            place.is_outside,
        );

        let is_lost = !prepared.x.is_usable() | self.export_absent_labels(inputs);
        let age = prepared.known.as_ref().map(|known| known.age);
        let circumstances = CircumstancesGraph { place: &place, is_lost, age };
        let mut estimates = self.predictor.export(prepared.x, request.lines, circumstances)?;
        let mut is_by_second = inputs.never();
        if let Some((fallback, known)) = self.fallback.as_ref().zip(prepared.known.as_ref()) {
            let circumstances = CircumstancesGraph { age: None, ..circumstances };
            let spare = fallback.export(prepared.x, request.lines, circumstances)?;
            let carry = fallback.carry.as_ref();
            estimates = fallback::export(estimates, spare, carry, (prepared.is_ready, known));
            is_by_second = known.is_stale & !prepared.is_idle;
        }
        if let Some(Familiar { vicinity, predictor }) = &self.familiar {
            is_by_second = vicinity.export(prepared.x)?;
            let second = predictor.export(prepared.x, request.lines, circumstances)?;
            estimates = familiar::export(estimates, second, is_by_second);
        }

        let (mut fit, mut scales) =
            (prepared.is_ready.pick(estimates.values, f64::NAN), estimates.scales);
        if let Some(shutdown) = &self.design.shutdown {
            fit = prepared.is_idle.pick(shutdown.level, fit);
            scales = prepared.is_idle.pick(shutdown.scale, scales);
        }
        Ok(self.export_served((fit, scales), is_by_second.number(), statuses, request.level))
    }

    fn export_served<'g>(
        &self,
        (fit, scales): (Tensor<'g>, Tensor<'g>),
        predictors: Tensor<'g>,
        statuses: Tensor<'g>,
        level: f64,
    ) -> ServedGraph<'g> {
        let fit = self.bounds.export(fit);
        let interval = self.predictor.scores.as_ref().map(|_| {
            let scores = self.interval_scores(level);
            let ends = [0, 1].map(|side| predictors.look_up(scores.col(side)));
            self.bounds.export_end(fit, scales, Tensor::join(&ends))
        });
        ServedGraph { fit, interval, statuses }
    }

    /// [`Absent::labels`], as a flag for each feature.
    fn export_absent_labels<'g>(&self, inputs: Tensor<'g>) -> Tensor<'g> {
        let sources: Vec<usize> =
            self.design.features.0.iter().map(|feature| feature.input).collect();
        let is_label: Vec<f64> =
            sources.iter().map(|&j| f64::from(self.design.is_label[j])).collect();
        let is_label = inputs.graph.constant(Type::Flag, &[sources.len()], &is_label);
        is_label & !inputs.columns(&sources).at_least(1.0)
    }
}

impl Request<'_> {
    fn needs_scales(&self) -> bool {
        self.wants_scales || self.level.is_some()
    }
}

/// Some of the prepared rows.
struct Rows<'a> {
    x: Matrix<'a>,
    rows: Cow<'a, [usize]>,
    places: Cow<'a, [Place]>,
    ages: &'a [f64],
    /// Of all rows of the table.
    inputs: &'a Matrix<'a>,
}

impl<'a> Rows<'a> {
    /// Those at some `positions`, for a predictor that uses no known target.
    fn take(&self, positions: &[usize]) -> Rows<'a> {
        Rows {
            x: self.x.select_rows(positions),
            rows: gather(&self.rows, positions).into(),
            places: gather(&self.places, positions).into(),
            ages: &[],
            inputs: self.inputs,
        }
    }
}

impl Served {
    /// Whether there is anything to tell the user.
    pub fn is_doubtful(&self) -> bool {
        self.statuses.iter().any(|&status| status != Status::Ok)
            || self.prepared.is_idle.contains(&true)
    }
}
