//! A whole model as ONNX. It follows R's `design_matrix()` and `serve()`, from the user's `columns`
//! through the `features` to each row's prediction, its `trust` and its status.

pub mod columns;
mod features;
mod trust;

use crate::data::typed::Index;
use crate::error::Result;
use crate::graph::{Graph, Tensor, Type};
use crate::math::stats::all;
use crate::model::ensemble::Ensemble;
use crate::model::feature::{Features, Rule};
use crate::model::pipeline::Member;
use crate::trust::noise::Noise;
use crate::trust::support::Support;
use crate::typed;
use columns::{Column, Step, Term};
use features::{Timeline, rows_at};
use trust::Place;

typed! {
    pub struct Target<'a> {
        columns: Vec<Column<'a>>,
        steps: Vec<Step<'a>>,
        terms: Vec<Term<'a>>,
        features: Features,
        /// The terms that the plant supplies.
        measured: Vec<usize>,
        fills_gaps: bool,
        needs_input: bool,
        series: Series<'a>,
        known: Option<Known<'a>>,
        shutdown: Option<Shutdown<'a>>,
        support: Support<'a>,
        predictor: Predictor<'a>,
        fallback: Option<Predictor<'a>>,
        bounds: &'a [f64],
    }

    struct Series<'a> { group: Option<&'a str>, carry: usize, delay: usize, does_without: bool }

    /// The term of the target's own past, and the ages of its values in training. If it may be held,
    /// a value is a repeat when it equals the last within `held_within` rows.
    struct Known<'a> { term: Index, oldest: &'a [f64], usual: &'a [f64], longest_rest: Option<f64>, held_within: Option<f64> }

    struct Shutdown<'a> { inputs: Vec<usize>, lower: &'a [f64], upper: &'a [f64], level: f64, scale: f64 }

    struct Predictor<'a> {
        members: Vec<Member<'a>>,
        offset: &'a [f64],
        /// The step that gives the offset of each row's line.
        line_offset: Option<Index>,
        noise: Option<Noise<'a>>,
        /// An interval's ends, in scales.
        ends: &'a [f64],
        carry: Option<Carry<'a>>,
    }

    struct Carry<'a> { ages: &'a [f64], share: &'a [f64], left: &'a [f64] }

    /// For each label its class, or one past the last if it had no rows.
    pub struct Classes<'a> { labels: &'a [String], places: Vec<usize> }
}

/// The rows as the learners get them.
struct Made<'g> {
    values: Vec<Tensor<'g>>,
    inputs: Tensor<'g>,
    x: Tensor<'g>,
    row: Tensor<'g>,
    /// Of the latest known target.
    age: Option<Tensor<'g>>,
    is_ready: Tensor<'g>,
    is_idle: Tensor<'g>,
    is_stale: Tensor<'g>,
    is_undefined: Tensor<'g>,
}

struct Served<'g> {
    fit: Tensor<'g>,
    /// Two columns, to add to the fit.
    ends: Tensor<'g>,
}

