//! Anomaly detection (sections 2.2 and 3.3). Missing and infinite values are NaN here.

pub mod calibrate;
pub mod channel;
pub mod detector;
pub mod limits;
pub mod paper;
pub mod relations;
pub mod screen;

use crate::math::matrix::Matrix;

/// The judgement of each row.
pub struct Verdicts {
    /// A column for each detector.
    pub votes: Matrix<'static>,
    pub score: Vec<f64>,
    /// The variable most to blame, from 1; 0 if no detector has anything against any.
    pub variable: Vec<i32>,
}

fn known(values: &[f64]) -> Vec<f64> {
    crate::math::usable::usable(values)
}
