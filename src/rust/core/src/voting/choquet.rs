//! The Choquet integral. A capacity has a value for each subset of the criteria, whose number has
//! a bit for each.

use crate::math::stats::{order, sorted};

pub fn integral(scores: &[f64], capacity: &[f64]) -> f64 {
    let (mut subset, mut sum) = (capacity.len() - 1, 0.0);
    for criterion in order(scores) {
        let rest = subset & !(1 << criterion);
        sum += scores[criterion] * (capacity[subset] - capacity[rest]);
        subset = rest;
    }
    sum
}

/// The mean gain of the integral as each score is raised to the line `from` one value `to` another,
/// where that is higher. The gain is linear between the places where two lines cross.
pub fn worth(scores: &[f64], from: &[f64], to: &[f64], capacity: &[f64]) -> f64 {
    let lines: Vec<(f64, f64)> =
        from.iter().chain(scores).copied().zip(to.iter().chain(scores).copied()).collect();
    let crossings =
        lines.iter().flat_map(|a| lines.iter().map(move |b| (a.0 - b.0) / (a.0 - b.0 - a.1 + b.1)));
    let mut places =
        sorted(crossings.filter(|place| (0.0..1.0).contains(place)).chain([0.0, 1.0]).collect());
    places.dedup();
    let at = |place: f64| {
        let raised = |j: usize| scores[j].max(from[j] + place * (to[j] - from[j]));
        integral(&(0..scores.len()).map(raised).collect::<Vec<_>>(), capacity)
            - integral(scores, capacity)
    };
    places.windows(2).map(|pair| (pair[1] - pair[0]) * at((pair[0] + pair[1]) / 2.0)).sum()
}
