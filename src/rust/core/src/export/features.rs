//! [`crate::model::derive`] as ONNX, for consecutive rows. Features of one kind and size are made
//! together.

use crate::graph::{Attribute, Tensor, Type};
use crate::model::feature::{Feature, Rule, SINE_PARTS};
use std::collections::BTreeMap;
use std::f64::consts::TAU;

/// The rows of `values` that have the numbers in the column `rows`; NaN for a number below 0 or NaN.
pub fn rows_at<'g>(values: Tensor<'g>, rows: Tensor<'g>) -> Tensor<'g> {
    let blank =
        values.graph.constant(Type::Double, &[1, values.width], &vec![f64::NAN; values.width]);
    rows.at_least(0.0)
        .pick(rows + 1.0, 0.0)
        .flat()
        .look_up(blank.above(values))
        .like(Type::Double, values.width)
}

pub struct Timeline<'g> {
    pub row: Tensor<'g>,
    /// The rows before each in its series.
    pub depth: Tensor<'g>,
    pub carry: usize,
    pub delay: usize,
}

impl<'g> Timeline<'g> {
    /// A series starts wherever the label of any `group` changes.
    pub fn new(like: Tensor<'g>, group: Option<Tensor<'g>>, carry: usize, delay: usize) -> Self {
        let row = like.row_numbers();
        let line = Timeline { row, depth: row, carry, delay };
        let Some(group) = group else { return line };
        let before = (row - 1.0).max(0.0).flat().look_up(group);
        Timeline { depth: line.ages(!group.equals(before) | row.equals(0.0), 1, 0), ..line }
    }

    fn earlier(&self, values: Tensor<'g>, rows: usize) -> Tensor<'g> {
        if rows == 0 { values } else { rows_at(values, self.row - rows as f64) }
    }

    /// The rows since the `rank`th latest `marked` one that is at least `delay` back, or NaN.
    pub fn ages(&self, marked: Tensor<'g>, rank: usize, delay: usize) -> Tensor<'g> {
        let graph = marked.graph;
        let places =
            graph.node("Compress", &[self.row, marked.flat()], vec![Attribute::int("axis", 0)]);
        let counts = marked.number().with("CumSum", graph.constant(Type::Whole, &[], &[0.0]));
        let ages = self.row - rows_at(places, self.earlier(counts, delay) - rank as f64);
        ages.at_most(self.depth).pick(ages, f64::NAN)
    }

    /// Whether each of the `values` equals the last that was measured, at most so many `rows` before.
    pub fn repeats(&self, values: Tensor<'g>, rows: f64) -> Tensor<'g> {
        let ages = self.ages(values.is_usable(), 1, 1);
        ages.at_most(rows) & values.equals(rows_at(values, self.row - ages))
    }

    /// The rows for which the `values` that were measured have stood still.
    pub fn rests(&self, values: Tensor<'g>) -> Tensor<'g> {
        let before = rows_at(values, self.row - self.ages(values.is_usable(), 1, 1));
        self.ages(values.is_usable() & !values.equals(before), 1, 0)
    }

    /// Each gap takes the last reading, which is sought in steps that double.
    fn carried(&self, values: Tensor<'g>) -> Tensor<'g> {
        let (mut found, mut ages) = (values, values.is_usable().pick(0.0, f64::NAN));
        for step in (0..16).map(|power| 1 << power).take_while(|&step| step <= self.carry) {
            let open = ages.is_nan();
            (found, ages) = (
                open.pick(self.earlier(found, step), found),
                open.pick(self.earlier(ages, step) + step as f64, ages),
            );
        }
        ages.at_most(self.depth.min(self.carry as f64)).pick(found, f64::NAN)
    }

    /// It adds in the order that [`crate::math::stats`] does, since a tree may split on the last bit.
    fn window(&self, statistic: &str, values: Tensor<'g>, size: usize) -> Tensor<'g> {
        let values = values.or(f64::NAN);
        let window: Vec<Tensor> = (0..size).rev().map(|back| self.earlier(values, back)).collect();
        let total = |term: &dyn Fn(Tensor<'g>) -> Tensor<'g>| {
            window
                .iter()
                .map(|&own| own.is_nan().pick(0.0, term(own)))
                .reduce(|a, b| a + b)
                .expect("a window")
        };
        let first = window.iter().rev().fold(values, |first, own| own.or(first));
        let count = total(&|own| own * 0.0 + 1.0);
        let mean = first + total(&|own| own - first) / count;
        let value = match statistic {
            "mean" => mean,
            "variance" => (total(&|own| (own - mean).square()) / (count - 1.0)).sqrt().square(),
            "minimum" => window.iter().fold(first, |least, own| least.min(own.or(first))),
            _ => window.iter().fold(first, |most, own| most.max(own.or(first))),
        };
        count.below(2.0).pick(f64::NAN, value)
    }

    /// `x`, and whether each row has the history for it.
    pub fn derive(
        &self,
        inputs: Tensor<'g>,
        features: &[Feature],
        does_without: bool,
    ) -> (Tensor<'g>, Tensor<'g>) {
        let mut groups: BTreeMap<(&str, u64), Vec<usize>> = BTreeMap::new();
        features.iter().enumerate().for_each(|(j, own)| {
            groups.entry((own.kind.id, own.size.to_bits())).or_default().push(j)
        });
        let (carried, mut ready) = (self.carried(inputs), self.row.at_least(0.0));
        let (mut parts, mut order, mut made) = (Vec::new(), vec![0; features.len()], 0);
        for group in groups.values() {
            let (Feature { kind, size, .. }, columns): (_, Vec<usize>) =
                (&features[group[0]], group.iter().map(|&j| features[j].input).collect());
            let values = inputs.columns(&columns);
            parts.push(match kind.rule {
                Rule::Value | Rule::Code => {
                    ready = ready & self.depth.at_least(*size);
                    self.earlier(carried.columns(&columns), *size as usize)
                }
                Rule::Level => {
                    let defaults: Vec<f64> =
                        group.iter().map(|&j| f64::from(features[j].default)).collect();
                    values.at_least(1.0).pick(values.equals(*size).number(), defaults)
                }
                Rule::Missing => (!values.is_usable()).number(),
                Rule::Equals => values.equals(*size).number(),
                Rule::Window(_) => {
                    ready = ready & self.depth.at_least(size - 1.0);
                    self.window(kind.id, values, *size as usize)
                }
                Rule::Known => {
                    let ages = self.ages(values.is_usable(), *size as usize, self.delay);
                    ready = if does_without { ready } else { ready & !ages.is_nan() };
                    rows_at(values, self.row - ages)
                }
                Rule::Cycle { shift, rounded } => {
                    let period = values.graph.constant(Type::Double, &[], &[*size]);
                    let phase = values.graph.node(
                        "Mod",
                        &[values, period],
                        vec![Attribute::int("fmod", 1)],
                    ) / period;
                    let sine = ((phase + shift) * TAU).apply("Sin");
                    if rounded { (sine * SINE_PARTS).apply("Round") / SINE_PARTS } else { sine }
                }
            });
            group.iter().zip(made..).for_each(|(&j, place)| order[j] = place);
            made += group.len();
        }
        (Tensor::join(&parts).columns(&order), ready)
    }
}
