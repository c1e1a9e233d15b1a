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
use crate::loss::Loss;
use crate::math::simd::dot;
use crate::runtime::Control;
use crate::seed::Rng;
use grow::{Bags, Grower, Round, Shape};
use histogram::{Mass, Table, Terms, pack};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// A wider table is dealt out into tables of at most so many inputs, which the trees take in turn.
const WIDEST: usize = 100;
/// It is dealt out so many times, since inputs that act together must meet in some table.
const DEALS: usize = 3;

#[derive(Clone, Copy)]
pub struct Boosting {
    pub loss: &'static dyn Loss,
    pub shape: Shape,
    pub rate: f64,
    /// The share of the rows that each tree learns from.
    pub subsample: f64,
    pub least_rows: f64,
    /// Is added to a leaf's hessian.
    pub penalty: f64,
}

pub struct Booster<'a> {
    boosting: Boosting,
    target: &'a Target<'a>,
    grower: Grower<'a>,
    tables: Vec<Table>,
    scores: Prediction<'static>,
    masses: Vec<Mass>,
    rng: Rng,
    /// For each score. The first of two classes needs none.
    pub trees: Vec<Vec<Nodes>>,
}

/// The state after some rounds, to go back to.
pub struct Checkpoint {
    pub rounds: usize,
    scores: Prediction<'static>,
}

impl<'a> Booster<'a> {
    pub fn new(
        bins: &'a [Binned],
        target: &'a Target<'a>,
        boosting: Boosting,
        mut rng: Rng,
    ) -> Self {
        let start = boosting.loss.start_scores(target);
        let table_width = bins.len().div_ceil(bins.len().div_ceil(WIDEST));
        let deals = if bins.len() <= WIDEST { 1 } else { DEALS };
        let mut inputs: Vec<usize> = (0..bins.len()).collect();
        let mut tables = Vec::new();
        for _ in 0..deals {
            inputs.shuffle(&mut rng);
            tables.extend(inputs.chunks(table_width).map(|dealt| Table::new(bins, dealt.to_vec())));
        }
        Booster {
            grower: Grower::new(bins, boosting.shape),
            scores: Prediction::from_fn(target.rows(), start.len(), |_, k| start[k]),
            masses: vec![0; target.rows()],
            trees: vec![Vec::new(); start.len()],
            boosting,
            target,
            tables,
            rng,
        }
    }

    pub fn rounds(&self) -> usize {
        self.trees[self.trees.len() - 1].len()
    }

    /// The error on some `rows`, whose `target` this is.
    pub fn error(&self, rows: &[usize], target: &Target) -> f64 {
        self.boosting.loss.error(target, &target.kind.link(self.scores.select_rows(rows)))
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { rounds: self.rounds(), scores: self.scores.clone() }
    }

    pub fn go_back(&mut self, Checkpoint { rounds, scores }: Checkpoint) {
        self.trees.iter_mut().for_each(|trees| trees.truncate(rounds));
        self.scores = scores;
    }

    /// Each row is written to both bags, and stays in the one whose count it raises. That saves a
    /// branch which the processor could not predict.
    fn bags(&mut self, usable: &[bool]) -> Bags {
        let limit = (self.boosting.subsample * 256.0) as u16;
        let mut bags = [vec![0; usable.len()], vec![0; usable.len()]];
        let mut drawn = 0;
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
        let Booster { boosting, target, .. } = *self;
        let predicted = target.kind.link(self.scores.clone());
        let (mut residuals, number) = (boosting.loss.residuals(target, &predicted), self.rounds());
        for k in target.kind.first_learned()..predicted.cols() {
            control.check()?;
            let gradients = residuals.col_mut(k);
            let mut hessians = boosting.loss.curvatures(predicted.col(k));
            if let Some(weights) = &target.weights {
                for (row, weight) in weights.iter().enumerate() {
                    gradients[row] *= weight;
                    hessians[row] *= weight;
                }
            }
            let units = pack(gradients, &hessians, &mut self.masses);
            let row = f64::from(1 << 30) / target.rows() as f64;
            let terms = Terms {
                penalty: (boosting.penalty / units.hessian).clamp(1.0, 1e30) as f32,
                least: ((boosting.least_rows - 0.5) * row) as f32,
                chance: (dot(gradients, gradients)
                    / units.gradient
                    / units.gradient
                    / f64::from(1 << 30)) as f32,
            };
            let bags = self.bags(usable);
            let (table, factor) = (
                &self.tables[(number + k) % self.tables.len()],
                boosting.rate * units.gradient / units.hessian,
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
