//! Signals in a batch that are stuck, off their scale or down.

use super::profile::Profile;
use crate::math::matrix::gather;
use crate::math::stats::{median, range, sd};
use crate::math::usable::is_usable;
use crate::typed;
use statrs::distribution::{Binomial, DiscreteCDF};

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
    let found = find(column, &[], profile);
    if profile.is_continuous() { found } else { Faults { stuck: Vec::new(), ..found } }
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
    let (joined, longest) = ([before, values].concat(), (2 * profile.run).max(4) + 1);
    let flags = joined.chunk_by(|a, b| a == b).flat_map(|run| vec![run.len() > longest; run.len()]);
    flags.skip(before.len()).zip(0..).filter_map(|(stuck, place)| stuck.then_some(place)).collect()
}

/// The positions of values that are far from the usual range, as if in another unit.
fn off_scale(values: &[f64], profile: &Profile) -> Vec<usize> {
    let (q, n) = (profile.quantiles, values.len());
    let (lo, hi) = if q[2] > q[1] { (q[1], q[2]) } else { (q[0], q[3]) };
    let beyond: Vec<f64> =
        values.iter().map(|value| (lo - value).max(value - hi) / (hi - lo)).collect();
    let off: Vec<usize> =
        (0..n).filter(|&i| beyond[i] > 1.5 && !(q[0]..=q[3]).contains(&values[i])).collect();
    let (least, most) = range(values);
    let shrunk = n >= 10
        && profile.is_continuous()
        && least < most
        && sd(values) < profile.step / 5.0
        && least.abs().max(most.abs()) < lo.abs().max(hi.abs()) / 5.0;
    // A signal in another unit is wrong also where it happens to look right.
    let throughout = n >= 5 && (median(&beyond) > 0.75 || 5 * off.len() > n);
    match beyond.iter().position(|&own| own > 0.0) {
        _ if shrunk => (0..n).collect(),
        Some(first) if throughout => (first..n).collect(),
        _ => off,
    }
}

/// Whether a signal has lost a quarter of its readings, beyond chance and its usual share of gaps.
pub fn is_down(gaps: usize, rows: usize, usual_share: f64) -> bool {
    let is_rare = |binomial: Binomial| binomial.sf(gaps as u64 - 1) < 0.001;
    gaps as f64 > rows as f64 * (usual_share + 0.25 * (1.0 - usual_share))
        && Binomial::new(usual_share.max(0.01), rows as u64).is_ok_and(is_rare)
}
