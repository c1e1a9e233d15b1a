//! The few rows of a long export from which R learns how to read all of it: a sample, and each
//! tag's extreme values and its first and last times.
//!
//! Which rows those are does not depend on their order, and the digest of several windows' digests
//! is that of the whole. So an export is read the same way in windows as in one piece.

use super::readings::Source;
use crate::error::Result;
use crate::runtime::Control;
use crate::signal::strays::MOST_STRAYS;

/// So many different values at either end show whether the outermost are codes, and so many rows of
/// one value how common it is.
const EXTREME_VALUES: usize = 13;
const ROWS_OF_A_VALUE: usize = 200;
/// An odd number near 2^64 over the golden ratio, for Fibonacci hashing.
const SCRAMBLER: u64 = 0x9E37_79B9_7F4A_7C15;

struct Candidate {
    key: f64,
    /// It decides among equal keys.
    tie: f64,
    row: usize,
}

/// Keeps the rows with the `distinct` lowest keys.
struct Lowest {
    distinct: usize,
    /// No row with a higher key, or with that key and a higher tie, can be among them.
    limit: (f64, f64),
    candidates: Vec<Candidate>,
    room: usize,
}

impl Lowest {
    fn new(distinct: usize) -> Lowest {
        let limit = (f64::MAX, f64::INFINITY);
        Lowest { distinct, limit, candidates: Vec::new(), room: 2 * distinct }
    }

    /// Nearly all rows fail this first test, which is kept apart so that it costs no call.
    #[inline(always)]
    fn offer(&mut self, candidate: Candidate) {
        if candidate.key <= self.limit.0 {
            self.consider(candidate);
        }
    }

    #[cold]
    fn consider(&mut self, candidate: Candidate) {
        if (candidate.key, candidate.tie) <= self.limit && candidate.key.is_finite() {
            self.candidates.push(candidate);
            if self.candidates.len() >= self.room {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        self.candidates.sort_by(|a, b| a.key.total_cmp(&b.key).then(a.tie.total_cmp(&b.tie)));
        let (mut keys, mut rows_of_key, mut last_key) = (0, 0, f64::NAN);
        self.candidates.retain(|candidate| {
            (keys, rows_of_key) =
                if candidate.key == last_key { (keys, rows_of_key + 1) } else { (keys + 1, 1) };
            last_key = candidate.key;
            if keys == self.distinct && rows_of_key <= ROWS_OF_A_VALUE {
                let is_full = rows_of_key == ROWS_OF_A_VALUE;
                self.limit = (candidate.key, if is_full { candidate.tie } else { f64::INFINITY });
            }
            keys <= self.distinct && rows_of_key <= ROWS_OF_A_VALUE
        });
        self.room = 2 * self.candidates.len().max(self.distinct);
    }
}

/// Whether a time is in a sample of this `share` of all times. A smaller share's sample is part of
/// it.
fn is_sampled(time: f64, share: f64) -> bool {
    let scrambled = time.to_bits().wrapping_mul(SCRAMBLER);
    let scrambled = (scrambled ^ (scrambled >> 32)).wrapping_mul(SCRAMBLER);
    ((scrambled >> 32) as f64) < share * f64::from(u32::MAX)
}

/// The `rows` with each tag's lowest values and earliest times, of which so many are `distinct`.
/// With a `sign` of -1, those with the highest and the latest.
fn lowest_rows(
    source: &Source,
    rows: impl Iterator<Item = usize>,
    distinct: [usize; 2],
    sign: f64,
) -> Vec<usize> {
    let mut by_tag: Vec<[Lowest; 2]> =
        source.tags.iter().map(|_| distinct.map(Lowest::new)).collect();
    for row in rows {
        let Some(place) = source.place(row) else { continue };
        let (time, value) = (sign * source.times[row], sign * source.values[row]);
        let [by_value, by_time] = &mut by_tag[place];
        by_value.offer(Candidate { key: value + 0.0, tie: time, row });
        by_time.offer(Candidate { key: time, tie: if value.is_nan() { 0.0 } else { value }, row });
    }
    let rows_of = |mut lowest: Lowest| {
        lowest.prune();
        lowest.candidates.into_iter().map(|candidate| candidate.row)
    };
    by_tag.into_iter().flatten().flat_map(rows_of).collect()
}

/// The ascending rows of the digest of one table's `sources`. It has so many `first_readings` of
/// each tag, which show its step.
pub fn rows(
    sources: &[Source],
    share: f64,
    first_readings: usize,
    control: &Control,
) -> Result<Vec<usize>> {
    sources.iter().try_for_each(Source::check)?;
    let times = sources.first().map_or(&[][..], |source| source.times);
    let end_times = MOST_STRAYS + 1;
    // Going backward for the highest and latest, few rows of a sorted table are candidates.
    let part = |k: usize| match (sources.get(k / 2), k % 2) {
        (Some(source), 0) => lowest_rows(
            source,
            0..times.len(),
            [EXTREME_VALUES, first_readings.max(end_times)],
            1.0,
        ),
        (Some(source), _) => {
            lowest_rows(source, (0..times.len()).rev(), [EXTREME_VALUES, end_times], -1.0)
        }
        (None, _) => (0..times.len()).filter(|&row| is_sampled(times[row], share)).collect(),
    };
    let mut rows = control.each(2 * sources.len() + 1, |k| Ok(part(k)))?.concat();
    rows.sort_unstable();
    rows.dedup();
    Ok(rows)
}
