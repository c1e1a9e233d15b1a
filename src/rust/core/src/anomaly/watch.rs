//! The watch over one mode of a plant: a sensor for each signal and each relation, and a joint check.

use super::blame::Scene;
use super::calibrate::{RELATION, SIGNAL, calibrate};
use super::channel::{Channel, DETECTORS, LEVEL, SPIKE, STUCK};
use super::flat::{pack, unpack};
use super::joint::{Joint, ORDER, share};
use super::limits::Limits;
use super::relations;
use super::screen::screen;
use super::sensor::{Finding, Rules, Sensor, judge_rows, strongest};
use super::verdicts::Trace;
use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, dot};
use crate::math::usable::is_usable;
use crate::runtime::Control;
use crate::{record, typed};
use rayon::prelude::*;
use std::ops::Range;

/// A channel's own detectors, and the relations.
pub const VOTES: usize = DETECTORS + 1;
/// A residual with a smaller spread than this is only rounding.
const EXACT: f64 = 1e-5;

pub struct Watch {
    /// The signals, then the relations.
    sensors: Vec<Sensor>,
    /// The signal that each relation explains.
    explained: Vec<usize>,
    /// A column for each relation.
    weights: Matrix<'static>,
    /// Whether a broken relation is blamed by `blame.rs`, and not on the signal that it explains.
    reconstructs: bool,
    joint: Option<Joint>,
}

typed! {
    pub struct SavedWatch<'a> {
        channels: Matrix<'a>,
        states: Matrix<'a>,
        normals: Matrix<'a>,
        explained: Vec<usize>,
        weights: Matrix<'a>,
        reconstructs: bool,
        joint: Option<SavedJoint<'a>>,
    }

    struct SavedJoint<'a> { weights: Matrix<'a>, history: Matrix<'a>, gauge: Matrix<'a> }
}

/// Consecutive rows as they were read, and their values without cycles and wrapping.
pub struct Rows<'a> {
    pub readings: Matrix<'a>,
    pub values: Matrix<'a>,
}

impl Rows<'_> {
    pub fn part(&self, rows: Range<usize>) -> Rows<'_> {
        Rows { readings: self.readings.stretch(rows.clone()), values: self.values.stretch(rows) }
    }
}

/// All that was found in some rows.
pub struct Findings {
    by_sensor: Vec<Vec<Finding>>,
    joint_votes: Vec<f64>,
    joint_residuals: Matrix<'static>,
}

/// One row's strongest vote of each kind, over the leniency.
pub struct Ballot {
    pub votes: [f64; VOTES],
    pub blamed: Option<usize>,
    /// The signal whose normal has moved too far, and one that the reference's normal would alarm.
    pub shifted: Option<usize>,
    pub hidden: Option<usize>,
}

/// The largest of some votes, and the sensor that cast it.
#[derive(Clone, Copy, Default)]
struct Leader(f64, Option<usize>);

impl Leader {
    #[inline]
    fn offer(&mut self, vote: f64, sensor: usize) {
        if vote > self.0 {
            *self = Leader(vote, Some(sensor));
        }
    }
}

fn z_scores(x: &Matrix, sensors: &[Sensor]) -> Matrix<'static> {
    let mut z = x.map(|value| if is_usable(value) { value } else { f64::NAN });
    for (j, Sensor { channel, .. }) in sensors[..x.cols()].iter().enumerate() {
        z.col_mut(j)
            .iter_mut()
            .for_each(|own| *own = if channel.spread == 0.0 { 0.0 } else { channel.z_score(*own) });
    }
    z
}

impl Watch {
    /// `trusted` rows are known to be normal, and the limits are then for other rows. Otherwise the
    /// rows are screened first, and the limits are for those same rows.
    pub fn fit(rows: &Rows, trusted: bool, control: &Control) -> Result<Watch> {
        let (n, p) = (rows.values.rows(), rows.values.cols());
        let limits = Limits::new(p, trusted);
        let clean = |values: &[f64]| if trusted { values.to_vec() } else { screen(values) };
        control.expect(4 * p);
        let normal = Matrix::from_columns(n, &control.map(p, |j| clean(rows.values.col(j)))?);
        let mut sensors = control.map(p, |j| {
            Sensor::new(calibrate(normal.col(j), rows.readings.col(j), limits, SIGNAL))
        })?;
        let z = z_scores(&normal, &sensors);
        let (explained, weights): (Vec<usize>, Vec<Vec<f64>>) =
            relations::fit(&z, control)?.into_iter().unzip();
        sensors.extend(control.map(weights.len(), |k| {
            let channel =
                calibrate(&clean(&relations::residuals(&z, &weights[k])), &[], limits, RELATION);
            // An exact relation, such as a total, leaves only rounding to learn from.
            Sensor::new(if channel.spread < EXACT {
                Channel::within(100.0 * EXACT)
            } else {
                channel
            })
        })?);
        let weights = Matrix::from_columns(p, &weights);
        let lively = Matrix::from_fn(n, p, |i, j| sensors[j].channel.minds_steps * z.at(i, j));
        Ok(Watch {
            sensors,
            explained,
            weights,
            reconstructs: true,
            joint: Joint::fit(&lively, control)?,
        })
    }

