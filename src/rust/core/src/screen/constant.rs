//! Columns that vary only by the rounding of the arithmetic that made them.

use crate::math::stats::{distinct, range};
use crate::math::usable::is_usable;

/// The column's one value, if its values differ and only by rounding.
pub fn value_but_for_rounding(column: &[f64]) -> Option<f64> {
    let values = || column.iter().copied().filter(|&value| is_usable(value));
    let (lo, hi) = range(column);
    let size = lo.abs().max(hi.abs());
    if lo >= hi || !is_usable(size) {
        return None;
    }
    let double = hi - lo <= 1e-13 * size;
    // Single precision leaves a value and its neighbours. Whole numbers are counts or times.
    let single = hi - lo <= 2.5e-7 * size
        && size < 1e6
        && distinct(values(), 4) < 4
        && values().any(|value| value.fract() != 0.0);
    if double || single {
        return values().next();
    }
    // A difference of equal numbers is a few units in their last binary place.
    let unit = libm::exp2(libm::floor(libm::log2(size)) - 8.0);
    let is_residue = |value: f64| (value / unit - (value / unit).round()).abs() < 1e-4;
    // A reading, however small, uses all its bits.
    let has_few_bits = |value: &f64| {
        let steps = value / libm::exp2(libm::floor(libm::log2(value.abs())) - 16.0);
        *value == 0.0 || (steps - steps.round()).abs() < 1e-8
    };
    let is_short = || 10 * values().filter(has_few_bits).count() >= 9 * values().count();
    (size < 1e-9 && (is_short() || values().all(is_residue))).then_some(0.0)
}
