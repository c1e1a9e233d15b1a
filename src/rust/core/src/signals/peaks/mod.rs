//! The peaks of a trace: `scan` finds them, `measure` sizes them, and `separate` fits a `shape`.

mod measure;
mod scan;
mod separate;
pub mod shape;

use crate::data::record::Owned;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::argmax;
use crate::math::stats::{median, thinned};
use crate::record;
use crate::runtime::Control;
use measure::Cluster;
use scan::Bump;
use separate::{Fit, Window};
use shape::Shape;

/// No more peaks than this are fitted together.
const MOST_TOGETHER: usize = 30;
/// Up to so many peaks are fitted even without being asked, where their shape fits.
const FEW: usize = 12;
/// A cluster gains at most so many peaks, unless their number is given.
const MOST_HIDDEN: usize = 6;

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
    /// Of the first four.
    errors: [f64; 4],
}

pub struct Wanted {
    pub shape: Shape,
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
        let (Some(x), y) = (self.x, self.y) else { return false };
        let (from, to) =
            (bump.at.saturating_sub(2 * bump.reach), (bump.at + 2 * bump.reach).min(y.len() - 1));
        let steps: Vec<f64> = x[from..=to].windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (place, widest) = argmax(&steps);
        let flanks = y[bump.at.saturating_sub(bump.reach)] + y[(bump.at + bump.reach).min(to)];
        let jump = (y[from + place + 1] - y[from + place]).abs();
        widest > 3.0 * median(&steps)
            && y[bump.at] - flanks / 2.0 < 0.7 * jump + 2.0 * self.noise
            && jump > 4.0 * self.noise
    }
}

/// Keeps the `count` most prominent peaks.
fn keep_strongest(clusters: &mut Vec<Cluster>, count: usize) {
    let mut all: Vec<Peak> = clusters.iter().flat_map(|own| own.peaks.clone()).collect();
    all.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    let kept: std::collections::BTreeSet<u64> =
        all.iter().take(count).map(|own| own.position.to_bits()).collect();
    clusters
        .iter_mut()
        .for_each(|cluster| cluster.peaks.retain(|own| kept.contains(&own.position.to_bits())));
    clusters.retain(|own| !own.peaks.is_empty());
}

/// Peaks that are near each other share their baseline and their tails, so they are fitted together.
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
                    && last.peaks.len() + cluster.peaks.len() <= FEW =>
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

fn fit_of(
    window: &Window,
    cluster: &Cluster,
    wanted: &Wanted,
    control: &Control,
) -> Result<Option<Fit>> {
    if cluster.peaks.len() > MOST_TOGETHER || cluster.points.len() < 5 * cluster.peaks.len() + 3 {
        return Ok(None);
    }
    let mut fit = window.first(cluster, control)?;
    for _ in (0..MOST_HIDDEN).filter(|_| wanted.separate && wanted.count.is_none()) {
        let better =
            |own: &Fit| window.criterion(own) < window.criterion(&fit) && window.has_no_crumbs(own);
        let Some(more) = window.with_another(&fit, control)?.filter(better) else { break };
        fit = more;
    }
    Ok(Some(fit).filter(|own| own.is_sound() && (wanted.separate || window.explains(own))))
}

/// Adds peaks, each where it helps most, until there are `missing` more.
fn add_peaks(
    windows: &[Window],
    fits: &mut [Option<Fit>],
    missing: usize,
    control: &Control,
) -> Result<()> {
    let next = |k: usize, fit: &Option<Fit>| {
        Ok(fit.as_ref().map(|own| windows[k].with_another(own, control)).transpose()?.flatten())
    };
    let mut offers =
        control.each(if missing > 0 { fits.len() } else { 0 }, |k| next(k, &fits[k]))?;
    for _ in 0..missing {
        let loss = |k: usize| {
            Some((
                windows[k].criterion(offers[k].as_ref()?) - windows[k].criterion(fits[k].as_ref()?),
                k,
            ))
        };
        let Some((_, k)) = (0..fits.len()).filter_map(loss).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        fits[k] = offers[k].take();
        offers[k] = next(k, &fits[k])?;
    }
    Ok(())
}

/// `peaks` has a row for each: its five measures and four errors. `curves` has the x and the y of the
/// baseline, as the peak 0, and of each fitted peak on it.
pub fn find(x: Option<&[f64]>, y: &[f64], wanted: &Wanted, control: &Control) -> Result<Owned> {
    let trace = Trace { x, y, noise: scan::noise(y) };
    let mut bumps = scan::bumps_of(y, trace.noise);
    bumps.retain(|own| !trace.is_gap_edge(own));
    let mut clusters = measure::clusters(&trace, &bumps);
    wanted.count.into_iter().for_each(|count| keep_strongest(&mut clusters, count));
    let found: usize = clusters.iter().map(|own| own.peaks.len()).sum();
    let fitting = wanted.separate || (found <= FEW && y.len() <= 100_000);
    let clusters = if fitting { joined(clusters, y.len(), &wanted.shape) } else { clusters };
    let windows: Vec<Window> = clusters
        .iter()
        .filter(|_| fitting)
        .map(|own| Window::new(&trace, own, &wanted.shape))
        .collect();
    control.expect(windows.len());
    let mut fits =
        control.try_map(windows.len(), |k| fit_of(&windows[k], &clusters[k], wanted, control))?;
    add_peaks(
        &windows,
        &mut fits,
        wanted.count.filter(|_| wanted.separate).map_or(0, |count| count - found),
        control,
    )?;

    let (mut peaks, mut curves, mut free) = (Vec::new(), Vec::new(), 0);
    for (k, cluster) in clusters.iter().enumerate() {
        curves.extend(level_between(&trace, free, cluster.points.start));
        free = cluster.points.end;
        let Some(Some(fit)) = fits.get(k) else {
            curves.extend(cluster.baseline.iter().map(|own| [0.0, trace.x_at(own[0]), own[1]]));
            peaks.extend(&cluster.peaks);
            continue;
        };
        for x in
            thinned(&cluster.points.clone().collect::<Vec<_>>(), 60 + 60 * windows[k].count(fit))
                .into_iter()
                .map(|at| trace.x_at(at as f64))
        {
            let values = windows[k].curves(fit, x);
            curves.push([0.0, x, values[0]]);
            let shown = values.iter().enumerate().skip(1).filter(|own| *own.1 > trace.noise / 10.0);
            curves.extend(shown.map(|(j, own)| [(peaks.len() + j) as f64, x, values[0] + own]));
        }
        peaks.extend(windows[k].peaks_of(fit));
    }
    curves.extend(level_between(&trace, free, y.len()));
    let measures = |own: &Peak| {
        [&[own.position, own.height, own.width, own.area, own.prominence], &own.errors[..]].concat()
    };
    Ok(record!(
        "peaks" => Matrix::from_columns(9, &peaks.iter().map(measures).collect::<Vec<_>>()).transposed(),
        "curves" => Matrix::from_fn(curves.len(), 3, |i, j| curves[i][j]),
    ))
}

/// Points of the baseline where there is no peak.
fn level_between(trace: &Trace, from: usize, to: usize) -> Vec<[f64; 3]> {
    let size = (trace.y.len() / 60).max(10);
    let point = |start: usize| {
        [
            0.0,
            trace.x_at((start + size / 2) as f64),
            median(&thinned(&trace.y[start..start + size], 51)),
        ]
    };
    (from..(to + 1).saturating_sub(size)).step_by(size).map(point).collect()
}
