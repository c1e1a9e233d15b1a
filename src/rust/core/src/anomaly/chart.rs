//! The control chart of one signal: its limits, and the statistics that it updates with each row.
//!
//! An autoregression predicts each z-score. Its standardised error, the innovation, shows spikes
//! and noise. Exponential averages show level shifts and drift. The code multiplies by reciprocals
//! of the limits, because those do not depend on the row before and a division would.

use crate::math::simd::Ordered;
use crate::math::usable::is_usable;
use crate::signal::runs::extended_run;
use crate::signal::state::state;

pub const LAGS: usize = 5;

/// The number of votes that a chart casts, and their positions.
pub const CHART_VOTES: usize = 5;
pub const SPIKE: usize = 0;
pub const LEVEL: usize = 1;
pub const DRIFT: usize = 2;
pub const NOISE: usize = 3;
pub const STUCK: usize = 4;
/// The vote for what needs no statistics, such as an infinite value or a new state.
pub const OBVIOUS: f64 = 3.0;

/// The gains of the exponential averages, which remember about 2 / gain rows.
const FAST_GAIN: f64 = 1.0 / 4.0;
pub const SLOW_GAIN: f64 = 1.0 / 16.0;
const BIAS_GAIN: f64 = 1.0 / 10.0;
const FAST_NOISE_GAIN: f64 = 1.0 / 8.0;
const SLOW_NOISE_GAIN: f64 = 1.0 / 32.0;
/// The weight of an innovation, by the number of rows since a gap. Until then some lags are
/// guesses.
const WEIGHT_AFTER_GAP: [f64; LAGS + 1] = [0.0, 0.0, 0.5, 0.5, 0.5, 1.0];

/// A squared innovation counts for no more than this, so that a spike is not taken for noise.
const LARGEST_SQUARE: f64 = 12.0;
/// A value and the slow average are clipped at these multiples of their limits, so that the
/// averages forget a wild fault as soon as a mild one.
const VALUE_CLIP: f64 = 1.5;
const SLOW_CLIP: f64 = 3.0;
/// An average counts for at most this multiple of the latest value or, if it is a slow one, of the
/// fast average. That ends an alarm when its fault ends.
const FAST_OVER_VALUE: f64 = 2.0;
const SLOW_OVER_FAST: f64 = 3.0;

/// A step is over once its vote falls below the first, or the z-score is within the second of
/// normal.
const STEP_ENDING_VOTE: f64 = 0.8;
const LEAST_STEP: f64 = 2.0;
/// A fault that was deeper than this z-score is over once the signal stays within its depth divided
/// by the second. Noise alone does not do that for several rows.
const DEEP_FAULT: f64 = 4.0;
const RECOVERY_RATIO: f64 = 3.0;
const DEPTH_DECAY: f64 = 1.0 - SLOW_GAIN / 2.0;
/// A row is calm if its innovation is below this.
const CALM_INNOVATION: f64 = 1.5;
/// The count of noise resets falls by this with each row.
const RESET_DECAY: f64 = SLOW_GAIN / 16.0;
/// At this z-score, any signal has left its reference.
const LARGEST_SHIFT: f64 = 6.0;

state! {
    /// What was learned of a signal from its reference. An infinite limit switches its vote off.
    pub struct Chart {
        centre: f64,
        /// The standard deviation, or 0 for a constant or on/off signal.
        spread: f64,
        /// The values that a constant or on/off signal takes.
        low: f64,
        high: f64,
        /// The weights of the autoregression, newest lag first.
        lag_weights: [f64; LAGS],
        /// The standard deviation of the autoregression's errors, in units of `spread`.
        innovation_sd: f64,
        /// The limit for one innovation.
        spike_limit: f64,
        /// The limits for one z-score and for its two averages.
        value_limit: f64,
        fast_limit: f64,
        slow_limit: f64,
        /// The mean of the squared innovations, and how far their two averages may exceed it.
        noise_mean: f64,
        noise_fast_limit: f64,
        noise_slow_limit: f64,
        /// Below this mean square of its innovations, the signal has frozen. 0 switches that off.
        frozen_limit: f64,
        /// The most repeats of one value, unless that is the `resting` one.
        run_limit: f64,
        resting: f64,
        /// The most rows in a row without a value.
        gap_limit: f64,
        /// The number of calm rows after which past noise is forgotten.
        calm_limit: f64,
        /// False for a signal that steps in normal operation, as one behind a set point does.
        flags_steps: bool,
    }
}

