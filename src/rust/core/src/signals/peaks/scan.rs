//! Where a trace bends down by more than its noise can, at any scale. Places and sizes count points.

use crate::math::simd::dot;
use crate::math::stats::{mean, median, quantile, range, thinned};

/// How far the flanks are from the middle, in the points of a level. Each level has half as many.
const REACHES: [usize; 2] = [2, 3];
const SMOOTHER: [f64; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
const SAMPLE: usize = 4_000;
/// The 90% quantile of the size of normal noise, over the 40% one.
const NORMAL_RATIO: f64 = 3.137;

#[derive(Clone, Copy)]
pub struct Bump {
    pub at: usize,
    /// About its width at half height.
    pub reach: usize,
    /// In standard errors.
    pub strength: f64,
    /// The white noise that would bend as much as the trace's does at its scale.
    noise: f64,
}

/// The standard deviation of white noise, from third differences. Rounding counts as noise.
pub fn noise(y: &[f64]) -> f64 {
    let differences = y
        .windows(4)
        .step_by(y.len().div_ceil(SAMPLE))
        .map(|own| dot(own, &[1.0, -3.0, 3.0, -1.0]).abs());
    let (mut sizes, (low, high)): (Vec<f64>, _) =
        (differences.collect(), range(&y[..y.len().min(SAMPLE)]));
    // Counts, or a coarse sensor, may seldom leave one value. Their rare steps are noise too.
    let step = sizes
        .iter()
        .copied()
        .filter(|&own| own > 1e-9 * (high - low))
        .fold(f64::INFINITY, f64::min);
    let of_steps =
        mean(&sizes.iter().map(|own| own.min(8.0 * step).powi(2)).collect::<Vec<_>>()).sqrt();
    let rounded = quantile(&mut sizes, 0.8) / 1.28;
    let usual = Some(median(&sizes) / 0.6745).filter(|&own| own > 0.0).unwrap_or(rounded);
    let usual = if 3.0 * step > usual { usual.max(1.3 * of_steps) } else { usual };
    // A few points that zigzag show no noise.
    let usual = if y.len() < 25 { usual / 20.0 } else { usual };
    (usual / 20_f64.sqrt()).max(1e-9 * high.abs().max(low.abs())).max(1e-150)
}

fn halved(y: &[f64]) -> Vec<f64> {
    y.windows(5)
        .step_by(2)
        .map(|own| own.iter().zip(SMOOTHER).map(|(value, weight)| value * weight).sum())
        .collect()
}

/// The standard deviation of a bend at a `level`, in white noise of 1.
fn white_gain(level: usize, reach: usize) -> f64 {
    let spread = |weights: Vec<f64>| {
        let mut finer = vec![0.0; 2 * weights.len() + 3];
        (0..5 * weights.len())
            .for_each(|k| finer[2 * (k / 5) + k % 5] += weights[k / 5] * SMOOTHER[k % 5]);
        finer
    };
    let bend = (0..=2 * reach)
        .map(|k| {
            if k == reach {
                1.0
            } else if k % reach == 0 {
                -0.5
            } else {
                0.0
            }
        })
        .collect();
    let weights = (0..level.min(6)).fold(bend, |own, _| spread(own));
    (dot(&weights, &weights) / f64::from(1 << level.saturating_sub(6))).sqrt()
}

/// Whether the trace falls clearly below both bumps between them.
fn has_valley(y: &[f64], a: &Bump, b: &Bump) -> bool {
    let noise = a.noise.max(b.noise);
    let half = (a.reach.min(b.reach) / 3).max((b.at - a.at) / 12);
    let level = |at: usize| mean(&y[at.saturating_sub(half)..y.len().min(at + half + 1)]);
    let lowest = (a.at..b.at).step_by(half.max(1)).map(level).fold(f64::INFINITY, f64::min);
    level(a.at).min(level(b.at)) - lowest
        > 4.5 * noise / ((2 * half + 1) as f64).sqrt() + 1e-6 * noise
}

/// Adds `new` bumps, all of one reach, to the finer ones that were `found`. One that covers some
/// takes their place if they are one peak and it shows that better.
fn merged(y: &[f64], found: Vec<Bump>, new: Vec<Bump>) -> Vec<Bump> {
    let (mut all, mut rest) = (Vec::new(), &found[..]);
    for bump in new {
        let near = 4 * bump.reach / 5;
        let (before, after) = rest.split_at(rest.partition_point(|own| own.at + near < bump.at));
        let covered;
        (covered, rest) = after.split_at(after.partition_point(|own| own.at <= bump.at + near));
        all.extend(before);
        let replaces = match covered {
            [] => {
                all.last().is_none_or(|own: &Bump| own.at + own.reach.max(near) < bump.at)
                    && rest.first().is_none_or(|own| bump.at + own.reach < own.at)
            }
            [one] => bump.strength > one.strength && bump.reach <= 3 * one.reach,
            _ => !covered.windows(2).any(|pair| has_valley(y, &pair[0], &pair[1])),
        };
        all.extend(if replaces { std::slice::from_ref(&bump) } else { covered });
    }
    [&all, rest].concat()
}

/// Whether a bend at the point `at`, of this `reach`, touches none of the bumps that were `found`.
fn is_clear(found: &[Bump], at: usize, reach: usize) -> bool {
    let next = found.partition_point(|own| own.at < at);
    let near = &found[next.saturating_sub(1)..found.len().min(next + 1)];
    near.iter().all(|own| own.at.abs_diff(at) > 2 * own.reach + reach)
}

/// The noise of counts grows with their level, and Anscombe's root makes it even.
pub fn bumps_of(y: &[f64], own_noise: f64) -> Vec<Bump> {
    let level = median(&thinned(y, SAMPLE)).max(0.3);
    let are_counts = (0.1 * level..3.0 * level).contains(&own_noise.powi(2))
        && y.iter().all(|own| *own >= 0.0 && own.fract() == 0.0);
    if !are_counts {
        return bumps(y, own_noise);
    }
    let roots: Vec<f64> = y.iter().map(|own| 2.0 * (own + 0.375).sqrt()).collect();
    bumps(&roots, noise(&roots).max((own_noise / level.sqrt()).min(1.0)))
}

/// Whether the `sizes` of bends are too much alike for noise, as in a train of peaks.
fn are_alike(sizes: &mut [f64]) -> bool {
    let most = NORMAL_RATIO * libm::exp(-3.3 / (sizes.len() as f64).sqrt());
    quantile(sizes, 0.9) < most.min(2.5) * quantile(sizes, 0.4)
}

/// By how much the noise around the point `at` clearly exceeds the `usual` one, or else 1.
fn local_loudness(y: &[f64], at: usize, usual: f64) -> f64 {
    let ratio = noise(&y[at.saturating_sub(120)..y.len().min(at + 120)]) / usual;
    if ratio > 1.35 { 1.15 * ratio } else { 1.0 }
}

fn bumps(y: &[f64], noise: f64) -> Vec<Bump> {
    let limit = (2.0 * libm::log(y.len() as f64)).sqrt() + 0.9;
    let (mut found, mut coarse, mut colour) = (Vec::new(), Vec::new(), [1.0_f64; 2]);
    for level in 0.. {
        let trace = if level == 0 { y } else { &coarse[..] };
        for (k, reach) in REACHES
            .into_iter()
            .enumerate()
            .filter(|own| 2 * own.1 + 3 <= trace.len() && own.1 << level <= y.len() / 3 + 1)
        {
            let bend = |i: usize| trace[i] - (trace[i - reach] + trace[i + reach]) / 2.0;
            let (inner, white) = (reach..trace.len() - reach, noise * white_gain(level, reach));
            let place = |i: usize| ((i + 2) << level) - 2;
            // Noise that wanders bends more at each level, but at most twice as much. The quietest
            // bends between the peaks show that.
            let sample: Vec<usize> = inner.clone().step_by(inner.len().div_ceil(SAMPLE)).collect();
            let clear: Vec<usize> = sample
                .iter()
                .copied()
                .filter(|&i| is_clear(&found, place(i), reach << level))
                .collect();
            let sample = if 4 * clear.len() > sample.len() { clear } else { sample };
            let mut sizes: Vec<f64> = sample.into_iter().map(|i| bend(i).abs()).collect();
            let seen = quantile(&mut sizes, 0.4) / 0.5244 / white;
            let doubt = 1.0 + 2.5 / (sizes.len() as f64).sqrt();
            let wanders =
                (seen > (1.1 + 0.1 * level as f64) * doubt && level < 3) || colour[k] > 1.0;
            if wanders && !are_alike(&mut sizes) {
                colour[k] = (seen * doubt)
                    .clamp(colour[k], 2.2 * colour[k] * if level == 0 { 2.0 } else { 1.0 });
            }
            let (error, mut new) = (white * colour[k], Vec::new());
            for (i, own) in trace.windows(2 * reach + 1).enumerate() {
                let (i, size) = (i + reach, own[reach] - (own[0] + own[2 * reach]) / 2.0);
                if size > limit * error
                    && (i - reach + 1..i + reach)
                        .filter(|j| inner.contains(j))
                        .all(|j| bend(j) < size || (j >= i && bend(j) == size))
                {
                    new.push(Bump {
                        at: place(i),
                        reach: reach << level,
                        strength: size / error,
                        noise: noise * colour[k],
                    });
                }
            }
            found = merged(y, found, new);
        }
        if trace.len() < 16 {
            break;
        }
        coarse = halved(trace);
    }
    found.retain(|own| {
        own.strength > 4.0 * limit || own.strength > limit * local_loudness(y, own.at, noise)
    });
    // Among narrow peaks, a very broad one is the baseline.
    let usual = median(&found.iter().map(|own| own.reach as f64).collect::<Vec<_>>());
    found.retain(|own| own.reach as f64 <= 12.0 * usual || own.reach < y.len() / 50);
    found
}
