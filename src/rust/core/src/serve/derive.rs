//! The columns that learners get, made from the inputs in their slots (see [`super::timeline`]). A
//! slot's features depend on that slot and earlier ones only. Those of a forecast are made at its
//! origin (see [`super::forecast`]).

use super::batch::GraphPaths;
use super::batch::paths::{self, Tags};
use super::forecast::Forecast;
use super::known::{Samples, SamplesGraph};
use super::past;
use super::stretches::Stretches;
use crate::error::Result;
use crate::graph::{Attribute, Tensor, Type};
use crate::math::matrix::Matrix;
use crate::math::stats::mean;
use crate::math::usable::is_usable;
use crate::memory::buffer;
use crate::model::feature::{Feature, Past, Rule, SINE_PARTS};
use crate::runtime::Control;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::f64::consts::TAU;

/// A window with fewer readings than this has no statistic.
const LEAST_IN_WINDOW: usize = 2;

/// The slots before its own, or before its origin, that a row needs for the `features`.
pub fn history_needed(features: &[Feature]) -> usize {
    let needed = |feature: &Feature| match feature.kind.rule {
        Rule::Value | Rule::Code | Rule::Delayed | Rule::Past(Past::Season { .. }) => {
            feature.size as usize
        }
        Rule::Window(_) => (feature.size as usize).saturating_sub(1),
        _ => 0,
    };
    features.iter().map(needed).max().unwrap_or(0)
}

/// A feature while its input holds still at `value`.
pub fn at_steady_state(feature: &Feature, value: f64) -> f64 {
    match feature.kind.rule {
        Rule::Level | Rule::Missing | Rule::Equals | Rule::Past(Past::Class) => {
            flag(feature, value)
        }
        _ if feature.kind.steady => value,
        _ => 0.0,
    }
}

fn flag(feature: &Feature, value: f64) -> f64 {
    let is_known_label = value >= 1.0;
    f64::from(match feature.kind.rule {
        Rule::Missing => !is_usable(value),
        Rule::Level if !is_known_label => feature.default,
        _ => value == feature.size,
    })
}

