//! A row in the vicinity of a batch or a copy that the model knows is predicted by a second
//! predictor, which was chosen for just such rows.

use super::predictor::{Estimates, EstimatesGraph, Predictor};
use crate::graph::Tensor;
use crate::trust::vicinity::Vicinity;
use crate::typed;

typed! {
    pub struct Familiar<'a> { pub vicinity: Vicinity<'a>, pub predictor: Predictor<'a> }
}

/// Replaces the `estimates` of the `rows` by those that the second predictor gave for them.
pub fn apply(estimates: &mut Estimates, second: &Estimates, rows: &[usize]) {
    estimates.values.set_rows(rows, &second.values);
    for (&row, &scale) in rows.iter().zip(&second.scales) {
        estimates.scales[row] = scale;
    }
}

pub fn export<'g>(
    estimates: EstimatesGraph<'g>,
    second: EstimatesGraph<'g>,
    is_familiar: Tensor<'g>,
) -> EstimatesGraph<'g> {
    EstimatesGraph {
        values: is_familiar.pick(second.values, estimates.values),
        scales: is_familiar.pick(second.scales, estimates.scales),
    }
}
