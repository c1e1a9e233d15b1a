//! A batch whose first rows are missing is short of history. Its statistics would all be missing at
//! once, which is unlike any gap that a model has learned from.

use super::paths::statistic_of;
use super::statistics::{Number, reach_of, unless_unread};
use crate::graph::Tensor;
use crate::model::feature::Feature;
use crate::serve::timeline::{Timeline, TimelineGraph};

/// So many first slots may always be missing.
const PATIENCE: f64 = 3.0;

/// It is NaN where the `features` need too many of the `missing` first slots of the `length` so
/// far.
fn unless_short<N: Number>(features: &[Feature], length: N, missing: N) -> N {
    let reaches =
        features.iter().filter_map(statistic_of).map(|(statistic, size)| reach_of(statistic, size));
    let unread = [missing, length.constant(0.0)];
    unless_unread(length, reaches.fold(0.0, f64::max), length, unread, length.constant(PATIENCE))
}

/// For each slot, whether its batch lacks too much of its start.
pub fn apply(features: &[Feature], timeline: &Timeline) -> Vec<bool> {
    let mut missing = 0;
    let is_short = |(row, &depth): (&Option<usize>, &usize)| {
        // The count stops growing at the batch's first row.
        missing = if depth <= missing { depth + usize::from(row.is_none()) } else { missing };
        missing > 0 && unless_short(features, depth as f64 + 1.0, missing as f64).is_nan()
    };
    timeline.rows.iter().zip(&timeline.depth).map(is_short).collect()
}

pub fn export<'g>(features: &[Feature], timeline: &TimelineGraph<'g>) -> Tensor<'g> {
    let (slots, next_row) = (timeline.slots, timeline.row_of_slot.at_least(0.0).next_set());
    let missing = slots.at_age(next_row - slots.number, slots.depth);
    unless_short(features, slots.depth + 1.0, missing).is_nan()
}
