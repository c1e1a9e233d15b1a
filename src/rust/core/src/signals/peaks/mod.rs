//! The peaks of a trace: `scan` finds them, `measure` sizes them, and `separate` fits a `shape`.
//! Before that, the trace is reduced to its `knots`, and its `dips` are filled.

mod dips;
mod knots;
mod measure;
mod scan;
mod separate;
pub mod shape;
mod stabilise;

use crate::data::record::Owned;
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::argmax;
use crate::math::stats::{median, thinned};
use crate::record;
use crate::runtime::Control;
use crate::signal::moves::differences;
use measure::Cluster;
use scan::Bump;
use separate::{Fit, Window};
use shape::Shape;

/// No more peaks than this are fitted together.
const MOST_TOGETHER: usize = 30;
/// Up to so many peaks are fitted even without being asked, in a trace of up to so many points.
const FEW_PEAKS: usize = 12;
const FEW_POINTS: usize = 100_000;
/// A fit needs so many points for each peak, and so many for the baseline.
const POINTS_PER_PEAK: usize = 5;
const BASELINE_POINTS: usize = 3;
/// A cluster gains at most so many peaks, unless their number is given.
const MOST_HIDDEN: usize = 6;
/// The shape is told from so many of the highest clusters. It is Gaussian unless another lowers
/// their information criterion by this, which Kass and Raftery, "Bayes Factors", call strong
/// evidence.
const TELLING_CLUSTERS: usize = 4;
const STRONG_EVIDENCE: f64 = 6.0;
/// The baseline is drawn with about so many points, and each fitted peak with as many more.
const CURVE_POINTS: usize = 60;
/// A peak's curve is drawn where it is above the noise divided by this.
const VISIBLE: f64 = 10.0;

/// Finite values at ascending `x`. Without any, points count from 1.
pub struct Trace<'a> {
    x: Option<&'a [f64]>,
    y: &'a [f64],
    noise: f64,
}

#[derive(Clone, Copy)]
pub struct Peak {
    position: f64,
    height: f64,
    width: f64,
    area: f64,
    prominence: f64,
    /// The standard errors of the first four.
    errors: [f64; 4],
}

pub struct Wanted {
    /// Without one, it is told from the trace.
    pub shape: Option<Shape>,
    pub separate: bool,
    pub count: Option<usize>,
}

impl Trace<'_> {
    fn x_at(&self, place: f64) -> f64 {
        let Some(x) = self.x else { return place + 1.0 };
        let below = (place as usize).min(x.len() - 2);
        x[below] + (place - below as f64) * (x[below + 1] - x[below])
    }

    /// Whether a bump is only the step that a slope makes across a gap in `x`.
    fn is_gap_edge(&self, bump: &Bump) -> bool {
        /// A gap is so many usual steps wide, and the trace jumps over it by so many times its
        /// noise.
        const GAP_STEPS: f64 = 3.0;
        const LEAST_JUMP: f64 = 4.0;
        /// The jump explains a bend of up to this share of itself, plus so many times the noise.
        const JUMP_SHARE: f64 = 0.7;
        const BEND_NOISE: f64 = 2.0;
        let (Some(x), y) = (self.x, self.y) else { return false };
        let (from, to) =
            (bump.at.saturating_sub(2 * bump.width), (bump.at + 2 * bump.width).min(y.len() - 1));
        let steps = differences(&x[from..=to]);
        let (place, widest) = argmax(&steps);
        let flanks = y[bump.at.saturating_sub(bump.width)] + y[(bump.at + bump.width).min(to)];
        let jump = (y[from + place + 1] - y[from + place]).abs();
        widest > GAP_STEPS * median(&steps)
            && y[bump.at] - flanks / 2.0 < JUMP_SHARE * jump + BEND_NOISE * self.noise
            && jump > LEAST_JUMP * self.noise
    }
}

/// Keeps the `count` most prominent peaks.
fn keep_strongest(clusters: &mut Vec<Cluster>, count: usize) {
    let mut all: Vec<Peak> = clusters.iter().flat_map(|cluster| cluster.peaks.clone()).collect();
    all.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    let kept: std::collections::BTreeSet<u64> =
        all.iter().take(count).map(|peak| peak.position.to_bits()).collect();
    clusters
        .iter_mut()
        .for_each(|cluster| cluster.peaks.retain(|peak| kept.contains(&peak.position.to_bits())));
    clusters.retain(|cluster| !cluster.peaks.is_empty());
}

