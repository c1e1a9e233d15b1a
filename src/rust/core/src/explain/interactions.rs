//! How far the effect of one player depends on another.
//!
//! Each row is paired with one reference. The second difference of a pair of players is what
//! changing both does, less what changing each does. A quarter of its mean square is the variance
//! of all effects that need both (Liu and Owen, "Estimating Mean Dimensionality of Analysis of
//! Variance Decompositions").

use super::game::{Coalition, Game, Mix};
use crate::data::dataset::Prediction;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use crate::typed;

typed! {
    /// All pairs of the `players`, in the order of R's `combn()`; or else each of them
    /// `with_the_rest`, which is a quick bound on its pairs.
    pub struct Pairs { pub players: Vec<usize>, pub with_the_rest: bool }
}

impl Pairs {
    /// The mixes, and for each pair the positions of three: without the first, without the second,
    /// and without both. The first mix is the row itself.
    pub fn plan(&self) -> (Vec<Mix<'static>>, Vec<[usize; 3]>) {
        let mut coalitions = vec![Coalition::All];
        let mut add = |coalition: Coalition<'static>| {
            coalitions.push(coalition);
            coalitions.len() - 1
        };
        let without: Vec<usize> =
            self.players.iter().map(|&player| add(Coalition::AllBut(player, player))).collect();
        let mut corners = Vec::new();
        if self.with_the_rest {
            let empty = add(Coalition::Empty);
            for (k, &player) in self.players.iter().enumerate() {
                corners.push([without[k], add(Coalition::Only(player)), empty]);
            }
        } else {
            for (j, &first) in self.players.iter().enumerate() {
                for (k, &second) in self.players.iter().enumerate().skip(j + 1) {
                    corners.push([without[j], without[k], add(Coalition::AllBut(first, second))]);
                }
            }
        }
        let mixes = coalitions.into_iter().map(|coalition| Mix { reference: None, coalition });
        (mixes.collect(), corners)
    }

    /// A row for each pair and a column for each output, with the sum over the game's rows of a
    /// quarter of the squared second difference.
    pub fn sums_of_squares(&self, game: &Game, control: &Control) -> Result<Matrix<'static>> {
        let (plan, corners) = self.plan();
        let squares = |_, worths: &Prediction| {
            Matrix::from_fn(corners.len(), worths.cols(), |pair, output| {
                let [first, second, both] = corners[pair].map(|mix| worths.at(mix, output));
                ((worths.at(0, output) - first - second + both) / 2.0).powi(2)
            })
        };
        let by_row = game.play(&plan, squares, control)?;
        let outputs = by_row.first().map_or(1, Matrix::cols);
        Ok(Matrix::from_fn(corners.len(), outputs, |pair, output| {
            by_row.iter().map(|squares| squares.at(pair, output)).sum()
        }))
    }
}
