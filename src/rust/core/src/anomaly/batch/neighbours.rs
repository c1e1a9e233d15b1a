//! Good batches differ, with their raw material or the state of the plant, and a fault may be
//! smaller than that. So a batch is compared with those of the reference that have run most like
//! it.

use super::path::{NormalPath, smoothed};
use crate::math::matrix::Matrix;
use crate::math::simd::blocks_of;
use crate::math::stats::median;
use std::cmp::Ordering;

pub const LEAST_BATCHES: usize = 8;
/// A batch has so many neighbours, but at most one in so many of the reference.
const NEIGHBOURS: usize = 5;
const ONE_IN: usize = 3;

/// A tag's deviations are watched as they are, as a moving mean, as their mean since the start, by
/// the moving mean of their jumps, and by their change within the phase, which is a quick moving
/// mean less a slow one. The moving mean is also watched alone, without neighbours, which could
/// take after a fault.
pub const CHANNELS: usize = 6;
pub const RAW: usize = 0;
pub const RECENT: usize = 1;
pub const OVERALL: usize = 2;
pub const JUMPS: usize = 3;
pub const CHANGE: usize = 4;
pub const ALONE: usize = 5;
/// The weight of a new value in those moving means.
const RECENT_WEIGHT: f64 = 0.2;
const JUMP_WEIGHT: f64 = 0.05;
const SLOW_WEIGHT: f64 = 0.03;
/// The filters of a batch whose start is missing are compared once they have had so many values.
const SETTLING: f64 = 10.0;

/// The variances of the residuals are smoothed as [`smoothed`] does with these.
const HALF_WINDOW: usize = 4;
const OF_MEDIAN: f64 = 0.3;
/// The share of the noise of rounding that is left in each channel.
const NOISE_LEFT: [f64; CHANNELS] = [1.0, 0.3, 0.3, 0.3, 0.3, 0.3];
/// A residual's standard deviation is at least this share of that between all batches.
const LEAST_SCALE: f64 = 0.01;
/// The median square of a standard normal value.
const MEDIAN_SQUARE: f64 = 0.455;
/// So many factors of a distance are multiplied at once, in so many products side by side.
const FACTORS: usize = 32;
const LANES: usize = 4;

/// The channels of one batch.
struct Filters {
    /// Channel by channel, a value for each tag.
    values: Vec<f64>,
    counts: Vec<f64>,
    phase: usize,
    /// For each tag, its number of values in that phase, and their quick and slow means.
    in_phase: Vec<[f64; 3]>,
}

impl Filters {
    fn new(tags: usize) -> Filters {
        Filters {
            values: vec![0.0; CHANNELS * tags],
            counts: vec![0.0; tags],
            phase: 0,
            in_phase: vec![[0.0; 3]; tags],
        }
    }

    /// A tag without a deviation stays as it was.
    fn advance(&mut self, deviations: &[f64], phase: usize) {
        let tags = self.counts.len();
        if std::mem::replace(&mut self.phase, phase) != phase {
            self.in_phase.fill([0.0; 3]);
        }
        for (tag, &deviation) in deviations.iter().enumerate().filter(|(_, value)| !value.is_nan())
        {
            let jump = if self.counts[tag] > 0.0 {
                (deviation - self.values[RAW * tags + tag]).abs()
            } else {
                0.0
            };
            self.counts[tag] += 1.0;
            let mut weights = [(1.0, deviation); CHANNELS];
            weights[RECENT].0 = RECENT_WEIGHT;
            weights[ALONE].0 = RECENT_WEIGHT;
            weights[OVERALL].0 = 1.0 / self.counts[tag];
            weights[JUMPS] = (JUMP_WEIGHT, jump);
            let [count, quick, slow] = &mut self.in_phase[tag];
            *count += 1.0;
            *quick += RECENT_WEIGHT.max(1.0 / *count) * (deviation - *quick);
            *slow += SLOW_WEIGHT.max(1.0 / *count) * (deviation - *slow);
            weights[CHANGE].1 = *quick - *slow;
            for (channel, (weight, new)) in weights.into_iter().enumerate() {
                let value = &mut self.values[channel * tags + tag];
                *value += weight * (new - *value);
            }
        }
    }
}