pub struct History<'a> {
    /// A row for each slot.
    pub inputs: &'a Matrix<'a>,
    pub depth: &'a [usize],
    /// A missing value takes the last reading, from at most this many slots earlier.
    pub carry_forward: usize,
    pub samples: Option<&'a Samples<'a>>,
    /// Only batches have these. The ages are by slot.
    pub batches: Option<(&'a [f64], &'a Tags<'a>)>,
    /// With the origin of each slot whose features are made.
    pub forecast: Option<(&'a Forecast<'a>, &'a [usize])>,
}

impl History<'_> {
    /// The `features` of the `slots`, each of which has the [`history_needed`].
    pub fn apply(
        &self,
        features: &[Feature],
        slots: &[usize],
        control: &Control,
    ) -> Result<Matrix<'static>> {
        let mut cells = buffer(slots.len() * features.len());
        cells.resize(slots.len() * features.len(), 0.0);
        let (mut on_paths, others): (Vec<_>, Vec<_>) = (cells.chunks_mut(slots.len().max(1)))
            .zip(features)
            .partition(|(_, feature)| matches!(feature.kind.rule, Rule::Path(_)));
        others.into_par_iter().try_for_each(|(column, feature)| {
            self.fill(column, feature, slots);
            control.check()
        })?;
        if let Some((_, tags)) = self.batches {
            on_paths.sort_by_key(|(_, feature)| feature.input);
            on_paths.par_chunk_by_mut(|a, b| a.1.input == b.1.input).try_for_each(|columns| {
                let readings = self.inputs.col(columns[0].1.input);
                paths::fill(columns, (readings, self.depth), slots, tags);
                control.check()
            })?;
        }
        Ok(Matrix::new(cells, slots.len(), features.len()))
    }

    fn fill(&self, column: &mut [f64], feature: &Feature, slots: &[usize]) {
        let (values, size) = (self.inputs.col(feature.input), feature.size as usize);
        if let Rule::Dwell = feature.kind.rule {
            return paths::fill_dwell(column, (values, self.depth), slots, feature.size);
        }
        let origins = self.forecast.map_or(slots, |(_, origins)| origins);
        if let (Rule::Past(rule), Some(samples)) = (feature.kind.rule, self.samples) {
            return past::fill(column, (rule, feature.size), samples, (slots, origins));
        }
        let is_ahead = self.forecast.is_some_and(|(forecast, _)| forecast.is_ahead[feature.input]);
        let mut window = Vec::new();
        let mut of_window = |statistic: fn(&[f64]) -> f64, values: &[f64]| {
            window.clear();
            window.extend(values.iter().filter(|value| is_usable(**value)));
            if window.len() < LEAST_IN_WINDOW { f64::NAN } else { statistic(&window) }
        };
        for (cell, (&own, &origin)) in column.iter_mut().zip(slots.iter().zip(origins)) {
            let slot = if is_ahead { own } else { origin };
            *cell = match feature.kind.rule {
                Rule::Value | Rule::Code => self.last_reading(values, slot - size),
                Rule::Level | Rule::Missing | Rule::Equals => flag(feature, values[slot]),
                Rule::Window(statistic) => of_window(statistic, &values[slot + 1 - size..=slot]),
                Rule::Delayed => self.last_reading(values, origin.min(own - size)),
                Rule::SinceOrigin => of_window(mean, &values[origin..=slot]),
                Rule::Known => self.samples.map_or(f64::NAN, |samples| samples.value(slot, size)),
                Rule::Cycle { shift, rounded } => {
                    let sine =
                        libm::sin(TAU * (values[slot] % feature.size / feature.size + shift));
                    if rounded { (sine * SINE_PARTS).round() / SINE_PARTS } else { sine }
                }
                Rule::Age => self.batches.map_or(f64::NAN, |(ages, _)| ages[slot]),
                Rule::Path(_) | Rule::Dwell | Rule::Past(_) => unreachable!("these are made apart"),
            };
        }
    }

    fn last_reading(&self, values: &[f64], slot: usize) -> f64 {
        let recent = &values[slot - self.depth[slot].min(self.carry_forward)..=slot];
        recent.iter().rev().copied().find(|&value| is_usable(value)).unwrap_or(f64::NAN)
    }
}

/// A [`History`] in an exported file.
pub struct HistoryGraph<'a, 'g> {
    pub inputs: Tensor<'g>,
    pub slots: Stretches<'g>,
    pub carry_forward: usize,
    pub samples: Option<SamplesGraph<'g>>,
    /// Only batches have these.
    pub ages: Option<Tensor<'g>>,
    pub paths: Option<GraphPaths<'g>>,
    pub forecast: Option<&'a Forecast<'a>>,
}

