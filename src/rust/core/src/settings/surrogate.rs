//! A Gaussian process of past runs, which also knows where it is unsure. Each input spans 0 to 1.
//! The target is first bent by the warp under which the runs are likeliest.

use crate::data::record::Owned;
use crate::engines::gaussian_process::{
    Kernel, Priors, Sample, Tuning, covariances, factorise, kernel, stretch, tune, unpack,
};
use crate::error::Result;
use crate::math::cholesky::Cholesky;
use crate::math::matrix::Matrix;
use crate::math::simd::{dot, squared_distances};
use crate::math::stats::{mean, range, sd};
use crate::runtime::Control;
use crate::{record, typed};

/// The true target's standard deviation counts this much. With a few dozen runs to spend, closing
/// in on a good region gains more than looking for another.
const EXPLORATION: f64 = 0.65;

/// The slope of a warp at the least run, over that at the greatest.
const BENDS: [f64; 5] = [1.0, 6.0, 1.0 / 6.0, 40.0, 1.0 / 40.0];

typed! {
    /// A logarithm between the least and the greatest run, and straight beyond them. It ends in
    /// z-scores.
    pub struct Warp { low: f64, width: f64, bend: f64, centre: f64, spread: f64 }

    pub struct Surrogate<'a> { logs: &'a [f64], warp: Warp }
}

impl Warp {
    fn of(y: &[f64], bend: f64) -> Warp {
        let (low, high) = range(y);
        let raw = Warp { low, width: (high - low).max(1e-300), bend, centre: 0.0, spread: 1.0 };
        let bent: Vec<f64> = y.iter().map(|&value| raw.apply(value)).collect();
        Warp { centre: mean(&bent), spread: sd(&bent).max(1e-9), ..raw }
    }

    fn apply(&self, value: f64) -> f64 {
        let (share, k) = ((value - self.low) / self.width, self.bend - 1.0);
        ((if k == 0.0 { share } else { libm::log1p(k * share) / k }) - self.centre) / self.spread
    }

    fn log_derivative(&self, value: f64) -> f64 {
        -libm::log(self.spread * (1.0 + (self.bend - 1.0) * (value - self.low) / self.width))
    }

    fn undo(&self, score: f64) -> f64 {
        let (bent, k) = (self.centre + self.spread * score, self.bend - 1.0);
        if k == 0.0 {
            return self.low + self.width * bent;
        }
        let inside = bent.clamp(0.0, libm::log(self.bend) / k);
        let slope = libm::exp(k * inside);
        self.low + self.width * ((slope - 1.0) / k + slope * (bent - inside))
    }
}

/// The record of a [`Surrogate`].
pub fn fit(points: &Matrix, y: &[f64], control: &Control) -> Result<Owned> {
    let priors = Priors {
        length: (-1.2 + 0.5 * libm::log(points.cols() as f64), 0.8),
        signal: (0.7, 1.5),
        noise: (-7.0, 3.0),
    };
    let fit_with_bend = |k: usize| {
        let warp = Warp::of(y, BENDS[k]);
        let scores = Matrix::from_fn(y.len(), 1, |i, _| warp.apply(y[i]));
        let sample =
            Sample { points: points.map(|value| value), y: scores, noise: vec![1.0; y.len()] };
        let (misfit, logs) = tune(
            &sample,
            Tuning { shape: Kernel::Matern, tied: false, starts: 3 },
            &priors,
            control,
        )?;
        let log_jacobian: f64 = y.iter().map(|&value| warp.log_derivative(value)).sum();
        Ok((misfit - log_jacobian + 0.5 * libm::log(warp.bend).abs(), logs, warp))
    };
    let fits = control.each(BENDS.len(), fit_with_bend)?;
    let (_, logs, Warp { low, width, bend, centre, spread }) =
        fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a warp");
    Ok(record!(
        "logs" => logs,
        "warp" => record!(
            "low" => low, "width" => width, "bend" => bend, "centre" => centre, "spread" => spread,
        ),
    ))
}

pub struct Posterior<'a> {
    warp: &'a Warp,
    scales: Vec<f64>,
    signal: f64,
    noise: f64,
    /// The runs, and then the points that are still to be run.
    points: Matrix<'static>,
    weights: Vec<f64>,
    factor: Cholesky,
}

impl Surrogate<'_> {
    /// The first of the `points` have the results `y`. The others only make it surer.
    pub fn posterior(
        &self,
        points: &Matrix,
        y: &[f64],
        control: &Control,
    ) -> Result<Posterior<'_>> {
        let (scales, signal, noise) = unpack(self.logs);
        let points = stretch(points, &scales);
        let factor_of = |rows: usize| {
            let correlations = covariances(&points.stretch(0..rows), Kernel::Matern, control)?.0;
            factorise(correlations, noise / signal, &vec![1.0; rows], control)
        };
        let scores: Vec<f64> = y.iter().map(|&value| self.warp.apply(value)).collect();
        let (weights, factor) = (factor_of(y.len())?.solve(&scores), factor_of(points.rows())?);
        Ok(Posterior { warp: &self.warp, scales, signal, noise, points, weights, factor })
    }
}

/// Of the warped target.
pub struct Moments {
    pub mean: f64,
    pub sd: f64,
}

impl Posterior<'_> {
    /// For each of the `queries`, the moments of its true value.
    pub fn at(&self, queries: &Matrix) -> Vec<Moments> {
        let (queries, mut values) = (stretch(queries, &self.scales), vec![0.0; self.points.rows()]);
        let mut derivatives = values.clone();

        let moments_at = |i: usize| {
            squared_distances(&self.points, 0, &queries.row(i), &mut values);
            kernel(Kernel::Matern, &mut values, &mut derivatives);
            let known = self.factor.whiten(&values);
            Moments {
                mean: dot(&self.weights, &values[..self.weights.len()]),
                sd: (self.signal * (1.0 - dot(&known, &known)).max(0.0)).sqrt(),
            }
        };
        (0..queries.rows()).map(moments_at).collect()
    }

    /// The target at each of the standard normal `scores`: its true value, or a `measured` one.
    pub fn draws(&self, moments: &[Moments], scores: &[f64], measured: bool) -> Matrix<'static> {
        let (share, noise) = if measured { (1.0, self.noise) } else { (EXPLORATION, 0.0) };
        Matrix::from_fn(moments.len(), scores.len(), |i, k| {
            let sd = ((share * moments[i].sd).powi(2) + noise).sqrt();
            self.warp.undo(moments[i].mean + scores[k] * sd)
        })
    }
}
