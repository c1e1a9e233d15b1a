//! Principal components. More of them always fit a held-out row better, so validation predicts each
//! of its cells from the others (Bro, Kjeldahl, Smilde and Kiers, "Cross-validation of Component
//! Models: A Critical Look at Current Methods").

use super::{Fit, MOST_COMPONENTS, enough};
use crate::engines::linear::path::{FOLDS, stretches};
use crate::error::Result;
use crate::math::eigen::Components;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy, dot};
use crate::math::stats::{all, thinned};
use crate::runtime::Control;

/// Validation uses at most so many rows.
const MOST_VALIDATED_ROWS: usize = 2_500;
/// A column whose leverage is this near to 1 cannot be predicted from the others.
const LEAST_FREE_SHARE: f64 = 1e-9;

/// Of the z-scores `z`, with the number of components that is `given`, or else validated.
pub fn fit(z: &Matrix, given: Option<usize>, control: &Control) -> Result<Fit> {
    let validated = if given.is_none() { validate(z, control)? } else { Vec::new() };
    let all = Components::of(z, control)?.loadings;
    let count = given.unwrap_or(enough(&validated)).min(all.cols());
    // A component's sign is free, and its largest loading is made positive.
    let sign = |loadings: &[f64]| {
        loadings[argmax(&loadings.iter().map(|value| value.abs()).collect::<Vec<_>>()).0].signum()
    };
    let signs: Vec<f64> = all.columns().take(count).map(sign).collect();
    let loadings = Matrix::from_fn(z.cols(), count, |j, k| signs[k] * all.at(j, k));
    Ok(Fit { rotation: loadings.clone(), loadings, validated })
}

fn validate(z: &Matrix, control: &Control) -> Result<Vec<f64>> {
    let z = z.select_rows(&thinned(&all(z.rows()), MOST_VALIDATED_ROWS));
    let most = MOST_COMPONENTS.min(z.cols() - 1).min(z.rows() / 2).max(1);
    let by_fold = control.each(FOLDS, |fold| {
        let held_out: Vec<usize> = stretches(fold, z.rows()).into_iter().flatten().collect();
        let others: Vec<usize> = (0..z.rows()).filter(|row| !held_out.contains(row)).collect();
        let loadings = Components::of(&z.select_rows(&others), control)?.loadings;
        Ok(squared_errors(&z.select_rows(&held_out), &loadings, most))
    })?;
    let total = dot(z.data(), z.data());
    Ok((0..most)
        .map(|k| 1.0 - by_fold.iter().map(|errors| errors[k]).sum::<f64>() / total)
        .collect())
}

/// For 1 to `most` components, the squared errors of predicting each cell of `z` from the rest of
/// its row. Such an error is the cell's residual over one less the leverage of its column.
fn squared_errors(z: &Matrix, loadings: &Matrix, most: usize) -> Vec<f64> {
    let (mut residuals, mut free) = (z.map(|value| value), vec![1.0; z.cols()]);
    let with_component = |k: usize| {
        if k < loadings.cols() {
            let mut scores = vec![0.0; z.rows()];
            z.columns()
                .zip(loadings.col(k))
                .for_each(|(column, &by)| axpy(by, column, &mut scores));
            for (j, loading) in loadings.col(k).iter().enumerate() {
                axpy(-loading, &scores, residuals.col_mut(j));
                free[j] -= loading * loading;
            }
        }
        // No column counts as worse than its mean would predict it. One that is unrelated to the
        // others is a component by itself, and would otherwise bar all weaker ones.
        let of_column = |j: usize| {
            let (left, whole) = (dot(residuals.col(j), residuals.col(j)), dot(z.col(j), z.col(j)));
            if free[j] > LEAST_FREE_SHARE { whole.min(left / (free[j] * free[j])) } else { whole }
        };
        (0..z.cols()).map(of_column).sum()
    };
    (0..most).map(with_component).collect()
}
