//! Finds where a trace bends down by more than its noise can, at any scale. A bend is a point's
//! height above the mean of two flanks. Each level of the search smooths the trace and halves its
//! points. Positions and widths count the points of the original trace.

use crate::math::simd::dot;
use crate::math::stats::{mean, median, quantile, range};

/// How far the flanks are from the middle, in the points of a level.
const FLANK_DISTANCES: [usize; 2] = [2, 3];
/// The binomial filter that is applied before the points are halved.
const SMOOTHER: [f64; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
/// A level with fewer points is the last.
const LEAST_POINTS: usize = 16;
/// Noise is estimated from so many points.
pub const SAMPLE: usize = 4_000;
/// The 40th, 50th and 80th percentiles of the size of a standard normal value.
const SIZE_AT_40: f64 = 0.5244;
pub const SIZE_AT_50: f64 = 0.6745;
const SIZE_AT_80: f64 = 1.28;
/// The largest of n normal values is about the root of 2 log n. A bump exceeds that by this margin.
const MARGIN: f64 = 0.9;
/// A bump of this multiple of that limit stands, however noisy its surroundings are.
const BEYOND_DOUBT: f64 = 4.0;
/// A bump is part of the baseline if it is so many times as wide as the usual one, and as wide as
/// the trace divided by the second.
const BASELINE_WIDTHS: f64 = 12.0;
const BASELINE_PARTS: usize = 50;

/// A place where the trace bends down.
#[derive(Clone, Copy)]
pub struct Bump {
    pub at: usize,
    /// About its width at half height.
    pub width: usize,
    /// In standard errors.
    pub strength: f64,
    /// The white noise that would bend as much as the trace's does at its scale.
    pub noise: f64,
}

/// The standard deviation of white noise, from third differences. Rounding counts as noise.
pub fn noise(y: &[f64]) -> f64 {
    /// The weights of a third difference, and the sum of their squares.
    const THIRD_DIFFERENCE: [f64; 4] = [1.0, -3.0, 3.0, -1.0];
    const VARIANCE_GAIN: f64 = 20.0;
    /// A trace is coarse if its noise is under so many of its smallest steps. The noise is then at
    /// least a multiple of the differences' root mean square, with each clipped at so many steps.
    const COARSE_STEPS: f64 = 3.0;
    const COARSE_MARGIN: f64 = 1.3;
    const CLIP_STEPS: f64 = 8.0;
    /// In a trace of fewer points the differences are mostly the peaks', so they are divided by
    /// this.
    const SHORT_TRACE: usize = 25;
    const SHORT_DISCOUNT: f64 = 20.0;
    /// Differences below this share of the values come from the arithmetic.
    const PRECISION: f64 = 1e-9;

    let windows = y.windows(4).step_by(y.len().div_ceil(SAMPLE));
    let mut sizes: Vec<f64> = windows.map(|four| dot(four, &THIRD_DIFFERENCE).abs()).collect();
    let (low, high) = range(&y[..y.len().min(SAMPLE)]);
    let nonzero = sizes.iter().copied().filter(|&size| size > PRECISION * (high - low));
    let step = nonzero.fold(f64::INFINITY, f64::min);
    let squares: Vec<f64> = sizes.iter().map(|size| size.min(CLIP_STEPS * step).powi(2)).collect();

    let mut spread = median(&sizes) / SIZE_AT_50;
    if spread == 0.0 {
        spread = quantile(&mut sizes, 0.8) / SIZE_AT_80;
    }
    // Counts, or a coarse sensor, may seldom leave one value. Their rare steps are noise too.
    if COARSE_STEPS * step > spread {
        spread = spread.max(COARSE_MARGIN * mean(&squares).sqrt());
    }
    if y.len() < SHORT_TRACE {
        spread /= SHORT_DISCOUNT;
    }
    (spread / VARIANCE_GAIN.sqrt()).max(PRECISION * high.abs().max(low.abs())).max(1e-150)
}

fn halved(y: &[f64]) -> Vec<f64> {
    y.windows(5)
        .step_by(2)
        .map(|five| five.iter().zip(SMOOTHER).map(|(value, weight)| value * weight).sum())
        .collect()
}

/// The standard deviation of a bend at a `level`, in white noise of 1.
fn white_noise_gain(level: usize, flank: usize) -> f64 {
    /// Beyond this level, each one is taken to halve the variance.
    const EXACT_LEVELS: usize = 6;
    let mut weights = vec![0.0; 2 * flank + 1];
    (weights[0], weights[flank], weights[2 * flank]) = (-0.5, 1.0, -0.5);
    for _ in 0..level.min(EXACT_LEVELS) {
        let mut finer = vec![0.0; 2 * weights.len() + 3];
        for (i, weight) in weights.iter().enumerate() {
            (0..SMOOTHER.len()).for_each(|k| finer[2 * i + k] += weight * SMOOTHER[k]);
        }
        weights = finer;
    }
    (dot(&weights, &weights) / f64::from(1 << level.saturating_sub(EXACT_LEVELS))).sqrt()
}

/// Whether the trace falls clearly below both bumps between them.
fn has_valley(y: &[f64], a: &Bump, b: &Bump) -> bool {
    /// The least depth of a valley, in standard errors of the smoothed trace.
    const DEPTH: f64 = 4.5;
    let noise = a.noise.max(b.noise);
    // The smoothing is narrow beside both the bumps and the distance between them.
    let half = (a.width.min(b.width) / 3).max((b.at - a.at) / 12);
    let level = |at: usize| mean(&y[at.saturating_sub(half)..y.len().min(at + half + 1)]);
    let lowest = (a.at..b.at).step_by(half.max(1)).map(level).fold(f64::INFINITY, f64::min);
    level(a.at).min(level(b.at)) - lowest
        > DEPTH * noise / ((2 * half + 1) as f64).sqrt() + 1e-6 * noise
}

/// Adds `coarser` bumps, all of one width, to the `finer` ones. One that covers some takes their
/// place if they are one peak and it shows that better.
fn merged(y: &[f64], finer: Vec<Bump>, coarser: Vec<Bump>) -> Vec<Bump> {
    /// A bump covers those within this percentage of its width.
    const COVER_PERCENT: usize = 80;
    /// It replaces a single one only if it is at most so many times as wide.
    const MOST_WIDENING: usize = 3;
    let (mut kept, mut rest): (Vec<Bump>, &[Bump]) = (Vec::new(), &finer);
    for bump in coarser {
        let cover = COVER_PERCENT * bump.width / 100;
        let first = rest.partition_point(|other| other.at + cover < bump.at);
        let count = rest[first..].partition_point(|other| other.at <= bump.at + cover);
        let covered = &rest[first..first + count];
        kept.extend(&rest[..first]);
        rest = &rest[first + count..];
        let replaces = match covered {
            [] => {
                kept.last().is_none_or(|last| last.at + last.width.max(cover) < bump.at)
                    && rest.first().is_none_or(|next| bump.at + next.width < next.at)
            }
            [only] => bump.strength > only.strength && bump.width <= MOST_WIDENING * only.width,
            _ => !covered.windows(2).any(|pair| has_valley(y, &pair[0], &pair[1])),
        };
        if replaces { kept.push(bump) } else { kept.extend(covered) }
    }
    [&kept, rest].concat()
}

/// Whether a bend of this `width` at the point `at` touches none of the `bumps`.
fn is_clear_of(bumps: &[Bump], at: usize, width: usize) -> bool {
    let next = bumps.partition_point(|bump| bump.at < at);
    let neighbours = &bumps[next.saturating_sub(1)..bumps.len().min(next + 1)];
    neighbours.iter().all(|bump| bump.at.abs_diff(at) > 2 * bump.width + width)
}

/// Whether the `sizes` of bends are too much alike for noise, as in a train of peaks.
pub fn are_alike(sizes: &mut [f64]) -> bool {
    /// The 90th percentile over the 40th: for normal noise, and the most that counts as alike.
    const NORMAL_RATIO: f64 = 3.137;
    const MOST_RATIO: f64 = 2.5;
    /// The ratio's logarithm may fall by chance by this, over the root of the number of bends.
    const CHANCE: f64 = 3.3;
    let least_of_noise = NORMAL_RATIO * libm::exp(-CHANCE / (sizes.len() as f64).sqrt());
    quantile(sizes, 0.9) < least_of_noise.min(MOST_RATIO) * quantile(sizes, 0.4)
}

/// The factor by which the noise around the point `at` clearly exceeds the `usual` one, or else 1.
fn local_noise_factor(y: &[f64], at: usize, usual: f64) -> f64 {
    /// The noise within so many points counts if it is so many times the usual. It then gets a
    /// margin.
    const RADIUS: usize = 120;
    const CLEARLY_MORE: f64 = 1.35;
    const LOCAL_MARGIN: f64 = 1.15;
    let ratio = noise(&y[at.saturating_sub(RADIUS)..y.len().min(at + RADIUS)]) / usual;
    if ratio > CLEARLY_MORE { LOCAL_MARGIN * ratio } else { 1.0 }
}

/// The bends of one width: a `trace` that was halved `level` times, and the distance to the flanks.
struct Scale<'a> {
    trace: &'a [f64],
    level: usize,
    flank: usize,
}

