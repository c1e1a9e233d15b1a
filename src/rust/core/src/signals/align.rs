//! Readings of tags, each on its own clock, as rows on one even grid. A row has each tag's latest
//! reading at its time.

use super::expiry;
use super::step::{self, STAMP_ROUNDING};
use crate::data::record::Owned;
use crate::error::Result;
use crate::math::stats::{mean, median, range, thinned};
use crate::runtime::Control;
use crate::signal::moves::differences;
use crate::{record, typed};
use rayon::prelude::*;

/// A tag's step is estimated from its first so many steps, and its phase from so many of its times.
const SAMPLED_STEPS: usize = 2_000;
const SAMPLED_TIMES: usize = 99;
/// A tag sets the grid's phase if this percentage of its times are within this share of a step of
/// it.
const ON_GRID_PERCENT: usize = 80;
const ON_GRID: f64 = 1e-6;
/// A reading always holds for twice the tag's last step, of which so many of the grid's steps
/// count.
const MOST_COUNTED_STEPS: f64 = 10.0;
/// A grid of up to so many rows is built however long a time it spans.
const FEW_ROWS: f64 = 1e4;

typed! {
    /// One column of values. A missing time is no reading, and a missing value is a bad one.
    pub struct Source<'a> {
        times: &'a [f64],
        values: &'a [f64],
        /// The tags that it holds and, if they may be several, each row's position among them.
        tags: Vec<usize>,
        places: Option<&'a [i32]>,
        /// Whether a missing value is no reading, and an infinite one a bad one, as in a wide
        /// table.
        sparse: bool,
    }

    pub struct Wanted {
        /// For each tag, whether its values are the numbers of labels.
        labelled: Vec<bool>,
        step: Option<f64>,
        in_seconds: bool,
        /// A time on the grid, unless the readings keep to another.
        origin: f64,
        most_rows: f64,
        /// A grid that is longer than this is due to a stray time.
        longest: f64,
    }
}

/// One tag's readings, in order and one for each time.
struct Series {
    times: Vec<f64>,
    values: Vec<f64>,
    /// The times at which it had different values.
    conflicts: usize,
}

struct Reading {
    time: f64,
    value: f64,
}

/// Where some of a tag's readings are.
#[derive(Clone)]
struct Part {
    source: usize,
    /// `None` for all rows of the source.
    rows: Option<Vec<u32>>,
}

/// The parts of each of the `tags`.
fn parts_by_tag(sources: &[Source], tags: usize) -> Vec<Vec<Part>> {
    let mut parts = vec![Vec::new(); tags];
    for (number, source) in sources.iter().enumerate() {
        let Some(places) = source.places else {
            parts[source.tags[0]].push(Part { source: number, rows: None });
            continue;
        };
        let tagged_rows = || {
            let tagged = places.iter().zip(0..).filter(|&(&place, _)| place > 0);
            tagged.map(|(&place, row)| (place as usize - 1, row))
        };
        let mut counts = vec![0; source.tags.len()];
        tagged_rows().for_each(|(place, _)| counts[place] += 1);
        let mut rows: Vec<Vec<u32>> = counts.into_iter().map(Vec::with_capacity).collect();
        tagged_rows().for_each(|(place, row)| rows[place].push(row));
        for (&tag, rows) in source.tags.iter().zip(rows) {
            parts[tag].push(Part { source: number, rows: Some(rows) });
        }
    }
    parts
}

impl Series {
    /// Different numbers at one time give their mean, and different labels the first by number, so
    /// the order of the rows never matters.
    fn gather(sources: &[Source], parts: &[Part], labelled: bool) -> Series {
        let mut readings: Vec<Reading> = Vec::new();
        for part in parts {
            let Source { times, values, sparse, .. } = &sources[part.source];
            let reading = |row: usize| {
                let is_absent = *sparse && values[row].is_nan();
                Reading { time: if is_absent { f64::NAN } else { times[row] }, value: values[row] }
            };
            match &part.rows {
                Some(rows) => readings.extend(rows.iter().map(|&row| reading(row as usize))),
                None => readings.extend((0..times.len().min(values.len())).map(reading)),
            }
        }
        readings.retain(|reading| reading.time.is_finite());
        if !readings.is_sorted_by(|a, b| a.time < b.time) {
            readings.sort_unstable_by(|a, b| {
                a.time.total_cmp(&b.time).then(a.value.total_cmp(&b.value))
            });
        }
        let mut series = Series {
            times: Vec::with_capacity(readings.len()),
            values: Vec::with_capacity(readings.len()),
            conflicts: 0,
        };
        for same in readings.chunk_by(|a, b| a.time == b.time) {
            let mut value = if same[0].value.is_finite() { same[0].value } else { f64::NAN };
            if same.len() > 1 {
                let mut good: Vec<f64> = same
                    .iter()
                    .map(|reading| reading.value)
                    .filter(|value| value.is_finite())
                    .collect();
                good.dedup();
                series.conflicts += usize::from(good.len() > 1);
                value = if labelled { good.first().copied().unwrap_or(value) } else { mean(&good) };
            }
            series.times.push(same[0].time);
            series.values.push(value);
        }
        series
    }

