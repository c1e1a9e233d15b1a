//! The calibrated detector: it takes cycles and wrapping out of the readings, hands each row to the
//! watch of its mode, and numbers the episodes.

use super::angle::Angle;
use super::cycle::Cycle;
use super::flat::{flat, pack, unpack};
use super::modes::{self, Modes};
use super::reference::{Stretches, blank_excursions, blank_glitches};
use super::sensor::Rules;
use super::verdicts::{Trace, Verdicts};
use super::watch::{Ballot, Rows, SavedWatch, VOTES, Watch};
use crate::data::record::Owned;
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::stats::quantile;
use crate::runtime::Control;
use crate::voting::owa;
use crate::{record, typed};
use rayon::prelude::*;
use std::ops::Range;

/// Flagged rows with at most this many others between them are one episode.
const EPISODE_GAP: f64 = 5.0;
/// A step of the clock this many times the longest usual one starts a new run.
const LONG_GAP: f64 = 10.0;

typed! {
    /// Rows in time order.
    pub struct Stream<'a> {
        pub x: Matrix<'a>,
        /// Each row's time in usual steps. Without it, rows are counted.
        clock: Option<&'a [f64]>,
        /// Each row's mode from 1, or 0 where the signals must tell.
        modes: Option<&'a [i32]>,
    }

    pub struct Settings { leniency: f64, orness: f64, follow: bool }

    pub struct SavedDetector<'a> {
        watches: Vec<SavedWatch<'a>>,
        angles: Matrix<'a>,
        cycles: Matrix<'a>,
        centres: Matrix<'a>,
        spreads: Matrix<'a>,
        course: Matrix<'a>,
    }
}

flat! {
    /// Where the detector is.
    Course {
        /// The longest step of the clock, and the longest changeover, that are normal.
        longest_step,
        longest_changeover,
        time,
        mode,
        /// The rows that the present changeover has taken.
        changing,
        episodes,
        since_flag,
    }
}

pub struct Detector {
    watches: Vec<Watch>,
    angles: Vec<Angle>,
    cycles: Vec<Cycle>,
    modes: Modes,
    course: Course,
}

/// Where a row goes, and what comes before it.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    mode: usize,
    changing: bool,
    /// 0 after the row before it, 1 after a few missing rows, and 2 in a new run.
    gap: u8,
}

