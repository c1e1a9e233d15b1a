//! Storn and Price's differential evolution. A point that breaks its conditions less is better, and
//! among those that break none the losses decide. Several goals keep their Pareto front.

use super::pareto::{front, thinned_out};
use super::space::Axis;
use crate::math::matrix::Matrix;
use crate::math::stats::all;
use crate::seed::{Rng, normal};
use crate::typed;
use rand::RngExt;

typed! {
    pub struct Pool<'a> {
        pub points: Matrix<'a>,
        /// A column for each goal.
        pub losses: Matrix<'a>,
        /// The rank of the worst kind of condition that each point violates, or 0.
        pub severities: &'a [f64],
        /// The size of that violation, or 0.
        pub violations: &'a [f64],
    }
}

impl Pool<'_> {
    fn compare(&self, a: usize, b: usize) -> std::cmp::Ordering {
        let by_loss = self.losses.at(a, 0).total_cmp(&self.losses.at(b, 0));
        let by_violation = self.violations[a].total_cmp(&self.violations[b]);
        self.severities[a].total_cmp(&self.severities[b]).then(by_violation).then(by_loss)
    }

    fn best_first(&self, mut rows: Vec<usize>) -> Vec<usize> {
        rows.sort_by(|&a, &b| self.compare(a, b));
        rows
    }

    /// The `size` rows that live on, in the order of the first goal, and how many of them lead. In
    /// a pool of twice that size, each child meets only its parent, which keeps the points diverse.
    pub fn survivors(&self, size: usize) -> (Vec<usize>, usize) {
        let n = self.points.rows();
        if self.losses.cols() == 1 {
            let winner = |i: usize| if self.compare(i + size, i).is_le() { i + size } else { i };
            let rows = if n == 2 * size { (0..size).map(winner).collect() } else { all(n) };
            return (self.best_first(rows)[..size].to_vec(), 1);
        }
        let (mut left, mut kept, mut leading) = (self.best_first(all(n)), Vec::new(), 0);
        while kept.len() < size {
            let feasible: Vec<usize> =
                left.iter().copied().filter(|&i| self.violations[i] == 0.0).collect();
            let layer = if feasible.is_empty() {
                left[..1].to_vec()
            } else {
                front(&self.losses, &feasible)
            };
            left.retain(|row| !layer.contains(row));
            kept.extend(thinned_out(&self.losses, layer, size - kept.len()));
            leading = if leading == 0 { kept.len() } else { leading };
        }
        (kept, leading)
    }
}

/// A front of more points than this is long enough to have neighbourhoods.
const LONG_FRONT: usize = 20;
/// On a long front, a point mostly mates with this many on either side of it, because they differ
/// in the ways that matter there.
const NEIGHBOURS: usize = 12;
/// The chance that a child also jumps at random along one axis, which keeps a search from stalling.
const JUMP_CHANCE: f64 = 0.15;

/// A child for each of the `parents`, which are as [`Pool::survivors`] gave them. It moves from its
/// parent toward a good point, the guide, and by the difference of two mates.
pub fn children(axes: &[Axis], parents: &Matrix, leading: usize, rng: &mut Rng) -> Matrix<'static> {
    let (n, parents) = (parents.rows(), parents.transposed());
    let child = |i: usize| {
        let is_on_long_front = leading > LONG_FRONT && i < leading;
        let mates = if is_on_long_front && rng.random_bool(0.75) {
            i.saturating_sub(NEIGHBOURS)..leading.min(i + NEIGHBOURS + 1)
        } else {
            0..n
        };
        let guides = if is_on_long_front {
            i..i + 1
        } else if leading > LONG_FRONT {
            0..leading
        } else {
            0..leading.max(n / 6)
        };
        let [guide, a, b] =
            [guides, mates.clone(), mates].map(|rows| parents.col(rng.random_range(rows)));
        let parent = parents.col(i);
        let factor = rng.random_range(0.35..0.95);
        // Most children change nearly all inputs, and the others only a few.
        let crossover = if rng.random_bool(0.75) { 0.95 } else { 0.25 };
        let always_changed = rng.random_range(0..axes.len());
        let value = |(j, axis): (usize, &Axis)| {
            let jumps = j == always_changed && rng.random_bool(JUMP_CHANCE);
            if j != always_changed && !rng.random_bool(crossover) {
                parent[j]
            } else if axis.choices.is_some() && jumps {
                axis.draw(rng)
            } else if axis.choices.is_some() {
                [parent, parent, guide, a][rng.random_range(0..4)][j]
            } else {
                let size = (axis.width() * libm::pow(0.01, rng.random()) / 2.0).max(axis.step());
                let jump = if jumps { size * normal(rng) } else { 0.0 };
                axis.snap(parent[j] + factor * (guide[j] - parent[j] + a[j] - b[j]) + jump)
            }
        };
        axes.iter().enumerate().map(value).collect::<Vec<_>>()
    };
    Matrix::from_columns(axes.len(), &(0..n).map(child).collect::<Vec<_>>()).transposed()
}
