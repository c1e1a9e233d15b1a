//! Trials with one split, whose fits are kept.

use super::grid::{Task, run_on};
use super::problem::{Problem, Split};
use super::trials::{HeldOut, Verdict};
use crate::error::{Error, Result};
use crate::model::pipeline::Member;
use crate::model::recipe::Training;
use crate::runtime::Control;
use rayon::prelude::*;

/// For each member, its verdict by the `judge`, which is the problem of the held-out rows.
pub fn run(
    problem: &Problem,
    members: &[Member],
    split: &Split,
    judge: &Problem,
    control: &Control,
) -> Result<Vec<Verdict>> {
    control.expect(members.len());
    let training = Training { rows: &split.train, ..problem.training_of(0) };
    let try_member = |member: &Member| {
        let task =
            Task { recipe: member.recipe(), split: 0, with_training_error: true, keeps_fit: true };
        let result = match run_on(problem, &task, &training, &split.test, control) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => Verdict::Failed(error.to_string()),
            Ok(outcome) => {
                let each = outcome.predictions.into_iter().zip(outcome.training_error);
                let outputs = each
                    .map(|(predictions, error)| {
                        HeldOut::new(judge, task.recipe, &predictions, error)
                    })
                    .collect();
                Verdict::Scored {
                    outputs,
                    note: outcome.note,
                    fits: outcome.fit.into_iter().collect(),
                }
            }
        };
        control.step().map(|()| result)
    };
    members.par_iter().with_max_len(1).map(try_member).collect()
}
