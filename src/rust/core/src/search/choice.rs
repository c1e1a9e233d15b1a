//! The choice between a blend, the single winner of the vote, and the baseline. They are compared
//! on predictions for which each split's choice was made without that split, and those are also
//! what the model's error is reported from.

use super::blend::{Blend, Products, STEPS};
use super::pooling;
use super::problem::Problem;
use crate::data::dataset::{Prediction, TargetKind};
use crate::error::{Error, Result};
use crate::fields;
use crate::math::matrix::gather;
use crate::math::stats::{all, mean, quantile, t_statistic};
use crate::metrics::scores::score;
use crate::runtime::Control;

/// A single candidate is preferred to the blend if it leads over the folds by so many standard
/// errors.
const CLEAR_LEAD: f64 = 2.0;

/// A few gross errors can drown a plain gain on all other rows. So a gain also counts if it is
/// so many standard errors once this share of the rows, the largest, are capped.
const CLEAR_CAPPED_LEAD: f64 = 3.0;
const CAPPED_SHARE: f64 = 0.1;

/// Whether the rows' `gains` are more than luck.
fn is_gain(gains: &[f64]) -> bool {
    let mut sizes: Vec<f64> = gains.iter().map(|gain| gain.abs()).collect();
    let cap = quantile(&mut sizes, 1.0 - CAPPED_SHARE);
    let capped: Vec<f64> = gains.iter().map(|gain| gain.min(cap).max(-cap)).collect();
    t_statistic(gains) > 1.0 || (mean(gains) > 0.0 && t_statistic(&capped) > CLEAR_CAPPED_LEAD)
}

/// How candidates for numbers may be put together.
#[derive(Clone, Copy, PartialEq)]
pub enum Blending {
    None,
    Greedy,
    /// Such a blend has its share of the baseline, so any gain over that is enough. It may also be
    /// `always` used.
    ByPrecision {
        always: bool,
    },
}

fields! {
    Blending, |record, name| match record.text(name)? {
        "none" => Ok(Blending::None),
        "greedy" => Ok(Blending::Greedy),
        "by precision" => Ok(Blending::ByPrecision { always: false }),
        "always by precision" => Ok(Blending::ByPrecision { always: true }),
        _ => Err(Error::Damaged(name.into())),
    };
}

/// `candidates` holds out-of-fold predictions, the baseline's first. Only the `eligible` ones may
/// win alone.
pub fn choose(
    problem: &Problem,
    candidates: &[Prediction],
    eligible: &[usize],
    (orness, blending): (f64, Blending),
    control: &Control,
) -> Result<Blend> {
    let (folds, target) = (problem.tests(problem.scored()), &problem.data.target);
    let gains = |old: &Prediction, new: &Prediction| -> Vec<f64> {
        problem
            .loss
            .gains(target, old, new)
            .iter()
            .enumerate()
            .map(|(i, gain)| gain * target.weight(i))
            .collect()
    };
    let over_baseline =
        |best: &Blend| gather(&gains(&candidates[0], &best.held_out), &folds.concat());
    let beats_baseline = |best: &Blend| is_gain(&over_baseline(best));
    if let TargetKind::Classes(_) = target.kind {
        let pooled = pooling::pool(problem, candidates, control)?;
        return Ok(if beats_baseline(&pooled) {
            pooled
        } else {
            voted(problem, candidates, &[0], orness)
        });
    }
    let products = Products::new(problem, candidates, control)?;
    if let Blending::ByPrecision { always } = blending {
        let blend = products.blend_by_precision();
        let is_of_use = always || mean(&over_baseline(&blend)) > 0.0;
        return Ok(if is_of_use { blend } else { voted(problem, candidates, &[0], orness) });
    }
    let (mut blend, single) = (products.blend(STEPS), products.blend(1));
    // A blend caps its largest errors. Where those lie on one side, the baseline seems to help by
    // drawing predictions away from them, so it has to help on the errors as they are.
    if blend.weights[0] > 0.0 && candidates.len() > 1 {
        let without = products.blend_of_learners(STEPS);
        if mean(&gather(&gains(&blend.held_out, &without.held_out), &folds.concat())) > 0.0 {
            blend = without;
        }
    }
    let single_gains = gains(&blend.held_out, &single.held_out);
    let by_fold: Vec<f64> = folds.iter().map(|rows| mean(&gather(&single_gains, rows))).collect();
    let blended = blending == Blending::Greedy
        && blend.weights.iter().filter(|&&weight| weight > 0.0).count() > 1
        && t_statistic(&by_fold) < CLEAR_LEAD;
    let best = if blended { blend } else { single };
    Ok(match (beats_baseline(&best) && !eligible.is_empty(), blended) {
        (true, true) => best,
        (true, false) => voted(problem, candidates, eligible, orness),
        (false, _) => voted(problem, candidates, &[0], orness),
    })
}

/// The one of the `eligible` candidates that wins the vote of the metrics.
fn voted(problem: &Problem, candidates: &[Prediction], eligible: &[usize], orness: f64) -> Blend {
    let winner_on = |splits: Vec<usize>| {
        let folds = problem.tests(splits);
        let metrics =
            |&k: &usize| score(problem.loss, &problem.data.target, &candidates[k], &folds).pooled;
        eligible[problem.winner(&eligible.iter().map(metrics).collect::<Vec<_>>(), orness)]
    };
    let mut held_out = Prediction::missing(problem.data.rows(), candidates[0].cols());
    for split in problem.scored() {
        let rows = &problem.splits[split].test;
        held_out.set_rows(rows, &candidates[winner_on(problem.informing(split))].select_rows(rows));
    }
    let winner = winner_on(problem.scored().collect());
    Blend {
        weights: all(candidates.len()).into_iter().map(|k| f64::from(k == winner)).collect(),
        held_out,
    }
}

/// The OWA scores of the baseline and the `eligible` candidates.
pub fn votes(
    problem: &Problem,
    candidates: &[Prediction],
    eligible: &[usize],
    orness: f64,
) -> Vec<f64> {
    let metrics = [0].iter().chain(eligible).map(|&k| problem.score(&candidates[k]).pooled);
    problem.vote(&metrics.collect::<Vec<_>>(), orness)
}
