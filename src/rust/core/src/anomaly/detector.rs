//! The calibrated detector. It takes cycles and the wrapping of angles out of the readings, hands
//! each row to the monitor of its mode, and numbers the episodes.

use super::angle::Angle;
use super::baseline::Baseline;
use super::chart::{Chart, ChartState, STUCK};
use super::cycle::Cycle;
use super::joint::JointChart;
use super::modes::{self, Label, Modes};
use super::monitor::{Monitor, RowNames, SavedMonitor, VOTES};
use super::reference::{Rows, Stretches, blank_excursions, blank_glitches};
use super::screen::screen;
use super::verdicts::{Scoring, Trace, Verdicts};
use crate::data::record::Owned;
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::stats::quantile;
use crate::runtime::Control;
use crate::signal::state::{State, state};
use crate::voting::owa;
use crate::{record, typed};
use rayon::prelude::*;
use std::ops::Range;

/// Flagged rows with at most this many others between them are one episode.
const EPISODE_GAP: u32 = 5;
/// A step of the clock is a gap beyond this multiple of the reference's 95th percentile.
const STEP_MARGIN: f64 = 1.5;
/// A step of this many times the longest normal one starts a new run.
const LONG_GAP: f64 = 10.0;
/// A changeover may take this multiple of the longest in the reference.
const CHANGEOVER_MARGIN: f64 = 2.0;
/// No chart or baseline remembers rows from longer ago than this, so a new detector passes over
/// those.
const PRIMING_ROWS: usize = 50_000;
/// Rows are scored in chunks of about so many cells, which bounds the memory of their statistics.
const CHUNK_CELLS: usize = 30_000;
/// Fewer rows are not worth a chunk. A thread takes the votes of the second number at a time.
const LEAST_CHUNK_ROWS: usize = 64;
const BLOCK_ROWS: usize = 128;

typed! {
    /// Rows in time order.
    pub struct Stream<'a> {
        pub x: Matrix<'a>,
        /// Each row's time in usual steps. Without it, rows are counted.
        pub clock: Option<&'a [f64]>,
        /// Each row's mode from 1, or 0 where the signals must tell.
        pub modes: Option<&'a [i32]>,
    }

    /// What a detector learns from.
    pub struct Reference {
        /// Ascending rows of the stream.
        pub rows: Vec<usize>,
        /// Whether they are known to be normal.
        pub trusted: bool,
        /// For each signal, whether its excursions are left out.
        pub robust: Vec<bool>,
        /// The length of a day on the stream's clock, if that is known.
        pub day: Option<f64>,
    }

    pub struct SavedDetector<'a> {
        row_names: RowNames<'a>,
        monitors: Vec<SavedMonitor<'a>>,
        angles: Matrix<'a>,
        cycles: Matrix<'a>,
        centres: Matrix<'a>,
        spreads: Matrix<'a>,
        position: Matrix<'a>,
    }
}

state! {
    /// Where the detector is in its stream.
    pub struct Position {
        time: f64,
        /// The longest step of the clock that is no gap.
        longest_step: f64,
        /// The present mode, from 0.
        mode: u32,
        /// The rows that the present changeover has taken, and the most that are normal.
        changeover_rows: u32,
        longest_changeover: f64,
        episodes: u32,
        rows_since_alarm: u32,
    }
}

#[derive(Clone)]
pub struct Detector {
    /// One for each mode.
    monitors: Vec<Monitor>,
    angles: Vec<Angle>,
    cycles: Vec<Cycle>,
    modes: Modes,
    position: Position,
}

/// What to do with rows besides scoring them.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    /// Give each signal's details, as a [`Trace`].
    pub trace: bool,
    /// Learn that the rows are normal.
    pub accept: bool,
}

/// How a row follows the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Next,
    AfterShortGap,
    AfterLongGap,
    /// It comes earlier in time, or in another mode.
    NewRun,
}

/// Where a row goes.
#[derive(Clone, Copy)]
struct Route {
    mode: usize,
    /// Rows in a changeover between two modes are not scored.
    in_changeover: bool,
    link: Link,
}

