//! A Gaussian process with one length scale an input, on z-scores.
//!
//! The kernel is Matérn 5/2, or the squared exponential. Its length scales, signal variance and
//! noise variance maximise the marginal likelihood times log-normal priors, on a sample of the rows.
//! Collinear inputs, such as a spectrum, can first be replaced by whitened principal components.

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::error::{Error, Result, intact};
use crate::math::cholesky::Cholesky;
use crate::math::eigen::Components;
use crate::math::lbfgs::{Stop, minimise};
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{dot, exp, squared_distances};
use crate::record;
use crate::runtime::Control;
use multiversion::multiversion;
use ndarray::Array2;
use rayon::prelude::*;

/// Noise is at least this share of the signal's variance, which keeps the kernel invertible.
const JITTER: f64 = 1e-8;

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
            .setting("smooth", self.smooth, 0.0, 1.0)
            .setting("components", self.components, 0.0, 200.0)
            .setting("starts", 2.0, 1.0, 3.0)
            .setting("tuning_rows", 400.0, 10.0, 2_000.0)
            .work(200, 2_500)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, smooth) = (Scaled::z_scores(job.x, job.y), job.options.count("smooth") > 0);
        let front = whitener(&data.x, job.options.count("components"), job.control)?;
        let points = project(&data.x, front.as_ref());
        let rows = job.seed.sample(data.y.len(), job.options.count("tuning_rows"));
        let logs = tune(
            &points.select_rows(&rows),
            &gather(&data.y, &rows),
            smooth,
            job.options.count("starts"),
            job.control,
        )?;
        let (scales, signal, noise) = unpack(&logs);
        let points = stretch(&points, &scales);
        let factor =
            factorise(covariances(&points, smooth, job.control)?.0, noise / signal, job.control)?;
        let fitted = record!(
            "weights" => factor.solve(&data.y),
            "points" => points,
            "scales" => scales,
            "noise_ratio" => noise / signal + JITTER,
            "smooth" => smooth,
            "front" => front.unwrap_or(Matrix::from_columns(0, &[])),
        );
        Ok(data.attach(fitted))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let width = record.reals("scales")?.len();
        let front = record.matrix("front")?;
        let front = (front.cols() > 0).then(|| record.finite_matrix("front", width)).transpose()?;
        intact(front.map_or(width, Matrix::rows) == inputs, "scales")?;
        let (points, scales) =
            (record.finite_matrix("points", width)?, record.finite("scales", width)?);
        let (weights, smooth) = (record.finite("weights", points.rows())?, record.flag("smooth")?);
        on_scale(record, inputs, Posterior { front, points, scales, weights, smooth })
    }
}

struct Posterior<'a> {
    front: Option<&'a Matrix<'a>>,
    points: &'a Matrix<'a>,
    scales: &'a [f64],
    weights: &'a [f64],
    smooth: bool,
}

impl Fitted for Posterior<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let queries = stretch(&project(x, self.front), self.scales);
        let one = |(values, slopes): &mut (Vec<f64>, Vec<f64>), i: usize| {
            control.check()?;
            squared_distances(self.points, 0, &queries.row(i), values);
            kernel(self.smooth, values, slopes);
            Ok(dot(values, self.weights))
        };
        let scratch = || (vec![0.0; self.weights.len()], vec![0.0; self.weights.len()]);
        (0..x.rows()).into_par_iter().map_init(scratch, one).collect()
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

fn stretch(points: &Matrix, scales: &[f64]) -> Matrix<'static> {
    Matrix::from_fn(points.rows(), points.cols(), |i, j| points.at(i, j) / scales[j])
}

/// The length scales, the signal variance and the noise variance.
fn unpack(logs: &[f64]) -> (Vec<f64>, f64, f64) {
    let mut values: Vec<f64> = logs.iter().map(|&log| exp(log)).collect();
    let variances = values.split_off(logs.len() - 2);
    (values, variances[0], variances[1])
}

/// Turns squared distances into correlations, and fills in -2 times their slopes in that square.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn kernel(smooth: bool, values: &mut [f64], slopes: &mut [f64]) {
    if smooth {
        for (value, slope) in values.iter_mut().zip(slopes) {
            *value = exp(-0.5 * *value);
            *slope = *value;
        }
    } else {
        for (value, slope) in values.iter_mut().zip(slopes) {
            let r = (5.0 * *value).sqrt();
            let decay = exp(-r);
            (*value, *slope) =
                ((1.0 + r + r * r * (1.0 / 3.0)) * decay, (5.0 / 3.0) * (1.0 + r) * decay);
        }
    }
}