state! {
    /// What a chart remembers of the rows so far.
    pub struct ChartState {
        started: bool,
        /// The last z-scores, newest first, and how many of them came after the last gap.
        lags: [f64; LAGS],
        known_lags: u32,
        /// Whether the last row was a spike or, for an on/off signal, in an unknown state.
        spiked: bool,
        /// The recent mean error of the autoregression. It belongs to the level, not to the noise.
        bias: f64,
        /// The z-score before a step that still stands out, and the rows since, or 0 without one.
        before_step: f64,
        rows_since_step: u32,
        last_reading: f64,
        run_length: u32,
        gap_length: u32,
        /// The averages of the distance from the reference's level, and of the squared innovations.
        fast: f64,
        slow: f64,
        noise_fast: f64,
        noise_slow: f64,
        calm_rows: u32,
        /// A decaying count of the noise alarms that calm rows have ended.
        noise_resets: f64,
        /// The largest recent size of the fast average, and the rows since the signal came back.
        fault_depth: f64,
        recovered_rows: u32,
    }
}

/// The fast and the slow exponential average of a distance from normal.
#[derive(Clone, Copy)]
pub struct Averages {
    pub fast: f64,
    pub slow: f64,
}

/// The factors by which the limits have grown: for a value and its fast average, and for the slow
/// one.
#[derive(Clone, Copy)]
pub struct Widening {
    pub value: f64,
    pub slow: f64,
}

#[derive(Clone, Copy)]
pub struct LevelVotes {
    pub level: f64,
    pub drift: f64,
}

impl LevelVotes {
    #[inline(always)]
    pub fn strongest(self) -> f64 {
        strongest(&[self.level, self.drift])
    }
}

/// The largest of some votes, and at least 0.
#[inline(always)]
pub fn strongest(votes: &[f64]) -> f64 {
    votes.iter().fold(0.0, |largest, &vote| if vote > largest { vote } else { largest })
}

/// `value`, kept within `bound` of 0.
#[inline(always)]
pub fn clipped(value: f64, bound: f64) -> f64 {
    value.larger(-bound).smaller(bound)
}

/// The size of a `slow` average, as far as the `fast` one agrees with it.
#[inline(always)]
fn confirmed(slow: f64, fast: f64) -> f64 {
    slow.abs().min(SLOW_OVER_FAST * fast * 1_f64.copysign(slow)).larger(0.0)
}

impl ChartState {
    #[inline(always)]
    pub fn averages(&self) -> Averages {
        Averages { fast: self.fast, slow: self.slow }
    }

    #[inline(always)]
    pub fn set_averages(&mut self, averages: Averages) {
        (self.fast, self.slow) = (averages.fast, averages.slow);
    }
}

impl Chart {
    /// A chart that only asks its values to stay within `limit` of 0.
    pub fn within(limit: f64) -> Chart {
        const OFF: f64 = f64::INFINITY;
        Chart {
            centre: 0.0,
            spread: 1.0,
            low: OFF,
            high: OFF,
            lag_weights: [0.0; LAGS],
            innovation_sd: 1.0,
            spike_limit: OFF,
            value_limit: limit,
            fast_limit: OFF,
            slow_limit: OFF,
            noise_mean: 1.0,
            noise_fast_limit: OFF,
            noise_slow_limit: OFF,
            frozen_limit: 0.0,
            run_limit: OFF,
            resting: OFF,
            gap_limit: OFF,
            calm_limit: OFF,
            flags_steps: false,
        }
    }

    /// Whether the signal is constant or on/off, and so has no z-scores.
    #[inline(always)]
    pub fn is_discrete(&self) -> bool {
        self.spread == 0.0
    }

    /// False for a discrete signal whose reference had too few values to learn its states from.
    pub fn has_known_states(&self) -> bool {
        self.low <= self.high
    }

    /// How far the level may move and still be the reference's. A slow signal's limit for alarms
    /// can be far wider, since its reference shows little of how far it wanders.
    pub fn shift_limit(&self) -> f64 {
        self.slow_limit.smaller(LARGEST_SHIFT)
    }

    fn prediction(&self, lags: &[f64; LAGS]) -> f64 {
        self.lag_weights.iter().zip(lags).map(|(weight, lag)| weight * lag).sum()
    }

