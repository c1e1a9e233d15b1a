//! A Gaussian process with one length scale an input, on z-scores.
//!
//! The kernel is Matérn 5/2, the squared exponential or the exponential, and is tuned on a sample
//! of the rows. Collinear inputs, such as a spectrum, can first be replaced by whitened principal
//! components. Classes are fitted as zeros and ones, which are then calibrated on each row's
//! prediction from the others.

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::dataset::TargetKind;
use crate::data::record::{Owned, Record};
use crate::engines::gaussian_process::{
    JITTER, Kernel, Priors, Sample, Tuning, climb, covariances, export_kernel, factorise, kernel,
    stretch, tune, unpack,
};
use crate::engines::pool;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::loss::{Loss, log_loss::LogLoss};
use crate::math::eigen::Components;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{QUERIES, argmax, dot, squared_distances_of_several};
use crate::math::stats::{all, sd};
use crate::record;
use crate::runtime::Control;
use rand::seq::SliceRandom;
use rayon::prelude::*;

pub struct Gp {
    id: &'static str,
    label: &'static str,
    smooth: f64,
    components: f64,
}

pub const MATERN: Gp = Gp { id: "gp", label: "Gaussian process", smooth: 0.0, components: 0.0 };
pub const SMOOTH: Gp =
    Gp { id: "gp_smooth", label: "smooth Gaussian process", smooth: 1.0, components: 0.0 };
pub const ON_COMPONENTS: Gp = Gp {
    id: "gp_pca",
    label: "Gaussian process on principal components",
    smooth: 0.0,
    components: 15.0,
};

impl Learner for Gp {
    fn about(&self) -> About {
        About::new(Family::added("runGP", "Gaussian Processes"), self.id, self.label)
            .hyperparameter("smooth", self.smooth, 0.0, 1.0)
            .hyperparameter("rough", 0.0, 0.0, 1.0)
            .hyperparameter("components", self.components, 0.0, 200.0)
            .hyperparameter("starts", 2.0, 1.0, 3.0)
            .hyperparameter("tuning_rows", 400.0, 10.0, 2_000.0)
            .hyperparameter("blocks", 0.0, 0.0, 100.0)
            .hyperparameter("tied", 0.0, 0.0, 1.0)
            .also_classes()
            .holding_rows()
            .averaged()
            .work(200, 2_500)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, options) = (job.scaled(), &job.options);
        let tuning = Tuning {
            shape: shape_of(options.count("smooth") > 0, options.count("rough") > 0),
            tied: options.count("tied") > 0,
            starts: options.count("starts"),
        };
        let front = whitener(&data.x, options.count("components"), job.control)?;
        let (n, target) = (data.y.len(), job.target());
        let y = match job.kind {
            TargetKind::Number => Matrix::new(data.y.clone(), n, 1),
            TargetKind::Classes(count) => indicators(job, count),
        };
        let noise: Vec<f64> = (0..n).map(|i| target.weight(i).recip()).collect();
        let tuned = Sample {
            points: project(&data.x, front.as_ref()),
            y: y.select(&all(n), &all(y.cols())[job.kind.first_learned()..]),
            noise,
        };
        let logs = tuned_logs(job, &tuned, tuning)?;
        let (scales, signal, noise) = unpack(&logs);
        let points = stretch(&tuned.points, &scales);
        let factor = factorise(
            covariances(&points, tuning.shape, job.control)?.0,
            noise / signal,
            &tuned.noise,
            job.control,
        )?;
        let mut weights = Matrix::from_columns(
            n,
            &y.columns().map(|column| factor.solve(column)).collect::<Vec<_>>(),
        );
        let mut levels = None;
        if let TargetKind::Classes(_) = job.kind {
            let precisions =
                factor.inverse_factor().mapv(|entry| entry * entry).sum_axis(ndarray::Axis(0));
            let left_out =
                Matrix::from_fn(n, y.cols(), |i, k| y.at(i, k) - weights.at(i, k) / precisions[i]);
            let (slope, intercepts) = pool::calibrate(&left_out, &target);
            (weights, levels) = (weights.map(|weight| slope * weight), Some(intercepts));
        }
        let fitted = record!(
            "weights" => weights.into_data(),
            "points" => points,
            "scales" => scales,
            "noise_ratio" => noise / signal + JITTER,
            "smooth" => tuning.shape == Kernel::SquaredExponential,
        "rough" => tuning.shape == Kernel::Exponential,
            "front" => front.unwrap_or(Matrix::from_columns(0, &[])),
        );
        Ok(data.attach(job.kind.attach(fitted).with_some("levels", levels)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let width = record.reals("scales")?.len();
        let front = record.matrix("front")?;
        let front = (front.cols() > 0).then(|| record.finite_matrix("front", width)).transpose()?;
        intact(front.map_or(width, Matrix::rows) == inputs, "scales")?;
        let (points, scales) =
            (record.finite_matrix("points", width)?, record.finite("scales", width)?);
        let is_rough = record.get("rough").is_some() && record.flag("rough")?;
        let (kind, shape) =
            (TargetKind::of_fit(record)?, shape_of(record.flag("smooth")?, is_rough));
        let levels = match kind {
            TargetKind::Number => &[0.0],
            TargetKind::Classes(count) => record.finite("levels", count)?,
        };
        let weights = Matrix::new(
            record.finite("weights", points.rows() * levels.len())?,
            points.rows(),
            levels.len(),
        );
        on_scale(record, inputs, Posterior { front, points, scales, weights, levels, kind, shape })
    }
}

/// The logarithms of the length scales and the variances, from `tuning_rows` of the `sample`. With
/// `blocks`, those are only a start, and so many neighbourhoods of as many rows refine it.
fn tuned_logs(job: &Job, sample: &Sample, tuning: Tuning) -> Result<Vec<f64>> {
    let (n, width) = (sample.points.rows(), sample.points.cols());
    let priors = match job.kind {
        TargetKind::Number => Priors::for_z_scores(width),
        TargetKind::Classes(_) => Priors::for_indicators(width),
    };
    let (blocks, rows) = (job.options.count("blocks"), job.options.count("tuning_rows"));
    // So few rows take no longer all at once than in two stages.
    let rows = if blocks > 0 && 2 * n <= 3 * rows { n } else { rows };
    let (_, logs) = tune(&sample.take(&job.seed.sample(n, rows)), tuning, &priors, job.control)?;
    if blocks == 0 || n <= rows {
        return Ok(logs);
    }
    let mut found = neighbourhoods(&stretch(&sample.points, &unpack(&logs).0), all(n), rows);
    found.shuffle(&mut job.seed.named("blocks").rng());
    let samples: Vec<Sample> = found.iter().take(blocks).map(|rows| sample.take(rows)).collect();
    Ok(climb(&samples, &logs, tuning, &priors, job.control)?.1)
}

/// Splits the `rows` along their widest column, again and again, into the fewest blocks of at
/// `most` so many. Close rows show the short length scales that a thin sample cannot.
fn neighbourhoods(points: &Matrix, mut rows: Vec<usize>, most: usize) -> Vec<Vec<usize>> {
    let count = rows.len().div_ceil(most);
    if count == 1 {
        return vec![rows];
    }
    let spreads: Vec<f64> = points.columns().map(|column| sd(&gather(column, &rows))).collect();
    let widest = points.col(argmax(&spreads).0);
    rows.sort_by(|&a, &b| widest[a].total_cmp(&widest[b]));
    let upper = rows.split_off(rows.len() * (count / 2) / count);
    [rows, upper].into_iter().flat_map(|half| neighbourhoods(points, half, most)).collect()
}

fn shape_of(is_smooth: bool, is_rough: bool) -> Kernel {
    match (is_smooth, is_rough) {
        (_, true) => Kernel::Exponential,
        (true, false) => Kernel::SquaredExponential,
        (false, false) => Kernel::Matern,
    }
}

/// For each class, 1 in its rows less its share, with a variance of 1 on average.
fn indicators(job: &Job, classes: usize) -> Matrix<'static> {
    let shares = LogLoss.start(&job.target());
    let spread = ((1.0 - dot(&shares, &shares)) / classes as f64).sqrt();
    Matrix::from_fn(job.y.len(), classes, |i, k| {
        (f64::from(job.y[i] == k as f64) - shares[k]) / spread
    })
}

