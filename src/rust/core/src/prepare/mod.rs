//! Data preparation (section 3.1). Matrices here may hold missing values, as NaN.

pub mod correlation;
pub mod kendall;
pub mod normalisation;
pub mod normality;
pub mod outliers;
pub mod spearman;
pub mod test;
