//! The values that each input may take.

use crate::math::matrix::Matrix;
use crate::seed::Rng;
use crate::typed;
use rand::RngExt;
use rand::seq::IndexedRandom;

typed! {
    pub struct Axis {
        pub lower: f64,
        pub upper: f64,
        /// Values have so many decimal places, or any number.
        pub decimals: Option<f64>,
        /// For a label, the numbers of those that are allowed.
        pub choices: Option<Vec<f64>>,
    }
}

impl Axis {
    pub fn width(&self) -> f64 {
        self.upper - self.lower
    }

    /// The distance between neighbouring values, or 0.
    pub fn step(&self) -> f64 {
        self.decimals.map_or(0.0, |decimals| libm::pow(10.0, -decimals))
    }

    /// The nearest value that is allowed.
    pub fn snap(&self, value: f64) -> f64 {
        if let Some(choices) = &self.choices {
            return if choices.contains(&value) {
                value
            } else {
                choices[value as usize % choices.len()]
            };
        }
        let rounded = self.decimals.map_or(value, |decimals| {
            let factor = libm::pow(10.0, decimals);
            (value * factor).round() / factor
        });
        // A limit is allowed as it is, even if it has more digits.
        let is_inside = value > self.lower && value < self.upper;
        let value = if is_inside { rounded } else { value };
        value.clamp(self.lower, self.upper)
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        match self.choices.as_ref().and_then(|choices| choices.choose(rng)) {
            Some(&choice) => choice,
            None => self.snap(
                self.lower + (self.width() + self.step()) * rng.random::<f64>() - self.step() / 2.0,
            ),
        }
    }

    pub fn gap(&self, a: f64, b: f64) -> f64 {
        if self.choices.is_some() || self.width() == 0.0 {
            f64::from(a != b)
        } else {
            (a - b) / self.width()
        }
    }
}

/// For each of the `points`, the nearest of the `others` and the distance to it. Each axis has the
/// length 1.
pub fn nearest(axes: &[Axis], points: &Matrix, others: &Matrix) -> Vec<(usize, f64)> {
    let others = others.transposed();
    let nearest_to = |i: usize| {
        let point = points.row(i);
        let square = |other: &[f64]| -> f64 {
            axes.iter()
                .zip(point.iter().zip(other))
                .map(|(axis, (&a, &b))| axis.gap(a, b).powi(2))
                .sum()
        };
        let closest = others.columns().map(square).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        closest.map_or((0, f64::INFINITY), |(row, square)| (row, square.sqrt()))
    };
    (0..points.rows()).map(nearest_to).collect()
}

/// Points to start from: the `runs`, blends of two of them, and `count` anywhere.
pub fn starts(axes: &[Axis], runs: &Matrix, count: usize, rng: &mut Rng) -> Matrix<'static> {
    let mut points: Vec<Vec<f64>> = Vec::new();
    for k in 0..runs.rows() + 2 * count {
        let [a, b] = [k % runs.rows(), rng.random_range(0..runs.rows())];
        let share = if k < runs.rows() { 0.0 } else { rng.random_range(-0.3..0.5) };
        let value = |(j, axis): (usize, &Axis)| match axis.choices {
            _ if k >= runs.rows() + count => axis.draw(rng),
            Some(_) => axis.snap(runs.at(a, j)),
            None => axis.snap(runs.at(a, j) + share * (runs.at(b, j) - runs.at(a, j))),
        };
        points.push(axes.iter().enumerate().map(value).collect());
    }
    Matrix::from_columns(axes.len(), &points).transposed()
}
