//! How several criteria come to one score.

pub mod owa;
pub mod ranks;