impl Detector {
    /// The detector for the `reference` rows, and for each signal the rows of its excursions. Those
    /// are left out of the signals that are `robust`. `trusted` is as in [`Watch::fit`], and `day` as
    /// in [`Cycle::fit`].
    pub fn fit(
        stream: &Stream,
        reference: &[usize],
        robust: &[bool],
        trusted: bool,
        day: Option<f64>,
        control: &Control,
    ) -> Result<(Detector, Vec<Vec<usize>>)> {
        let p = stream.x.cols();
        let time = |row: usize| stream.clock.map_or(row as f64, |clock| clock[row]);
        let mut steps: Vec<f64> = reference
            .windows(2)
            .filter(|own| own[0] + 1 == own[1])
            .map(|own| time(own[1]) - time(own[0]))
            .collect();
        let longest_step = (1.5 * quantile(&mut steps, 0.95)).max(1.5);
        let rows = Stretches::of(reference, |row| time(row) - time(row - 1) <= longest_step);
        let clock: Vec<f64> = rows.0.iter().map(|row| row.map_or(f64::NAN, time)).collect();
        // A row without a mode is left out.
        let given: Option<Vec<usize>> = stream.modes.map(|modes| {
            rows.0
                .iter()
                .map(|row| (row.map_or(0, |row| modes[row]) as usize).wrapping_sub(1))
                .collect()
        });
        let prepare = |j: usize| {
            let mut readings = rows.take(stream.x.col(j));
            let glitches = if robust[j] { blank_glitches(&mut readings) } else { Vec::new() };
            let angle = Angle::fit(&readings);
            let values: Vec<f64> = readings.iter().map(|&own| angle.straightened(own)).collect();
            let level =
                given.as_ref().map_or(values.clone(), |labels| modes::levelled(&values, labels));
            let cycle = Cycle::fit(
                &if trusted { level } else { super::screen::screen(&level) },
                &clock,
                day,
            );
            let mut running = cycle;
            let values: Vec<f64> = values
                .iter()
                .zip(&clock)
                .map(|(&value, &time)| running.remove(value, time))
                .collect();
            ((readings, values), (glitches, (angle, cycle)))
        };
        let (columns, found): (Vec<_>, Vec<_>) = control.map(p, prepare)?.into_iter().unzip();
        let (readings, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let (mut glitches, (angles, cycles)): (Vec<Vec<usize>>, (_, _)) = found.into_iter().unzip();
        let [readings, values] =
            [readings, values].map(|own| Matrix::from_columns(clock.len(), &own));
        let labels = given.unwrap_or_else(|| modes::find(&values, trusted));
        let count = labels.iter().map(|label| label.wrapping_add(1)).max().unwrap_or(1);
        let modes = Modes::of(&values, &labels, count);
        let (changing, longest) = modes.changeovers(&values, &labels);
        let watch = |mode: usize| {
            let own = Stretches::among(
                &labels
                    .iter()
                    .zip(&changing)
                    .map(|(&label, &changing)| label == mode && !changing)
                    .collect::<Vec<_>>(),
            );
            let mut rows = Rows { readings: own.table(&readings), values: own.table(&values) };
            for j in (0..p).filter(|&j| robust[j]) {
                glitches[j]
                    .extend(blank_excursions(&mut rows, j).into_iter().filter_map(|k| own.0[k]));
            }
            Watch::fit(&rows, trusted, control)
        };
        let watches = (0..count).map(watch).collect::<Result<_>>()?;
        let course = Course {
            longest_step,
            longest_changeover: 2.0 * longest as f64,
            time: -1.0,
            since_flag: EPISODE_GAP + 1.0,
            ..Course::default()
        };
        let in_stream = |places: Vec<usize>| places.into_iter().filter_map(|k| rows.0[k]).collect();
        let excursions = glitches.into_iter().map(in_stream).collect();
        Ok((Detector { watches, angles, cycles, modes, course }, excursions))
    }

    /// The `rows` of the stream with their places. The clock and the mode move past them.
    fn take<'a>(&mut self, stream: &'a Stream, rows: Range<usize>) -> (Rows<'a>, Vec<Place>) {
        let (course, start) = (&mut self.course, rows.start);
        let clock: Vec<f64> = rows
            .clone()
            .map(|row| {
                stream.clock.map_or(course.time + (row - start + 1) as f64, |clock| clock[row])
            })
            .collect();
        let readings = stream.x.stretch(rows.clone());
        let mut values = readings.clone();
        for (j, (angle, cycle)) in self
            .angles
            .iter()
            .zip(&mut self.cycles)
            .enumerate()
            .filter(|own| own.1.0.turn + own.1.1.period > 0.0)
        {
            let mut before = course.time;
            for (value, &time) in values.col_mut(j).iter_mut().zip(&clock) {
                if time - std::mem::replace(&mut before, time) > course.longest_step {
                    cycle.restart();
                }
                *value = cycle.remove(angle.straightened(*value), time);
            }
        }
        let place = |i: usize| {
            let step =
                (clock[i] - std::mem::replace(&mut course.time, clock[i])) / course.longest_step;
            let gap = if (0.0..=1.0).contains(&step) {
                0
            } else {
                1 + u8::from(!(0.0..=LONG_GAP).contains(&step))
            };
            if self.watches.len() == 1 {
                return Place { mode: 0, changing: false, gap };
            }
            let (row, given) =
                (values.row(i), stream.modes.map_or(0, |modes| modes[start + i]) as usize);
            let mode = if (1..=self.watches.len()).contains(&given) {
                given - 1
            } else {
                self.modes.nearest(&row, course.mode as usize)
            };
            course.changing =
                if self.modes.is_between(&row, mode) { course.changing + 1.0 } else { 0.0 };
            Place {
                mode,
                changing: (1.0..=course.longest_changeover).contains(&course.changing),
                gap: if mode == std::mem::replace(&mut course.mode, mode as f64) as usize {
                    gap
                } else {
                    2
                },
            }
        };
        let places = (0..rows.len()).map(place).collect();
        (Rows { readings, values }, places)
    }

    /// Judges rows that follow those seen so far, and moves past them. If they are `normal`, it
    /// learns that too.
    pub fn advance(
        &mut self,
        stream: &Stream,
        settings: &Settings,
        traced: bool,
        normal: bool,
        control: &Control,
    ) -> Result<Verdicts> {
        let (n, p) = (stream.x.rows(), stream.x.cols());
        let chunk = if normal { n.max(1) } else { (30_000 / p).max(64) };
        let mut verdicts =
            Verdicts { trace: traced.then(|| Trace::new(n, p)), ..Verdicts::new(n, VOTES) };
        let (weights, rules) = (
            owa::weights(VOTES, settings.orness),
            Rules { leniency: settings.leniency, follow: settings.follow },
        );
        control.expect(n.div_ceil(chunk));
        for start in (0..n).step_by(chunk) {
            let (all, places) = self.take(stream, start..n.min(start + chunk));
            let mut first = 0;
            for run in
                places.chunk_by(|a, b| b.gap == 0 && (a.mode, a.changing) == (b.mode, b.changing))
            {
                let (rows, watch) =
                    (all.part(first..first + run.len()), &mut self.watches[run[0].mode]);
                if run[0].gap > 0 || run[0].changing {
                    watch.skip(run[0].gap == 2 || run[0].changing);
                }
                if !run[0].changing {
                    let found = watch.advance(&rows, rules);
                    let judge =
                        |i: usize| verdict(watch.ballot(&found, i, rules.leniency), &weights);
                    let judged: Vec<_> =
                        (0..run.len()).into_par_iter().with_min_len(64).map(judge).collect();
                    for (i, (ballot, score, shifted)) in judged.into_iter().enumerate() {
                        let row = start + first + i;
                        (0..VOTES).for_each(|k| verdicts.votes.col_mut(k)[row] = ballot.votes[k]);
                        [verdicts.variable[row], verdicts.shifted[row]] =
                            [ballot.blamed, shifted].map(|own| own.map_or(0, |j| j as i32 + 1));
                        verdicts.score[row] = score;
                        verdicts.trace.iter_mut().for_each(|trace| {
                            watch.trace(&rows, &found, [i, row], rules.leniency, trace)
                        });
                    }
                    if normal {
                        watch.accept(&rows);
                    }
                }
                for row in (start + first..).take(run.len()) {
                    verdicts.episode[row] = self.course.episode(
                        verdicts.score[row] > 1.0,
                        row == start + first && run[0].gap == 2,
                    );
                }
                first += run.len();
            }
            control.step()?;
        }
        Ok(verdicts)
    }

