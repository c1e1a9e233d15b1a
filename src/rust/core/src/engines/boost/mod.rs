//! Gradient boosting on histograms, for any loss.
//!
//! The trees are our own because boosting libraries can be neither stopped mid-fit nor given random
//! cuts, which make for a much smoother fit on small tables.

pub mod grow;
mod histogram;

use crate::data::dataset::{Prediction, Target};
use crate::engines::tree::Nodes;
use crate::engines::tree::bins::Binned;
use crate::error::Result;
use crate::loss::{self, Loss};
use crate::math::simd::dot;
use crate::runtime::Control;
use crate::seed::Rng;
use grow::{Bags, Grower, Round, Shape};
use histogram::{Mass, Table, Terms, pack};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// A wider table is dealt out into tables of at most so many inputs, which the trees take in turn.
const WIDEST: usize = 100;

#[derive(Clone, Copy)]
pub struct Plan {
    pub shape: Shape,
    pub rate: f64,
    /// The share of the rows that each tree learns from.
    pub subsample: f64,
    pub least_rows: f64,
    /// Is added to a leaf's hessian.
    pub penalty: f64,
}

pub struct Booster<'a> {
    plan: Plan,
    target: &'a Target<'a>,
    loss: &'static dyn Loss,
    grower: Grower<'a>,
    tables: Vec<Table>,
    scores: Prediction<'static>,
    masses: Vec<Mass>,
    rng: Rng,
    /// For each score. The first of two classes needs none.
    pub trees: Vec<Vec<Nodes>>,
}

impl<'a> Booster<'a> {
    pub fn new(bins: &'a [Binned], target: &'a Target<'a>, plan: Plan, mut rng: Rng) -> Self {
        let (loss, count) = (loss::for_classes(target.classes), bins.len().div_ceil(WIDEST));
        let (start, mut inputs) = (loss.start_scores(target), (0..bins.len()).collect::<Vec<_>>());
        let mut tables = Vec::new();
        // Inputs that act together must meet in some table.
        for _ in 0..if count == 1 { 1 } else { 3 } {
            inputs.shuffle(&mut rng);
            tables.extend(
                inputs.chunks(bins.len().div_ceil(count)).map(|own| Table::new(bins, own.to_vec())),
            );
        }
        Booster {
            grower: Grower::new(bins, plan.shape),
            scores: Prediction::from_fn(target.rows(), start.len(), |_, k| start[k]),
            masses: vec![0; target.rows()],
            trees: vec![Vec::new(); start.len()],
            plan,
            target,
            loss,
            tables,
            rng,
        }
    }

    pub fn rounds(&self) -> usize {
        self.trees[self.trees.len() - 1].len()
    }

    /// The error on some `rows`, whose `target` this is.
    pub fn error(&self, rows: &[usize], target: &Target) -> f64 {
        self.loss.error(target, &self.loss.link(self.scores.select_rows(rows)))
    }

    /// The scores so far, to go back to.
    pub fn mark(&self) -> (usize, Prediction<'static>) {
        (self.rounds(), self.scores.clone())
    }

    pub fn go_back(&mut self, (rounds, scores): (usize, Prediction<'static>)) {
        self.trees.iter_mut().for_each(|own| own.truncate(rounds));
        self.scores = scores;
    }

    fn bags(&mut self, usable: &[bool]) -> Bags {
        let (limit, mut bags, mut drawn) = (
            (self.plan.subsample * 256.0) as u16,
            [vec![0; usable.len()], vec![0; usable.len()]],
            0,
        );
        let mut draws = vec![0_u8; usable.len()];
        self.rng.fill_bytes(&mut draws);
        for (row, (&usable, draw)) in usable.iter().zip(draws).enumerate() {
            (bags[0][drawn], bags[1][row - drawn]) = (row as u32, row as u32);
            drawn += usize::from(usable & (u16::from(draw) < limit));
        }
        bags[0].truncate(drawn);
        bags[1].truncate(usable.len() - drawn);
        bags
    }

    /// Adds a tree to each score, from the rows that are `usable`.
    pub fn round(&mut self, usable: &[bool], control: &Control) -> Result<()> {
        let Booster { plan, target, loss, .. } = *self;
        let predicted = loss.link(self.scores.clone());
        let (mut residuals, number) = (loss.residuals(target, &predicted), self.rounds());
        let mut hessians = if target.classes == 0 { vec![1.0; target.rows()] } else { Vec::new() };
        for k in usize::from(target.classes == 2)..predicted.cols() {
            control.check()?;
            if target.classes > 0 {
                hessians = predicted.col(k).iter().map(|&own| loss.curvature(own)).collect();
            }
            let gradients = residuals.col_mut(k);
            for ((gradient, hessian), weight) in gradients
                .iter_mut()
                .zip(&mut hessians)
                .zip(target.weights.iter().flat_map(|own| own.iter()))
            {
                (*gradient, *hessian) = (*gradient * weight, *hessian * weight);
            }
            let units = pack(gradients, &hessians, &mut self.masses);
            let row = f64::from(1 << 30) / target.rows() as f64;
            let terms = Terms {
                penalty: (plan.penalty / units.hessian).clamp(1.0, 1e30) as f32,
                least: ((plan.least_rows - 0.5) * row) as f32,
                chance: (dot(gradients, gradients)
                    / units.gradient
                    / units.gradient
                    / f64::from(1 << 30)) as f32,
            };
            let bags = self.bags(usable);
            let (table, factor) = (
                &self.tables[(number + k) % self.tables.len()],
                plan.rate * units.gradient / units.hessian,
            );
            let round = Round { table, masses: &self.masses, terms, factor };
            self.trees[k].push(self.grower.grow(
                &round,
                bags,
                self.scores.col_mut(k),
                &mut self.rng,
                control,
            )?);
        }
        Ok(())
    }
}
