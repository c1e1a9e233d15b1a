//! Which combinations of inputs occurred in training.
//!
//! A row is judged by its distance to the nearest of some prototypes, in whitened principal
//! components. The limit comes from rows that were held out of all that. Each prototype is the mean
//! of several neighbouring rows, and no row is in two of them, so no row can be read back from a
//! cloud.

use crate::data::record::{Owned, positions};
use crate::data::scale::{Normalisation, Scaling};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::eigen::Components;
use crate::math::matrix::{Matrix, gather};
use crate::math::neighbours::nearest;
use crate::math::simd::{argmax, axpy, dot, squared_distances};
use crate::math::stats::{all, mean, quantile, range, sd, sorted};
use crate::runtime::Control;
use crate::{record, typed};

const MOST_COMPONENTS: usize = 24;
/// A component needs so many rows.
const ROWS_PER_COMPONENT: usize = 3;
const MOST_PROTOTYPES: usize = 200;
/// A prototype's rows come from so many times as many neighbours of its seed. A seed is passed over
/// if too few of those are still free.
const NEIGHBOURS_PER_ROW: usize = 2;
const MOST_SEEDS: usize = 2 * MOST_PROTOTYPES;
/// No direction counts as narrower than this many standard deviations of a column.
const NARROWEST: f64 = 0.02;
/// The usual distance is one that this share of held-out rows stay within. It is never less than so
/// many whitened units, however dense the data.
const USUAL_SHARE: f64 = 0.99;
const LEAST_USUAL: f64 = 0.35;
/// A row is outside beyond so many times the usual distance.
const LIMIT: f64 = 1.75;
/// The limit is never less than this multiple of the usual distance to a prototype. Where it can,
/// it leaves the second's margin around the training rows.
const LEAST_LIMIT: f64 = 1.2;
const OWN_ROW_MARGIN: f64 = 1.02;
const CALIBRATION_FOLDS: usize = 3;
/// A column with at most so many values holds the settings of an experiment.
const MOST_LEVELS: usize = 12;
/// Inputs move together along a component whose spread is below this.
const THIN_SPREAD: f64 = 0.5;
/// The data count as going at least so many whitened units to either side of such a component.
const LEAST_EXTENT: f64 = 0.25;

typed! {
    pub struct Cloud<'a> {
        pub columns: Vec<usize>,
        /// For each of them, its mean and the inverse of its standard deviation.
        pub scales: Matrix<'a>,
        pub loadings: Matrix<'a>,
        /// The spread of each component, and last of what they leave.
        pub spreads: Vec<f64>,
        pub prototypes: Matrix<'a>,
        /// A distance that few ordinary rows pass, and one that is clearly outside.
        pub usual: f64,
        pub limit: f64,
    }
}

/// How the rows that a cloud is fitted to are to be treated.
#[derive(Clone, Copy)]
pub struct Sample {
    /// Whether neighbouring rows depend on each other, and so must be held out together.
    pub rows_depend: bool,
    /// How many different rows each prototype is the mean of.
    pub rows_per_prototype: usize,
}

/// The record of a [`Cloud`]. `x` has no gaps, and holds these `columns` of the features.
pub fn fit(x: &Matrix, columns: &[usize], sample: Sample, control: &Control) -> Result<Owned> {
    let count = x.rows();
    let fold_of = |i: usize| {
        let unit = if sample.rows_depend { i * 2 * CALIBRATION_FOLDS / count } else { i };
        unit % CALIBRATION_FOLDS
    };
    let held_out_distances = |fold: usize| {
        let (tested, others): (Vec<usize>, Vec<usize>) =
            (0..count).partition(|&i| fold_of(i) == fold);
        let (mut cloud, points) = Cloud::without_prototypes(&x.select_rows(&others), control)?;
        let tested: Vec<Vec<f64>> = tested.iter().map(|&i| cloud.coordinates(&x.row(i))).collect();
        Ok([sample.rows_per_prototype, 1].map(|size| {
            cloud.prototypes = prototypes_of(&points, size);
            tested.iter().map(|point| cloud.nearest(point).1).collect::<Vec<f64>>()
        }))
    };
    let distances = control.try_map(CALIBRATION_FOLDS, held_out_distances)?;
    let between: f64 = x.columns().map(|column| between_settings(column).powi(2)).sum();
    let [usual_to_means, usual_to_rows] = [0, 1].map(|k| {
        let mut pooled: Vec<f64> = distances.iter().flat_map(|fold| fold[k].clone()).collect();
        libm::hypot(quantile(&mut pooled, USUAL_SHARE).max(LEAST_USUAL), between.sqrt() / LIMIT)
    });
    let (mut cloud, points) = Cloud::without_prototypes(x, control)?;
    cloud.prototypes = prototypes_of(&points, sample.rows_per_prototype);
    let to_own_row = |i: usize| cloud.nearest(&points.row(i)).1;
    let furthest_row = (0..points.rows()).map(to_own_row).fold(0.0, f64::max);
    // Means lie further inside than the outermost rows. That lengthens the usual distance, but
    // widens the limit only as far as those rows need.
    let limit = (OWN_ROW_MARGIN * furthest_row)
        .clamp(LIMIT * usual_to_means.min(usual_to_rows), LIMIT * usual_to_means)
        .max(LEAST_LIMIT * usual_to_means);
    Ok(record!(
        "columns" => positions(columns),
        "scales" => cloud.scales,
        "loadings" => cloud.loadings,
        "spreads" => cloud.spreads,
        "prototypes" => cloud.prototypes,
        "usual" => limit / LIMIT,
        "limit" => limit,
    ))
}

