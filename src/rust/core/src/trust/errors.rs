//! Whether a model's error on new rows is higher than chance allows, or lower than another's.

use super::profile::Profile;
use crate::data::dataset::{Prediction, Target, TargetKind};
use crate::error::Result;
use crate::loss::Loss;
use crate::math::stats::t_statistic;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

/// Of a false alarm.
const CHANCE: f64 = 0.001;
/// However many the rows, an error is too high only beyond this many times the expected one.
const TOLERATED: f64 = 1.4;
/// From so many rows on, a model that is of no use is degraded, however slowly its errors wander.
const LEAST_ROWS_FOR_USE: usize = 10;
/// It is of no use at so many times its expected error, and so many times that of a constant.
const USELESS: [f64; 2] = [2.0, 1.2];
/// The share of the target's standard deviation that may be rounding.
const ROUNDING: f64 = 1e-6;

pub struct Check {
    pub error: f64,
    pub expected: f64,
    pub limit: f64,
    /// The mean residual of numbers.
    pub bias: f64,
}

/// The profiles are those of the target and of the held-out losses in training.
pub fn check(
    loss: &dyn Loss,
    target: &Target,
    predicted: &Prediction,
    (values, losses): (&Profile, &Profile),
) -> Result<Check> {
    values.check().and(losses.check())?;
    let (error, expected) = (loss.error(target, predicted), loss.in_units(losses.mean));
    let is_number = target.kind == TargetKind::Number;
    let bias =
        if is_number { target.mean_of(loss.residuals(target, predicted).data()) } else { 0.0 };
    let mut limit = loss.in_units(loss_ratio_limit(losses, target.rows()) * losses.mean);
    if target.rows() >= LEAST_ROWS_FOR_USE {
        limit = limit.min((USELESS[0] * expected).max(USELESS[1] * constant_error(loss, target)));
        if is_number {
            // It is of no use either if its bias exceeds the target's whole spread in training.
            let scatter = (error * error - bias * bias).max(0.0).sqrt();
            limit = limit.min(libm::hypot(scatter, values.sd()));
        }
    }
    let limit = limit.max(TOLERATED * expected) + ROUNDING * values.sd();
    Ok(Check { error, expected, limit, bias })
}

fn constant_error(loss: &dyn Loss, target: &Target) -> f64 {
    let start = loss.start(target);
    loss.error(target, &Prediction::from_fn(target.rows(), start.len(), |_, k| start[k]))
}

/// By how many standard errors the `new` predictions beat the `old`.
pub fn certainty_of_gain(
    loss: &dyn Loss,
    target: &Target,
    old: &Prediction,
    new: &Prediction,
) -> f64 {
    let gains = loss.gains(target, old, new);
    t_statistic(
        &gains.iter().enumerate().map(|(i, gain)| gain * target.weight(i)).collect::<Vec<_>>(),
    )
}

/// How many times its usual mean the loss of so many `rows` may reach by chance. It is taken to be
/// a scaled chi-squared, with the spread that it had before.
fn loss_ratio_limit(losses: &Profile, rows: usize) -> f64 {
    let degrees =
        |sd: f64| if sd > 0.0 { (2.0 * (losses.mean / sd).powi(2)).clamp(1e-3, 1e6) } else { 1e6 };
    let (in_batch, _) = losses.spread_of_mean(rows);
    let in_training = losses.sd() / (losses.rows as f64).sqrt();
    FisherSnedecor::new(degrees(in_batch), degrees(in_training))
        .expect("positive degrees")
        .inverse_cdf(1.0 - CHANCE)
}
