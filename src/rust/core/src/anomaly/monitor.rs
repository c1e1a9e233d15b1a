//! Monitors one mode of a plant, with a channel for each signal and each relation and a joint
//! check.

use super::baseline::Baseline;
use super::blame::Reconstruction;
use super::calibrate::{RELATION, SIGNAL, calibrate};
use super::channel::{Assessment, Channel, Input, assess_rows};
use super::chart::{CHART_VOTES, Chart, ChartState, LEVEL, SPIKE, STUCK, strongest};
use super::joint::{Joint, ORDER, SavedJoint, columns_per_thread};
use super::limits::Limits;
use super::reference::Rows;
use super::relations;
use super::screen::screen;
use super::verdicts::{Scoring, Trace};
use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, dot};
use crate::math::usable::is_usable;
use crate::runtime::Control;
use crate::signal::state::State;
use crate::{record, typed};
use rayon::prelude::*;
use std::ops::Range;

/// A row's votes are those of a chart, and then one for all relations.
pub const VOTES: usize = CHART_VOTES + 1;
const RELATION_VOTE: usize = CHART_VOTES;
/// In a trace, the kind of fault that follows those of the votes: a sensor without a reading.
const DEAD: usize = VOTES;
const CHANNELS_TOGETHER: usize = 4;
/// A residual with a smaller spread than this is only rounding, as that of a total is. It is then
/// just asked to stay within the second.
const EXACT_SPREAD: f64 = 1e-5;
const EXACT_LIMIT: f64 = 100.0 * EXACT_SPREAD;

#[derive(Clone)]
pub struct Monitor {
    /// Those of the signals, and then those of the relations.
    channels: Vec<Channel>,
    /// The signal that each relation explains.
    explained: Vec<usize>,
    /// A row for each signal, and a column for each relation.
    weights: Matrix<'static>,
    /// Whether a broken relation is blamed by reconstruction, and not on the signal that it
    /// explains.
    reconstructs: bool,
    joint: Option<Joint>,
}

typed! {
    /// The names of the rows in each kind of matrix that a detector saves its state in.
    pub struct RowNames<'a> {
        charts: &'a [String],
        states: &'a [String],
        baselines: &'a [String],
        joint_chart: &'a [String],
        pub angles: &'a [String],
        pub cycles: &'a [String],
        pub position: &'a [String],
    }

    pub struct SavedMonitor<'a> {
        charts: Matrix<'a>,
        states: Matrix<'a>,
        baselines: Matrix<'a>,
        explained: Vec<usize>,
        weights: Matrix<'a>,
        reconstructs: bool,
        joint: Option<SavedJoint<'a>>,
    }
}

/// All statistics of some consecutive rows.
pub struct Assessments {
    by_channel: Vec<Vec<Assessment>>,
    joint_votes: Vec<f64>,
    joint_residuals: Matrix<'static>,
}

/// One row's strongest vote of each kind, and the signals that are named for it.
pub struct RowVotes {
    pub votes: [f64; VOTES],
    pub blamed: Option<usize>,
    /// The signal whose baseline has moved too far from the reference.
    pub shifted: Option<usize>,
    /// The signal that would raise an alarm if its baseline had not followed it.
    pub masked: Option<usize>,
}

/// The largest vote so far, and the position of what cast it.
#[derive(Clone, Copy, Default)]
struct Largest {
    vote: f64,
    position: usize,
}

impl Largest {
    #[inline(always)]
    fn offer(&mut self, vote: f64, position: usize) {
        // Which vote is larger is a matter of chance, so a branch here would often be mispredicted.
        self.position ^= usize::from(vote > self.vote).wrapping_neg() & (self.position ^ position);
        self.vote = strongest(&[self.vote, vote]);
    }

    fn voter(self) -> Option<usize> {
        (self.vote > 0.0).then_some(self.position)
    }
}

/// What all channels say of one row.
#[derive(Clone, Copy, Default)]
struct Tally {
    votes: [f64; VOTES],
    signal: Largest,
    relation: Largest,
    shift: Largest,
    by_reference: Largest,
}

/// A discrete signal has z-scores of 0.
fn z_scores(x: &Matrix, channels: &[Channel]) -> Matrix<'static> {
    let mut z = x.map(|value| if is_usable(value) { value } else { f64::NAN });
    for (j, Channel { chart, .. }) in channels[..x.cols()].iter().enumerate() {
        if chart.is_discrete() {
            z.col_mut(j).fill(0.0);
        } else {
            z.col_mut(j).iter_mut().for_each(|value| *value = chart.z_score(*value));
        }
    }
    z
}

/// A `distance` as the joint check takes it. A signal that steps in normal operation counts as 0
/// there, and a missing value stays missing.
fn for_joint_check(chart: &Chart, distance: f64) -> f64 {
    f64::from(chart.flags_steps) * distance
}

