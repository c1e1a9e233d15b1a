//! The transformations that `normalization.owa` chooses among, and the criteria that judge them.

use crate::data::scale::{Normalisation, Scale};
use crate::math::stats::{mean, range, sd, sorted_quantile};

/// Yeo-Johnson's power is fitted to at most this many evenly spaced order statistics.
const SAMPLE: usize = 5_000;

/// A scale, Yeo-Johnson's power transformation, and another scale. A power of 1 changes nothing.
#[derive(Debug, Clone, Copy)]
pub struct Transform {
    pub before: Scale,
    pub power: f64,
    pub after: Scale,
}

const IDENTITY: Scale = Scale { centre: 0.0, spread: 1.0 };

/// Applies `bend` to the size of `value`, with the power `2 - power` on the negative side.
fn by_side(value: f64, power: f64, bend: impl Fn(f64, f64) -> f64) -> f64 {
    if power == 1.0 {
        value
    } else if value >= 0.0 {
        bend(value, power)
    } else {
        -bend(-value, 2.0 - power)
    }
}

fn yeo_johnson(value: f64, power: f64) -> f64 {
    by_side(value, power, |size, power| match libm::log1p(size) {
        log if power == 0.0 => log,
        log => libm::expm1(power * log) / power,
    })
}

impl Transform {
    fn affine(before: Scale) -> Transform {
        Transform { before, power: 1.0, after: IDENTITY }
    }

    pub fn apply(&self, value: f64) -> f64 {
        self.after.one(yeo_johnson(self.before.one(value), self.power))
    }

    /// NaN for a value that [`Self::apply`] cannot produce.
    pub fn undo(&self, value: f64) -> f64 {
        let straight = by_side(self.after.undo_one(value), self.power, |size, power| {
            libm::expm1(if power == 0.0 { size } else { libm::log1p(power * size) / power })
        });
        self.before.undo_one(straight)
    }
}

/// None, min-max, z-score, median/IQR and Yeo-Johnson, where they can be had.
pub fn candidates(sorted: &[f64]) -> [Option<Transform>; 5] {
    let (median, (lo, hi)) = (sorted_quantile(sorted, 0.5), range(sorted));
    let iqr = sorted_quantile(sorted, 0.75) - sorted_quantile(sorted, 0.25);
    let affine = |scale: Scale| (scale.spread > 0.0).then_some(Transform::affine(scale));
    let robust = Scale { centre: median, spread: iqr };
    let bendable = iqr > 0.0 && sorted.iter().any(|&value| lo < value && value < hi);
    [
        affine(IDENTITY),
        affine(Scale::fit(Normalisation::MinMax, sorted)),
        affine(Scale::fit(Normalisation::ZScore, sorted)),
        affine(robust),
        bendable.then(|| fit_power(sorted, robust)),
    ]
}

/// Maximum likelihood. The transformation bends around 0 on a scale of 1, so it depends on the
/// units; it is tried about the median and, much like Box-Cox, from the minimum.
fn fit_power(sorted: &[f64], robust: Scale) -> Transform {
    let count = sorted.len().min(SAMPLE);
    let sample: Vec<f64> =
        (0..count).map(|k| sorted[k * (sorted.len() - 1) / (count - 1)]).collect();
    let from_minimum = Scale { centre: sorted[0], spread: robust.spread / 10.0 };
    let mut best = (f64::NEG_INFINITY, Transform::affine(robust));
    for before in [robust, from_minimum] {
        let z = before.apply(&sample);
        let mean_signed_log =
            mean(&z.iter().map(|z| libm::log1p(z.abs()).copysign(*z)).collect::<Vec<_>>());
        for power in (-20..=60).map(|step| f64::from(step) / 20.0) {
            let bent: Vec<f64> = z.iter().map(|&z| yeo_johnson(z, power)).collect();
            let after = Scale::fit(Normalisation::ZScore, &bent);
            let likelihood =
                (power - 1.0) * mean_signed_log - libm::log(after.spread * before.spread);
            if likelihood > best.0 {
                best = (likelihood, Transform { before, power, after });
            }
        }
    }
    best.1
}

/// How far the transformed column is from being centred, of unit spread and symmetric. Each is 0
/// within a tolerance, so that of the adequate transformations the simplest wins.
pub fn losses(sorted: &[f64], transform: &Transform) -> [f64; 3] {
    let at = |probability: f64| transform.apply(sorted_quantile(sorted, probability));
    let (median, mut spread) = (at(0.5), at(0.75) - at(0.25));
    if spread == 0.0 {
        spread = at(1.0) - at(0.0);
    }
    let (up, down) = (at(0.875) - median, median - at(0.125));
    let skew = if up + down > 0.0 { (up - down) / (up + down) } else { 0.0 };
    let chance = 2.0 / (sorted.len() as f64).sqrt();
    let size = if sd(sorted) > 0.0 { libm::log(spread).abs() } else { 0.0 };
    [median.abs() - 1.0, size - libm::log(2.5), skew.abs() - chance.max(0.15)]
        .map(|excess| (excess.max(0.0) * 1e6).round() / 1e6)
}
