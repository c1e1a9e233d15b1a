//! The elastic net on z-scores of the inputs and the target, by coordinate descent:
//! `½ mean error² + penalty · (alpha Σ|slope| + ½ (1 - alpha) Σ slope²)`.

use super::about::{About, SHRINKAGE};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::engines::linear::path::{self, Moments, Path};
use crate::error::Result;
use crate::math::simd::axpy;

/// The path's penalties fall from 1 to 1e-4.
const POINTS: usize = 25;

pub struct ElasticNet;

impl Learner for ElasticNet {
    fn about(&self) -> About {
        About::new(SHRINKAGE, "elastic_net", "elastic net")
            .weighing()
            .any_loss()
            .hyperparameter("alpha", 0.8, 0.0, 1.0)
            .hyperparameter("penalty", f64::NAN, 0.0, 1e6)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (alpha, given) = (job.options.real("alpha"), job.options.given("penalty"));
        let path = |moments: &Moments, points: usize| {
            let (mut slopes, mut residual) = (vec![0.0; moments.xy.len()], moments.xy.clone());
            let solve = |point: usize| {
                let penalty = given.unwrap_or(libm::pow(10.0, -(point as f64) / 6.0));
                for _ in 0..200 {
                    job.control.check()?;
                    if sweep(moments, penalty, alpha, &mut slopes, &mut residual)
                        < 1e-3 * penalty.min(1e-3)
                    {
                        break;
                    }
                }
                Ok(slopes.clone())
            };
            (0..points).map(solve).collect()
        };
        let path = Path {
            points: POINTS,
            fixed: given.map(|_| 1),
            may_rotate: false,
            same_unit: false,
            slopes: path,
        };
        Ok(job.linear_model(|rows| Ok(path::fit(rows, &path, job.control)?.0))?.into_record())
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(LinearModel::from_record(record, inputs)?))
    }
}

/// Updates each slope in turn, and returns the largest change. `residual` is `Xᵀ error / n`.
fn sweep(
    moments: &Moments,
    penalty: f64,
    alpha: f64,
    slopes: &mut [f64],
    residual: &mut [f64],
) -> f64 {
    let mut largest = 0.0_f64;
    for (j, slope) in slopes.iter_mut().enumerate() {
        let variance = moments.row(j)[j];
        let pull = residual[j] + variance * *slope;
        let shrunk = (pull.abs() - penalty * alpha).max(0.0).copysign(pull);
        let change = shrunk / (variance + penalty * (1.0 - alpha)) - *slope;
        if variance > 1e-12 && change != 0.0 {
            *slope += change;
            axpy(-change, moments.row(j), residual);
            largest = largest.max(change.abs());
        }
    }
    largest
}