impl Monitor {
    /// `trusted` rows are known to be normal, and the limits are then for other rows. Otherwise the
    /// rows are screened first, and the limits are for those same rows.
    pub fn fit(rows: &Rows, trusted: bool, control: &Control) -> Result<Monitor> {
        let (n, p) = (rows.values.rows(), rows.values.cols());
        let limits = Limits::new(p, trusted);
        let clean = |values: &[f64]| if trusted { values.to_vec() } else { screen(values) };
        control.expect(4 * p);
        let normal = Matrix::from_columns(n, &control.map(p, |j| clean(rows.values.col(j)))?);
        let mut channels = control.map(p, |j| {
            Channel::new(calibrate(normal.col(j), rows.readings.col(j), limits, SIGNAL))
        })?;
        let z = z_scores(&normal, &channels);
        let (explained, weights): (Vec<usize>, Vec<Vec<f64>>) =
            relations::fit(&z, control)?.into_iter().unzip();
        channels.extend(control.map(weights.len(), |k| {
            let residuals = clean(&relations::residuals(&z, &weights[k]));
            let chart = calibrate(&residuals, &[], limits, RELATION);
            let is_exact = chart.spread < EXACT_SPREAD;
            Channel::new(if is_exact { Chart::within(EXACT_LIMIT) } else { chart })
        })?);
        let joint_z = Matrix::from_fn(n, p, |i, j| for_joint_check(&channels[j].chart, z.at(i, j)));
        let (weights, joint) = (Matrix::from_columns(p, &weights), Joint::fit(&joint_z, control)?);
        Ok(Monitor { channels, explained, weights, reconstructs: true, joint })
    }

    fn signals(&self) -> usize {
        self.weights.rows()
    }

    /// After a few missing rows, the last values no longer predict the next.
    pub fn forget_lags(&mut self) {
        self.channels.iter_mut().for_each(|channel| channel.state.known_lags = 0);
        if let Some(joint) = &mut self.joint {
            joint.forget_lags();
        }
    }

    /// After a long gap, only the repeats of a reading still count. So rows that come more slowly
    /// than those of the reference hide no stuck sensor.
    pub fn restart_after_gap(&mut self) {
        for channel in &mut self.channels {
            let ChartState { last_reading, run_length, .. } = channel.state;
            channel.restart();
            channel.state = ChartState { last_reading, run_length, ..channel.state };
        }
        self.forget_lags();
    }

    /// After a change of mode, nothing of the last rows counts.
    pub fn restart(&mut self) {
        self.channels.iter_mut().for_each(Channel::restart);
        self.forget_lags();
    }

    /// Calls `visit` with a few channels at a time, and with their inputs.
    fn each_channel<T: Send>(
        &mut self,
        rows: &Rows,
        visit: impl Fn(&mut [Channel], &[Input]) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let (z, weights) = (z_scores(&rows.values, &self.channels), &self.weights);
        let visit_group = |(group, channels): (usize, &mut [Channel])| {
            let numbers = (group * CHANNELS_TOGETHER..).take(channels.len());
            let residuals_of =
                |c: usize| Some(relations::residuals(&z, weights.col(c.checked_sub(z.cols())?)));
            let residuals: Vec<Option<Vec<f64>>> = numbers.clone().map(residuals_of).collect();
            let inputs: Vec<Input> = (numbers.zip(&residuals))
                .map(|(c, residuals)| match residuals {
                    Some(residuals) => (&residuals[..], &residuals[..]),
                    None => (rows.readings.col(c), rows.values.col(c)),
                })
                .collect();
            visit(channels, &inputs)
        };
        let groups = self.channels.par_chunks_mut(CHANNELS_TOGETHER).enumerate();
        let least_groups = columns_per_thread(z.rows()).div_ceil(CHANNELS_TOGETHER);
        groups.with_min_len(least_groups).flat_map_iter(visit_group).collect()
    }

    /// Assesses rows that follow those seen so far, and moves past them.
    pub fn advance(&mut self, rows: &Rows, scoring: Scoring) -> Assessments {
        let (n, p) = (rows.values.rows(), self.signals());
        let by_channel =
            self.each_channel(rows, |channels, inputs| assess_rows(channels, inputs, scoring));
        let Some(joint) = &mut self.joint else {
            let (joint_votes, joint_residuals) = (vec![0.0; n], Matrix::missing(0, p));
            return Assessments { by_channel, joint_votes, joint_residuals };
        };
        // Levels and lone spikes are for the channels to find, so they are taken out here.
        let distance = |i: usize, j: usize| {
            let row = &by_channel[j][i];
            if is_usable(rows.values.at(i, j)) && row.votes[SPIKE] < scoring.limit_factor {
                for_joint_check(&self.channels[j].chart, f64::from(row.distance - row.slow))
            } else {
                f64::NAN
            }
        };
        let column = |j: usize| (0..n).map(|i| distance(i, j)).collect();
        let columns = (0..p).into_par_iter().with_min_len(columns_per_thread(n)).map(column);
        let joint_residuals = joint.residuals(columns.collect());
        let joint_votes = joint.votes(&joint_residuals, scoring);
        Assessments { by_channel, joint_votes, joint_residuals }
    }

