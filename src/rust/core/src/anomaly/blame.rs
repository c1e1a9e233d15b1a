//! Which signal broke the relations, when none stands out by itself.
//!
//! A fault of one signal moves its own channel and each relation that it is part of, in known
//! proportions. The signal whose pattern explains most of what the channels see is blamed (Alcala and
//! Qin, "Reconstruction-based contribution for process monitoring").

use super::sensor::{Finding, Sensor};
use crate::math::matrix::Matrix;

/// What the `sensors` `found` in one `row`. They are the signals' and then the relations', whose
/// `weights` are columns.
pub struct Scene<'a> {
    pub sensors: &'a [Sensor],
    pub found: &'a [Vec<Finding>],
    pub row: usize,
    pub weights: &'a Matrix<'a>,
}

/// What a channel sees, and its limit for that.
type View = fn(&Sensor, &Finding) -> (f32, f64);

const NOW: View =
    |own, found| (found.distance, own.channel.value_limit * f64::from(found.widening));
const LATELY: View = |own, found| (found.fast, own.channel.fast_limit * f64::from(found.widening));
const FOR_LONG: View = |own, found| (found.moved, own.channel.slow_limit);

impl Scene<'_> {
    /// How much a fault of the `signal` explains, and its size as a z-score.
    fn reconstruct(&self, signal: usize, view: View) -> (f64, f64) {
        let p = self.weights.rows();
        let relations = (0..self.weights.cols())
            .map(|k| (p + k, self.weights.at(signal, k) / self.sensors[p + k].channel.spread));
        let moved = relations.chain([(signal, 1.0)]).filter(|own| own.1 != 0.0);
        let (product, length) = moved.fold((0.0, 1e-300), |(product, length), (c, slope)| {
            let (seen, limit) = view(&self.sensors[c], &self.found[c][self.row]);
            (product + slope * f64::from(seen) / (limit * limit), length + (slope / limit).powi(2))
        });
        (product * product / length, product / length)
    }

    fn likeliest(&self, relation: usize, views: &[View]) -> Option<usize> {
        let members = (0..self.weights.rows()).filter(|&j| self.weights.at(j, relation) != 0.0);
        let explained =
            |j: usize| views.iter().map(|&view| self.reconstruct(j, view).0).sum::<f64>();
        members.map(|j| (explained(j), j)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|own| own.1)
    }

    /// The member of an alarmed `relation` that is at fault.
    pub fn at_fault(&self, relation: usize) -> Option<usize> {
        self.likeliest(relation, &[NOW, LATELY])
    }

    /// The member of a shifted `relation` that has moved.
    pub fn moved(&self, relation: usize) -> Option<usize> {
        self.likeliest(relation, &[FOR_LONG])
    }

    pub fn fault_size(&self, signal: usize) -> f64 {
        self.reconstruct(signal, NOW).1
    }
}
