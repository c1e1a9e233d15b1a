//! One rule a file.

mod copy;
mod counter;
mod far;
mod filled;
mod identifier;
mod idle;
mod rounding;
mod sentinel;
mod slip;
mod thousands;
mod total;
mod totalizer;

use super::Finding;
use super::table::Table;
use crate::error::Result;
use crate::runtime::Control;

type Rule = fn(&Table, &Control) -> Result<Vec<Finding>>;

/// In the order in which they run: a fault that would hide others comes before them.
pub const ALL: &[(&str, Rule)] = &[
    ("identifier", identifier::find),
    ("total", total::find),
    ("sentinel", sentinel::find),
    ("rounding", rounding::find),
    ("thousands", thousands::find),
    ("counter", counter::find),
    ("totalizer", totalizer::find),
    ("totalizer in signals", totalizer::find_in_signals),
    ("copy", copy::find),
    ("filled", filled::find),
    ("idle", idle::find),
    ("slip", slip::find),
    ("far", far::find),
];
