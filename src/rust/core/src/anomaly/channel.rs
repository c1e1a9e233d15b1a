//! One monitored signal or relation. Each row is compared both with the reference and with the
//! baseline that has followed the plant since.

use super::baseline::{Baseline, Observation};
use super::chart::{
    CHART_VOTES, Chart, ChartState, DRIFT, LEVEL, NOISE, OBVIOUS, SPIKE, STUCK, Widening,
};
use super::verdicts::Scoring;
use crate::math::simd::Ordered;
use crate::math::usable::is_usable;
use crate::signal::runs::{gap_lengths, runs};
use crate::signal::stuck::TIMES_LONGEST;
use multiversion::multiversion;

/// The baseline's votes are not computed while those by the reference are below the first, and the
/// two levels are within the second of each other.
const WELL_WITHIN: f64 = 0.75;
const SAME_LEVEL: f64 = 0.4;
/// Below this vote by the reference, a signal is back at the reference's level.
const BACK_AT_REFERENCE: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Channel {
    pub chart: Chart,
    pub state: ChartState,
    pub baseline: Baseline,
}

/// A channel's statistics for one row. Levels are z-scores.
#[derive(Clone, Copy, Default)]
pub struct Assessment {
    pub votes: [f64; CHART_VOTES],
    /// The strongest vote on the level if the baseline had stayed at the reference.
    pub reference_vote: f32,
    /// See [`Channel::shift`].
    pub shift: f32,
    /// The distance from normal, and its two averages.
    pub distance: f32,
    pub fast: f32,
    pub slow: f32,
    /// The distance of the recent level from the reference's.
    pub level_change: f32,
    pub expected: f32,
    /// The factor on the limit for one value.
    pub widening: f32,
}

/// The readings of a channel, and their values without a cycle or the wrapping of an angle.
pub type Input<'a> = (&'a [f64], &'a [f64]);

/// Assesses each row in turn, and moves the `channels` past it. Each row of a channel has to wait
/// for the one before, so the processor is kept busy by taking a few channels side by side.
#[multiversion(targets("x86_64+avx2"))]
pub fn assess_rows(
    channels: &mut [Channel],
    inputs: &[Input],
    scoring: Scoring,
) -> Vec<Vec<Assessment>> {
    let count = inputs.first().map_or(0, |input| input.0.len());
    let mut assessed: Vec<Vec<Assessment>> =
        inputs.iter().map(|_| Vec::with_capacity(count)).collect();
    for i in 0..count {
        for ((channel, (readings, values)), rows) in
            channels.iter_mut().zip(inputs).zip(&mut assessed)
        {
            let mut row = Assessment { widening: 1.0, ..Assessment::default() };
            channel.assess(readings[i], values[i], scoring, &mut row);
            rows.push(row);
        }
    }
    assessed
}

impl Channel {
    pub fn new(chart: Chart) -> Channel {
        Channel { chart, state: ChartState::default(), baseline: Baseline::default() }
    }

    /// Forgets the last rows, but not what is normal.
    pub fn restart(&mut self) {
        self.state = ChartState { gap_length: self.state.gap_length, ..ChartState::default() };
        (self.baseline.fast, self.baseline.slow) = (0.0, 0.0);
    }

    /// `value` is the `reading` without its cycle, or unwrapped if it is an angle.
    #[inline(always)]
    fn assess(&mut self, reading: f64, value: f64, scoring: Scoring, row: &mut Assessment) {
        let Channel { chart, state, baseline } = self;
        row.votes[STUCK] = chart.stuck_vote(state, reading);
        if !is_usable(value) {
            state.known_lags = 0;
            row.expected = baseline.level as f32;
            row.votes[SPIKE] = if value.is_nan() { 0.0 } else { OBVIOUS };
        } else if chart.is_discrete() {
            row.votes[SPIKE] = chart.novelty_vote(state, value);
        } else {
            let z = chart.z_score(value);
            self.assess_z_score(z, scoring, row);
        }
        if scoring.follow && self.may_have_shifted(scoring.limit_factor) {
            row.shift = self.shift() as f32;
        }
    }

