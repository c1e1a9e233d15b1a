//! The calibrated detector: a channel for each variable and for each relation between them.

use super::calibrate::{RELATION, SIGNAL, calibrate};
use super::channel::{Channel, DETECTORS, STUCK, State};
use super::limits::Limits;
use super::screen::screen;
use super::{Verdicts, relations};
use crate::data::record::{Owned, Record, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::record;
use crate::runtime::Control;
use crate::voting::owa;
use rayon::prelude::*;

/// A channel's own detectors, and the relations.
const VOTES: usize = DETECTORS + 1;
/// A longer reference is learned from this many evenly spaced stretches of this many rows.
const STRETCHES: usize = 25;
const STRETCH: usize = 2_000;
/// A residual with a smaller spread than this is only rounding.
const EXACT: f64 = 1e-5;

pub struct Detector {
    /// The variables, then the relations.
    channels: Vec<Channel>,
    states: Vec<State>,
    /// The variable that each relation explains.
    explained: Vec<usize>,
    /// A column for each relation.
    weights: Matrix<'static>,
}

fn z_scores(x: &Matrix, channels: &[Channel]) -> Matrix<'static> {
    Matrix::from_fn(x.rows(), x.cols(), |i, j| {
        let (value, Channel { centre, spread, .. }) = (x.at(i, j), &channels[j]);
        if *spread == 0.0 {
            0.0
        } else if is_usable(value) {
            (value - centre) / spread
        } else {
            f64::NAN
        }
    })
}

/// The reference rows, with a row of NaN wherever they are not consecutive.
fn reference_table(x: &Matrix, reference: &[usize]) -> Matrix<'static> {
    let n = reference.len();
    let sampled = |k: &usize| n <= STRETCHES * STRETCH || k % (n / STRETCHES) < STRETCH;
    let mut rows: Vec<Option<usize>> = Vec::new();
    for row in (0..n).filter(sampled).map(|k| reference[k]) {
        if rows.last().is_some_and(|last| *last != Some(row.wrapping_sub(1))) {
            rows.push(None);
        }
        rows.push(Some(row));
    }
    Matrix::from_fn(rows.len(), x.cols(), |i, j| {
        rows[i].map(|row| x.at(row, j)).filter(|&value| is_usable(value)).unwrap_or(f64::NAN)
    })
}

impl Detector {
    /// `trusted` rows are known to be normal, and the limits are then for other rows. Otherwise the
    /// rows are screened first, and the limits are for those same rows.
    pub fn fit(
        x: &Matrix,
        reference: &[usize],
        trusted: bool,
        control: &Control,
    ) -> Result<Detector> {
        let (all, p) = (reference_table(x, reference), x.cols());
        let limits = Limits::new(p, trusted);
        let clean = |values: &[f64]| if trusted { values.to_vec() } else { screen(values) };
        control.expect(4 * p);
        let normal = Matrix::from_columns(all.rows(), &control.map(p, |j| clean(all.col(j)))?);
        let mut channels =
            control.map(p, |j| calibrate(normal.col(j), all.col(j), limits, SIGNAL))?;
        let z = z_scores(&normal, &channels);
        let (explained, weights): (Vec<usize>, Vec<Vec<f64>>) =
            relations::fit(&z, control)?.into_iter().unzip();
        channels.extend(control.map(weights.len(), |k| {
            let channel =
                calibrate(&clean(&relations::residuals(&z, &weights[k])), &[], limits, RELATION);
            // An exact relation, such as a total, leaves only rounding to learn from.
            if channel.spread < EXACT { Channel::within(100.0 * EXACT) } else { channel }
        })?);
        Ok(Detector {
            states: vec![State::default(); channels.len()],
            channels,
            explained,
            weights: Matrix::from_columns(p, &weights),
        })
    }

