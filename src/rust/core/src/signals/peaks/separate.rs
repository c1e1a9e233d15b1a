//! Fits the peaks of a cluster together with its baseline, which is a polynomial (Susič and others,
//! "Vehicle Axle Distance Detection From Time-series Signals Using Machine Learning"). Its degree and
//! the number of peaks go by the Bayesian information criterion.

use super::measure::{Cluster, interpolate};
use super::shape::Shape;
use super::{Peak, Trace};
use crate::error::Result;
use crate::math::levenberg;
use crate::math::simd::argmax;
use crate::math::stats::mean;
use crate::runtime::Control;
use std::f64::consts::LN_2;

/// A cluster of more points is averaged down to so many.
const MOST_POINTS: usize = 600;
const HIGHEST_DEGREE: usize = 4;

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

/// The baseline's factors, and then each peak's parameters.
#[derive(Clone)]
pub struct Fit {
    parameters: Vec<f64>,
    terms: usize,
    squares: f64,
}

impl<'a> Window<'a> {
    pub fn new(trace: &Trace, cluster: &Cluster, shape: &'a Shape) -> Self {
        let (points, size) = (
            cluster.points.clone(),
            cluster.points.len().div_ceil(MOST_POINTS.max(40 * cluster.peaks.len())),
        );
        let x: Vec<f64> = points.clone().map(|at| trace.x_at(at as f64)).collect();
        let (centre, half) = (x[0].midpoint(x[x.len() - 1]), (x[x.len() - 1] - x[0]) / 2.0);
        let unit = cluster.peaks.iter().map(|own| own.height).fold(trace.noise, f64::max);
        let y = trace.y[points].chunks(size).map(|own| mean(own) / unit).collect();
        let noise = trace.noise / unit / (size as f64).sqrt();
        Window {
            shape,
            x: x.chunks(size).map(|own| (mean(own) - centre) / half).collect(),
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
        let mut rest: Vec<f64> = self
            .x
            .iter()
            .zip(&self.y)
            .map(|(&x, y)| y - polynomial(&parameters[..terms], x))
            .collect();
        for peak in parameters[terms..].chunks(self.shape.parameters()) {
            rest.iter_mut().zip(&self.x).for_each(|(rest, &x)| *rest -= self.shape.value(peak, x));
        }
        rest
    }

    fn fitted(&self, mut parameters: Vec<f64>, terms: usize, control: &Control) -> Result<Fit> {
        let squares =
            levenberg::minimise(&|own| self.residuals(own, terms), &mut parameters, control)?;
        let mut fit = Fit { parameters, terms, squares };
        // A peak outside the window, or as wide, stands in for the baseline; one between points, for noise.
        let step = 2.0 / self.x.len() as f64;
        if !self
            .peaks(&fit)
            .all(|own| own[0].abs() < 1.0 && (step / 2.0..1.5).contains(&libm::exp(own[2])))
        {
            fit.squares = f64::INFINITY;
        }
        Ok(fit)
    }

    /// Lower is better. A thousandth of the highest peak is too little to explain.
    pub fn criterion(&self, fit: &Fit) -> f64 {
        let n = self.x.len() as f64;
        n * libm::log(fit.squares / n + 1e-6)
            + (fit.parameters.len() + self.count(fit)) as f64 * libm::log(n)
    }

    /// Whether it leaves no more than noise.
    pub fn explains(&self, fit: &Fit) -> bool {
        let n = self.x.len() as f64;
        fit.squares / n < (1.0 + 6.0 / n.sqrt()) * self.noise * self.noise + 1e-6
    }

    fn best(&self, fits: impl IntoIterator<Item = Fit>) -> Option<Fit> {
        fits.into_iter().min_by(|a, b| self.criterion(a).total_cmp(&self.criterion(b)))
    }

    /// From the peaks and the baseline in these `parameters`, with the best degree.
    fn with_baseline(&self, parameters: &[f64], terms: usize, control: &Control) -> Result<Fit> {
        let of_degree = |degree: usize| {
            let factors = (0..=degree).map(|k| if k < terms { parameters[k] } else { 0.0 });
            self.fitted(
                factors.chain(parameters[terms..].iter().copied()).collect(),
                degree + 1,
                control,
            )
        };
        let highest = HIGHEST_DEGREE.min(self.x.len() / 25).max(1);
        Ok(self.best((1..=highest).map(of_degree).collect::<Result<Vec<_>>>()?).expect("a degree"))
    }

    fn start_of(&self, place: f64, height: f64, width: f64) -> Vec<f64> {
        [place, libm::log(height), libm::log(width), -0.5][..self.shape.parameters()].to_vec()
    }

    /// The fit of the peaks that were measured.
    pub fn first(&self, cluster: &Cluster, control: &Control) -> Result<Fit> {
        let [left, right] = [cluster.points.start, cluster.points.end - 1]
            .map(|at| interpolate(&cluster.baseline, at as f64) / self.unit);
        let peaks = cluster.peaks.iter().flat_map(|own| {
            self.start_of(
                (own.position - self.centre) / self.half,
                own.height / self.unit,
                own.width / self.half,
            )
        });
        self.with_baseline(
            &[left.midpoint(right), (right - left) / 2.0]
                .into_iter()
                .chain(peaks)
                .collect::<Vec<_>>(),
            2,
            control,
        )
    }

    /// The best fit with one more peak: where most is left, or by halving the nearest peak.
    pub fn with_another(&self, fit: &Fit, control: &Control) -> Result<Option<Fit>> {
        let rest = self.residuals(&fit.parameters, fit.terms);
        let span = (rest.len() / 40).max(1);
        let (top, height) = argmax(&rest.windows(span).map(mean).collect::<Vec<_>>());
        let (place, size) = (self.x[top + span / 2], self.shape.parameters());
        let distances: Vec<f64> =
            self.peaks(fit).map(|own| -(own[0] - place).abs() / libm::exp(own[2])).collect();
        let at = fit.terms + size * argmax(&distances).0;
        let (nearest, width) = (&fit.parameters[at..at + size], libm::exp(fit.parameters[at + 2]));
        let mut starts = vec![
            [&fit.parameters[..], &self.start_of(place, height.max(1e-3), 0.7 * width)].concat(),
        ];
        for apart in [0.15, 0.3] {
            let [left, right] = [-apart, apart].map(|side| {
                [
                    &[nearest[0] + side * width, nearest[1] - LN_2 / 2.0, nearest[2] - 0.3],
                    &nearest[3..],
                ]
                .concat()
            });
            starts.push(
                [&fit.parameters[..at], &left, &right, &fit.parameters[at + size..]].concat(),
            );
        }
        let fits: Vec<Fit> = starts
            .into_iter()
            .map(|own| self.fitted(own, fit.terms, control))
            .collect::<Result<_>>()?;
        let best = self
            .best(fits)
            .filter(|own| own.squares.is_finite() && own.parameters.len() < self.x.len());
        best.map(|own| self.with_baseline(&own.parameters, own.terms, control)).transpose()
    }

    /// Whether each peak is at least a fiftieth of the highest. Smaller ones mend a wrong shape.
    pub fn has_no_crumbs(&self, fit: &Fit) -> bool {
        self.peaks(fit).all(|own| self.shape.summary(own)[1] > 0.02)
    }

    /// The peaks in the trace's units. A prominence is over the lowest points toward the neighbours.
    pub fn peaks_of(&self, fit: &Fit) -> Vec<Peak> {
        let slopes =
            levenberg::slopes(&|own: &[f64]| self.residuals(own, fit.terms), &fit.parameters);
        let variance = fit.squares / (self.x.len() as f64 - fit.parameters.len() as f64).max(1.0);
        let units = [self.half, self.unit, self.half, self.half * self.unit];
        let sum = |x: f64| self.peaks(fit).map(|own| self.shape.value(own, x)).sum::<f64>();
        let peak = |(k, own): (usize, &[f64])| {
            let (values, gradients) = (
                self.shape.summary(own),
                levenberg::slopes(&|own: &[f64]| self.shape.summary(own), own),
            );
            let error = |part: usize| {
                let mut gradient = vec![0.0; fit.parameters.len()];
                gradients
                    .iter()
                    .enumerate()
                    .for_each(|(j, own)| gradient[fit.terms + k * gradients.len() + j] = own[part]);
                units[part] * (variance * levenberg::variance(&slopes, gradient)).sqrt()
            };
            let base = |side: f64| {
                let outward =
                    (0..200).map(|step| sum(values[0] + side * values[2] * f64::from(step) / 40.0));
                outward
                    .take_while(|&own| own <= 1.02 * sum(values[0]))
                    .fold(f64::INFINITY, f64::min)
            };
            let [position, height, width, area] =
                [0, 1, 2, 3].map(|part| units[part] * values[part]);
            let prominence =
                (self.unit * (sum(values[0]) - base(-1.0).max(base(1.0)))).clamp(0.0, height);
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
        let peaks = self.peaks(fit).map(|own| self.shape.value(own, x));
        [polynomial(&fit.parameters[..fit.terms], x)]
            .into_iter()
            .chain(peaks)
            .map(|own| own * self.unit)
            .collect()
    }
}

impl Fit {
    pub fn is_sound(&self) -> bool {
        self.squares.is_finite()
    }
}

fn polynomial(factors: &[f64], x: f64) -> f64 {
    factors.iter().rev().fold(0.0, |sum, factor| sum * x + factor)
}
