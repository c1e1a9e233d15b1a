//! Fits the peaks of a cluster together with its baseline, which is a polynomial (Susič and others,
//! "Vehicle Axle Distance Detection From Time-series Signals Using Machine Learning"). Its degree
//! and the number of peaks go by the Bayesian information criterion.

use super::measure::{Cluster, interpolate};
use super::shape::{LOG_HEIGHT, LOG_WIDTH, POSITION, Shape};
use super::{Peak, Trace};
use crate::error::Result;
use crate::math::levenberg;
use crate::math::simd::argmax;
use crate::math::stats::mean;
use crate::runtime::Control;
use std::f64::consts::LN_2;

/// A cluster of more points is averaged down to so many, or to so many for each peak.
const MOST_POINTS: usize = 600;
const POINTS_PER_PEAK: usize = 40;
/// The baseline's highest degree, and the points that each degree needs.
const HIGHEST_DEGREE: usize = 4;
const POINTS_PER_DEGREE: usize = 25;
/// A wider peak stands in for the baseline. The window is 2 wide.
const WIDEST: f64 = 1.5;
/// Residuals of a thousandth of the highest peak are too small to explain.
const NEGLIGIBLE_SQUARE: f64 = 1e-6;
/// The residuals' variance may exceed the noise's by this share, over the root of their number.
const CHANCE_EXCESS: f64 = 6.0;
/// A peak under this share of the highest only makes up for a wrong shape.
const LEAST_HEIGHT: f64 = 0.02;
/// The tail's parameter at the start of a fit.
const FIRST_LOG_TAIL: f64 = -0.5;

/// A cluster's points, with x from -1 to 1 and y in units of its highest peak.
pub struct Window<'a> {
    shape: &'a Shape,
    x: Vec<f64>,
    y: Vec<f64>,
    centre: f64,
    half: f64,
    unit: f64,
    noise: f64,
}

/// Peaks on a baseline.
#[derive(Clone)]
pub struct Fit {
    /// The baseline's coefficients, of which there are `terms`, and then each peak's parameters.
    parameters: Vec<f64>,
    terms: usize,
    /// The sum of the squared residuals, or infinity for a fit that makes no sense.
    squares: f64,
}

impl<'a> Window<'a> {
    pub fn new(trace: &Trace, cluster: &Cluster, shape: &'a Shape) -> Self {
        let points = cluster.points.clone();
        let size = points.len().div_ceil(MOST_POINTS.max(POINTS_PER_PEAK * cluster.peaks.len()));
        let x: Vec<f64> = points.clone().map(|at| trace.x_at(at as f64)).collect();
        let (centre, half) = (x[0].midpoint(x[x.len() - 1]), (x[x.len() - 1] - x[0]) / 2.0);
        let unit = cluster.peaks.iter().map(|peak| peak.height).fold(trace.noise, f64::max);
        let y = trace.y[points].chunks(size).map(|block| mean(block) / unit).collect();
        let noise = trace.noise / unit / (size as f64).sqrt();
        Window {
            shape,
            x: x.chunks(size).map(|block| (mean(block) - centre) / half).collect(),
            y,
            centre,
            half,
            unit,
            noise,
        }
    }