impl Scale<'_> {
    fn width(&self) -> usize {
        self.flank << self.level
    }

    /// The point of the original trace that the point `i` is centred on.
    fn position(&self, i: usize) -> usize {
        ((i + 2) << self.level) - 2
    }

    /// The points that have both flanks.
    fn inner(&self) -> std::ops::Range<usize> {
        self.flank..self.trace.len() - self.flank
    }

    fn bend(&self, i: usize) -> f64 {
        self.trace[i] - (self.trace[i - self.flank] + self.trace[i + self.flank]) / 2.0
    }

    /// Autocorrelated noise bends more than white noise, by a factor that grows with each level.
    /// This updates the `factor` of the level before, from the smaller bends between the `bumps` so
    /// far.
    fn inflation(&self, factor: f64, white_sd: f64, bumps: &[Bump]) -> f64 {
        /// The estimate is uncertain by this share, over the root of the number of bends.
        const UNCERTAINTY: f64 = 2.5;
        /// Only the first levels can show autocorrelation, by an excess that rises with each.
        const FINE_LEVELS: usize = 3;
        const LEAST_FACTOR: f64 = 1.1;
        const PER_LEVEL: f64 = 0.1;
        /// A random walk doubles the factor with each level, and noise does little more.
        const MOST_GROWTH: f64 = 2.2;
        let sample: Vec<usize> =
            self.inner().step_by(self.inner().len().div_ceil(SAMPLE)).collect();
        let is_clear = |&i: &usize| is_clear_of(bumps, self.position(i), self.width());
        let clear: Vec<usize> = sample.iter().copied().filter(is_clear).collect();
        // If bumps cover three quarters of the trace, the rest is too little to go by.
        let sample = if 4 * clear.len() > sample.len() { clear } else { sample };
        let mut sizes: Vec<f64> = sample.into_iter().map(|i| self.bend(i).abs()).collect();
        let estimate = quantile(&mut sizes, 0.4) / SIZE_AT_40 / white_sd;
        let margin = 1.0 + UNCERTAINTY / (sizes.len() as f64).sqrt();
        let shows_autocorrelation = self.level < FINE_LEVELS
            && estimate > (LEAST_FACTOR + PER_LEVEL * self.level as f64) * margin;
        if (shows_autocorrelation || factor > 1.0) && !are_alike(&mut sizes) {
            let most_growth = if self.level == 0 { 2.0 * MOST_GROWTH } else { MOST_GROWTH };
            (estimate * margin).clamp(factor, most_growth * factor)
        } else {
            factor
        }
    }

    /// The points whose bend is above `least`, and is the first of the largest between its flanks.
    fn maxima(&self, least: f64) -> Vec<(usize, f64)> {
        let (flank, mut maxima) = (self.flank, Vec::new());
        let is_largest = |i: usize, size: f64| {
            let mut others = (i - flank + 1..i + flank).filter(|j| self.inner().contains(j));
            others.all(|j| self.bend(j) < size || (j >= i && self.bend(j) == size))
        };
        // These are the bends without a check of the bounds at each point.
        let flanks = self.trace.iter().zip(&self.trace[2 * flank..]);
        for (k, ((left, right), middle)) in flanks.zip(&self.trace[flank..]).enumerate() {
            let size = middle - (left + right) / 2.0;
            if size > least && is_largest(k + flank, size) {
                maxima.push((k + flank, size));
            }
        }
        maxima
    }
}

