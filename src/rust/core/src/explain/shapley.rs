//! Shapley values: what each player adds to the prediction, on average over all orders in which
//! the players could join.
//!
//! With few players, every coalition is predicted. Otherwise orders are drawn, and each is walked
//! forward and backward, which is exact for effects of one or two players (Mitchell, Cooper, Frank
//! and Holmes, "Sampling Permutations for Shapley Value Estimation"). Each reference gets orders of
//! its own, so their errors cancel.

use super::game::{Coalition, Game, Mix};
use super::reference::Reference;
use crate::data::dataset::Prediction;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::all;
use crate::runtime::Control;
use crate::seed::Seed;
use rand::seq::SliceRandom;

/// The values are exact for so many players, and for more if a row needs at most so many
/// composites.
const ALWAYS_EXACT: usize = 6;
const MOST_EXACT_COMPOSITES: f64 = 8_000.0;
/// A row is explained by at least so many orders.
const LEAST_ORDERS: usize = 56;
/// One reference in so many gets a second order, which shows the error.
const REPEATED_ONE_IN: usize = 6;

/// How each row is explained. It is the same for all rows, so that none depends on the others.
pub struct Scheme {
    players: usize,
    references: usize,
    /// Each player's place in each order, or none if the values are exact. The references take
    /// turns.
    orders: Vec<Vec<usize>>,
}

pub struct Explanation {
    /// A row for each row, and a column for each player.
    pub contributions: Matrix<'static>,
    /// Their standard errors.
    pub errors: Matrix<'static>,
    /// The mean prediction for the references.
    pub baseline: f64,
}

impl Scheme {
    pub fn new(players: usize, references: usize, seed: Seed) -> Scheme {
        let composites = libm::exp2(players as f64) * references as f64;
        let is_exact = players <= ALWAYS_EXACT || composites <= MOST_EXACT_COMPOSITES;
        let count = LEAST_ORDERS.max(references + references / REPEATED_ONE_IN);
        let order = |number: usize| {
            let mut places = all(players);
            places.shuffle(&mut seed.part(number).rng());
            places
        };
        let orders = if is_exact { Vec::new() } else { (0..count).map(order).collect() };
        Scheme { players, references, orders }
    }

    /// The empty coalition and that of all players need no composite.
    pub fn plan(&self) -> Vec<Mix<'_>> {
        let mix = |reference: usize, coalition| Mix { reference: Some(reference), coalition };
        if self.orders.is_empty() {
            let coalitions = (1..(1 << self.players) - 1).map(Coalition::Bits);
            let of_reference = |k: usize| coalitions.clone().map(move |bits| mix(k, bits));
            return (0..self.references).flat_map(of_reference).collect();
        }
        let mut plan = Vec::new();
        for (number, places) in self.orders.iter().enumerate() {
            let forward = (1..self.players).map(|place| Coalition::Before(places, place));
            let backward = (1..self.players).map(|place| Coalition::From(places, place));
            plan.extend(forward.chain(backward).map(|part| mix(number % self.references, part)));
        }
        plan
    }

    /// `output` is the column of the predictions that is explained.
    pub fn explain(
        &self,
        game: &Game,
        reference: &Reference,
        output: usize,
        control: &Control,
    ) -> Result<Explanation> {
        let model = game.load()?;
        let (starts, ends) =
            (model.predict(&game.references, control)?, model.predict(&game.rows, control)?);
        let (starts, features) = (starts.col(output), game.features_of_players());
        let of_row = |row: usize, worths: &Prediction| -> (Vec<f64>, Vec<f64>) {
            let worths = if worths.rows() > 0 { worths.col(output) } else { &[] };
            let draws = if self.orders.is_empty() {
                self.exact(worths, starts, ends.at(row, output))
            } else {
                self.sampled(worths, starts, ends.at(row, output))
            };
            let estimate = |player: usize| {
                let (values, variance) = self.by_reference(draws.col(player), reference.weights);
                let of_choice = reference.variance(&values, &game.references, &features[player]);
                (dot(&values, reference.weights), (variance + of_choice).sqrt())
            };
            (0..self.players).map(estimate).unzip()
        };
        let (contributions, errors): (Vec<_>, Vec<_>) =
            game.play(&self.plan(), of_row, control)?.into_iter().unzip();
        Ok(Explanation {
            contributions: Matrix::from_columns(self.players, &contributions).transposed(),
            errors: Matrix::from_columns(self.players, &errors).transposed(),
            baseline: dot(reference.weights, starts),
        })
    }

    /// A row for each reference, with the players' values against it. `starts` are the predictions
    /// for the references, and `end` is that for the row.
    fn exact(&self, worths: &[f64], starts: &[f64], end: f64) -> Matrix<'static> {
        let everyone: usize = (1 << self.players) - 1;
        // The share of the orders in which a player joins one given coalition of each size.
        let mut shares = vec![1.0 / self.players as f64];
        for size in 1..self.players {
            shares.push(shares[size - 1] * size as f64 / (self.players - size) as f64);
        }
        Matrix::from_fn(self.references, self.players, |reference, player| {
            let worth = |bits: usize| match bits {
                0 => starts[reference],
                _ if bits == everyone => end,
                _ => worths[reference * (everyone - 1) + bits - 1],
            };
            let gain = |bits: usize| {
                shares[bits.count_ones() as usize] * (worth(bits | 1 << player) - worth(bits))
            };
            (0..everyone).filter(|bits| bits >> player & 1 == 0).map(gain).sum()
        })
    }

    /// As [`Self::exact`], with a row for each order.
    fn sampled(&self, worths: &[f64], starts: &[f64], end: f64) -> Matrix<'static> {
        let steps = self.players - 1;
        Matrix::from_fn(self.orders.len(), self.players, |number, player| {
            let (start, place) = (starts[number % self.references], self.orders[number][player]);
            let gain = |walk: usize, first: f64, last: f64| {
                let between = &worths[walk * steps..][..steps];
                let before = place.checked_sub(1).map_or(first, |k| between[k]);
                between.get(place).unwrap_or(&last) - before
            };
            (gain(2 * number, start, end) - gain(2 * number + 1, end, start)) / 2.0
        })
    }

    /// The mean of each reference's `draws`, and the variance that drawing gives their weighted
    /// sum.
    fn by_reference(&self, draws: &[f64], weights: &[f64]) -> (Vec<f64>, f64) {
        let (mut means, mut squares, mut factor) = (Vec::new(), 0.0, 0.0);
        for (reference, weight) in weights.iter().enumerate() {
            let repeats = || draws[reference..].iter().step_by(self.references);
            let count = repeats().len() as f64;
            let mean = repeats().sum::<f64>() / count;
            squares += repeats().map(|draw| (draw - mean).powi(2)).sum::<f64>();
            factor += weight * weight / count;
            means.push(mean);
        }
        (means, factor * squares / (draws.len() - self.references).max(1) as f64)
    }
}
