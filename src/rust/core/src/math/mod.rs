//! Numerical tools for slices and matrices, with no knowledge of plants or models.

pub mod cholesky;
pub mod draw;
pub mod eigen;
pub mod fences;
pub mod lbfgs;
pub mod levenberg;
pub mod matrix;
pub mod neighbours;
pub mod normal;
pub mod simd;
pub mod softmax;
pub mod stats;
pub mod usable;
