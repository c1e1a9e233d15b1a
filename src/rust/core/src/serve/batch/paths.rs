//! The features that sum up each tag's path since the start of its batch.

use super::statistics::{Moment, Path, Sums, compute, decay_of};
use crate::math::usable::is_usable;
use crate::model::feature::{Feature, Rule, Statistic};
use crate::typed;

typed! {
    /// For each input, what a [`Moment`] needs to know of it, and the limits that its readings are
    /// held within. One wild reading would otherwise move most of the tag's statistics.
    pub struct Tags<'a> {
        pub patience: &'a [f64],
        pub resolution: &'a [f64],
        pub lower: &'a [f64],
        pub upper: &'a [f64],
    }
}

impl Tags<'_> {
    pub fn fit(&self, inputs: usize) -> bool {
        [self.patience, self.resolution, self.lower, self.upper]
            .iter()
            .all(|part| part.len() == inputs)
    }
}

/// The [`Path`] of one tag in one batch.
struct PlainPath {
    values: Vec<f64>,
    /// For each slot, that of the latest reading.
    latest: Vec<Option<usize>>,
    first: usize,
    first_value: f64,
    sums: Vec<(f64, Vec<Sums<f64>>)>,
    spreads: Vec<[f64; 3]>,
}

impl PlainPath {
    /// It is `None` if none of the `readings` is usable.
    fn new(readings: &[f64], decays: &[f64]) -> Option<PlainPath> {
        let first = readings.iter().position(|&value| is_usable(value))?;
        let first_value = readings[first];
        let (mut values, mut latest) = (vec![0.0; first], vec![None; first]);
        let mut before = first;
        for after in (first..readings.len()).filter(|&slot| is_usable(readings[slot])) {
            let rise = readings[after] - readings[before];
            for slot in before + 1..after {
                let share = (slot - before) as f64 / (after - before) as f64;
                values.push(readings[before] + rise * share - first_value);
                latest.push(Some(before));
            }
            values.push(readings[after] - first_value);
            latest.push(Some(after));
            before = after;
        }
        latest.resize(readings.len(), Some(before));
        let running_sums = |&decay: &f64| {
            let running = values.iter().scan(Sums::default(), |sums, &value| {
                *sums = sums.with(value, decay);
                Some(*sums)
            });
            (decay, running.collect())
        };
        let sums = decays.iter().map(running_sums).collect();
        let spreads = values.iter().scan([0.0_f64; 3], |spread, &value| {
            *spread = [spread[0] + value * value, spread[1].min(value), spread[2].max(value)];
            Some(*spread)
        });
        Some(PlainPath { spreads: spreads.collect(), values, latest, first, first_value, sums })
    }
}

impl Path for PlainPath {
    type Number = f64;

    fn value(&self, position: f64) -> f64 {
        self.values[position as usize]
    }

    fn sums(&self, decay: f64, position: f64) -> Sums<f64> {
        let (_, sums) = self.sums.iter().find(|sums| sums.0 == decay).expect("a listed decay");
        sums[position as usize]
    }

    fn spread(&self, position: f64) -> [f64; 3] {
        self.spreads[position as usize]
    }
}

/// The statistic of a feature that has one, and its size.
pub(super) fn statistic_of(feature: &Feature) -> Option<(Statistic, f64)> {
    match feature.kind.rule {
        Rule::Path(statistic) => Some((statistic, feature.size)),
        _ => None,
    }
}

/// The different decays that some statistics need.
pub(super) fn decays(statistics: impl Iterator<Item = (Statistic, f64)>) -> Vec<f64> {
    let needed = statistics.map(|(statistic, size)| decay_of(statistic, size));
    let mut decays: Vec<f64> = needed.chain([1.0]).collect();
    decays.sort_by(f64::total_cmp);
    decays.dedup();
    decays
}

/// Fills the `columns` of those features of one input that sum up its path. `readings` and `depth`
/// are by slot, and the columns have a cell for each of the ascending `slots`.
pub fn fill(
    columns: &mut [(&mut [f64], &Feature)],
    (readings, depth): (&[f64], &[usize]),
    slots: &[usize],
    tags: &Tags,
) {
    let input = columns[0].1.input;
    let decays = decays(columns.iter().filter_map(|(_, feature)| statistic_of(feature)));
    let mut done = 0;
    for batch in slots.chunk_by(|&a, &b| a - depth[a] == b - depth[b]) {
        let last = batch[batch.len() - 1];
        let held = |&value: &f64| {
            if is_usable(value) {
                value.max(tags.lower[input]).min(tags.upper[input])
            } else {
                value
            }
        };
        let readings: Vec<f64> = readings[last - depth[last]..=last].iter().map(held).collect();
        let path = PlainPath::new(&readings, &decays);
        for (column, feature) in columns.iter_mut() {
            let Some((statistic, size)) = statistic_of(feature) else { continue };
            let value_at = |now: usize| {
                let path = path.as_ref()?;
                let moment = Moment {
                    now: now as f64,
                    first: path.first as f64,
                    latest: path.latest[now]? as f64,
                    first_value: path.first_value,
                    patience: tags.patience[input],
                    resolution: tags.resolution[input],
                };
                Some(compute(statistic, size, path, moment))
            };
            for (cell, &slot) in column[done..].iter_mut().zip(batch) {
                *cell = value_at(depth[slot]).unwrap_or(f64::NAN);
            }
        }
        done += batch.len();
    }
}

/// Fills the `column` with how many slots of its batch each of the ascending `slots` has spent at
/// the `label`.
pub fn fill_dwell(
    column: &mut [f64],
    (labels, depth): (&[f64], &[usize]),
    slots: &[usize],
    label: f64,
) {
    let (mut next, mut count) = (0, 0.0);
    for (cell, &slot) in column.iter_mut().zip(slots) {
        let start = slot - depth[slot];
        if next <= start {
            (next, count) = (start, 0.0);
        }
        count += labels[next..=slot].iter().filter(|&&value| value == label).count() as f64;
        (*cell, next) = (count, slot + 1);
    }
}
