//! Whether a partition follows real gaps in the data.
//!
//! Any algorithm will cut a single cloud into pieces, and validity indices then only say which cut
//! is least bad. So every pair of clusters must be parted in one of three ways:
//!
//! * No row of either has a row of the other among its many nearest neighbours.
//! * None has among its few nearest, although many rows face the other cluster across the gap. This
//!   tells concentric rings from a chance gap in one ring.
//! * The rows thin out significantly along the line between the centres, which allows some overlap.

use super::Proposal;
use crate::data::scale::Scale;
use crate::engines::linear::model::LinearModel;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::neighbours::nearest;
use crate::math::simd::dot;
use crate::math::stats::{median, sorted, sum_of_squared_errors};
use crate::runtime::Control;
use crate::seed::Seed;
use rand::RngExt;
use rayon::prelude::*;

/// The standard errors by which a valley must lie below the lower of its two peaks.
const SIGNIFICANT: f64 = 2.8;
/// A valley parts two clusters if it is lower than this share of the lower peak: between solid
/// ones, and otherwise (see `is_solid`).
const SOLID_VALLEY: f64 = 0.7;
const ARC_VALLEY: f64 = 0.25;
const FEW_NEIGHBOURS: usize = 5;
/// The rows on each side, within twice the gap of the other cluster, that make a long border.
const LONG_BORDER: usize = 30;

/// The fewest rows, of `n`, that make a cluster.
pub fn smallest(n: usize) -> usize {
    (n / 100).max(5)
}

pub struct Gaps {
    points: Matrix<'static>,
    neighbours: Vec<Vec<usize>>,
}

impl Gaps {
    pub fn new(points: &Matrix, seed: Seed, control: &Control) -> Result<Gaps> {
        let points = dithered(points, seed);
        // A uniform sample's neighbour graph is connected once k passes a multiple of log n.
        let k = (3.0 * libm::log(points.rows() as f64)).ceil() as usize;
        let near = |i: usize| nearest(&points, &points.row(i), k + 1).iter().map(|n| n.1).collect();
        let rows = (0..points.rows()).into_par_iter();
        let neighbours = rows.map(|i| control.check().map(|()| near(i))).collect::<Result<_>>()?;
        Ok(Gaps { points, neighbours })
    }

    pub fn separate(&self, proposal: &Proposal) -> bool {
        let (partition, dense) = (&proposal.partition, &proposal.dense);
        let (labels, sizes, k) = (&partition.labels, &partition.sizes, partition.k());
        if sizes.iter().any(|&size| size < smallest(labels.len())) {
            return false;
        }
        // For each pair of clusters, the first place in any list of neighbours where they touch.
        let mut touch = vec![usize::MAX; k * k];
        for (i, near) in self.neighbours.iter().enumerate().filter(|(i, _)| dense[*i]) {
            // A small cluster has fewer rows than a row has neighbours. It then has to keep well
            // over its own width away, which a chance group in a tail does not.
            let size = sizes[labels[i]];
            let width = near.get(size - 1).map_or(f64::INFINITY, |&last| self.square(i, last));
            for (place, &other) in near.iter().enumerate() {
                let pair = labels[i].min(labels[other]) * k + labels[i].max(labels[other]);
                if dense[other] && (place < size || self.square(i, other) < 2.0 * width) {
                    touch[pair] = touch[pair].min(place);
                }
            }
        }
        let centres = partition.centres(&self.points);
        let solid: Vec<bool> = (0..k).map(|c| self.is_solid(labels, c, &centres[c])).collect();
        let mut pairs = (0..k).flat_map(|a| (a + 1..k).map(move |b| (a, b)));
        pairs.all(|(a, b)| {
            touch[a * k + b] == usize::MAX
                || (touch[a * k + b] > FEW_NEIGHBOURS && self.long_border(proposal, a, b))
                || self.valley(proposal, &centres, a, b)
                    < if solid[a] && solid[b] { SOLID_VALLEY } else { ARC_VALLEY }
        })
    }

    fn square(&self, a: usize, b: usize) -> f64 {
        sum_of_squared_errors(&self.points.row(a), &self.points.row(b))
    }

    /// Whether a cluster is about as dense at its centre as around its rows. An arc is not, and the
    /// line between the centres of two arcs shows a shallow valley where there is none.
    fn is_solid(&self, labels: &[usize], cluster: usize, centre: &[f64]) -> bool {
        let spacing = |i: usize| self.square(i, self.neighbours[i][FEW_NEIGHBOURS]);
        let spacings: Vec<f64> =
            (0..labels.len()).filter(|&i| labels[i] == cluster).map(spacing).collect();
        nearest(&self.points, centre, 3).last().is_some_and(|near| near.0 <= median(&spacings))
    }

