//! Faults in new values of a column that was screened in training. Each value is judged alone.

use super::sentinels::Rest;
use super::slips::slips_into;

/// The positions of the sentinels and of the slips. `codes` are the sentinels met in training.
/// `span` is that of [`super::ColumnFaults`].
pub fn faults(values: &[f64], codes: &[f64], span: &[f64]) -> (Vec<usize>, Vec<usize>) {
    let rest = Rest { lo: span[0], hi: span[1], continuous: span[2] == 1.0 };
    let is_sentinel = |value: f64| codes.contains(&value) || rest.rules_out(value);
    // One row cannot show what its inputs imply. So a slip must be far beyond any extrapolation,
    // from a range that fixes the power of ten, unless this column is known to slip.
    let is_slip = |value: f64| {
        let narrow = rest.lo * rest.hi > 0.0 && (0.1..10.0).contains(&(rest.hi / rest.lo));
        let far = if span[3] == 1.0 {
            rest.gap(value) > 1.0 || (narrow && value / rest.lo < 0.3 && value / rest.hi < 0.3)
        } else {
            narrow && rest.gap(value) > 10.0
        };
        rest.continuous && far && slips_into(value, rest.lo, rest.hi)
    };
    let outside = (0..values.len()).filter(|&i| values[i].is_finite() && rest.gap(values[i]) > 0.0);
    let (sentinels, mut slips): (Vec<usize>, Vec<usize>) =
        outside.partition(|&i| is_sentinel(values[i]));
    slips.retain(|&i| is_slip(values[i]));
    (sentinels, slips)
}
