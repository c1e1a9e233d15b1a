//! How the rows of a table follow each other.
//!
//! The rows are sorted by series and then by time, and laid out in slots, one for each step of the
//! clock. A step that the table lacks is an empty slot. A longer gap, or another series, starts a
//! new stretch, and nothing looks back beyond the start of its stretch.

use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::typed;

/// A time within so many steps of one step after the last is the next step.
const JITTER: f64 = 0.5;
/// Within so many steps, it is the next one wherever it falls on the clock's grid.
const SLIGHT_JITTER: f64 = 0.25;

typed! {
    pub struct Clock {
        /// The usual time between two rows. Without it, each row is one step after the last.
        pub step: Option<f64>,
        /// How far the times lie past the multiples of the step, if they keep to a grid. Counting
        /// on that grid keeps their jitter from adding up.
        pub phase: Option<f64>,
        /// The most steps that may be missing within a stretch.
        pub bridge: usize,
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

    fn series_of(&self, row: usize) -> f64 {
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

    /// The first two rows of one series that have the same time.
    pub fn repeated(&self, order: &[usize]) -> Option<[usize; 2]> {
        self.neighbours(order).find(|&[earlier, later]| self.time(earlier) == self.time(later))
    }
}

pub struct Timeline {
    /// The row in each slot.
    pub rows: Vec<Option<usize>>,
    /// For each slot, the slots before it in its stretch.
    pub depth: Vec<usize>,
    /// How often a series starts a new stretch.
    pub breaks: usize,
}

impl Timeline {
    /// The values of each slot. An empty one has NaN.
    pub fn lay_out(&self, table: &Matrix) -> Matrix<'static> {
        let value =
            |slot: usize, j: usize| self.rows[slot].map_or(f64::NAN, |row| table.at(row, j));
        Matrix::from_fn(self.rows.len(), table.cols(), value)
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

    /// `order` is that of [`Stamps::order`].
    pub fn apply(&self, stamps: &Stamps, order: &[usize]) -> Timeline {
        let mut timeline = Timeline { rows: Vec::new(), depth: Vec::new(), breaks: 0 };
        let mut previous: Option<usize> = None;
        for &row in order {
            let elapsed = previous
                .filter(|&earlier| stamps.series_of(earlier) == stamps.series_of(row))
                .map(|earlier| self.steps_between(stamps.time(earlier), stamps.time(row)));
            match elapsed {
                Some(elapsed) if (1.0..=(1 + self.bridge) as f64).contains(&elapsed) => {
                    let depth = timeline.depth[timeline.depth.len() - 1];
                    timeline.rows.extend((1..elapsed as usize).map(|_| None));
                    timeline.depth.extend(depth + 1..=depth + elapsed as usize);
                }
                _ => {
                    timeline.depth.push(0);
                    timeline.breaks += usize::from(elapsed.is_some());
                }
            }
            timeline.rows.push(Some(row));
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
        let follows =
            is_same_series & elapsed.at_least(1.0) & elapsed.at_most((1 + self.bridge) as f64);
        let slots_added = follows.pick(elapsed, 1.0);
        let slots = slots_added.cumulative_sum() - 1.0;
        let empty = slots_added.numbers_up_to_total().filled(-1.0);
        TimelineGraph {
            order,
            times: if is_timed { times } else { row_numbers },
            sorted: Stretches::starting_at(!is_same_series),
            slots: Stretches::starting_at(empty.with_rows(slots, (!follows).number()).equals(1.0)),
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
}

/// Rows of an exported file that can look back at the earlier ones of their stretch.
#[derive(Clone, Copy)]
pub struct Stretches<'g> {
    pub number: Tensor<'g>,
    /// For each row, the rows before it in its stretch.
    pub depth: Tensor<'g>,
}

impl<'g> Stretches<'g> {
    /// Each row of the `table` is a stretch of its own.
    pub fn of_single_rows(table: Tensor<'g>) -> Self {
        Stretches { number: table.row_numbers(), depth: table.filled(0.0) }
    }

    fn starting_at(starts: Tensor<'g>) -> Self {
        let number = starts.row_numbers();
        let unbroken = Stretches { number, depth: number };
        Stretches { number, depth: unbroken.age_of(starts, 1, 0) }
    }

    /// The `values` so many `rows` earlier, whatever their stretch.
    pub fn earlier(&self, values: Tensor<'g>, rows: usize) -> Tensor<'g> {
        if rows == 0 { values } else { values.rows_at(self.number - rows as f64) }
    }

    /// The `values` at the given age in each row.
    pub fn at_age(&self, values: Tensor<'g>, age: Tensor<'g>) -> Tensor<'g> {
        values.rows_at(self.number - age)
    }

    /// The rows since the `rank`th latest `marked` one that is at least `delay` rows back. It is
    /// NaN if the stretch has none.
    pub fn age_of(&self, marked: Tensor<'g>, rank: usize, delay: usize) -> Tensor<'g> {
        let count = self.earlier(marked.number().cumulative_sum(), delay);
        let age = self.number - self.number.rows_where(marked).rows_at(count - rank as f64);
        age.at_most(self.depth).pick(age, f64::NAN)
    }
}