impl Target<'_> {
    fn make<'g>(&self, graph: &'g Graph) -> Made<'g> {
        let values = columns::run(graph, &self.columns, &self.steps);
        let (mut inputs, is_undefined) = columns::evaluate(&self.terms, &values);
        let group = self.series.group.map(|name| graph.input(name, Type::Text));
        let line = Timeline::new(inputs, group, self.series.carry, self.series.delay);
        let never = line.row.below(0.0);
        let is_idle = self.shutdown.as_ref().map_or(never, |rule| {
            let x = inputs.columns(&rule.inputs);
            x.is_usable().any()
                & !(x.is_usable() & (x.below(rule.lower) | x.exceeds(rule.upper))).any()
        });
        if let Some(Known { term: Index(term), longest_rest, held_within, .. }) = self.known {
            let y = is_idle.pick(f64::NAN, inputs.column(term));
            let y = held_within.map_or(y, |rows| line.repeats(y, rows).pick(f64::NAN, y));
            let measured =
                longest_rest.map_or(y, |most| line.rests(y).exceeds(most).pick(f64::NAN, y));
            inputs = inputs.with_columns(&[term], measured);
        }
        let (x, mut is_ready) = line.derive(inputs, &self.features.0, self.series.does_without);
        let (mut age, mut is_stale) = (None, never);
        if let Some(known) = &self.known {
            let marked = inputs.column(known.term.0).is_usable();
            let ages = Tensor::join(
                &(1..=known.oldest.len())
                    .map(|rank| line.ages(marked, rank, line.delay))
                    .collect::<Vec<_>>(),
            );
            is_ready = is_ready & !(ages.is_nan() & line.depth.below(known.usual)).any();
            (age, is_stale) = (Some(ages.column(0)), (!ages.at_most(known.oldest)).any());
        }
        if !self.fills_gaps {
            is_ready = is_ready & !(!inputs.is_usable()).any();
        } else if self.needs_input && !self.measured.is_empty() {
            let earlier = x.columns(&self.features.which(|own| own.kind.looks_back()));
            is_ready = is_ready
                & (!Tensor::join(&[inputs.columns(&self.measured), earlier]).is_nan()).any();
        }
        let x = if self.fills_gaps { x } else { x.or(0.0) };
        Made { values, inputs, x, row: line.row, age, is_ready, is_idle, is_stale, is_undefined }
    }

    fn serve<'g>(
        &self,
        predictor: &Predictor,
        made: &Made<'g>,
        place: &Place<'g>,
    ) -> Result<Served<'g>> {
        let (value, disagreement) =
            Ensemble::load(&predictor.members, made.x.width)?.export(made.x)?;
        if value.width > 1 {
            let odds =
                value * predictor.offset.iter().map(|&own| libm::exp(own)).collect::<Vec<_>>();
            return Ok(Served { fit: odds / odds.sum(), ends: disagreement });
        }
        let scale = |noise: &Noise| {
            let known: Vec<Tensor> = [made.x, value]
                .into_iter()
                .chain(made.age.filter(|_| predictor.carry.is_none()))
                .collect();
            let terms: Vec<usize> = self.features.0.iter().map(|own| own.input).collect();
            let labels = made.inputs.graph.constant(
                Type::Flag,
                &[terms.len()],
                &terms.iter().map(|&j| f64::from(self.terms[j].is_label)).collect::<Vec<_>>(),
            );
            let lost = !made.x.is_usable() | (labels & !made.inputs.columns(&terms).at_least(1.0));
            trust::scale(noise, Tensor::join(&known), disagreement, lost, place)
        };
        let scale = predictor.noise.as_ref().map_or(Ok(value.filled(1.0)), scale)?;
        let fit = predictor.line_offset.map_or(value, |step| value + made.values[step.0])
            + predictor.offset;
        Ok(Served { fit, ends: scale * predictor.ends })
    }

    /// A fallback adds a share of its last known error, which fades with age.
    fn with_carry<'g>(
        &self,
        spare: Served<'g>,
        carry: Option<&Carry>,
        made: &Made<'g>,
    ) -> Served<'g> {
        let Some(((carry, known), age)) = carry.zip(self.known.as_ref()).zip(made.age) else {
            return spare;
        };
        let errors = made.is_ready.pick(made.inputs.column(known.term.0) - spare.fit, f64::NAN);
        let error = rows_at(errors, made.row - age);
        let (knots, at): (Vec<f64>, _) = (
            carry.ages.iter().map(|&own| libm::log(own)).collect(),
            error.is_nan().pick(1e300, age).log(),
        );
        let between = |values: &[f64]| {
            (1..knots.len()).fold(at.filled(values[0]), |sum, k| {
                sum + ((at - knots[k - 1]) / (knots[k] - knots[k - 1])).max(0.0).min(1.0)
                    * (values[k] - values[k - 1])
            })
        };
        Served {
            fit: spare.fit + between(carry.share) * error.or(0.0),
            ends: spare.ends * between(carry.left),
        }
    }

    /// The number of each row's status, from 0 for `none` to 4 for `ok`.
    fn status<'g>(&self, made: &Made<'g>, place: &Place<'g>) -> Tensor<'g> {
        let labels: Vec<usize> =
            all(self.terms.len()).into_iter().filter(|&j| self.terms[j].is_label).collect();
        let own = self.features.which(|own| {
            self.measured.contains(&own.input) && !matches!(own.kind.rule, Rule::Missing)
        });
        let any = |table: Tensor<'g>, columns: &[usize], test: fn(Tensor<'g>) -> Tensor<'g>| {
            if columns.is_empty() {
                made.row.below(0.0)
            } else {
                test(table.columns(columns)).any()
            }
        };
        let is_filled =
            any(made.inputs, &self.measured, Tensor::is_nan) | any(made.x, &own, Tensor::is_nan);
        let is_outside =
            place.is_outside | made.is_undefined | any(made.inputs, &labels, |own| own.equals(0.0));
        let judged = is_outside.pick(1.0, made.is_stale.pick(2.0, is_filled.pick(3.0, 4.0)));
        made.is_idle.pick(4.0, made.is_ready.pick(judged, 0.0))
    }

    /// The fit, the interval and the status.
    fn export<'g>(&self, graph: &'g Graph) -> Result<[Tensor<'g>; 3]> {
        let made = self.make(graph);
        let place = trust::place(&self.support, made.x);
        let Served { mut fit, mut ends } = self.serve(&self.predictor, &made, &place)?;
        if let Some(fallback) = &self.fallback {
            let spare = self.with_carry(
                self.serve(fallback, &made, &place)?,
                fallback.carry.as_ref(),
                &made,
            );
            (fit, ends) =
                (made.is_stale.pick(spare.fit, fit), made.is_stale.pick(spare.ends, ends));
        }
        fit = made.is_ready.pick(fit, f64::NAN);
        if let Some(rule) = &self.shutdown {
            let idle: Vec<f64> = self.predictor.ends.iter().map(|end| rule.scale * end).collect();
            (fit, ends) = (made.is_idle.pick(rule.level, fit), made.is_idle.pick(idle, ends));
        }
        let bounded = |values: Tensor<'g>| {
            values
                .below(self.bounds[0])
                .pick(self.bounds[0], values.exceeds(self.bounds[1]).pick(self.bounds[1], values))
        };
        let fit = bounded(fit);
        Ok([fit, bounded(fit + ends), self.status(&made, &place)])
    }
}

