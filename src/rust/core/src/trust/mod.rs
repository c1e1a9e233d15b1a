//! How far a model can be trusted with new rows.

pub mod bounds;
pub mod carry;
pub mod cloud;
pub mod drift;
pub mod errors;
pub mod faults;
pub mod interval;
pub mod joint;
pub mod noise;
pub mod outage;
pub mod profile;
pub mod ranges;
pub mod support;
pub mod vicinity;