/// For a column of a few settings, half their widest gap in standard deviations: the way between
/// them is no new combination. A flag has no such way.
fn between_settings(column: &[f64]) -> f64 {
    let mut levels = sorted(column.to_vec());
    levels.dedup();
    if !(2..=MOST_LEVELS).contains(&levels.len()) || levels == [0.0, 1.0] {
        return 0.0;
    }
    levels.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max) / (2.0 * sd(column))
}

/// Means of `size` neighbouring points that cover them all. Each is seeded by the point that is
/// furthest from the seeds before it. The points are all different.
fn prototypes_of(points: &Matrix, size: usize) -> Matrix<'static> {
    let (mut prototypes, mut is_taken) = (Vec::new(), vec![false; points.rows()]);
    let mut to_nearest_seed = vec![f64::INFINITY; points.rows()];
    let mut to_seed = to_nearest_seed.clone();
    for _ in 0..MOST_SEEDS.min(points.rows()) {
        let seed_row = argmax(&to_nearest_seed).0;
        let seed = points.row(seed_row);
        squared_distances(points, 0, &seed, &mut to_seed);
        to_nearest_seed.iter_mut().zip(&to_seed).for_each(|(least, new)| *least = least.min(*new));
        let neighbours = nearest(points, &seed, NEIGHBOURS_PER_ROW * size).into_iter();
        let group: Vec<usize> =
            neighbours.map(|(_, i)| i).filter(|&i| !is_taken[i]).take(size).collect();
        if group.contains(&seed_row) && group.len() == size.min(points.rows()) {
            group.iter().for_each(|&i| is_taken[i] = true);
            prototypes.push(points.columns().map(|column| mean(&gather(column, &group))).collect());
        }
        if prototypes.len() == MOST_PROTOTYPES {
            break;
        }
    }
    Matrix::from_columns(points.cols(), &prototypes).transposed()
}

/// The first of each set of equal rows.
fn distinct_rows(x: &Matrix) -> Vec<usize> {
    let mut seen = std::collections::BTreeSet::new();
    let bits = |i: usize| x.row(i).into_iter().map(f64::to_bits).collect::<Vec<_>>();
    (0..x.rows()).filter(|&i| seen.insert(bits(i))).collect()
}

