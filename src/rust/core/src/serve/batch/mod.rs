//! What serving needs for batches: rows that have a start, and look back to it.

pub mod constants;
mod graph_paths;
pub mod paths;
pub mod stages;
pub mod start;
mod statistics;

pub use graph_paths::GraphPaths;
