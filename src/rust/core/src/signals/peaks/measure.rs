//! Measures peaks on the trace itself, above a baseline that joins their flanks.

use super::scan::Bump;
use super::{Peak, Trace};
use crate::math::simd::argmax;
use crate::math::stats::mean;
use std::ops::Range;

/// A peak is taken to end so many of its reaches from its middle.
const EXTENT: f64 = 1.6;

/// Peaks that touch, and the points that they and their flanks cover.
pub struct Cluster {
    pub points: Range<usize>,
    pub peaks: Vec<Peak>,
    /// The corners of its baseline, as places and levels.
    pub baseline: Vec<[f64; 2]>,
}

/// The value at `at` of the line through some `corners`.
pub fn interpolate(corners: &[[f64; 2]], at: f64) -> f64 {
    let k = corners.partition_point(|own| own[0] < at).clamp(1, corners.len() - 1);
    let ([a, from], [b, to]) = (corners[k - 1], corners[k]);
    if a < b { from + (to - from) * (at - a) / (b - a) } else { from }
}

fn extent(bump: &Bump) -> usize {
    (EXTENT * bump.reach as f64) as usize
}

pub fn clusters(trace: &Trace, bumps: &[Bump]) -> Vec<Cluster> {
    let touching: Vec<&[Bump]> =
        bumps.chunk_by(|a, b| a.at + extent(a) + extent(b) + 2 > b.at).collect();
    let span = |own: &[Bump]| {
        own[0].at.saturating_sub(extent(&own[0]))
            ..(own[own.len() - 1].at + extent(&own[own.len() - 1]) + 1).min(trace.y.len())
    };
    let cluster = |k: usize| {
        let (own, inner) = (touching[k], span(touching[k]));
        let free = k.checked_sub(1).map_or(0, |k| span(touching[k]).end)
            ..touching.get(k + 1).map_or(trace.y.len(), |own| span(own).start);
        let flanks = [
            inner.start.saturating_sub(own[0].reach).max(free.start.min(inner.start))
                ..inner.start + 1,
            inner.end - 1..(inner.end + own[own.len() - 1].reach).min(free.end.max(inner.end)),
        ];
        measure(trace, own, flanks, free)
    };
    (0..touching.len()).map(cluster).filter(|own| !own.peaks.is_empty()).collect()
}

/// Running means of `2 half + 1` values, and of fewer at the ends.
fn smoothed(values: &[f64], half: usize) -> Vec<f64> {
    let sums: Vec<f64> = [0.0]
        .into_iter()
        .chain(values.iter().scan(0.0, |sum, own| {
            *sum += own;
            Some(*sum)
        }))
        .collect();
    let at = |i: usize| {
        let (from, to) = (i.saturating_sub(half), values.len().min(i + half + 1));
        (sums[to] - sums[from]) / (to - from) as f64
    };
    (0..values.len()).map(at).collect()
}

/// The lower convex hull of `corners`.
fn rubber_band(corners: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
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

fn measure(
    trace: &Trace,
    bumps: &[Bump],
    flanks: [Range<usize>; 2],
    free: Range<usize>,
) -> Cluster {
    let (first, end) = (flanks[0].start, flanks[1].end);
    let (y, corner) = (&trace.y[first..end], |own: &Range<usize>| {
        [(own.start + own.end - 1) as f64 / 2.0, mean(&trace.y[own.clone()])]
    });
    // A strong peak needs less smoothing, which would flatten it.
    let half = bumps
        .iter()
        .map(|own| (own.reach as f64 / 4.0 * (40.0 / own.strength).min(1.0)) as usize)
        .min()
        .unwrap_or(0);
    let (smooth, error) = (smoothed(y, half), trace.noise / ((2 * half + 1) as f64).sqrt());
    let lowest = |from: usize, to: usize| {
        (from..=to).min_by(|&a, &b| smooth[a - first].total_cmp(&smooth[b - first])).unwrap_or(from)
    };
    let valleys: Vec<usize> = bumps.windows(2).map(|pair| lowest(pair[0].at, pair[1].at)).collect();
    let between = valleys.iter().map(|&at| [at as f64, smooth[at - first] + error]);
    let baseline = rubber_band(
        [corner(&flanks[0])].into_iter().chain(between).chain([corner(&flanks[1])]).collect(),
    );
    let above: Vec<f64> = smooth
        .iter()
        .zip(first..)
        .map(|(own, at)| own - interpolate(&baseline, at as f64))
        .collect();
    let limits: Vec<usize> =
        [first].into_iter().chain(valleys).chain([end - 1]).map(|at| at - first).collect();
    let mut parts: Vec<[usize; 2]> = Vec::new();
    let top = |[from, to]: [usize; 2]| argmax(&above[from..=to]).1;
    for pair in limits.windows(2) {
        // Bumps without a clear valley between them are one peak.
        match parts.last_mut() {
            Some(last)
                if top(*last).min(top([pair[0], pair[1]])) - above[pair[0]] < 3.5 * error =>
            {
                last[1] = pair[1]
            }
            _ => parts.push([pair[0], pair[1]]),
        }
    }
    let is_step =
        bumps.len() == 1 && is_step(trace, &bumps[0], &flanks, smooth[bumps[0].at - first]);
    // The shoulders of a dip stand high above the baseline, but not above the outer flanks.
    let chord = [corner(&flanks[0]), corner(&flanks[1])];
    let is_shoulder = |&[from, to]: &[usize; 2]| {
        let (at, height) = argmax(&above[from..=to]);
        smooth[from + at] - interpolate(&chord, (first + from + at) as f64) < 0.15 * height
    };
    let is_dip = (2..=4).contains(&parts.len()) && parts.iter().all(is_shoulder);
    let peaks = parts
        .into_iter()
        .filter(|&own| !is_step && !is_dip && top(own) > 2.0 * error)
        .map(|own| peak_of(trace, &above, first, own));
    let margin = |bump: &Bump| bump.reach * 2;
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
    let (reach, [left, right]) = (bump.reach, flanks.clone().map(|own| level(own.start, own.end)));
    let outer = [
        level(flanks[0].start.saturating_sub(reach), flanks[0].start),
        level(flanks[1].end, flanks[1].end + reach),
    ];
    let (across, rises) = (
        (right - left) / (flanks[1].start - flanks[0].start) as f64,
        [left - outer[0], outer[1] - right],
    );
    let slope =
        across * rises.iter().map(|rise| rise / reach as f64 / across).fold(0.0, f64::max).min(1.0);
    let away = (flanks[1].start - flanks[0].start) as f64 / 2.0;
    let drops = [top - left - slope * away, top - right + slope * away];
    drops[0].min(drops[1]) < 0.15 * drops[0].max(drops[1])
}

/// The peak of `above`, which starts at the point `first`, between two of its places.
fn peak_of(trace: &Trace, above: &[f64], first: usize, [from, to]: [usize; 2]) -> Peak {
    let (top, height) = argmax(&above[from..=to]);
    let (top, x) = (from + top, |at: f64| trace.x_at(first as f64 + at));
    // From the outside in, so that noise on a flat top cannot cut it short.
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
    let level = height - (0.15 * height).max(4.0 * trace.noise).min(prominence / 2.0);
    let position =
        crossings(level).into_iter().sum::<Option<f64>>().map_or(x(top as f64), |sum| sum / 2.0);
    let width = match crossings(height / 2.0) {
        [Some(left), Some(right)] => right - left,
        [Some(one), None] | [None, Some(one)] if one != position => 2.0 * (one - position).abs(),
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
