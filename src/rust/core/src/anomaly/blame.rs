//! Which signal broke the relations, when none stands out by itself.
//!
//! A fault of one signal moves its own channel and each relation that it is part of, in known
//! proportions. The signal whose pattern explains most of what the channels see is blamed (Alcala
//! and Qin, "Reconstruction-based contribution for process monitoring").

use super::channel::{Assessment, Channel};
use crate::math::matrix::Matrix;

/// One `row` of the `assessments` of all `channels`. Those are the signals' and then the
/// relations', whose `weights` are columns.
pub struct Reconstruction<'a> {
    pub channels: &'a [Channel],
    pub assessments: &'a [Vec<Assessment>],
    pub row: usize,
    pub weights: &'a Matrix<'a>,
}

/// Which of a channel's deviations is to be explained.
#[derive(Clone, Copy)]
enum Deviation {
    Value,
    FastAverage,
    LevelChange,
}

/// The least-squares fit of one signal's fault to the deviations, each in units of its limit.
struct Fault {
    explained_squares: f64,
    /// As a z-score.
    size: f64,
}

impl Reconstruction<'_> {
    /// The `deviation` of the channel `c`, and its limit.
    fn measure(&self, c: usize, deviation: Deviation) -> (f64, f64) {
        let (chart, row) = (&self.channels[c].chart, &self.assessments[c][self.row]);
        let widening = f64::from(row.widening);
        match deviation {
            Deviation::Value => (row.distance.into(), chart.value_limit * widening),
            Deviation::FastAverage => (row.fast.into(), chart.fast_limit * widening),
            Deviation::LevelChange => (row.level_change.into(), chart.slow_limit),
        }
    }

    fn fit_fault(&self, signal: usize, deviation: Deviation) -> Fault {
        let p = self.weights.rows();
        let on_relations = (0..self.weights.cols())
            .map(|k| (p + k, self.weights.at(signal, k) / self.channels[p + k].chart.spread));
        // The tiny start keeps the quotients finite if every limit is infinite.
        let (mut cross_product, mut effect_squares) = (0.0, 1e-300);
        for (c, effect) in on_relations.chain([(signal, 1.0)]) {
            if effect != 0.0 {
                let (observed, limit) = self.measure(c, deviation);
                cross_product += effect * observed / (limit * limit);
                effect_squares += (effect / limit).powi(2);
            }
        }
        Fault {
            explained_squares: cross_product * cross_product / effect_squares,
            size: cross_product / effect_squares,
        }
    }

    fn likeliest_member(&self, relation: usize, deviations: &[Deviation]) -> Option<usize> {
        let members = (0..self.weights.rows()).filter(|&j| self.weights.at(j, relation) != 0.0);
        let explained = |j: usize| -> f64 {
            deviations.iter().map(|&kind| self.fit_fault(j, kind).explained_squares).sum()
        };
        let best = members.map(|j| (j, explained(j))).max_by(|(_, a), (_, b)| a.total_cmp(b));
        best.map(|(signal, _)| signal)
    }

    /// The member of an alarmed `relation` that is at fault.
    pub fn faulty_signal(&self, relation: usize) -> Option<usize> {
        self.likeliest_member(relation, &[Deviation::Value, Deviation::FastAverage])
    }

    /// The member of a shifted `relation` whose level has changed.
    pub fn shifted_signal(&self, relation: usize) -> Option<usize> {
        self.likeliest_member(relation, &[Deviation::LevelChange])
    }

    pub fn fault_size(&self, signal: usize) -> f64 {
        self.fit_fault(signal, Deviation::Value).size
    }
}
