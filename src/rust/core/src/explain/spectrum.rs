//! Shares what a spectrum contributes among its bands.
//!
//! A model of a spectrum cancels a large background by weighing bands against each other. Pieces of
//! two spectra do not cancel, and their prediction is absurd. So a spectrum is one player, and its
//! bands play a game of their own. There, a coalition is worth the contribution that its points
//! alone would let one expect. The expectation is that of Tipping and Bishop, "Probabilistic
//! Principal Component Analysis", and is linear, so the bands' Shapley values are too.

use crate::error::{Error, Result};
use crate::math::cholesky::solve_small;
use crate::math::eigen::Components;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{all, centred};
use crate::math::usable::filled;
use crate::runtime::Control;
use crate::seed::Seed;
use ndarray::Axis;
use rand::seq::SliceRandom;

/// Spectra vary in at most so many ways, and the rest is noise.
const MOST_COMPONENTS: usize = 20;
/// The noise has at least this share of the first component's variance.
const LEAST_NOISE: f64 = 1e-10;
/// So many orders of the bands are drawn. Each is taken in all its rotations, since it matters most
/// which band comes first.
const ORDERS: usize = 24;

pub struct Latent {
    /// A column for each point, with its loadings on components of variance 1.
    pub loadings: Matrix<'static>,
    pub noise_variance: f64,
    /// Of the spectrum's contribution on those components.
    slopes: Vec<f64>,
}

impl Latent {
    /// From some `spectra`, which have a row each, and the `contributions` that they make.
    pub fn learn(spectra: &Matrix, contributions: &[f64], control: &Control) -> Result<Latent> {
        let (rows, points) = (spectra.rows(), spectra.cols());
        let columns: Vec<Vec<f64>> = filled(spectra).columns().map(centred).collect();
        let Components { variances, loadings } =
            Components::of(&Matrix::from_columns(rows, &columns), control)?;
        let count = MOST_COMPONENTS.min(rows.min(points) / 2).min(variances.len());
        let freedom = ((rows - 1 - count) * (points - count)).max(1) as f64 / (rows - 1) as f64;
        let noise = variances[count..].iter().sum::<f64>() / freedom;
        let covariance = |column: &Vec<f64>| dot(column, contributions) / (rows - 1) as f64;
        let covariances: Vec<f64> = columns.iter().map(covariance).collect();
        let slope = |k: usize| dot(loadings.col(k), &covariances) / variances[k].sqrt();
        Ok(Latent {
            slopes: (0..count).map(slope).collect(),
            loadings: Matrix::from_fn(count, points, |k, j| {
                loadings.at(j, k) * variances[k].sqrt()
            }),
            noise_variance: noise.max(LEAST_NOISE * variances.first().unwrap_or(&1.0)),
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
        let products_of = |band: usize| -> Vec<f64> {
            let points: Vec<usize> = (0..bands.len()).filter(|&j| bands[j] == band).collect();
            let loadings = self.loadings.view().select(Axis(1), &points);
            loadings.dot(&loadings.t()).into_iter().collect()
        };
        let products: Vec<Vec<f64>> = (0..count).map(products_of).collect();
        let mut gains = Matrix::from_fn(self.slopes.len(), count * count, |_, _| 0.0);
        for number in 0..ORDERS {
            control.check()?;
            let mut order = all(count);
            order.shuffle(&mut seed.part(number).rng());
            for _ in 0..count {
                order.rotate_left(1);
                self.add_gains(&order, &products, &mut gains)?;
            }
        }
        Ok(Matrix::from_fn(bands.len(), count, |point, band| {
            let gain = gains.col(band * count + bands[point]);
            dot(self.loadings.col(point), gain) / (ORDERS * count) as f64
        }))
    }

    /// A coalition's worth is a sum over its points: each one's difference from the reference,
    /// times its loadings, times a vector that depends on the coalition. `gains` has a column for
    /// each band that joins and each band of points, with the change of that vector.
    fn add_gains(&self, order: &[usize], products: &[Vec<f64>], gains: &mut Matrix) -> Result<()> {
        let size = self.slopes.len();
        let (mut precision, mut before) = (vec![0.0; size * size], vec![0.0; size]);
        (0..size).for_each(|k| precision[k * size + k] = self.noise_variance);
        for (place, &joining) in order.iter().enumerate() {
            axpy(1.0, &products[joining], &mut precision);
            let after = solve_small(precision.clone(), self.slopes.clone())
                .ok_or(Error::Numeric("the spectra are degenerate".into()))?;
            for &band in &order[..=place] {
                let gain = gains.col_mut(joining * order.len() + band);
                axpy(1.0, &after, gain);
                if band != joining {
                    axpy(-1.0, &before, gain);
                }
            }
            before = after;
        }
        Ok(())
    }
}
