//! Linear models.

pub mod model;
pub mod path;
pub mod pls;