    /// Judges rows that follow those seen so far, and moves past them. Limits are multiplied by
    /// `leniency`.
    pub fn advance(
        &mut self,
        x: &Matrix,
        leniency: f64,
        orness: f64,
        control: &Control,
    ) -> Result<Verdicts> {
        let (n, p) = (x.rows(), x.cols());
        let weights = owa::weights(VOTES, orness);
        let chunk = (200_000 / p).max(64);
        let mut verdicts = Verdicts {
            votes: Matrix::from_fn(n, VOTES, |_, _| 0.0),
            score: Vec::new(),
            variable: Vec::new(),
        };
        control.expect(n.div_ceil(chunk));
        for first in (0..n).step_by(chunk) {
            let part = Matrix::from_fn(chunk.min(n - first), p, |i, j| x.at(first + i, j));
            let z = z_scores(&part, &self.channels);
            let watch = |(c, (channel, state)): (usize, (&Channel, &mut State))| {
                let values = match c.checked_sub(p) {
                    None => part.col(c).to_vec(),
                    Some(k) => relations::residuals(&z, self.weights.col(k)),
                };
                values.into_iter().map(|value| channel.votes(state, value)).collect()
            };
            let by_channel: Vec<Vec<[f64; DETECTORS]>> =
                self.channels.par_iter().zip(&mut self.states).enumerate().map(watch).collect();
            let rows: Vec<_> = (0..part.rows())
                .into_par_iter()
                .map(|i| self.judge(&by_channel, i, leniency))
                .collect();
            for (i, (mut votes, variable)) in rows.into_iter().enumerate() {
                (0..VOTES).for_each(|k| verdicts.votes.col_mut(k)[first + i] = votes[k]);
                verdicts.score.push(owa::combine(&mut votes, &weights));
                verdicts.variable.push(variable);
            }
            control.step()?;
        }
        Ok(verdicts)
    }

    /// One row's strongest vote of each kind, and the variable to blame.
    fn judge(
        &self,
        by_channel: &[Vec<[f64; DETECTORS]>],
        row: usize,
        leniency: f64,
    ) -> ([f64; VOTES], i32) {
        let (variables, relations) = by_channel.split_at(by_channel.len() - self.explained.len());
        let strongest =
            |votes: &[f64]| votes.iter().fold(0.0_f64, |a, &b| if b > a { b } else { a });
        let (mut votes, mut own, mut related) = ([0.0_f64; VOTES], (0.0, 0), (0.0, 0));
        for (channel, number) in variables.iter().zip(1..) {
            (0..DETECTORS).for_each(|k| votes[k] = strongest(&[votes[k], channel[row][k]]));
            if strongest(&channel[row]) > own.0 {
                own = (strongest(&channel[row]), number);
            }
        }
        for (channel, &variable) in relations.iter().zip(&self.explained) {
            if strongest(&channel[row][..STUCK]) > related.0 {
                related = (strongest(&channel[row][..STUCK]), variable as i32 + 1);
            }
        }
        votes[DETECTORS] = related.0;
        // A faulty sensor upsets its partners' relations too, so one that is itself out is blamed.
        let blamed = if own.0 > leniency || own.0 >= related.0 { own.1 } else { related.1 };
        (votes.map(|vote| vote / leniency), blamed)
    }

    pub fn into_record(self) -> Owned {
        let channels: Vec<Vec<f64>> = self.channels.iter().map(Channel::flat).collect();
        let states: Vec<Vec<f64>> = self.states.iter().map(State::flat).collect();
        record!(
            "channels" => Matrix::from_columns(Channel::WIDTH, &channels),
            "states" => Matrix::from_columns(State::WIDTH, &states),
            "explained" => positions(&self.explained),
            "weights" => self.weights,
        )
    }

    pub fn from_record(record: &Record, variables: usize) -> Result<Detector> {
        let explained = record.indices("explained", variables)?;
        let count = variables + explained.len();
        let (channels, states) =
            (record.matrix("channels")?, record.finite_matrix("states", count)?);
        let weights = record.finite_matrix("weights", explained.len())?;
        intact(channels.cols() == count && weights.rows() == variables, "channels")?;
        Ok(Detector {
            channels: channels.columns().map(Channel::from_flat).collect::<Result<_>>()?,
            states: states.columns().map(State::from_flat).collect::<Result<_>>()?,
            weights: Matrix::from_view(weights.view()),
            explained,
        })
    }
}
