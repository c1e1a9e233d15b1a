//! From raw readings to rows, from redundant sensors to one value, and from a trace to its peaks.

pub mod align;
pub mod fuse;
pub mod peaks;
pub mod step;