    /// The bias with which the autoregression predicts that a signal stays at a `level`.
    pub fn bias_at(&self, level: f64) -> f64 {
        level * (1.0 - self.lag_weights.iter().sum::<f64>())
    }

    pub fn z_score(&self, value: f64) -> f64 {
        (value - self.centre) * self.spread.recip()
    }

    /// Advances `state` past a z-score, and returns the predicted z-score and the innovation. The
    /// noise is taken to be `noise_factor` times that of the reference.
    #[inline(always)]
    pub fn observe(&self, state: &mut ChartState, z: f64, noise_factor: f64) -> (f64, f64) {
        if !state.started {
            state.started = true;
            (state.noise_fast, state.noise_slow) = (self.noise_mean, self.noise_mean);
        }
        if state.known_lags == 0 {
            state.lags = [z; LAGS];
        }
        let predicted = self.prediction(&state.lags) + state.bias;
        let known_lags = (state.known_lags as usize).min(LAGS);
        let weight = WEIGHT_AFTER_GAP[known_lags];
        let innovation = (z - predicted) * (weight / (self.innovation_sd * noise_factor));
        let mut newest_lag = z;
        if innovation.abs() <= self.spike_limit {
            state.spiked = false;
            state.bias += BIAS_GAIN * weight * (z - predicted);
        } else if !state.spiked {
            // A single spike is left out of the lags, so that it does not spoil the next
            // predictions.
            (newest_lag, state.spiked) = (predicted, true);
        } else {
            // A second spike in a row is a step to a new level.
            if state.rows_since_step == 0 {
                (state.before_step, state.rows_since_step) = (state.lags[0], 1);
            }
            (state.lags, state.spiked) = ([z; LAGS], false);
            state.bias = z - self.prediction(&state.lags);
        }
        state.lags = std::array::from_fn(|k| if k == 0 { newest_lag } else { state.lags[k - 1] });

        if known_lags == LAGS {
            let square = (innovation * innovation).smaller(LARGEST_SQUARE);
            state.noise_fast += FAST_NOISE_GAIN * (square - state.noise_fast);
            state.noise_slow += SLOW_NOISE_GAIN * (square - state.noise_slow);
        } else {
            state.known_lags += 1;
        }
        (predicted, innovation)
    }

    /// The `averages` after one more `distance` from normal. A spike does not move the fast one.
    #[inline(always)]
    pub fn averaged(&self, averages: Averages, distance: f64, spiked: bool) -> Averages {
        let Averages { fast, slow } = averages;
        let value = if spiked { fast } else { clipped(distance, VALUE_CLIP * self.value_limit) };
        Averages {
            fast: fast + FAST_GAIN * (value - fast),
            slow: clipped(slow + SLOW_GAIN * (value - slow), SLOW_CLIP * self.slow_limit),
        }
    }

    #[inline(always)]
    pub fn level_votes(&self, distance: f64, averages: Averages, widening: Widening) -> LevelVotes {
        let Averages { fast, slow } = averages;
        let by_value = distance.abs() * self.value_limit.recip();
        // With `smaller` here, the compiler makes a branch that goes either way by chance.
        let by_average = fast.abs().min(FAST_OVER_VALUE * distance * 1_f64.copysign(fast))
            * self.fast_limit.recip();
        LevelVotes {
            level: by_value.larger(by_average) * widening.value.recip(),
            drift: confirmed(slow, fast) * (self.slow_limit * widening.slow).recip(),
        }
    }

    /// After a step, compares the distance from the level before it with how far the signal could
    /// have wandered since. This holds an alarm on a slow signal, whose other limits are wide.
    #[inline(always)]
    pub fn step_vote(
        &self,
        state: &mut ChartState,
        z: f64,
        distance: f64,
        noise_factor: f64,
    ) -> f64 {
        if state.rows_since_step == 0 {
            return 0.0;
        }
        let innovation_sd = self.innovation_sd * noise_factor;
        let random_walk_sd = innovation_sd * f64::from(state.rows_since_step).sqrt();
        let limit = self.spike_limit * random_walk_sd.smaller(innovation_sd.larger(1.0));
        let vote = if self.flags_steps { (z - state.before_step).abs() / limit } else { 0.0 };
        let has_ended = vote < STEP_ENDING_VOTE || distance < LEAST_STEP;
        state.rows_since_step = if has_ended { 0 } else { state.rows_since_step.saturating_add(1) };
        vote.smaller(distance / LEAST_STEP)
    }