/// Peaks that are near each other share their baseline and their tails, so they are fitted
/// together.
fn joined(clusters: Vec<Cluster>, points: usize, shape: &Shape) -> Vec<Cluster> {
    let mut joined: Vec<Cluster> = Vec::new();
    for mut cluster in clusters {
        let margin = if matches!(shape, Shape::Gaussian) {
            0
        } else {
            cluster.points.len() / cluster.peaks.len() / 2
        };
        cluster.points =
            cluster.points.start.saturating_sub(margin)..points.min(cluster.points.end + margin);
        match joined.last_mut() {
            Some(last)
                if cluster.points.start < last.points.end
                    && last.peaks.len() + cluster.peaks.len() <= FEW_PEAKS =>
            {
                last.points.end = cluster.points.end;
                last.peaks.extend(cluster.peaks);
                last.baseline.extend(cluster.baseline);
            }
            _ => joined.push(cluster),
        }
    }
    joined
}

/// Up to so many `hidden` peaks are added to those that were measured.
fn fit_of(
    window: &Window,
    cluster: &Cluster,
    hidden: usize,
    control: &Control,
) -> Result<Option<Fit>> {
    if cluster.peaks.len() > MOST_TOGETHER
        || cluster.points.len() < POINTS_PER_PEAK * cluster.peaks.len() + BASELINE_POINTS
    {
        return Ok(None);
    }
    let mut fit = window.first(cluster, control)?;
    for _ in 0..hidden {
        let is_better = |larger: &Fit| {
            window.criterion(larger) < window.criterion(&fit) && window.has_no_tiny_peak(larger)
        };
        let Some(larger) = window.with_another(&fit, control)?.filter(is_better) else { break };
        fit = larger;
    }
    Ok(fit.is_sound().then_some(fit))
}

/// A wrong shape needs extra peaks to make up for it, so it has the worse criterion.
fn likeliest_shape(trace: &Trace, clusters: &[Cluster], control: &Control) -> Result<Shape> {
    let top = |cluster: &Cluster| cluster.peaks.iter().map(|peak| peak.height).fold(0.0, f64::max);
    let mut clusters = joined(clusters.to_vec(), trace.y.len(), &Shape::Tailing);
    clusters.sort_by(|a, b| top(b).total_cmp(&top(a)));
    clusters.truncate(TELLING_CLUSTERS);
    let shapes = [Shape::Gaussian, Shape::Tailing, Shape::Lorentzian];
    let mut totals = [-STRONG_EVIDENCE, 0.0, 0.0];
    for cluster in &clusters {
        let windows = shapes.each_ref().map(|shape| Window::new(trace, cluster, shape));
        let gaussian = fit_of(&windows[0], cluster, MOST_HIDDEN, control)?;
        // Where Gaussians leave only noise, another shape cannot win with more peaks than they need.
        let hidden = (gaussian.as_ref().filter(|fit| windows[0].explains(fit)))
            .map_or(MOST_HIDDEN, |fit| windows[0].count(fit) - cluster.peaks.len());
        let others = control
            .each(shapes.len() - 1, |k| fit_of(&windows[k + 1], cluster, hidden, control))?;
        let criteria: Vec<Option<f64>> = ([gaussian].into_iter().chain(others).zip(&windows))
            .map(|(fit, window)| fit.map(|fit| window.criterion(&fit)))
            .collect();
        // A shape that cannot be fitted counts as clearly worse than the worst that can.
        let Some(worst) = criteria.iter().flatten().copied().reduce(f64::max) else { continue };
        for (total, criterion) in totals.iter_mut().zip(criteria) {
            *total += criterion.unwrap_or(worst + STRONG_EVIDENCE);
        }
    }
    let best = argmax(&totals.map(|total| -total)).0;
    Ok(shapes.into_iter().nth(best).expect("a shape"))
}

/// Adds the `missing` number of peaks, each in the window where it helps most.
fn add_peaks(
    windows: &[Window],
    fits: &mut [Option<Fit>],
    missing: usize,
    control: &Control,
) -> Result<()> {
    if missing == 0 {
        return Ok(());
    }
    let with_another = |k: usize, fit: &Option<Fit>| match fit {
        Some(fit) => windows[k].with_another(fit, control),
        None => Ok(None),
    };
    let mut larger = control.each(fits.len(), |k| with_another(k, &fits[k]))?;
    for _ in 0..missing {
        let change = |k: usize| {
            let (before, after) = (fits[k].as_ref()?, larger[k].as_ref()?);
            Some((k, windows[k].criterion(after) - windows[k].criterion(before)))
        };
        let best = (0..fits.len()).filter_map(change).min_by(|(_, a), (_, b)| a.total_cmp(b));
        let Some((k, _)) = best else { break };
        fits[k] = larger[k].take();
        larger[k] = with_another(k, &fits[k])?;
    }
    Ok(())
}

/// `peaks` has a named vector for each measure and each standard error. `curves` has a row for each
/// point to draw: the number of a fitted peak or 0 for the baseline, its x and its y.
pub fn find(x: Option<&[f64]>, y: &[f64], wanted: &Wanted, control: &Control) -> Result<Owned> {
    let Some(knots) = knots::find(y) else { return find_in_measured(x, y, wanted, control) };
    let positions: Vec<f64> =
        knots.iter().map(|&at| x.map_or(at as f64 + 1.0, |x| x[at])).collect();
    find_in_measured(Some(&positions), &gather(y, &knots), wanted, control)
}

