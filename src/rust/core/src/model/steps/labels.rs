//! What a label stands for: the target's mean among its rows, drawn toward the mean of all as far
//! as the labels' differences could be chance.

use crate::data::dataset::{Target, TargetKind};
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{centred, range, sd};

/// A training row's label stands for the rows in the other ones of so many parts.
const PARTS: usize = 10;
const AVERAGING_ROUNDS: usize = 5;
const SWEEPS: usize = 8;

/// For each label from 1, the weight of its rows and their weighted sum.
struct Tally(Vec<[f64; 2]>);

fn label(code: f64) -> Option<usize> {
    (code >= 1.0).then(|| code as usize - 1)
}

/// A label's `means`, the `fill` for one that is unseen, and each training row's value.
pub struct Coding {
    pub means: Vec<f64>,
    pub fill: f64,
    pub training: Vec<f64>,
}

impl Tally {
    fn of(codes: &[f64], y: &[f64], target: &Target, rows: impl Iterator<Item = usize>) -> Tally {
        let mut sums = vec![[0.0; 2]; range(codes).1.max(1.0) as usize];
        for (i, k) in rows.filter_map(|i| Some((i, label(codes[i])?))) {
            sums[k] = [sums[k][0] + target.weight(i), sums[k][1] + target.weight(i) * y[i]];
        }
        Tally(sums)
    }

    /// The variance within labels over that between them, for a centred `y`.
    fn prior_rows(&self, y: &[f64], target: &Target) -> f64 {
        let seen = || self.0.iter().filter(|[weight, _]| *weight > 0.0);
        let (n, count) = (y.len() as f64, seen().count() as f64);
        let explained: f64 = seen().map(|[weight, sum]| sum * sum / weight).sum();
        let all = n * target.mean_of(&y.iter().map(|value| value * value).collect::<Vec<_>>());
        let within = (all - explained).max(0.0) / (n - count).max(1.0);
        let between = (explained - (count - 1.0) * within)
            / (n - seen().map(|[weight, _]| weight * weight).sum::<f64>() / n).max(1.0);
        if between > 0.0 { (within / between).clamp(0.01, 100.0) } else { 100.0 }
    }

    fn means(&self, prior: f64) -> Vec<f64> {
        self.0.iter().map(|[weight, sum]| sum / (weight + prior)).collect()
    }
}

/// In the training rows, a label stands for the mean of other rows, or it would give the row's own
/// target away. If rows depend, those are not its neighbours.
pub fn code(codes: &[f64], y: &[f64], target: &Target, rows_depend: bool) -> Coding {
    let (n, fill) = (y.len(), target.mean_of(y));
    let y: Vec<f64> = y.iter().map(|value| value - fill).collect();
    let all = Tally::of(codes, &y, target, 0..n);
    let prior = all.prior_rows(&y, target);
    let part_of = |i: usize| if rows_depend { i * PARTS / n } else { i % PARTS };
    let parts: Vec<Tally> = (0..PARTS)
        .map(|part| Tally::of(codes, &y, target, (0..n).filter(|&i| part_of(i) == part)))
        .collect();
    let of_others = |i: usize, k: usize| {
        let [weight, sum] = all.0[k];
        let [part_weight, part_sum] = parts[part_of(i)].0[k];
        (sum - part_sum) / (weight - part_weight + prior)
    };
    Coding {
        means: all.means(prior).iter().map(|mean| fill + mean).collect(),
        training: (0..n).map(|i| fill + label(codes[i]).map_or(0.0, |k| of_others(i, k))).collect(),
        fill,
    }
}

/// Numbers for the classes that these labels tell apart best, by reciprocal averaging. A target of
/// numbers, or of two classes, serves as it is.
pub fn class_scores(codes: &[f64], target: &Target) -> Vec<f64> {
    let mut y = target.values.to_vec();
    if !matches!(target.kind, TargetKind::Classes(3..)) {
        return y;
    }
    let classes: Vec<f64> = y.iter().map(|class| class + 1.0).collect();
    let spread_over = |codes: &[f64], y: &[f64]| -> Vec<f64> {
        let means = Tally::of(codes, &centred(y), target, 0..y.len()).means(5.0);
        codes.iter().map(|&code| label(code).map_or(0.0, |k| means[k])).collect()
    };
    for _ in 0..AVERAGING_ROUNDS {
        y = spread_over(&classes, &spread_over(codes, &y));
        let spread = sd(&y).max(1e-100);
        y.iter_mut().for_each(|score| *score /= spread);
    }
    y
}

/// For each of the `coded` columns of `x`, what the target is without the effects of all other
/// columns. They are backfitted, each number as a cubic.
pub fn partial_residuals(x: &Matrix, coded: &[usize], target: &Target) -> Vec<Vec<f64>> {
    let shapes = |column: &[f64]| {
        let (z, spread) = (centred(column), sd(column).max(1e-100));
        let mut shapes: Vec<Vec<f64>> = Vec::new();
        for power in 1..=3 {
            let mut shape = centred(
                &z.iter()
                    .map(|value| (value / spread).clamp(-4.0, 4.0).powi(power))
                    .collect::<Vec<_>>(),
            );
            shapes.iter().for_each(|before| {
                axpy(-dot(before, &shape) / dot(before, before), before, &mut shape)
            });
            if dot(&shape, &shape) > 1e-3 * z.len() as f64 {
                shapes.push(shape);
            }
        }
        shapes
    };
    let shapes: Vec<Vec<f64>> =
        (0..x.cols()).filter(|j| !coded.contains(j)).flat_map(|j| shapes(x.col(j))).collect();
    let (mut rest, mut effects) = (centred(&target.values), vec![vec![0.0; x.rows()]; coded.len()]);
    for _ in 0..SWEEPS {
        shapes.iter().for_each(|shape| {
            axpy(-dot(shape, &rest) / (dot(shape, shape) + 5.0), shape, &mut rest)
        });
        for (&j, effect) in coded.iter().zip(&mut effects) {
            axpy(1.0, effect, &mut rest);
            let tally = Tally::of(x.col(j), &rest, target, 0..x.rows());
            let means = tally.means(tally.prior_rows(&rest, target));
            *effect = x.col(j).iter().map(|&code| label(code).map_or(0.0, |k| means[k])).collect();
            axpy(-1.0, effect, &mut rest);
        }
    }
    effects.iter_mut().for_each(|effect| axpy(1.0, &rest, effect));
    effects
}
