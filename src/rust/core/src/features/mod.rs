//! Feature selection (sections 2.1 and 3.2).

pub mod cutoffs;
pub mod horn;
pub mod pca;
pub mod relief;
