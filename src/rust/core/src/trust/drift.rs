//! Whether the inputs have moved by more than chance.

use super::profile::Profile;
use crate::math::matrix::Matrix;
use crate::math::stats::mean;
use crate::math::usable::usable;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean that moves by fewer standard deviations than this is no drift, however certain the move.
const LEAST_SHIFT: f64 = 0.5;
/// A value is outside the training range if it passes an end by more than rounding could.
const ROUNDING_MARGIN: f64 = 1e-9;
/// It is far outside beyond a margin of `FAR_MARGIN + MARGIN_ROWS / training rows`. Some new rows
/// pass the old extremes by chance, and by more where those came from few rows.
const FAR_MARGIN: f64 = 0.1;
const MARGIN_ROWS: f64 = 5.0;
/// The chance of a false alarm, on either side and over all inputs.
const CHANCE: f64 = 0.001;

pub struct Drift {
    /// For each input, in its standard deviations.
    pub shifts: Vec<f64>,
    pub limits: Vec<f64>,
    /// The share of rows outside each input's range, outside any, and well outside any.
    pub outside: Vec<f64>,
    pub any_outside: f64,
    pub far_outside: f64,
}

impl Drift {
    pub fn moved(&self) -> Vec<bool> {
        self.shifts.iter().zip(&self.limits).map(|(shift, limit)| shift.abs() > *limit).collect()
    }
}

/// `x` has a column for each of the `profiles`.
pub fn of_inputs(x: &Matrix, profiles: &[Profile]) -> Drift {
    let share = |inputs: &[usize], margin: f64| {
        let is_beyond = |row: usize, j: usize| {
            let (lo, hi) = (profiles[j].quantiles[0], profiles[j].quantiles[3]);
            (x.at(row, j) - (lo + hi) / 2.0).abs() > (0.5 + margin) * (hi - lo)
        };
        (0..x.rows()).filter(|&row| inputs.iter().any(|&j| is_beyond(row, j))).count() as f64
            / x.rows() as f64
    };
    let shift = |(column, profile): (&[f64], &Profile)| {
        let values = usable(column);
        let (spread, degrees) = profile.spread_of_mean(values.len());
        let t = StudentsT::new(0.0, 1.0, degrees).expect("positive degrees");
        let limit = t.inverse_cdf(1.0 - CHANCE / profiles.len() as f64) * spread;
        ((mean(&values) - profile.mean) / profile.sd(), (limit / profile.sd()).max(LEAST_SHIFT))
    };
    let (shifts, limits) = x.columns().zip(profiles).map(shift).unzip();
    let inputs: Vec<usize> = (0..profiles.len()).collect();
    let fewest_rows =
        profiles.iter().map(|profile| profile.rows as f64).fold(f64::INFINITY, f64::min);
    let margin = FAR_MARGIN + MARGIN_ROWS / fewest_rows;
    Drift {
        shifts,
        limits,
        outside: inputs.chunks(1).map(|input| share(input, ROUNDING_MARGIN)).collect(),
        any_outside: share(&inputs, ROUNDING_MARGIN),
        far_outside: share(&inputs, margin),
    }
}
