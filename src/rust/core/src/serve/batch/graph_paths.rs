//! [`super::paths`] in an exported file. A tensor here has a row for each slot, and a column for
//! each tag.

use super::paths::{Tags, decays, statistic_of};
use super::statistics::{Moment, Path, Sums, compute};
use crate::graph::Tensor;
use crate::math::matrix::gather;
use crate::model::feature::Feature;
use crate::serve::stretches::Stretches;

pub struct GraphPaths<'g> {
    /// The inputs that have a column.
    inputs: Vec<usize>,
    /// The slot at which each slot's batch starts.
    start: Tensor<'g>,
    values: Tensor<'g>,
    sums: Vec<(f64, [Tensor<'g>; 5])>,
    spreads: [Tensor<'g>; 3],
    moment: Moment<Tensor<'g>>,
    has_reading: Tensor<'g>,
}

/// The state after each slot, where `update(state, values, goes_on)` gives the next one, and
/// `goes_on` is 0 at the start of a batch and otherwise 1. Each part starts at 0.
fn running<'g, const PARTS: usize>(
    values: Tensor<'g>,
    slots: Stretches<'g>,
    update: impl FnOnce([Tensor<'g>; PARTS], Tensor<'g>, Tensor<'g>) -> [Tensor<'g>; PARTS],
) -> [Tensor<'g>; PARTS] {
    let width = values.width;
    let part = |all: Tensor<'g>, k: usize| all.columns(&Vec::from_iter(k * width..(k + 1) * width));
    let rows = Tensor::join(&[values, slots.depth.exceeds(0.0).number()]);
    let states = rows.scan(PARTS * width, |state, row| {
        let row = row.is_nan().pick(0.0, row);
        let parts = std::array::from_fn(|k| part(state, k));
        Tensor::join(&update(parts, part(row, 0), row.column(width)))
    });
    std::array::from_fn(|k| part(states, k))
}

impl<'g> GraphPaths<'g> {
    /// It is `None` unless some of the `features` sum up a path. `inputs` are by slot.
    pub fn new(
        features: &[Feature],
        inputs: Tensor<'g>,
        slots: Stretches<'g>,
        tags: &Tags,
    ) -> Option<Self> {
        let on_paths = features.iter().filter(|feature| statistic_of(feature).is_some());
        let mut used: Vec<usize> = on_paths.map(|feature| feature.input).collect();
        used.sort_unstable();
        used.dedup();
        used.first()?;
        let given = inputs.columns(&used);
        let held = given.or(0.0).max(gather(tags.lower, &used)).min(gather(tags.upper, &used));
        let readings = given.is_usable().pick(held, f64::NAN);
        let zeros = slots.number.filled(0.0) + vec![0.0; used.len()];
        let (start, is_read) = (slots.number - slots.depth, readings.is_usable());
        let (before, after) = (is_read.latest_set(), is_read.next_set());
        let (earlier, later) = (readings.cells_at(before), readings.cells_at(after));
        let line = earlier + (later - earlier) * ((slots.number - before) / (after - before));
        let has_reading = before.at_least(start);
        let first_value = later.rows_at(start).or(0.0);
        let filled = is_read.pick(readings, has_reading.pick(line, later)) - first_value;
        let values = filled.is_nan().pick(0.0, filled);

        let running_sums = |decay: f64| {
            let sums = running(values, slots, |parts, value, goes_on| {
                let Sums { weights, lags, squared_lags, values, products } =
                    as_sums(parts).with(value, goes_on * decay);
                [weights, lags, squared_lags, values, products]
            });
            (decay, sums)
        };
        let spreads = running(values, slots, |[squares, lowest, highest], value, goes_on| {
            let squares = squares * goes_on + value * value;
            [squares, (lowest * goes_on).min(value), (highest * goes_on).max(value)]
        });
        let moment = Moment {
            now: zeros + slots.depth,
            first: has_reading.pick(after.rows_at(start) - start, 0.0),
            latest: has_reading.pick(before - start, 0.0),
            first_value,
            patience: zeros + gather(tags.patience, &used),
            resolution: zeros + gather(tags.resolution, &used),
        };
        let needed = decays(features.iter().filter_map(statistic_of));
        let sums = needed.into_iter().map(running_sums).collect();
        Some(GraphPaths { inputs: used, start, values, sums, spreads, moment, has_reading })
    }

    /// The columns of some `features` of one kind and size.
    pub fn export(&self, features: &[&Feature]) -> Tensor<'g> {
        let (statistic, size) = statistic_of(features[0]).expect("a statistic of a path");
        let place = |feature: &&Feature| self.inputs.partition_point(|&j| j < feature.input);
        let all = self.has_reading.pick(compute(statistic, size, self, self.moment), f64::NAN);
        all.columns(&features.iter().map(place).collect::<Vec<_>>())
    }
}

fn as_sums([weights, lags, squared_lags, values, products]: [Tensor; 5]) -> Sums<Tensor> {
    Sums { weights, lags, squared_lags, values, products }
}

impl<'g> Path for GraphPaths<'g> {
    type Number = Tensor<'g>;

    fn value(&self, position: Tensor<'g>) -> Tensor<'g> {
        self.values.cells_at(position + self.start)
    }

    fn sums(&self, decay: f64, position: Tensor<'g>) -> Sums<Tensor<'g>> {
        let (_, sums) = self.sums.iter().find(|sums| sums.0 == decay).expect("a listed decay");
        as_sums(sums.map(|sum| sum.cells_at(position + self.start)))
    }

    fn spread(&self, position: Tensor<'g>) -> [Tensor<'g>; 3] {
        self.spreads.map(|part| part.cells_at(position + self.start))
    }
}
