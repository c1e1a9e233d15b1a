//! A signal's normal level and noise, which move with the weather and with age. Levels here are
//! z-scores of the reference.

use super::chart::{
    Averages, CHART_VOTES, Chart, DRIFT, LEVEL, NOISE, SLOW_GAIN, SPIKE, STUCK, Widening, clipped,
};
use crate::math::simd::Ordered;
use crate::math::stats::{mean, quantile, range};
use crate::signal::state::state;

/// The gain with which the baseline follows rows that raise no alarm.
pub const FOLLOWING_GAIN: f64 = 1.0 / 500.0;
/// The level's limits are at least this many times the root mean square of its slow average.
const WANDER_MARGIN: f64 = 4.0;
/// No one row counts for more than this many times that root mean square.
const WANDER_CLIP: f64 = 3.0;
/// The factor on the noise is updated once the variance has changed by this share.
const VARIANCE_TOLERANCE: f64 = 0.1;

/// An alarm of this many rows has become normal, unless it is beyond so many times its limit.
pub const LASTING_ROWS: f64 = 1_000.0;
const GROSS_FAULT: f64 = 10.0;
/// A row without an alarm takes this much off the count of alarmed rows.
const QUIET_ROW_CREDIT: f64 = 0.25;
/// The gain of the averages over a lasting alarm.
const ALARM_GAIN: f64 = 1.0 / 100.0;

/// An alarm is chatter if it stays under this many rows and this vote, and as many quiet rows
/// follow.
const CHATTER_ROWS: u32 = 20;
const CHATTER_VOTE: f64 = 2.0;
/// Chatter raises the limits by this share, up to twice their size.
const DEADBAND_STEP: f64 = 0.2;
/// The deadband decays at this gain, toward this much below 0 so that it does reach 0.
const DEADBAND_GAIN: f64 = 1.0 / 5_000.0;
const DEADBAND_UNDERSHOOT: f64 = 0.01;

state! {
    /// What is normal for a signal now. Every field is 0 at the reference.
    pub struct Baseline {
        level: f64,
        /// The averages of the distance from `level`, and the mean square of the slow one.
        fast: f64,
        slow: f64,
        wander: f64,
        /// The innovations' variance over that of the reference, less 1.
        excess_variance: f64,
        /// The same for their standard deviation. It is updated seldom, to save a root in each row.
        excess_sd: f64,
        /// A count that rises with each alarmed row and falls with the others, and the mean level
        /// and squared innovation while it is above 0.
        alarm_count: f64,
        alarm_level: f64,
        alarm_variance: f64,
        /// The share by which the limits are raised against alarms that keep coming and going.
        deadband: f64,
        /// The length and the highest vote of the latest alarm, and the rows since.
        burst_rows: u32,
        burst_peak: f64,
        quiet_rows: u32,
        /// The levels that an operator has accepted besides the reference's, and the shares by
        /// which the variance of the noise and the spread about those levels may be larger.
        accepted_low: f64,
        accepted_high: f64,
        accepted_variance: f64,
        accepted_spread: f64,
    }
}

/// What the baseline learns from one row.
#[derive(Clone, Copy)]
pub struct Observation {
    pub z: f64,
    /// In units of the reference's noise.
    pub innovation: f64,
    /// Whether the signal is back at the reference's level, and has left the baseline behind.
    pub has_returned: bool,
}

/// A `count` of alarmed rows after one more row.
pub fn count_alarm(count: f64, alarmed: bool) -> f64 {
    (count + if alarmed { 1.0 } else { -QUIET_ROW_CREDIT }).larger(0.0)
}

impl Baseline {
    #[inline(always)]
    pub fn averages(&self) -> Averages {
        Averages { fast: self.fast, slow: self.slow }
    }

    #[inline(always)]
    pub fn set_averages(&mut self, averages: Averages) {
        (self.fast, self.slow) = (averages.fast, averages.slow);
    }

