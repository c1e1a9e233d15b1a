//! A column in which 1.234 stood for 1234, and was read as a little over 1.

use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::stats::{decimal_step, distinct, median, range};
use crate::math::usable::usable;
use crate::runtime::Control;

/// The whole numbers must come near 1,000, and the others begin just above 1, for both to be one
/// range. Each side needs a few values.
const TOP: std::ops::Range<f64> = 600.0..1000.0;
const BOTTOM: std::ops::Range<f64> = 1.0..1.5;
const LEAST_VALUES: usize = 3;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    table.in_each_column(control, |j| {
        let (lo, hi) = range(table.values(j));
        if lo < 0.0 || !TOP.contains(&hi) {
            return None;
        }
        let (whole, dotted): (Vec<f64>, Vec<f64>) =
            usable(table.values(j)).into_iter().partition(|value| value.fract() == 0.0);
        let (least, most) = range(&dotted);
        let are_several =
            |side: &[f64]| distinct(side.iter().copied(), LEAST_VALUES) == LEAST_VALUES;
        let are_apart = median(&whole) > most.max(TOP.start / 2.0);
        let has_three_decimals = decimal_step(&dotted) == 0.001;
        let is_one_range = BOTTOM.contains(&least) && are_several(&whole) && are_several(&dotted);
        (is_one_range && are_apart && has_three_decimals)
            .then(|| Finding::new("thousands", j, Vec::new(), Action::Warn).quoting(&[hi, least]))
    })
}