/// The lower triangles of [`kernel`]'s two results.
fn covariances(
    points: &Matrix,
    smooth: bool,
    control: &Control,
) -> Result<(Array2<f64>, Array2<f64>)> {
    let n = points.rows();
    let (mut values, mut slopes) = (vec![0.0; n * n], vec![0.0; n * n]);
    for (i, (values, slopes)) in values.chunks_mut(n).zip(slopes.chunks_mut(n)).enumerate() {
        control.check()?;
        squared_distances(points, 0, &points.row(i), &mut values[..=i]);
        kernel(smooth, &mut values[..=i], slopes);
    }
    let square = |numbers| Array2::from_shape_vec((n, n), numbers).expect("n x n numbers");
    Ok((square(values), square(slopes)))
}

fn factorise(
    mut correlations: Array2<f64>,
    noise_ratio: f64,
    control: &Control,
) -> Result<Cholesky> {
    control.check()?;
    correlations.diag_mut().map_inplace(|d| *d += noise_ratio + JITTER);
    Cholesky::new(correlations)
}

/// The likelihood often has a peak that explains fine detail as noise, and another that fits it.
/// So the search has several starts, given as shifts of the log length scales and the log noise.
const STARTS: [(f64, f64); 3] = [(-0.7, -1.0), (0.5, -3.0), (0.0, 2.0)];

fn tune(
    points: &Matrix,
    y: &[f64],
    smooth: bool,
    starts: usize,
    control: &Control,
) -> Result<Vec<f64>> {
    // Distances grow with the root of the number of inputs, and so does the typical length scale.
    let p = points.cols();
    let length = (0.7 + 0.5 * libm::log(p as f64), 1.3);
    let priors = [vec![length; p], vec![(0.5, 2.0), (-3.0, 3.0)]].concat();
    let posterior = |logs: &[f64], gradient: &mut [f64]| {
        let mut value = match evidence(points, y, smooth, logs, gradient, control) {
            Err(Error::Numeric(_)) => return Ok(f64::INFINITY),
            other => other?,
        };
        for ((log, slope), (centre, spread)) in logs.iter().zip(gradient).zip(&priors) {
            value += 0.5 * ((log - centre) / spread).powi(2);
            *slope += (log - centre) / (spread * spread);
        }
        Ok(value)
    };
    let stop = Stop { iterations: 60, window: 3, relative: 0.0, absolute: 0.2 };
    let mut best = (f64::INFINITY, Vec::new());
    for (longer, noisier) in STARTS.into_iter().take(starts.max(1)) {
        let mut logs = [vec![length.0 + longer; p], vec![0.5, -3.0 + noisier]].concat();
        let reached = minimise(&mut logs, stop, posterior)?.value;
        if reached < best.0 {
            best = (reached, logs);
        }
    }
    Ok(best.1)
}

/// The negative log marginal likelihood `½ yᵀK⁻¹y + ½ ln|K|`, and its gradient in the logs of the
/// length scales, the signal variance and the noise variance.
pub fn evidence(
    points: &Matrix,
    y: &[f64],
    smooth: bool,
    logs: &[f64],
    gradient: &mut [f64],
    control: &Control,
) -> Result<f64> {
    let (n, p) = (y.len(), points.cols());
    let (scales, signal, noise) = unpack(logs);
    let points = stretch(points, &scales);
    let (correlations, mut weights) = covariances(&points, smooth, control)?;
    let factor = factorise(correlations, noise / signal, control)?;
    let (alpha, inverse) = (factor.solve(y), factor.inverse());
    let fit = dot(y, &alpha) / signal;

    // Each pair of rows weighs in by (K⁻¹ - ααᵀ) times the kernel's slope.
    let mut totals = vec![0.0; n];
    for (a, (mut row, inverse)) in weights.rows_mut().into_iter().zip(inverse.rows()).enumerate() {
        let (row, inverse) =
            (row.as_slice_mut().expect("row-major"), inverse.to_slice().expect("row-major"));
        let (own, mut sum) = (alpha[a] / signal, 0.0);
        row[a] = 0.0;
        for b in 0..a {
            row[b] *= inverse[b] - own * alpha[b];
            totals[b] += row[b];
            sum += row[b];
        }
        totals[a] += sum;
    }
    let mixed = weights.dot(&points.view());
    for (j, column) in points.columns().enumerate() {
        gradient[j] =
            (0..n).map(|a| column[a] * (totals[a] * column[a] - 2.0 * mixed[[a, j]])).sum();
    }
    gradient[p + 1] = 0.5 * noise / signal * (inverse.diag().sum() - dot(&alpha, &alpha) / signal);
    gradient[p] = 0.5 * (n as f64 - fit) - gradient[p + 1];
    Ok(0.5 * (fit + n as f64 * logs[p] + factor.log_determinant()))
}