    fn signals(&self) -> usize {
        self.weights.rows()
    }

    /// After missing rows. After `long`, nothing of the last rows counts.
    pub fn skip(&mut self, long: bool) {
        for sensor in &mut self.sensors {
            if long { sensor.restart() } else { sensor.state.known = 0.0 }
        }
        if let Some(joint) = &mut self.joint {
            joint.history = Matrix::missing(ORDER, joint.history.cols());
        }
    }

    /// Calls `visit` with each sensor, its readings and its values.
    fn each_sensor<T: Send>(
        &mut self,
        rows: &Rows,
        visit: impl Fn(&mut Sensor, &[f64], &[f64]) -> T + Sync,
    ) -> Vec<T> {
        let (z, weights) = (z_scores(&rows.values, &self.sensors), &self.weights);
        let one = |(c, sensor): (usize, &mut Sensor)| match c.checked_sub(z.cols()) {
            None => visit(sensor, rows.readings.col(c), rows.values.col(c)),
            Some(k) => {
                let residuals = relations::residuals(&z, weights.col(k));
                visit(sensor, &residuals, &residuals)
            }
        };
        self.sensors.par_iter_mut().enumerate().with_min_len(share(z.rows())).map(one).collect()
    }

    /// Judges rows that follow those seen so far, and moves past them.
    pub fn advance(&mut self, rows: &Rows, rules: Rules) -> Findings {
        let (n, p) = (rows.values.rows(), self.signals());
        let by_sensor: Vec<Vec<Finding>> = self.each_sensor(rows, |sensor, readings, values| {
            judge_rows(sensor, readings, values, rules)
        });
        let (mut joint_votes, mut joint_residuals) = (vec![0.0; n], Matrix::missing(0, p));
        if let Some(joint) = &mut self.joint {
            // Levels and lone spikes are for the channels to find.
            let distance = |i: usize, j: usize| {
                let (channel, found) = (&self.sensors[j].channel, &by_sensor[j][i]);
                let known = is_usable(rows.values.at(i, j)) && found.votes[SPIKE] < rules.leniency;
                if known {
                    channel.minds_steps * f64::from(found.distance - found.slow)
                } else {
                    f64::NAN
                }
            };
            let column = |j: usize| (0..n).map(|i| distance(i, j)).collect();
            joint_residuals = joint
                .residuals((0..p).into_par_iter().with_min_len(share(n)).map(column).collect());
            for column in joint_residuals.columns() {
                joint_votes.iter_mut().zip(column).for_each(|(sum, own)| *sum += own * own);
            }
            joint_votes
                .iter_mut()
                .for_each(|own| *own = joint.gauge.vote(*own, rules.leniency, rules.follow));
        }
        Findings { by_sensor, joint_votes, joint_residuals }
    }

    /// Learns that the `rows`, which it has just judged, are normal.
    pub fn accept(&mut self, rows: &Rows) {
        self.each_sensor(rows, Sensor::accept);
        let z = z_scores(&rows.values, &self.sensors);
        if let Some(joint) = &mut self.joint {
            let distance = |i: usize, j: usize| {
                self.sensors[j].channel.minds_steps
                    * (z.at(i, j) - self.sensors[j].normal.home(z.at(i, j)))
            };
            let columns = (0..z.cols()).map(|j| (0..z.rows()).map(|i| distance(i, j)).collect());
            let residuals = joint.residuals(columns.collect()).transposed();
            let squares: Vec<f64> =
                residuals.columns().skip(ORDER).map(|row| dot(row, row)).collect();
            joint.gauge.accept(&squares);
        }
    }

    fn scene<'a>(&'a self, found: &'a Findings, row: usize) -> Scene<'a> {
        Scene { sensors: &self.sensors, found: &found.by_sensor, row, weights: &self.weights }
    }

    pub fn ballot(&self, found: &Findings, row: usize, leniency: f64) -> Ballot {
        let (p, scene, mut votes) = (self.signals(), self.scene(found, row), [0.0; VOTES]);
        let [mut own, mut related, mut shift, mut frozen] = [Leader::default(); 4];
        for (c, finding) in found.by_sensor.iter().map(|rows| &rows[row]).enumerate() {
            if c < p {
                (0..DETECTORS).for_each(|k| votes[k] = strongest(&[votes[k], finding.votes[k]]));
                own.offer(strongest(&finding.votes), c);
            } else {
                related.offer(strongest(&finding.votes[..STUCK]), c - p);
            }
            shift.offer(finding.shift.into(), c);
            frozen.offer(finding.frozen.into(), c);
        }
        let joint = found.joint_votes[row];
        votes[DETECTORS] = related.0.max(joint);
        // A faulty sensor upsets its partners' relations too, so one that is itself out is blamed.
        let blamed = match &self.joint {
            _ if own.0 > leniency || own.0 >= votes[DETECTORS] => own.1,
            Some(check) if joint > related.0.max(leniency) => {
                Some(argmax(&check.contributions(&found.joint_residuals.row(row))).0)
            }
            _ if self.reconstructs && related.0 > leniency => {
                related.1.and_then(|k| scene.at_fault(k))
            }
            _ => related.1.map(|k| self.explained[k]).or(own.1),
        };
        let [shifted, hidden] = [shift, frozen].map(|Leader(vote, sensor)| {
            sensor
                .filter(|_| vote > leniency)
                .and_then(|c| c.checked_sub(p).map_or(Some(c), |k| scene.moved(k)))
        });
        Ballot { votes: votes.map(|vote| vote / leniency), blamed, shifted, hidden }
    }

