//! The kernels of a Gaussian process, and the search for its length scales, signal variance and
//! noise variance. They maximise the marginal likelihood times log-normal priors.

use crate::error::{Error, Result};
use crate::graph::Tensor;
use crate::math::cholesky::Cholesky;
use crate::math::lbfgs::{Stop, minimise};
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{axpy, dot, exp, squared_distances};
use crate::runtime::Control;
use multiversion::multiversion;
use ndarray::Array2;

/// Noise is at least this share of the signal's variance, which keeps the kernel invertible.
pub const JITTER: f64 = 1e-8;

/// A search stops when three steps have raised the log posterior by less than this for each block.
const LEAST_RISE: f64 = 0.2;
const LEAST_DISTANCE: f64 = 1e-7;

pub struct Sample {
    pub points: Matrix<'static>,
    /// A column for each output. They share one kernel.
    pub y: Matrix<'static>,
    /// Each row's factor on the noise variance.
    pub noise: Vec<f64>,
}

impl Sample {
    pub fn take(&self, rows: &[usize]) -> Sample {
        Sample {
            points: self.points.select_rows(rows),
            y: self.y.select_rows(rows),
            noise: gather(&self.noise, rows),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kernel {
    /// Matérn 1/2, whose functions have corners.
    Exponential,
    /// Matérn 5/2.
    Matern,
    SquaredExponential,
}

#[derive(Clone, Copy)]
pub struct Tuning {
    pub shape: Kernel,
    /// Whether all inputs share one length scale.
    pub tied: bool,
    pub starts: usize,
}

/// The centre and the spread of the logarithm of each.
pub struct Priors {
    pub length: (f64, f64),
    pub signal: (f64, f64),
    pub noise: (f64, f64),
}

impl Priors {
    /// Distances grow with the root of the number of inputs, and so does the typical length scale.
    pub fn for_z_scores(inputs: usize) -> Priors {
        Priors {
            length: (0.7 + 0.5 * libm::log(inputs as f64), 1.3),
            signal: (0.5, 2.0),
            noise: (-3.0, 3.0),
        }
    }

    /// The indicator of a class is mostly noise. A search that starts with little of that shortens
    /// the length scales until no row tells about another.
    pub fn for_indicators(inputs: usize) -> Priors {
        Priors { noise: (0.0, 3.0), ..Priors::for_z_scores(inputs) }
    }
}

pub fn stretch(points: &Matrix, scales: &[f64]) -> Matrix<'static> {
    Matrix::from_fn(points.rows(), points.cols(), |i, j| points.at(i, j) / scales[j])
}

/// The length scales, the signal variance and the noise variance.
pub fn unpack(logs: &[f64]) -> (Vec<f64>, f64, f64) {
    let mut values: Vec<f64> = logs.iter().map(|&log| exp(log)).collect();
    let variances = values.split_off(logs.len() - 2);
    (values, variances[0], variances[1])
}

/// Turns squared distances into correlations, and fills in -2 times their derivatives in that
/// square.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn kernel(shape: Kernel, values: &mut [f64], derivatives: &mut [f64]) {
    let cells = values.iter_mut().zip(derivatives);
    match shape {
        Kernel::Exponential => {
            for (value, derivative) in cells {
                let r = value.sqrt();
                *value = exp(-r);
                // Two points at no distance stay so under any length scales.
                *derivative = if r > LEAST_DISTANCE { *value / r } else { 0.0 };
            }
        }
        Kernel::Matern => {
            for (value, derivative) in cells {
                let r = (5.0 * *value).sqrt();
                let decay = exp(-r);
                (*value, *derivative) =
                    ((1.0 + r + r * r * (1.0 / 3.0)) * decay, (5.0 / 3.0) * (1.0 + r) * decay);
            }
        }
        Kernel::SquaredExponential => {
            for (value, derivative) in cells {
                *value = exp(-0.5 * *value);
                *derivative = *value;
            }
        }
    }
}

pub fn export_kernel(shape: Kernel, squares: Tensor<'_>) -> Tensor<'_> {
    let r = (squares * 5.0).sqrt();
    match shape {
        Kernel::Exponential => (-squares.sqrt()).exp(),
        Kernel::Matern => (r + 1.0 + squares * (5.0 / 3.0)) * (-r).exp(),
        Kernel::SquaredExponential => (squares * -0.5).exp(),
    }
}

/// The lower triangles of [`kernel`]'s two results.
pub fn covariances(
    points: &Matrix,
    shape: Kernel,
    control: &Control,
) -> Result<(Array2<f64>, Array2<f64>)> {
    let n = points.rows();
    let (mut values, mut derivatives) = (vec![0.0; n * n], vec![0.0; n * n]);
    for (i, (values, derivatives)) in
        values.chunks_mut(n).zip(derivatives.chunks_mut(n)).enumerate()
    {
        control.check()?;
        squared_distances(points, 0, &points.row(i), &mut values[..=i]);
        kernel(shape, &mut values[..=i], derivatives);
    }
    let square = |numbers| Array2::from_shape_vec((n, n), numbers).expect("n x n numbers");
    Ok((square(values), square(derivatives)))
}

pub fn factorise(
    mut correlations: Array2<f64>,
    noise_ratio: f64,
    noise: &[f64],
    control: &Control,
) -> Result<Cholesky> {
    control.check()?;
    correlations
        .diag_mut()
        .iter_mut()
        .zip(noise)
        .for_each(|(d, factor)| *d += noise_ratio * factor + JITTER);
    Cholesky::new(correlations)
}

/// The likelihood often has a peak that explains fine detail as noise, and another that fits it.
/// So the search has several starts, given as shifts of the log length scales and the log noise.
const STARTS: [(f64, f64); 3] = [(-0.7, -1.0), (0.5, -3.0), (0.0, 2.0)];

/// The least negative log posterior, and the logarithms that have it.
pub fn tune(
    sample: &Sample,
    tuning: Tuning,
    priors: &Priors,
    control: &Control,
) -> Result<(f64, Vec<f64>)> {
    let mut best = (f64::INFINITY, Vec::new());
    for (longer, noisier) in STARTS.into_iter().take(tuning.starts.max(1)) {
        let lengths = vec![priors.length.0 + longer; sample.points.cols()];
        let start = [lengths, vec![priors.signal.0, priors.noise.0 + noisier]].concat();
        let reached = climb(std::slice::from_ref(sample), &start, tuning, priors, control)?;
        if reached.0 < best.0 {
            best = reached;
        }
    }
    Ok(best)
}

/// As [`tune`] from one `start`, on `blocks` of rows that are taken to be independent.
pub fn climb(
    blocks: &[Sample],
    start: &[f64],
    Tuning { shape, tied, .. }: Tuning,
    &Priors { length, signal, noise }: &Priors,
    control: &Control,
) -> Result<(f64, Vec<f64>)> {
    let width = start.len() - 2;
    let p = if tied { 1 } else { width };
    let priors = [vec![length; p], vec![signal, noise]].concat();
    let in_full = |logs: &[f64]| [&vec![logs[0]; width - p], logs].concat();
    let posterior = |logs: &[f64], gradient: &mut [f64]| {
        let (mut value, mut derivatives) = (0.0, vec![0.0; width + 2]);
        for block in blocks {
            let mut of_block = vec![0.0; width + 2];
            value += match evidence(block, shape, &in_full(logs), &mut of_block, control) {
                Err(Error::Numeric(_)) => return Ok(f64::INFINITY),
                other => other?,
            };
            axpy(1.0, &of_block, &mut derivatives);
        }
        gradient.copy_from_slice(&derivatives[width - p..]);
        gradient[0] += derivatives[..width - p].iter().sum::<f64>();
        for ((log, derivative), (centre, spread)) in logs.iter().zip(gradient).zip(&priors) {
            value += 0.5 * ((log - centre) / spread).powi(2);
            *derivative += (log - centre) / (spread * spread);
        }
        Ok(value)
    };
    let enough = LEAST_RISE * blocks.len() as f64;
    let stop = Stop { iterations: 60, window: 3, relative: 0.0, absolute: enough };
    let mut logs = start[width - p..].to_vec();
    let reached = minimise(&mut logs, stop, posterior)?.value;
    Ok((reached, in_full(&logs)))
}

/// The negative log marginal likelihood `½ yᵀK⁻¹y + ½ ln|K|`, and its gradient in the logs of the
/// length scales, the signal variance and the noise variance.
pub fn evidence(
    Sample { points, y, noise: factors }: &Sample,
    shape: Kernel,
    logs: &[f64],
    gradient: &mut [f64],
    control: &Control,
) -> Result<f64> {
    let (n, p, outputs) = (y.rows(), points.cols(), y.cols() as f64);
    let (scales, signal, noise) = unpack(logs);
    let points = stretch(points, &scales);
    let (correlations, mut weights) = covariances(&points, shape, control)?;
    let factor = factorise(correlations, noise / signal, factors, control)?;
    let (alphas, inverse): (Vec<Vec<f64>>, _) =
        (y.columns().map(|column| factor.solve(column)).collect(), factor.inverse());
    let fit = dot(y.data(), &alphas.concat()) / signal;

    // Each pair of rows weighs in by (K⁻¹ - ααᵀ) times the kernel's derivative.
    let (mut totals, mut pairs, mut trace) = (vec![0.0; n], Vec::new(), 0.0);
    for (a, (mut row, inverse)) in weights.rows_mut().into_iter().zip(inverse.rows()).enumerate() {
        let row = row.as_slice_mut().expect("row-major");
        pairs.clear();
        pairs.extend(
            inverse.to_slice().expect("row-major")[..=a].iter().map(|entry| outputs * entry),
        );
        alphas.iter().for_each(|alpha| axpy(-alpha[a] / signal, alpha, &mut pairs));
        (row[a], trace) = (0.0, trace + factors[a] * pairs[a]);
        totals[a] += dot(&row[..a], &pairs);
        row.iter_mut().zip(&pairs).for_each(|(weight, pair)| *weight *= pair);
        axpy(1.0, &row[..a], &mut totals);
    }
    let mixed = weights.dot(&points.view());
    for (j, column) in points.columns().enumerate() {
        gradient[j] =
            (0..n).map(|a| column[a] * (totals[a] * column[a] - 2.0 * mixed[[a, j]])).sum();
    }
    gradient[p + 1] = 0.5 * noise / signal * trace;
    gradient[p] = 0.5 * (outputs * n as f64 - fit) - gradient[p + 1];
    Ok(0.5 * (fit + outputs * (n as f64 * logs[p] + factor.log_determinant())))
}
