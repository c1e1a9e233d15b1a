//! Stamps that lie far from their neighbours, as after a typing error or a clock's reset.

use super::moves::differences;
use crate::math::stats::{median, sorted, thinned};
use crate::math::usable::usable;

/// A stray lies so many usual steps beyond the other stamps, and so many times their span.
const FAR_STEPS: f64 = 100.0;
const FAR_SPANS: f64 = 3.0;
/// A stamp is out of place so many times further from its neighbours than they are from each other.
const OUT_OF_PLACE: f64 = 20.0;
const DAY: f64 = 86_400.0;
/// There are at most so many different strays at either end, and more other stamps than that.
pub const MOST_STRAYS: usize = 10;
const SAMPLED_STEPS: usize = 2_000;

/// The first and the last of the `times` that are no strays. Without times, they are NaN.
pub fn period_without_strays(times: &[f64]) -> [f64; 2] {
    let mut times = sorted(usable(times));
    times.dedup();
    let most = MOST_STRAYS.min(times.len() / (MOST_STRAYS + 1));
    let Some(inner) = times.get(most..times.len() - most).filter(|inner| !inner.is_empty()) else {
        return [f64::NAN; 2];
    };
    let usual_step = median(&thinned(&differences(inner), SAMPLED_STEPS));
    // The period grows from the middle, until a gap is too wide for what it has so far.
    let (mut first, mut last) = (most, times.len() - 1 - most);
    loop {
        let widest = (FAR_SPANS * (times[last] - times[first])).max(FAR_STEPS * usual_step);
        if first > 0 && times[first] - times[first - 1] <= widest {
            first -= 1;
        } else if times.get(last + 1).is_some_and(|next| next - times[last] <= widest) {
            last += 1;
        } else {
            return [times[first], times[last]];
        }
    }
}

/// The rows whose time is far from those of the rows on either side, which are close to each other.
/// In a table that is in no order the usual step is so long that there are none.
pub fn rows_out_of_place(times: &[f64]) -> Vec<usize> {
    let steps = times.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0);
    let usual_step = median(&steps.take(SAMPLED_STEPS).collect::<Vec<_>>());
    let is_out_of_place = |three: &[f64]| {
        let far = OUT_OF_PLACE * usual_step.max((three[2] - three[0]).abs());
        (three[1] - three[0]).abs() > far && (three[1] - three[2]).abs() > far
    };
    times.windows(3).zip(1..).filter(|(three, _)| is_out_of_place(three)).map(|(_, i)| i).collect()
}

/// The rows that would be in order between their neighbours if they were a day later. Some loggers
/// stamp a day's last reading 00:00 of that same day.
pub fn rows_a_day_early(times: &[f64]) -> Vec<usize> {
    let (mut rows, mut start) = (Vec::new(), 0);
    // Such a row is over a day from a neighbour, and most tables have no step that long.
    if !times.windows(2).any(|pair| (pair[1] - pair[0]).abs() > DAY) {
        return rows;
    }
    for same_time in times.chunk_by(|a, b| a == b) {
        let (time, end) = (same_time[0], start + same_time.len());
        if let Some((&before, &after)) = times[..start].last().zip(times.get(end)) {
            let (earlier, later) = (before.min(after), before.max(after));
            if time + DAY < later && time < earlier && earlier < time + DAY && later - earlier < DAY
            {
                rows.extend(start..end);
            }
        }
        start = end;
    }
    rows
}
