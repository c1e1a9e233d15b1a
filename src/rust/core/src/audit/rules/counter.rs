//! Whole numbers that only name the rows. Their values alone never show that: a sweep of the load
//! from 0 to 100 looks the same.

use crate::audit::table::{MAYBE_NAMED_AS_ID, NOT_NAMED_AS_ID, Table};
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
    let inputs = table.which(|column| !column.is_target);
    let is_sorted = |values: &[f64]| values.is_sorted() || values.is_sorted_by(|a, b| a >= b);
    let is_sorted_file =
        !table.which(|column| column.is_target && is_sorted(&column.values)).is_empty();
    table.in_each_column(control, |j| {
        let (column, given) = (&table.columns[j], table.values(j));
        let may_be_id = column.named_as_id != NOT_NAMED_AS_ID || is_sorted_file;
        if !column.is_optional || inputs.len() == 1 || !may_be_id {
            return None;
        }
        let values = sorted(usable(given));
        let are_distinct = values.is_sorted_by(|a, b| a < b) && values.len() >= LEAST_ROWS;
        if !are_distinct || values.iter().any(|value| value.fract() != 0.0) {
            return None;
        }
        let (first, last, count) = (values[0], values[values.len() - 1], values.len() as f64);
        let counts_rows =
            count >= DENSE * (last - first) && (first <= 1.0 || is_sorted(&usable(given)));
        // Sorting by the target also sorts its causes. A sweep leaves the other inputs alone.
        let follows = |&k: &usize| {
            k != j && correlation(given, table.values(k)).abs() * count.sqrt() > RELATED
        };
        let (name, action) = match column.named_as_id {
            NOT_NAMED_AS_ID if counts_rows && inputs.iter().any(follows) => {
                ("identifier:sorted", Action::Warn)
            }
            MAYBE_NAMED_AS_ID if counts_rows => ("identifier:named", Action::Drop),
            NOT_NAMED_AS_ID | MAYBE_NAMED_AS_ID => return None,
            _ => ("identifier:named", Action::Drop),
        };
        Some(Finding::new(name, j, Vec::new(), action).quoting(&[first, last]))
    })
}