    /// Learns that the `rows`, which it has just assessed, are normal.
    pub fn accept(&mut self, rows: &Rows) {
        self.each_channel(rows, |channels, inputs| {
            let accept = |(channel, (readings, values)): (&mut Channel, &Input)| {
                channel.accept(readings, values)
            };
            channels.iter_mut().zip(inputs).map(accept).collect()
        });
        let Some(joint) = &mut self.joint else { return };
        let z = z_scores(&rows.values, &self.channels);
        let distances = |(column, Channel { chart, baseline, .. }): (&[f64], &Channel)| {
            column.iter().map(|&z| for_joint_check(chart, z - baseline.approved_level(z))).collect()
        };
        let columns = z.columns().zip(&self.channels).map(distances).collect();
        let by_row = joint.residuals(columns).transposed();
        joint.accept(&by_row.columns().skip(ORDER).map(|row| dot(row, row)).collect::<Vec<_>>());
    }

    fn reconstruction<'a>(&'a self, assessed: &'a Assessments, row: usize) -> Reconstruction<'a> {
        let (channels, weights) = (&self.channels, &self.weights);
        Reconstruction { channels, weights, assessments: &assessed.by_channel, row }
    }

    /// The votes on some consecutive `rows`. They are gathered channel by channel, which is the
    /// order in which the assessments lie in memory.
    pub fn row_votes(
        &self,
        assessed: &Assessments,
        rows: Range<usize>,
        limit_factor: f64,
    ) -> Vec<RowVotes> {
        let (p, mut tallies) = (self.signals(), vec![Tally::default(); rows.len()]);
        for (c, assessments) in assessed.by_channel.iter().enumerate() {
            for (tally, assessment) in tallies.iter_mut().zip(&assessments[rows.clone()]) {
                if c < p {
                    for (largest, &vote) in tally.votes.iter_mut().zip(&assessment.votes) {
                        *largest = strongest(&[*largest, vote]);
                    }
                    tally.signal.offer(strongest(&assessment.votes), c);
                } else {
                    tally.relation.offer(strongest(&assessment.votes[..STUCK]), c - p);
                }
                tally.shift.offer(assessment.shift.into(), c);
                tally.by_reference.offer(assessment.reference_vote.into(), c);
            }
        }
        tallies
            .into_iter()
            .zip(rows)
            .map(|(tally, row)| self.conclude(tally, assessed, row, limit_factor))
            .collect()
    }

    fn conclude(
        &self,
        tally: Tally,
        assessed: &Assessments,
        row: usize,
        limit_factor: f64,
    ) -> RowVotes {
        let (p, Tally { mut votes, signal, relation, shift, by_reference }) =
            (self.signals(), tally);
        let joint_vote = assessed.joint_votes[row];
        votes[RELATION_VOTE] = relation.vote.max(joint_vote);

        let reconstruction = self.reconstruction(assessed, row);
        let leading_joint =
            self.joint.as_ref().filter(|_| joint_vote > relation.vote.max(limit_factor));
        // A faulty sensor upsets its relations too, so one that is itself out of limits is blamed.
        let blamed = if signal.vote > limit_factor || signal.vote >= votes[RELATION_VOTE] {
            signal.voter()
        } else if let Some(joint) = leading_joint {
            Some(argmax(&joint.contributions(&assessed.joint_residuals.row(row))).0)
        } else if self.reconstructs && relation.vote > limit_factor {
            relation.voter().and_then(|k| reconstruction.faulty_signal(k))
        } else {
            relation.voter().map(|k| self.explained[k]).or(signal.voter())
        };
        let signal_beyond_limit = |largest: Largest| {
            let c = largest.voter().filter(|_| largest.vote > limit_factor)?;
            if c < p { Some(c) } else { reconstruction.shifted_signal(c - p) }
        };
        RowVotes {
            votes: votes.map(|vote| vote / limit_factor),
            blamed,
            shifted: signal_beyond_limit(shift),
            masked: signal_beyond_limit(by_reference),
        }
    }

