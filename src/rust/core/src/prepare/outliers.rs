//! What Algorithm 4 makes of a column.

use crate::math::fences::Fences;
use crate::math::stats::{mean, range};

pub struct Inspection {
    pub outliers: Vec<usize>,
    pub missing: Vec<usize>,
    /// Of the remaining values; NaN if there are none.
    pub mean: f64,
    pub varies: bool,
    pub fences: Fences,
}

pub fn inspect(column: &[f64], threshold: f64) -> Inspection {
    let fences = Fences::unless_resting(column, threshold);
    let (missing, outliers) =
        (0..column.len()).filter(|&i| !fences.hold(column[i])).partition(|&i| column[i].is_nan());
    let kept: Vec<f64> = column.iter().copied().filter(|&value| fences.hold(value)).collect();
    let (lo, hi) = range(&kept);
    Inspection { outliers, missing, mean: mean(&kept), varies: lo < hi, fences }
}
