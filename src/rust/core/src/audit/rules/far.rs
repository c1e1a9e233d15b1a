//! A few values far beyond a column's own tail, with nothing else unusual in their rows. An upset
//! looks like that as much as a typing error does, so they stay. For an input, validation decides
//! whether they are used. For a target, only the user can.

use crate::audit::table::{SAMPLE_ROWS, Table};
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::{median, range, thinned};
use crate::runtime::Control;
use crate::signal::tail;

/// They are so many times as far from the median as any other value, and the tail would leave such
/// a gap with at most this chance.
const RATIO: f64 = 3.0;
const CHANCE: f64 = 2e-3;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    table.in_each_column(control, |j| {
        let (values, rows) = (table.values(j), table.unflagged_rows(j));
        let centre = median(&gather(values, &thinned(&rows, SAMPLE_ROWS)));
        let distance = |row: usize| (values[row] - centre).abs();
        let limits = tail::gaps(rows.iter().map(|&row| distance(row)), RATIO, CHANCE);
        let split = |limit: f64| rows.iter().partition(|&&row| distance(row) >= limit);
        // A second operating level may lie between the bulk and the far values.
        let is_odd =
            |(far, _): &(Vec<usize>, Vec<usize>)| table.is_continuous(j) && !table.explains(far, j);
        let (far, near) = limits.into_iter().rev().map(split).find(is_odd)?;
        let (example, (lo, hi)) = (values[far[0]], range(&gather(values, &near)));
        let action = if table.columns[j].is_target { Action::Warn } else { Action::Keep };
        Some(Finding::new("far", j, far, action).quoting(&[example, lo, hi]))
    })
}
