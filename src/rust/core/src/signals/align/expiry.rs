//! How long a reading holds. That is judged from the tag's earlier readings alone.

use crate::math::stats::quantile;

/// A tag's pace is judged from its last so many steps.
const RECENT_STEPS: usize = 30;
/// A tag is regular if this percentage of those are within this share of their median.
const REGULAR_PERCENT: usize = 80;
const STEP_TOLERANCE: f64 = 0.4;
/// It also needs so many steps, because a set point may be changed a few times at an even pace.
/// Fewer will do if its step is under this multiple of the grid's, since none is changed row after
/// row.
const LEAST_STEPS: usize = 10;
const LEAST_STEPS_OF_EVERY_ROW: usize = 4;
const EVERY_ROW: f64 = 1.5;
/// A regular tag's reading expires after so many of its steps, and another's after so many times
/// its longest silence.
const MISSED_STEPS: f64 = 3.5;
const LONGEST_SILENCES: f64 = 3.0;
/// A reading is isolated if so many usual steps pass on either side. So many readings are searched.
const ISOLATING_STEPS: f64 = 10.0;
pub const SEARCHED_READINGS: usize = 300;

fn recent_steps(times: &[f64]) -> impl Iterator<Item = f64> {
    times[times.len().saturating_sub(RECENT_STEPS + 1)..].windows(2).map(|pair| pair[1] - pair[0])
}

/// A quick test that the last of the `times` holds at an `age`. No limit is below three usual
/// steps.
pub fn surely_holds(times: &[f64], age: f64) -> bool {
    let long_steps = recent_steps(times).filter(|step| LONGEST_SILENCES * step >= age);
    2 * long_steps.count() > RECENT_STEPS
}

/// The age up to which the last of the `times` holds. `longest` is the longest step between them,
/// and `grid` that of the rows.
pub fn age_limit(times: &[f64], longest: f64, grid: f64) -> f64 {
    let mut steps = [0.0; RECENT_STEPS];
    let steps = &mut steps[..RECENT_STEPS.min(times.len().saturating_sub(1))];
    steps.iter_mut().zip(recent_steps(times)).for_each(|(slot, step)| *slot = step);
    let usual = quantile(steps, 0.5);
    let alike =
        steps.iter().filter(|&&step| (step - usual).abs() <= STEP_TOLERANCE * usual).count();
    let needed = if usual < EVERY_ROW * grid { LEAST_STEPS_OF_EVERY_ROW } else { LEAST_STEPS };
    let is_regular = steps.len() >= needed && 100 * alike >= REGULAR_PERCENT * steps.len();
    if is_regular && !is_ramping(times, usual) {
        MISSED_STEPS * usual
    } else if steps.len() == RECENT_STEPS {
        // It reports on change, and has shown how long it can be silent.
        LONGEST_SILENCES * longest
    } else {
        f64::INFINITY
    }
}

/// Whether a run at the `usual` pace is only a ramp of a tag that reports on change. Such a tag was
/// mostly silent before, with isolated readings between its silences. An outage leaves none of
/// those.
fn is_ramping(times: &[f64], usual: f64) -> bool {
    let recent = &times[times.len().saturating_sub(SEARCHED_READINGS)..];
    let is_isolated =
        |three: &&[f64]| (three[1] - three[0]).min(three[2] - three[1]) > ISOLATING_STEPS * usual;
    let silent: f64 = recent.windows(3).filter(is_isolated).map(|three| three[2] - three[0]).sum();
    2.0 * silent > recent[recent.len() - 1] - recent[0]
}