fn bumps_of(y: &[f64], noise: f64) -> Vec<Bump> {
    match stabilise::transformed(y, noise) {
        Some((even, noise)) => scan::search(&even, noise),
        None => scan::search(y, noise),
    }
}

fn find_in_measured(
    x: Option<&[f64]>,
    y: &[f64],
    wanted: &Wanted,
    control: &Control,
) -> Result<Owned> {
    let noise = scan::noise(y);
    let without_dips = || {
        let mirrored: Vec<f64> = y.iter().map(|value| -value).collect();
        dips::filled(y, &scan::search(&mirrored, noise), noise)
    };
    let (bumps, filled) = rayon::join(|| bumps_of(y, noise), without_dips);
    let mut bumps = filled.as_ref().map_or(bumps, |filled| bumps_of(filled, noise));
    let y = filled.as_deref().unwrap_or(y);
    let trace = Trace { x, y, noise };
    bumps.retain(|bump| !trace.is_gap_edge(bump));
    let mut clusters = measure::clusters(&trace, &bumps);
    if let Some(count) = wanted.count {
        keep_strongest(&mut clusters, count);
    }
    let measured: usize = clusters.iter().map(|cluster| cluster.peaks.len()).sum();
    let shape = match &wanted.shape {
        Some(shape) => shape,
        None if wanted.separate => &likeliest_shape(&trace, &clusters, control)?,
        // The fit is then used only where it leaves nothing but noise.
        None => &Shape::Gaussian,
    };
    let mut windows = Vec::new();
    if wanted.separate || (measured <= FEW_PEAKS && y.len() <= FEW_POINTS) {
        clusters = joined(clusters, y.len(), shape);
        windows.extend(clusters.iter().map(|cluster| Window::new(&trace, cluster, shape)));
    }
    control.expect(windows.len());
    let hidden = if wanted.separate && wanted.count.is_none() { MOST_HIDDEN } else { 0 };
    let mut fits = control.try_map(windows.len(), |k| {
        let fit = fit_of(&windows[k], &clusters[k], hidden, control)?;
        Ok(fit.filter(|fit| wanted.separate || windows[k].explains(fit)))
    })?;
    if let (true, Some(count)) = (wanted.separate, wanted.count) {
        add_peaks(&windows, &mut fits, count - measured, control)?;
    }

    let (mut peaks, mut curves, mut free) = (Vec::new(), Vec::new(), 0);
    for (k, cluster) in clusters.iter().enumerate() {
        curves.extend(baseline_between(&trace, free, cluster.points.start));
        free = cluster.points.end;
        let Some(Some(fit)) = fits.get(k) else {
            curves.extend(cluster.baseline.iter().map(|&[at, level]| [0.0, trace.x_at(at), level]));
            peaks.extend(&cluster.peaks);
            continue;
        };
        let points: Vec<usize> = cluster.points.clone().collect();
        for at in thinned(&points, CURVE_POINTS * (1 + windows[k].count(fit))) {
            let x = trace.x_at(at as f64);
            let heights = windows[k].curves(fit, x);
            let baseline = heights[0];
            curves.push([0.0, x, baseline]);
            for (j, &height) in heights.iter().enumerate().skip(1) {
                if height > trace.noise / VISIBLE {
                    curves.push([(peaks.len() + j) as f64, x, baseline + height]);
                }
            }
        }
        peaks.extend(windows[k].peaks_of(fit));
    }
    curves.extend(baseline_between(&trace, free, y.len()));
    let each = |part: fn(&Peak) -> f64| peaks.iter().map(part).collect::<Vec<_>>();
    let measures = record!(
        "position" => each(|peak| peak.position),
        "height" => each(|peak| peak.height),
        "width" => each(|peak| peak.width),
        "area" => each(|peak| peak.area),
        "prominence" => each(|peak| peak.prominence),
        "position_se" => each(|peak| peak.errors[0]),
        "height_se" => each(|peak| peak.errors[1]),
        "width_se" => each(|peak| peak.errors[2]),
        "area_se" => each(|peak| peak.errors[3]),
    );
    let curves = Matrix::from_fn(curves.len(), 3, |i, j| curves[i][j]);
    Ok(record!("peaks" => measures, "curves" => curves))
}

/// Points of the baseline where there is no peak. Each is the median of a block of the trace.
fn baseline_between(trace: &Trace, from: usize, to: usize) -> Vec<[f64; 3]> {
    let size = (trace.y.len() / CURVE_POINTS).max(10);
    let point = |start: usize| {
        [
            0.0,
            trace.x_at((start + size / 2) as f64),
            median(&thinned(&trace.y[start..start + size], 51)),
        ]
    };
    (from..(to + 1).saturating_sub(size)).step_by(size).map(point).collect()
}
