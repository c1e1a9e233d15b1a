//! Watching one signal, row by row, with a state of fixed size.
//!
//! Each vote is a statistic divided by its limit, so 1 is the edge of normal. Rows are multiplied
//! by reciprocals, which are ready beforehand, because each division would wait for the last.

use super::flat::{Flat, flat};
use crate::math::simd::Ordered;

pub const LAGS: usize = 5;
pub const DETECTORS: usize = 5;
pub const SPIKE: usize = 0;
pub const LEVEL: usize = 1;
pub const DRIFT: usize = 2;
pub const NOISE: usize = 3;
pub const STUCK: usize = 4;

/// The gains of the exponential averages, which remember about 2 / gain rows.
const FAST: f64 = 1.0 / 4.0;
pub const SLOW: f64 = 1.0 / 16.0;
const BIAS: f64 = 1.0 / 10.0;
const NOISE_FAST: f64 = 1.0 / 8.0;
const NOISE_SLOW: f64 = 1.0 / 32.0;
/// One squared innovation counts for no more than this, so that a spike is not taken for noise.
const LOUDEST: f64 = 12.0;
/// An innovation below this is calm.
const CALM: f64 = 1.5;
/// Noise does not take a signal from this z-score back to a third of it, three rows in a row.
const DEEP: f64 = 4.0;
/// At this z-score, any signal has left its reference.
const FAR: f64 = 6.0;

flat! {
    /// What is normal for a signal. An infinite limit switches its detector off.
    Channel {
        centre,
        /// 0 for a constant or on/off signal, of which only `low` and `high` are known.
        spread,
        low,
        high,
        /// The standard deviation of the autoregression's innovations. This and the limits are in
        /// units of `spread`.
        innovation,
        spike_limit,
        value_limit,
        fast_limit,
        slow_limit,
        noise_mean,
        noise_fast_limit,
        noise_slow_limit,
        run_limit,
        /// A value at which the signal normally rests for long, such as 0 for an idle pump.
        resting,
        /// The most rows in a row without a value.
        gap_limit,
        /// The calm rows after which past noise is forgotten.
        calm_limit,
        /// 0 if steps are the signal's habit, and otherwise 1.
        minds_steps,
        /// Below this mean square of its innovations, the signal has frozen. 0 switches that off.
        quiet_limit,
        ;
        /// The autoregression, newest lag first.
        weights: LAGS
    }
}

flat! {
    /// What a channel remembers.
    State {
        started,
        /// Known rows since the last gap, counted up to `LAGS`.
        known,
        /// 1 if the last row was a spike.
        spiked,
        /// The recent mean error of the autoregression. It belongs to the level, not to the noise.
        bias,
        before_step,
        /// Rows since a step that still stands out; 0 if there is none.
        since_step,
        last,
        run,
        fast,
        slow,
        noise_fast,
        noise_slow,
        /// Rows in a row without a value, and calm ones.
        missing,
        calm,
        /// The tails of noise alarms that were lately cut short.
        cuts,
        /// The furthest that the fast average has lately been, and the rows since the signal came back.
        depth,
        back,
        ;
        lags: LAGS
    }
}

impl Channel {
    /// A channel that only asks its values to stay within `limit` of 0.
    pub fn within(limit: f64) -> Channel {
        let off = Channel::from_flat(&[f64::INFINITY; Channel::WIDTH]);
        let (centre, noise_mean, weights) = (0.0, 1.0, [0.0; LAGS]);
        Channel {
            centre,
            spread: 1.0,
            innovation: 1.0,
            value_limit: limit,
            minds_steps: 0.0,
            quiet_limit: 0.0,
            noise_mean,
            weights,
            ..off
        }
    }

    /// How far the level may move and still be the reference's. A slow signal's limit for alarms can
    /// be far wider, since its reference shows little of how far it wanders.
    pub fn shift_limit(&self) -> f64 {
        self.slow_limit.smaller(FAR)
    }

    fn expected(&self, lags: &[f64; LAGS]) -> f64 {
        self.weights.iter().zip(lags).map(|(weight, lag)| weight * lag).sum()
    }