    /// Whether a deep fault is plainly over. If so, its traces in the bias and the noise are
    /// removed.
    #[inline(always)]
    pub fn has_recovered(&self, state: &mut ChartState, distance: f64, fast: f64) -> bool {
        state.fault_depth = fast.abs().larger(DEPTH_DECAY * state.fault_depth);
        let is_near_normal =
            state.fault_depth > DEEP_FAULT && distance.abs() < state.fault_depth / RECOVERY_RATIO;
        state.recovered_rows =
            if is_near_normal { state.recovered_rows.saturating_add(1) } else { 0 };
        let has_recovered = f64::from(state.recovered_rows) >= self.calm_limit - 1.0;
        if has_recovered {
            state.bias = self.bias_at(state.lags[0] - distance);
            self.reset_noise(state);
        }
        has_recovered
    }

    /// Brings the averages of the noise within half of their limits.
    fn reset_noise(&self, state: &mut ChartState) {
        state.noise_fast = state.noise_fast.smaller(self.noise_mean + self.noise_fast_limit / 2.0);
        state.noise_slow = state.noise_slow.smaller(self.noise_mean + self.noise_slow_limit / 2.0);
    }

    pub fn within_half_limits(&self, averages: Averages) -> Averages {
        Averages {
            fast: clipped(averages.fast, self.fast_limit / 2.0),
            slow: clipped(averages.slow, self.slow_limit / 2.0),
        }
    }

    /// After a few calm rows with no level alarm, the noise of a fault that has ended is forgotten.
    #[inline(always)]
    pub fn noise_vote(&self, state: &mut ChartState, innovation: f64, level_vote: f64) -> f64 {
        // Calm rows come at random, so a branch here would often be mispredicted.
        let is_calm = (innovation.abs() < CALM_INNOVATION) & (level_vote < 1.0);
        state.calm_rows = u32::from(is_calm) * state.calm_rows.saturating_add(1);
        // Lasting noise has calm rows too, so each reset raises the number that the next one needs.
        state.noise_resets = (state.noise_resets - RESET_DECAY).larger(0.0);
        let needed_rows = self.calm_limit * (1.0 + state.noise_resets) - 0.5;
        let is_raised = state.noise_slow > self.noise_mean + self.noise_slow_limit / 2.0
            || state.noise_fast > self.noise_mean + self.noise_fast_limit / 2.0;
        if is_raised && f64::from(state.calm_rows) >= needed_rows {
            if state.noise_slow > self.noise_mean + self.noise_slow_limit {
                state.noise_resets += 1.0;
            }
            self.reset_noise(state);
        }
        let fast = (state.noise_fast - self.noise_mean).larger(0.0);
        let slow = (state.noise_slow - self.noise_mean).larger(0.0);
        (fast * self.noise_fast_limit.recip())
            .larger(confirmed(slow, fast) * self.noise_slow_limit.recip())
    }

    /// Counts the repeats of a `reading`, and its gaps. A frozen sensor may still flicker, or be
    /// replaced by a straight line, so the loss of all noise counts too.
    #[inline(always)]
    pub fn stuck_vote(&self, state: &mut ChartState, reading: f64) -> f64 {
        if reading.is_nan() {
            state.gap_length = state.gap_length.saturating_add(1);
            return (f64::from(state.gap_length) / self.gap_limit).smaller(OBVIOUS);
        }
        state.gap_length = 0;
        if !is_usable(reading) {
            return 0.0;
        }
        state.run_length = extended_run(state.run_length, state.last_reading, reading);
        state.last_reading = reading;
        if self.is_discrete() || reading == self.resting {
            return 0.0;
        }
        let vote = f64::from(state.run_length - 1) / self.run_limit;
        let has_frozen = state.started && state.noise_fast < self.frozen_limit;
        if has_frozen { vote.larger(OBVIOUS) } else { vote }
    }

    /// A constant or on/off signal in an unknown state raises one alarm, however long that lasts.
    pub fn novelty_vote(&self, state: &mut ChartState, value: f64) -> f64 {
        let is_known = value == self.low || value == self.high || value == self.resting;
        let is_new = !is_known && !state.spiked && self.has_known_states();
        state.spiked = !is_known;
        if is_new { OBVIOUS } else { 0.0 }
    }
}
