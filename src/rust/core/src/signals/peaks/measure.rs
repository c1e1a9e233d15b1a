//! Measures peaks on the trace itself, above a baseline that joins their flanks.

use super::scan::Bump;
use super::{Peak, Trace};
use crate::math::simd::argmax;
use crate::math::stats::mean;
use std::ops::{Range, RangeInclusive};

/// A peak is taken to end so many of its widths from its middle.
const EXTENT: f64 = 1.6;
/// The trace is smoothed over this share of a width on either side. Beyond the second strength it
/// is smoothed less, which spares a strong peak from being flattened.
const SMOOTHING: f64 = 0.25;
const STRONG: f64 = 40.0;
/// In standard errors of the smoothed trace: the least height of a peak, and depth of a valley.
const LEAST_HEIGHT: f64 = 2.0;
const LEAST_VALLEY: f64 = 3.5;
/// A bump is only an edge if its height above one side is under this share of that above the other.
const EDGE_SHARE: f64 = 0.15;
/// A dip shows as so many bumps on its shoulders.
const SHOULDERS: RangeInclusive<usize> = 2..=4;
/// A peak's position is midway between its sides, at this share of its height below the top or so
/// many standard deviations of the noise.
const TOP_SHARE: f64 = 0.15;
const TOP_DEVIATIONS: f64 = 4.0;

/// Peaks that touch, and the points that they and their flanks cover.
#[derive(Clone)]
pub struct Cluster {
    pub points: Range<usize>,
    pub peaks: Vec<Peak>,
    /// The corners of its baseline, as places and levels.
    pub baseline: Vec<[f64; 2]>,
}

/// The value at `at` of the line through some `corners`.
pub fn interpolate(corners: &[[f64; 2]], at: f64) -> f64 {
    let k = corners.partition_point(|&[place, _]| place < at).clamp(1, corners.len() - 1);
    let ([a, from], [b, to]) = (corners[k - 1], corners[k]);
    if a < b { from + (to - from) * (at - a) / (b - a) } else { from }
}

fn extent(bump: &Bump) -> usize {
    (EXTENT * bump.width as f64) as usize
}

pub fn clusters(trace: &Trace, bumps: &[Bump]) -> Vec<Cluster> {
    let touching: Vec<&[Bump]> =
        bumps.chunk_by(|a, b| a.at + extent(a) + extent(b) + 2 > b.at).collect();
    let spans: Vec<Range<usize>> = touching
        .iter()
        .map(|group| {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            first.at.saturating_sub(extent(first))..(last.at + extent(last) + 1).min(trace.y.len())
        })
        .collect();
    let cluster = |k: usize| {
        let (group, span) = (touching[k], &spans[k]);
        let free_start = if k == 0 { 0 } else { spans[k - 1].end };
        let free_end = spans.get(k + 1).map_or(trace.y.len(), |next| next.start);
        let start = span.start.saturating_sub(group[0].width).max(free_start.min(span.start));
        let end = (span.end + group[group.len() - 1].width).min(free_end.max(span.end));
        measure(trace, group, [start..span.start + 1, span.end - 1..end], free_start..free_end)
    };
    (0..touching.len()).map(cluster).filter(|cluster| !cluster.peaks.is_empty()).collect()
}

/// Running means of `2 half + 1` values, and of fewer at the ends.
fn smoothed(values: &[f64], half: usize) -> Vec<f64> {
    let mut sums = vec![0.0; values.len() + 1];
    for (i, value) in values.iter().enumerate() {
        sums[i + 1] = sums[i] + value;
    }
    let at = |i: usize| {
        let (from, to) = (i.saturating_sub(half), values.len().min(i + half + 1));
        (sums[to] - sums[from]) / (to - from) as f64
    };
    (0..values.len()).map(at).collect()
}

/// The lower convex hull of `corners`.
fn lower_hull(corners: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    let mut hull: Vec<[f64; 2]> = Vec::new();
    for corner in corners {
        while hull.len() > 1
            && hull[hull.len() - 1][1]
                >= interpolate(&[hull[hull.len() - 2], corner], hull[hull.len() - 1][0])
        {
            hull.pop();
        }
        hull.push(corner);
    }
    hull
}

