//! Whose outliers are better treated as missing.

use super::pilots::{Choice, Judge, WORTHWHILE};
use crate::error::Result;
use crate::math::fences::tail_length;
use crate::math::matrix::Matrix;
use crate::math::stats::order;
use crate::model::feature::Features;

/// So many of the worst inputs are tried one by one.
const TRIED_ALONE: usize = 6;

/// The inputs with readings beyond the fences among the `columns`, the furthest first.
pub fn suspects(x: &Matrix, features: &Features, columns: &[usize]) -> Choice {
    let readings: Vec<usize> =
        columns.iter().copied().filter(|&j| features.0[j].kind.is_reading()).collect();
    let depths: Vec<f64> = readings.iter().map(|&j| -tail_length(x.col(j))).collect();
    let mut inputs = Choice::new();
    for place in order(&depths).into_iter().filter(|&place| depths[place] < -3.0) {
        let input = features.0[readings[place]].input;
        if !inputs.contains(&input) {
            inputs.push(input);
        }
    }
    inputs
}

/// Starts from the better of all `suspects` and none, and tries the opposite for each of the worst.
pub fn search(suspects: &Choice, errors: &mut Judge) -> Result<Choice> {
    let ends = errors(&[Choice::new(), suspects.clone()])?;
    let (chosen, limit) = match WORTHWHILE * ends[0] {
        limit if ends[1] < limit => (suspects.clone(), ends[1]),
        limit => (Choice::new(), limit),
    };
    if suspects.len() == 1 {
        return Ok(chosen);
    }
    let toggled = |inputs: &[usize]| -> Choice {
        suspects
            .iter()
            .copied()
            .filter(|input| chosen.contains(input) != inputs.contains(input))
            .collect()
    };
    let worst = &suspects[..suspects.len().min(TRIED_ALONE)];
    let alone = errors(&worst.chunks(1).map(toggled).collect::<Vec<_>>())?;
    let better: Choice = worst
        .iter()
        .zip(alone)
        .filter(|(_, error)| *error < limit)
        .map(|(&input, _)| input)
        .collect();
    let together = toggled(&better);
    Ok(if !better.is_empty() && errors(std::slice::from_ref(&together))?[0] < limit {
        together
    } else {
        chosen
    })
}