    /// The level nearest to `z` that is the reference's, or that an operator has accepted.
    #[inline(always)]
    pub fn approved_level(&self, z: f64) -> f64 {
        let accepted = z.larger(self.accepted_low).smaller(self.accepted_high);
        if (z - accepted).abs() < z.abs() { accepted } else { 0.0 }
    }

    /// The factor on the limits around an approved level.
    #[inline(always)]
    pub fn approved_widening(&self) -> f64 {
        1.0 + self.accepted_spread
    }

    /// The factor on the innovations' standard deviation.
    #[inline(always)]
    pub fn noise_factor(&self) -> f64 {
        1.0 + self.excess_sd
    }

    /// The factors on the limits around `level`. The distance that it wanders adds to each limit.
    #[inline(always)]
    pub fn widening(&self, chart: &Chart) -> Widening {
        let slow = (WANDER_MARGIN * self.wander.sqrt() / chart.slow_limit)
            .larger(self.approved_widening());
        let added = ((slow - 1.0) * chart.slow_limit / chart.fast_limit).smaller(slow - 1.0);
        Widening { value: 1.0 + added.larger(self.accepted_spread), slow }
    }

    /// Lowers a row's `votes` by the deadband, and learns from the row.
    #[inline(always)]
    pub fn follow(
        &mut self,
        chart: &Chart,
        row: Observation,
        votes: &mut [f64; CHART_VOTES],
        limit_factor: f64,
    ) {
        if self.deadband > 0.0 {
            let damping = (1.0 + self.deadband).recip();
            votes[..STUCK].iter_mut().for_each(|vote| *vote *= damping);
        }
        // A signal that may be stuck shows neither its level nor its noise.
        if votes[STUCK] > limit_factor / 2.0 {
            return;
        }
        let level_vote = votes[LEVEL].larger(votes[DRIFT]);
        let lasting_vote = level_vote.larger(votes[NOISE]);
        let square = row.innovation * row.innovation * chart.noise_mean.recip();
        if level_vote < limit_factor && row.has_returned {
            self.level += SLOW_GAIN * (row.z - self.level);
        } else if level_vote < limit_factor {
            self.level += FOLLOWING_GAIN * (row.z - self.level);
            // A ramp must not widen the limits as fast as it nears them.
            let least_rms = chart.slow_limit * self.approved_widening() / WANDER_MARGIN;
            let most = WANDER_CLIP * WANDER_CLIP * self.wander.larger(least_rms * least_rms);
            self.wander += FOLLOWING_GAIN * ((self.slow * self.slow).smaller(most) - self.wander);
        }
        if lasting_vote < limit_factor {
            let most = chart.spike_limit.powi(2) * (1.0 + self.excess_variance.larger(0.0));
            self.excess_variance +=
                FOLLOWING_GAIN * (square.smaller(most) - 1.0 - self.excess_variance);
        }
        self.adopt_lasting_alarm(chart, row.z, square, lasting_vote > limit_factor);
        let variance = 1.0 + self.excess_variance.larger(self.accepted_variance);
        if (variance - self.noise_factor().powi(2)).abs() > VARIANCE_TOLERANCE * variance {
            self.excess_sd = variance.sqrt() - 1.0;
        }
        self.update_deadband(lasting_vote.larger(votes[SPIKE]) / limit_factor);
    }

    /// A level or a noise that has been alarmed for long becomes normal, unless the fault is gross.
    #[inline(always)]
    fn adopt_lasting_alarm(&mut self, chart: &Chart, z: f64, square: f64, alarmed: bool) {
        if self.alarm_count == 0.0 {
            if !alarmed {
                return;
            }
            (self.alarm_level, self.alarm_variance) = (z, 1.0);
        }
        self.alarm_count = count_alarm(self.alarm_count, alarmed);
        let gross = GROSS_FAULT * chart.value_limit;
        self.alarm_level += ALARM_GAIN * (clipped(z, 2.0 * gross) - self.alarm_level);
        self.alarm_variance +=
            ALARM_GAIN * (square.smaller(GROSS_FAULT * GROSS_FAULT) - self.alarm_variance);
        if self.alarm_count >= LASTING_ROWS
            && (self.alarm_level - self.approved_level(z)).abs() < gross
        {
            self.level = self.alarm_level;
            self.excess_variance = self.excess_variance.larger(self.alarm_variance - 1.0);
            (self.fast, self.slow, self.alarm_count) = (0.0, 0.0, 0.0);
        }
    }

