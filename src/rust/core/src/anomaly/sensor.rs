//! One signal or relation under watch: its limits, its memory and its present normal.

use super::channel::{Channel, DETECTORS, DRIFT, LEVEL, NOISE, OBVIOUS, SPIKE, STUCK, State};
use super::follow::Normal;
use super::habits::{longest_gap, runs};
use crate::math::simd::Ordered;
use crate::math::usable::is_usable;
use multiversion::multiversion;

/// Below this vote by the reference, a normal that has hardly moved has nothing to add.
const WELL_WITHIN: f64 = 0.75;
const MOVED: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Sensor {
    pub channel: Channel,
    pub state: State,
    pub normal: Normal,
}

#[derive(Clone, Copy)]
pub struct Rules {
    /// The factor on all limits.
    pub leniency: f64,
    pub follow: bool,
}

/// What a sensor makes of one row. Levels are z-scores.
#[derive(Clone, Copy, Default)]
pub struct Finding {
    pub votes: [f64; DETECTORS],
    /// The strongest vote that the reference's normal would have given.
    pub frozen: f32,
    /// See [`Sensor::shift`].
    pub shift: f32,
    /// The distance from normal and its averages, and the level's from the reference.
    pub distance: f32,
    pub fast: f32,
    pub slow: f32,
    pub moved: f32,
    pub expected: f32,
    pub widening: f32,
}

pub fn strongest(votes: &[f64]) -> f64 {
    votes.iter().fold(0.0, |a, &b| if b > a { b } else { a })
}

/// What the `sensor` makes of each row, as it moves past them.
#[multiversion(targets("x86_64+avx2"))]
pub fn judge_rows(
    sensor: &mut Sensor,
    readings: &[f64],
    values: &[f64],
    rules: Rules,
) -> Vec<Finding> {
    let mut findings = vec![Finding { widening: 1.0, ..Finding::default() }; readings.len()];
    for ((&reading, &value), found) in readings.iter().zip(values).zip(&mut findings) {
        sensor.judge(reading, value, rules, found);
    }
    findings
}

impl Sensor {
    pub fn new(channel: Channel) -> Sensor {
        Sensor { channel, state: State::default(), normal: Normal::default() }
    }

    /// Forgets the last rows, but not what is normal.
    pub fn restart(&mut self) {
        self.state = State { missing: self.state.missing, ..State::default() };
        (self.normal.fast, self.normal.slow) = (0.0, 0.0);
    }

    /// Judges a `reading`, whose `value` is what its cycle or its wrapping leaves, and moves past it.
    #[inline(always)]
    fn judge(&mut self, reading: f64, value: f64, rules: Rules, found: &mut Finding) {
        let Sensor { channel, state, normal } = self;
        found.votes[STUCK] = channel.stuck_vote(state, reading);
        if !is_usable(value) {
            (state.known, found.expected) = (0.0, normal.level as f32);
            found.votes[SPIKE] = if value.is_nan() { 0.0 } else { OBVIOUS };
        } else if channel.spread == 0.0 {
            found.votes[SPIKE] = channel.novelty_vote(state, value);
        } else {
            let z = channel.z_score(value);
            self.judge_level(z, rules, found);
        }
        let Sensor { channel, state, normal } = self;
        let moved = normal.level.abs() >= rules.leniency * channel.slow_limit
            || (channel.slow_limit > channel.shift_limit()
                && state.slow.abs() >= channel.shift_limit())
            || normal.louder > channel.noise_slow_limit / 2.0;
        if rules.follow && moved {
            found.shift = self.shift() as f32;
        }
    }

