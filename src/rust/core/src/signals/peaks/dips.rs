//! A dip below the baseline is no peak. Left in the trace, its shoulders would be taken for peaks,
//! and its bottom for the baseline.

use super::scan::Bump;
use crate::math::stats::{mean, median, quantile, thinned};

/// A dip is taken to end so many of its widths from its middle, and its surroundings so many. The
/// narrower ones are tried if the wider have too much of a peak.
const EXTENT: usize = 2;
const SURROUNDINGS: [usize; 2] = [10, 5];
/// The bottom of a valley is also tried as a dip that is so many times narrower.
const NARROWER: usize = 4;
const SAMPLED_POINTS: usize = 60;
/// The surroundings are a baseline if this share of them lie on one line, within the second's share
/// of the dip's depth or the third's multiple of the noise. Those of a valley between peaks do not.
const ON_BASELINE: f64 = 0.4;
const DEPTH_SHARE: f64 = 0.05;
const NOISE_MULTIPLE: f64 = 1.0;
/// A dip is at least so many times the noise deep. One that is only a valley's lowest point needs
/// more.
const LEAST_DEPTH: f64 = 3.0;
const LEAST_NARROW_DEPTH: f64 = 20.0;

/// The level at the middle of a `dip` and the slope of the baseline around it, if there is one.
fn baseline_around(
    y: &[f64],
    dip: &Bump,
    widths: usize,
    noise: f64,
    least_depth: f64,
) -> Option<(f64, f64)> {
    let (near, far) = (EXTENT * dip.width, widths * dip.width);
    let sides = [
        dip.at.saturating_sub(far)..dip.at.saturating_sub(near),
        (dip.at + near).min(y.len())..(dip.at + far).min(y.len()),
    ];
    let half = dip.width / 6;
    let bottom = mean(&y[dip.at.saturating_sub(half)..y.len().min(dip.at + half + 1)]);
    let rims = [sides[0].end, sides[1].start.min(y.len() - 1)];
    // Most valleys are only the foot of a peak, and this spares them the rest.
    if rims.iter().any(|&rim| y[rim] < bottom + noise) {
        return None;
    }
    let [left, right] = sides.map(|side| thinned(&side.collect::<Vec<_>>(), SAMPLED_POINTS));
    let offset = |i: usize| i as f64 - dip.at as f64;
    let median_of = |points: &[usize], of: &dyn Fn(usize) -> f64| {
        median(&points.iter().map(|&i| of(i)).collect::<Vec<_>>())
    };
    // Tukey's resistant line.
    let run = median_of(&right, &offset) - median_of(&left, &offset);
    let steeper = |slope: f64, _| {
        let residual = |i: usize| y[i] - slope * offset(i);
        slope + (median_of(&right, &residual) - median_of(&left, &residual)) / run
    };
    let (slope, both) = ((0..3).fold(0.0, steeper), [&left[..], &right[..]].concat());
    let level = median_of(&both, &|i| y[i] - slope * offset(i));
    let mut distances: Vec<f64> =
        both.iter().map(|&i| (y[i] - level - slope * offset(i)).abs()).collect();
    let depth = level - bottom;
    let is_flat =
        quantile(&mut distances, ON_BASELINE) < (DEPTH_SHARE * depth).max(NOISE_MULTIPLE * noise);
    (depth > least_depth * noise && is_flat).then_some((level, slope))
}

/// The trace with its dips filled up to the baseline, or `None` if it has none. `valleys` are the
/// bumps of its mirror image.
pub fn filled(y: &[f64], valleys: &[Bump], noise: f64) -> Option<Vec<f64>> {
    let mut filled: Option<Vec<f64>> = None;
    // A narrow dip in a wide hollow may have been taken for part of that.
    let at_its_bottom = |valley: &Bump| {
        let near = valley.at.saturating_sub(valley.width)..y.len().min(valley.at + valley.width);
        let at = near.min_by(|&a, &b| y[a].total_cmp(&y[b])).unwrap_or(valley.at);
        Bump { at, width: valley.width / NARROWER, ..*valley }
    };
    let narrow: Vec<Bump> = valleys.iter().map(at_its_bottom).filter(|dip| dip.width > 1).collect();
    let wide = valleys.iter().map(|valley| (valley, LEAST_DEPTH));
    for (valley, least_depth) in wide.chain(narrow.iter().map(|dip| (dip, LEAST_NARROW_DEPTH))) {
        if filled.as_ref().is_some_and(|filled| filled[valley.at] != y[valley.at]) {
            continue;
        }
        let within = |widths: usize| baseline_around(y, valley, widths, noise, least_depth);
        let Some((level, slope)) = SURROUNDINGS.into_iter().find_map(within) else { continue };
        let baseline = |i: usize| level + slope * (i as f64 - valley.at as f64);
        let is_below = |i: &usize| y[*i] < baseline(*i);
        let farthest = SURROUNDINGS[0] * valley.width;
        let before = (0..valley.at).rev().take(farthest).take_while(is_below);
        let after = (valley.at..y.len()).take(farthest).take_while(is_below);
        let filled = filled.get_or_insert_with(|| y.to_vec());
        before.chain(after).for_each(|i| filled[i] = baseline(i));
    }
    filled
}
