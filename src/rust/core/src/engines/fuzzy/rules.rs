//! Rules over a grid of five labels a variable, read off the training rows.

use crate::data::record::{Record, positions};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::order;
use multiversion::multiversion;
use std::collections::BTreeMap;

pub const LABELS: usize = 5;

pub fn centre(label: usize) -> f64 {
    label as f64 / (LABELS - 1) as f64
}

/// The label nearest to a value in [0, 1]; the lower one in a tie.
pub fn nearest_label(u: f64) -> usize {
    (u * (LABELS - 1) as f64 - 0.5).ceil().max(0.0) as usize
}

/// Each rule's label for each input.
pub struct Rules {
    labels: Vec<usize>,
    inputs: usize,
}

impl Rules {
    /// One rule for each tuple of input labels, taken from the row of highest degree, and listed
    /// by falling degree. Beyond `cap` rules, those that cover the most rows stay. Also returns
    /// each rule's row.
    ///
    /// `membership` turns a distance from a label's centre into a membership. `degree` combines a
    /// row's least input membership with that of its target.
    pub fn extract(
        u: &Matrix,
        t: &[f64],
        membership: impl Fn(f64) -> f64,
        degree: impl Fn(f64, f64) -> f64,
        cap: usize,
    ) -> (Rules, Vec<usize>) {
        let distance = |value: f64| (value - centre(nearest_label(value))).abs();
        let falling_degree = |i: usize| {
            let farthest = u.row(i).into_iter().map(distance).fold(0.0, f64::max);
            -degree(membership(farthest), membership(distance(t[i])))
        };
        let labels_of = |row: usize| u.row(row).into_iter().map(nearest_label);
        let mut rule_of: BTreeMap<Vec<u8>, usize> = BTreeMap::new();
        let (mut rows, mut uncovered) = (Vec::new(), Vec::new());
        for row in order(&(0..t.len()).map(falling_degree).collect::<Vec<_>>()) {
            let tuple = labels_of(row).map(|label| label as u8).collect();
            let rule = *rule_of.entry(tuple).or_insert(rows.len());
            if rule == rows.len() {
                rows.push(row);
                uncovered.push(t.len() as f64);
            }
            uncovered[rule] -= 1.0;
        }
        let mut kept = order(&uncovered);
        kept.truncate(cap);
        kept.sort_unstable();
        let rows: Vec<usize> = kept.into_iter().map(|rule| rows[rule]).collect();
        let labels = rows.iter().flat_map(|&row| labels_of(row)).collect();
        (Rules { labels, inputs: u.cols() }, rows)
    }

    pub fn count(&self) -> usize {
        self.labels.len() / self.inputs
    }

    pub fn labels(&self, rule: usize) -> &[usize] {
        &self.labels[rule * self.inputs..][..self.inputs]
    }

    /// The minimum t-norm: for each row and rule, the least over the inputs of
    /// `grade(input, label, value)`.
    pub fn strengths(
        &self,
        u: &Matrix,
        grade: impl Fn(usize, usize, f64) -> f64,
    ) -> Matrix<'static> {
        let grades = Matrix::from_fn(u.rows(), u.cols() * LABELS, |i, k| {
            grade(k / LABELS, k % LABELS, u.at(i, k / LABELS))
        });
        Matrix::new(least_grades(self, &grades), u.rows(), self.count())
    }

    pub fn positions(&self) -> Vec<i32> {
        positions(&self.labels)
    }

    pub fn from_record(record: &Record, inputs: usize) -> Result<Rules> {
        let labels = record.indices("rules", LABELS)?;
        intact(!labels.is_empty() && labels.len().checked_rem(inputs) == Some(0), "rules")?;
        Ok(Rules { labels, inputs })
    }

    /// As [`Self::strengths`]. `grades` gives a column for each label of an input.
    pub fn export_strengths<'g>(
        &self,
        u: Tensor<'g>,
        grades: impl Fn(usize, Tensor<'g>) -> Tensor<'g>,
    ) -> Tensor<'g> {
        let of_input = |input: usize| {
            let labels: Vec<usize> =
                (0..self.count()).map(|rule| self.labels(rule)[input]).collect();
            grades(input, u.column(input)).columns(&labels)
        };
        (1..self.inputs).fold(of_input(0), |least, input| least.min(of_input(input)))
    }
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn least_grades(rules: &Rules, grades: &Matrix) -> Vec<f64> {
    let mut strengths = vec![f64::INFINITY; grades.rows() * rules.count()];
    for (rule, least) in strengths.chunks_mut(grades.rows()).enumerate() {
        for (input, label) in rules.labels(rule).iter().enumerate() {
            for (least, &grade) in least.iter_mut().zip(grades.col(input * LABELS + label)) {
                *least = if grade < *least { grade } else { *least };
            }
        }
    }
    strengths
}
