//! The batches that would spoil a reference. The few that stand out most are set aside, so that they
//! cannot vouch for each other, and are judged by a detector that has learned from the rest.

use super::neighbours::{LEAST_BATCHES, Neighbours};
use super::{Batch, DURATION, Rows, learn, limits};
use crate::error::Result;
use crate::math::simd::argmax;
use crate::math::stats::{all, thinned};
use crate::runtime::Control;

/// The rest have narrower limits than all good batches would, so a suspect is odd only if it passes
/// them by this factor.
const CLEARLY_BEYOND: f64 = 1.6;
/// So many batches are enough to judge the suspects by.
const MOST_JUDGES: usize = 150;

/// The number of a batch, and the vote and the tag that show it to be odd. Its duration has no tag.
pub struct Odd {
    pub batch: usize,
    pub vote: usize,
    pub tag: Option<usize>,
}

pub fn find(rows: &Rows, control: &Control) -> Result<Vec<Odd>> {
    let batches = rows.batches()?;
    let some = |numbers: &[usize]| numbers.iter().map(|&k| batches[k].clone()).collect::<Vec<Batch>>();
    let ends: Vec<f64> = batches.iter().map(|batch| batch.ages[batch.len() - 1]).collect();
    let untimely = limits::untimely(&ends);
    let mut odd: Vec<Odd> = untimely.iter().map(|&batch| Odd { batch, vote: DURATION, tag: None }).collect();
    let mut rest = all(batches.len());
    rest.retain(|batch| !untimely.contains(batch));
    if rest.len() > LEAST_BATCHES {
        let suspects = limits::suspects(&learn(&some(&rest), true, control)?.peaks);
        let suspects: Vec<usize> = suspects.into_iter().map(|k| rest[k]).collect();
        rest.retain(|batch| !suspects.contains(batch));
        let detector = learn(&some(&thinned(&rest, MOST_JUDGES)), false, control)?.into_detector();
        let neighbours = Neighbours::new(&detector.deviations, &detector.path);
        let judge = |k: usize| {
            let (batch, tags) = (suspects[k], rows.x.cols());
            let verdicts = detector.judge(&batches[batch], &neighbours, CLEARLY_BEYOND, false);
            let (cell, highest) = argmax(verdicts.votes.data());
            let (row, vote) = (cell % verdicts.votes.rows(), cell / verdicts.votes.rows());
            let tag = Some(verdicts.blamed[row]).filter(|&tag| tag < tags);
            (highest > 1.0).then_some(Odd { batch, vote, tag })
        };
        odd.extend(control.map(suspects.len(), judge)?.into_iter().flatten());
    }
    odd.sort_by_key(|odd| odd.batch);
    Ok(odd)
}
