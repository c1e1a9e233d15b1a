//! The output of ANFIS and DENFIS: `g(u) + Σ v_r (A_r · u + B_r)`, clamped to [0, 1].
//!
//! `g` is one ridge regression over all rows, so a row that fires no rule still gets a sound
//! answer. `v_r` is rule r's share of the row's firing strength. `A` and `B` minimise
//! `Σ error² + 0.1 (|A|² + |B|²)`.

use super::clamped_chunks;
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::record;
use crate::runtime::Control;

pub const PENALTY: f64 = 0.1;
/// A smaller share counts as 0, which leaves a few rules a row.
const NEGLIGIBLE: f64 = 1e-3;

/// The rows on which one rule fires, and its share `v` on each.
#[derive(Default, Clone)]
pub struct Firing {
    pub rows: Vec<usize>,
    pub shares: Vec<f64>,
}

/// Every rule's firing. `strengths` gives a clamped chunk of rows a column for each rule.
pub fn fire(
    u: &Matrix,
    rules: usize,
    control: &Control,
    strengths: impl Fn(&Matrix) -> Matrix<'static>,
) -> Result<Vec<Firing>> {
    let mut firings = vec![Firing::default(); rules];
    for (first, chunk) in clamped_chunks(u) {
        control.check()?;
        let strengths = strengths(&chunk);
        let mut totals = vec![0.0; chunk.rows()];
        strengths.columns().for_each(|column| axpy(1.0, column, &mut totals));
        for (firing, column) in firings.iter_mut().zip(strengths.columns()) {
            for (i, (strength, total)) in column.iter().zip(&totals).enumerate() {
                if *strength > NEGLIGIBLE * total {
                    firing.rows.push(first + i);
                    firing.shares.push(strength / total);
                }
            }
        }
    }
    Ok(firings)
}

/// The linear map from all rules' `(A, B)` to the rows' outputs.
pub struct Design<'a> {
    firings: &'a [Firing],
    /// For each rule, `v · (u, 1)` on the rows where it fires.
    blocks: Vec<Matrix<'static>>,
    rows: usize,
    width: usize,
}

impl<'a> Design<'a> {
    pub fn new(u: &Matrix, firings: &'a [Firing]) -> Self {
        let width = u.cols() + 1;
        let block = |firing: &Firing| {
            Matrix::from_fn(firing.rows.len(), width, |k, j| {
                firing.shares[k] * if j < u.cols() { u.at(firing.rows[k], j) } else { 1.0 }
            })
        };
        Design { firings, blocks: firings.iter().map(block).collect(), rows: u.rows(), width }
    }

    /// `v_r (A_r · u + B_r)` on the rows where the rule fires.
    pub fn part(&self, rule: usize, consequents: &[f64], part: &mut Vec<f64>) {
        part.clear();
        part.resize(self.blocks[rule].rows(), 0.0);
        for (column, &factor) in self.blocks[rule].columns().zip(&consequents[rule * self.width..])
        {
            axpy(factor, column, part);
        }
    }

    pub fn output(&self, consequents: &[f64]) -> Vec<f64> {
        let (mut output, mut part) = (vec![0.0; self.rows], Vec::new());
        for (rule, firing) in self.firings.iter().enumerate() {
            self.part(rule, consequents, &mut part);
            firing.rows.iter().zip(&part).for_each(|(&row, part)| output[row] += part);
        }
        output
    }

    fn transposed(&self, values: &[f64]) -> Vec<f64> {
        let (mut products, mut local) = (Vec::new(), Vec::new());
        for (firing, block) in self.firings.iter().zip(&self.blocks) {
            local.clear();
            local.extend(firing.rows.iter().map(|&row| values[row]));
            products.extend(block.columns().map(|column| dot(column, &local)));
        }
        products
    }

    /// Improves `consequents` by conjugate gradients, until the gradient has shrunk to `tolerance`
    /// times its size at 0. Each iteration is linear in the rows and in the inputs.
    pub fn solve(
        &self,
        target: &[f64],
        consequents: &mut [f64],
        tolerance: f64,
        control: &Control,
    ) -> Result<()> {
        let normal = |v: &[f64]| {
            let mut product = self.transposed(&self.output(v));
            axpy(PENALTY, v, &mut product);
            product
        };
        let mut residual = self.transposed(target);
        let goal = tolerance * tolerance * dot(&residual, &residual);
        axpy(-1.0, &normal(consequents), &mut residual);
        let mut direction = residual.clone();
        let mut size = dot(&residual, &residual);
        for _ in 0..500 {
            if size <= goal {
                break;
            }
            control.check()?;
            let image = normal(&direction);
            let length = size / dot(&direction, &image);
            axpy(length, &direction, consequents);
            axpy(-length, &image, &mut residual);
            let before = std::mem::replace(&mut size, dot(&residual, &residual));
            direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + size / before * *d);
        }
        Ok(())
    }
}

pub fn to_record(global: LinearModel, consequents: Vec<f64>) -> Owned {
    record!("global" => global.into_record(), "consequents" => consequents)
}

/// What [`to_record`] stored.
pub struct Consequents<'a> {
    global: LinearModel,
    lines: &'a [f64],
}

impl<'a> Consequents<'a> {
    pub fn from_record(record: &'a Record, rules: usize, inputs: usize) -> Result<Self> {
        Ok(Consequents {
            global: LinearModel::from_record(record.record("global")?, inputs)?,
            lines: record.finite("consequents", rules * (inputs + 1))?,
        })
    }

    pub fn output(&self, u: &Matrix, firings: &[Firing]) -> Vec<f64> {
        let mut output = self.global.predict(u);
        for (firing, coefficients) in firings.iter().zip(self.lines.chunks(u.cols() + 1)) {
            for (&row, share) in firing.rows.iter().zip(&firing.shares) {
                let line = (0..u.cols())
                    .fold(coefficients[u.cols()], |sum, j| sum + coefficients[j] * u.at(row, j));
                output[row] += share * line;
            }
        }
        output.into_iter().map(|value| value.clamp(0.0, 1.0)).collect()
    }

    pub fn export<'g>(
        &self,
        u: Tensor<'g>,
        strengths: impl FnOnce(Tensor<'g>) -> Tensor<'g>,
    ) -> Tensor<'g> {
        let lines = Matrix::new(self.lines, u.width + 1, self.lines.len() / (u.width + 1));
        u.in_chunks(lines.cols(), |u| {
            let strengths = strengths(u.max(0.0).min(1.0));
            let total = strengths.sum();
            let shares = strengths.exceeds(total * NEGLIGIBLE).pick(strengths / total, 0.0);
            (self.global.export(u) + (shares * u.affine(&lines)).sum()).max(0.0).min(1.0)
        })
    }
}