    /// Learns one more mode from the `rows` of a stream.
    pub fn add_mode(&mut self, stream: &Stream, rows: &[usize], control: &Control) -> Result<()> {
        let (course, cycles) = (self.course, self.cycles.clone());
        let (all, own) = (self.take(stream, 0..stream.x.rows()).0, Stretches::of(rows, |_| true));
        (self.course, self.cycles) = (course, cycles);
        let rows = Rows { readings: own.table(&all.readings), values: own.table(&all.values) };
        let (old, new) = (&self.modes, Modes::of(&rows.values, &vec![0; own.0.len()], 1));
        let joined = |old: &Matrix, new: &Matrix| {
            Matrix::new([old.data(), new.data()].concat(), old.rows(), old.cols() + 1)
        };
        self.modes = Modes {
            centres: joined(&old.centres, &new.centres),
            spreads: joined(&old.spreads, &new.spreads),
        };
        Watch::fit(&rows, true, control).map(|watch| self.watches.push(watch))
    }

    pub fn into_record(self) -> Owned {
        record!(
            "watches" => self.watches.into_iter().map(Watch::into_record).collect::<Vec<_>>(),
            "angles" => pack(&self.angles),
            "cycles" => pack(&self.cycles),
            "centres" => self.modes.centres,
            "spreads" => self.modes.spreads,
            "course" => pack([&self.course]),
        )
    }

    pub fn load(saved: &SavedDetector, signals: usize) -> Result<Detector> {
        let (course, count): (Course, _) = (unpack(&saved.course, 1)?[0], saved.watches.len());
        let sized = [&saved.centres, &saved.spreads]
            .iter()
            .all(|own| [own.rows(), own.cols()] == [signals, count]);
        intact(sized && (course.mode as usize) < count, "core")?;
        Ok(Detector {
            watches: saved
                .watches
                .iter()
                .map(|own| Watch::load(own, signals))
                .collect::<Result<_>>()?,
            angles: unpack(&saved.angles, signals)?,
            cycles: unpack(&saved.cycles, signals)?,
            modes: Modes {
                centres: saved.centres.map(|own| own),
                spreads: saved.spreads.map(|own| own),
            },
            course,
        })
    }

    /// Episodes count from 1 again.
    pub fn forget_episodes(&mut self) {
        (self.course.episodes, self.course.since_flag) = (0.0, EPISODE_GAP + 1.0);
    }

    /// What is normal for each signal in each mode.
    pub fn describe(&self) -> Owned {
        record!(
            "modes" => self.watches.iter().map(Watch::describe).collect::<Vec<_>>(),
            "turn" => self.angles.iter().map(|own| own.turn).collect::<Vec<_>>(),
            "direction" => self.angles.iter().map(|own| own.centre).collect::<Vec<_>>(),
            "period" => self.cycles.iter().map(|own| own.period).collect::<Vec<_>>(),
            "episodes" => self.course.episodes,
        )
    }
}

/// A row's score, and the signal that is shifted. What the reference's normal would have alarmed is
/// never passed over.
fn verdict(ballot: Ballot, weights: &[f64]) -> (Ballot, f64, Option<usize>) {
    let score = owa::combine(&mut ballot.votes.clone(), weights);
    let shifted = ballot.shifted.or(ballot.hidden.filter(|_| score <= 1.0));
    (ballot, score, shifted)
}

impl Course {
    /// The next row's episode, or 0.
    fn episode(&mut self, flagged: bool, new_run: bool) -> i32 {
        self.since_flag = if new_run { EPISODE_GAP + 1.0 } else { self.since_flag };
        if !flagged {
            self.since_flag += 1.0;
            return 0;
        }
        self.episodes += f64::from(self.since_flag > EPISODE_GAP);
        self.since_flag = 0.0;
        self.episodes as i32
    }
}