    /// Writes the details of the `assessed` `rows` into the `trace`, from its row `first` on.
    pub fn trace(
        &self,
        rows: &Rows,
        assessed: &Assessments,
        limit_factor: f64,
        trace: &mut Trace,
        first: usize,
    ) {
        let by_row = self.row_votes(assessed, 0..rows.values.rows(), limit_factor);
        for (row, RowVotes { votes, blamed, .. }) in by_row.into_iter().enumerate() {
            let relation_vote = votes[RELATION_VOTE] * limit_factor;
            for (j, Channel { chart, .. }) in self.channels[..self.signals()].iter().enumerate() {
                let assessment = &assessed.by_channel[j][row];
                let (reading, value) = (rows.readings.at(row, j), rows.values.at(row, j));
                let (mut kind, mut vote) = argmax(&assessment.votes);
                let (z, mut expected) = (chart.z_score(value), f64::from(assessment.expected));
                if !is_usable(reading) {
                    kind = DEAD;
                } else if blamed == Some(j) && vote <= limit_factor && relation_vote > vote {
                    (kind, vote) = (RELATION_VOTE, relation_vote);
                    expected = z - self.reconstruction(assessed, row).fault_size(j);
                } else if kind != STUCK
                    && assessment.votes[LEVEL] > limit_factor
                    && assessment.votes[SPIKE] < limit_factor
                {
                    kind = LEVEL;
                }
                let usual =
                    if is_usable(value) { z - f64::from(assessment.distance) } else { expected };
                let at = first + row;
                trace.usual.col_mut(j)[at] = in_units(chart, usual, reading, value);
                trace.half_width.col_mut(j)[at] = limit_factor
                    * chart.spread
                    * chart.value_limit
                    * f64::from(assessment.widening);
                trace.expected.col_mut(j)[at] = in_units(chart, expected, reading, value);
                trace.evidence.col_mut(j)[at] = vote / limit_factor;
                trace.kind.col_mut(j)[at] = kind as f64 + 1.0;
            }
        }
    }

    /// What is normal for each signal, in its own units.
    pub fn describe(&self) -> Owned {
        let signals = || self.channels[..self.signals()].iter();
        let each = |part: fn(&Chart, &Baseline) -> f64| -> Vec<f64> {
            signals().map(|channel| part(&channel.chart, &channel.baseline)).collect()
        };
        let steps = |Channel { chart, .. }: &Channel| !chart.is_discrete() && !chart.flags_steps;
        let reference = |chart: &Chart, _: &Baseline| {
            if chart.is_discrete() { chart.low } else { chart.centre }
        };
        let half_width = |chart: &Chart, baseline: &Baseline| {
            chart.spread * chart.value_limit * baseline.widening(chart).value
        };
        record!(
            "reference" => each(reference),
            "level_change" => each(|chart, baseline| chart.spread * baseline.level),
            "half_width" => each(half_width),
            "shift" => signals().map(Channel::shift).collect::<Vec<_>>(),
            "jumps" => signals().map(steps).collect::<Vec<_>>(),
            "related" => positions(&self.explained),
        )
    }

    pub fn into_record(self) -> Owned {
        let channels = self.channels.iter();
        record!(
            "charts" => Chart::save(channels.clone().map(|channel| &channel.chart)),
            "states" => ChartState::save(channels.clone().map(|channel| &channel.state)),
            "baselines" => Baseline::save(channels.map(|channel| &channel.baseline)),
            "explained" => positions(&self.explained),
            "weights" => self.weights,
            "reconstructs" => self.reconstructs,
        )
        .with_some("joint", self.joint.map(Joint::into_record))
    }

    pub fn load(saved: &SavedMonitor, names: &RowNames, signals: usize) -> Result<Monitor> {
        let SavedMonitor { explained, weights, .. } = saved;
        intact(explained.iter().all(|&j| j < signals), "explained")?;
        intact([weights.rows(), weights.cols()] == [signals, explained.len()], "weights")?;
        let count = signals + explained.len();
        let charts = Chart::load(&saved.charts, names.charts, count)?;
        let states = ChartState::load(&saved.states, names.states, count)?;
        let baselines = Baseline::load(&saved.baselines, names.baselines, count)?;
        let channel =
            |c: usize| Channel { chart: charts[c], state: states[c], baseline: baselines[c] };
        Ok(Monitor {
            channels: (0..count).map(channel).collect(),
            explained: explained.clone(),
            weights: weights.map(|weight| weight),
            reconstructs: saved.reconstructs,
            joint: saved
                .joint
                .as_ref()
                .map(|joint| Joint::load(joint, names.joint_chart, signals))
                .transpose()?,
        })
    }
}

/// A z-score in the signal's units. It gets back what was taken from the row's `reading` to give
/// its `value`, such as a cycle.
fn in_units(chart: &Chart, z: f64, reading: f64, value: f64) -> f64 {
    if chart.is_discrete() {
        if reading == chart.high { chart.high } else { chart.low }
    } else if is_usable(value) {
        chart.centre + z * chart.spread + (reading - value)
    } else {
        chart.centre + z * chart.spread
    }
}