/// One signal's reference rows, with what was learned in order to adjust them.
struct Adjusted {
    readings: Vec<f64>,
    values: Vec<f64>,
    glitches: Vec<usize>,
    angle: Angle,
    cycle: Cycle,
}

impl Adjusted {
    /// `labels` are the rows' modes, if the user gave them.
    fn learn(
        mut readings: Vec<f64>,
        clock: &[f64],
        labels: Option<&[Label]>,
        robust: bool,
        reference: &Reference,
    ) -> Adjusted {
        let glitches = if robust { blank_glitches(&mut readings) } else { Vec::new() };
        let angle = Angle::fit(&readings);
        let mut values: Vec<f64> =
            readings.iter().map(|&reading| angle.unwrapped(reading)).collect();
        let levelled = labels.map_or_else(|| values.clone(), |all| modes::levelled(&values, all));
        let normal = if reference.trusted { levelled } else { screen(&levelled) };
        let cycle = Cycle::fit(&normal, clock, reference.day);
        let mut running = cycle;
        for (value, &time) in values.iter_mut().zip(clock) {
            *value = running.remove(*value, time);
        }
        Adjusted { readings, values, glitches, angle, cycle }
    }
}

impl Detector {
    /// Returns the detector and, for each signal, the rows that were left out as excursions.
    pub fn fit(
        stream: &Stream,
        reference: &Reference,
        control: &Control,
    ) -> Result<(Detector, Vec<Vec<usize>>)> {
        let p = stream.x.cols();
        let time = |row: usize| stream.clock.map_or(row as f64, |clock| clock[row]);
        let neighbours = reference.rows.windows(2).filter(|pair| pair[0] + 1 == pair[1]);
        let mut steps: Vec<f64> = neighbours.map(|pair| time(pair[1]) - time(pair[0])).collect();
        let longest_step = STEP_MARGIN * quantile(&mut steps, 0.95).max(1.0);
        let used = Stretches::of(&reference.rows, |row| time(row) - time(row - 1) <= longest_step);
        let clock: Vec<f64> = used.rows.iter().map(|row| row.map_or(f64::NAN, time)).collect();
        let given_labels: Option<Vec<Label>> =
            stream.modes.map(|modes| used.rows.iter().map(|&row| label_of(modes[row?])).collect());

        let mut signals = control.map(p, |j| {
            let (readings, labels) = (used.take(stream.x.col(j)), given_labels.as_deref());
            Adjusted::learn(readings, &clock, labels, reference.robust[j], reference)
        })?;
        let mut as_matrix = |part: fn(&mut Adjusted) -> &mut Vec<f64>| {
            let columns: Vec<_> = signals.iter_mut().map(part).map(std::mem::take).collect();
            Matrix::from_columns(clock.len(), &columns)
        };
        let readings = as_matrix(|signal| &mut signal.readings);
        let all = Rows { readings, values: as_matrix(|signal| &mut signal.values) };

        let labels = given_labels.unwrap_or_else(|| modes::find(&all.values, reference.trusted));
        let modes = Modes::of(&all.values, &labels);
        let (in_changeover, longest_changeover) = modes.changeovers(&all.values, &labels);
        let mut excursions: Vec<_> = signals.iter().map(|signal| signal.glitches.clone()).collect();
        let mut monitors = Vec::new();
        for mode in 0..modes.count() {
            let is_settled = |&i: &usize| labels[i] == Some(mode) && !in_changeover[i];
            let settled: Vec<usize> = (0..labels.len()).filter(is_settled).collect();
            let in_mode = Stretches::of(&settled, |_| true);
            let mut rows = in_mode.take_rows(&all);
            for j in (0..p).filter(|&j| reference.robust[j]) {
                excursions[j].extend(in_mode.source_rows(&blank_excursions(&mut rows, j)));
            }
            monitors.push(Monitor::fit(&rows, reference.trusted, control)?);
        }

        let detector = Detector {
            monitors,
            angles: signals.iter().map(|signal| signal.angle).collect(),
            cycles: signals.iter().map(|signal| signal.cycle).collect(),
            modes,
            position: Position {
                time: -1.0,
                longest_step,
                longest_changeover: CHANGEOVER_MARGIN * longest_changeover as f64,
                rows_since_alarm: EPISODE_GAP + 1,
                ..Position::default()
            },
        };
        Ok((detector, excursions.iter().map(|places| used.source_rows(places)).collect()))
    }