    /// Takes in a row's strongest `vote`. Each brief and mild alarm raises the deadband.
    #[inline(always)]
    fn update_deadband(&mut self, vote: f64) {
        if vote > 1.0 {
            self.burst_rows = self.burst_rows.saturating_add(1);
            self.burst_peak = self.burst_peak.larger(vote);
            self.quiet_rows = 0;
        } else if self.burst_rows > 0 && self.quiet_rows < CHATTER_ROWS {
            self.quiet_rows += 1;
        } else if self.burst_rows > 0 {
            if self.burst_rows < CHATTER_ROWS && self.burst_peak < CHATTER_VOTE {
                self.deadband = (self.deadband + DEADBAND_STEP).smaller(1.0);
            }
            (self.burst_rows, self.burst_peak) = (0, 0.0);
        }
        let decay = DEADBAND_GAIN * (self.deadband + DEADBAND_UNDERSHOOT);
        self.deadband = (self.deadband - decay).larger(0.0);
    }

    /// Learns that these z-scores, with these squared innovations, are normal.
    pub fn accept(&mut self, chart: &Chart, z: &[f64], mut squares: Vec<f64>) {
        /// Levels are means of so many rows. Fewer rows show no change of noise or spread.
        const WINDOW: usize = 16;
        /// A level is new beyond this share of its limit, if more than one window in so many has
        /// it.
        const NEW_LEVEL: f64 = 0.6;
        const WINDOWS_PER_NEW: usize = 20;
        /// The spread must have grown by more than this share.
        const LEAST_EXCESS_SPREAD: f64 = 0.3;
        /// Of a standard normal value: the median of its square, and the 90th percentile of its
        /// size.
        const MEDIAN_SQUARE: f64 = 0.455;
        const SIZE_AT_90: f64 = 1.645;

        let levels: Vec<f64> = z.windows(WINDOW.min(z.len())).map(mean).collect();
        let tolerance = NEW_LEVEL * chart.shift_limit().smaller(chart.value_limit);
        let is_new = |level: &f64| (level - self.approved_level(*level)).abs() > tolerance;
        let new_levels: Vec<f64> = levels.iter().copied().filter(is_new).collect();
        if WINDOWS_PER_NEW * new_levels.len() > levels.len() {
            let (low, high) = range(&new_levels);
            let slack = tolerance.smaller((high - low) / 2.0);
            (self.accepted_low, self.accepted_high) = (low + slack, high - slack);
        }
        let excess_variance = quantile(&mut squares, 0.5) / MEDIAN_SQUARE - 1.0;
        if z.len() >= WINDOW && excess_variance > chart.noise_slow_limit / 2.0 {
            self.accepted_variance = self.accepted_variance.larger(excess_variance);
        }
        let mut distances: Vec<f64> =
            z.iter().map(|&z| (z - self.approved_level(z)).abs()).collect();
        let excess_spread = quantile(&mut distances, 0.9) / SIZE_AT_90 - 1.0;
        if z.len() >= WINDOW && excess_spread > LEAST_EXCESS_SPREAD {
            self.accepted_spread = self.accepted_spread.larger(excess_spread);
        }
        *self = Baseline {
            level: self.approved_level(levels[levels.len() - 1]),
            excess_sd: (1.0 + self.accepted_variance).sqrt() - 1.0,
            accepted_low: self.accepted_low,
            accepted_high: self.accepted_high,
            accepted_variance: self.accepted_variance,
            accepted_spread: self.accepted_spread,
            ..Baseline::default()
        };
    }
}
