//! Correlation tests of all pairs of columns, each on the rows where both are known. The p-values
//! are two-sided, and follow the defaults of R's `cor.test`.

use super::test::Test;
use super::{kendall, spearman};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::{centred, ranks};
use crate::math::usable::is_usable;
use crate::runtime::Control;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Beyond this, `cor.test` approximates the p-value of Spearman's rho by Student's t.
const MOST_EXACT_ROWS: usize = 1_290;

/// The pairs come in the order (0, 1), (0, 2), ..., (1, 2), ...
pub fn all_pairs(x: &Matrix, method: &str, control: &Control) -> Result<Vec<Test>> {
    if method == "kendall" {
        return over_pairs(x, kendall::Ranked::new, kendall::test, control);
    }
    let by_rank = method == "spearman";
    let prepare = |column| {
        let complete = <[f64]>::iter(column).all(|&value| is_usable(value));
        (column, complete.then(|| Direction::new(column, by_rank)))
    };
    let test = |a: &(&[f64], Option<Direction>), b: &(&[f64], Option<Direction>)| {
        if let (Some(a), Some(b)) = (&a.1, &b.1) {
            return a.test(b);
        }
        let known = a.0.iter().zip(b.0).filter(|(a, b)| is_usable(**a) && is_usable(**b));
        let (a, b): (Vec<f64>, Vec<f64>) = known.unzip();
        Direction::new(&a, by_rank).test(&Direction::new(&b, by_rank))
    };
    over_pairs(x, prepare, test, control)
}

fn over_pairs<'a, T: Send + Sync>(
    x: &'a Matrix,
    prepare: impl Fn(&'a [f64]) -> T + Sync,
    test: impl Fn(&T, &T) -> Test + Sync,
    control: &Control,
) -> Result<Vec<Test>> {
    let p = x.cols();
    control.expect(p * (p + 1) / 2);
    let columns = control.map(p, |j| prepare(x.col(j)))?;
    let pairs: Vec<(usize, usize)> = (0..p).flat_map(|a| (a + 1..p).map(move |b| (a, b))).collect();
    let test_pair =
        |&(a, b): &(usize, usize)| control.step().map(|()| test(&columns[a], &columns[b]));
    pairs.par_iter().map(test_pair).collect()
}

/// A column, or its ranks, centred and of length 1.
struct Direction {
    values: Vec<f64>,
    ranks_without_ties: bool,
}

impl Direction {
    fn new(column: &[f64], by_rank: bool) -> Direction {
        let mut values = if by_rank { centred(&ranks(column)) } else { centred(column) };
        let (n, square) = (values.len() as f64, dot(&values, &values));
        values.iter_mut().for_each(|value| *value /= square.sqrt());
        // Any tie lowers the ranks' sum of squares by at least a half.
        Direction { values, ranks_without_ties: by_rank && square > (n * n * n - n) / 12.0 - 0.25 }
    }

    fn test(&self, other: &Direction) -> Test {
        let rows = self.values.len();
        let estimate = dot(&self.values, &other.values).clamp(-1.0, 1.0);
        if rows < 3 || estimate.is_nan() {
            return Test::undefined(rows);
        }
        let exact = self.ranks_without_ties && other.ranks_without_ties && rows <= MOST_EXACT_ROWS;
        let p_value =
            if exact { spearman::p_value(estimate, rows) } else { student(estimate, rows) };
        Test { estimate, p_value, rows }
    }
}

fn student(r: f64, rows: usize) -> f64 {
    let freedom = (rows - 2) as f64;
    let t = r.abs() * (freedom / (1.0 - r * r)).sqrt();
    2.0 * StudentsT::new(0.0, 1.0, freedom).expect("three rows or more").sf(t)
}
