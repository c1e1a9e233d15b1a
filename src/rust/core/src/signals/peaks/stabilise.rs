//! Noise that grows with the level, as that of counts does, would break a high peak into many. The
//! search runs on a transform of the trace whose noise is even.

use super::scan::{SAMPLE, SIZE_AT_50, noise};
use crate::math::simd::dot;
use crate::math::stats::{mean, median, quantile, thinned};

/// A sixth difference leaves next to nothing of a smooth peak. The sum of its squared weights
/// follows.
const SIXTH_DIFFERENCE: [f64; 7] = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];
const VARIANCE_GAIN: f64 = 924.0;
/// Anscombe's transform adds this to a count.
const ANSCOMBE: f64 = 3.0 / 8.0;
/// A point is high so many times the noise above the baseline, and above this share of the highest.
const HIGH_NOISES: f64 = 8.0;
const HIGH_SHARE: f64 = 0.02;
/// It takes so many high points, whose noise is so many times the baseline's, to show that it
/// grows.
const LEAST_HIGH_POINTS: usize = 20;
const CLEAR_GROWTH: f64 = 1.6;
/// Of white noise, a third difference shows at most so many times as much as a sixth.
const WHITE: f64 = 1.5;
/// The estimated growth gets this margin.
const MARGIN: f64 = 1.2;

/// A point's height above the baseline, and an estimate of its noise.
type Point = (f64, f64);

/// The transformed trace and its noise, or `None` if that of `y` is even.
pub fn transformed(y: &[f64], noise_sd: f64) -> Option<(Vec<f64>, f64)> {
    if let Some(roots) = of_plain_counts(y, noise_sd) {
        return Some(roots);
    }
    let windows: Vec<&[f64]> = y.windows(7).step_by(y.len().div_ceil(SAMPLE)).collect();
    let levels: Vec<f64> = windows.iter().map(|window| mean(window)).collect();
    let (base, top) = (quantile(&mut levels.clone(), 0.25), quantile(&mut levels.clone(), 1.0));
    let least = base + (HIGH_NOISES * noise_sd).max(HIGH_SHARE * (top - base));
    let high: Vec<(&[f64], f64)> =
        windows.into_iter().zip(levels).filter(|pair| pair.1 > least).collect();
    let size =
        |window: &[f64]| dot(window, &SIXTH_DIFFERENCE).abs() / VARIANCE_GAIN.sqrt() / SIZE_AT_50;
    let points: Vec<Point> =
        high.iter().map(|(window, level)| (level - base, size(window))).collect();
    let high_noise = median(&points.iter().map(|point| point.1).collect::<Vec<_>>());
    let by_thirds: Vec<f64> = (high.iter())
        .map(|(window, _)| {
            dot(&window[2..6], &[1.0, -3.0, 3.0, -1.0]).abs() / 20_f64.sqrt() / SIZE_AT_50
        })
        .collect();
    if points.len() < LEAST_HIGH_POINTS
        || high_noise < CLEAR_GROWTH * noise_sd
        || median(&by_thirds) > WHITE * high_noise
    {
        return None;
    }
    // The noise grows like the root of the height, as that of counts in any unit, or like the
    // height.
    let [(root_rate, root_misfit), (rate, misfit)] = [0.5, 1.0].map(|power| growth(&points, power));
    let stable = |height: f64| {
        if root_misfit <= misfit {
            let quantum = root_rate * root_rate;
            let floor = (noise_sd * noise_sd / quantum).max(ANSCOMBE * quantum);
            let above = 2.0 * ((height.max(0.0) + floor).sqrt() - floor.sqrt());
            (above + height.min(0.0) / floor.sqrt()) / root_rate
        } else {
            libm::asinh(rate * height / noise_sd.max(HIGH_SHARE * HIGH_SHARE * high_noise)) / rate
        }
    };
    let stabilised: Vec<f64> = y.iter().map(|value| stable(value - base)).collect();
    let noise_sd = noise(&stabilised).max(1.0);
    Some((stabilised, noise_sd))
}

/// The noise for each height to a `power`, and how much that differs between the lower and the
/// upper half of the `points`.
fn growth(points: &[Point], power: f64) -> (f64, f64) {
    let middle = median(&points.iter().map(|point| point.0).collect::<Vec<_>>());
    let rate = |wanted: &dyn Fn(f64) -> bool| {
        let chosen = points.iter().filter(|point| wanted(point.0));
        median(&chosen.map(|(height, size)| size / libm::pow(*height, power)).collect::<Vec<_>>())
    };
    let halves = [rate(&|height| height <= middle), rate(&|height| height >= middle)];
    (MARGIN * rate(&|_| true), libm::log(halves[0] / halves[1]).abs())
}

/// Whole numbers whose variance is near their level get Anscombe's transform.
fn of_plain_counts(y: &[f64], noise_sd: f64) -> Option<(Vec<f64>, f64)> {
    /// Counts have a variance within these multiples of their level, which counts as at least the
    /// third.
    const LEAST_DISPERSION: f64 = 0.1;
    const MOST_DISPERSION: f64 = 3.0;
    const LEAST_LEVEL: f64 = 0.3;
    let level = median(&thinned(y, SAMPLE)).max(LEAST_LEVEL);
    let are_counts = (LEAST_DISPERSION * level..MOST_DISPERSION * level)
        .contains(&noise_sd.powi(2))
        && y.iter().all(|value| *value >= 0.0 && value.fract() == 0.0);
    are_counts.then(|| {
        let roots: Vec<f64> = y.iter().map(|count| 2.0 * (count + ANSCOMBE).sqrt()).collect();
        let noise_sd = noise(&roots).max((noise_sd / level.sqrt()).min(1.0));
        (roots, noise_sd)
    })
}
