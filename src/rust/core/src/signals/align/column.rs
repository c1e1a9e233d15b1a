//! One tag's column. A reading holds until the next one or until it expires, and a row sums up what
//! held in the step that ends at its time. It uses no later reading.

use super::readings::Readings;
use super::{Grid, expiry};
use crate::data::record::Owned;
use crate::error::{Error, Result, intact};
use crate::math::matrix::Matrix;
use crate::signal::state::{State, state};
use crate::signal::totalizer::Totalizer;
use crate::{record, typed};

/// A step has a summary if good readings held for this share of it. So one failed scan does not
/// cost a day its mean, but an outage does.
const LEAST_COVER: f64 = 0.98;
/// The last reading holds for twice the tag's last step, of which so many of the grid's steps
/// count.
const MOST_COUNTED_STEPS: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Last,
    Mean,
    Min,
    Max,
    Increase,
}

impl Summary {
    pub fn named(name: &str) -> Result<Summary> {
        Ok(match name {
            "last" => Summary::Last,
            "mean" => Summary::Mean,
            "min" => Summary::Min,
            "max" => Summary::Max,
            "increase" => Summary::Increase,
            _ => return Err(Error::Damaged("summary".into())),
        })
    }
}

state! {
    pub struct Cursor {
        /// The rows that are complete.
        rows: u32,
        /// The latest reading's value, and the longest time between two readings.
        value: f64,
        longest_step: f64,
        /// In the present row's step: the time up to which it is summed up, how long good readings
        /// held, and their integral, extreme or increase.
        summed_to: f64,
        covered: f64,
        tally: f64,
    }
}

impl Cursor {
    /// A saved state has no NaN, so infinity stands for it there.
    fn with_unknown(self, unknown: f64) -> Cursor {
        let [value, tally] =
            [self.value, self.tally].map(|x| if x.is_finite() { x } else { unknown });
        Cursor { value, tally, ..self }
    }
}

typed! {
    pub struct Progress<'a> { times: &'a [f64], cursor: Matrix<'a>, totalizer: Matrix<'a> }
}

pub struct Column<'a> {
    summary: Summary,
    grid: &'a Grid<'a>,
    /// The times of the latest readings of earlier windows, and then those of this one.
    times: Vec<f64>,
    /// How many of those have been taken in.
    seen: usize,
    /// The age up to which the latest holds, once that has been needed.
    age_limit: Option<f64>,
    cursor: Cursor,
    totalizer: Totalizer,
    pub values: Vec<f64>,
}

impl<'a> Column<'a> {
    pub fn new(summary: Summary, grid: &'a Grid, progress: Option<&Progress>) -> Result<Self> {
        intact(!grid.times.is_empty(), "grid")?;
        let mut column = Column {
            summary,
            grid,
            times: Vec::new(),
            seen: 0,
            age_limit: None,
            cursor: Cursor { value: f64::NAN, ..Cursor::default() },
            totalizer: Totalizer::default(),
            values: Vec::new(),
        };
        column.start_row();
        if let Some(progress) = progress {
            (column.times, column.seen) = (progress.times.to_vec(), progress.times.len());
            let cursor = Cursor::load(&progress.cursor, &Cursor::row_names(), 1)?[0];
            column.cursor = cursor.with_unknown(f64::NAN);
            column.totalizer = Totalizer::load(&progress.totalizer, &Totalizer::row_names(), 1)?[0];
        }
        Ok(column)
    }

    pub fn progress(&self) -> Owned {
        record!(
            "times" => self.times[self.seen.saturating_sub(expiry::SEARCHED_READINGS)..].to_vec(),
            "cursor" => Cursor::save([&self.cursor.with_unknown(f64::INFINITY)]),
            "totalizer" => Totalizer::save([&self.totalizer]),
        )
    }

    /// Takes in `readings`, and completes the rows before the last of them.
    pub fn advance(&mut self, readings: Readings) -> Result<()> {
        match self.times.last().zip(readings.times.first()) {
            Some((last, first)) if first <= last => {
                let text =
                    "The times of `data` do not sort as their text does. Store them as times.";
                return Err(Error::Input(text.into()));
            }
            None if self.times.is_empty() => self.times = readings.times,
            _ => self.times.extend(readings.times),
        }
        let (ahead, last) = (&self.grid.times[self.cursor.rows as usize..], self.times.last());
        self.values.reserve(ahead.partition_point(|time| Some(time) <= last));
        for value in readings.values {
            let time = self.times[self.seen];
            self.complete_rows_before(time);
            self.take(time, value);
        }
        Ok(())
    }

    pub fn complete_all_rows(&mut self) {
        self.complete_rows_before(f64::INFINITY);
    }

