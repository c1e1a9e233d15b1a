//! What the layers above hand to each other.

pub mod dataset;
pub mod record;
pub mod scale;
pub mod typed;