pub struct Neighbours {
    /// For each batch of the reference, its channels position by position.
    channels: Vec<Vec<f64>>,
    /// The [`RECENT`] channel by position, batch and tag, which is the order in which it is read.
    recent: Vec<f64>,
    /// The phase of each position.
    phases: Vec<usize>,
    tags: usize,
}

pub struct Residuals {
    /// By row, channel and tag. They are NaN where the tag has no deviation.
    pub cells: Vec<f64>,
    /// By row and tag, the mean deviation of the neighbours.
    pub expected: Vec<f64>,
}

impl Neighbours {
    /// `deviations` has a column for each batch, with the `tags` of one position after another.
    pub fn new(deviations: &Matrix, path: &NormalPath) -> Neighbours {
        let (tags, phases) = (path.resolutions.len(), path.phases());
        let filtered = |deviations: &[f64]| {
            let (mut filters, mut channels) =
                (Filters::new(tags), Vec::with_capacity(CHANNELS * deviations.len()));
            for (at_position, &phase) in deviations.chunks(tags).zip(&phases) {
                filters.advance(at_position, phase);
                channels.extend(&filters.values);
            }
            channels
        };
        let channels: Vec<Vec<f64>> = deviations.columns().map(filtered).collect();
        let mut recent = Vec::with_capacity(deviations.data().len());
        for position in 0..deviations.rows() / tags {
            let first = (position * CHANNELS + RECENT) * tags;
            channels.iter().for_each(|of_batch| recent.extend(&of_batch[first..first + tags]));
        }
        Neighbours { channels, recent, phases, tags }
    }

    /// A batch's `deviations`, filtered and less those of its neighbours. A batch of the reference
    /// gives its `own` number, so that it is not its own neighbour.
    pub fn residuals(
        &self,
        deviations: &[f64],
        aligned: &[usize],
        ages: &[f64],
        own: Option<usize>,
    ) -> Residuals {
        let (tags, width) = (self.tags, CHANNELS * self.tags);
        let count = NEIGHBOURS.min(self.channels.len() / ONE_IN);
        let mut distances = vec![Distance { power: 0, fraction: 1.0 }; self.channels.len()];
        let mut others: Vec<usize> =
            (0..distances.len()).filter(|&batch| Some(batch) != own).collect();
        let (mut filters, mut nearby) = (Filters::new(tags), vec![0.0; width]);
        let mut residuals = Residuals { cells: Vec::new(), expected: Vec::new() };
        for ((row, &position), age) in deviations.chunks(tags).zip(aligned).zip(ages) {
            filters.advance(row, self.phases[position]);
            let recent = &filters.values[RECENT * tags..][..tags];
            let theirs = self.recent[position * distances.len() * tags..].chunks(tags);
            distances
                .iter_mut()
                .zip(theirs)
                .for_each(|(distance, theirs)| distance.grow(recent, theirs));
            // The order changes little from row to row, which makes this sort quick.
            others.sort_by(|&a, &b| {
                distances[a].partial_cmp(&distances[b]).unwrap_or(Ordering::Equal)
            });
            nearby.fill(0.0);
            for &batch in &others[..count] {
                let theirs = &self.channels[batch][position * width..][..ALONE * tags];
                nearby
                    .iter_mut()
                    .zip(theirs)
                    .for_each(|(mean, value)| *mean += value / count as f64);
            }
            residuals.expected.extend(&nearby[RAW * tags..][..tags]);
            residuals.cells.extend((0..width).map(|k| {
                let (channel, tag) = (k / tags, k % tags);
                let (seen, all) = (filters.counts[tag], age + 1.0);
                let trust = match channel {
                    _ if row[tag].is_nan() => f64::NAN,
                    RAW => 1.0,
                    _ if seen < SETTLING.min(all / 2.0) => f64::NAN,
                    RECENT | CHANGE | ALONE => 1.0,
                    // These remember so long that the rows which are missing matter.
                    _ => (seen / all).min(1.0).sqrt(),
                };
                trust * (filters.values[k] - nearby[k])
            }));
        }
        residuals
    }
}

