//! The search for settings. It goes by generations: [`evolve`] proposes a set of points in a
//! [`space`], the caller evaluates them, and the best survive.

pub mod chance;
pub mod design;
pub mod equalities;
pub mod evolve;
pub mod pareto;
pub mod space;
pub mod surrogate;