    fn peaks<'b>(&self, fit: &'b Fit) -> std::slice::Chunks<'b, f64> {
        fit.parameters[fit.terms..].chunks(self.shape.parameters())
    }

    pub fn count(&self, fit: &Fit) -> usize {
        self.peaks(fit).len()
    }

    fn residuals(&self, parameters: &[f64], terms: usize) -> Vec<f64> {
        let mut residuals: Vec<f64> = self
            .x
            .iter()
            .zip(&self.y)
            .map(|(&x, y)| y - polynomial(&parameters[..terms], x))
            .collect();
        for peak in parameters[terms..].chunks(self.shape.parameters()) {
            residuals
                .iter_mut()
                .zip(&self.x)
                .for_each(|(residual, &x)| *residual -= self.shape.value(peak, x));
        }
        residuals
    }

    /// The derivatives of the residuals. A peak's parameters move only that peak.
    fn jacobian(&self, parameters: &[f64], terms: usize) -> Vec<Vec<f64>> {
        let mut columns = vec![vec![-1.0; self.x.len()]];
        for degree in 1..terms {
            columns
                .push(columns[degree - 1].iter().zip(&self.x).map(|(term, x)| term * x).collect());
        }
        let negated = |peak: &[f64]| self.x.iter().map(|&x| -self.shape.value(peak, x)).collect();
        for peak in parameters[terms..].chunks(self.shape.parameters()) {
            columns.extend(levenberg::jacobian(&negated, peak));
        }
        columns
    }

    fn fitted(&self, mut parameters: Vec<f64>, terms: usize, control: &Control) -> Result<Fit> {
        let squares = levenberg::minimise(
            &|trial| self.residuals(trial, terms),
            &|trial| self.jacobian(trial, terms),
            &mut parameters,
            control,
        )?;
        let mut fit = Fit { parameters, terms, squares };
        // A peak outside the window stands in for the baseline, and one between two points for
        // noise.
        let step = 2.0 / self.x.len() as f64;
        let is_plausible = |peak: &[f64]| {
            peak[POSITION].abs() < 1.0 && (step / 2.0..WIDEST).contains(&libm::exp(peak[LOG_WIDTH]))
        };
        if !self.peaks(&fit).all(is_plausible) {
            fit.squares = f64::INFINITY;
        }
        Ok(fit)
    }

    /// The Bayesian information criterion, with one more parameter for each peak. Lower is better.
    pub fn criterion(&self, fit: &Fit) -> f64 {
        let n = self.x.len() as f64;
        n * libm::log(fit.squares / n + NEGLIGIBLE_SQUARE)
            + (fit.parameters.len() + self.count(fit)) as f64 * libm::log(n)
    }

    /// Whether it leaves no more than noise.
    pub fn explains(&self, fit: &Fit) -> bool {
        let n = self.x.len() as f64;
        fit.squares / n
            < (1.0 + CHANCE_EXCESS / n.sqrt()) * self.noise * self.noise + NEGLIGIBLE_SQUARE
    }

    fn best(&self, fits: impl IntoIterator<Item = Fit>) -> Option<Fit> {
        fits.into_iter().min_by(|a, b| self.criterion(a).total_cmp(&self.criterion(b)))
    }

    /// From the peaks and the baseline in these `parameters`, with the best degree.
    fn with_baseline(&self, parameters: &[f64], terms: usize, control: &Control) -> Result<Fit> {
        let of_degree = |degree: usize| {
            let coefficients = (0..=degree).map(|k| if k < terms { parameters[k] } else { 0.0 });
            self.fitted(
                coefficients.chain(parameters[terms..].iter().copied()).collect(),
                degree + 1,
                control,
            )
        };
        let highest = HIGHEST_DEGREE.min(self.x.len() / POINTS_PER_DEGREE).max(1);
        Ok(self.best((1..=highest).map(of_degree).collect::<Result<Vec<_>>>()?).expect("a degree"))
    }

    fn start_of(&self, place: f64, height: f64, width: f64) -> Vec<f64> {
        [place, libm::log(height), libm::log(width), FIRST_LOG_TAIL][..self.shape.parameters()]
            .to_vec()
    }

    /// The fit of the peaks that were measured.
    pub fn first(&self, cluster: &Cluster, control: &Control) -> Result<Fit> {
        let [left, right] = [cluster.points.start, cluster.points.end - 1]
            .map(|at| interpolate(&cluster.baseline, at as f64) / self.unit);
        let peaks = cluster.peaks.iter().flat_map(|peak| {
            self.start_of(
                (peak.position - self.centre) / self.half,
                peak.height / self.unit,
                peak.width / self.half,
            )
        });
        let line = [left.midpoint(right), (right - left) / 2.0];
        self.with_baseline(&line.into_iter().chain(peaks).collect::<Vec<_>>(), line.len(), control)
    }

    /// The best fit with one more peak. That starts at the largest residual, or as one half of the
    /// peak that is nearest to it.
    pub fn with_another(&self, fit: &Fit, control: &Control) -> Result<Option<Fit>> {
        /// The residuals are smoothed over the window divided by this.
        const PARTS: usize = 40;
        /// A new peak starts with at least this height, and this share of the nearest one's width.
        const NEW_HEIGHT: f64 = 1e-3;
        const NEW_WIDTH: f64 = 0.7;
        /// Halves start so many widths to either side, and narrower by this in the logarithm.
        const OFFSETS: [f64; 2] = [0.15, 0.3];
        const NARROWING: f64 = 0.3;
        let residuals = self.residuals(&fit.parameters, fit.terms);
        let span = (residuals.len() / PARTS).max(1);
        let (top, height) = argmax(&residuals.windows(span).map(mean).collect::<Vec<_>>());
        let (place, size) = (self.x[top + span / 2], self.shape.parameters());
        let nearness = |peak: &[f64]| -(peak[POSITION] - place).abs() / libm::exp(peak[LOG_WIDTH]);
        let at = fit.terms + size * argmax(&self.peaks(fit).map(nearness).collect::<Vec<_>>()).0;
        let (before, nearest, after) =
            (&fit.parameters[..at], &fit.parameters[at..at + size], &fit.parameters[at + size..]);
        let width = libm::exp(nearest[LOG_WIDTH]);

        let new_peak = self.start_of(place, height.max(NEW_HEIGHT), NEW_WIDTH * width);
        let mut starts = vec![[&fit.parameters[..], &new_peak].concat()];
        let half_at = |offset: f64| {
            let mut half = nearest.to_vec();
            half[POSITION] += offset * width;
            half[LOG_HEIGHT] -= LN_2 / 2.0;
            half[LOG_WIDTH] -= NARROWING;
            half
        };
        for offset in OFFSETS {
            starts.push([before, &half_at(-offset), &half_at(offset), after].concat());
        }
        let fits = starts.into_iter().map(|start| self.fitted(start, fit.terms, control));
        match self.best(fits.collect::<Result<Vec<_>>>()?) {
            Some(best) if best.is_sound() && best.parameters.len() < self.x.len() => {
                self.with_baseline(&best.parameters, best.terms, control).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn has_no_tiny_peak(&self, fit: &Fit) -> bool {
        self.peaks(fit).all(|peak| self.shape.summary(peak)[1] > LEAST_HEIGHT)
    }

    /// The peaks in the trace's units. A prominence is over the lowest points toward the
    /// neighbours.
    pub fn peaks_of(&self, fit: &Fit) -> Vec<Peak> {
        /// A valley is sought in so many steps, of which so many make a width. The search ends
        /// where the curve passes this multiple of the peak's top.
        const STEPS: u32 = 200;
        const STEPS_PER_WIDTH: f64 = 40.0;
        const HIGHER: f64 = 1.02;
        let jacobian = self.jacobian(&fit.parameters, fit.terms);
        let variance = fit.squares / (self.x.len() as f64 - fit.parameters.len() as f64).max(1.0);
        let units = [self.half, self.unit, self.half, self.half * self.unit];
        let sum = |x: f64| self.peaks(fit).map(|peak| self.shape.value(peak, x)).sum::<f64>();
        let peak = |(k, parameters): (usize, &[f64])| {
            let values = self.shape.summary(parameters);
            let derivatives =
                levenberg::jacobian(&|trial: &[f64]| self.shape.summary(trial), parameters);
            // The standard error of one measure, by the delta method.
            let error = |part: usize| {
                let mut gradient = vec![0.0; fit.parameters.len()];
                for (j, by_measure) in derivatives.iter().enumerate() {
                    gradient[fit.terms + k * parameters.len() + j] = by_measure[part];
                }
                units[part] * (variance * levenberg::variance(&jacobian, gradient)).sqrt()
            };
            let (centre, top) = (values[0], sum(values[0]));
            let valley = |side: f64| {
                let offset = |step: u32| side * values[2] * f64::from(step) / STEPS_PER_WIDTH;
                let outward = (0..STEPS).map(|step| sum(centre + offset(step)));
                outward.take_while(|&level| level <= HIGHER * top).fold(f64::INFINITY, f64::min)
            };
            let [position, height, width, area] =
                [0, 1, 2, 3].map(|part| units[part] * values[part]);
            let prominence = (self.unit * (top - valley(-1.0).max(valley(1.0)))).clamp(0.0, height);
            Peak {
                position: self.centre + position,
                height,
                width,
                area,
                prominence,
                errors: [0, 1, 2, 3].map(error),
            }
        };
        self.peaks(fit).enumerate().map(peak).collect()
    }

    /// At `x`, the baseline and then each peak above it.
    pub fn curves(&self, fit: &Fit, x: f64) -> Vec<f64> {
        let x = (x - self.centre) / self.half;
        let peaks = self.peaks(fit).map(|peak| self.shape.value(peak, x));
        [polynomial(&fit.parameters[..fit.terms], x)]
            .into_iter()
            .chain(peaks)
            .map(|value| value * self.unit)
            .collect()
    }
}

impl Fit {
    pub fn is_sound(&self) -> bool {
        self.squares.is_finite()
    }
}

fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}
