//! The numeric work of selfX. It knows nothing of R and never prints.
//!
//! Results repeat bit for bit on any number of threads: no sum is split across threads, no
//! result depends on hash order or on the clock, and `exp` comes from `libm` or [`math::simd`].
//!
//! A folder uses only the layers below its own, which `tests/layers.rs` lists and checks.

pub mod anomaly;
pub mod audit;
pub mod cluster;
pub mod data;
pub mod engines;
pub mod error;
pub mod explain;
pub mod export;
pub mod features;
pub mod folds;
pub mod graph;
pub mod latent;
pub mod learners;
pub mod loss;
pub mod math;
pub mod memory;
pub mod metrics;
pub mod model;
pub mod prepare;
pub mod runtime;
pub mod search;
pub mod seed;
pub mod serve;
pub mod settings;
pub mod signal;
pub mod signals;
pub mod trust;
pub mod voting;
