//! What a model learns about its columns before it normalises them: how to fill gaps, which values
//! to distrust, how to straighten a skewed input, and what a category stands for.

use crate::error::{Result, intact};
use crate::math::stats::{centred, mean, median, range, sd};
use crate::matrix::{Matrix, gather};
use crate::prepare::outliers::Fences;
use crate::prepare::{is_usable, usable};
use crate::record;
use crate::record::{Owned, Record};

/// A category's mean counts the overall mean as this many more rows.
const PRIOR_ROWS: f64 = 5.0;
const CROSS_FITS: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Wish {
    /// Treat values beyond 3 interquartile ranges as missing.
    pub fence: bool,
    /// Take logs if the column is skewed.
    pub warp: bool,
    /// The column holds category numbers, from 1.
    pub coded: bool,
}

struct Column {
    fill: f64,
    lower: f64,
    upper: f64,
    /// The log is of `1 + (value - origin) / knee`. A knee of 0 means none is taken.
    origin: f64,
    knee: f64,
    /// For categories, the target's mean in each.
    means: Vec<f64>,
}

pub struct Cleaning(Vec<Column>);

fn skewness(values: &[f64]) -> f64 {
    let spread = sd(values);
    mean(&centred(values).iter().map(|d| (d / spread).powi(3)).collect::<Vec<_>>())
}

/// Below the origin it goes on as a straight line, so any value has an image.
fn warp(value: f64, origin: f64, knee: f64) -> f64 {
    let t = (value - origin) / knee;
    if t > 0.0 { libm::log1p(t) } else { t }
}

fn category_means(codes: &[f64], y: &[f64]) -> Vec<f64> {
    let mut sums = vec![(PRIOR_ROWS * mean(y), PRIOR_ROWS); range(codes).1.max(0.0) as usize];
    for (code, y) in codes.iter().zip(y).filter(|(code, _)| **code >= 1.0) {
        let (sum, count) = &mut sums[*code as usize - 1];
        (*sum, *count) = (*sum + y, *count + 1.0);
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}

impl Column {
    fn fit(values: &[f64], y: &[f64], wish: Wish) -> Column {
        let (lower, upper) = (f64::MIN, f64::MAX);
        let mut column =
            Column { fill: mean(y), lower, upper, origin: 0.0, knee: 0.0, means: Vec::new() };
        if wish.coded {
            return Column { means: category_means(values, y), ..column };
        }
        let mut known = usable(values);
        if wish.fence {
            let fences = Fences::unless_resting(values, 3.0);
            known.retain(|&value| fences.hold(value));
            (column.lower, column.upper) = (fences.lower.max(lower), fences.upper.min(upper));
        }
        column.fill = if known.is_empty() { 0.0 } else { median(&known) };
        let (lo, hi) = range(&known);
        if wish.warp && skewness(&known) > 1.0 {
            let sample: Vec<f64> =
                known.iter().step_by(known.len().div_ceil(2_000)).copied().collect();
            let bent =
                |knee: f64| -> Vec<f64> { sample.iter().map(|&v| warp(v, lo, knee)).collect() };
            let mut knees = (0..6).map(|step| (hi - lo) / 3_f64.powi(step));
            let enough = knees.find(|&knee| skewness(&bent(knee)) < 0.25);
            (column.origin, column.knee) = (lo, enough.unwrap_or((hi - lo) / 30.0));
        }
        column
    }

    fn apply(&self, value: f64) -> f64 {
        if !self.means.is_empty() {
            return self.means.get((value as usize).wrapping_sub(1)).copied().unwrap_or(self.fill);
        }
        let trusted = is_usable(value) && self.lower <= value && value <= self.upper;
        let value = if trusted { value } else { self.fill };
        if self.knee > 0.0 { warp(value, self.origin, self.knee) } else { value }
    }
}

impl Cleaning {
    /// Also returns the cleaned training rows. There, a row's category stands for the mean of other
    /// rows, or it would give the row's own target away. If rows depend, those are not its neighbours.
    pub fn fit(
        x: &Matrix,
        y: &[f64],
        wishes: &[Wish],
        rows_depend: bool,
    ) -> (Cleaning, Matrix<'static>) {
        let columns = x.columns().zip(wishes).map(|(values, &wish)| Column::fit(values, y, wish));
        let cleaning = Cleaning(columns.collect());
        let mut cleaned = cleaning.apply(x);
        let part_of =
            |i: usize| if rows_depend { i * CROSS_FITS / y.len() } else { i % CROSS_FITS };
        for j in (0..x.cols()).filter(|&j| wishes[j].coded && y.len() > CROSS_FITS) {
            for part in 0..CROSS_FITS {
                let (own, others): (Vec<usize>, Vec<usize>) =
                    (0..y.len()).partition(|&i| part_of(i) == part);
                let column =
                    Column::fit(&gather(x.col(j), &others), &gather(y, &others), wishes[j]);
                own.into_iter().for_each(|i| cleaned.col_mut(j)[i] = column.apply(x.at(i, j)));
            }
        }
        (cleaning, cleaned)
    }

    pub fn apply(&self, x: &Matrix) -> Matrix<'static> {
        Matrix::from_fn(x.rows(), x.cols(), |i, j| self.0[j].apply(x.at(i, j)))
    }

    /// Each column is a run of numbers: five rules, then any category means.
    pub fn into_record(self) -> Owned {
        let counts: Vec<i32> = self.0.iter().map(|column| column.means.len() as i32).collect();
        let numbers =
            |c: Column| [c.fill, c.lower, c.upper, c.origin, c.knee].into_iter().chain(c.means);
        record!("categories" => counts, "rules" => self.0.into_iter().flat_map(numbers).collect::<Vec<_>>())
    }

    pub fn from_record(record: &Record, cols: usize) -> Result<Cleaning> {
        let counts = record.ints("categories")?;
        intact(counts.len() == cols && counts.iter().all(|&count| count >= 0), "categories")?;
        let mut rest =
            record.finite("rules", counts.iter().map(|&count| 5 + count as usize).sum())?;
        let column = |&count: &i32| {
            let r;
            (r, rest) = rest.split_at(5 + count as usize);
            Column {
                fill: r[0],
                lower: r[1],
                upper: r[2],
                origin: r[3],
                knee: r[4],
                means: r[5..].to_vec(),
            }
        };
        Ok(Cleaning(counts.iter().map(column).collect()))
    }
}
