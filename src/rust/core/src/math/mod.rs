//! General numerical tools, with no knowledge of plants or models.

pub mod cholesky;
pub mod eigen;
pub mod lbfgs;
pub mod least_squares;
pub mod neighbours;
pub mod normal;
pub mod path;
pub mod simd;
pub mod stats;
