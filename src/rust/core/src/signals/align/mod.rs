//! Readings of tags, each on its own clock, as the rows of one grid.
//!
//! The readings may come in windows of time. Each tag then takes its progress from one window to
//! the next, and its column is the same to the last bit as from a single window.

mod column;
pub mod digest;
mod expiry;
pub mod readings;

use crate::data::record::Owned;
use crate::error::Result;
use crate::runtime::Control;
use crate::{record, typed};
use column::{Column, Progress, Summary};
use rayon::prelude::*;
use readings::Source;

typed! {
    pub struct Grid<'a> {
        /// The time one step before the first row, and then that of each row.
        pub times: &'a [f64],
        /// The usual step between them.
        pub step: f64,
        /// A reading that is so much later than a row is at its time, but for rounding.
        pub slack: f64,
    }

    pub struct Tag<'a> {
        summary: &'a str,
        /// Whether its values are the numbers of labels.
        is_label: bool,
        /// The values that mean no reading.
        codes: &'a [f64],
        progress: Option<Progress<'a>>,
    }
}

/// For each of the `tags`: the `values` of the rows that these readings complete, the number of
/// times with `conflicts`, and unless the window `is_last`, the tag's `progress`.
pub fn align(
    sources: &[Source],
    tags: &[Tag],
    grid: &Grid,
    is_last: bool,
    control: &Control,
) -> Result<Vec<Owned>> {
    control.expect(tags.len());
    let align_tag = |(mut readings, tag): (readings::Readings, &Tag)| {
        let conflicts = readings.settle(tag.is_label, tag.codes);
        let mut column = Column::new(Summary::named(tag.summary)?, grid, tag.progress.as_ref())?;
        column.advance(readings)?;
        if is_last {
            column.complete_all_rows();
        }
        let progress = (!is_last).then(|| column.progress());
        control.step()?;
        let aligned = record!("values" => column.values, "conflicts" => conflicts as f64);
        Ok(aligned.with_some("progress", progress))
    };
    readings::by_tag(sources, tags.len(), control)?
        .into_par_iter()
        .zip(tags)
        .map(align_tag)
        .collect()
}
