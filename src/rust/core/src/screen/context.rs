//! What the other columns of a table say about a cell.

use crate::error::Result;
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{mean, median, sd};
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;
use crate::seed::Seed;

/// What is usual is learned from this many rows.
const SAMPLE: usize = 1_000;
/// A column is compared with this many on either side, so that the work is linear in the columns.
const REACH: usize = 20;

/// The bulk of a column's values.
pub struct Bulk {
    pub median: f64,
    pub fences: Fences,
    mean: f64,
    sd: f64,
}

impl Bulk {
    pub fn new(values: &[f64]) -> Bulk {
        let values = usable(values);
        let fences = Fences::unless_resting(&values, 3.0);
        Bulk { median: median(&values), fences, mean: mean(&values), sd: sd(&values) }
    }

    pub fn filled(&self, value: f64) -> f64 {
        if is_usable(value) { value } else { self.median }
    }

    pub fn clipped(&self, value: f64) -> f64 {
        self.filled(value).clamp(self.fences.lower, self.fences.upper)
    }
}

pub struct Context<'a> {
    pub x: &'a Matrix<'a>,
    pub sample: Vec<usize>,
    pub bulks: Vec<Bulk>,
}

impl<'a> Context<'a> {
    pub fn new(x: &'a Matrix<'a>, control: &Control) -> Result<Context<'a>> {
        let sample = Seed(0).sample(x.rows(), SAMPLE);
        let bulks = control.map(x.cols(), |j| Bulk::new(&gather(x.col(j), &sample)))?;
        Ok(Context { x, sample, bulks })
    }

    /// The varying columns near `column`, and those at the table's ends, where targets stand.
    pub fn neighbours(&self, column: usize) -> Vec<usize> {
        let cols = self.x.cols();
        let near = |j: usize| j.abs_diff(column) <= REACH || j < REACH / 2 || j + REACH / 2 >= cols;
        (0..cols).filter(|&j| j != column && near(j) && self.bulks[j].sd > 0.0).collect()
    }

    /// Whether `rows` stand out in another column too. Then the plant was in an unusual state, and
    /// their odd values in `column` are no accident of recording.
    pub fn explains(&self, rows: &[usize], column: usize) -> bool {
        self.neighbours(column).into_iter().any(|j| {
            let values = usable(&gather(self.x.col(j), rows));
            // The median of a flag is always far from its mean.
            let [by_median, by_mean] =
                [median(&values), mean(&values)].map(|own| (own - self.bulks[j].mean).abs());
            let shift = by_median.min(1.5 * by_mean) / self.bulks[j].sd;
            shift > 1.0 && shift * (values.len() as f64).sqrt() > 3.3
        })
    }
}
