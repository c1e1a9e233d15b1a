//! The table as the rules see it. A missing value is NaN, and a label is its number from 1.

use super::sampling::Sequence;
use super::{Action, Finding};
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::{all, distinct, mean, median, sd, thinned};
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;
use crate::seed::Seed;
use crate::typed;
use std::borrow::Cow;

/// What is usual in a column is learned from so many rows.
const SAMPLE_ROWS: usize = 1_000;
/// A cell is compared with at most so many other columns, so that the work is linear in the width.
const MOST_WITNESSES: usize = 256;
/// With so many different values, a column is a measurement and not a few settings.
pub const CONTINUOUS: usize = 10;
/// The chance that some column seems to explain rows that were picked at random.
const FALSE_EXPLANATION: f64 = 0.002;

typed! {
    pub struct Column<'a> {
        pub values: Cow<'a, [f64]>,
        pub is_label: bool,
        pub is_target: bool,
        /// It came in through a formula's dot, and so may be left out.
        pub is_optional: bool,
        /// 2 if its name says that it is an id, 1 if it may be one, as with "run", and otherwise 0.
        pub named_as_id: usize,
    }
}

pub struct Table<'a> {
    /// Sorted by their contents, so that no finding depends on the user's order of the columns.
    pub columns: Vec<Column<'a>>,
    /// The place of each in the user's order.
    pub given: Vec<usize>,
    /// All rows but any that were found to be idle.
    pub running: Vec<usize>,
    pub sequence: Sequence<'a>,
    /// The tags of a long export differ in length. Only the rule for sentinels takes those.
    shares_rows: bool,
    sample: Vec<usize>,
}

impl<'a> Table<'a> {
    pub fn new(columns: Vec<Column<'a>>, sequence: Option<Sequence<'a>>) -> Table<'a> {
        let rows = columns.first().map_or(0, |column| column.values.len());
        let shares_rows = columns.iter().all(|column| column.values.len() == rows);
        let mut numbered: Vec<(usize, Column)> = columns.into_iter().enumerate().collect();
        numbered.sort_by(|(_, a), (_, b)| {
            let [first, second] = [a, b].map(|own| own.values.iter().map(|value| value.to_bits()));
            b.is_target.cmp(&a.is_target).then_with(|| first.cmp(second))
        });
        let (given, columns) = numbered.into_iter().unzip();
        let sequence = sequence.unwrap_or_else(|| Sequence::of_rows(rows));
        let sample = Seed(0).sample(rows, SAMPLE_ROWS);
        Table { columns, given, running: all(rows), sequence, shares_rows, sample }
    }

    pub fn values(&self, column: usize) -> &[f64] {
        &self.columns[column].values
    }

    pub fn which(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&j| test(&self.columns[j])).collect()
    }

    pub fn is_continuous(&self, column: usize) -> bool {
        let known = self.values(column).iter().copied().filter(|&value| is_usable(value));
        !self.columns[column].is_label && distinct(known, CONTINUOUS) == CONTINUOUS
    }

    /// The findings of a `rule` that judges one numeric column at a time.
    pub fn in_each_column<Found: IntoIterator<Item = Finding> + Send>(
        &self,
        control: &Control,
        rule: impl Fn(usize) -> Found + Sync,
    ) -> Result<Vec<Finding>> {
        let numeric = self.which(|own| !own.is_label);
        let found = control.each(numeric.len(), |k| Ok(rule(numeric[k])))?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The other columns that `column` is compared with. A target is the first of them.
    pub fn witnesses(&self, column: usize) -> Vec<usize> {
        let others = (0..self.columns.len()).filter(|&j| j != column && self.shares_rows);
        thinned(&others.collect::<Vec<_>>(), MOST_WITNESSES)
    }

    /// Whether the `rows` stand out in another column too. Then the plant was in an unusual state,
    /// and their odd values in `column` are no accident of recording.
    pub fn explains(&self, rows: &[usize], column: usize) -> bool {
        let witnesses = self.witnesses(column);
        let limit = (2.0 * libm::log(witnesses.len() as f64 / FALSE_EXPLANATION)).sqrt();
        let some_rows = thinned(rows, SAMPLE_ROWS);
        witnesses.into_iter().any(|j| {
            let mut own = usable(&gather(self.values(j), &some_rows));
            let mut usual = usable(&gather(self.values(j), &self.sample));
            if self.columns[j].is_label {
                // If most of the rows share a label, it is their median.
                let label = median(&own);
                let marked = |value: &mut f64| *value = f64::from(*value == label);
                own.iter_mut().chain(&mut usual).for_each(marked);
                // A few rows have some label or other, which tells only if it has no other rows.
                if own.len() < 3 {
                    let count = self.values(j).iter().filter(|&&value| value == label).count();
                    return count == own.len() && !are_mostly_single(self.values(j));
                }
            }
            let shift = (median(&own) - mean(&usual)).abs().min((mean(&own) - mean(&usual)).abs());
            shift > sd(&usual) * (limit / (own.len() as f64).sqrt()).max(1.0)
        })
    }

    /// Hides from later rules what a `finding` is about. Zeros stay, since they mark idle rows.
    pub(super) fn set_aside(&mut self, finding: &Finding) {
        if finding.name == "idle" {
            return self.running.retain(|row| finding.rows.binary_search(row).is_err());
        }
        for j in finding.column.map_or(0..self.columns.len(), |j| j..j + 1) {
            let values = self.columns[j].values.to_mut();
            if finding.rows.is_empty() && finding.action == Action::Drop {
                values.fill(f64::NAN);
            }
            let is_gone = matches!(finding.action, Action::Missing | Action::Drop);
            for &row in &finding.rows {
                if is_gone || values[row] != 0.0 {
                    values[row] = f64::NAN;
                }
            }
        }
    }
}

/// Labels of which most have a single row say nothing by being rare.
fn are_mostly_single(labels: &[f64]) -> bool {
    labels.iter().any(|&label| 2.0 * label > labels.len() as f64)
}
