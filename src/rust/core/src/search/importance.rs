//! Permutation importance.

use crate::data::dataset::Dataset;
use crate::error::Result;
use crate::loss::Loss;
use crate::math::matrix::Matrix;
use crate::model::ensemble::Ensemble;
use crate::runtime::Control;
use crate::typed;
use rayon::prelude::*;

typed! {
    /// Other `values` for some `columns`.
    pub struct Patch<'a> {
        pub columns: Vec<usize>,
        pub values: Matrix<'a>,
    }
}

/// The mean loss on `data` as it is, and then with each of the patches.
pub fn patched_losses(
    model: &Ensemble,
    loss: &dyn Loss,
    data: &Dataset,
    patches: &[Patch],
    control: &Control,
) -> Result<Vec<f64>> {
    let mean_loss = |patch: Option<&Patch>| {
        let mut x = data.x.borrowed();
        if let Some(patch) = patch {
            let columns = patch.columns.iter().zip(patch.values.columns());
            columns.for_each(|(&j, values)| x.col_mut(j).copy_from_slice(values));
        }
        Ok(data.target.mean_of(&loss.rows(&data.target, &model.predict(&x, control)?)))
    };
    let versions: Vec<Option<&Patch>> =
        [None].into_iter().chain(patches.iter().map(Some)).collect();
    versions.into_par_iter().map(mean_loss).collect()
}