struct Posterior<'a> {
    front: Option<&'a Matrix<'a>>,
    points: &'a Matrix<'a>,
    scales: &'a [f64],
    weights: Matrix<'a>,
    levels: &'a [f64],
    kind: TargetKind,
    shape: Kernel,
}

impl Fitted for Posterior<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let (queries, width) = (stretch(&project(x, self.front), self.scales), self.levels.len());
        let score_rows = |(values, derivatives): &mut ([Vec<f64>; QUERIES], Vec<f64>),
                          (block, scores): (usize, &mut [f64])| {
            let row = |k: usize| (block * QUERIES + k).min(x.rows() - 1);
            let of_column = |column: &[f64]| std::array::from_fn(|k| column[row(k)]);
            let block: Vec<[f64; QUERIES]> = queries.columns().map(of_column).collect();
            squared_distances_of_several(self.points, &block, values);
            for (values, scores) in values.iter_mut().zip(scores.chunks_mut(width)) {
                kernel(self.shape, values, derivatives);
                for (k, score) in scores.iter_mut().enumerate() {
                    *score = self.levels[k] + dot(values, self.weights.col(k));
                }
            }
            control.check()
        };
        let (scratch, mut scores) = (vec![0.0; self.points.rows()], vec![0.0; x.rows() * width]);
        scores.par_chunks_mut(QUERIES * width).enumerate().try_for_each_init(
            || (std::array::from_fn(|_| scratch.clone()), scratch.clone()),
            score_rows,
        )?;
        Ok(self.kind.link(Matrix::new(scores, width, x.rows()).transposed()).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let queries = self.front.map_or(x, |front| x.dot(front)) / self.scales;
        let weighed = |chunk: Tensor<'g>| {
            export_kernel(self.shape, chunk.squared_distances(self.points)).dot(&self.weights)
        };
        let scores = queries.in_chunks(self.points.data().len(), weighed) + self.levels;
        Ok(self.kind.export_link(scores))
    }
}

/// The map to the leading components, each of variance 1.
fn whitener(z: &Matrix, most: usize, control: &Control) -> Result<Option<Matrix<'static>>> {
    if most == 0 {
        return Ok(None);
    }
    let Components { variances, loadings } = Components::of(z, control)?;
    let count = most.min(variances.len());
    Ok((count > 0)
        .then(|| Matrix::from_fn(z.cols(), count, |j, k| loadings.at(j, k) / variances[k].sqrt())))
}

fn project(z: &Matrix, front: Option<&Matrix>) -> Matrix<'static> {
    let Some(front) = front else { return z.map(|value| value) };
    let by_row = z.transposed();
    Matrix::from_fn(z.rows(), front.cols(), |i, k| dot(by_row.col(i), front.col(k)))
}
