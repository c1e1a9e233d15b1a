//! A signal's normal moves with the weather and with age. Levels here are z-scores of the reference.

use super::channel::{Channel, DETECTORS, DRIFT, LEVEL, NOISE, SLOW, SPIKE, STUCK};
use super::flat::flat;
use crate::math::simd::Ordered;
use crate::math::stats::{mean, quantile};

pub const GAIN: f64 = 1.0 / 500.0;
/// The level's limits are at least this many times the root mean square of its slow average.
const WANDERS: f64 = 4.0;
/// No one row counts for more than this many times that root mean square.
const OUTPACED: f64 = 3.0;
/// An alarm of this many rows has become the normal, unless it is beyond so many times its limit.
pub const LASTING: f64 = 1_000.0;
const GROSS: f64 = 10.0;
/// An alarm is chatter if it stays under this many rows and this vote, and as many quiet rows follow.
const BRIEF: f64 = 20.0;
const MILD: f64 = 2.0;
/// Chatter raises the limits by this share, up to twice their size. That fades at this gain.
const DEADBAND: f64 = 0.2;
const FADING: f64 = 1.0 / 5_000.0;
/// The gain of the averages over a lasting alarm.
const RECENT: f64 = 1.0 / 100.0;

flat! {
    /// What is normal now. All is 0 at the reference.
    Normal {
        level,
        /// The averages of the distance from `level`, and the mean square of the slow one.
        fast,
        slow,
        wander,
        /// The innovations' variance over the reference's, less 1.
        louder,
        /// What that adds to their standard deviation. It moves in steps, so rows need not wait for it.
        added,
        /// A count that rises with each alarmed row and falls with others, and the mean level and
        /// squared innovation while it is above 0.
        alarmed,
        recent_level,
        recent_noise,
        /// How far limits are raised against alarms that keep coming and going, and the rows, the
        /// highest vote and the quiet rows since the latest.
        deadband,
        spell,
        peak,
        quiet,
        /// The levels that an operator has accepted besides the reference's, and by how much the
        /// noise and the spread about them may be larger.
        accepted_low,
        accepted_high,
        accepted_louder,
        accepted_wider,
    }
}

/// A `count` of alarmed rows after one more row. Four others undo one.
pub fn counted(count: f64, alarmed: bool) -> f64 {
    (count + if alarmed { 1.0 } else { -0.25 }).larger(0.0)
}

impl Normal {
    /// The level nearest to `z` that the reference or an operator vouches for.
    #[inline(always)]
    pub fn home(&self, z: f64) -> f64 {
        let accepted = z.larger(self.accepted_low).smaller(self.accepted_high);
        if (z - accepted).abs() < z.abs() { accepted } else { 0.0 }
    }

    /// The factor on the innovations' standard deviation.
    #[inline(always)]
    pub fn loudness(&self) -> f64 {
        1.0 + self.added
    }

    /// The factor on the slow average's limit.
    #[inline(always)]
    fn widening(&self, channel: &Channel) -> f64 {
        (WANDERS * self.wander.sqrt() / channel.slow_limit).larger(1.0 + self.accepted_wider)
    }

    /// The factors on the limits for one value and for the slow average. What the level wanders adds
    /// to both.
    #[inline(always)]
    pub fn factors(&self, channel: &Channel) -> [f64; 2] {
        let slower = self.widening(channel);
        let added =
            ((slower - 1.0) * channel.slow_limit / channel.fast_limit).smaller(slower - 1.0);
        [1.0 + added.larger(self.accepted_wider), slower]
    }

    /// Moves on after a row with this z-score and innovation, and lowers its `votes` by the deadband.
    /// `returned` says that only the reference finds it normal.
    #[inline(always)]
    pub fn follow(
        &mut self,
        channel: &Channel,
        [z, innovation]: [f64; 2],
        returned: bool,
        votes: &mut [f64; DETECTORS],
        leniency: f64,
    ) {
        if self.deadband > 0.0 {
            let damping = (1.0 + self.deadband).recip();
            votes[..STUCK].iter_mut().for_each(|vote| *vote *= damping);
        }
        let (level, noise) = (votes[LEVEL].larger(votes[DRIFT]), votes[NOISE]);
        let square = innovation * innovation * channel.noise_mean.recip();
        if votes[STUCK] > leniency / 2.0 {
            return;
        }
        if level < leniency && returned {
            self.level += SLOW * (z - self.level);
        } else if level < leniency {
            self.level += GAIN * (z - self.level);
            // A ramp must not widen the limits as fast as it nears them.
            let least = channel.slow_limit * (1.0 + self.accepted_wider) / WANDERS;
            let most = OUTPACED * OUTPACED * self.wander.larger(least * least);
            self.wander += GAIN * ((self.slow * self.slow).smaller(most) - self.wander);
        }
        if level.larger(noise) < leniency {
            let loudest = channel.spike_limit.powi(2) * (1.0 + self.louder.larger(0.0));
            self.louder += GAIN * (square.smaller(loudest) - 1.0 - self.louder);
        }
        self.outlast(channel, z, square, level.larger(noise) > leniency);
        let variance = 1.0 + self.louder.larger(self.accepted_louder);
        if (variance - self.loudness().powi(2)).abs() > 0.1 * variance {
            self.added = variance.sqrt() - 1.0;
        }
        self.damp_chatter(level.larger(noise).larger(votes[SPIKE]) / leniency);
    }

