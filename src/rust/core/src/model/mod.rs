//! From a table's inputs to a prediction: features, steps, a learner, and a sum of such pipelines.

mod correction;
pub mod ensemble;
pub mod feature;
pub mod pipeline;
pub mod recipe;
pub mod steps;
