//! The target's own past as an input: which of its values are measurements, and how old the latest
//! ones are when a row is predicted.

use super::filling;
use super::timeline::{Stamps, Timeline, TimelineGraph};
use crate::audit::sampling::{Sampling, Sequence};
use crate::data::typed::Index;
use crate::graph::Tensor;
use crate::math::usable::is_usable;
use crate::typed;
use std::borrow::Cow;

typed! {
    pub struct Known<'a> {
        pub input: Index,
        /// A value is known so many slots after its own.
        pub delay: usize,
        /// How many of the latest values the model uses.
        pub count: usize,
        /// How a historian may have filled in the rows between two samples.
        pub sampling: Option<Sampling<'a>>,
        /// A value that stands still for more slots than this is that of an analyser that has
        /// stopped.
        pub longest_rest: Option<f64>,
        /// Absent while the model is trained.
        pub ages: Option<TrainingAges<'a>>,
        /// Whether a row is predicted, by the fallback, although a value is not to be had.
        pub is_optional: bool,
    }

    /// In slots, for the latest known value and for each one before it.
    pub struct TrainingAges<'a> {
        pub oldest: &'a [f64],
        pub usual: &'a [f64],
    }
}

/// The measurements of a target in a timeline.
pub struct Samples<'a> {
    facts: &'a Known<'a>,
    pub depth: &'a [usize],
    /// Their slots in ascending order, and their values.
    slots: Vec<usize>,
    values: Vec<f64>,
    /// How many values were passed over because they stood still for too long.
    pub held: usize,
}

/// For each measurement, the slots for which the target has stood still.
pub fn rests(slots: &[usize], values: &[f64], depth: &[usize]) -> Vec<usize> {
    let mut last_move = 0;
    let rest = |k: usize| {
        let starts_stretch = k == 0 || slots[k] - slots[k - 1] > depth[slots[k]];
        if starts_stretch || values[k] != values[k - 1] {
            last_move = slots[k];
        }
        slots[k] - last_move
    };
    (0..slots.len()).map(rest).collect()
}

/// The slots in which the target `y`, which is by row, has a value; and those values.
pub fn measurements(y: &[f64], timeline: &Timeline) -> (Vec<usize>, Vec<f64>) {
    let in_slot = |(slot, row): (usize, &Option<usize>)| Some((slot, y[(*row)?]));
    timeline.rows.iter().enumerate().filter_map(in_slot).filter(|&(_, y)| is_usable(y)).unzip()
}

impl<'a> Known<'a> {
    /// `y` is by row. If the target is computed from one column, `raw` is that column, since it is
    /// what the historian filled in.
    pub fn apply(
        &'a self,
        mut y: Vec<f64>,
        raw: Option<&[f64]>,
        stamps: &Stamps,
        timeline: &'a Timeline,
    ) -> Samples<'a> {
        if let Some(sampling) = &self.sampling {
            let recorded = |row: usize| raw.filter(|_| is_usable(y[row])).unwrap_or(&y)[row];
            let recorded: Vec<f64> = (0..y.len()).map(recorded).collect();
            let sequence = Sequence {
                order: timeline.rows.iter().flatten().copied().collect(),
                times: stamps.times,
                series: stamps.series.map(Cow::Borrowed),
            };
            for row in sampling.filled_rows(&recorded, &sequence) {
                y[row] = f64::NAN;
            }
        }
        let (slots, values) = measurements(&y, timeline);
        let (rests, measured) = (rests(&slots, &values, &timeline.depth), slots.len());
        let longest_rest = self.longest_rest.unwrap_or(f64::INFINITY);
        let accepted = (0..measured).filter(|&k| rests[k] as f64 <= longest_rest);
        let (slots, values): (Vec<usize>, _) = accepted.map(|k| (slots[k], values[k])).unzip();
        Samples { facts: self, depth: &timeline.depth, held: measured - slots.len(), slots, values }
    }

    pub fn export<'g>(
        &self,
        mut y: Tensor<'g>,
        raw: Option<Tensor<'g>>,
        timeline: &TimelineGraph<'g>,
    ) -> SamplesGraph<'g> {
        if let Some(sampling) = &self.sampling {
            let recorded = raw.map_or(y, |raw| y.is_usable().pick(raw, f64::NAN));
            y = filling::export_samples(sampling, recorded, timeline).pick(y, f64::NAN);
        }
        let slots = timeline.slots;
        let mut y = y.rows_at(timeline.row_of_slot);
        if let Some(longest_rest) = self.longest_rest {
            let previous = slots.at_age(y, slots.age_of(y.is_usable(), 1, 1));
            let rest = slots.age_of(y.is_usable() & !y.equals(previous), 1, 0);
            y = rest.exceeds(longest_rest).pick(f64::NAN, y);
        }
        let ages: Vec<Tensor> =
            (1..=self.count).map(|rank| slots.age_of(y.is_usable(), rank, self.delay)).collect();
        let values: Vec<Tensor> = ages.iter().map(|&age| slots.at_age(y, age)).collect();
        let ages = Tensor::join(&ages);
        let mut is_short = if self.is_optional { y.never() } else { ages.is_nan().any() };
        let mut is_stale = y.never();
        if let Some(training) = &self.ages {
            is_short = is_short | (ages.is_nan() & slots.depth.below(training.usual)).any();
            is_stale = (!ages.at_most(training.oldest)).any();
        }
        let (values, age) = (Tensor::join(&values), ages.column(0));
        SamplesGraph { by_slot: y, delay: self.delay, values, age, is_short, is_stale }
    }
}

