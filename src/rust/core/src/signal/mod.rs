//! What one signal's values show by themselves: its rounding, its runs, its usual range and the way
//! it moves. The audit, the anomaly detector, sensor fusion and the checks of a batch build on
//! these. A missing value is NaN.

pub mod moves;
pub mod periods;
pub mod range;
pub mod runs;
pub mod stamps;
pub mod state;
pub mod strays;
pub mod stuck;
pub mod tail;
pub mod totalizer;
