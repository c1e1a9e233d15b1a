//! One value from redundant sensors, row by row.
//!
//! Each pair's difference has a running mean and variance. A sensor's offset is its median
//! difference from all, and its noise follows from the three-cornered hat (Gray and Allan, "A
//! Method for Estimating the Frequency Stability of an Individual Oscillator"). The value is a mean
//! that weighs by precision and discounts a reading that strays.

use crate::data::record::Owned;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::stats::{median, order};
use crate::math::usable::is_usable;
use crate::runtime::Control;
use crate::signal::runs::extended_run;
use crate::signal::state::{State, state};
use crate::signal::stuck::is_improbable_run;
use crate::{record, typed};

/// The rows that the running means and the running variances remember.
const MEAN_MEMORY: f64 = 300.0;
const VARIANCE_MEMORY: f64 = 100.0;
/// The variance of a pair's difference is relied on after so many rows, and that of a sensor's
/// moves after so many.
const SETTLED_PAIR_ROWS: u32 = 10;
const SETTLED_SENSOR_ROWS: u32 = 20;
/// Two readings agree within so many standard deviations of their usual difference.
const AGREEMENT: f64 = 3.0;
/// A difference and a move are clipped at so many standard deviations, so that one spike does not
/// spoil a sensor's record for long.
const DIFFERENCE_CLIP: f64 = 6.0;
const MOVE_CLIP: f64 = 5.0;
/// Only so many readings of a run count toward a sensor's rate of repeats. Otherwise a sensor that
/// is stuck would come to seem coarse.
const COUNTED_RUN: u32 = 10;
/// A sensor may have frozen after so many moves in a row, each with under this share of the usual
/// square.
const FROZEN_ROWS: u32 = 5;
const FROZEN_SQUARE: f64 = 0.01;
/// A third sensor cannot tell which of two is the better if it differs by so many times their
/// variance.
const TOO_NOISY: f64 = 8.0;
/// A sensor's variance is at least that of its closest pair, divided by this.
const MOST_ADVANTAGE: f64 = 30.0;
/// The value is the location of Student's t with so many degrees of freedom, after so many
/// reweightings.
const FREEDOM: f64 = 5.0;
const REWEIGHTINGS: usize = 6;

state! {
    /// The running moments of one sensor's readings less another's.
    pub struct Pair {
        rows: u32,
        mean: f64,
        variance: f64,
    }
}

state! {
    pub struct Sensor {
        last_reading: f64,
        run_length: u32,
        /// Its readings so far, and those that were repeats.
        rows: u32,
        repeated_rows: u32,
        /// The sum of its shares in the fused values.
        total_share: f64,
        /// The mean square of its moves, and how many in a row have been far smaller.
        move_variance: f64,
        still_rows: u32,
    }
}

pub struct Fusion {
    sensors: Vec<Sensor>,
    /// Every ordered pair, those of the first sensor first.
    pairs: Vec<Pair>,
}

typed! {
    pub struct SavedFusion<'a> { row_names: RowNames<'a>, sensors: Matrix<'a>, pairs: Matrix<'a> }
    struct RowNames<'a> { sensors: &'a [String], pairs: &'a [String] }
}

impl Pair {
    /// Whether the two are one sensor under two names.
    fn is_same(&self) -> bool {
        self.rows > 0 && self.mean == 0.0 && self.variance == 0.0
    }

    fn agrees(&self, difference: f64) -> bool {
        self.rows < SETTLED_PAIR_ROWS
            || (difference - self.mean).powi(2) <= AGREEMENT * AGREEMENT * self.variance
    }

    fn observe(&mut self, difference: f64) {
        self.rows = self.rows.saturating_add(1);
        let (rows, mut deviation) = (f64::from(self.rows), difference - self.mean);
        if self.rows > SETTLED_PAIR_ROWS && self.variance > 0.0 {
            let bound = DIFFERENCE_CLIP * self.variance.sqrt();
            deviation = deviation.clamp(-bound, bound);
        }
        self.mean += deviation / rows.min(MEAN_MEMORY);
        if self.rows > 1 {
            self.variance +=
                (deviation * deviation - self.variance) / (rows - 1.0).min(VARIANCE_MEMORY);
        }
    }
}

impl Sensor {
    /// Takes in a reading, and returns whether the sensor is live: neither missing nor stuck.
    fn observe(&mut self, reading: f64) -> bool {
        if !is_usable(reading) {
            return false;
        }
        self.run_length = extended_run(self.run_length, self.last_reading, reading);
        let repeat_chance = (f64::from(self.repeated_rows) + 1.0) / (f64::from(self.rows) + 2.0);
        let is_live = !is_improbable_run(self.run_length - 1, repeat_chance);
        if is_live && self.run_length <= COUNTED_RUN && self.rows < u32::MAX {
            self.rows += 1;
            self.repeated_rows += u32::from(self.run_length > 1);
        }
        let mut square = if self.rows > 1 { (reading - self.last_reading).powi(2) } else { 0.0 };
        let is_still = square < FROZEN_SQUARE * self.move_variance;
        self.still_rows = if is_still { self.still_rows.saturating_add(1) } else { 0 };
        if self.is_moving() {
            if self.rows > SETTLED_SENSOR_ROWS && self.move_variance > 0.0 {
                square = square.min(MOVE_CLIP * MOVE_CLIP * self.move_variance);
            }
            self.move_variance +=
                (square - self.move_variance) / f64::from(self.rows).min(VARIANCE_MEMORY);
        }
        self.last_reading = reading;
        is_live
    }

    fn is_moving(&self) -> bool {
        self.still_rows < FROZEN_ROWS
    }
}

