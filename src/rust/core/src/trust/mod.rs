//! Whether a model can be trusted with new rows.

pub mod drift;
pub mod errors;
pub mod faults;
pub mod interval;
pub mod profile;