    /// Writes what was `found` of the `row` among these `rows` into the row `to` of the `trace`.
    pub fn trace(
        &self,
        rows: &Rows,
        found: &Findings,
        [row, to]: [usize; 2],
        leniency: f64,
        trace: &mut Trace,
    ) {
        let ballot = self.ballot(found, row, leniency);
        for (j, Sensor { channel, .. }) in self.sensors[..self.signals()].iter().enumerate() {
            let (finding, reading, value) =
                (&found.by_sensor[j][row], rows.readings.at(row, j), rows.values.at(row, j));
            let in_units = |z: f64| match () {
                () if channel.spread == 0.0 => {
                    Some(reading).filter(|&own| own == channel.high).unwrap_or(channel.low)
                }
                () if is_usable(value) => channel.centre + z * channel.spread + (reading - value),
                () => channel.centre + z * channel.spread,
            };
            let (mut kind, mut vote) = argmax(&finding.votes);
            let (z, mut expected) = (channel.z_score(value), f64::from(finding.expected));
            if !is_usable(reading) {
                kind = VOTES;
            } else if ballot.blamed == Some(j)
                && vote <= leniency
                && ballot.votes[DETECTORS] * leniency > vote
            {
                (kind, vote) = (DETECTORS, ballot.votes[DETECTORS] * leniency);
                expected = z - self.scene(found, row).fault_size(j);
            } else if kind != STUCK
                && finding.votes[LEVEL] > leniency
                && finding.votes[SPIKE] < leniency
            {
                kind = LEVEL;
            }
            trace.usual.col_mut(j)[to] =
                in_units(if is_usable(value) { z - f64::from(finding.distance) } else { expected });
            trace.reach.col_mut(j)[to] =
                leniency * channel.spread * channel.value_limit * f64::from(finding.widening);
            trace.expected.col_mut(j)[to] = in_units(expected);
            (trace.evidence.col_mut(j)[to], trace.kind.col_mut(j)[to]) =
                (vote / leniency, kind as f64 + 1.0);
        }
    }

    /// In the signals' own units.
    pub fn describe(&self) -> Owned {
        let each = |part: fn(&Sensor) -> f64| {
            self.sensors[..self.signals()].iter().map(part).collect::<Vec<_>>()
        };
        record!(
            "reference" => each(|own| if own.channel.spread > 0.0 { own.channel.centre } else { own.channel.low }),
            "moved" => each(|own| own.channel.spread * own.normal.level),
            "reach" => each(|own| own.channel.spread * own.channel.value_limit * own.normal.factors(&own.channel)[0]),
            "shift" => each(Sensor::shift),
            "jumps" => each(|own| f64::from(own.channel.spread > 0.0) - own.channel.minds_steps),
            "related" => positions(&self.explained),
        )
    }

    pub fn into_record(self) -> Owned {
        let joint = self.joint.map(|own| record!("weights" => own.weights, "history" => own.history, "gauge" => pack([&own.gauge])));
        record!(
            "channels" => pack(self.sensors.iter().map(|own| &own.channel)),
            "states" => pack(self.sensors.iter().map(|own| &own.state)),
            "normals" => pack(self.sensors.iter().map(|own| &own.normal)),
            "explained" => positions(&self.explained),
            "weights" => self.weights,
            "reconstructs" => self.reconstructs,
        )
        .with_some("joint", joint)
    }

    pub fn load(saved: &SavedWatch, signals: usize) -> Result<Watch> {
        let SavedWatch { explained, reconstructs, .. } = saved;
        let owned = |matrix: &Matrix, size: [usize; 2]| {
            intact([matrix.rows(), matrix.cols()] == size, "core").map(|()| matrix.map(|own| own))
        };
        intact(explained.iter().all(|&j| j < signals), "core")?;
        let count = signals + explained.len();
        let parts = unpack(&saved.channels, count)?
            .into_iter()
            .zip(unpack(&saved.states, count)?)
            .zip(unpack(&saved.normals, count)?);
        let joint = |own: &SavedJoint| {
            Ok(Joint {
                weights: owned(&own.weights, [(ORDER + 1) * signals, signals])?,
                history: owned(&own.history, [ORDER, signals])?,
                gauge: unpack(&own.gauge, 1)?[0],
            })
        };
        Ok(Watch {
            sensors: parts
                .map(|((channel, state), normal)| Sensor { channel, state, normal })
                .collect(),
            weights: owned(&saved.weights, [signals, explained.len()])?,
            joint: saved.joint.as_ref().map(joint).transpose()?,
            explained: explained.clone(),
            reconstructs: *reconstructs,
        })
    }
}
