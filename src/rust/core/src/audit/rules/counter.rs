//! Whole numbers that only name the rows. Their values alone never show that: a sweep of the load
//! from 0 to 100 looks the same.

use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::stats::{correlation, sorted};
use crate::math::usable::usable;
use crate::runtime::Control;

/// Fewer numbers differ by chance.
const LEAST_ROWS: usize = 8;
/// A numbering that has lost rows still uses this share of the numbers in its range.
const DENSE: f64 = 0.75;
/// A correlation of so many standard errors is no chance.
const RELATED: f64 = 3.0;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let inputs = table.which(|own| !own.is_target);
    let is_sorted = |values: &[f64]| values.is_sorted() || values.is_sorted_by(|a, b| a >= b);
    let is_sorted_file = !table.which(|own| own.is_target && is_sorted(&own.values)).is_empty();
    table.in_each_column(control, |j| {
        let (column, given) = (&table.columns[j], table.values(j));
        let may_be_id = column.named_as_id > 0 || is_sorted_file;
        let values =
            (column.is_optional && inputs.len() > 1 && may_be_id).then(|| sorted(usable(given)))?;
        let are_distinct = values.is_sorted_by(|a, b| a < b) && values.len() >= LEAST_ROWS;
        (are_distinct && values.iter().all(|value| value.fract() == 0.0)).then_some(())?;
        let (first, last, count) = (values[0], values[values.len() - 1], values.len() as f64);
        let counts = count >= DENSE * (last - first) && (first <= 1.0 || is_sorted(&usable(given)));
        // Sorting by the target also sorts its causes. A sweep leaves the other inputs alone.
        let follows = |&k: &usize| {
            k != j && correlation(given, table.values(k)).abs() * count.sqrt() > RELATED
        };
        let (name, action) = match column.named_as_id {
            0 => (counts && inputs.iter().any(follows))
                .then_some(("identifier:sorted", Action::Warn)),
            named => (counts || named > 1).then_some(("identifier:named", Action::Drop)),
        }?;
        Some(Finding::new(name, j, Vec::new(), action).quoting(&[first, last]))
    })
}