impl Samples<'_> {
    pub fn delay(&self) -> usize {
        self.facts.delay
    }

    /// For each slot its measurement or 0, and the number of its measurements.
    pub fn by_slot(&self) -> [Vec<f64>; 2] {
        let [mut values, mut counts] = [(); 2].map(|()| vec![0.0; self.depth.len()]);
        for (&slot, &value) in self.slots.iter().zip(&self.values) {
            (values[slot], counts[slot]) = (value, 1.0);
        }
        [values, counts]
    }

    /// The position of the `rank`th latest measurement that is known in a `slot`.
    fn latest(&self, slot: usize, rank: usize) -> Option<usize> {
        let known = self.slots.partition_point(|&measured| measured + self.facts.delay <= slot);
        known.checked_sub(rank.max(1)).filter(|&k| slot - self.slots[k] <= self.depth[slot])
    }

    /// The `rank`th latest known value, or NaN.
    pub fn value(&self, slot: usize, rank: usize) -> f64 {
        self.latest(slot, rank).map_or(f64::NAN, |k| self.values[k])
    }

    /// The slots since that value was measured, or NaN.
    pub fn age(&self, slot: usize, rank: usize) -> f64 {
        self.latest(slot, rank).map_or(f64::NAN, |k| (slot - self.slots[k]) as f64)
    }

    /// Whether a value is lacking that the model needs, or the stretch is too young to tell whether
    /// the laboratory is late.
    pub fn is_short(&self, slot: usize) -> bool {
        let is_young = |rank: usize| {
            let training = self.facts.ages.as_ref();
            training.is_some_and(|ages| (self.depth[slot] as f64) < ages.usual[rank - 1])
        };
        (1..=self.facts.count).any(|rank| {
            self.latest(slot, rank).is_none() && (!self.facts.is_optional || is_young(rank))
        })
    }

    /// Whether a value is lacking, or older than any in training.
    pub fn is_stale(&self, slot: usize) -> bool {
        let is_fresh = |(&oldest, rank): (&f64, usize)| self.age(slot, rank) <= oldest;
        self.facts.ages.as_ref().is_some_and(|ages| !ages.oldest.iter().zip(1..).all(is_fresh))
    }
}

/// [`Samples`] in an exported file, with a row for each slot.
#[derive(Clone, Copy)]
pub struct SamplesGraph<'g> {
    /// Each slot's own measurement, which is known after the `delay`.
    pub by_slot: Tensor<'g>,
    pub delay: usize,
    /// The latest known values, a column each, and the age of the first.
    pub values: Tensor<'g>,
    pub age: Tensor<'g>,
    pub is_short: Tensor<'g>,
    pub is_stale: Tensor<'g>,
}