/// Measures touching `bumps` between their two `flanks`. No other cluster has the `free` points.
fn measure(
    trace: &Trace,
    bumps: &[Bump],
    flanks: [Range<usize>; 2],
    free: Range<usize>,
) -> Cluster {
    let (first, end) = (flanks[0].start, flanks[1].end);
    let y = &trace.y[first..end];
    let [left, right] = flanks
        .clone()
        .map(|flank| [(flank.start + flank.end - 1) as f64 / 2.0, mean(&trace.y[flank])]);
    let smoothing =
        |bump: &Bump| (bump.width as f64 * SMOOTHING * (STRONG / bump.strength).min(1.0)) as usize;
    let half = bumps.iter().map(smoothing).min().unwrap_or(0);
    let (smooth, error) = (smoothed(y, half), trace.noise / ((2 * half + 1) as f64).sqrt());
    let lowest = |from: usize, to: usize| {
        (from..=to).min_by(|&a, &b| smooth[a - first].total_cmp(&smooth[b - first])).unwrap_or(from)
    };
    let valleys: Vec<usize> = bumps.windows(2).map(|pair| lowest(pair[0].at, pair[1].at)).collect();
    let between = valleys.iter().map(|&at| [at as f64, smooth[at - first] + error]);
    let baseline = lower_hull([left].into_iter().chain(between).chain([right]).collect());
    let above: Vec<f64> = smooth
        .iter()
        .zip(first..)
        .map(|(value, at)| value - interpolate(&baseline, at as f64))
        .collect();
    let limits: Vec<usize> =
        [first].into_iter().chain(valleys).chain([end - 1]).map(|at| at - first).collect();
    let mut parts: Vec<[usize; 2]> = Vec::new();
    let top = |[from, to]: [usize; 2]| argmax(&above[from..=to]).1;
    for pair in limits.windows(2) {
        // Bumps without a clear valley between them are one peak.
        match parts.last_mut() {
            Some(last)
                if top(*last).min(top([pair[0], pair[1]])) - above[pair[0]]
                    < LEAST_VALLEY * error =>
            {
                last[1] = pair[1]
            }
            _ => parts.push([pair[0], pair[1]]),
        }
    }
    let is_step =
        bumps.len() == 1 && is_step(trace, &bumps[0], &flanks, smooth[bumps[0].at - first]);
    // The shoulders of a dip stand high above the baseline, but not above the outer flanks.
    let chord = [left, right];
    let is_shoulder = |&[from, to]: &[usize; 2]| {
        let (at, height) = argmax(&above[from..=to]);
        smooth[from + at] - interpolate(&chord, (first + from + at) as f64) < EDGE_SHARE * height
    };
    let is_dip = SHOULDERS.contains(&parts.len()) && parts.iter().all(is_shoulder);
    let peaks = parts
        .into_iter()
        .filter(|&part| !is_step && !is_dip && top(part) > LEAST_HEIGHT * error)
        .map(|part| peak_of(trace, &above, first, part));
    let margin = |bump: &Bump| bump.width * 2;
    let points = first.saturating_sub(margin(&bumps[0])).max(free.start.min(first))
        ..(end + margin(&bumps[bumps.len() - 1])).min(free.end.max(end));
    Cluster { points, peaks: peaks.collect(), baseline }
}

/// Whether a bump is only the edge of a step or a dip: it is hardly above one of its flanks, even
/// allowing for the slope that both have.
fn is_step(trace: &Trace, bump: &Bump, flanks: &[Range<usize>; 2], top: f64) -> bool {
    let level = |from: usize, to: usize| {
        mean(&trace.y[from.min(trace.y.len() - 1)..to.clamp(1, trace.y.len())])
    };
    let [left, right] = flanks.clone().map(|flank| level(flank.start, flank.end));
    let outer_left = level(flanks[0].start.saturating_sub(bump.width), flanks[0].start);
    let outer_right = level(flanks[1].end, flanks[1].end + bump.width);
    let distance = (flanks[1].start - flanks[0].start) as f64;
    // The slope between the flanks counts as far as it goes on beyond one of them.
    let inner_slope = (right - left) / distance;
    let shares =
        [left - outer_left, outer_right - right].map(|rise| rise / bump.width as f64 / inner_slope);
    let slope = inner_slope * shares.into_iter().fold(0.0, f64::max).min(1.0);
    let drops = [top - left - slope * (distance / 2.0), top - right + slope * (distance / 2.0)];
    drops[0].min(drops[1]) < EDGE_SHARE * drops[0].max(drops[1])
}

/// The peak of `above`, which starts at the point `first`, between two of its places.
fn peak_of(trace: &Trace, above: &[f64], first: usize, [from, to]: [usize; 2]) -> Peak {
    let (top, height) = argmax(&above[from..=to]);
    let (top, x) = (from + top, |at: f64| trace.x_at(first as f64 + at));
    // Crossings are sought from the outside in, so that noise on a flat top cannot cut it short.
    let crossings = |level: f64| {
        let cross = |inside: usize, outside: usize| {
            inside as f64
                + (outside as f64 - inside as f64) * (above[inside] - level)
                    / (above[inside] - above[outside])
        };
        let left = (from..=top)
            .find(|&i| above[i] >= level)
            .filter(|&i| i > from)
            .map(|i| x(cross(i, i - 1)));
        [
            left,
            (top..=to)
                .rfind(|&i| above[i] >= level)
                .filter(|&i| i < to)
                .map(|i| x(cross(i, i + 1))),
        ]
    };
    let prominence = height - above[from].max(above[to]).max(0.0);
    let level =
        height - (TOP_SHARE * height).max(TOP_DEVIATIONS * trace.noise).min(prominence / 2.0);
    let position =
        crossings(level).into_iter().sum::<Option<f64>>().map_or(x(top as f64), |sum| sum / 2.0);
    let width = match crossings(height / 2.0) {
        [Some(left), Some(right)] => right - left,
        [Some(side), None] | [None, Some(side)] if side != position => {
            2.0 * (side - position).abs()
        }
        _ => x(to as f64) - x(from as f64),
    };
    let area: f64 = (from..to)
        .map(|i| (above[i] + above[i + 1]) / 2.0 * (x(i as f64 + 1.0) - x(i as f64)))
        .sum();
    Peak {
        position,
        height,
        width,
        area: area.max(height * width / 2.0),
        prominence,
        errors: [f64::NAN; 4],
    }
}
