//! Ridge regression with a penalty for each group of columns, such as the features of one tag.
//!
//! The penalties maximise the marginal likelihood, by the updates in MacKay, "Bayesian
//! Interpolation". They start out equal, and a few updates part them only as far as the evidence is
//! strong, so stopping early guards a short table against chance.

use super::about::{About, Family};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::error::Result;
use crate::math::cholesky::Cholesky;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::weighted_mean;
use crate::runtime::Control;
use ndarray::{Array1, Array2, ArrayView1, Axis};

const FAMILY: Family = Family::added("runARD", "Bayesian Linear Models");
/// The noise has at least this share of the target's variance.
const LEAST_NOISE: f64 = 1e-6;
/// A column is constant if its spread is below this share of its mean.
const ROUNDING: f64 = 1e-12;

pub struct Ard {
    id: &'static str,
    label: &'static str,
    /// Whether all columns are one group, and each is first weighed by its correlation with the
    /// target.
    screens: bool,
}

pub const BY_INPUT: Ard =
    Ard { id: "ard", label: "ridge regression with a penalty for each input", screens: false };
pub const SCREENED: Ard =
    Ard { id: "screened_ridge", label: "ridge regression on screened inputs", screens: true };

/// Z-scores times the roots of the rows' weights, and the standard deviation. It is infinite for a
/// constant.
fn standardised(values: &[f64], weights: Option<&[f64]>) -> (Vec<f64>, f64) {
    let centre = weighted_mean(values, weights);
    let root = |i: usize| weights.map_or(1.0, |weights| weights[i].sqrt());
    let centred: Vec<f64> = (0..values.len()).map(|i| root(i) * (values[i] - centre)).collect();
    let sd = (dot(&centred, &centred) / values.len() as f64).sqrt();
    let sd = if sd > ROUNDING * centre.abs() { sd } else { f64::INFINITY };
    (centred.into_iter().map(|value| value / sd).collect(), sd)
}

struct Regression<'a> {
    z: Matrix<'a>,
    y: Array1<f64>,
    /// The products of the columns, if those are fewer than the rows.
    products: Option<Array2<f64>>,
}

impl Regression<'_> {
    /// For these prior standard `deviations` of the slopes: their posterior means, and the share of
    /// each that the data determine.
    fn posterior(
        &self,
        deviations: &Array1<f64>,
        noise: f64,
        control: &Control,
    ) -> Result<[Array1<f64>; 2]> {
        let factor_of = |mut products: Array2<f64>| {
            products.diag_mut().map_inplace(|square| *square += noise);
            Cholesky::new(products)
        };
        if let Some(products) = &self.products {
            let factor = factor_of(products * deviations * deviations.view().insert_axis(Axis(1)))?;
            let target = self.z.view().t().dot(&self.y) * deviations;
            let slopes = Array1::from(factor.solve(&target.to_vec())) * deviations;
            return Ok([slopes, factor.inverse().diag().mapv(|inverse| 1.0 - noise * inverse)]);
        }
        let scaled = &self.z.view() * deviations;
        let factor = factor_of(cross_product(scaled.t(), control)?)?;
        let slopes = scaled.t().dot(&Array1::from(factor.solve(&self.y.to_vec()))) * deviations;
        let whitened = factor.inverse_factor().dot(&scaled);
        Ok([slopes, (&whitened * &whitened).sum_axis(Axis(0))])
    }
}

impl Learner for Ard {
    fn about(&self) -> About {
        About::new(FAMILY, self.id, self.label)
            .hyperparameter("updates", 6.0, 0.0, 1_000.0)
            .weighing()
            .work(10, 20_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (rows, cols) = (job.x.rows(), job.x.cols());
        let (columns, sds): (Vec<Vec<f64>>, Vec<f64>) =
            job.x.columns().map(|column| standardised(column, job.weights)).unzip();
        let (y, target_sd) = standardised(job.y, job.weights);
        let relevance = |column: &Vec<f64>| if self.screens { dot(column, &y).abs() } else { 1.0 };
        let relevance: Array1<f64> = columns.iter().map(relevance).collect();
        let group_of =
            |j: usize| if self.screens { 0 } else { job.groups.get(j).copied().unwrap_or(j) };
        let groups = (0..cols).map(group_of).max().unwrap_or(0) + 1;
        let z = Matrix::from_columns(rows, &columns);
        let products = (cols < rows).then(|| cross_product(z.view(), job.control)).transpose()?;
        let regression = Regression { z, y: Array1::from(y), products };

        // At first, the inputs and the noise each explain half of the target.
        let mut variances = vec![0.5 / relevance.dot(&relevance).max(1.0); groups];
        let (mut noise, mut slopes) = (0.5, Array1::zeros(cols));
        for _ in 0..=job.options.count("updates") {
            job.control.check()?;
            let deviations = (0..cols).map(|j| relevance[j] * variances[group_of(j)].sqrt());
            let determined;
            [slopes, determined] =
                regression.posterior(&deviations.collect(), noise, job.control)?;
            let mut sums = vec![[0.0; 2]; groups];
            for j in (0..cols).filter(|&j| relevance[j] > 0.0) {
                sums[group_of(j)][0] += (slopes[j] / relevance[j]).powi(2);
                sums[group_of(j)][1] += determined[j];
            }
            variances = sums.iter().map(|[squares, count]| squares / count.max(1e-9)).collect();
            let residuals = &regression.y - &regression.z.view().dot(&slopes);
            let freedom = (rows as f64 - 1.0 - determined.sum()).max(1e-3);
            noise = (residuals.dot(&residuals) / freedom).clamp(LEAST_NOISE, 2.0);
        }
        let target_sd = if target_sd.is_finite() { target_sd } else { 0.0 };
        let slopes = (slopes * target_sd / ArrayView1::from(&sds)).to_vec();
        Ok(LinearModel::through_means(job.x, job.y, job.weights, slopes).into_record())
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(LinearModel::from_record(record, inputs)?))
    }
}
