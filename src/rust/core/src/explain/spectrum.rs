//! Shares what a spectrum contributes among its bands.
//!
//! A model of a spectrum cancels a large background by weighing bands against each other. Pieces of
//! two spectra do not cancel, and their prediction is absurd. So a spectrum is one player, and its
//! bands play a game of their own. There, a coalition is worth the contribution that its points
//! alone would let one expect. The expectation is that of some [`Factors`]. It is linear, so the
//! bands' Shapley values are too.

use crate::engines::factors::Factors;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{all, centred};
use crate::math::usable::filled;
use crate::runtime::Control;
use crate::seed::Seed;
use rand::seq::SliceRandom;

/// So many orders of the bands are drawn. Each is taken in all its rotations, since it matters most
/// which band comes first.
const ORDERS: usize = 24;

pub struct Spectrum {
    pub factors: Factors<'static>,
    /// Of the spectrum's contribution on those factors.
    slopes: Vec<f64>,
}

impl Spectrum {
    /// From some `spectra`, which have a row each, and the `contributions` that they make.
    pub fn learn(spectra: &Matrix, contributions: &[f64], control: &Control) -> Result<Spectrum> {
        let columns: Vec<Vec<f64>> = filled(spectra).columns().map(centred).collect();
        let factors = Factors::learn(&Matrix::from_columns(spectra.rows(), &columns), control)?;
        let covariance = |column: &Vec<f64>| dot(column, contributions) / (column.len() - 1) as f64;
        let covariances: Vec<f64> = columns.iter().map(covariance).collect();
        let slope = |loadings: &[f64]| dot(loadings, &covariances) / dot(loadings, loadings);
        Ok(Spectrum {
            slopes: factors.loadings.transposed().columns().map(slope).collect(),
            factors,
        })
    }

    /// A row for each point and a column for each band. A spectrum's difference from the reference
    /// times this gives the bands' Shapley values. `bands` has each point's band, from 0.
    pub fn band_weights(
        &self,
        bands: &[usize],
        seed: Seed,
        control: &Control,
    ) -> Result<Matrix<'static>> {
        let count = bands.iter().max().map_or(0, |last| last + 1);
        let information_of = |band: usize| {
            let points: Vec<usize> = (0..bands.len()).filter(|&j| bands[j] == band).collect();
            let mut information = vec![0.0; self.slopes.len().pow(2)];
            self.factors.add_information(&points, 1.0, &mut information);
            information
        };
        let information: Vec<Vec<f64>> = (0..count).map(information_of).collect();
        let mut gains = Matrix::from_fn(self.slopes.len(), count * count, |_, _| 0.0);
        for number in 0..ORDERS {
            control.check()?;
            let mut order = all(count);
            order.shuffle(&mut seed.part(number).rng());
            for _ in 0..count {
                order.rotate_left(1);
                self.add_gains(&order, &information, &mut gains);
            }
        }
        Ok(Matrix::from_fn(bands.len(), count, |point, band| {
            let gain = gains.col(band * count + bands[point]);
            dot(self.factors.loadings.col(point), gain) / (ORDERS * count) as f64
        }))
    }

    /// A coalition's worth is a sum over its points: each one's difference from the reference,
    /// times its loadings, times a vector that depends on the coalition. `gains` has a column for
    /// each band that joins and each band of points, with the change of that vector.
    fn add_gains(&self, order: &[usize], of_bands: &[Vec<f64>], gains: &mut Matrix) {
        let size = self.slopes.len();
        let (mut information, mut before) = (vec![0.0; size * size], vec![0.0; size]);
        for (place, &joining) in order.iter().enumerate() {
            axpy(1.0, &of_bands[joining], &mut information);
            let after = self.factors.expected(&information, &self.slopes);
            for &band in &order[..=place] {
                let gain = gains.col_mut(joining * order.len() + band);
                axpy(1.0, &after, gain);
                if band != joining {
                    axpy(-1.0, &before, gain);
                }
            }
            before = after;
        }
    }
}
