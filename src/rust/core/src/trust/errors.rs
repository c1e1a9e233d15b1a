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
    let (expected, by_chance) =
        (loss.in_units(losses.mean), loss_ratio_limit(losses, target.rows()));
    let rounding = 1e-6 * values.sd();
    // However slowly its errors wander, a model that is worse than a constant is of no use.
    let useless = if target.rows() >= 10 {
        (2.0 * expected).max(1.2 * constant_error(loss, target))
    } else {
        f64::INFINITY
    };
    Ok(Check {
        error: loss.error(target, predicted),
        limit: loss.in_units(by_chance * losses.mean).min(useless).max(TOLERATED * expected)
            + rounding,
        bias: if target.kind == TargetKind::Number {
            target.mean_of(loss.residuals(target, predicted).data())
        } else {
            0.0
        },
        expected,
    })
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
    let (own, known) = (losses.spread_of_mean(rows).0, losses.sd() / (losses.rows as f64).sqrt());
    FisherSnedecor::new(degrees(own), degrees(known))
        .expect("positive degrees")
        .inverse_cdf(1.0 - CHANCE)
}
