//! The detectors of a plant. Modes that follow each other share one. Lines that run side by side
//! have one each, since every line has a past of its own.

use super::detector::{Detector, Extras, Reference, SavedDetector, Stream};
use super::monitor::VOTES;
use super::verdicts::{Scoring, Trace, Verdicts};
use crate::data::record::{Owned, Record};
use crate::data::typed::FromRecord;
use crate::error::{Result, intact};
use crate::math::matrix::gather;
use crate::runtime::Control;
use crate::{record, typed};

pub enum Plant {
    Single(Detector),
    SideBySide(Vec<Line>),
}

#[derive(Clone)]
pub struct Line {
    detector: Detector,
    /// The plant's number for the line's latest episode.
    latest_episode: i32,
}

typed! {
    struct SavedLines<'a> { lines: Vec<SavedDetector<'a>>, latest_episodes: &'a [i32] }
}

/// The rows of one line of a stream, as a stream in one mode.
struct Part {
    rows: Vec<usize>,
    clock: Option<Vec<f64>>,
    modes: Vec<i32>,
}

impl Part {
    fn new(stream: &Stream, rows: Vec<usize>) -> Part {
        let clock = stream.clock.map(|clock| gather(clock, &rows));
        Part { clock, modes: vec![1; rows.len()], rows }
    }

    /// Lines count from 0 here.
    fn of_line(stream: &Stream, line: usize) -> Part {
        let modes = stream.modes.unwrap_or_default();
        Part::new(stream, (0..modes.len()).filter(|&i| modes[i] as usize == line + 1).collect())
    }

    fn stream(&self, whole: &Stream) -> Stream<'_> {
        let x = whole.x.select_rows(&self.rows);
        Stream { x, clock: self.clock.as_deref(), modes: Some(&self.modes) }
    }

    /// The line, and for each signal the rows of the `whole` stream that were excursions.
    fn fit(
        &self,
        whole: &Stream,
        reference: &Reference,
        control: &Control,
    ) -> Result<(Line, Vec<Vec<usize>>)> {
        let is_reference = |k: &usize| reference.rows.binary_search(&self.rows[*k]).is_ok();
        let rows = (0..self.rows.len()).filter(is_reference).collect();
        let reference = Reference { rows, robust: reference.robust.clone(), ..*reference };
        let (detector, excursions) = Detector::fit(&self.stream(whole), &reference, control)?;
        let excursions = excursions.iter().map(|places| gather(&self.rows, places)).collect();
        Ok((Line { detector, latest_episode: 0 }, excursions))
    }
}

impl Plant {
    /// Returns the plant and, for each signal, the rows that were left out as excursions. The
    /// stream's modes are so many `lines` side by side, or else that is 0.
    pub fn fit(
        stream: &Stream,
        reference: &Reference,
        lines: usize,
        control: &Control,
    ) -> Result<(Plant, Vec<Vec<usize>>)> {
        if lines == 0 {
            let (detector, excursions) = Detector::fit(stream, reference, control)?;
            return Ok((Plant::Single(detector), excursions));
        }
        let (mut fitted, mut excursions) = (Vec::new(), vec![Vec::new(); stream.x.cols()]);
        for number in 0..lines {
            let (line, of_line) = Part::of_line(stream, number).fit(stream, reference, control)?;
            excursions.iter_mut().zip(of_line).for_each(|(all, rows)| all.extend(rows));
            fitted.push(line);
        }
        Ok((Plant::SideBySide(fitted), excursions))
    }

