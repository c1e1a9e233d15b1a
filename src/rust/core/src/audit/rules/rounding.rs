//! Columns that vary only by the rounding of the arithmetic that made them.

use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::stats::{distinct, range};
use crate::math::usable::is_usable;
use crate::runtime::Control;

/// The share by which rounding moves a double after some arithmetic, and a single in one step.
const DOUBLE: f64 = 1e-13;
const SINGLE: f64 = 2.5e-7;
/// A difference of equal numbers is below this, and has no more than so many binary digits. A
/// reading, however small, uses all its digits.
const RESIDUE: f64 = 1e-9;
const RESIDUE_DIGITS: f64 = 16.0;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    table.in_each_column(control, |j| {
        let value = one_value(table.values(j))?;
        Some(Finding::new("rounding", j, Vec::new(), Action::Drop).quoting(&[value]))
    })
}

fn one_value(column: &[f64]) -> Option<f64> {
    let values = || column.iter().copied().filter(|&value| is_usable(value));
    let (lo, hi) = range(column);
    let size = lo.abs().max(hi.abs());
    if lo >= hi || !is_usable(size) {
        return None;
    }
    // Single precision leaves a value and its two neighbours. Whole numbers are counts or times.
    let is_single = || distinct(values(), 4) < 4 && values().any(|value| value.fract() != 0.0);
    if hi - lo <= DOUBLE * size || (hi - lo <= SINGLE * size && is_single()) {
        return values().next();
    }
    let is_short = |value: &f64| {
        let multiple = value / libm::exp2(libm::floor(libm::log2(value.abs())) - RESIDUE_DIGITS);
        (multiple - multiple.round()).abs() < 1e-8
    };
    let others = || values().filter(|&value| value != 0.0);
    (size < RESIDUE && 2 * others().filter(is_short).count() > others().count()).then_some(0.0)
}
