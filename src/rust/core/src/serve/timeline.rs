//! How the rows of a table follow each other.
//!
//! The rows are sorted by series and then by time, and laid out in slots, one for each step of the
//! clock. A step that the table lacks is an empty slot. A longer gap, or another series, starts a
//! new stretch, and nothing looks back beyond the start of its stretch. A batch is one
//! stretch, whatever its gaps.

use super::stretches::{BatchesGraph, Stretches};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::all;
use crate::typed;

/// A time within so many steps of one step after the last is the next step.
const JITTER: f64 = 0.5;
/// Within so many steps, it is the next one wherever it falls on the clock's grid.
const SLIGHT_JITTER: f64 = 0.25;
/// A batch may have so many times twice, in rows that are not neighbours.
const STRAY_TIES: usize = 2;

typed! {
    pub struct Clock {
        /// The usual time between two rows. Without it, each row is one step after the last.
        pub step: Option<f64>,
        /// How far the times lie past the multiples of the step, if they keep to a grid. Counting
        /// on that grid keeps their jitter from adding up.
        pub phase: Option<f64>,
        /// The most steps that may be missing within a stretch.
        pub bridge: usize,
        /// It is there if each series is a batch. A longer gap then gets as many empty slots as the
        /// longest that is bridged.
        pub batches: Option<Batches>,
    }

    pub struct Batches {
        /// The time at which every batch starts, if the clock starts anew with each. Otherwise a
        /// batch starts with its first row.
        pub origin: Option<f64>,
        /// After a gap of more steps, the name stands for a new batch.
        pub longest_pause: f64,
    }
}

/// When, and in which series, each row of a table was recorded. Without `times` the rows are in
/// order, and without `series` they are all of one.
#[derive(Clone, Copy)]
pub struct Stamps<'a> {
    pub rows: usize,
    pub times: Option<&'a [f64]>,
    pub series: Option<&'a [f64]>,
}

impl Stamps<'_> {
    pub fn time(&self, row: usize) -> f64 {
        self.times.map_or(row as f64, |times| times[row])
    }

    pub fn series_of(&self, row: usize) -> f64 {
        self.series.map_or(0.0, |series| series[row])
    }

    /// The rows that have a time, series by series and each in the order of time.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> =
            (0..self.rows).filter(|&row| self.time(row).is_finite()).collect();
        order.sort_by(|&a, &b| {
            let by_series = self.series_of(a).total_cmp(&self.series_of(b));
            by_series.then(self.time(a).total_cmp(&self.time(b)))
        });
        order
    }

    /// Each two rows that follow each other in the `order`, within one series.
    pub fn neighbours(&self, order: &[usize]) -> impl Iterator<Item = [usize; 2]> {
        let pairs = order.windows(2).map(|pair| [pair[0], pair[1]]);
        pairs.filter(|&[earlier, later]| self.series_of(earlier) == self.series_of(later))
    }
}

pub struct Timeline {
    /// The row in each slot.
    pub rows: Vec<Option<usize>>,
    /// For each slot, the slots before it in its stretch.
    pub depth: Vec<usize>,
    /// How often a series starts a new stretch.
    pub breaks: usize,
    /// For each slot of a batch that has a row, the steps since its start. Other series have none.
    pub ages: Vec<f64>,
}

