//! A trace may have been interpolated to a finer grid. It then seems free of noise, and each wiggle
//! of its true noise like a peak. Peaks are sought among the points that were measured, its knots.

use super::scan::{are_alike, noise};
use crate::math::simd::argmax;
use crate::math::stats::{decimal_step, median, range, thinned};
use crate::signal::moves::differences;

/// Fewer corners are the shape of the trace itself.
const LEAST_KNOTS: usize = 20;
/// The orders of the differences that vanish between the knots of a held value, a straight line and
/// a cubic spline. Those at a knot take as many points.
const ORDERS: [usize; 3] = [1, 2, 4];
/// This share of the places where they do not vanish must be as short as a knot.
const KNOT_SHARE: f64 = 0.5;
/// Most of them are so many times what rounding can give. Slight noise only just passes that.
const SHARP: f64 = 2.0;
/// A held value changes at a regular pace, in this share of its steps.
const REGULAR_SHARE: f64 = 0.8;
/// Differences below this share of the range come from the arithmetic.
const PRECISION: f64 = 1e-9;
/// Noise has no flat floor, on which this share of the knots lie.
const FLOOR_SHARE: f64 = 0.3;
/// Knots so close leave no room between them. They show in noise that is so many times as large at
/// that stride as between neighbours, and then grows no more.
const CLOSE_STRIDES: [usize; 3] = [2, 3, 4];
const SMOOTHED_NOISE: f64 = 3.0;
const PLATEAU: f64 = 1.25;
/// The first so many points tell whether a trace is worth a closer look.
const TRIAL_POINTS: usize = 2_000;

/// The points that were measured, or `None` if all were.
pub fn find(y: &[f64]) -> Option<Vec<usize>> {
    let (low, high) = range(&thinned(y, TRIAL_POINTS));
    let rounding = decimal_step(&thinned(y, TRIAL_POINTS));
    let trial = &y[..y.len().min(TRIAL_POINTS)];
    let of_order = |&order: &usize| {
        // Rounding to a step moves a difference by up to half the sum of its weights.
        let of_rounding = if order > 1 { rounding * f64::from(1 << order) / 2.0 } else { 0.0 };
        let tolerance = 1.01 * of_rounding + PRECISION * (high - low);
        if y.len() > 2 * TRIAL_POINTS && corners(trial, order, tolerance).is_none() {
            return None;
        }
        corners(y, order, tolerance).filter(|knots| knots.len() >= LEAST_KNOTS)
    };
    let knots = ORDERS.iter().find_map(of_order).or_else(|| close_knots(y))?;
    let values: Vec<f64> = knots.iter().map(|&at| y[at]).collect();
    let floor = range(&values).0;
    let on_floor = values.iter().filter(|&&value| value == floor).count() as f64;
    let mut moves: Vec<f64> = differences(&values).iter().map(|step| step.abs()).collect();
    (on_floor < FLOOR_SHARE * values.len() as f64 && !are_alike(&mut moves)).then_some(knots)
}

/// The points at which the differences of an `order` do not vanish, if they do between those.
fn corners(y: &[f64], order: usize, tolerance: f64) -> Option<Vec<usize>> {
    let of_order = (0..order).fold(y.to_vec(), |values, _| differences(&values));
    let sizes: Vec<f64> = of_order.iter().map(|difference| difference.abs()).collect();
    let (mut knots, mut in_knots, mut start) = (vec![0], 0, 0);
    for run in sizes.chunk_by(|a, b| (*a > tolerance) == (*b > tolerance)) {
        if run[0] > tolerance {
            in_knots += if run.len() <= order { run.len() } else { 0 };
            let middles = run.chunks(order).zip((start..).step_by(order));
            knots.extend(middles.map(|(part, first)| first + argmax(part).0 + order.div_ceil(2)));
        }
        start += run.len();
    }
    knots.push(y.len() - 1);
    knots.dedup();
    // A coarse sensor holds its value too, but changes at no regular pace.
    let steps: Vec<f64> = knots.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    let usual = median(&steps);
    let regular = steps.iter().filter(|&&step| (step - usual).abs() <= 1.0).count();
    let is_regular = usual >= 2.0 && regular as f64 >= REGULAR_SHARE * steps.len() as f64;
    let bends: Vec<f64> = sizes.into_iter().filter(|&size| size > tolerance).collect();
    let are_knots =
        in_knots as f64 >= KNOT_SHARE * bends.len() as f64 && median(&bends) > SHARP * tolerance;
    (are_knots && (order > 1 || is_regular)).then_some(knots)
}

fn close_knots(y: &[f64]) -> Option<Vec<usize>> {
    let noise_at = |stride: usize| {
        let points: Vec<f64> = y.iter().step_by(stride).take(TRIAL_POINTS).copied().collect();
        (points.len() >= 2 * LEAST_KNOTS).then(|| noise(&points))
    };
    let is_plateau = |&stride: &usize| {
        let [fine, at_stride, beyond] =
            [1, stride, 2 * stride].map(|k| noise_at(k).unwrap_or(f64::NAN));
        at_stride > SMOOTHED_NOISE * fine && beyond < PLATEAU * at_stride
    };
    CLOSE_STRIDES.into_iter().find(is_plateau).map(|stride| (0..y.len()).step_by(stride).collect())
}
