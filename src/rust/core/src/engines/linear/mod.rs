//! Linear models.

pub mod path;
pub mod plane;
