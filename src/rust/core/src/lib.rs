//! The numeric work of selfX. It knows nothing of R and never prints.
//!
//! Results repeat bit for bit on any number of threads: no sum is split across threads, no
//! result depends on hash order or on the clock, and `exp` comes from `libm` or [`math::simd`].

pub mod anomaly;
pub mod blend;
pub mod changes;
pub mod clean;
pub mod cluster;
pub mod dead_time;
pub mod derive;
pub mod error;
pub mod expression;
pub mod features;
pub mod folds;
pub mod fuzzy;
pub mod grid;
pub mod importance;
pub mod learners;
pub mod math;
pub mod matrix;
pub mod memory;
pub mod metrics;
pub mod model;
pub mod network;
pub mod owa;
pub mod prepare;
pub mod record;
pub mod runtime;
pub mod scale;
pub mod screen;
pub mod seed;
pub mod tree;
pub mod usual;
