//! The evidence by which RELIEF and principal components choose among the columns of a feature set.

use crate::data::dataset::Dataset;
use crate::data::scale::{Normalisation, Scaling};
use crate::error::Result;
use crate::features::relief::{QUERIES, Relief};
use crate::features::{cutoffs, horn};
use crate::math::eigen::Components;
use crate::math::matrix::Matrix;
use crate::math::stats::all;
use crate::runtime::Control;
use crate::seed::Seed;
use crate::typed;

/// RELIEF weighs the inputs anew without each of so many folds.
const FOLDS: usize = 5;

typed! {
    pub struct ReliefPlan {
        /// The number of inputs that the cut-off "K best" takes.
        pub k: usize,
        pub neighbours: usize,
        /// Each row's fold. Without them, the rows are dealt out in turn.
        pub folds: Option<Vec<usize>>,
    }
}

pub struct Relevance {
    /// The mean over the folds.
    pub weights: Vec<f64>,
    /// For each input and cut-off, the number of folds that chose it.
    pub counts: Matrix<'static>,
    /// Whether the target told anything in any fold.
    pub informed: bool,
}

pub fn varying(x: &Matrix) -> Vec<usize> {
    (0..x.cols()).filter(|&j| x.col(j).iter().any(|&value| value != x.at(0, j))).collect()
}

/// Algorithm 6.
pub fn relevance(
    data: &Dataset,
    plan: &ReliefPlan,
    seed: Seed,
    control: &Control,
) -> Result<Relevance> {
    let Dataset { x, target } = data;
    let relief = Relief { x, y: &target.values, kind: target.kind, neighbours: plan.neighbours };
    let fold_of = |row: usize| plan.folds.as_ref().map_or(row % FOLDS, |folds| folds[row]);
    let (mut sums, mut counts, mut informed) =
        (vec![0.0; x.cols()], vec![0.0; x.cols() * cutoffs::COUNT], false);
    let count = FOLDS.min(x.rows());
    control.expect(count * (x.rows() - x.rows() / count).min(QUERIES));
    for fold in 0..count {
        let rows: Vec<usize> = (0..x.rows()).filter(|&row| fold_of(row) != fold).collect();
        let of_fold = relief.weights(&rows, seed.part(fold), control)?;
        informed |= of_fold.is_some();
        let weights = of_fold.unwrap_or(vec![0.0; x.cols()]);
        let most = Some(weights.iter().copied().fold(0.0, f64::max)).filter(|&most| most > 0.0);
        let relative: Vec<f64> =
            weights.iter().map(|weight| weight / most.unwrap_or(1.0)).collect();
        counts
            .iter_mut()
            .zip(cutoffs::select(&relative, plan.k).data())
            .for_each(|(sum, chosen)| *sum += chosen);
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
    }
    let weights = sums.into_iter().map(|sum| sum / count as f64).collect();
    Ok(Relevance { weights, counts: Matrix::new(counts, x.cols(), cutoffs::COUNT), informed })
}

/// The components of the z-scores of `columns`.
pub fn components(x: &Matrix, columns: &[usize], control: &Control) -> Result<Components> {
    let x = if columns.len() < x.cols() { x.select(&all(x.rows()), columns) } else { x.borrowed() };
    Components::of(&Scaling::fit(Normalisation::ZScore, &x).apply(&x), control)
}

/// The number of common factors, where there are enough rows and independent columns to tell.
pub fn factors(
    components: &Components,
    rows: usize,
    seed: Seed,
    control: &Control,
) -> Result<usize> {
    let (variances, cols) = (&components.variances, components.loadings.rows());
    if cols < 3 || rows <= cols || variances.len() < cols {
        return Ok(0);
    }
    horn::factors(variances, rows, cols, seed, control)
}
