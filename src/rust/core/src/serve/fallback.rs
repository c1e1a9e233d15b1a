//! Rows whose known target is stale are predicted by a second model that does without it. That
//! model adds a share of its own error at the last measurement, which fades with the measurement's
//! age.

use super::design::{KnownTargets, KnownTargetsGraph, Prepared};
use super::predictor::{Estimates, EstimatesGraph};
use crate::graph::Tensor;
use crate::trust::carry::Carry;

/// For each of the prepared rows, the position of the one in which its latest known target was
/// measured, if that can be predicted too.
fn measured_in(prepared: &Prepared, known: &KnownTargets, position: usize) -> Option<usize> {
    let age = Some(known.ages.at(position, 0)).filter(|age| !age.is_nan())?;
    prepared.slots.binary_search(&(prepared.slots[position] - age as usize)).ok()
}

/// The positions of the prepared rows that the fallback has to predict, in ascending order.
pub fn rows_needed(prepared: &Prepared, known: &KnownTargets) -> Vec<usize> {
    let stale = (0..prepared.rows.len()).filter(|&i| known.is_stale[i]);
    let with_measured = |i: usize| [Some(i), measured_in(prepared, known, i)];
    let mut needed: Vec<usize> = stale.flat_map(with_measured).flatten().collect();
    needed.sort_unstable();
    needed.dedup();
    needed
}

/// Replaces the `estimates` of the stale rows. `spare` has the fallback's for the rows `needed`.
pub fn apply(
    estimates: &mut Estimates,
    (spare, needed): (&Estimates, &[usize]),
    carry: Option<&Carry>,
    (prepared, known): (&Prepared, &KnownTargets),
) {
    for (k, &i) in needed.iter().enumerate().filter(|&(_, &i)| known.is_stale[i]) {
        let measured = measured_in(prepared, known, i).and_then(|i| needed.binary_search(&i).ok());
        let (correction, factor) = match (carry, measured) {
            (Some(carry), Some(measured)) => {
                let (share, left) = carry.at_age(known.ages.at(i, 0));
                (share * (known.latest[i] - spare.values.at(measured, 0)), left)
            }
            _ => (0.0, 1.0),
        };
        for column in 0..spare.values.cols() {
            estimates.values.col_mut(column)[i] = spare.values.at(k, column) + correction;
        }
        if let Some(scale) = estimates.scales.get_mut(i) {
            *scale = spare.scales[k] * factor;
        }
    }
}

pub fn export<'g>(
    estimates: EstimatesGraph<'g>,
    mut spare: EstimatesGraph<'g>,
    carry: Option<&Carry>,
    (is_ready, known): (Tensor<'g>, &KnownTargetsGraph<'g>),
) -> EstimatesGraph<'g> {
    if let Some(carry) = carry {
        let error = known.latest - is_ready.pick(spare.values, f64::NAN).rows_at(known.row);
        let (share, left) = carry.export_at_age(known.age);
        spare.values = spare.values + error.is_nan().pick(0.0, share * error);
        spare.scales = spare.scales * error.is_nan().pick(1.0, left);
    }
    EstimatesGraph {
        values: known.is_stale.pick(spare.values, estimates.values),
        scales: known.is_stale.pick(spare.scales, estimates.scales),
    }
}