    fn row_time(&self) -> Option<f64> {
        self.grid.times.get(self.cursor.rows as usize + 1).copied()
    }

    fn start_row(&mut self) {
        self.cursor.summed_to = self.grid.times[self.cursor.rows as usize];
        self.cursor.covered = 0.0;
        self.cursor.tally =
            if matches!(self.summary, Summary::Min | Summary::Max) { f64::NAN } else { 0.0 };
    }

    #[inline]
    fn complete_rows_before(&mut self, time: f64) {
        while let Some(row_time) = self.row_time().filter(|row| row + self.grid.slack < time) {
            let value = match self.summary {
                Summary::Last => self.last_value(row_time + self.grid.slack),
                _ => self.summary_value(row_time),
            };
            self.values.push(value);
            self.cursor.rows += 1;
            self.start_row();
        }
    }

    #[inline]
    fn take(&mut self, time: f64, value: f64) {
        if self.summary != Summary::Last {
            self.sum_up_reading(time, value);
        }
        self.seen += 1;
        self.cursor.longest_step = self.cursor.longest_step.max(self.step_before(0));
        (self.cursor.value, self.age_limit) = (value, None);
    }

    /// The time between the latest reading and the one before it, or so many readings `back`.
    #[inline]
    fn step_before(&self, back: usize) -> f64 {
        let later = self.seen.saturating_sub(back + 1);
        self.times[later] - self.times[later.saturating_sub(1)]
    }

    fn age_limit(&mut self) -> f64 {
        let (times, longest_step) = (&self.times[..self.seen], self.cursor.longest_step);
        *self
            .age_limit
            .get_or_insert_with(|| expiry::age_limit(times, longest_step, self.grid.step))
    }

    /// A reading always holds for one step of the grid, so that none is lost between two rows.
    fn last_value(&mut self, now: f64) -> f64 {
        let Some(latest) = self.seen.checked_sub(1) else { return f64::NAN };
        let (age, step) = (now - self.times[latest], self.grid.step);
        let is_recent = age <= step.max(2.0 * self.step_before(0).min(MOST_COUNTED_STEPS * step));
        if is_recent || age <= self.age_limit() { self.cursor.value } else { f64::NAN }
    }

    /// The time up to which the latest reading holds, but at most `until`. How long a row's step is
    /// does not matter here, or a day's mean would pass over hours of outage.
    #[inline]
    fn held_until(&mut self, until: f64) -> f64 {
        let latest = self.times[self.seen - 1];
        let age = until - latest;
        let is_recent = age <= 2.0 * self.step_before(0).min(self.step_before(1))
            || (self.age_limit.is_none() && expiry::surely_holds(&self.times[..self.seen], age));
        if is_recent { until } else { until.min(latest + self.age_limit()) }
    }

    /// Sums up the latest reading from where that last stopped. Returns whether it held to the end.
    #[inline]
    fn sum_up_to(&mut self, time: f64) -> bool {
        let Cursor { value, summed_to, .. } = self.cursor;
        self.cursor.summed_to = summed_to.max(time);
        if value.is_nan() {
            return false;
        }
        let end = self.held_until(time);
        if end > summed_to {
            self.cursor.covered += end - summed_to;
            match self.summary {
                Summary::Mean => self.cursor.tally += value * (end - summed_to),
                _ => self.note_extreme(value),
            }
        }
        end >= time
    }

    #[inline]
    fn note_extreme(&mut self, value: f64) {
        match self.summary {
            Summary::Min => self.cursor.tally = self.cursor.tally.min(value),
            Summary::Max => self.cursor.tally = self.cursor.tally.max(value),
            _ => (),
        }
    }

    #[inline]
    fn sum_up_reading(&mut self, time: f64, value: f64) {
        let Some(row_time) = self.row_time() else { return };
        let step_start = self.grid.times[self.cursor.rows as usize];
        self.sum_up_to(time.min(row_time));
        let is_in_step = time > step_start + self.grid.slack;
        if self.summary == Summary::Increase {
            let had_started = self.totalizer.started;
            let increase = self.totalizer.advance(value).recorded();
            if is_in_step && had_started && !value.is_nan() {
                self.cursor.tally += increase;
            }
        } else if is_in_step {
            self.note_extreme(value);
        }
    }

    fn summary_value(&mut self, row_time: f64) -> f64 {
        let is_held = self.sum_up_to(row_time);
        let Cursor { covered, tally, rows, .. } = self.cursor;
        if covered >= LEAST_COVER * (row_time - self.grid.times[rows as usize]) {
            return if self.summary == Summary::Mean { tally / covered } else { tally };
        }
        // What a totalizer adds during an outage must not all go to the row in which that ends.
        self.totalizer.started &= is_held;
        f64::NAN
    }
}
