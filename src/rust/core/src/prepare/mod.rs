//! Data preparation (section 3.1). Matrices here may hold missing values, as NaN.

pub mod correlation;
pub mod kendall;
pub mod normalisation;
pub mod normality;
pub mod outliers;
pub mod spearman;

/// Larger numbers count as infinite: their squares could overflow in a sum.
const LARGEST: f64 = 1e100;

pub fn is_usable(value: f64) -> bool {
    value.abs() <= LARGEST
}

pub fn usable(column: &[f64]) -> Vec<f64> {
    column.iter().copied().filter(|&value| is_usable(value)).collect()
}
