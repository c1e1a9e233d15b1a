//! Labels that hardly repeat, and so can say nothing of a new row.

use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::stats::range;
use crate::math::usable::usable;
use crate::runtime::Control;

/// With more labels than this share of the rows, nearly every new row will bring a new one.
const MOST_SHARE: f64 = 0.9;
/// A few labels may be the treatments of a small experiment.
const FEW: f64 = 6.0;

pub fn find(table: &Table, _: &Control) -> Result<Vec<Finding>> {
    let judge = |j: usize| {
        let labels = usable(table.values(j));
        let (count, rows) = (range(&labels).1, labels.len() as f64);
        (count > FEW.max(MOST_SHARE * rows)).then(|| {
            Finding::new("identifier:labels", j, Vec::new(), Action::Drop).quoting(&[count, rows])
        })
    };
    Ok(table
        .which(|column| column.is_label && column.is_optional)
        .into_iter()
        .filter_map(judge)
        .collect())
}
