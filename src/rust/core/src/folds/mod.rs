//! Finds the rows that must be held out together, so that no model is tested on what it knows.

pub mod batches;
mod clusters;
pub mod dependence;
pub mod partition;
pub mod replicates;
pub mod sorting;

use crate::engines::linear::model::LinearModel;
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::sd;
use crate::runtime::Control;
use crate::seed::Seed;

/// Beyond these sizes, the linear model would cost more than the question is worth.
const MOST_INPUTS: usize = 200;
const MOST_FITTED_ROWS: usize = 5_000;

/// The residuals of a linear model. `None` if they are only rounding, or the rows are too few.
fn linear_residuals(x: &Matrix, y: &[f64], control: &Control) -> Result<Option<Vec<f64>>> {
    if 2 * x.cols() > x.rows() || x.cols() > MOST_INPUTS {
        return Ok(None);
    }
    let rows = Seed(0).sample(y.len(), MOST_FITTED_ROWS);
    let linear = LinearModel::least_squares(&x.select_rows(&rows), &gather(y, &rows), control)?;
    let residuals = linear.residuals(x, y);
    Ok((sd(&residuals) > 1e-6 * sd(y)).then_some(residuals))
}
