//! Signals in a batch that are stuck, off their scale or down.

use super::profile::Profile;
use crate::math::matrix::gather;
use crate::math::stats::{median, range, sd};
use crate::math::usable::is_usable;
use crate::signal::range::UsualRange;
use crate::signal::stuck::RunLimit;
use crate::typed;
use statrs::distribution::{Binomial, DiscreteCDF};

/// A value is off the scale beyond so many widths of the usual range, unless training had its like.
const OFF_SCALE: f64 = 1.5;
/// A batch of so many rows is off throughout if its median is beyond so many widths, or if more
/// than one row in so many is off the scale.
const THROUGHOUT_ROWS: usize = 5;
const THROUGHOUT_MEDIAN: f64 = 0.75;
const ROWS_PER_OFF_SCALE: usize = 5;
/// A batch of so many rows has shrunk if its size and its spread are smaller by this factor.
const SHRUNK_ROWS: usize = 10;
const SHRUNK_FACTOR: f64 = 5.0;
/// A signal is down if it has lost this share of its readings, and that has less than this chance.
const LOST_SHARE: f64 = 0.25;
const LOST_CHANCE: f64 = 0.001;
/// Any signal may miss this share of its readings, even if it missed none in training.
const LEAST_GAP_SHARE: f64 = 0.01;

typed! {
    pub struct Signal<'a> {
        pub values: &'a [f64],
        /// The last ones that the model saw.
        pub before: &'a [f64],
        pub profile: Profile<'a>,
    }
}

/// Rows of the batch.
pub struct Faults {
    pub stuck: Vec<usize>,
    pub off_scale: Vec<usize>,
}

/// A set point or a flag may rest as long as it likes.
pub fn of_input(column: &[f64], profile: &Profile) -> Faults {
    let faults = find(column, &[], profile);
    if profile.is_continuous() { faults } else { Faults { stuck: Vec::new(), ..faults } }
}

pub fn of_target(signal: &Signal) -> Faults {
    find(signal.values, signal.before, &signal.profile)
}

fn find(column: &[f64], before: &[f64], profile: &Profile) -> Faults {
    let rows: Vec<usize> = (0..column.len()).filter(|&i| is_usable(column[i])).collect();
    let values = gather(column, &rows);
    Faults {
        stuck: gather(&rows, &stuck(&values, before, profile)),
        off_scale: gather(&rows, &off_scale(&values, profile)),
    }
}

/// The positions in runs of one value that are much longer than any in training. One may have begun
/// `before`.
fn stuck(values: &[f64], before: &[f64], profile: &Profile) -> Vec<usize> {
    let rows = RunLimit::from_longest(profile.run).stuck_rows(&[before, values].concat());
    rows.into_iter().filter_map(|row| row.checked_sub(before.len())).collect()
}

/// The positions of values that are far from the usual range, as if in another unit.
fn off_scale(values: &[f64], profile: &Profile) -> Vec<usize> {
    let n = values.len();
    // These are the quantiles at 0% and 100%, and at 1% and 99%.
    let seen = UsualRange { low: profile.quantiles[0], high: profile.quantiles[3] };
    let inner = UsualRange { low: profile.quantiles[1], high: profile.quantiles[2] };
    let usual = if inner.width() > 0.0 { inner } else { seen };
    let beyond: Vec<f64> = values.iter().map(|&value| usual.widths_outside(value)).collect();
    let off: Vec<usize> =
        (0..n).filter(|&i| beyond[i] > OFF_SCALE && seen.distance(values[i]) > 0.0).collect();
    let (least, most) = range(values);
    let shrunk = n >= SHRUNK_ROWS
        && profile.is_continuous()
        && least < most
        && sd(values) < profile.step / SHRUNK_FACTOR
        && least.abs().max(most.abs()) < usual.low.abs().max(usual.high.abs()) / SHRUNK_FACTOR;
    if shrunk {
        return (0..n).collect();
    }
    // A signal in another unit is wrong also where it happens to look right.
    let throughout = n >= THROUGHOUT_ROWS
        && (median(&beyond) > THROUGHOUT_MEDIAN || ROWS_PER_OFF_SCALE * off.len() > n);
    match beyond.iter().position(|&widths| widths > 0.0) {
        Some(first) if throughout => (first..n).collect(),
        _ => off,
    }
}

/// Whether a signal has lost many of its readings, beyond chance and its usual share of gaps.
pub fn is_down(gaps: usize, rows: usize, usual_share: f64) -> bool {
    let is_rare = |binomial: Binomial| binomial.sf(gaps as u64 - 1) < LOST_CHANCE;
    gaps as f64 > rows as f64 * (usual_share + LOST_SHARE * (1.0 - usual_share))
        && Binomial::new(usual_share.max(LEAST_GAP_SHARE), rows as u64).is_ok_and(is_rare)
}