    pub fn z_score(&self, value: f64) -> f64 {
        (value - self.centre) * self.spread.recip()
    }

    /// Advances `state` past a z-score, and returns the one that was expected and the standardised
    /// innovation. The signal is taken to be `louder` than in the reference by that factor.
    #[inline(always)]
    pub fn observe(&self, state: &mut State, z: f64, louder: f64) -> (f64, f64) {
        if state.started == 0.0 {
            (state.started, state.noise_fast, state.noise_slow) =
                (1.0, self.noise_mean, self.noise_mean);
        }
        if state.known == 0.0 {
            state.lags = [z; LAGS];
        }
        let expected = self.expected(&state.lags) + state.bias;
        // After a gap the lags are guesses.
        let trust = [0.0, 0.0, 0.5, 0.5, 0.5, 1.0][(state.known as usize).min(LAGS)];
        let innovation = (z - expected) * (trust / (self.innovation * louder));
        let mut remembered = z;
        if innovation.abs() <= self.spike_limit {
            state.spiked = 0.0;
            state.bias += BIAS * trust * (z - expected);
        } else if state.spiked == 0.0 {
            // One spike must not spoil the next predictions. A second one is a new level.
            (remembered, state.spiked) = (expected, 1.0);
        } else {
            if state.since_step == 0.0 {
                (state.before_step, state.since_step) = (state.lags[0], 1.0);
            }
            (state.lags, state.spiked) = ([z; LAGS], 0.0);
            state.bias = z - self.expected(&state.lags);
        }
        state.lags.copy_within(..LAGS - 1, 1);
        state.lags[0] = remembered;
        state.known = (state.known + 1.0).smaller(LAGS as f64);

        if trust == 1.0 {
            let square = (innovation * innovation).smaller(LOUDEST);
            state.noise_fast += NOISE_FAST * (square - state.noise_fast);
            state.noise_slow += NOISE_SLOW * (square - state.noise_slow);
        }
        (expected, innovation)
    }

    /// The fast and slow `averages` of a z-score's distance from a normal level, after one more.
    #[inline(always)]
    pub fn averaged(&self, [fast, slow]: [f64; 2], distance: f64, spiked: bool) -> [f64; 2] {
        // A wild value counts as no more than a mild fault, so the averages soon forget it.
        let bounded = distance.larger(-1.5 * self.value_limit).smaller(1.5 * self.value_limit);
        let smooth = if spiked { fast } else { bounded };
        let slow = slow + SLOW * (smooth - slow);
        [
            fast + FAST * (smooth - fast),
            slow.larger(-3.0 * self.slow_limit).smaller(3.0 * self.slow_limit),
        ]
    }

    /// The votes for a level shift and for a drift. The limits have grown by the factors for one
    /// value and for the slow average.
    #[inline(always)]
    pub fn level_votes(
        &self,
        distance: f64,
        [fast, slow]: [f64; 2],
        [wider, slower]: [f64; 2],
    ) -> [f64; 2] {
        let lasting = fast.abs().smaller(2.0 * distance * fast.signum()) * self.fast_limit.recip();
        [
            (distance.abs() * self.value_limit.recip()).larger(lasting) * wider.recip(),
            agreed(slow, fast) * (self.slow_limit * slower).recip(),
        ]
    }

    /// After a step, the distance from the level before it, against what the signal could have
    /// wandered since. This holds an alarm on a slow signal, whose other limits are wide.
    #[inline(always)]
    pub fn step_vote(&self, state: &mut State, z: f64, distance: f64, louder: f64) -> f64 {
        if state.since_step == 0.0 {
            return 0.0;
        }
        let innovation = self.innovation * louder;
        let wander = (innovation * state.since_step.sqrt()).smaller(innovation.larger(1.0));
        let vote = self.minds_steps * (z - state.before_step).abs() / (self.spike_limit * wander);
        state.since_step = if vote < 0.8 || distance < 2.0 { 0.0 } else { state.since_step + 1.0 };
        vote.smaller(distance / 2.0)
    }