impl Cloud<'_> {
    /// The cloud's axes, and the coordinates of the different rows on them.
    fn without_prototypes(
        x: &Matrix,
        control: &Control,
    ) -> Result<(Cloud<'static>, Matrix<'static>)> {
        let scaling = Scaling::fit(Normalisation::ZScore, x);
        let Components { variances, loadings } = Components::of(&scaling.apply(x), control)?;
        let count = variances.len().min(MOST_COMPONENTS).min(x.rows() / ROWS_PER_COMPONENT);
        let left: f64 = variances[count..].iter().sum();
        let scales: Vec<Vec<f64>> = (scaling.0.iter())
            .map(|scale| {
                vec![scale.centre, if scale.spread > 0.0 { scale.spread.recip() } else { 0.0 }]
            })
            .collect();
        let variances = variances[..count].iter().chain([&left]);
        let cloud = Cloud {
            columns: all(x.cols()),
            scales: Matrix::from_columns(2, &scales),
            loadings: loadings.select(&all(x.cols()), &all(count)),
            spreads: variances.map(|variance| variance.sqrt().max(NARROWEST)).collect(),
            prototypes: Matrix::missing(0, count + 1),
            usual: 1.0,
            limit: 1.0,
        };
        let points: Vec<Vec<f64>> =
            distinct_rows(x).into_iter().map(|i| cloud.coordinates(&x.row(i))).collect();
        Ok((cloud, Matrix::from_columns(count + 1, &points).transposed()))
    }

    pub fn fits(&self, features: usize) -> bool {
        let (columns, dimensions) = (self.columns.len(), self.spreads.len());
        self.columns.iter().all(|&j| j < features)
            && [self.scales.rows(), self.scales.cols()] == [2, columns]
            && [self.loadings.rows(), self.loadings.cols() + 1] == [columns, dimensions]
            && self.prototypes.cols() == dimensions
            && (1..=MOST_PROTOTYPES).contains(&self.prototypes.rows())
    }

    /// The whitened scores of the `values`, and last the length of what those leave.
    pub fn coordinates(&self, values: &[f64]) -> Vec<f64> {
        let z_score = |(value, scale): (&f64, &[f64])| (value - scale[0]) * scale[1];
        let z: Vec<f64> = values.iter().zip(self.scales.columns()).map(z_score).collect();
        let mut scores: Vec<f64> =
            self.loadings.columns().map(|loading| dot(loading, &z)).collect();
        scores.push((dot(&z, &z) - dot(&scores, &scores)).max(0.0).sqrt());
        scores.iter().zip(&self.spreads).map(|(score, spread)| score / spread).collect()
    }

    /// The nearest prototype, and its distance.
    pub fn nearest(&self, point: &[f64]) -> (usize, f64) {
        let mut squares = [0.0; MOST_PROTOTYPES];
        let squares = &mut squares[..self.prototypes.rows()];
        squared_distances(&self.prototypes, 0, point, squares);
        squares.iter_mut().for_each(|square| *square = -*square);
        let (prototype, negated_square) = argmax(squares);
        (prototype, (-negated_square).sqrt())
    }

    /// That distance for each row of the features `x`. It is 0 for a row with a gap.
    pub fn export_distance<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let values = x.columns(&self.columns);
        let z = (values - self.scales.row(0)) * self.scales.row(1);
        let scores = if self.loadings.cols() > 0 { z.dot(&self.loadings) } else { z.columns(&[]) };
        let left = (z.by_row("ReduceSumSquare") - scores.by_row("ReduceSumSquare")).max(0.0).sqrt();
        let points = Tensor::join(&[scores, left]) / &self.spreads[..];
        let distances = points.in_chunks(self.prototypes.data().len(), |points| {
            points.squared_distances(&self.prototypes).by_row("ReduceMin").sqrt()
        });
        (!values.is_usable()).any().pick(0.0, distances)
    }

    /// The distance midway between the usual one and the limit.
    pub fn edge(&self) -> f64 {
        (self.usual + self.limit) / 2.0
    }

    /// The feature whose change would bring the `point` nearer to the `prototype` fastest.
    pub fn blamed(&self, point: &[f64], prototype: usize) -> usize {
        let mut gradient = vec![0.0; self.columns.len()];
        for (k, loading) in self.loadings.columns().enumerate() {
            let offset = (point[k] - self.prototypes.at(prototype, k)) / self.spreads[k];
            axpy(offset, loading, &mut gradient);
        }
        self.columns
            [argmax(&gradient.iter().map(|derivative| derivative.abs()).collect::<Vec<_>>()).0]
    }

    /// For each row of the features `x`: 1 on the edge of the region that the data vouch for, and
    /// more beyond it. Where inputs move together, that edge is no further out than the data went.
    pub fn relative_distances(&self, x: &Matrix) -> Vec<f64> {
        let thin = (0..self.loadings.cols()).filter(|&k| self.spreads[k] < THIN_SPREAD);
        let extents: Vec<(usize, (f64, f64))> =
            thin.map(|k| (k, range(self.prototypes.col(k)))).collect();
        let relative_distance = |i: usize| {
            let point = self.coordinates(&gather(&x.row(i), &self.columns));
            let across = extents.iter().map(|&(k, (low, high))| {
                (point[k] / high.max(LEAST_EXTENT)).max(point[k] / low.min(-LEAST_EXTENT))
            });
            across.fold(self.nearest(&point).1 / self.edge(), f64::max)
        };
        (0..x.rows()).map(relative_distance).collect()
    }
}