    fn long_border(&self, proposal: &Proposal, a: usize, b: usize) -> bool {
        let labels = &proposal.partition.labels;
        let rows_of = |c: usize| {
            let rows = (0..labels.len()).filter(|&i| labels[i] == c && proposal.dense[i]);
            self.points.select_rows(&rows.collect::<Vec<_>>())
        };
        let faces = |from: &Matrix, to: &Matrix| {
            let across = (0..from.rows()).flat_map(|i| nearest(to, &from.row(i), 1));
            let squares = sorted(across.map(|near| near.0).collect());
            squares.get(LONG_BORDER - 1).is_some_and(|&square| square < 4.0 * squares[0])
        };
        let (a, b) = (rows_of(a), rows_of(b));
        faces(&a, &b) && faces(&b, &a)
    }

    /// Counts the rows of two clusters in windows along the line from one centre (0) to the other
    /// (1). Returns the lowest count between them as a share of the lower peak, or 1 if that could
    /// be chance.
    fn valley(&self, proposal: &Proposal, centres: &[Vec<f64>], a: usize, b: usize) -> f64 {
        let (labels, sizes) = (&proposal.partition.labels, &proposal.partition.sizes);
        let position = |i: usize| {
            // The row is left out of its own centre. With many columns, it would pull the line
            // towards itself and so open a gap that is not there.
            let row = self.points.row(i);
            let centre = |c: usize| -> Vec<f64> {
                let pull = f64::from(labels[i] == c) / (sizes[c] - 1) as f64;
                centres[c]
                    .iter()
                    .zip(&row)
                    .map(|(centre, x)| centre + pull * (centre - x))
                    .collect()
            };
            let from = centre(a);
            let offset =
                |to: &[f64]| -> Vec<f64> { to.iter().zip(&from).map(|(t, f)| t - f).collect() };
            let line = offset(&centre(b));
            dot(&offset(&row), &line) / dot(&line, &line)
        };
        let members: Vec<usize> =
            (0..labels.len()).filter(|&i| labels[i] == a || labels[i] == b).collect();
        let direct = depth(&members.iter().map(|&i| position(i)).collect::<Vec<_>>());
        // Long clusters side by side show their gap only along Fisher's discriminant, which takes
        // many rows to estimate.
        let p = self.points.cols();
        if p == 1 || members.len() < (30 * p).max(150) {
            return direct;
        }
        let x = self.points.select_rows(&members);
        let side: Vec<f64> = members.iter().map(|&i| f64::from(labels[i] == b)).collect();
        LinearModel::ridge(&x, &side, 1e-3 * side.len() as f64).map_or(direct, |linear| {
            let ends = linear.predict(&Matrix::from_fn(2, p, |end, j| centres[[a, b][end]][j]));
            let line = Scale { centre: ends[0], spread: ends[1] - ends[0] };
            direct.min(depth(&line.apply(&linear.predict(&x))))
        })
    }
}

fn depth(positions: &[f64]) -> f64 {
    let around = |at: f64| positions.iter().filter(|t| (*t - at).abs() < 0.2).count() as f64;
    let peak = around(0.0).min(around(1.0));
    let floor = [0.35, 0.5, 0.65].map(around).into_iter().fold(f64::INFINITY, f64::min);
    if peak - floor > SIGNIFICANT * (peak + floor).sqrt() { floor / peak } else { 1.0 }
}

/// Spreads coarsely rounded readings over their rounding step, or each level would be a cluster.
/// A column with only a few levels is taken to mean them.
fn dithered(points: &Matrix, seed: Seed) -> Matrix<'static> {
    let step = |column: &[f64]| {
        let mut levels = sorted(column.to_vec());
        levels.dedup();
        let gaps = levels.windows(2).map(|pair| pair[1] - pair[0]);
        if levels.len() < 5 { 0.0 } else { gaps.fold(f64::INFINITY, f64::min) }
    };
    let (resolutions, mut rng): (Vec<f64>, _) = (points.columns().map(step).collect(), seed.rng());
    Matrix::from_fn(points.rows(), points.cols(), |i, j| {
        points.at(i, j) + resolutions[j] * rng.random_range(-0.5..0.5)
    })
}