    /// What the reference finds normal stays normal, so the level's votes are the lesser of those by
    /// the reference and by the present normal.
    #[inline(always)]
    fn judge_level(&mut self, z: f64, rules: Rules, found: &mut Finding) {
        let Sensor { channel, state, normal } = self;
        let (loudness, votes) = (normal.loudness(), &mut found.votes);
        let (predicted, innovation) = channel.observe(state, z, loudness);
        let (spiked, from_home) = (state.spiked > 0.0, z - normal.home(z));
        [state.fast, state.slow] = channel.averaged([state.fast, state.slow], from_home, spiked);
        let frozen = channel.level_votes(
            from_home,
            [state.fast, state.slow],
            [1.0 + normal.accepted_wider; 2],
        );
        let (mut followed, mut widening) = (frozen, 1.0 + normal.accepted_wider);
        let (mut distance, mut averages) = (from_home, [state.fast, state.slow]);
        if rules.follow {
            let own = z - normal.level;
            [normal.fast, normal.slow] = channel.averaged([normal.fast, normal.slow], own, spiked);
            if strongest(&frozen) > WELL_WITHIN * rules.leniency
                || (normal.level - z + from_home).abs() > MOVED
            {
                let factors = normal.factors(channel);
                (followed, widening) =
                    (channel.level_votes(own, [normal.fast, normal.slow], factors), factors[0]);
                if strongest(&followed) < strongest(&frozen) {
                    (distance, averages) = (own, [normal.fast, normal.slow]);
                }
            }
        }
        let before_step = state.before_step;
        let step = channel.step_vote(
            state,
            z,
            from_home.abs().smaller(distance.abs() / widening),
            loudness,
        );
        let level = frozen[0].smaller(followed[0]);
        (votes[LEVEL], votes[DRIFT]) = (level.larger(step), frozen[1].smaller(followed[1]));
        votes[SPIKE] = innovation.abs() * channel.spike_limit.recip();
        votes[NOISE] = channel.noise_vote(state, innovation, level);
        found.expected = if spiked && level < 1.0 {
            predicted
        } else if step > level {
            before_step
        } else {
            z - distance
        } as f32;
        [found.distance, found.fast, found.slow, found.widening] =
            [distance, averages[0], averages[1], widening].map(|own| own as f32);
        if channel.is_back(state, distance, averages[0]) {
            [normal.fast, normal.slow] = channel.calmed([normal.fast, normal.slow]);
            if (from_home - distance).abs() < channel.slow_limit {
                [state.fast, state.slow] = channel.calmed([state.fast, state.slow]);
            }
        }
        if rules.follow {
            found.frozen = strongest(&frozen) as f32;
            found.moved = (from_home - distance + averages[1]) as f32;
            let returned = strongest(&followed) > 1.0 && strongest(&frozen) < 0.5;
            normal.follow(channel, [z, innovation * loudness], returned, votes, rules.leniency);
        }
    }

    /// How far the present normal is from the reference's, over its limit. It ends as soon as the readings are back, however slowly the normal follows them.
    #[inline(always)]
    pub fn shift(&self) -> f64 {
        let Sensor { channel, state, normal } = self;
        if channel.spread == 0.0 {
            return if channel.low <= channel.high { OBVIOUS * state.spiked } else { 0.0 };
        }
        let level = (normal.level - normal.home(normal.level)).abs()
            / (channel.slow_limit * (1.0 + normal.accepted_wider));
        let away = state.slow.abs() > 0.5 * channel.slow_limit;
        let louder = normal
            .louder
            .smaller((1.0 + normal.louder) * 2.0 * state.noise_slow / channel.noise_mean - 1.0);
        let noise =
            ((1.0 + louder) / (1.0 + normal.accepted_louder) - 1.0) / channel.noise_slow_limit;
        let is_loose = channel.slow_limit > channel.shift_limit();
        let far = f64::from(is_loose) * state.slow.abs()
            / (channel.shift_limit() * (1.0 + normal.accepted_wider));
        noise.larger(if away { level } else { 0.0 }).larger(far)
    }

    /// Learns that the `readings` and their `values`, which it has just judged, are normal.
    pub fn accept(&mut self, readings: &[f64], values: &[f64]) {
        let Sensor { channel, state, normal } = self;
        channel.gap_limit = channel.gap_limit.larger(2.0 * longest_gap(readings));
        if readings.iter().all(|reading| reading.is_nan()) && state.missing > channel.gap_limit {
            channel.gap_limit = 2.0 * state.missing;
        }
        let z: Vec<f64> = values
            .iter()
            .filter(|&&value| is_usable(value))
            .map(|&value| channel.z_score(value))
            .collect();
        if z.is_empty() {
            return;
        }
        let longest = runs(readings).into_iter().max_by_key(|run| run.len());
        if (channel.spread == 0.0 && state.spiked > 0.0)
            || (channel.spread > 0.0 && state.run > channel.run_limit)
        {
            channel.resting = state.last;
        } else if let Some(run) = longest.filter(|run| run.len() as f64 > channel.run_limit) {
            channel.resting = readings[run.start];
        }
        if channel.spread > 0.0 {
            let mut replay = State::default();
            let square =
                |&z: &f64| channel.observe(&mut replay, z, 1.0).1.powi(2) / channel.noise_mean;
            let squares: Vec<f64> = z.iter().map(square).collect();
            if state.noise_fast < channel.quiet_limit {
                channel.quiet_limit = 0.0;
            }
            normal.accept(channel, &z, &squares);
        }
        self.restart();
    }
}
