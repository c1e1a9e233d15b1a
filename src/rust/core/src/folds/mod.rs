//! Finds the rows that must be held out together, lest a model be tested on what it knows.

pub mod batches;
pub mod clumps;
pub mod dependence;
pub mod partition;
pub mod sorting;

use crate::engines::linear::plane::Plane;
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::sd;
use crate::runtime::Control;
use crate::seed::Seed;

/// What a linear model leaves of the target, unless that is only rounding.
fn unexplained(x: &Matrix, y: &[f64], control: &Control) -> Result<Option<Vec<f64>>> {
    if 2 * x.cols() > x.rows() || x.cols() > 200 {
        return Ok(None);
    }
    let rows = Seed(0).sample(y.len(), 5_000);
    let plane = Plane::least_squares(&x.select_rows(&rows), &gather(y, &rows), control)?;
    let rest = plane.residuals(x, y);
    Ok((sd(&rest) > 1e-6 * sd(y)).then_some(rest))
}