    /// What is normal by the reference stays normal, so each vote on the level is the lesser of
    /// those by the reference and by the baseline.
    #[inline(always)]
    fn assess_z_score(&mut self, z: f64, scoring: Scoring, row: &mut Assessment) {
        let Channel { chart, state, baseline } = self;
        let (approved_level, noise_factor) = (baseline.approved_level(z), baseline.noise_factor());
        if !state.started {
            // Otherwise a fresh start at an accepted level would look like a step.
            state.bias = chart.bias_at(approved_level);
        }
        let (predicted, innovation) = chart.observe(state, z, noise_factor);
        let spiked = state.spiked;

        let from_reference = z - approved_level;
        state.set_averages(chart.averaged(state.averages(), from_reference, spiked));
        let approved = baseline.approved_widening();
        let mut widening = Widening { value: approved, slow: approved };
        let by_reference = chart.level_votes(from_reference, state.averages(), widening);

        // `distance` and `averages` are from whichever of the two levels suits the row better.
        let (mut distance, mut averages) = (from_reference, state.averages());
        let mut by_baseline = by_reference;
        if scoring.follow {
            let from_baseline = z - baseline.level;
            baseline.set_averages(chart.averaged(baseline.averages(), from_baseline, spiked));
            if by_reference.strongest() > WELL_WITHIN * scoring.limit_factor
                || (baseline.level - z + from_reference).abs() > SAME_LEVEL
            {
                widening = baseline.widening(chart);
                by_baseline = chart.level_votes(from_baseline, baseline.averages(), widening);
                if by_baseline.strongest() < by_reference.strongest() {
                    (distance, averages) = (from_baseline, baseline.averages());
                }
            }
        }

        let least_distance = from_reference.abs().smaller(distance.abs() / widening.value);
        let step_vote = chart.step_vote(state, z, least_distance, noise_factor);
        let level_vote = by_reference.level.smaller(by_baseline.level);
        row.votes[LEVEL] = level_vote.larger(step_vote);
        row.votes[DRIFT] = by_reference.drift.smaller(by_baseline.drift);
        row.votes[SPIKE] = innovation.abs() * chart.spike_limit.recip();
        row.votes[NOISE] = chart.noise_vote(state, innovation, level_vote);
        let expected = if spiked && level_vote < 1.0 {
            predicted
        } else if step_vote > level_vote {
            state.before_step
        } else {
            z - distance
        };
        (row.expected, row.widening) = (expected as f32, widening.value as f32);
        (row.distance, row.fast, row.slow) =
            (distance as f32, averages.fast as f32, averages.slow as f32);

        if chart.has_recovered(state, distance, averages.fast) {
            baseline.set_averages(chart.within_half_limits(baseline.averages()));
            if (from_reference - distance).abs() < chart.slow_limit {
                state.set_averages(chart.within_half_limits(state.averages()));
            }
        }
        if scoring.follow {
            row.reference_vote = by_reference.strongest() as f32;
            row.level_change = (from_reference - distance + averages.slow) as f32;
            let has_returned =
                by_baseline.strongest() > 1.0 && by_reference.strongest() < BACK_AT_REFERENCE;
            let observed = Observation { z, innovation: innovation * noise_factor, has_returned };
            baseline.follow(chart, observed, &mut row.votes, scoring.limit_factor);
        }
    }

    /// A quick test that spares most rows the divisions of [`Self::shift`].
    #[inline(always)]
    fn may_have_shifted(&self, limit_factor: f64) -> bool {
        let Channel { chart, state, baseline } = self;
        baseline.level.abs() >= limit_factor * chart.slow_limit
            || (chart.slow_limit > chart.shift_limit() && state.slow.abs() >= chart.shift_limit())
            || baseline.excess_variance > chart.noise_slow_limit / 2.0
    }

    /// How far the baseline is from the reference, over its limit. The shift ends as soon as the
    /// readings are back, however slowly the baseline follows them.
    #[inline(always)]
    pub fn shift(&self) -> f64 {
        let Channel { chart, state, baseline } = self;
        if chart.is_discrete() {
            return if chart.has_known_states() && state.spiked { OBVIOUS } else { 0.0 };
        }
        // The baseline's variance counts for at most twice that of the recent rows.
        let twice_recent =
            (1.0 + baseline.excess_variance) * 2.0 * state.noise_slow / chart.noise_mean;
        let variance = 1.0 + baseline.excess_variance.smaller(twice_recent - 1.0);
        let of_noise =
            (variance / (1.0 + baseline.accepted_variance) - 1.0) / chart.noise_slow_limit;

        let widening = baseline.approved_widening();
        let of_level = if state.slow.abs() > BACK_AT_REFERENCE * chart.slow_limit {
            let distance = baseline.level - baseline.approved_level(baseline.level);
            distance.abs() / (chart.slow_limit * widening)
        } else {
            0.0
        };
        let of_slow_signal = if chart.slow_limit > chart.shift_limit() {
            state.slow.abs() / (chart.shift_limit() * widening)
        } else {
            0.0
        };
        of_noise.larger(of_level).larger(of_slow_signal)
    }

    /// Learns that the `readings` and their `values`, which it has just assessed, are normal.
    pub fn accept(&mut self, readings: &[f64], values: &[f64]) {
        let Channel { chart, state, baseline } = self;
        let longest_gap = gap_lengths(readings).into_iter().max().unwrap_or(0);
        chart.gap_limit = chart.gap_limit.larger(TIMES_LONGEST * longest_gap as f64);
        let open_gap = f64::from(state.gap_length);
        if longest_gap == readings.len() && open_gap > chart.gap_limit {
            chart.gap_limit = TIMES_LONGEST * open_gap;
        }
        let usable = values.iter().filter(|&&value| is_usable(value));
        let z: Vec<f64> = usable.map(|&value| chart.z_score(value)).collect();
        if z.is_empty() {
            return;
        }
        let is_resting_now = if chart.is_discrete() {
            state.spiked
        } else {
            f64::from(state.run_length) > chart.run_limit
        };
        let longest_run = runs(readings).into_iter().max_by_key(|run| run.len());
        if is_resting_now {
            chart.resting = state.last_reading;
        } else if let Some(run) = longest_run.filter(|run| run.len() as f64 > chart.run_limit) {
            chart.resting = readings[run.start];
        }
        if !chart.is_discrete() {
            let mut replay = ChartState::default();
            let squared_innovation = |&z: &f64| {
                let (_, innovation) = chart.observe(&mut replay, z, 1.0);
                innovation.powi(2) / chart.noise_mean
            };
            let squares = z.iter().map(squared_innovation).collect();
            if state.noise_fast < chart.frozen_limit {
                chart.frozen_limit = 0.0;
            }
            baseline.accept(chart, &z, squares);
        }
        self.restart();
    }
}
