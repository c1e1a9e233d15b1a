//! A mixture of Gaussians with full covariances, fitted by expectation-maximisation.

use super::Partition;
use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::math::cholesky::Cholesky;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, dot, exp};
use crate::record;
use crate::runtime::Control;
use ndarray::{ArrayView1, Axis};

const MOST_INPUTS: usize = 30;
/// Added to each variance, so that no component collapses onto a few rows.
const RIDGE: f64 = 1e-4;
const MOST_ITERATIONS: usize = 100;
/// The fit ends when the mean log likelihood of a row rises by less than this.
const LEAST_GAIN: f64 = 2e-4;

struct Component {
    mean: Vec<f64>,
    /// `L⁻¹`, for the covariance `L Lᵀ`.
    whitener: Matrix<'static>,
    /// The log of the component's share, less half the log determinant of its covariance.
    level: f64,
}

pub struct Mixture(Vec<Component>);

impl Mixture {
    /// Starts from a partition. `None` if the rows are too few for so many covariances.
    pub fn fit(points: &Matrix, start: &Partition, control: &Control) -> Result<Option<Mixture>> {
        let (n, p, k) = (points.rows(), points.cols(), start.k());
        if p > MOST_INPUTS || n < 3 * k * (p + 1) {
            return Ok(None);
        }
        let mut shares = Matrix::from_fn(n, k, |i, c| f64::from(start.labels[i] == c));
        let (mut mixture, mut likelihood) = (None, f64::NEG_INFINITY);
        for _ in 0..MOST_ITERATIONS {
            control.check()?;
            let components = shares.columns().map(|shares| Component::fit(points, shares));
            let Some(components) = components.collect() else { return Ok(None) };
            let logs = mixture.insert(Mixture(components)).log_densities(points);
            let log_total = |i: usize| {
                let row = logs.row(i);
                let top = argmax(&row).1;
                top + libm::log(row.iter().map(|log| exp(log - top)).sum())
            };
            let totals: Vec<f64> = (0..n).map(log_total).collect();
            shares = Matrix::from_fn(n, k, |i, c| exp(logs.at(i, c) - totals[i]));
            let before = std::mem::replace(&mut likelihood, totals.iter().sum::<f64>() / n as f64);
            if likelihood - before < LEAST_GAIN {
                break;
            }
        }
        Ok(mixture)
    }

    fn log_densities(&self, points: &Matrix) -> Matrix<'static> {
        let of = |component: &Component| -> Vec<f64> {
            let centred = &points.view() - &ArrayView1::from(&component.mean);
            let white = centred.dot(&component.whitener.view().t());
            white.rows().into_iter().map(|row| component.level - row.dot(&row) / 2.0).collect()
        };
        Matrix::from_columns(points.rows(), &self.0.iter().map(of).collect::<Vec<_>>())
    }

    pub fn assign(&self, points: &Matrix, control: &Control) -> Result<Vec<usize>> {
        let mut labels = Vec::with_capacity(points.rows());
        for rows in (0..points.rows()).collect::<Vec<_>>().chunks(4096) {
            control.check()?;
            let logs = self.log_densities(&points.select_rows(rows));
            labels.extend((0..rows.len()).map(|i| argmax(&logs.row(i)).0));
        }
        Ok(labels)
    }

    pub fn into_record(self) -> Owned {
        let pack =
            |c: Component| record!("mean" => c.mean, "whitener" => c.whitener, "level" => c.level);
        record!("components" => self.0.into_iter().map(pack).collect::<Vec<_>>())
    }

    pub fn from_record(record: &Record, inputs: usize) -> Result<Mixture> {
        let read = |part: &Record| {
            let whitener = part.finite_matrix("whitener", inputs)?;
            intact(whitener.rows() == inputs, "whitener")?;
            let (mean, level) = (part.finite("mean", inputs)?.to_vec(), part.real("level")?);
            Ok(Component { mean, whitener: Matrix::from_view(whitener.view()), level })
        };
        let components: Vec<_> =
            record.records("components")?.into_iter().map(read).collect::<Result<_>>()?;
        intact(!components.is_empty(), "components")?;
        Ok(Mixture(components))
    }
}

impl Component {
    fn fit(points: &Matrix, shares: &[f64]) -> Option<Component> {
        let total: f64 = shares.iter().sum();
        let mean: Vec<f64> = points.columns().map(|column| dot(column, shares) / total).collect();
        let centred = &points.view() - &ArrayView1::from(&mean);
        let weighted = &centred * &ArrayView1::from(shares).insert_axis(Axis(1));
        let mut covariance = weighted.t().dot(&centred) / total;
        covariance.diag_mut().map_inplace(|variance| *variance += RIDGE);
        let whitener = Cholesky::new(covariance).ok()?.inverse_factor();
        let level = libm::log(total) + whitener.diag().iter().map(|&d| libm::log(d)).sum::<f64>();
        (total > 1.0).then(|| Component {
            mean,
            whitener: Matrix::from_view(whitener.view()),
            level,
        })
    }
}