    /// Whether a deep fault is plainly over, so that the averages need not wait to forget it.
    #[inline(always)]
    pub fn is_back(&self, state: &mut State, distance: f64, fast: f64) -> bool {
        state.depth = fast.abs().larger((1.0 - SLOW / 2.0) * state.depth);
        let near = state.depth > DEEP && distance.abs() < state.depth / 3.0;
        state.back = if near { state.back + 1.0 } else { 0.0 };
        let back = state.back >= self.calm_limit - 1.0;
        if back {
            state.bias = (state.lags[0] - distance) * (1.0 - self.weights.iter().sum::<f64>());
            self.forget_noise(state);
        }
        back
    }

    fn forget_noise(&self, state: &mut State) {
        state.noise_fast = state.noise_fast.smaller(self.noise_mean + self.noise_fast_limit / 2.0);
        state.noise_slow = state.noise_slow.smaller(self.noise_mean + self.noise_slow_limit / 2.0);
    }

    /// The `averages`, within half of their limits.
    pub fn calmed(&self, [fast, slow]: [f64; 2]) -> [f64; 2] {
        [(fast, self.fast_limit), (slow, self.slow_limit)]
            .map(|(own, limit)| own.larger(-limit / 2.0).smaller(limit / 2.0))
    }

    /// After a few calm rows at a normal `level`, the noise of a fault that has ended is forgotten.
    #[inline(always)]
    pub fn noise_vote(&self, state: &mut State, innovation: f64, level: f64) -> f64 {
        state.calm = (state.calm + 1.0) * f64::from((innovation.abs() < CALM) & (level < 1.0));
        // Lasting noise has calm rows too, so each tail that is cut makes the next cut harder.
        state.cuts = (state.cuts - SLOW / 16.0).larger(0.0);
        let loud = state.noise_slow > self.noise_mean + self.noise_slow_limit / 2.0
            || state.noise_fast > self.noise_mean + self.noise_fast_limit / 2.0;
        if loud && state.calm >= self.calm_limit * (1.0 + state.cuts) - 0.5 {
            state.cuts += f64::from(state.noise_slow > self.noise_mean + self.noise_slow_limit);
            self.forget_noise(state);
        }
        let [fast, slow] =
            [state.noise_fast, state.noise_slow].map(|own| (own - self.noise_mean).larger(0.0));
        (fast * self.noise_fast_limit.recip())
            .larger(agreed(slow, fast) * self.noise_slow_limit.recip())
    }

    /// Counts the repeats of a `reading`, and its gaps. A frozen sensor may still flicker, or be
    /// bridged by a straight line.
    #[inline(always)]
    pub fn stuck_vote(&self, state: &mut State, reading: f64) -> f64 {
        if reading.is_nan() {
            state.missing += 1.0;
            return (state.missing / self.gap_limit).smaller(OBVIOUS);
        }
        state.missing = 0.0;
        if !crate::math::usable::is_usable(reading) {
            return 0.0;
        }
        state.run = if reading == state.last { state.run + 1.0 } else { 1.0 };
        state.last = reading;
        if self.spread == 0.0 || reading == self.resting {
            0.0
        } else if state.noise_fast < self.quiet_limit * state.started {
            ((state.run - 1.0) / self.run_limit).larger(OBVIOUS)
        } else {
            (state.run - 1.0) / self.run_limit
        }
    }

    /// For a constant or on/off signal, a state that was never seen is news once, and not for as
    /// long as it lasts.
    pub fn novelty_vote(&self, state: &mut State, value: f64) -> f64 {
        let seen = value == self.low || value == self.high || value == self.resting;
        let news = !seen && state.spiked == 0.0 && self.low <= self.high;
        state.spiked = f64::from(!seen);
        if news { OBVIOUS } else { 0.0 }
    }
}

/// A long average votes only as far as a shorter one agrees, which ends an alarm when its fault ends.
#[inline(always)]
fn agreed(long: f64, short: f64) -> f64 {
    long.abs().smaller(3.0 * short * long.signum()).larger(0.0)
}

/// The vote for what needs no statistics: an infinite value, or a new state.
pub const OBVIOUS: f64 = 3.0;
