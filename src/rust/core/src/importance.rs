//! Permutation importance.

use crate::error::Result;
use crate::math::stats::sum_of_squared_errors;
use crate::matrix::Matrix;
use crate::model::predict;
use crate::record::Record;
use crate::runtime::Control;
use rayon::prelude::*;

/// Other `values` for some `columns`.
pub struct Patch<'a> {
    pub columns: Vec<usize>,
    pub values: &'a Matrix<'a>,
}

/// The squared error on `x` as it is, and then with each of the patches.
pub fn patched_errors(
    members: &[&Record],
    (x, y): (&Matrix, &[f64]),
    patches: &[Patch],
    control: &Control,
) -> Result<Vec<f64>> {
    let error = |patch: Option<&Patch>| {
        let mut x = x.select_rows(&(0..y.len()).collect::<Vec<_>>());
        if let Some(patch) = patch {
            let columns = patch.columns.iter().zip(patch.values.columns());
            columns.for_each(|(&j, values)| x.col_mut(j).copy_from_slice(values));
        }
        Ok(sum_of_squared_errors(y, &predict(members, &x, control)?))
    };
    (0..=patches.len()).into_par_iter().map(|k| error(patches.get(k.wrapping_sub(1)))).collect()
}
