//! The table as the rules see it. A missing value is NaN, and a label is its number from 1.

use super::sampling::Sequence;
use super::{Action, Finding};
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::{distinct, mean, median, sd, sorted, thinned};
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;
use crate::seed::Seed;
use crate::typed;
use std::borrow::Cow;

/// What is usual in a column is learned from so many rows.
pub const SAMPLE_ROWS: usize = 1_000;
/// A cell is compared with at most so many other columns, so that the work is linear in the width.
const MOST_PEERS: usize = 256;
/// With so many different values, a column is a measurement and not a few settings.
pub const CONTINUOUS: usize = 10;
/// The chance that some column seems to explain rows that were picked at random.
const FALSE_EXPLANATION: f64 = 0.002;
/// However many they are, rows stand out only by at least so many standard deviations.
const LEAST_SHIFT: f64 = 0.5;
/// A column of numbers with fewer different values than this may name grades.
const MOST_GRADES: usize = 30;

/// The two lower values of [`Column::named_as_id`].
pub const NOT_NAMED_AS_ID: usize = 0;
pub const MAYBE_NAMED_AS_ID: usize = 1;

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
    pub rows: usize,
    pub sequence: Sequence<'a>,
    /// The tags of a long export differ in length. Only the rules for signals take those.
    pub shares_rows: bool,
    sample: Vec<usize>,
    /// For each column, the values that have a flag.
    flagged: Vec<Vec<f64>>,
}

impl<'a> Table<'a> {
    pub fn new(columns: Vec<Column<'a>>, sequence: Option<Sequence<'a>>) -> Table<'a> {
        let rows = columns.first().map_or(0, |column| column.values.len());
        let shares_rows = columns.iter().all(|column| column.values.len() == rows);
        let mut numbered: Vec<(usize, Column)> = columns.into_iter().enumerate().collect();
        numbered.sort_by(|(_, a), (_, b)| {
            let [first, second] =
                [a, b].map(|column| column.values.iter().map(|value| value.to_bits()));
            b.is_target.cmp(&a.is_target).then_with(|| first.cmp(second))
        });
        let flagged = vec![Vec::new(); numbered.len()];
        let (given, columns) = numbered.into_iter().unzip();
        let sequence = sequence.unwrap_or_else(|| Sequence::of_rows(rows));
        let sample = Seed(0).sample(rows, SAMPLE_ROWS);
        Table { columns, given, rows, sequence, shares_rows, sample, flagged }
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
    pub fn in_each_column<Findings: IntoIterator<Item = Finding> + Send>(
        &self,
        control: &Control,
        rule: impl Fn(usize) -> Findings + Sync,
    ) -> Result<Vec<Finding>> {
        let numeric = self.which(|column| !column.is_label);
        let findings = control.each(numeric.len(), |k| Ok(rule(numeric[k])))?;
        Ok(findings.into_iter().flatten().collect())
    }

    /// The other columns that `column` is compared with. A target is the first of them.
    pub fn peers(&self, column: usize) -> Vec<usize> {
        let others = (0..self.columns.len()).filter(|&j| j != column && self.shares_rows);
        thinned(&others.collect::<Vec<_>>(), MOST_PEERS)
    }

    /// The rows in which a column has a value that no earlier finding is about.
    pub fn unflagged_rows(&self, column: usize) -> Vec<usize> {
        let is_unflagged = |value: f64| is_usable(value) && !self.flagged[column].contains(&value);
        (0..self.rows).filter(|&row| is_unflagged(self.values(column)[row])).collect()
    }

    /// The rows that are not among the ascending `rows`.
    pub fn others(&self, rows: &[usize]) -> Vec<usize> {
        (0..self.rows).filter(|row| rows.binary_search(row).is_err()).collect()
    }

    /// Whether the ascending `rows` stand out in another column too. Then the plant was in an
    /// unusual state, and their odd values in `column` are no accident of recording.
    pub fn explains(&self, rows: &[usize], column: usize) -> bool {
        let peers = self.peers(column);
        let log_chance = libm::log(FALSE_EXPLANATION / peers.len() as f64);
        let mut others = self.sample.clone();
        others.retain(|row| rows.binary_search(row).is_err());
        let rows = thinned(rows, SAMPLE_ROWS);
        peers.into_iter().any(|j| {
            let [suspect, usual] =
                [&rows, &others].map(|rows| usable(&gather(self.values(j), rows)));
            let is_label = self.columns[j].is_label;
            !suspect.is_empty()
                && ((!is_label && is_shifted(&suspect, &usual, log_chance))
                    || are_bunched(&sorted(suspect), &usual, is_label, log_chance))
        })
    }

    /// Hides from later rules what a `finding` is about.
    pub(super) fn set_aside(&mut self, finding: &Finding) {
        let columns = finding.column.map_or(0..self.columns.len(), |j| j..j + 1);
        for j in columns {
            let values = &mut self.columns[j].values;
            match finding.action {
                Action::Keep | Action::Convert => (),
                Action::Flag => self.flagged[j].push(values[finding.rows[0]]),
                Action::Drop if finding.rows.is_empty() => values.to_mut().fill(f64::NAN),
                _ => finding.rows.iter().for_each(|&row| values.to_mut()[row] = f64::NAN),
            }
        }
    }
}

/// Whether both the mean and the median of the `suspect` values lie off the `usual` ones.
fn is_shifted(suspect: &[f64], usual: &[f64], log_chance: f64) -> bool {
    let shift = (median(suspect) - mean(usual)).abs().min((mean(suspect) - mean(usual)).abs());
    let error = (1.0 / suspect.len() as f64 + 1.0 / usual.len() as f64).sqrt();
    shift > sd(usual) * (error * (-2.0 * log_chance).sqrt()).max(LEAST_SHIFT)
}

/// Whether most of the sorted `suspect` values share a label, or a narrow part of the `usual`
/// range.
fn are_bunched(suspect: &[f64], usual: &[f64], is_label: bool, log_chance: f64) -> bool {
    // "Most" leaves out an eighth at either end.
    let (count, trimmed) = (suspect.len(), suspect.len() / 8);
    let part = suspect[trimmed]..=suspect[count - 1 - trimmed];
    let inside = usual.iter().filter(|value| part.contains(value)).count();
    let share = (inside + 1) as f64 / (usual.len() + 1) as f64;
    // The chance is that the others fall beside the first, times the ways to choose which do.
    let ways = (1 + 2 * trimmed) as f64 * libm::log(count as f64);
    let log_of_bunching = (count - 2 * trimmed - 1) as f64 * libm::log(share) + ways;
    // However few the rows are, a grade explains them if it has no others.
    let most = if is_label { usual.len() / 2 } else { MOST_GRADES.min(usual.len() / 3) };
    let has_grades = || distinct(usual.iter().copied(), most) < most;
    log_of_bunching < log_chance
        || (suspect[0] == suspect[count - 1] && inside == 0 && has_grades())
}
