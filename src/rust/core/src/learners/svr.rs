//! Table 3, rows 7 and 8: ε-support vector regression with `K(a, b) = exp(-γ |a - b|²)`, on
//! z-scores of the inputs and the target.
//!
//! It minimises `½ βᵀKβ - yᵀβ + ε Σ|β|` subject to `Σβ = 0` and `|β| ≤ C`, two coefficients at a
//! time. Pairs are chosen as in Fan, Chen and Lin, "Working Set Selection Using Second Order
//! Information for Training Support Vector Machines".

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{argmax, dot, exp_scaled, squared_distances};
use crate::math::stats::mean;
use crate::record;
use crate::runtime::Control;
use multiversion::multiversion;
use rayon::prelude::*;
use std::collections::VecDeque;

const TOLERANCE: f64 = 1e-3;
const CACHE_BYTES: usize = 64 << 20;

pub struct Svr {
    id: &'static str,
    label: &'static str,
    cost: f64,
    /// NaN stands for 1 / inputs.
    gamma: f64,
}

pub const DEFAULT: Svr =
    Svr { id: "svm_default", label: "support vector regression", cost: 1.0, gamma: f64::NAN };
pub const TUNED: Svr = Svr {
    id: "svm_tuned",
    label: "support vector regression, wide kernel",
    cost: 10.0,
    gamma: 0.01,
};

impl Learner for Svr {
    fn about(&self) -> About {
        About::new(Family::paper("runSVM", "Support Vector Machines"), self.id, self.label)
            .hyperparameter("cost", self.cost, 1e-6, 1e6)
            .hyperparameter("gamma", self.gamma, 1e-9, 1e6)
            .hyperparameter("epsilon", 0.1, 0.0, 10.0)
            .holding_rows()
            .work(10, 10_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let data = Scaled::z_scores(job.x, job.y);
        let gamma = job.options.given("gamma").unwrap_or(1.0 / job.x.cols() as f64);
        let mut dual = Dual::new(&data.y, job.options.real("cost"), job.options.real("epsilon"));
        let converged = dual.solve(&mut Kernel::new(&data.x, gamma), job.control)?;
        let support: Vec<usize> = (0..data.y.len()).filter(|&i| dual.beta[i] != 0.0).collect();
        let fitted = record!(
            "vectors" => data.x.select_rows(&support),
            "beta" => gather(&dual.beta, &support),
            "offset" => dual.offset(),
            "gamma" => gamma,
            "note" => if converged { "" } else { "did not converge" },
        );
        Ok(data.attach(fitted))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let vectors = record.finite_matrix("vectors", inputs)?;
        let beta = record.finite("beta", vectors.rows())?;
        let (gamma, offset) = (record.real("gamma")?, record.real("offset")?);
        on_scale(record, inputs, Support { vectors, beta, gamma, offset })
    }
}

struct Support<'a> {
    vectors: &'a Matrix<'a>,
    beta: &'a [f64],
    gamma: f64,
    offset: f64,
}

impl Fitted for Support<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let predict_row = |similarity: &mut Vec<f64>, i: usize| {
            control.check()?;
            squared_distances(self.vectors, 0, &x.row(i), similarity);
            exp_scaled(-self.gamma, similarity);
            Ok(self.offset + dot(similarity, self.beta))
        };
        (0..x.rows()).into_par_iter().map_init(|| vec![0.0; self.beta.len()], predict_row).collect()
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let similarities = |x: Tensor<'g>| (x.squared_distances(self.vectors) * -self.gamma).exp();
        let sums = if self.beta.is_empty() {
            x.filled(0.0)
        } else {
            x.in_chunks(self.vectors.data().len(), |x| similarities(x).weigh(self.beta))
        };
        Ok(sums + self.offset)
    }
}

/// Rows of the kernel matrix in single precision, in a cache of bounded size.
struct Kernel<'a> {
    x: &'a Matrix<'a>,
    gamma: f64,
    rows: Vec<Vec<f32>>,
    oldest_first: VecDeque<usize>,
    scratch: Vec<f64>,
}

impl<'a> Kernel<'a> {
    fn new(x: &'a Matrix, gamma: f64) -> Self {
        let (rows, scratch) = (vec![Vec::new(); x.rows()], vec![0.0; x.rows()]);
        Kernel { x, gamma, rows, oldest_first: VecDeque::new(), scratch }
    }

    /// Makes sure that row `i` is there, without evicting row `keep`.
    fn load(&mut self, i: usize, keep: usize) {
        if !self.rows[i].is_empty() {
            return;
        }
        let mut row = Vec::new();
        if self.oldest_first.len() > (CACHE_BYTES / (4 * self.x.rows())).max(2) {
            let victim = usize::from(self.oldest_first[0] == keep);
            let evicted = self.oldest_first.remove(victim).expect("a full cache");
            row = std::mem::take(&mut self.rows[evicted]);
            row.clear();
        }
        squared_distances(self.x, 0, &self.x.row(i), &mut self.scratch);
        exp_scaled(-self.gamma, &mut self.scratch);
        row.extend(self.scratch.iter().map(|&k| k as f32));
        self.rows[i] = row;
        self.oldest_first.push_back(i);
    }
}

