//! Whole numbers that only name the rows. Their values alone never show that: a sweep of the load
//! from 0 to 100 looks the same.

use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::stats::sorted;
use crate::math::usable::usable;
use crate::runtime::Control;

/// Fewer numbers differ by chance.
const LEAST_ROWS: usize = 8;
/// A numbering that has lost rows still uses this share of the numbers in its range.
const DENSE: f64 = 0.5;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let is_sorted = |values: &[f64]| values.is_sorted() || values.is_sorted_by(|a, b| a >= b);
    let targets = table.which(|own| own.is_target);
    // In a file that is sorted by its target, a row's number gives the target away.
    let is_sorted_file = targets.iter().any(|&j| is_sorted(&usable(table.values(j))));
    let is_only_input = table.columns.len() == targets.len() + 1;
    table.in_each_column(control, |j| {
        let column = &table.columns[j];
        (column.is_optional && !is_only_input).then_some(())?;
        (column.named_as_id > 0 || is_sorted_file).then_some(())?;
        let given = usable(&column.values);
        let values = sorted(given.clone());
        let are_distinct = values.is_sorted_by(|a, b| a < b) && values.len() >= LEAST_ROWS;
        (are_distinct && values.iter().all(|value| value.fract() == 0.0)).then_some(())?;
        let (first, last) = (values[0], values[values.len() - 1]);
        let is_dense = values.len() as f64 >= DENSE * (last - first);
        let name = match column.named_as_id {
            0 => (given == values && first <= 1.0 && is_dense).then_some("identifier:sorted"),
            1 => is_dense.then_some("identifier:named"),
            _ => Some("identifier:named"),
        }?;
        Some(Finding::new(name, j, Vec::new(), Action::Drop).quoting(&[first, last]))
    })
}
