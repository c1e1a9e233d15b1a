//! An input that is constant in a batch, such as its raw material, may be written in only one row.
//! It holds from there to the end of the batch.

use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::serve::timeline::{Clock, Stamps};

/// The `values` with their gaps filled.
pub fn apply(values: &Matrix, stamps: &Stamps, clock: &Clock) -> Matrix<'static> {
    let timeline = clock.apply(stamps, &stamps.order());
    let mut filled = values.map(|value| value);
    for j in 0..values.cols() {
        let (column, mut latest) = (filled.col_mut(j), f64::NAN);
        for (row, &depth) in timeline.rows.iter().zip(&timeline.depth) {
            if depth == 0 {
                latest = f64::NAN;
            }
            let Some(row) = *row else { continue };
            if is_usable(column[row]) {
                latest = column[row];
            }
            column[row] = latest;
        }
    }
    filled
}

pub fn export<'g>(
    values: Tensor<'g>,
    [times, series]: [Option<Tensor<'g>>; 2],
    clock: &Clock,
) -> Tensor<'g> {
    let timeline = clock.export(values.row_numbers(), times, series);
    let (by_slot, slots) = (values.rows_at(timeline.row_of_slot), timeline.slots);
    let latest = by_slot.is_usable().latest_set();
    let is_own = latest.at_least(slots.number - slots.depth);
    is_own.pick(by_slot.cells_at(latest), f64::NAN).rows_at(timeline.slot_of_row)
}
