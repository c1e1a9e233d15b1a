//! Sets aside the plainly faulty values of rows that are not known to be normal.

use crate::math::stats::sorted;
use crate::math::usable::usable;
use crate::signal::moves::resolution;
use crate::signal::range::UsualRange;
use crate::signal::stuck::RunLimit;

/// Fewer values are not screened.
const LEAST_VALUES: usize = 10;
/// An outlier is part of a faulty stretch if so many outliers lie within so many rows of it.
const STRETCH_OUTLIERS: usize = 4;
const STRETCH_RADIUS: usize = 4;
/// Lone outliers are faults up to this many, and one more for every so many values. Beyond that
/// they are the signal's heavy tail.
const FEW_OUTLIERS: usize = 3;
const VALUES_PER_OUTLIER: usize = 70;

/// The values, with NaN for stuck stretches and for outliers.
pub fn screen(values: &[f64]) -> Vec<f64> {
    let mut kept = values.to_vec();
    for row in RunLimit::learn(values, false).stuck_rows(values) {
        kept[row] = f64::NAN;
    }
    let known = sorted(usable(&kept));
    if known.len() < LEAST_VALUES {
        return values.to_vec();
    }
    let usual = UsualRange::around_median(&known, resolution(&kept));
    let outside: Vec<bool> = kept.iter().map(|&value| usual.distance(value) > 0.0).collect();
    let is_in_stretch = |&i: &usize| {
        let nearby = i.saturating_sub(STRETCH_RADIUS)..(i + STRETCH_RADIUS + 1).min(outside.len());
        nearby.filter(|&k| outside[k]).count() >= STRETCH_OUTLIERS
    };
    let (mut faults, lone): (Vec<usize>, Vec<usize>) =
        (0..kept.len()).filter(|&i| outside[i]).partition(is_in_stretch);
    if lone.len() <= FEW_OUTLIERS + known.len() / VALUES_PER_OUTLIER {
        faults.extend(lone);
    }
    faults.into_iter().for_each(|row| kept[row] = f64::NAN);
    kept
}