impl Timeline {
    /// The values of each slot. An empty one has NaN.
    pub fn lay_out(&self, table: &Matrix) -> Matrix<'static> {
        let value =
            |slot: usize, j: usize| self.rows[slot].map_or(f64::NAN, |row| table.at(row, j));
        Matrix::from_fn(self.rows.len(), table.cols(), value)
    }

    /// For each of a table's `count` rows. It is NaN for one that is in no batch.
    pub fn ages_by_row(&self, count: usize) -> Vec<f64> {
        let mut ages = vec![f64::NAN; count];
        for (row, &age) in self.rows.iter().zip(&self.ages) {
            row.iter().for_each(|&row| ages[row] = age);
        }
        ages
    }

    /// For each of a table's `count` rows, the first of its batch that is in the same `stage`.
    pub fn entries(&self, count: usize, stage: impl Fn(f64) -> usize) -> Vec<usize> {
        let (mut entries, mut entry) = (all(count), None);
        for (slot, &age) in self.ages.iter().enumerate() {
            entry = entry.filter(|_| self.depth[slot] > 0);
            let Some(row) = self.rows[slot] else { continue };
            entry = entry.filter(|&(entered, _)| entered == stage(age));
            entries[row] = entry.get_or_insert((stage(age), row)).1;
        }
        entries
    }

    /// For each of a table's `count` rows, the latest of its batch so far that `is_marked`, or else
    /// itself.
    pub fn latest(&self, count: usize, is_marked: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut rows, mut latest) = (all(count), None);
        for (&row, &depth) in self.rows.iter().zip(&self.depth) {
            latest = row.filter(|&row| is_marked(row)).or(latest.filter(|_| depth > 0));
            row.into_iter().for_each(|row| rows[row] = latest.unwrap_or(row));
        }
        rows
    }
}

impl Clock {
    fn steps_between(&self, earlier: f64, later: f64) -> f64 {
        let Some(step) = self.step else { return 1.0 };
        let elapsed = (later - earlier) / step;
        let rounded = if (elapsed - 1.0).abs() <= JITTER { 1.0 } else { elapsed.round_ties_even() };
        let Some(phase) = self.phase else { return rounded };
        let tick = |time: f64| ((time - phase) / step).round_ties_even();
        let on_grid = tick(later) - tick(earlier);
        if on_grid == 0.0 || (elapsed - 1.0).abs() < SLIGHT_JITTER { rounded } else { on_grid }
    }

    fn export_steps_between<'g>(&self, earlier: Tensor<'g>, later: Tensor<'g>) -> Tensor<'g> {
        let Some(step) = self.step else { return later.filled(1.0) };
        let elapsed = (later - earlier) / step;
        let rounded = (elapsed - 1.0).abs().at_most(JITTER).pick(1.0, elapsed.round());
        let Some(phase) = self.phase else { return rounded };
        let tick = |time: Tensor<'g>| ((time - phase) / step).round();
        let on_grid = tick(later) - tick(earlier);
        (on_grid.equals(0.0) | (elapsed - 1.0).abs().below(SLIGHT_JITTER)).pick(rounded, on_grid)
    }

    /// Two rows of one series that have the same time. In a batch, that is no harm where they are
    /// next to each other in the table, or are a stray few. More are two batches of one name.
    pub fn repeated(&self, stamps: &Stamps, order: &[usize]) -> Option<[usize; 2]> {
        let mut ties = stamps
            .neighbours(order)
            .filter(|&[earlier, later]| stamps.time(earlier) == stamps.time(later));
        if self.batches.is_none() {
            return ties.next();
        }
        let apart: Vec<[usize; 2]> =
            ties.filter(|&[earlier, later]| later != earlier + 1).collect();
        let mut by_batch = apart.chunk_by(|a, b| stamps.series_of(a[0]) == stamps.series_of(b[0]));
        by_batch.find(|ties| ties.len() > STRAY_TIES).map(|ties| ties[0])
    }

    /// The least and the most steps from one row of a stretch to the next.
    fn steps_within_stretch(&self) -> [f64; 2] {
        let of_batch = |batches: &Batches| [0.0, batches.longest_pause];
        self.batches.as_ref().map_or([1.0, (1 + self.bridge) as f64], of_batch)
    }

    /// The time at which every batch starts, and the step.
    fn origin(&self) -> Option<(f64, f64)> {
        self.batches.as_ref()?.origin.zip(self.step)
    }

