//! Permutation importance.

use crate::error::Result;
use crate::math::stats::sum_of_squared_errors;
use crate::matrix::Matrix;
use crate::model::predict;
use crate::record::Record;
use crate::runtime::Control;
use crate::seed::Seed;
use rand::RngExt;
use rayon::prelude::*;

/// A few rows are repeated, each time with other donors, until there are about this many.
const ROWS: usize = 200;

/// The squared error on `x` as it is, and then with each group of columns taken from random rows
/// of `donors`.
pub fn shuffled_errors(
    members: &[&Record],
    (x, y): (&Matrix, &[f64]),
    donors: &Matrix,
    groups: &[Vec<usize>],
    seed: Seed,
    control: &Control,
) -> Result<Vec<f64>> {
    let repeats = ROWS.div_ceil(y.len());
    let rows: Vec<usize> = (0..repeats * y.len()).map(|i| i % y.len()).collect();
    let (y, mut rng) = (y.repeat(repeats), seed.named("shuffle").rng());
    let drawn: Vec<usize> =
        rows.iter().map(|_| rng.random_range(0..donors.rows() as u32) as usize).collect();
    let error = |group: &Vec<usize>| {
        let mut x = x.select_rows(&rows);
        for &j in group {
            x.col_mut(j)
                .iter_mut()
                .zip(&drawn)
                .for_each(|(value, &row)| *value = donors.at(row, j));
        }
        Ok(sum_of_squared_errors(&y, &predict(members, &x, control)?) / repeats as f64)
    };
    [&[Vec::new()], groups].concat().par_iter().map(error).collect()
}
