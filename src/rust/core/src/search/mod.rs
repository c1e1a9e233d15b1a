//! Choosing a model: input sets, trials on the folds, and a blend of them.

pub mod blend;
pub mod choice;
pub mod dead_time;
pub mod fences;
pub mod grid;
pub mod holdout;
pub mod importance;
pub mod input_sets;
pub mod lookback;
pub mod pilots;
mod pooling;
pub mod problem;
pub mod racing;
pub mod selection;
pub mod treatments;
pub mod trials;
pub mod variables;
