//! The batches that would spoil a reference. The few that stand out most are set aside, so that
//! they cannot vouch for each other, and are judged by a detector that has learned from the rest.

use super::neighbours::{LEAST_BATCHES, Neighbours};
use super::{Batch, DURATION, Detector, Rows, SPIKE, STUCK, Verdicts, learn, limits};
use crate::error::Result;
use crate::math::simd::argmax;
use crate::math::stats::{all, thinned};
use crate::runtime::Control;

/// The rest have narrower limits than all good batches would, so a suspect is odd only if it passes
/// them by this factor.
const CLEARLY_BEYOND: f64 = 1.3;
/// For the same reason, it has left their band only at this deviation.
const FAR_OUT: f64 = 3.6;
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
    let some =
        |numbers: &[usize]| numbers.iter().map(|&k| batches[k].clone()).collect::<Vec<Batch>>();
    let ends: Vec<f64> = batches.iter().map(|batch| batch.ages[batch.len() - 1]).collect();
    let untimely = limits::untimely(&ends);
    let mut odd: Vec<Odd> =
        untimely.iter().map(|&batch| Odd { batch, vote: DURATION, tag: None }).collect();
    let mut rest = all(batches.len());
    rest.retain(|batch| !untimely.contains(batch));
    if rest.len() > LEAST_BATCHES {
        let suspects = limits::suspects(&learn(&some(&rest), true, control)?.peaks);
        let suspects: Vec<usize> = suspects.into_iter().map(|k| rest[k]).collect();
        rest.retain(|batch| !suspects.contains(batch));
        let detector = learn(&some(&thinned(&rest, MOST_JUDGES)), false, control)?.into_detector();
        let neighbours = Neighbours::new(&detector.deviations, &detector.path);
        let judge = |k: usize| judged(suspects[k], &batches[suspects[k]], &detector, &neighbours);
        odd.extend(control.map(suspects.len(), judge)?.into_iter().flatten());
    }
    odd.sort_by_key(|odd| odd.batch);
    Ok(odd)
}

/// The finding on a suspect, which has this `number`. A good batch at the edge of the others has no
/// neighbours either, so a signal counts only where it also leaves their band. One odd row makes no
/// odd batch.
fn judged(
    number: usize,
    batch: &Batch,
    detector: &Detector,
    neighbours: &Neighbours,
) -> Option<Odd> {
    let Verdicts { votes, blamed, .. } = detector.judge(batch, neighbours, CLEARLY_BEYOND, false);
    let (path, tags) = (&detector.path, batch.x.cols());
    let deviations = path.deviations(batch, &path.align(batch));
    let finding_at = |row: usize| {
        let (vote, score) = argmax(&votes.row(row));
        let tag = Some(blamed[row]).filter(|&tag| tag < tags);
        let is_within = tag.is_some_and(|tag| deviations[row * tags + tag].abs() < FAR_OUT);
        let counts = score > 1.0 && vote != SPIKE && (vote == STUCK || !is_within);
        counts.then_some((score, Odd { batch: number, vote, tag }))
    };
    let findings = (0..batch.len()).filter_map(finding_at);
    findings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, odd)| odd)
}
