//! Readings of tags, each on its own clock, as rows on one even grid. A row has each tag's latest
//! reading at its time.

use super::{expiry, step};
use crate::data::record::Owned;
use crate::error::Result;
use crate::math::stats::{mean, median, thinned};
use crate::runtime::Control;
use crate::{record, typed};
use rayon::prelude::*;

typed! {
    /// One column of values. A missing time is no reading, and a missing value is a bad one.
    pub struct Source<'a> {
        times: &'a [f64],
        values: &'a [f64],
        /// The tags that it holds and, if they may be several, each row's position among them.
        tags: Vec<usize>,
        places: Option<&'a [i32]>,
        /// Whether a missing value is no reading, and an infinite one a bad one, as in a wide table.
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

/// For each of the `tags`, its sources and their rows; or no rows for all of them.
fn index(sources: &[Source], tags: usize) -> Vec<Vec<(usize, Option<Vec<u32>>)>> {
    let mut index = vec![Vec::new(); tags];
    for (number, source) in sources.iter().enumerate() {
        let Some(places) = source.places else {
            index[source.tags[0]].push((number, None));
            continue;
        };
        let known = || {
            places
                .iter()
                .zip(0..)
                .filter(|own| *own.0 > 0)
                .map(|(&place, row)| (place as usize - 1, row))
        };
        let mut counts = vec![0; source.tags.len()];
        known().for_each(|(place, _)| counts[place] += 1);
        let mut rows: Vec<Vec<u32>> = counts.into_iter().map(Vec::with_capacity).collect();
        known().for_each(|(place, row)| rows[place].push(row));
        source.tags.iter().zip(rows).for_each(|(&tag, rows)| index[tag].push((number, Some(rows))));
    }
    index
}

impl Series {
    /// Different numbers at one time give their mean, and different labels the first by number, so
    /// the order of the rows never matters.
    fn gather(sources: &[Source], parts: &[(usize, Option<Vec<u32>>)], labelled: bool) -> Series {
        let mut readings: Vec<(f64, f64)> = Vec::new();
        for (number, rows) in parts {
            let Source { times, values, sparse, .. } = &sources[*number];
            let start = readings.len();
            match rows {
                Some(rows) => readings
                    .extend(rows.iter().map(|&row| (times[row as usize], values[row as usize]))),
                None => readings.extend(times.iter().copied().zip(values.iter().copied())),
            }
            readings[start..]
                .iter_mut()
                .filter(|own| *sparse && own.1.is_nan())
                .for_each(|own| own.0 = f64::NAN);
        }
        readings.retain(|own| own.0.is_finite());
        if !readings.is_sorted_by(|a, b| a.0 < b.0) {
            readings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        }
        let mut series = Series {
            times: Vec::with_capacity(readings.len()),
            values: Vec::with_capacity(readings.len()),
            conflicts: 0,
        };
        for same in readings.chunk_by(|a, b| a.0 == b.0) {
            let mut value = Some(same[0].1).filter(|own| own.is_finite()).unwrap_or(f64::NAN);
            if same.len() > 1 {
                let mut good: Vec<f64> =
                    same.iter().map(|own| own.1).filter(|own| own.is_finite()).collect();
                good.dedup();
                series.conflicts += usize::from(good.len() > 1);
                value = if labelled { good.first().copied().unwrap_or(value) } else { mean(&good) };
            }
            series.times.push(same[0].0);
            series.values.push(value);
        }
        series
    }

    fn on_grid(&self, start: f64, step: f64, rows: usize) -> Vec<f64> {
        let (mut seen, mut longest, mut limit) = (0, 0.0_f64, (0, 0.0));
        let value_at = |row: usize| {
            // Stamps are rounded, in spreadsheets to about a millisecond.
            let now = start + (row as f64 + 1e-5) * step;
            while seen < self.times.len() && self.times[seen] <= now {
                longest = longest.max(self.times[seen] - self.times[seen.max(1) - 1]);
                seen += 1;
            }
            let Some(latest) = seen.checked_sub(1) else { return f64::NAN };
            let age = now - self.times[latest];
            // No limit is below the grid's step, and few are below twice the tag's last.
            if age
                > step.max(
                    2.0 * (self.times[latest] - self.times[latest.max(1) - 1]).min(10.0 * step),
                )
            {
                if limit.0 != seen {
                    limit = (seen, expiry::age_limit(&self.times[..seen], longest, step));
                }
                if age > limit.1 {
                    return f64::NAN;
                }
            }
            self.values[latest]
        };
        (0..rows).map(value_at).collect()
    }
}

/// The step of the tag that the middle reading belongs to, from fast to slow, and its phase if all
/// its times are exactly on it.
fn usual_step(series: &[Series], in_seconds: bool) -> Option<(f64, Option<f64>)> {
    let steps_of = |own: &Series| -> Vec<f64> {
        own.times.windows(2).take(2_000).map(|pair| pair[1] - pair[0]).collect()
    };
    let mut paces: Vec<(f64, &Series)> = series
        .iter()
        .filter(|own| own.times.len() > 1)
        .map(|own| (median(&steps_of(own)), own))
        .collect();
    paces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = paces.iter().map(|own| own.1.times.len() as f64).sum::<f64>() / 2.0;
    let middle = paces
        .iter()
        .find(|own| {
            left -= own.1.times.len() as f64;
            left <= 0.0
        })?
        .1;
    let (step, sample) = (step::usual(&steps_of(middle), in_seconds), thinned(&middle.times, 99));
    let anchor = sample[sample.len() / 2];
    let on_grid = sample
        .iter()
        .map(|time| (time - anchor) / step)
        .filter(|own| (own - own.round()).abs() < 1e-6)
        .count();
    Some((step, (10 * on_grid >= 8 * sample.len()).then_some(anchor)))
}

/// The grid's `start`, `step` and number of `rows`; and unless it is too large, the `columns` and each
/// tag's `conflicts`. The record is empty if no step can be found.
pub fn align(sources: &[Source], wanted: &Wanted, control: &Control) -> Result<Owned> {
    let mut index = index(sources, wanted.labelled.len());
    control.expect(2 * index.len());
    let series = control
        .map(index.len(), |tag| Series::gather(sources, &index[tag], wanted.labelled[tag]))?;
    index.clear();
    let Some((step, anchor)) =
        wanted.step.map(|step| (step, None)).or_else(|| usual_step(&series, wanted.in_seconds))
    else {
        return Ok(Owned::default());
    };
    let ends = series.iter().flat_map(|own| own.times.first().into_iter().chain(own.times.last()));
    let (first, last) = crate::math::stats::range(&ends.copied().collect::<Vec<_>>());
    let origin = anchor.unwrap_or(wanted.origin);
    let [from, to] = [first, last].map(|time| ((time - origin) / step - 1e-5).ceil());
    let (start, rows) = (origin + from * step, to - from + 1.0);
    let grid = record!("start" => start, "step" => step, "rows" => rows);
    if !(1.0..=wanted.most_rows).contains(&rows) || (rows > 1e4 && last - first > wanted.longest) {
        return Ok(grid);
    }
    let conflicts: Vec<f64> = series.iter().map(|own| own.conflicts as f64).collect();
    let column = |own: Series| {
        control.step().map(|()| record!("values" => own.on_grid(start, step, rows as usize)))
    };
    let columns: Vec<Owned> = series.into_par_iter().map(column).collect::<Result<_>>()?;
    Ok(grid.with("columns", columns).with("conflicts", conflicts))
}