impl<'g> HistoryGraph<'_, 'g> {
    /// [`History::apply`] for all slots. Features of one kind and size are made together.
    pub fn export(&self, features: &[Feature]) -> Tensor<'g> {
        let mut groups: BTreeMap<(&str, u64, usize), Vec<usize>> = BTreeMap::new();
        for (j, feature) in features.iter().enumerate() {
            let key = (feature.kind.id, feature.size.to_bits(), self.steps_back(feature));
            groups.entry(key).or_default().push(j);
        }
        let last_readings = self.last_readings();
        let export_group = |group: &Vec<usize>| {
            let alike: Vec<&Feature> = group.iter().map(|&j| &features[j]).collect();
            self.slots.earlier(self.export_alike(&alike, last_readings), self.steps_back(alike[0]))
        };
        let parts: Vec<Tensor> = groups.values().map(export_group).collect();
        let mut position_of = vec![0; features.len()];
        for (position, &j) in groups.values().flatten().enumerate() {
            position_of[j] = position;
        }
        Tensor::join(&parts).columns(&position_of)
    }

    fn lead(&self) -> usize {
        self.forecast.map_or(0, |forecast| forecast.lead_of(0))
    }

    /// The steps from a row back to the slot in which the `feature` is made for it.
    fn steps_back(&self, feature: &Feature) -> usize {
        let is_ahead = self.forecast.is_some_and(|forecast| forecast.is_ahead[feature.input]);
        if is_ahead || feature.kind.needs_forecast() { 0 } else { self.lead() }
    }

    fn export_alike(&self, features: &[&Feature], last_readings: Tensor<'g>) -> Tensor<'g> {
        let Feature { kind, size, .. } = *features[0];
        let inputs: Vec<usize> = features.iter().map(|feature| feature.input).collect();
        let values = self.inputs.columns(&inputs);
        match kind.rule {
            Rule::Value | Rule::Code => {
                self.slots.earlier(last_readings.columns(&inputs), size as usize)
            }
            Rule::Level => {
                let defaults: Vec<f64> =
                    features.iter().map(|feature| f64::from(feature.default)).collect();
                values.at_least(1.0).pick(values.equals(size).number(), defaults)
            }
            Rule::Missing => (!values.is_usable()).number(),
            Rule::Equals => values.equals(size).number(),
            Rule::Window(_) => self.window(kind.id, values, size as usize),
            Rule::Known => self
                .samples
                .map_or(values * f64::NAN, |known| known.values.column(size as usize - 1)),
            Rule::Delayed => {
                self.slots.earlier(last_readings.columns(&inputs), self.lead().max(size as usize))
            }
            Rule::SinceOrigin => self.window("mean", values, self.lead() + 1),
            Rule::Past(rule) => {
                let samples = self.samples.as_ref().expect("a checked design");
                past::export((rule, size), samples, self.slots, self.lead())
            }
            Rule::Cycle { shift, rounded } => {
                let period = values.graph.constant(Type::Double, &[], &[size]);
                let remainder =
                    values.graph.node("Mod", &[values, period], vec![Attribute::int("fmod", 1)]);
                let sine = ((remainder / period + shift) * TAU).apply("Sin");
                if rounded { (sine * SINE_PARTS).round() / SINE_PARTS } else { sine }
            }
            Rule::Age => self.ages.expect("a checked design"),
            Rule::Path(_) => self.paths.as_ref().expect("a checked design").export(features),
            Rule::Dwell => {
                let is_there = values.equals(size).number();
                let counts = is_there.cumulative_sum();
                counts - self.slots.at_age(counts - is_there, self.slots.depth)
            }
        }
    }

    /// The last reading before a gap is sought in jumps that double.
    fn last_readings(&self) -> Tensor<'g> {
        let mut readings = self.inputs;
        let mut ages = readings.is_usable().pick(0.0, f64::NAN);
        let mut jump = 1;
        while jump <= self.carry_forward {
            let is_open = ages.is_nan();
            readings = is_open.pick(self.slots.earlier(readings, jump), readings);
            ages = is_open.pick(self.slots.earlier(ages, jump) + jump as f64, ages);
            jump *= 2;
        }
        ages.at_most(self.slots.depth.min(self.carry_forward as f64)).pick(readings, f64::NAN)
    }

    /// It adds in the order that [`crate::math::stats`] does, since a tree may split on the last
    /// bit.
    fn window(&self, statistic: &str, values: Tensor<'g>, size: usize) -> Tensor<'g> {
        let values = values.or(f64::NAN);
        let window: Vec<Tensor> =
            (0..size).rev().map(|age| self.slots.earlier(values, age)).collect();
        let sum_of = |term: &dyn Fn(Tensor<'g>) -> Tensor<'g>| {
            let terms = window.iter().map(|&value| value.is_nan().pick(0.0, term(value)));
            terms.reduce(|sum, term| sum + term).expect("a window has a slot")
        };
        let first = window.iter().rev().fold(values, |later, value| value.or(later));
        let count = sum_of(&|value| value * 0.0 + 1.0);
        let mean = first + sum_of(&|value| value - first) / count;
        let result = match statistic {
            "mean" => mean,
            "variance" => {
                (sum_of(&|value| (value - mean).square()) / (count - 1.0)).sqrt().square()
            }
            "minimum" => window.iter().fold(first, |least, value| least.min(value.or(first))),
            _ => window.iter().fold(first, |most, value| most.max(value.or(first))),
        };
        count.below(LEAST_IN_WINDOW as f64).pick(f64::NAN, result)
    }
}
