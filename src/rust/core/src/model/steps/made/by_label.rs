//! A number less its mean among the rows with the same label: whether this load is heavy for its
//! kind of job.

use crate::data::record::{Owned, positions};
use crate::data::typed::Index;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::{mean, range, sd};
use crate::{record, typed};

/// Each label's mean is drawn toward the mean of all as if by so many rows.
const PRIOR_ROWS: f64 = 2.0;
/// Only so many of the most telling numbers are looked at, and so many deviations are kept.
const NUMBERS: usize = 4;
const MOST_DEVIATIONS: usize = 6;
/// The labels must account for this share of a number's variance, beyond what they would by chance.
const LEAST_EXPLAINED: f64 = 0.05;

typed! {
    pub struct Deviation {
        /// The number's position among the columns, and the labels' among the columns of labels.
        pub number: Index,
        pub labels: Index,
        /// For a label that is unseen or missing, and then for each label from 1.
        means: Vec<f64>,
    }
}

/// The position of a label's mean among so many.
fn place_of(code: f64, count: usize) -> usize {
    if (1.0..count as f64).contains(&code) { code as usize } else { 0 }
}

impl Deviation {
    fn fit(x: &Matrix, number: usize, codes: &Matrix, labels: usize) -> Deviation {
        let (values, codes) = (x.col(number), codes.col(labels));
        let (overall, count) = (mean(values), range(codes).1.max(0.0) as usize + 1);
        let mut sums = vec![(PRIOR_ROWS * overall, PRIOR_ROWS); count];
        for (&code, value) in codes.iter().zip(values).filter(|(code, _)| **code >= 1.0) {
            let (sum, rows) = &mut sums[place_of(code, count)];
            (*sum, *rows) = (*sum + value, *rows + 1.0);
        }
        let means = sums.into_iter().map(|(sum, rows)| sum / rows).collect();
        Deviation { number: Index(number), labels: Index(labels), means }
    }

    pub fn is_sound(&self, columns: usize, label_columns: usize) -> bool {
        self.number.0 < columns && self.labels.0 < label_columns && !self.means.is_empty()
    }

    pub fn values(&self, x: &Matrix, codes: &Matrix) -> Vec<f64> {
        let rows = x.col(self.number.0).iter().zip(codes.col(self.labels.0));
        rows.map(|(value, &code)| value - self.means[place_of(code, self.means.len())]).collect()
    }

    pub fn export<'g>(&self, x: Tensor<'g>, codes: Tensor<'g>) -> Tensor<'g> {
        let code = codes.column(self.labels.0);
        let place = (code.at_least(1.0) & code.below(self.means.len() as f64)).pick(code, 0.0);
        x.column(self.number.0) - place.look_up(&self.means[..])
    }

    pub fn into_record(self) -> Owned {
        record!(
            "number" => positions(&[self.number.0]),
            "labels" => positions(&[self.labels.0]),
            "means" => self.means,
        )
    }
}

/// The deviations that differ most from their numbers. `numbers` are columns of `x`, the most
/// telling first.
pub fn best(x: &Matrix, numbers: &[usize], codes: &Matrix) -> Vec<Deviation> {
    let mut found: Vec<(f64, Deviation)> = Vec::new();
    for &number in numbers.iter().take(NUMBERS) {
        for labels in 0..codes.cols() {
            let deviation = Deviation::fit(x, number, codes, labels);
            let left = (sd(&deviation.values(x, codes)) / sd(x.col(number))).powi(2);
            let by_chance = deviation.means.len() as f64 / x.rows() as f64;
            found.push((1.0 - left - by_chance, deviation));
        }
    }
    found.retain(|(explained, _)| *explained > LEAST_EXPLAINED);
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MOST_DEVIATIONS).map(|(_, deviation)| deviation).collect()
}
