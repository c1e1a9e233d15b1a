//! Anomaly detection (sections 2.2 and 3.3). A missing value is NaN here, and a value that is no
//! reading, such as status text, is infinite.
//!
//! A `detector` has a `watch` for each mode of the plant. A watch has a `channel` for each signal
//! and for each relation between signals, and a `joint` check of them all.

mod angle;
mod blame;
mod calibrate;
mod channel;
mod cycle;
pub mod detector;
mod flat;
mod follow;
mod habits;
mod joint;
mod limits;
mod modes;
pub mod paper;
mod reference;
mod relations;
mod screen;
mod sensor;
pub mod verdicts;
mod watch;

fn known(values: &[f64]) -> Vec<f64> {
    crate::math::usable::usable(values)
}
