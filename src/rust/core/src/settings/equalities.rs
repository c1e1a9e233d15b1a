//! Moves points onto equalities, such as a mixture's sum, by one step of Newton's method.

use super::space::Axis;
use crate::math::cholesky::solve_small;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};

/// A point with the `gaps` of its equalities. `gradients` has a row for each equality, and a
/// column for each axis.
struct Point<'a> {
    axes: &'a [Axis],
    values: Vec<f64>,
    gaps: Vec<f64>,
    gradients: Matrix<'a>,
}

impl Point<'_> {
    fn set(&mut self, j: usize, value: f64) {
        axpy(value - self.values[j], self.gradients.col(j), &mut self.gaps);
        self.values[j] = value;
    }

    /// The shortest move of the `free` axes. One that meets its limit stays there.
    fn slide(&mut self, mut free: Vec<usize>) {
        let m = self.gaps.len();
        while !free.is_empty() {
            let room = |j: usize| self.axes[j].width().powi(2);
            let product = |a: usize, b: usize| -> f64 {
                free.iter()
                    .map(|&j| room(j) * self.gradients.at(a, j) * self.gradients.at(b, j))
                    .sum()
            };
            let products = Matrix::from_fn(m, m, |a, b| {
                if a == b { product(a, a) * (1.0 + 1e-10) + 1e-30 } else { product(a, b) }
            });
            let Some(multipliers) = solve_small(products.into_data(), self.gaps.clone()) else {
                return;
            };
            let before = free.len();
            free.retain(|&j| {
                let axis = &self.axes[j];
                let wanted = self.values[j]
                    - axis.width().powi(2) * dot(self.gradients.col(j), &multipliers);
                self.set(j, wanted.clamp(axis.lower, axis.upper));
                self.values[j] == wanted
            });
            if free.len() == before {
                return;
            }
        }
    }

    /// Whole steps of the `stepped` axes, each of which brings the gaps nearer to 0.
    fn step(&mut self, stepped: &[usize]) {
        for _ in 0..2 * stepped.len() {
            let option = |(j, side): (usize, f64)| {
                let value = self.axes[j].snap(self.values[j] + side * self.axes[j].step());
                let mut gaps = self.gaps.clone();
                axpy(value - self.values[j], self.gradients.col(j), &mut gaps);
                (dot(&gaps, &gaps), j, value)
            };
            let options = stepped.iter().flat_map(|&j| [(j, -1.0), (j, 1.0)]).map(option);
            match options.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((square, j, value)) if square < dot(&self.gaps, &self.gaps) - 1e-18 => {
                    self.set(j, value)
                }
                _ => return,
            }
        }
    }
}

/// `gaps` has a column for each equality, and each of the `gradients` one for each axis.
pub fn project(
    axes: &[Axis],
    points: &Matrix,
    gaps: &Matrix,
    gradients: &[Matrix],
) -> Matrix<'static> {
    let moved = |i: usize| {
        let gradients = Matrix::from_fn(gradients.len(), axes.len(), |k, j| gradients[k].at(i, j));
        let matters = |&j: &usize| {
            axes[j].width() > 0.0 && gradients.col(j).iter().any(|&derivative| derivative != 0.0)
        };
        let free: Vec<usize> = (0..axes.len()).filter(matters).collect();
        let (stepped, smooth): (Vec<usize>, Vec<usize>) =
            free.iter().partition(|&&j| axes[j].step() > 0.0);
        let mut point = Point { axes, values: points.row(i), gaps: gaps.row(i), gradients };
        point.slide(free);
        if !stepped.is_empty() {
            stepped.iter().for_each(|&j| point.set(j, axes[j].snap(point.values[j])));
            point.slide(smooth);
            point.step(&stepped);
        }
        point.values
    };
    Matrix::from_columns(axes.len(), &(0..points.rows()).map(moved).collect::<Vec<_>>())
        .transposed()
}