/// The bumps of a trace whose noise is even.
pub fn search(y: &[f64], noise_sd: f64) -> Vec<Bump> {
    let limit = (2.0 * libm::log(y.len() as f64)).sqrt() + MARGIN;
    let (mut bumps, mut coarse, mut inflations) = (Vec::new(), Vec::new(), [1.0; 2]);
    for level in 0.. {
        let trace = if level == 0 { y } else { &coarse[..] };
        for (flank, inflation) in FLANK_DISTANCES.into_iter().zip(&mut inflations) {
            let scale = Scale { trace, level, flank };
            if 2 * flank + 3 > trace.len() || scale.width() > y.len() / 3 + 1 {
                continue;
            }
            let white_sd = noise_sd * white_noise_gain(level, flank);
            *inflation = scale.inflation(*inflation, white_sd, &bumps);
            let error = white_sd * *inflation;
            let bump = |(i, size): (usize, f64)| Bump {
                at: scale.position(i),
                width: scale.width(),
                strength: size / error,
                noise: noise_sd * *inflation,
            };
            bumps = merged(y, bumps, scale.maxima(limit * error).into_iter().map(bump).collect());
        }
        if trace.len() < LEAST_POINTS {
            break;
        }
        coarse = halved(trace);
    }
    bumps.retain(|bump| {
        bump.strength > BEYOND_DOUBT * limit
            || bump.strength > limit * local_noise_factor(y, bump.at, noise_sd)
    });
    let usual_width = median(&bumps.iter().map(|bump| bump.width as f64).collect::<Vec<_>>());
    bumps.retain(|bump| {
        bump.width as f64 <= BASELINE_WIDTHS * usual_width || bump.width < y.len() / BASELINE_PARTS
    });
    bumps
}
