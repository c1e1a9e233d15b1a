//! What learners are built from. An engine knows nothing of learners.

pub mod boost;
pub mod expression;
pub mod factors;
pub mod fuzzy;
pub mod gaussian_process;
pub mod linear;
pub mod network;
pub mod pool;
pub mod tree;
