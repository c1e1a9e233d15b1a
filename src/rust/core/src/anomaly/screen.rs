//! Sets aside the plainly faulty values of rows that are not known to be normal.

use super::habits::{resolution, run_limit, runs};
use super::known;
use crate::math::stats::{median, sd, sorted, sorted_quantile};

/// The values, with NaN for stuck stretches and for those far outside the bulk.
pub fn screen(values: &[f64]) -> Vec<f64> {
    let mut kept = values.to_vec();
    let (longest, resting) = run_limit(values, false);
    for run in runs(values) {
        if run.len() as f64 > longest && values[run.start] != resting {
            kept[run].fill(f64::NAN);
        }
    }
    let bulk = sorted(known(&kept));
    if bulk.len() < 10 {
        return values.to_vec();
    }
    let at = |probability: f64| sorted_quantile(&bulk, probability);
    let deviation = median(&bulk.iter().map(|value| (value - at(0.5)).abs()).collect::<Vec<_>>());
    let step = resolution(&kept);
    // Each side has its own reach, for skewed signals. Seven quartile distances are 4.7 sd.
    let reach = |quartile: f64| match (quartile - at(0.5)).abs().min(1.3 * deviation) {
        _ if deviation == 0.0 => {
            (5.0 * sd(&bulk)).max(if step * 20.0 < at(1.0) - at(0.0) { 0.0 } else { step })
        }
        distance => 7.0 * distance.max(0.7 * deviation).max(step / 2.0),
    };
    let (low, high) = (at(0.5) - reach(at(0.25)), at(0.5) + reach(at(0.75)));
    let outside: Vec<bool> = kept.iter().map(|&value| value < low || value > high).collect();
    let in_stretch = |i: usize| {
        let around = &outside[i.saturating_sub(4)..(i + 5).min(outside.len())];
        around.iter().filter(|&&out| out).count() >= 4
    };
    let (stretch, lone): (Vec<usize>, Vec<usize>) =
        (0..kept.len()).filter(|&i| outside[i]).partition(|&i| in_stretch(i));
    // Many lone wild values are the signal's own heavy tail.
    let own_tail = lone.len() > 3 + bulk.len() / 70;
    stretch.iter().chain(lone.iter().filter(|_| !own_tail)).for_each(|&i| kept[i] = f64::NAN);
    kept
}
