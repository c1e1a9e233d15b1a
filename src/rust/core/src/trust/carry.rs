//! How long a model's last known error tells about its present one. A model that has to do without
//! fresh laboratory values adds that share of it.

use crate::data::record::Owned;
use crate::record;

/// An age needs so many pairs of errors that far apart.
const LEAST_PAIRS: usize = 20;

/// For `ages` that double, the `share` to add, and what is `left` of the error's scale then. The
/// last age has neither share nor gain. `places` ascend, and count the rows of the `errors`.
pub fn by_age(errors: &[f64], places: &[f64]) -> Owned {
    let (mut ages, mut shares, mut left) = (Vec::new(), Vec::new(), Vec::new());
    let (mut age, mut share) = (1.0, 1.0_f64);
    while age <= (places[places.len() - 1] - places[0]) / 4.0 {
        let earlier = |i: usize| {
            let k = places.partition_point(|&place| place <= places[i] - age).checked_sub(1)?;
            (places[i] - places[k] < 2.0 * age).then(|| (errors[i], errors[k]))
        };
        let pairs: Vec<(f64, f64)> = (0..errors.len()).filter_map(earlier).collect();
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