    /// `order` is that of [`Stamps::order`].
    pub fn apply(&self, stamps: &Stamps, order: &[usize]) -> Timeline {
        let mut timeline =
            Timeline { rows: Vec::new(), depth: Vec::new(), breaks: 0, ages: Vec::new() };
        let [least, most] = self.steps_within_stretch();
        let (mut previous, mut start): (Option<usize>, f64) = (None, 0.0);
        for &row in order {
            let time = stamps.time(row);
            let elapsed = previous
                .filter(|&earlier| stamps.series_of(earlier) == stamps.series_of(row))
                .map(|earlier| self.steps_between(stamps.time(earlier), time));
            let (first_depth, empty) = match elapsed {
                Some(elapsed) if (least..=most).contains(&elapsed) => {
                    (timeline.depth[timeline.depth.len() - 1] + 1, elapsed - 1.0)
                }
                _ => {
                    timeline.breaks += usize::from(elapsed.is_some());
                    let (origin, step) = self.origin().unwrap_or((time, 1.0));
                    start = origin;
                    (0, ((time - origin) / step).round_ties_even())
                }
            };
            let depth = first_depth + (empty as usize).min(self.bridge);
            timeline.depth.extend(first_depth..=depth);
            timeline.rows.resize(timeline.depth.len() - 1, None);
            timeline.rows.push(Some(row));
            if self.batches.is_some() {
                let age = self.step.map_or(depth as f64, |step| (time - start) / step);
                timeline.ages.resize(timeline.depth.len() - 1, f64::NAN);
                timeline.ages.push(age.round_ties_even().max(0.0));
            }
            previous = Some(row);
        }
        timeline
    }

    /// `row_numbers` stand in for `times` that are not given.
    pub fn export<'g>(
        &self,
        row_numbers: Tensor<'g>,
        times: Option<Tensor<'g>>,
        series: Option<Tensor<'g>>,
    ) -> TimelineGraph<'g> {
        let is_timed = times.is_some();
        let times = times.unwrap_or(row_numbers);
        let has_time = times.abs().at_most(f64::MAX);
        // A row without a time is a series of its own, which no other row can see.
        let series = has_time.pick(series.unwrap_or(times.filled(0.0)), -row_numbers - 1.0);
        let times = has_time.pick(times, 0.0);
        let by_time = times.order();
        let order = by_time.rows_at(series.rows_at(by_time).order());

        let (times, series) = (times.rows_at(order), series.rows_at(order));
        let previous = row_numbers - 1.0;
        let is_same_series = series.equals(series.rows_at(previous));
        let elapsed = self.export_steps_between(times.rows_at(previous), times);
        let [least, most] = self.steps_within_stretch();
        let follows = is_same_series & elapsed.at_least(least) & elapsed.at_most(most);
        let late = self
            .origin()
            .map_or(times.filled(0.0), |(origin, step)| ((times - origin) / step).round());
        let gaps = follows.pick(elapsed - 1.0, late).max(0.0).min(self.bridge as f64);
        let slots = (gaps + 1.0).cumulative_sum() - 1.0;
        let empty = (gaps + 1.0).numbers_up_to_total().filled(-1.0);
        let starts = empty.with_rows(slots - gaps, (!follows).number());
        let batches = self.batches.as_ref().map(|_| {
            let sorted = Stretches::starting_at(!follows);
            let first = sorted.at_age(times, sorted.depth);
            let start = self.origin().map_or(first, |(origin, _)| times.filled(origin));
            let ages =
                self.step.map_or(sorted.depth, |step| ((times - start) / step).round().max(0.0));
            BatchesGraph { ages: row_numbers.with_rows(order, ages), order, sorted }
        });
        TimelineGraph {
            order,
            batches,
            times: if is_timed { times } else { row_numbers },
            sorted: Stretches::starting_at(!is_same_series),
            slots: Stretches::starting_at(starts.equals(1.0)),
            row_of_slot: empty.with_rows(slots, order),
            slot_of_row: row_numbers.with_rows(order, slots),
            has_time,
        }
    }
}

/// A [`Timeline`] in an exported file.
pub struct TimelineGraph<'g> {
    /// The numbers of the rows in their order, their times, and their series as stretches.
    pub order: Tensor<'g>,
    pub times: Tensor<'g>,
    pub sorted: Stretches<'g>,
    pub slots: Stretches<'g>,
    /// It is -1 for an empty slot.
    pub row_of_slot: Tensor<'g>,
    pub slot_of_row: Tensor<'g>,
    pub has_time: Tensor<'g>,
    pub batches: Option<BatchesGraph<'g>>,
}
