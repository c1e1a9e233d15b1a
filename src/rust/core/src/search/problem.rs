//! What every trial shares: the data, the loss and the folds.

use crate::data::dataset::{Dataset, Prediction};
use crate::loss::Loss;
use crate::math::simd::argmax;
use crate::metrics::scores::{Scores, as_losses, score};
use crate::model::recipe::Training;
use crate::seed::Seed;
use crate::typed;
use crate::voting::ranks::vote;

typed! {
    pub struct Split {
        pub train: Vec<usize>,
        pub test: Vec<usize>,
    }

    pub struct Problem<'a> {
        pub data: Dataset<'a>,
        pub loss: &'static dyn Loss,
        pub splits: Vec<Split>,
        /// The rows that the final model learns from.
        pub training: Vec<usize>,
        /// Whether each split predicts later rows than the one before. The first is then not
        /// scored: it only gives the second something to choose by.
        pub forward: bool,
        pub rows_depend: bool,
        pub seed: Seed,
    }
}

impl Problem<'_> {
    /// The training of the split numbered from 1, or with 0 that of the final model.
    pub fn training_of(&self, split: usize) -> Training<'_> {
        let rows = if split == 0 { &self.training } else { &self.splits[split - 1].train };
        Training { rows, rows_depend: self.rows_depend, seed: self.seed, split }
    }

    /// The positions of the splits that count towards the error.
    pub fn scored(&self) -> std::ops::Range<usize> {
        usize::from(self.forward)..self.splits.len()
    }

    /// The splits whose errors may inform a choice for this `split`.
    pub fn informing(&self, split: usize) -> Vec<usize> {
        (0..self.splits.len()).filter(|&k| k < split || (k > split && !self.forward)).collect()
    }

    pub fn tests(&self, splits: impl IntoIterator<Item = usize>) -> Vec<&[usize]> {
        splits.into_iter().map(|k| &self.splits[k].test[..]).collect()
    }

    pub fn score(&self, held_out: &Prediction) -> Scores {
        score(self.loss, &self.data.target, held_out, &self.tests(self.scored()))
    }

    /// The factor that makes `held_out` numbers right on average.
    pub fn gain_of(&self, held_out: &Prediction) -> f64 {
        let rows: Vec<usize> =
            (0..held_out.rows()).filter(|&i| !held_out.at(i, 0).is_nan()).collect();
        let target = self.data.target.take(&rows);
        let gain =
            target.mean_of(&target.values) / target.mean_of(held_out.select_rows(&rows).data());
        if gain > 0.0 { gain.clamp(0.5, 10.0) } else { 1.0 }
    }

    /// The OWA score of each list of metrics among the others.
    pub fn vote(&self, scores: &[Vec<f64>], orness: f64) -> Vec<f64> {
        vote(&as_losses(self.loss, scores), orness)
    }

    pub fn winner(&self, scores: &[Vec<f64>], orness: f64) -> usize {
        argmax(&self.vote(scores, orness)).0
    }
}
