//! A gap gets the value that the rest of its row makes likeliest. The factors that say so are
//! learned in turns with the filling, as in the EM algorithm.

use crate::data::scale::{Normalisation, Scale, Scaling};
use crate::engines::factors::Factors;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{all, thinned};
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;

/// The factors are learned from at most so many rows and cells, in so many rounds.
const MOST_ROWS: usize = 2_000;
const MOST_CELLS: usize = 200_000;
const LEAST_ROWS: usize = 200;
const ROUNDS: usize = 8;

/// The rows that have gaps, each with the columns of those.
pub type Gaps = Vec<(usize, Vec<usize>)>;

pub fn find(x: &Matrix) -> Gaps {
    let mut by_row = vec![Vec::new(); x.rows()];
    for (j, column) in x.columns().enumerate() {
        let rows = column.iter().zip(&mut by_row).filter(|(value, _)| !is_usable(**value));
        rows.for_each(|(_, columns)| columns.push(j));
    }
    by_row.into_iter().enumerate().filter(|(_, columns)| !columns.is_empty()).collect()
}

pub fn fill(z: &mut Matrix, gaps: &Gaps, factors: &Factors) {
    if gaps.is_empty() {
        return;
    }
    let mut of_all = vec![0.0; factors.count().pow(2)];
    factors.add_information(&all(z.cols()), 1.0, &mut of_all);
    for (row, columns) in gaps {
        columns.iter().for_each(|&j| z.col_mut(j)[*row] = 0.0);
        let (mut information, mut evidence) = (of_all.clone(), vec![0.0; factors.count()]);
        factors.add_information(columns, -1.0, &mut information);
        (0..z.cols()).for_each(|j| axpy(z.at(*row, j), factors.loadings.col(j), &mut evidence));
        let expected = factors.expected(&information, &evidence);
        columns.iter().for_each(|&j| z.col_mut(j)[*row] = dot(factors.loadings.col(j), &expected));
    }
}

/// The z-scores of a table without its gaps, and how they were made.
pub struct Completed {
    pub z: Matrix<'static>,
    pub scaling: Scaling,
    pub factors: Factors<'static>,
}

pub fn complete(x: &Matrix, control: &Control) -> Result<Completed> {
    let scale_of = |j: usize| Ok(Scale::fit(Normalisation::ZScore, &usable(x.col(j))));
    let scaling = Scaling(control.each(x.cols(), scale_of)?);
    let mut z = scaling.apply(x);
    let rows = thinned(&all(x.rows()), (MOST_CELLS / x.cols()).clamp(LEAST_ROWS, MOST_ROWS));
    let mut sample = z.select_rows(&rows);
    let gaps = find(&x.select_rows(&rows));
    gaps.iter()
        .for_each(|(row, columns)| columns.iter().for_each(|&j| sample.col_mut(j)[*row] = 0.0));
    let mut factors = Factors::learn(&sample, control)?;
    for _ in (0..ROUNDS).filter(|_| !gaps.is_empty()) {
        fill(&mut sample, &gaps, &factors);
        factors = Factors::learn(&sample, control)?;
    }
    fill(&mut z, &find(x), &factors);
    Ok(Completed { z, scaling, factors })
}
