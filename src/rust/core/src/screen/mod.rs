//! Finds what in a table is no measurement. Matrices here may hold missing values, as NaN.

pub mod constant;
pub mod context;
pub mod copies;
pub mod known;
pub mod lab_samples;
pub mod rows;
pub mod sentinels;
pub mod shutdown;
pub mod slips;
pub mod spelling;
pub mod summaries;

use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::stats::{distinct, range};
use crate::math::usable::usable;
use crate::runtime::Control;
use context::Context;
use sentinels::CONTINUOUS;

/// The faults of one column. `sentinels` and `slips` are rows.
pub struct ColumnFaults {
    pub codes: Vec<f64>,
    pub sentinels: Vec<usize>,
    pub slips: Vec<usize>,
    /// The one value of a column that varies only by rounding.
    pub constant: Option<f64>,
    /// For judging new values: the lowest and highest sound ones, whether there are many, and
    /// whether any slipped.
    pub span: Vec<f64>,
}

pub struct Faults {
    /// Rows of totals, means and the like.
    pub summaries: Vec<usize>,
    pub columns: Vec<ColumnFaults>,
}

/// Screens the first `measured` columns of `x`. The others number the labels of categories,
/// commonest first, and serve only as evidence that an odd value is real.
pub fn faults(x: &Matrix, measured: usize, control: &Control) -> Result<Faults> {
    let summaries = summaries::find(&x.columns().take(measured).collect::<Vec<_>>());
    let mut x = x.borrowed();
    (0..x.cols()).for_each(|j| x.blank(&summaries, j));

    let suspects = control.map(measured, |j| sentinels::suspects(x.col(j)))?;
    let mut trusted = x.borrowed();
    for (j, own) in suspects.iter().enumerate() {
        own.iter().for_each(|suspect| trusted.blank(&suspect.rows, j));
    }
    let context = Context::new(&trusted, control)?;
    control.expect(measured);
    let columns = control.try_map(measured, |j| {
        let (real, false_readings): (Vec<_>, Vec<_>) = suspects[j]
            .iter()
            .partition(|suspect| !suspect.certain && context.explains(&suspect.rows, j));
        let constant = constant::value_but_for_rounding(trusted.col(j)).filter(|_| real.is_empty());
        let sentinels: Vec<usize> = false_readings.iter().flat_map(|s| s.rows.clone()).collect();
        let slips = slips::find(&context, j, control)?;
        let mut sound = x.col(j).to_vec();
        sentinels.iter().chain(&slips).for_each(|&row| sound[row] = f64::NAN);
        let sound = usable(&sound);
        let (lo, hi) = if sound.is_empty() { (0.0, 0.0) } else { range(&sound) };
        let continuous = distinct(sound.into_iter(), CONTINUOUS) == CONTINUOUS;
        Ok(ColumnFaults {
            codes: false_readings.iter().map(|suspect| suspect.value).collect(),
            span: vec![lo, hi, f64::from(continuous), f64::from(!slips.is_empty())],
            sentinels,
            slips,
            constant,
        })
    })?;
    Ok(Faults { summaries, columns })
}
