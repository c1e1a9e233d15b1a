//! Inputs that only repeat the target: in other units, on another scale, or rounded.

use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{correlation, decimal_step, median, range, sd, thinned};
use crate::math::usable::is_usable;

/// An input with this correlation is a copy, or else a cause that leaves hardly any noise.
const CLOSE: f64 = 0.99995;

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Unrelated,
    Related,
    Close,
    Copy,
}

/// Those of the `optional` columns that repeat `y`. One that is only close to it stays if nothing
/// else tells of the target, since it is then the cause.
pub fn find(x: &Matrix, optional: &[usize], y: &[f64]) -> Vec<usize> {
    let found: Vec<Likeness> = x.columns().map(|values| likeness(values, y)).collect();
    let has_other_signs = found.contains(&Likeness::Related);
    let repeats =
        |&j: &usize| found[j] == Likeness::Copy || (found[j] == Likeness::Close && has_other_signs);
    optional.iter().copied().filter(repeats).collect()
}

fn likeness(values: &[f64], y: &[f64]) -> Likeness {
    let both: Vec<usize> =
        (0..y.len()).filter(|&i| is_usable(values[i]) && is_usable(y[i])).collect();
    let mut rows = thinned(&both, 5_000);
    // One wild row, far out in every column, would make any two columns look alike.
    let known = gather(y, &rows);
    let (middle, spread) = (median(&known), Fences::quartiles(&known).iqr);
    rows.retain(|&i| spread == 0.0 || (y[i] - middle).abs() <= 10.0 * spread);
    let (values, y) = (gather(values, &rows), gather(y, &rows));
    let is_rounded = |scale: f64| {
        let shows = |(value, y): (&f64, &f64)| {
            let steps = value * scale;
            (steps - steps.round()).abs() < 1e-6 && (steps - y * scale).abs() < 0.5 + 1e-6
        };
        values.iter().zip(&y).all(shows)
    };
    let linear = correlation(&values, &y).abs();
    if rows.len() >= 8 && linear > 0.5 {
        let logs = || y.iter().map(|&own| libm::log(own)).collect::<Vec<f64>>();
        let logged = || (range(&y).0 > 0.0).then(|| closeness(&values, &logs())).flatten();
        if [1.0, 10.0, 100.0, 1000.0].into_iter().any(is_rounded) {
            return Likeness::Copy;
        }
        if let Some(found) = closeness(&values, &y).or_else(logged) {
            return found;
        }
    }
    let by_chance = (3.5 / (rows.len() as f64).sqrt()).min(0.5);
    if linear > by_chance { Likeness::Related } else { Likeness::Unrelated }
}

/// A copy differs from a straight line by rounding alone, or is on the target's own scale.
fn closeness(values: &[f64], y: &[f64]) -> Option<Likeness> {
    let likeness = correlation(values, y).abs();
    let rounding = [values, y].map(|own| decimal_step(own) / sd(own)).iter().sum::<f64>();
    let is_exact = || (1.0 - likeness * likeness).max(0.0).sqrt() <= (0.4 * rounding).max(1e-4);
    let is_on_its_scale = || (sd(values) / sd(y) - 1.0).abs() < 0.002;
    (likeness > CLOSE)
        .then(|| if is_exact() || is_on_its_scale() { Likeness::Copy } else { Likeness::Close })
}