    /// Scores rows that follow those seen so far, and moves past them.
    pub fn advance(
        &mut self,
        stream: &Stream,
        scoring: Scoring,
        extras: Extras,
        control: &Control,
    ) -> Result<Verdicts> {
        let lines = match self {
            Plant::Single(detector) => return detector.advance(stream, scoring, extras, control),
            Plant::SideBySide(lines) => lines,
        };
        let (count, modes) = (stream.x.rows(), stream.modes.unwrap_or_default());
        intact(modes.len() == count && modes.iter().all(|&m| m as usize <= lines.len()), "modes")?;
        let trace = extras.trace.then(|| Trace::new(count, stream.x.cols()));
        let mut verdicts = Verdicts { trace, ..Verdicts::new(count, VOTES) };

        // A row of an unknown line goes to a copy of the nearest, and so disturbs none.
        let nearest = |row: usize| {
            let values = stream.x.row(row);
            let distance = |k: &usize| lines[*k].detector.distance_from_normal(&values);
            (0..lines.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let unknown: Vec<(usize, Option<usize>)> =
            (0..count).filter(|&row| modes[row] == 0).map(|row| (row, nearest(row))).collect();
        let mut earlier_episodes: Vec<i32> =
            lines.iter().map(|line| line.detector.episodes() as i32).collect();
        for (number, line) in lines.iter_mut().enumerate() {
            let guests = unknown.iter().filter(|guest| guest.1 == Some(number));
            let guests = Part::new(stream, guests.map(|guest| guest.0).collect());
            if !guests.rows.is_empty() {
                let mut copy = line.detector.clone();
                let mut scored = copy.advance(&guests.stream(stream), scoring, extras, control)?;
                scored.episode.fill(0);
                verdicts.put(&guests.rows, &scored);
            }
            let part = Part::of_line(stream, number);
            let scored = line.detector.advance(&part.stream(stream), scoring, extras, control)?;
            verdicts.put(&part.rows, &scored);
        }

        // The lines' episodes are numbered together, in the order in which they begin.
        for (episode, &mode) in verdicts.episode.iter_mut().zip(modes).filter(|pair| *pair.0 > 0) {
            let number = mode as usize - 1;
            if *episode > earlier_episodes[number] {
                earlier_episodes[number] = *episode;
                lines[number].latest_episode = latest_episode(lines).saturating_add(1);
            }
            *episode = lines[number].latest_episode;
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
        match self {
            Plant::Single(detector) => detector.accept_earlier(stream, scoring, control),
            Plant::SideBySide(lines) => lines.iter_mut().enumerate().try_for_each(|(k, line)| {
                let part = Part::of_line(stream, k);
                line.detector.accept_earlier(&part.stream(stream), scoring, control)
            }),
        }
    }

    /// Learns one more mode or line from the `rows` of a stream.
    pub fn add_mode(&mut self, stream: &Stream, rows: &[usize], control: &Control) -> Result<()> {
        match self {
            Plant::Single(detector) => detector.add_mode(stream, rows, control),
            Plant::SideBySide(lines) => {
                let robust = vec![false; stream.x.cols()];
                let reference = Reference { rows: rows.to_vec(), trusted: true, robust, day: None };
                lines.push(Part::new(stream, rows.to_vec()).fit(stream, &reference, control)?.0);
                Ok(())
            }
        }
    }

    /// Moves past the `stream` that it was fitted to. Episodes count from 1 after that.
    pub fn prime(&mut self, stream: &Stream, scoring: Scoring, control: &Control) -> Result<()> {
        match self {
            Plant::Single(detector) => detector.prime(stream, scoring, control),
            Plant::SideBySide(lines) => lines.iter_mut().enumerate().try_for_each(|(k, line)| {
                line.detector.prime(&Part::of_line(stream, k).stream(stream), scoring, control)
            }),
        }
    }

    /// What is normal in each of the `modes`, and the number of `episodes` so far.
    pub fn describe(&self) -> Owned {
        let (modes, episodes): (Vec<Owned>, f64) = match self {
            Plant::Single(detector) => (detector.describe(), detector.episodes().into()),
            Plant::SideBySide(lines) => (
                lines.iter().flat_map(|line| line.detector.describe()).collect(),
                latest_episode(lines).into(),
            ),
        };
        record!("modes" => modes, "episodes" => episodes)
    }

    pub fn into_record(self) -> Owned {
        match self {
            Plant::Single(detector) => detector.into_record(),
            Plant::SideBySide(lines) => {
                let (saved, latest): (Vec<Owned>, Vec<i32>) = (lines.into_iter())
                    .map(|line| (line.detector.into_record(), line.latest_episode))
                    .unzip();
                record!("lines" => saved, "latest_episodes" => latest)
            }
        }
    }

    pub fn load(record: &Record, signals: usize) -> Result<Plant> {
        if record.get("lines").is_none() {
            return Detector::load(&SavedDetector::from_record(record)?, signals)
                .map(Plant::Single);
        }
        let SavedLines { lines, latest_episodes } = SavedLines::from_record(record)?;
        intact(lines.len() == latest_episodes.len(), "latest_episodes")?;
        let load_line = |(saved, &latest_episode): (&SavedDetector, &i32)| {
            Ok(Line { detector: Detector::load(saved, signals)?, latest_episode })
        };
        lines
            .iter()
            .zip(latest_episodes)
            .map(load_line)
            .collect::<Result<_>>()
            .map(Plant::SideBySide)
    }
}

fn latest_episode(lines: &[Line]) -> i32 {
    lines.iter().map(|line| line.latest_episode).max().unwrap_or(0)
}