    fn on_grid(&self, start: f64, step: f64, rows: usize) -> Vec<f64> {
        let (mut seen, mut longest_step) = (0, 0.0_f64);
        // The age limit is costly, so it is computed only when needed, and once for each reading.
        let (mut age_limit, mut seen_for_limit) = (0.0, 0);
        let step_before = |i: usize| self.times[i] - self.times[i.saturating_sub(1)];
        let value_at = |row: usize| {
            let now = start + (row as f64 + STAMP_ROUNDING) * step;
            while seen < self.times.len() && self.times[seen] <= now {
                longest_step = longest_step.max(step_before(seen));
                seen += 1;
            }
            let Some(latest) = seen.checked_sub(1) else { return f64::NAN };
            let age = now - self.times[latest];
            if age <= step.max(2.0 * step_before(latest).min(MOST_COUNTED_STEPS * step)) {
                return self.values[latest];
            }
            if seen_for_limit != seen {
                age_limit = expiry::age_limit(&self.times[..seen], longest_step, step);
                seen_for_limit = seen;
            }
            if age > age_limit { f64::NAN } else { self.values[latest] }
        };
        (0..rows).map(value_at).collect()
    }

    fn first_steps(&self) -> Vec<f64> {
        differences(&self.times[..self.times.len().min(SAMPLED_STEPS + 1)])
    }
}

/// The tag of the middle reading, when all readings are ordered from the fastest tag to the
/// slowest.
fn typical_tag(series: &[Series]) -> Option<&Series> {
    let repeated = series.iter().filter(|tag| tag.times.len() > 1);
    let mut by_step: Vec<_> = repeated.map(|tag| (median(&tag.first_steps()), tag)).collect();
    by_step.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let total: usize = by_step.iter().map(|(_, tag)| tag.times.len()).sum();
    let mut passed = 0;
    for (_, tag) in by_step {
        passed += tag.times.len();
        if 2 * passed >= total {
            return Some(tag);
        }
    }
    None
}

/// The step of the typical tag, and one of its times if nearly all are whole steps from that.
fn usual_step(series: &[Series], in_seconds: bool) -> Option<(f64, Option<f64>)> {
    let tag = typical_tag(series)?;
    let step = step::usual(&tag.first_steps(), in_seconds);
    let sample = thinned(&tag.times, SAMPLED_TIMES);
    let anchor = sample[sample.len() / 2];
    let in_steps = sample.iter().map(|time| (time - anchor) / step);
    let on_grid = in_steps.filter(|steps| (steps - steps.round()).abs() < ON_GRID).count();
    Some((step, (100 * on_grid >= ON_GRID_PERCENT * sample.len()).then_some(anchor)))
}

/// The grid's `start`, `step` and number of `rows`; and unless it is too large, the `columns` and
/// each tag's `conflicts`. The record is empty if no step can be found.
pub fn align(sources: &[Source], wanted: &Wanted, control: &Control) -> Result<Owned> {
    let parts = parts_by_tag(sources, wanted.labelled.len());
    control.expect(2 * parts.len());
    let series = control
        .map(parts.len(), |tag| Series::gather(sources, &parts[tag], wanted.labelled[tag]))?;
    drop(parts);
    let Some((step, anchor)) =
        wanted.step.map(|step| (step, None)).or_else(|| usual_step(&series, wanted.in_seconds))
    else {
        return Ok(Owned::default());
    };
    let ends = series.iter().flat_map(|tag| tag.times.first().into_iter().chain(tag.times.last()));
    let (first, last) = range(&ends.copied().collect::<Vec<_>>());
    let origin = anchor.unwrap_or(wanted.origin);
    let [from, to] = [first, last].map(|time| ((time - origin) / step - STAMP_ROUNDING).ceil());
    let (start, rows) = (origin + from * step, to - from + 1.0);
    let grid = record!("start" => start, "step" => step, "rows" => rows);
    if !(1.0..=wanted.most_rows).contains(&rows)
        || (rows > FEW_ROWS && last - first > wanted.longest)
    {
        return Ok(grid);
    }
    let conflicts: Vec<f64> = series.iter().map(|tag| tag.conflicts as f64).collect();
    let column = |tag: Series| {
        control.step().map(|()| record!("values" => tag.on_grid(start, step, rows as usize)))
    };
    let columns: Vec<Owned> = series.into_par_iter().map(column).collect::<Result<_>>()?;
    Ok(grid.with("columns", columns).with("conflicts", conflicts))
}
