//! One value from redundant sensors, row by row.
//!
//! Each pair's difference has a running mean and variance. A sensor's offset is its median difference
//! from all, and its noise follows from the three-cornered hat (Gray and Allan, "A Method for Estimating
//! the Frequency Stability of an Individual Oscillator"). The value is a mean that weighs by precision
//! and discounts a reading that strays.

use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::stats::{median, order};
use crate::math::usable::is_usable;
use crate::runtime::Control;

/// The rows that offsets and variances remember.
const MEMORY: [f64; 2] = [300.0, 100.0];
/// A sensor is stuck when so many repeats would have less than this chance.
const UNLIKELY: f64 = 1e-3;
/// The degrees of freedom of a sensor's errors.
const FREEDOM: f64 = 5.0;
/// After so many tiny steps in a row, a sensor may have frozen.
const CALM: f64 = 5.0;
/// The numbers in a [`Sensor`].
const OWN: usize = 7;

#[derive(Clone, Copy)]
struct Pair {
    rows: f64,
    mean: f64,
    variance: f64,
}

#[derive(Clone, Copy)]
struct Sensor {
    last: f64,
    repeats: f64,
    /// Its readings so far, and those that were repeats.
    rows: f64,
    repeated: f64,
    /// The sum of its shares in the values.
    shares: f64,
    /// The mean square of its steps, and how many in a row have been far smaller.
    steps: f64,
    calm: f64,
}

pub struct Fusion {
    sensors: Vec<Sensor>,
    pairs: Vec<Vec<Pair>>,
}

impl Pair {
    /// Whether the two are one sensor under two names.
    fn is_same(&self) -> bool {
        self.rows > 0.0 && self.mean == 0.0 && self.variance == 0.0
    }

    fn agrees(&self, difference: f64) -> bool {
        self.rows < 10.0 || (difference - self.mean).powi(2) <= 9.0 * self.variance
    }
}

impl Sensor {
    /// Takes a reading, and returns whether it is live.
    fn takes(&mut self, value: f64) -> bool {
        if !is_usable(value) {
            return false;
        }
        self.repeats = if value == self.last && self.rows > 0.0 { self.repeats + 1.0 } else { 0.0 };
        let live = libm::pow((self.repeated + 1.0) / (self.rows + 2.0), self.repeats) > UNLIKELY;
        // A run counts as its habit only at its start, or a sensor that is stuck would seem coarse.
        if live && self.repeats < 10.0 {
            (self.rows, self.repeated) =
                (self.rows + 1.0, self.repeated + f64::from(self.repeats > 0.0));
        }
        let square = if self.rows > 1.0 { (value - self.last).powi(2) } else { 0.0 };
        self.calm = if square < 0.01 * self.steps { self.calm + 1.0 } else { 0.0 };
        if self.calm < CALM {
            let most =
                if self.rows > 20.0 && self.steps > 0.0 { 25.0 * self.steps } else { square };
            self.steps += (square.min(most) - self.steps) / self.rows.min(MEMORY[1]);
        }
        self.last = value;
        live
    }
}

impl Fusion {
    /// `state` has a column for each sensor. It is all zeros at the start.
    pub fn load(state: &Matrix) -> Result<Fusion> {
        intact(state.rows() == OWN + 3 * state.cols(), "state")?;
        let sensor = |own: &[f64]| Sensor {
            last: own[0],
            repeats: own[1],
            rows: own[2],
            repeated: own[3],
            shares: own[4],
            steps: own[5],
            calm: own[6],
        };
        let pairs = |own: &[f64]| {
            own[OWN..]
                .chunks(3)
                .map(|own| Pair { rows: own[0], mean: own[1], variance: own[2] })
                .collect()
        };
        Ok(Fusion {
            sensors: state.columns().map(sensor).collect(),
            pairs: state.columns().map(pairs).collect(),
        })
    }