/// Several targets get a column each, and the worst of their `statuses`.
pub fn graph(targets: &[Target], classes: Option<&Classes>, statuses: &[String]) -> Result<Graph> {
    let graph = Graph::default();
    let found: Vec<[Tensor; 3]> =
        targets.iter().map(|own| own.export(&graph)).collect::<Result<_>>()?;
    let joined = |k: usize, column: usize| {
        Tensor::join(&found.iter().map(|own| own[k].column(column)).collect::<Vec<_>>())
    };
    let status = joined(2, 0).by_row("ReduceMin");
    if let Some(Classes { labels, places }) = classes {
        let shares = Tensor::join(&[found[0][0], found[0][0].column(0) * 0.0]).columns(places);
        let class = status.equals(0.0).pick(labels.len() as f64, shares.or(0.0).argmax());
        graph.output(
            "selfx_fit",
            class.look_up(graph.texts(&[*labels, &[String::new()][..]].concat())),
        );
        graph.output("selfx_prob", shares);
    } else {
        for (name, k, column) in [("selfx_fit", 0, 0), ("selfx_lwr", 1, 0), ("selfx_upr", 1, 1)] {
            graph.output(name, joined(k, column));
        }
    }
    graph.output("selfx_status", status.look_up(graph.texts(statuses)));
    Ok(graph)
}