    /// The times of the `rows` of a stream, which come next.
    fn times(&self, stream: &Stream, rows: Range<usize>) -> Vec<f64> {
        match stream.clock {
            Some(clock) => clock[rows].to_vec(),
            None => (1..=rows.len()).map(|count| self.position.time + count as f64).collect(),
        }
    }

    /// Unwraps the angles and removes the cycles, which move past these `times`.
    fn adjust<'a>(&mut self, readings: Matrix<'a>, times: &[f64]) -> Rows<'a> {
        let mut values = readings.clone();
        for (j, (angle, cycle)) in self.angles.iter().zip(&mut self.cycles).enumerate() {
            if angle.turn == 0.0 && cycle.period == 0.0 {
                continue;
            }
            let mut last_time = self.position.time;
            for (value, &time) in values.col_mut(j).iter_mut().zip(times) {
                if time - last_time > self.position.longest_step {
                    cycle.restart();
                }
                *value = cycle.remove(angle.unwrapped(*value), time);
                last_time = time;
            }
        }
        Rows { readings, values }
    }

    /// Routes the row `i` of the `values`, and moves the clock and the mode past it.
    fn route(&mut self, values: &Matrix, i: usize, time: f64, given: Label) -> Route {
        let position = &mut self.position;
        let link = match (time - position.time) / position.longest_step {
            0.0..=1.0 => Link::Next,
            1.0..=LONG_GAP => Link::AfterShortGap,
            LONG_GAP.. => Link::AfterLongGap,
            _ => Link::NewRun,
        };
        position.time = time;
        if self.monitors.len() == 1 {
            return Route { mode: 0, in_changeover: false, link };
        }
        let (row, last_mode) = (values.row(i), position.mode as usize);
        let given = given.filter(|&mode| mode < self.monitors.len());
        let mode = given.unwrap_or_else(|| self.modes.nearest(&row, last_mode));
        let is_between = self.modes.is_between(&row, mode);
        position.mode = mode as u32;
        position.changeover_rows =
            if is_between { position.changeover_rows.saturating_add(1) } else { 0 };
        let is_overdue = f64::from(position.changeover_rows) > position.longest_changeover;
        let link = if mode == last_mode { link } else { Link::NewRun };
        Route { mode, in_changeover: is_between && !is_overdue, link }
    }

    /// Scores rows that follow those seen so far, and moves past them.
    pub fn advance(
        &mut self,
        stream: &Stream,
        scoring: Scoring,
        extras: Extras,
        control: &Control,
    ) -> Result<Verdicts> {
        let (n, p) = (stream.x.rows(), stream.x.cols());
        // Accepted rows are learned from together.
        let chunk_rows =
            if extras.accept { n.max(1) } else { (CHUNK_CELLS / p).max(LEAST_CHUNK_ROWS) };
        let trace = extras.trace.then(|| Trace::new(n, p));
        let mut verdicts = Verdicts { trace, ..Verdicts::new(n, VOTES) };
        let weights = owa::weights(VOTES, scoring.orness);
        control.expect(n.div_ceil(chunk_rows));
        for start in (0..n).step_by(chunk_rows) {
            let end = n.min(start + chunk_rows);
            let times = self.times(stream, start..end);
            let chunk = self.adjust(stream.x.stretch(start..end), &times);
            let given = |i: usize| stream.modes.and_then(|modes| label_of(modes[start + i]));
            let routes: Vec<Route> = (0..times.len())
                .map(|i| self.route(&chunk.values, i, times[i], given(i)))
                .collect();
            let continues = |a: &Route, b: &Route| {
                b.link == Link::Next && a.mode == b.mode && a.in_changeover == b.in_changeover
            };
            let mut first = start;
            for run in routes.chunk_by(continues) {
                let Route { mode, in_changeover, link } = run[0];
                let monitor = &mut self.monitors[mode];
                if in_changeover || link == Link::NewRun {
                    monitor.restart();
                } else if link == Link::AfterLongGap {
                    monitor.restart_after_gap();
                } else if link == Link::AfterShortGap {
                    monitor.forget_lags();
                }
                if !in_changeover {
                    let rows = chunk.part(first - start..first - start + run.len());
                    score_run(monitor, &rows, scoring, &weights, &mut verdicts, first);
                    if extras.accept {
                        monitor.accept(&rows);
                    }
                }
                let is_still_stuck = verdicts.votes.at(first, STUCK) > 1.0;
                if link == Link::NewRun || (link == Link::AfterLongGap && !is_still_stuck) {
                    self.position.end_episode();
                }
                for row in first..first + run.len() {
                    verdicts.episode[row] = self.position.next_episode(verdicts.score[row] > 1.0);
                }
                first += run.len();
            }
            control.step()?;
        }
        Ok(verdicts)
    }

    /// Learns that the rows of an earlier `stream` are normal, and stays where it was in time.
    pub fn accept_earlier(
        &mut self,
        stream: &Stream,
        scoring: Scoring,
        control: &Control,
    ) -> Result<()> {
        let (position, cycles) = (self.position, self.cycles.clone());
        self.advance(stream, scoring, Extras { accept: true, ..Extras::default() }, control)?;
        (self.position, self.cycles) = (position, cycles);
        Ok(())
    }

    /// Learns one more mode from the `rows` of a stream, and stays where it was in time.
    pub fn add_mode(&mut self, stream: &Stream, rows: &[usize], control: &Control) -> Result<()> {
        let (cycles, times) = (self.cycles.clone(), self.times(stream, 0..stream.x.rows()));
        let all = self.adjust(stream.x.borrowed(), &times);
        self.cycles = cycles;
        let rows = Stretches::of(rows, |_| true).take_rows(&all);
        self.monitors.push(Monitor::fit(&rows, true, control)?);
        self.modes.add(&rows.values);
        Ok(())
    }

    pub fn into_record(self) -> Owned {
        let row_names = record!(
            "charts" => Chart::row_names(),
            "states" => ChartState::row_names(),
            "baselines" => Baseline::row_names(),
            "joint_chart" => JointChart::row_names(),
            "angles" => Angle::row_names(),
            "cycles" => Cycle::row_names(),
            "position" => Position::row_names(),
        );
        record!(
            "row_names" => row_names,
            "monitors" => self.monitors.into_iter().map(Monitor::into_record).collect::<Vec<_>>(),
            "angles" => Angle::save(&self.angles),
            "cycles" => Cycle::save(&self.cycles),
            "centres" => self.modes.centres,
            "spreads" => self.modes.spreads,
            "position" => Position::save([&self.position]),
        )
    }

    pub fn load(saved: &SavedDetector, signals: usize) -> Result<Detector> {
        let (names, count) = (&saved.row_names, saved.monitors.len());
        let position = Position::load(&saved.position, names.position, 1)?[0];
        intact((position.mode as usize) < count, "mode")?;
        let by_mode = |matrix: &Matrix, name: &str| {
            intact([matrix.rows(), matrix.cols()] == [signals, count], name)?;
            Ok(matrix.map(|value| value))
        };
        let monitors = saved.monitors.iter().map(|monitor| Monitor::load(monitor, names, signals));
        Ok(Detector {
            monitors: monitors.collect::<Result<_>>()?,
            angles: Angle::load(&saved.angles, names.angles, signals)?,
            cycles: Cycle::load(&saved.cycles, names.cycles, signals)?,
            modes: Modes {
                centres: by_mode(&saved.centres, "centres")?,
                spreads: by_mode(&saved.spreads, "spreads")?,
            },
            position,
        })
    }

    /// Moves past the `stream` that it was fitted to. Episodes count from 1 after that.
    pub fn prime(&mut self, stream: &Stream, scoring: Scoring, control: &Control) -> Result<()> {
        let (first, end) = (stream.x.rows().saturating_sub(PRIMING_ROWS), stream.x.rows());
        self.position.time += first as f64;
        let latest = Stream {
            x: stream.x.stretch(first..end),
            clock: stream.clock.map(|clock| &clock[first..]),
            modes: stream.modes.map(|modes| &modes[first..]),
        };
        self.advance(&latest, scoring, Extras::default(), control)?;
        self.position.episodes = 0;
        self.position.end_episode();
        Ok(())
    }

    pub fn episodes(&self) -> u32 {
        self.position.episodes
    }

    /// How far a `row` is from the middle of the first mode.
    pub fn distance_from_normal(&self, row: &[f64]) -> f64 {
        let distances = (0..row.len()).map(|j| self.modes.z_score(row, j, 0).abs());
        distances.filter(|distance| distance.is_finite()).sum()
    }

    /// For each mode, what is normal for each signal.
    pub fn describe(&self) -> Vec<Owned> {
        let describe = |monitor: &Monitor| {
            (monitor.describe())
                .with("turn", self.angles.iter().map(|angle| angle.turn).collect::<Vec<_>>())
                .with("direction", self.angles.iter().map(|angle| angle.centre).collect::<Vec<_>>())
                .with("period", self.cycles.iter().map(|cycle| cycle.period).collect::<Vec<_>>())
        };
        self.monitors.iter().map(describe).collect()
    }
}