impl Fusion {
    pub fn new(sensors: usize) -> Fusion {
        let pairs = vec![Pair::default(); sensors * sensors];
        Fusion { sensors: vec![Sensor::default(); sensors], pairs }
    }

    pub fn load(saved: &SavedFusion, sensors: usize) -> Result<Fusion> {
        Ok(Fusion {
            sensors: Sensor::load(&saved.sensors, saved.row_names.sensors, sensors)?,
            pairs: Pair::load(&saved.pairs, saved.row_names.pairs, sensors * sensors)?,
        })
    }

    pub fn to_record(&self) -> Owned {
        record!(
            "row_names" => record!("sensors" => Sensor::row_names(), "pairs" => Pair::row_names()),
            "sensors" => Sensor::save(&self.sensors),
            "pairs" => Pair::save(&self.pairs),
        )
    }

    pub fn total_shares(&self) -> Vec<f64> {
        self.sensors.iter().map(|sensor| sensor.total_share).collect()
    }

    /// The pairs of one `sensor` with each sensor, itself included.
    fn pairs_of(&self, sensor: usize) -> &[Pair] {
        &self.pairs[sensor * self.sensors.len()..][..self.sensors.len()]
    }

    pub fn offset(&self, sensor: usize) -> f64 {
        let pairs = self.pairs_of(sensor).iter().enumerate();
        let compared = pairs.filter(|&(other, pair)| other == sensor || pair.rows > 0);
        median(&compared.map(|(_, pair)| pair.mean).collect::<Vec<_>>())
    }

    /// The variance of a sensor's noise, from the two others that agree with it best. It is NaN
    /// without any.
    pub fn variance(&self, sensor: usize) -> f64 {
        let variance_of = |pair: &Pair| {
            if pair.rows > 2 && !pair.is_same() { pair.variance } else { f64::INFINITY }
        };
        let with_each: Vec<f64> = self.pairs_of(sensor).iter().map(variance_of).collect();
        let nearest = order(&with_each);
        let (with_first, with_second) = (with_each[nearest[0]], with_each[nearest[1]]);
        let between_them = variance_of(&self.pairs_of(nearest[0])[nearest[1]]);
        if !with_first.is_finite() {
            f64::NAN
        } else if !(with_second + between_them).is_finite() || with_second > TOO_NOISY * with_first
        {
            with_first / 2.0
        } else {
            let three_cornered = (with_first + with_second - between_them) / 2.0;
            three_cornered.clamp(with_first / MOST_ADVANTAGE, with_first)
        }
    }

    /// Takes in a `row`, and returns the sensors that count in it. A copy does not, nor does one
    /// that has stood still while the others have moved away.
    fn observe(&mut self, row: &[f64]) -> Vec<usize> {
        let live: Vec<usize> =
            (0..row.len()).filter(|&j| self.sensors[j].observe(row[j])).collect();
        let moving: Vec<usize> =
            live.iter().copied().filter(|&j| self.sensors[j].is_moving()).collect();
        for &a in &moving {
            for &b in moving.iter().filter(|&&b| b != a) {
                self.pairs[a * row.len() + b].observe(row[a] - row[b]);
            }
        }
        let counts = |&j: &usize| {
            let pairs = self.pairs_of(j);
            let keeps_up = moving.is_empty()
                || moving.iter().any(|&k| k == j || pairs[k].agrees(row[j] - row[k]));
            keeps_up && !live.iter().any(|&k| k < j && pairs[k].is_same() && row[k] == row[j])
        };
        live.iter().copied().filter(counts).collect()
    }

    /// The value of one `row`, and each sensor's share in it.
    fn fuse(&mut self, row: &[f64]) -> (f64, Vec<f64>) {
        let (mut used, mut shares) = (self.observe(row), vec![0.0; row.len()]);
        // If every sensor stands still, then so does the plant.
        if used.is_empty() {
            used = (0..row.len()).filter(|&j| is_usable(row[j])).collect();
        }
        if used.is_empty() {
            return (f64::NAN, shares);
        }
        let readings: Vec<f64> = used.iter().map(|&j| row[j] - self.offset(j)).collect();
        let mut variances: Vec<f64> = used.iter().map(|&j| self.variance(j)).collect();
        // An unknown variance counts as the largest, and the floors keep every weight finite.
        let largest = variances.iter().copied().fold(1e-200, f64::max);
        for variance in &mut variances {
            *variance = if variance.is_nan() { largest } else { variance.max(1e-12 * largest) };
        }
        let mut value = median(&readings);
        for _ in 0..REWEIGHTINGS {
            let weight =
                |k: usize| largest / (FREEDOM * variances[k] + (readings[k] - value).powi(2));
            let total: f64 = (0..used.len()).map(weight).sum();
            // Every weight underflows if readings of unknown variance are absurdly far apart.
            if total == 0.0 {
                break;
            }
            used.iter().enumerate().for_each(|(k, &j)| shares[j] = weight(k) / total);
            value = used.iter().zip(&readings).map(|(&j, reading)| shares[j] * reading).sum();
        }
        self.sensors
            .iter_mut()
            .zip(&shares)
            .for_each(|(sensor, share)| sensor.total_share += share);
        (value, shares)
    }

    /// The values of the rows that follow those seen so far, and the sensors' shares.
    pub fn advance(
        &mut self,
        x: &Matrix,
        control: &Control,
    ) -> Result<(Vec<f64>, Matrix<'static>)> {
        let (mut values, mut shares) = (Vec::new(), Vec::new());
        for i in 0..x.rows() {
            control.check()?;
            let (value, row_shares) = self.fuse(&x.row(i));
            values.push(value);
            shares.extend(row_shares);
        }
        Ok((values, Matrix::new(shares, x.cols(), x.rows()).transposed()))
    }
}
