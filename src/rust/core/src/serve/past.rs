//! The features that a forecast makes of the target's own past. Where a mean has no value to go by,
//! it is the latest known value.

use super::known::{Samples, SamplesGraph};
use super::stretches::Stretches;
use crate::graph::Tensor;
use crate::model::feature::Past;

/// The steps from a row back to the values of a [`Past::Season`]. The latest value that can be
/// known lies so many steps `before` the row.
fn season_steps(period: usize, cycles: usize, at_origin: bool, before: usize) -> Vec<usize> {
    let period = period.max(1);
    let nearest = if at_origin { before + period } else { before.next_multiple_of(period) };
    (0..cycles).map(|cycle| nearest + cycle * period).collect()
}

/// For each slot, the sum of the `values` in the last `size` slots of its stretch. The windows
/// double, so no sum depends on where the table starts.
fn trailing_sums(mut values: Vec<f64>, depth: &[usize], size: usize) -> Vec<f64> {
    for half in halves(size) {
        for slot in (0..values.len()).rev().filter(|&slot| depth[slot] >= half) {
            values[slot] += values[slot - half];
        }
    }
    values
}

/// 1, 2, 4 and so on, up to half of the `size`.
fn halves(size: usize) -> impl Iterator<Item = usize> {
    (0..size.max(1).ilog2()).map(|power| 1 << power)
}

/// Fills the `column` of one feature, for rows in these `slots` with these `origins`.
pub fn fill(
    column: &mut [f64],
    (past, size): (Past, f64),
    samples: &Samples,
    (slots, origins): (&[usize], &[usize]),
) {
    let (depth, delay) = (samples.depth, samples.delay());
    let mut fill_with = |value: &dyn Fn(usize, usize) -> f64| {
        for (cell, (&slot, &origin)) in column.iter_mut().zip(slots.iter().zip(origins)) {
            *cell = value(slot, origin);
        }
    };
    let mean_or_latest = |sum: f64, count: f64, origin: usize| {
        if count > 0.0 { sum / count } else { samples.value(origin, 1) }
    };
    match past {
        Past::Lead => fill_with(&|slot, origin| (slot - origin) as f64),
        Past::Age => fill_with(&|_, origin| samples.age(origin, 1)),
        Past::Class => fill_with(&|_, origin| f64::from(samples.value(origin, 1) == size)),
        Past::Mean => {
            let [sums, counts] =
                samples.by_slot().map(|values| trailing_sums(values, depth, size as usize));
            fill_with(&|_, origin| {
                if depth[origin] < delay {
                    return f64::NAN;
                }
                mean_or_latest(sums[origin - delay], counts[origin - delay], origin)
            });
        }
        Past::Season { cycles, at_origin } => {
            let [values, counts] = samples.by_slot();
            fill_with(&|slot, origin| {
                let mut steps =
                    season_steps(size as usize, cycles, at_origin, slot - origin + delay);
                steps.retain(|&back| back <= depth[slot]);
                let total = |of: &[f64]| steps.iter().fold(0.0, |sum, back| sum + of[slot - back]);
                mean_or_latest(total(&values), total(&counts), origin)
            });
        }
    }
}

/// [`fill`] for all slots, at one `lead`.
pub fn export<'g>(
    (past, size): (Past, f64),
    samples: &SamplesGraph<'g>,
    slots: Stretches<'g>,
    lead: usize,
) -> Tensor<'g> {
    let latest = slots.earlier(samples.values.column(0), lead);
    let measured = samples.by_slot.is_usable();
    // The values and how many there are, side by side.
    let tallies = Tensor::join(&[measured.pick(samples.by_slot, 0.0), measured.number()]);
    let earlier = |tallies: Tensor<'g>, back: usize| {
        slots.depth.at_least(back as f64).pick(slots.earlier(tallies, back), 0.0)
    };
    let mean_or_latest = |totals: Tensor<'g>| {
        totals.column(1).exceeds(0.0).pick(totals.column(0) / totals.column(1), latest)
    };
    match past {
        Past::Lead => latest.filled(lead as f64),
        Past::Age => slots.earlier(samples.age, lead),
        Past::Class => latest.equals(size).number(),
        Past::Mean => {
            let totals =
                halves(size as usize).fold(tallies, |sums, half| sums + earlier(sums, half));
            mean_or_latest(earlier(totals, lead + samples.delay))
        }
        Past::Season { cycles, at_origin } => {
            let steps = season_steps(size as usize, cycles, at_origin, lead + samples.delay);
            let add = |sums: Tensor<'g>, back: usize| sums + earlier(tallies, back);
            mean_or_latest(steps.into_iter().fold(tallies * 0.0, add))
        }
    }
}
