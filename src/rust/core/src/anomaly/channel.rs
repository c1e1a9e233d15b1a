//! Watching one signal, row by row, with a state of fixed size.
//!
//! Each vote is a statistic divided by its limit, so 1 is the edge of normal.

use crate::error::{Result, intact};

pub const LAGS: usize = 5;
pub const DETECTORS: usize = 5;
pub const SPIKE: usize = 0;
pub const STUCK: usize = 4;

/// The gains of the exponential averages, which remember about 2 / gain rows.
const FAST: f64 = 1.0 / 4.0;
pub const SLOW: f64 = 1.0 / 16.0;
const BIAS: f64 = 1.0 / 10.0;
const NOISE_FAST: f64 = 1.0 / 8.0;
const NOISE_SLOW: f64 = 1.0 / 32.0;
/// One squared innovation counts for no more than this, so that a spike is not taken for noise.
const LOUDEST: f64 = 12.0;

/// Declares a struct of numbers that converts to and from a flat slice.
macro_rules! flat {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident,)* ; $(#[$note:meta])* $array:ident }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default)]
        pub struct $name {
            $($(#[$about])* pub $field: f64,)*
            $(#[$note])* pub $array: [f64; LAGS],
        }

        impl $name {
            pub const WIDTH: usize = [$(stringify!($field)),*].len() + LAGS;

            pub fn flat(&self) -> Vec<f64> {
                [&[$(self.$field),*][..], &self.$array].concat()
            }

            pub fn from_flat(numbers: &[f64]) -> Result<Self> {
                let sound = numbers.len() == Self::WIDTH && !numbers.iter().any(|v| v.is_nan());
                intact(sound, "channels")?;
                let mut numbers = numbers.iter().copied();
                let mut next = || numbers.next().unwrap_or(0.0);
                Ok($name { $($field: next(),)* $array: std::array::from_fn(|_| next()) })
            }
        }
    };
}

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
        ;
        /// The autoregression, newest lag first.
        weights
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
        ;
        lags
    }
}

impl Channel {
    /// A channel that only asks its values to stay within `limit` of 0.
    pub fn within(limit: f64) -> Channel {
        let off = Channel::from_flat(&[f64::INFINITY; Channel::WIDTH]).expect("no NaN");
        let (centre, noise_mean, weights) = (0.0, 1.0, [0.0; LAGS]);
        Channel {
            centre,
            spread: 1.0,
            innovation: 1.0,
            value_limit: limit,
            noise_mean,
            weights,
            ..off
        }
    }

    fn expected(&self, lags: &[f64; LAGS]) -> f64 {
        self.weights.iter().zip(lags).map(|(weight, lag)| weight * lag).sum()
    }

    /// Advances `state` past a known value, and returns its z-score and standardised innovation.
    #[inline]
    pub fn observe(&self, state: &mut State, value: f64) -> (f64, f64) {
        let z = (value - self.centre) / self.spread;
        // A wild value counts as no more than a mild fault, so the averages soon forget it.
        let bounded = z.max(-1.5 * self.value_limit).min(1.5 * self.value_limit);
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
        let innovation = trust * (z - expected) / self.innovation;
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
        state.known = (state.known + 1.0).min(LAGS as f64);

        let smooth = if state.spiked > 0.0 { state.fast } else { bounded };
        state.fast += FAST * (smooth - state.fast);
        state.slow += SLOW * (smooth - state.slow);
        state.slow = state.slow.max(-3.0 * self.slow_limit).min(3.0 * self.slow_limit);
        if trust == 1.0 {
            let square = (innovation * innovation).min(LOUDEST);
            state.noise_fast += NOISE_FAST * (square - state.noise_fast);
            state.noise_slow += NOISE_SLOW * (square - state.noise_slow);
        }
        (z, innovation)
    }

    /// After a step, the distance from the level before it, against what the signal could have
    /// wandered since. This holds an alarm on a slow signal, whose other limits are wide.
    fn step_vote(&self, state: &mut State, z: f64) -> f64 {
        if state.since_step == 0.0 {
            return 0.0;
        }
        let wander = (self.innovation * state.since_step.sqrt()).min(self.innovation.max(1.0));
        let vote = (z - state.before_step).abs() / (self.spike_limit * wander);
        state.since_step = if vote < 0.8 || z.abs() < 2.0 { 0.0 } else { state.since_step + 1.0 };
        vote.min(z.abs() / 2.0)
    }

    /// The votes for a spike, a level shift, a drift, more noise and a stuck sensor.
    #[inline]
    pub fn votes(&self, state: &mut State, value: f64) -> [f64; DETECTORS] {
        let mut votes = [0.0; DETECTORS];
        if !crate::math::usable::is_usable(value) {
            state.known = 0.0;
            votes[SPIKE] = if value.is_nan() { 0.0 } else { OBVIOUS };
            return votes;
        }
        state.run = if value == state.last { state.run + 1.0 } else { 1.0 };
        state.last = value;
        if self.spread == 0.0 {
            // A state that was never seen is news once, and not for as long as it lasts.
            let seen = value == self.low || value == self.high;
            let news = !seen && state.spiked == 0.0 && self.low <= self.high;
            (votes[SPIKE], state.spiked) = (if news { OBVIOUS } else { 0.0 }, f64::from(!seen));
            return votes;
        }
        let (z, innovation) = self.observe(state, value);
        // A long average votes only as far as a shorter one agrees, which ends an alarm when its
        // fault ends.
        let agreed = |long: f64, short: f64| long.abs().min(3.0 * short * long.signum()).max(0.0);
        let excess = |noise: f64| (noise - self.noise_mean).max(0.0);
        let (fast_noise, slow_noise) = (excess(state.noise_fast), excess(state.noise_slow));
        let level = (z.abs() / self.value_limit)
            .max(state.fast.abs().min(2.0 * z * state.fast.signum()) / self.fast_limit)
            .max(self.step_vote(state, z));
        [
            innovation.abs() / self.spike_limit,
            level,
            agreed(state.slow, state.fast) / self.slow_limit,
            (fast_noise / self.noise_fast_limit)
                .max(agreed(slow_noise, fast_noise) / self.noise_slow_limit),
            if value == self.resting { 0.0 } else { (state.run - 1.0) / self.run_limit },
        ]
    }
}

/// The vote for what needs no statistics: an infinite value, or a new state.
const OBVIOUS: f64 = 3.0;
