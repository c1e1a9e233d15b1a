//! The periods of a signal, in steps, from the dips of its variogram. That is the variance of the
//! difference between values that lie some steps apart. It takes gaps, and unlike the
//! autocorrelation it is not swamped by a drifting level.

use crate::math::simd::argmax;
use crate::math::stats::{mean, sd, thinned};

/// Each point of the variogram is measured from at most so many values, and on at least so many
/// pairs.
const MOST_VALUES: usize = 20_000;
const LEAST_PAIRS: usize = 24;
/// Periods from and to so many steps are searched. Those of the calendar may be longer.
const SEARCHED: (usize, usize) = (3, 400);
/// A period is judged on its first few multiples, each of which has to dip.
const MULTIPLES: (usize, usize) = (2, 4);
/// A dip is the logarithm of how far the variogram lies below its surroundings. It must reach the
/// first figure, plus the second over the root of the number of values.
const LEAST_DIP: (f64, f64) = (0.03, 4.0);
/// A slow signal that wanders shows dips by chance until many cycles have passed. So a period that
/// the calendar does not suggest must also dip by this over the root of the number of its cycles.
const LEAST_DIP_OF_ONE_CYCLE: f64 = 1.5;
/// Odd multiples of a period dip as well. So the shortest period is taken whose dip is this share
/// of the deepest.
const SHARE_OF_DEEPEST: f64 = 0.4;
/// A longer period, such as the week, spans from and to so many of the first.
const CYCLES_IN_LONGER: (usize, usize) = (3, 12);

struct Variogram<'a> {
    values: &'a [f64],
    depth: &'a [usize],
    /// The slots that differences end in.
    ends: Vec<usize>,
    /// The logarithms at the shorter lags, which are needed again and again.
    logs: Vec<f64>,
}

impl<'a> Variogram<'a> {
    fn new(values: &'a [f64], depth: &'a [usize]) -> Self {
        let measured: Vec<usize> = (0..values.len()).filter(|&k| !values[k].is_nan()).collect();
        let ends = thinned(&measured, MOST_VALUES);
        let mut variogram = Variogram { values, depth, ends, logs: Vec::new() };
        let longest = ((MULTIPLES.1 + 1) * SEARCHED.1).min(values.len());
        variogram.logs = (0..longest).map(|lag| variogram.log_at(lag)).collect();
        variogram
    }

    /// NaN where too few values lie that far apart.
    fn log_at(&self, lag: usize) -> f64 {
        if let Some(&log) = self.logs.get(lag) {
            return log;
        }
        let changes: Vec<f64> = (self.ends.iter().filter(|&&end| self.depth[end] >= lag))
            .map(|&end| self.values[end] - self.values[end - lag])
            .filter(|change| !change.is_nan())
            .collect();
        if changes.len() < LEAST_PAIRS.max(self.ends.len() / 4) {
            return f64::NAN;
        }
        libm::log(sd(&changes).powi(2).max(f64::MIN_POSITIVE))
    }

    /// The mean dip at the multiples of a `period`, below the lags so many steps `aside`; or 0
    /// unless it is clear.
    fn dip(&self, period: usize, aside: usize) -> f64 {
        let at = |lag: usize| {
            (self.log_at(lag - aside) + self.log_at(lag + aside)) / 2.0 - self.log_at(lag)
        };
        let dips: Vec<f64> =
            (1..=MULTIPLES.1).map(|k| at(k * period)).take_while(|dip| !dip.is_nan()).collect();
        let least = LEAST_DIP.0 + LEAST_DIP.1 / (self.ends.len() as f64).sqrt();
        let is_clear = dips.len() >= MULTIPLES.0
            && dips.iter().all(|&dip| dip > least / 2.0)
            && mean(&dips) > least;
        if is_clear { mean(&dips) } else { 0.0 }
    }

    fn shortest_period(&self) -> Option<usize> {
        let beyond_chance = |period: usize| {
            let dip = self.dip(period, period / 2);
            let cycles = self.values.len() as f64 / period as f64;
            if dip > LEAST_DIP_OF_ONE_CYCLE / cycles.sqrt() { dip } else { 0.0 }
        };
        let dips: Vec<f64> = (SEARCHED.0..=SEARCHED.1).map(beyond_chance).collect();
        let deepest = argmax(&dips).1;
        let first = dips.iter().position(|&dip| dip > 0.0 && dip >= SHARE_OF_DEEPEST * deepest)?;
        let around: Vec<f64> = dips[first..].iter().copied().take_while(|&dip| dip > 0.0).collect();
        // The next period that dips is three times as long.
        let within = around.len().min((SEARCHED.0 + first).div_ceil(2));
        Some(SEARCHED.0 + first + argmax(&around[..within]).0)
    }
}

/// Up to two periods of the `values`, which are by slot and NaN where there is none. `depth` counts
/// the slots before each in its stretch. Those of the `calendar`, shortest first, are preferred.
pub fn find(values: &[f64], depth: &[usize], calendar: &[usize]) -> Vec<usize> {
    let variogram = Variogram::new(values, depth);
    let dips = |&period: &usize| period > 1 && variogram.dip(period, period / 2) > 0.0;
    let Some(first) = calendar.iter().copied().find(dips).or_else(|| variogram.shortest_period())
    else {
        return Vec::new();
    };
    let mut longer: Vec<usize> = calendar.to_vec();
    longer.retain(|&period| period > first && period % first == 0);
    if longer.is_empty() {
        longer.extend((CYCLES_IN_LONGER.0..=CYCLES_IN_LONGER.1).map(|cycles| cycles * first));
    }
    let dips: Vec<f64> = longer.iter().map(|&period| variogram.dip(period, first)).collect();
    let (best, dip) = argmax(&dips);
    if dip > 0.0 { vec![first, longer[best]] } else { vec![first] }
}
