//! The search: expressions are drawn from a grammar, and the best few of each size are changed and
//! crossed again and again. Islands search apart, so that one lucky shape cannot take over.

use super::bounds::{Span, is_bounded};
use super::fit::{Data, fit, start};
use super::grammar::Grammar;
use super::mutate::{Mutator, below, with_units};
use super::{Sum, Term};
use crate::error::Result;
use crate::math::draw::pick;
use crate::math::simd::dot;
use crate::runtime::Control;
use crate::seed::{Rng, Seed};
use rand::RngExt;
use std::collections::HashMap;

pub const MOST_SIZE: usize = 31;
const MOST_DEPTH: usize = 4;
/// The expressions kept of each size.
const KEPT: usize = 5;
/// A shape gets this many starts for its constants.
const STARTS: u8 = 3;

#[derive(Clone)]
pub struct Found {
    pub sum: Sum,
    /// The Bayesian information criterion, with an exotic call counted as a constant.
    pub score: f64,
    shape: u64,
}

pub struct Search<'a> {
    pub data: &'a Data,
    pub grammar: &'a Grammar,
    /// No expression may have a pole within these.
    pub spans: &'a [Span],
}

/// The best expressions of each size, best first.
pub struct Island {
    by_size: Vec<Vec<Found>>,
    tries: HashMap<u64, u8>,
    rng: Rng,
}

impl Data {
    /// `rows · ln(error)`. An error that is mere rounding counts as the same for all.
    pub fn deviance(&self, mean_square: f64) -> f64 {
        let n = self.y.len() as f64;
        n * libm::log(mean_square.max(1e-20 * dot(&self.y, &self.y) / n).max(f64::MIN_POSITIVE))
    }
}

impl Island {
    pub fn new(seed: Seed) -> Island {
        Island { by_size: vec![Vec::new(); MOST_SIZE + 1], tries: HashMap::new(), rng: seed.rng() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Found> {
        self.by_size.iter().flatten()
    }

    /// The best once each symbol costs `price`.
    pub fn best(&self, price: f64) -> Option<&Found> {
        let cost = |candidate: &Found| candidate.score + price * candidate.sum.size() as f64;
        self.all().min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// Fits `sum`, and keeps it if it is among the best of its size. Returns whether it was fitted.
    pub fn offer(&mut self, mut sum: Sum, search: &Search) -> bool {
        sum.simplify();
        let (size, shape, constants) = (sum.size(), sum.shape(), sum.constants());
        let n = search.data.y.len();
        let tries = self.tries.entry(shape).or_default();
        let starts = if constants > sum.0.len() { STARTS } else { 1 };
        if size > MOST_SIZE
            || sum.depth() > MOST_DEPTH
            || *tries >= starts
            || constants > n.div_ceil(3)
        {
            return false;
        }
        *tries += 1;
        let penalty = (constants + sum.exotic_calls()) as f64 * libm::log(n as f64);
        let rivals = &mut self.by_size[size];
        let bar = rivals.get(KEPT - 1).map_or(f64::INFINITY, |worst| worst.score);
        start(&mut sum, &search.data.inputs, &mut self.rng);
        let loss = fit(&mut sum, search.data, 25, libm::exp((bar - penalty) / n as f64));
        let score = loss.map_or(f64::INFINITY, |loss| search.data.deviance(loss) + penalty);
        // Two shapes with one score are the same formula.
        let outdone = |rival: &Found| {
            (rival.shape == shape && rival.score <= score) || (rival.score - score).abs() < 1e-3
        };
        if score < bar && !rivals.iter().any(outdone) && is_bounded(&sum, search.spans) {
            rivals.retain(|rival| rival.shape != shape);
            rivals.insert(
                rivals.partition_point(|rival| rival.score < score),
                Found { sum, score, shape },
            );
            rivals.truncate(KEPT);
        }
        true
    }

    /// Sizes that improve on all smaller ones are the likeliest parents, and those far beyond the
    /// best expression are left alone.
    fn parent_weights(&self) -> Vec<f64> {
        let best = self.best(3.0).map_or(0, |candidate| candidate.sum.size());
        let mut lowest = f64::INFINITY;
        let weight = |(size, kept): (usize, &Vec<Found>)| {
            let Some(first) = kept.first() else { return 0.0 };
            let gains = first.score < lowest - 3.0;
            lowest = lowest.min(first.score);
            (if gains { 3.0 } else { 1.0 }) * if size > best + 4 { 0.1 } else { 1.0 }
                / (4.0 + size as f64)
        };
        self.by_size.iter().enumerate().map(weight).collect()
    }

    /// Fits about `fits` more expressions.
    pub fn evolve(&mut self, search: &Search, fits: usize, control: &Control) -> Result<()> {
        self.offer(Sum::default(), search);
        let (mut done, mut weights) = (0, Vec::new());
        for attempt in 0..8 * fits {
            control.check()?;
            if attempt % 32 == 0 {
                weights = self.parent_weights();
            }
            let drawn_share = if self.tries.len() < 200 { 0.7 } else { 0.08 };
            let child = if self.rng.random_bool(drawn_share) || self.all().next().is_none() {
                self.draw(search)
            } else {
                Some(self.breed(search, &weights))
            };
            done += usize::from(child.is_some_and(|child| self.offer(child, search)));
            if done >= fits {
                break;
            }
        }
        Ok(())
    }

    fn draw(&mut self, search: &Search) -> Option<Sum> {
        let mut sum = search.grammar.sum(&mut 9, &mut 0, &mut self.rng)?;
        if self.rng.random_bool(0.7) {
            with_units(&mut sum.0);
        }
        if self.rng.random_bool(0.5) {
            sum.0.push(Term::open(Vec::new()));
        }
        Some(sum)
    }

    fn breed(&mut self, search: &Search, weights: &[f64]) -> Sum {
        let mut parent = || {
            let kept = &self.by_size[pick(weights, &mut self.rng)];
            &kept[below(kept.len(), &mut self.rng).min(below(kept.len(), &mut self.rng))].sum
        };
        let (mut child, mate) = (parent().clone(), parent());
        for _ in 0..=pick(&[0.55, 0.3, 0.15], &mut self.rng) {
            Mutator { grammar: search.grammar, rng: &mut self.rng }.change(&mut child, mate);
        }
        child
    }
}