/// The product of 1 + difference² over all tags and rows so far, in which one faulty tag does not
/// decide. It is a `fraction` times a `power` of two, which cannot overflow and needs no logarithm.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Distance {
    power: i64,
    fraction: f64,
}

impl Distance {
    fn grow(&mut self, ours: &[f64], theirs: &[f64]) {
        for (ours, theirs) in ours.chunks(FACTORS).zip(theirs.chunks(FACTORS)) {
            let factor = |(a, b): (&f64, &f64)| 1.0 + (a - b) * (a - b);
            let ((ours, our_rest), (theirs, their_rest)) =
                (blocks_of::<LANES>(ours), blocks_of::<LANES>(theirs));
            let mut products = [1.0; LANES];
            for (ours, theirs) in ours.iter().zip(theirs) {
                (0..LANES).for_each(|k| products[k] *= factor((&ours[k], &theirs[k])));
            }
            let rest = our_rest.iter().zip(their_rest).map(factor);
            let (fraction, power) =
                libm::frexp(self.fraction * rest.chain(products).product::<f64>());
            *self = Distance { power: self.power + i64::from(power), fraction };
        }
    }
}

/// By position, channel and tag, the least variance of a residual.
pub fn least_variances(path: &NormalPath) -> Vec<f64> {
    let at_position = |sds: &[f64]| {
        let least = |left: f64| {
            let of_tag = move |(step, sd): (&f64, &f64)| {
                (left * step / sd).powi(2) / 12.0 + LEAST_SCALE * LEAST_SCALE
            };
            path.resolutions.iter().zip(sds).map(of_tag)
        };
        NOISE_LEFT.into_iter().flat_map(least).collect::<Vec<f64>>()
    };
    path.sds.columns().flat_map(at_position).collect()
}

/// The standard deviations of the residuals, from the `squares` of those of some batches. All have
/// `width` cells for each position.
pub fn scales<'s>(
    squares: impl Iterator<Item = &'s [f64]>,
    floors: &[f64],
    width: usize,
    robust: bool,
) -> Vec<f64> {
    let variances: Vec<f64> = if robust {
        let squares: Vec<&[f64]> = squares.collect();
        let usual = |cell: usize| {
            let known: Vec<f64> =
                squares.iter().map(|of_batch| of_batch[cell]).filter(|v| !v.is_nan()).collect();
            if known.is_empty() { f64::NAN } else { median(&known) / MEDIAN_SQUARE }
        };
        (0..floors.len()).map(usual).collect()
    } else {
        let mut sums = vec![[0.0; 2]; floors.len()];
        for of_batch in squares {
            for (sum, &square) in
                sums.iter_mut().zip(of_batch).filter(|(_, square)| !square.is_nan())
            {
                *sum = [sum[0] + square, sum[1] + 1.0];
            }
        }
        sums.into_iter().map(|[sum, count]| sum / count).collect()
    };
    let mut scales = vec![0.0; floors.len()];
    for j in 0..width {
        let cells = (j..floors.len()).step_by(width);
        let along_path: Vec<f64> = cells.clone().map(|cell| variances[cell]).collect();
        for (cell, variance) in cells.zip(smoothed(&along_path, HALF_WINDOW, OF_MEDIAN)) {
            scales[cell] = variance.max(floors[cell]).sqrt();
        }
    }
    scales
}