    pub fn state(&self) -> Matrix<'static> {
        let column = |(own, pairs): (&Sensor, &Vec<Pair>)| {
            let pairs = pairs.iter().flat_map(|pair| [pair.rows, pair.mean, pair.variance]);
            [own.last, own.repeats, own.rows, own.repeated, own.shares, own.steps, own.calm]
                .into_iter()
                .chain(pairs)
                .collect()
        };
        Matrix::from_columns(
            OWN + 3 * self.sensors.len(),
            &self.sensors.iter().zip(&self.pairs).map(column).collect::<Vec<_>>(),
        )
    }

    pub fn shares(&self) -> Vec<f64> {
        self.sensors.iter().map(|own| own.shares).collect()
    }

    pub fn offset(&self, sensor: usize) -> f64 {
        let known = self.pairs[sensor]
            .iter()
            .enumerate()
            .filter(|(other, pair)| *other == sensor || pair.rows > 0.0);
        median(&known.map(|own| own.1.mean).collect::<Vec<_>>())
    }

    /// From the two others that agree with it best. It is NaN without any.
    pub fn variance(&self, sensor: usize) -> f64 {
        let between = |a: usize, b: usize| {
            Some(self.pairs[a][b])
                .filter(|own| own.rows > 2.0 && !own.is_same())
                .map_or(f64::INFINITY, |own| own.variance)
        };
        let own: Vec<f64> = (0..self.sensors.len()).map(|other| between(sensor, other)).collect();
        let nearest = order(&own);
        let (a, b) = (own[nearest[0]], own[nearest[1]]);
        let others = between(nearest[0], nearest[1]);
        match (a.is_finite(), (b + others).is_finite()) {
            // A far noisier third cannot tell which of two is the better.
            (true, true) if b > 8.0 * a => a / 2.0,
            (true, true) => ((a + b - others) / 2.0).clamp(a / 30.0, a),
            (true, false) => a / 2.0,
            _ => f64::NAN,
        }
    }

    fn compare(&mut self, row: &[f64], live: &[usize]) {
        for (&a, &b) in
            live.iter().flat_map(|a| live.iter().map(move |b| (a, b))).filter(|own| own.0 != own.1)
        {
            let pair = &mut self.pairs[a][b];
            pair.rows += 1.0;
            let mut away = row[a] - row[b] - pair.mean;
            // One spike must not spoil a sensor's record for long.
            if pair.rows > 10.0 && pair.variance > 0.0 {
                away = away.clamp(-6.0 * pair.variance.sqrt(), 6.0 * pair.variance.sqrt());
            }
            pair.mean += away / pair.rows.min(MEMORY[0]);
            if pair.rows > 1.0 {
                pair.variance += (away * away - pair.variance) / (pair.rows - 1.0).min(MEMORY[1]);
            }
        }
    }

    /// The sensors that count in a `row`. A copy does not, nor does one that has gone calm while the
    /// others have moved away.
    fn witnesses(&mut self, row: &[f64]) -> Vec<usize> {
        let live: Vec<usize> = (0..row.len()).filter(|&j| self.sensors[j].takes(row[j])).collect();
        let moving: Vec<usize> =
            live.iter().copied().filter(|&j| self.sensors[j].calm < CALM).collect();
        self.compare(row, &moving);
        let counts = |&j: &usize| {
            let pairs = &self.pairs[j];
            let follows = moving.is_empty()
                || moving.iter().any(|&k| k == j || pairs[k].agrees(row[j] - row[k]));
            follows && !live.iter().any(|&k| k < j && pairs[k].is_same() && row[k] == row[j])
        };
        live.iter().copied().filter(counts).collect()
    }

    /// The value of one `row`, and each sensor's share in it.
    fn fuse(&mut self, row: &[f64]) -> (f64, Vec<f64>) {
        let mut live = self.witnesses(row);
        // If all stand still, so does the plant.
        if live.is_empty() {
            live = (0..row.len()).filter(|&j| is_usable(row[j])).collect();
        }
        let values: Vec<f64> = live.iter().map(|&j| row[j] - self.offset(j)).collect();
        let mut variances: Vec<f64> = live.iter().map(|&j| self.variance(j)).collect();
        let (mut value, worst) =
            (median(&values), variances.iter().copied().fold(1e-200, f64::max));
        variances
            .iter_mut()
            .for_each(|own| *own = if own.is_nan() { worst } else { own.max(1e-12 * worst) });
        let mut shares = vec![0.0; row.len()];
        for _ in 0..if live.is_empty() { 0 } else { 6 } {
            let weight = |k: usize| worst / (FREEDOM * variances[k] + (values[k] - value).powi(2));
            let total: f64 = (0..live.len()).map(weight).sum();
            live.iter().enumerate().for_each(|(k, &j)| shares[j] = weight(k) / total);
            value = live.iter().zip(&values).map(|(&j, own)| shares[j] * own).sum();
        }
        self.sensors.iter_mut().zip(&shares).for_each(|(sensor, share)| sensor.shares += share);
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
            let (value, own) = self.fuse(&x.row(i));
            values.push(value);
            shares.extend(own);
        }
        Ok((values, Matrix::new(shares, x.cols(), x.rows()).transposed()))
    }
}
