//! Anomaly detection (sections 2.2 and 3.3). A missing value is NaN here, and a value that is no
//! reading, such as status text, is infinite.
//!
//! A plant has a `detector`, or one for each of its `lines`.
//! A detector has a `monitor` for each operating mode. A monitor has a `channel` for
//! each signal and for each relation between signals, and a `joint` check of all signals. A channel
//! is a control `chart` with its state, and a `baseline` that follows the plant.
//!
//! Batches have a detector of their own, in `batch`.
//!
//! A vote is a statistic divided by its limit, so a vote above 1 is an alarm.

mod angle;
mod baseline;
pub mod batch;
mod blame;
mod calibrate;
mod channel;
mod chart;
mod cycle;
pub mod detector;
mod joint;
mod limits;
pub mod lines;
mod modes;
mod monitor;
pub mod paper;
pub mod rates;
mod reference;
mod relations;
mod screen;
pub mod verdicts;