struct Dual {
    beta: Vec<f64>,
    /// `y - Kβ`
    residual: Vec<f64>,
    /// Added to the residual, the rate of gain from raising a coefficient; -∞ at the bound.
    raise: Vec<f64>,
    /// Added to the residual, the rate of loss from lowering a coefficient; +∞ at the bound.
    lower: Vec<f64>,
    cost: f64,
    epsilon: f64,
}

impl Dual {
    fn new(y: &[f64], cost: f64, epsilon: f64) -> Dual {
        let all = |value: f64| vec![value; y.len()];
        let (beta, raise, lower) = (all(0.0), all(-epsilon), all(epsilon));
        Dual { beta, residual: y.to_vec(), raise, lower, cost, epsilon }
    }

    fn set(&mut self, i: usize, beta: f64) {
        let derivative = |positive: bool| if positive { -self.epsilon } else { self.epsilon };
        self.raise[i] = if beta >= self.cost { f64::NEG_INFINITY } else { derivative(beta >= 0.0) };
        self.lower[i] = if beta <= -self.cost { f64::INFINITY } else { derivative(beta > 0.0) };
        self.beta[i] = beta;
    }

    /// Returns whether it met the tolerance.
    fn solve(&mut self, kernel: &mut Kernel, control: &Control) -> Result<bool> {
        let mut scores: Vec<f64> = self.residual.iter().map(|r| r - self.epsilon).collect();
        for _ in 0..(200 * self.beta.len()).max(100_000) {
            control.check()?;
            let (i, gain) = argmax(&scores);
            kernel.load(i, i);
            if !score_partners(gain, &self.residual, &self.lower, &kernel.rows[i], &mut scores) {
                return Ok(true);
            }
            let (j, _) = argmax(&scores);
            kernel.load(j, i);
            // The objective is quadratic only up to the next kink (0) or bound.
            let top = if self.beta[i] < 0.0 { 0.0 } else { self.cost };
            let bottom = if self.beta[j] > 0.0 { 0.0 } else { -self.cost };
            let (room_up, room_down) = (top - self.beta[i], self.beta[j] - bottom);
            let free = (gain - self.residual[j] - self.lower[j]) / curvature(kernel.rows[i][j]);
            let step = free.min(room_up).min(room_down);
            self.set(i, if step == room_up { top } else { self.beta[i] + step });
            self.set(j, if step == room_down { bottom } else { self.beta[j] - step });
            let rows = (&kernel.rows[i][..], &kernel.rows[j][..]);
            shift(step, rows, &mut self.residual, &self.raise, &mut scores);
        }
        Ok(false)
    }

    /// The mean over coefficients strictly inside their range, or else the middle of what is
    /// feasible.
    fn offset(&self) -> f64 {
        let shifted = |by: &[f64]| -> Vec<f64> {
            self.residual.iter().zip(by).map(|(residual, by)| residual + by).collect()
        };
        let (gains, losses) = (shifted(&self.raise), shifted(&self.lower));
        let inside = |i: &usize| self.beta[*i] != 0.0 && self.beta[*i].abs() < self.cost;
        let free: Vec<usize> = (0..gains.len()).filter(inside).collect();
        if free.is_empty() {
            (argmax(&gains).1 + losses.into_iter().fold(f64::INFINITY, f64::min)) / 2.0
        } else {
            mean(&gather(&gains, &free))
        }
    }
}

#[inline(always)]
fn curvature(similarity: f32) -> f64 {
    2.0 - 2.0 * f64::from(similarity) + 1e-12
}

/// Scores each coefficient by what lowering it would gain. Returns whether any pair still breaks
/// the optimality conditions by more than the tolerance.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn score_partners(
    gain: f64,
    residual: &[f64],
    lower: &[f64],
    row: &[f32],
    out: &mut [f64],
) -> bool {
    let mut violated = false;
    for (((score, residual), lower), &k) in out.iter_mut().zip(residual).zip(lower).zip(row) {
        let gap = gain - residual - lower;
        violated |= gap >= TOLERANCE;
        *score = gap * gap.abs() / curvature(k);
    }
    violated
}

/// Updates the residuals after a step, and scores each coefficient by what raising it would gain.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn shift(step: f64, rows: (&[f32], &[f32]), residual: &mut [f64], raise: &[f64], out: &mut [f64]) {
    let pairs = rows.0.iter().zip(rows.1);
    for (((residual, raise), score), (&up, &down)) in
        residual.iter_mut().zip(raise).zip(out).zip(pairs)
    {
        *residual -= step * (f64::from(up) - f64::from(down));
        *score = *residual + raise;
    }
}