/// A stream's mode, which counts from 1, as a label.
fn label_of(mode: i32) -> Label {
    (mode > 0).then(|| mode as usize - 1)
}

/// Scores consecutive `rows` of one mode, and writes their `verdicts` from the row `first` on.
fn score_run(
    monitor: &mut Monitor,
    rows: &Rows,
    scoring: Scoring,
    weights: &[f64],
    verdicts: &mut Verdicts,
    first: usize,
) {
    let assessed = monitor.advance(rows, scoring);
    let count = rows.values.rows();
    let score_block = |first: usize| {
        let block = first..count.min(first + BLOCK_ROWS);
        let votes = monitor.row_votes(&assessed, block, scoring.limit_factor);
        votes.into_iter().map(|row| (owa::combine(&mut row.votes.clone(), weights), row))
    };
    let scored: Vec<_> =
        (0..count).into_par_iter().step_by(BLOCK_ROWS).flat_map_iter(score_block).collect();
    let from_one = |signal: Option<usize>| signal.map_or(0, |j| j as i32 + 1);
    for ((score, row), at) in scored.into_iter().zip(first..) {
        (0..VOTES).for_each(|k| verdicts.votes.col_mut(k)[at] = row.votes[k]);
        verdicts.score[at] = score;
        verdicts.variable[at] = from_one(row.blamed);
        // A row that the reference would have flagged is either flagged or shifted.
        verdicts.shifted[at] = from_one(row.shifted.or(row.masked.filter(|_| score <= 1.0)));
    }
    if let Some(trace) = &mut verdicts.trace {
        monitor.trace(rows, &assessed, scoring.limit_factor, trace, first);
    }
}

impl Position {
    fn end_episode(&mut self) {
        self.rows_since_alarm = EPISODE_GAP + 1;
    }

    /// The number of the next row's episode, or 0 if the row is not `flagged`.
    fn next_episode(&mut self, flagged: bool) -> i32 {
        if !flagged {
            self.rows_since_alarm = self.rows_since_alarm.saturating_add(1);
            return 0;
        }
        if self.rows_since_alarm > EPISODE_GAP {
            self.episodes = self.episodes.saturating_add(1);
        }
        self.rows_since_alarm = 0;
        i32::try_from(self.episodes).unwrap_or(i32::MAX)
    }
}
