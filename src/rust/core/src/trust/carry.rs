//! How long a model's last known error tells about its present one. A model that has to do without
//! fresh laboratory values adds that share of it.

use crate::data::record::Owned;
use crate::graph::Tensor;
use crate::{record, typed};

/// An age needs so many pairs of errors that are that far apart.
const LEAST_PAIRS: usize = 20;
/// Ages are tried up to this share of the time that the errors span.
const LONGEST_AGE: f64 = 0.25;

typed! {
    /// For `ages` that double: the `share` of the error to add, and the share of the scale that is
    /// `left` then. The last age has the share 0.
    pub struct Carry<'a> {
        pub ages: &'a [f64],
        pub share: &'a [f64],
        pub left: &'a [f64],
    }
}

/// The record of a [`Carry`]. `slots` ascend, and say when each of the `errors` was made.
pub fn fit(errors: &[f64], slots: &[f64]) -> Owned {
    let (mut ages, mut shares, mut left) = (Vec::new(), Vec::new(), Vec::new());
    let (mut age, mut share) = (1.0, 1.0_f64);
    while age <= LONGEST_AGE * (slots[slots.len() - 1] - slots[0]) {
        let with_earlier = |i: usize| {
            let k = slots.partition_point(|&slot| slot <= slots[i] - age).checked_sub(1)?;
            (slots[i] - slots[k] < 2.0 * age).then(|| (errors[i], errors[k]))
        };
        let pairs: Vec<(f64, f64)> = (0..errors.len()).filter_map(with_earlier).collect();
        let sum = |term: fn(&(f64, f64)) -> f64| pairs.iter().map(term).sum::<f64>();
        if pairs.len() >= LEAST_PAIRS {
            let correlation =
                sum(|(a, b)| a * b) / (sum(|(a, _)| a * a) * sum(|(_, b)| b * b)).sqrt();
            share = share.min(correlation.max(0.0));
            ages.push(age);
            shares.push(share);
            left.push((1.0 - share * share).sqrt());
        }
        age *= 2.0;
    }
    ages.extend([2.0 * age, 4.0 * age]);
    shares.extend([0.0; 2]);
    left.extend([1.0; 2]);
    record!("ages" => ages, "share" => shares, "left" => left)
}

impl Carry<'_> {
    /// For each two neighbouring ages: the logarithm of the first, the distance to that of the
    /// second, and how much the `values` change between them.
    fn segments(&self, values: &[f64]) -> impl Iterator<Item = [f64; 3]> {
        self.ages.windows(2).zip(values.windows(2)).map(|(ages, values)| {
            let start = libm::log(ages[0]);
            [start, libm::log(ages[1]) - start, values[1] - values[0]]
        })
    }

    /// The share and what is left, interpolated in the logarithm of the `age`.
    pub fn at_age(&self, age: f64) -> (f64, f64) {
        let interpolate = |values: &[f64]| {
            self.segments(values).fold(values[0], |value, [start, length, change]| {
                value + ((libm::log(age) - start) / length).clamp(0.0, 1.0) * change
            })
        };
        (interpolate(self.share), interpolate(self.left))
    }

    pub fn export_at_age<'g>(&self, age: Tensor<'g>) -> (Tensor<'g>, Tensor<'g>) {
        let interpolate = |values: &[f64]| {
            self.segments(values).fold(age.filled(values[0]), |value, [start, length, change]| {
                value + ((age.log() - start) / length).max(0.0).min(1.0) * change
            })
        };
        (interpolate(self.share), interpolate(self.left))
    }
}
