//! An input that is a totalizer stands for its increase since the step before.

use super::timeline::{Clock, Stamps};
use crate::data::record::Owned;
use crate::data::typed::Index;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::signal::totalizer::{Change, PLAUSIBLE_RISES, Totalizer};
use crate::{record, typed};

typed! {
    pub struct Increase {
        pub input: Index,
        /// Where it rolled over in training, or 0 if it never did.
        pub capacity: f64,
        /// A rise across a rollover is at most this. So is one that follows a reading of 0, which
        /// may have been a dropout.
        pub largest: f64,
    }
}

/// The `capacity` and the `largest` rise of the `totals` of training, in the order of time.
pub fn learn(totals: &[f64]) -> Owned {
    let (mut meter, mut capacity, mut largest) = (Totalizer::default(), 0.0, 0.0_f64);
    for &total in totals {
        let change = meter.advance(total);
        if let Change::Rollover { capacity: at, .. } = change {
            capacity = at;
        }
        largest = largest.max(change.exact());
    }
    record!("capacity" => capacity, "largest" => PLAUSIBLE_RISES * largest)
}

impl Increase {
    /// A reset leaves a gap, since what was added just before it is not on record.
    fn apply(&self, before: f64, now: f64) -> f64 {
        let rise = now - before;
        let counted = if rise < 0.0 { rise + self.capacity } else { rise };
        let is_doubtful = (rise < 0.0 || before == 0.0) && counted > self.largest;
        if is_usable(before) && is_usable(now) && counted >= 0.0 && !is_doubtful {
            counted
        } else {
            f64::NAN
        }
    }

    fn export<'g>(&self, before: Tensor<'g>, now: Tensor<'g>) -> Tensor<'g> {
        let rise = now - before;
        let counted = rise.below(0.0).pick(rise + self.capacity, rise);
        let is_doubtful = (rise.below(0.0) | before.equals(0.0)) & counted.exceeds(self.largest);
        (before.is_usable() & now.is_usable() & counted.at_least(0.0) & !is_doubtful)
            .pick(counted, f64::NAN)
    }
}

/// A column for each of the `increases`. A row has none unless the step before it has a row too.
pub fn apply(
    increases: &[Increase],
    inputs: &Matrix,
    stamps: &Stamps,
    clock: &Clock,
) -> Matrix<'static> {
    let timeline = clock.apply(stamps, &stamps.order());
    let mut columns = Matrix::missing(inputs.rows(), increases.len());
    for slot in (0..timeline.rows.len()).filter(|&slot| timeline.depth[slot] > 0) {
        let Some((before, now)) = timeline.rows[slot - 1].zip(timeline.rows[slot]) else {
            continue;
        };
        for (k, increase) in increases.iter().enumerate() {
            let totals = inputs.col(increase.input.0);
            columns.col_mut(k)[now] = increase.apply(totals[before], totals[now]);
        }
    }
    columns
}

/// All `count` columns of the `inputs`, with the `increases` in the place of their totals.
pub fn export<'g>(
    increases: &[Increase],
    (inputs, count): (Tensor<'g>, usize),
    [times, series]: [Option<Tensor<'g>>; 2],
    clock: &Clock,
) -> Tensor<'g> {
    let timeline = clock.export(inputs.row_numbers(), times, series);
    let column = |j: usize| {
        let Some(increase) = increases.iter().find(|increase| increase.input.0 == j) else {
            return inputs.column(j);
        };
        let totals = inputs.column(j).rows_at(timeline.row_of_slot);
        let rises = increase.export(timeline.slots.earlier(totals, 1), totals);
        let by_slot = timeline.slots.depth.exceeds(0.0).pick(rises, f64::NAN);
        timeline.has_time.pick(by_slot.rows_at(timeline.slot_of_row), f64::NAN)
    };
    Tensor::join(&(0..count).map(column).collect::<Vec<_>>())
}
