//! Composite rows, and what a model predicts for them.

use crate::data::dataset::Prediction;
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::stats::all;
use crate::model::ensemble::Ensemble;
use crate::runtime::Control;
use crate::serve::familiar::Familiar;
use crate::serve::interval::Bounds;
use crate::serve::predictor::Predictor;
use crate::typed;
use std::ops::Range;

/// Composites are made and predicted so many at a time, or fewer if they would have more cells.
const CHUNK_ROWS: usize = 2_048;
const CHUNK_CELLS: usize = 1 << 18;
/// Even one row gives several threads something to do.
const LEAST_CHUNKS: usize = 4;
/// The predictions of about so many composites are held at once.
const BLOCK: usize = 1 << 19;

/// The players that keep the values of the explained row.
#[derive(Clone, Copy)]
pub enum Coalition<'a> {
    /// Those whose bit is set.
    Bits(usize),
    /// Those before a place, or from it on, in an order that gives each player's place.
    Before(&'a [usize], usize),
    From(&'a [usize], usize),
    Only(usize),
    AllBut(usize, usize),
    All,
    Empty,
}

impl Coalition<'_> {
    #[inline]
    pub fn holds(self, player: usize) -> bool {
        match self {
            Coalition::Bits(bits) => bits >> player & 1 == 1,
            Coalition::Before(places, place) => places[player] < place,
            Coalition::From(places, place) => places[player] >= place,
            Coalition::Only(member) => player == member,
            Coalition::AllBut(first, second) => player != first && player != second,
            Coalition::All => true,
            Coalition::Empty => false,
        }
    }
}

/// How to make one composite from any explained row.
#[derive(Clone, Copy)]
pub struct Mix<'a> {
    /// Without one, it is the reference that has the same number as the row.
    pub reference: Option<usize>,
    pub coalition: Coalition<'a>,
}

typed! {
    /// A feature keeps the row's value if all its players are in the coalition.
    pub struct Owners { pub players: Vec<usize> }

    pub struct Game<'a> {
        pub predictor: Predictor<'a>,
        pub familiar: Option<Familiar<'a>>,
        pub bounds: Bounds,
        pub players: usize,
        /// One for each feature.
        pub owners: Vec<Owners>,
        /// The features of the rows to explain, and of the references.
        pub rows: Matrix<'a>,
        pub references: Matrix<'a>,
        /// Only R can compute a term of several columns. So for such a model, it takes the
        /// [`Game::composites`], computes those terms again, and hands them back here.
        pub completed: Option<Matrix<'a>>,
    }
}

impl Game<'_> {
    fn check(&self) -> Result<()> {
        let features = self.owners.len();
        let is_player = |&player: &usize| player < self.players;
        let is_sound = [self.rows.cols(), self.references.cols()] == [features; 2]
            && self.owners.iter().flat_map(|owners| &owners.players).all(is_player);
        intact(is_sound, "features")
    }

    pub fn features_of_players(&self) -> Vec<Vec<usize>> {
        let mut features = vec![Vec::new(); self.players];
        for (feature, owners) in self.owners.iter().enumerate() {
            owners.players.iter().for_each(|&player| features[player].push(feature));
        }
        features
    }

    /// The composites of each row in turn, of which a row has one for each mix of the `plan`.
    pub fn composites(&self, plan: &[Mix]) -> Result<Matrix<'static>> {
        self.check()?;
        Ok(self.some_composites(plan, 0..self.rows.rows() * plan.len()))
    }

    fn some_composites(&self, plan: &[Mix], numbers: Range<usize>) -> Matrix<'static> {
        let sources = |number: usize| {
            let (row, mix) = (number / plan.len(), plan[number % plan.len()]);
            (row, mix.reference.unwrap_or(row), mix.coalition)
        };
        let sources: Vec<(usize, usize, Coalition)> = numbers.map(sources).collect();
        Matrix::from_fn(sources.len(), self.owners.len(), |i, j| {
            let (row, reference, coalition) = sources[i];
            let is_kept = self.owners[j].players.iter().all(|&player| coalition.holds(player));
            if is_kept { self.rows.at(row, j) } else { self.references.at(reference, j) }
        })
    }

    /// Predicts the composites of a `plan`, and gives what `summarise` makes of those of each row.
    pub fn play<T: Send>(
        &self,
        plan: &[Mix],
        summarise: impl Fn(usize, &Prediction) -> T + Sync,
        control: &Control,
    ) -> Result<Vec<T>> {
        let (model, rows) = (self.load()?, self.rows.rows());
        let chunk = (CHUNK_CELLS / self.owners.len().max(1)).clamp(1, CHUNK_ROWS);
        let chunk = chunk.min((rows * plan.len()).div_ceil(LEAST_CHUNKS).max(1));
        let rows_per_block = (BLOCK / plan.len().max(1)).max(1);
        control.expect((rows * plan.len()).div_ceil(chunk));
        let mut summaries = Vec::new();
        for block in all(rows).chunks(rows_per_block) {
            let (start, count) = (block[0] * plan.len(), block.len() * plan.len());
            let places = |part: usize| part * chunk..count.min((part + 1) * chunk);
            let parts = control.try_map(count.div_ceil(chunk), |part| {
                let numbers = start + places(part).start..start + places(part).end;
                let x = match &self.completed {
                    Some(completed) => completed.stretch(numbers),
                    None => self.some_composites(plan, numbers),
                };
                model.predict(&x, control)
            })?;
            let outputs = parts.first().map_or(1, Prediction::cols);
            summaries.extend(control.each(block.len(), |k| {
                let worths = Prediction::from_fn(plan.len(), outputs, |mix, output| {
                    let place = k * plan.len() + mix;
                    parts[place / chunk].at(place % chunk, output)
                });
                Ok(summarise(block[k], &worths))
            })?);
        }
        Ok(summaries)
    }

    pub fn load(&self) -> Result<Loaded<'_>> {
        self.check()?;
        let features = self.owners.len();
        let second = |familiar| -> Result<_> {
            let familiar: &Familiar = familiar;
            Ok((familiar, Ensemble::load(&familiar.predictor.members, features)?))
        };
        Ok(Loaded {
            game: self,
            ensemble: Ensemble::load(&self.predictor.members, features)?,
            familiar: self.familiar.as_ref().map(second).transpose()?,
        })
    }
}

/// A game's model, ready to predict.
pub struct Loaded<'a> {
    game: &'a Game<'a>,
    ensemble: Ensemble<'a>,
    familiar: Option<(&'a Familiar<'a>, Ensemble<'a>)>,
}

impl Loaded<'_> {
    pub fn predict(&self, x: &Matrix, control: &Control) -> Result<Prediction<'static>> {
        let mut values = self.ensemble.predict_rows(x, &all(x.rows()), control)?.0;
        self.game.predictor.add_offsets(&mut values, &[])?;
        if let Some((Familiar { vicinity, predictor }, ensemble)) = &self.familiar {
            let close = vicinity.rows_within(x, control)?;
            if !close.is_empty() {
                let mut second = ensemble.predict_rows(x, &close, control)?.0;
                predictor.add_offsets(&mut second, &[])?;
                values.set_rows(&close, &second);
            }
        }
        Ok(values.map(|value| self.game.bounds.apply(value)))
    }
}