    /// A level or a noise that has been alarmed for long becomes the normal, unless it is gross.
    #[inline(always)]
    fn outlast(&mut self, channel: &Channel, z: f64, square: f64, alarmed: bool) {
        if self.alarmed == 0.0 {
            if !alarmed {
                return;
            }
            (self.recent_level, self.recent_noise) = (z, 1.0);
        }
        self.alarmed = counted(self.alarmed, alarmed);
        let gross = GROSS * channel.value_limit;
        self.recent_level +=
            RECENT * (z.larger(-2.0 * gross).smaller(2.0 * gross) - self.recent_level);
        self.recent_noise += RECENT * (square.smaller(GROSS * GROSS) - self.recent_noise);
        if self.alarmed >= LASTING && (self.recent_level - self.home(z)).abs() < gross {
            self.level = self.recent_level;
            self.louder = self.louder.larger(self.recent_noise - 1.0);
            (self.fast, self.slow, self.alarmed) = (0.0, 0.0, 0.0);
        }
    }

    /// Takes in a row's strongest `vote`. Each brief and mild alarm raises the deadband, which
    /// then fades.
    #[inline(always)]
    fn damp_chatter(&mut self, vote: f64) {
        if vote > 1.0 {
            (self.spell, self.peak, self.quiet) = (self.spell + 1.0, self.peak.larger(vote), 0.0);
        } else if self.spell > 0.0 && self.quiet < BRIEF {
            self.quiet += 1.0;
        } else if self.spell > 0.0 {
            if self.spell < BRIEF && self.peak < MILD {
                self.deadband = (self.deadband + DEADBAND).smaller(1.0);
            }
            (self.spell, self.peak) = (0.0, 0.0);
        }
        self.deadband = (self.deadband - FADING * (self.deadband + 0.01)).larger(0.0);
    }

    /// Learns that these z-scores, with these squared innovations, are normal.
    pub fn accept(&mut self, channel: &Channel, z: &[f64], squares: &[f64]) {
        const STRETCH: usize = 16;
        let levels: Vec<f64> = z.windows(STRETCH.min(z.len())).map(mean).collect();
        let chance = 0.6 * channel.shift_limit().smaller(channel.value_limit);
        let mut new: Vec<f64> = levels
            .iter()
            .copied()
            .filter(|&level| (level - self.home(level)).abs() > chance)
            .collect();
        if 20 * new.len() > levels.len() {
            let (low, high) = (quantile(&mut new, 0.0), quantile(&mut new, 1.0));
            let slack = chance.smaller((high - low) / 2.0);
            (self.accepted_low, self.accepted_high) = (low + slack, high - slack);
        }
        // The median of a squared normal value is 0.455.
        let louder = quantile(&mut squares.to_vec(), 0.5) / 0.455 - 1.0;
        if squares.len() >= STRETCH && louder > channel.noise_slow_limit / 2.0 {
            self.accepted_louder = self.accepted_louder.larger(louder);
        }
        let mut distances: Vec<f64> = z.iter().map(|&own| (own - self.home(own)).abs()).collect();
        let wider = quantile(&mut distances, 0.9) / 1.645 - 1.0;
        if z.len() >= STRETCH && wider > 0.3 {
            self.accepted_wider = self.accepted_wider.larger(wider);
        }
        let level = self.home(levels[levels.len() - 1]);
        let Normal { accepted_low, accepted_high, accepted_louder, accepted_wider, .. } = *self;
        *self = Normal {
            level,
            accepted_low,
            accepted_high,
            accepted_louder,
            accepted_wider,
            added: (1.0 + accepted_louder).sqrt() - 1.0,
            ..Normal::default()
        };
    }
}
