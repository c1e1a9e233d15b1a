//! How several criteria come to one score.

pub mod choquet;
pub mod learn;
pub mod owa;
pub mod ranks;
