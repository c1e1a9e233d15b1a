//! What draws of the targets say of a point. Each matrix has a row for each point, and a column for
//! each draw.

use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::normal::quantile;
use crate::math::stats::{all, mean, ranks, sd};
use crate::seed::Seed;
use crate::trust::joint::root_of;
use rand::seq::SliceRandom;

/// A column of `count` probabilities for each target, evenly spaced and with a normal copula.
pub fn probabilities(count: usize, correlations: &Matrix, seed: Seed) -> Result<Matrix<'static>> {
    let middle = |rank: f64| (rank + 0.5) / count as f64;
    let shuffled = |k: usize| {
        let mut order = all(count);
        order.shuffle(&mut seed.part(k).rng());
        order.into_iter().map(|rank| quantile(middle(rank as f64))).collect::<Vec<_>>()
    };
    let independent =
        Matrix::from_columns(count, &(0..correlations.cols()).map(shuffled).collect::<Vec<_>>());
    let correlated =
        Matrix::from_view(independent.view().dot(&root_of(correlations)?.view()).view());
    Ok(Matrix::from_columns(count, &correlated.columns().map(ranks).collect::<Vec<_>>())
        .map(|rank| middle(rank - 1.0)))
}

pub struct Verdict {
    /// The chance that all conditions hold, and then each alone.
    pub chances: Vec<f64>,
    /// 0 if the first reaches the level. It grows with the distance from there.
    pub shortfall: f64,
}

/// A condition holds where its slack is at least 0, after giving up the point's `margin` in
/// standard deviations.
pub fn of_conditions(slacks: &[Matrix], point: usize, margin: f64, level: f64) -> Verdict {
    let share = |slacks: &[f64]| {
        slacks.iter().filter(|&&slack| slack >= 0.0).count() as f64 / slacks.len() as f64
    };
    let (mut least, mut chances) = (vec![f64::INFINITY; slacks[0].cols()], vec![0.0]);
    for condition in slacks {
        let mut draws = condition.row(point);
        let given_up = margin * sd(&draws);
        draws.iter_mut().for_each(|slack| *slack -= given_up);
        least.iter_mut().zip(&draws).for_each(|(least, slack)| *least = least.min(*slack));
        chances.push(share(&draws));
    }
    chances[0] = share(&least);
    let rank = (((1.0 - level) * least.len() as f64) as usize).min(least.len() - 1);
    let depth = -*least.select_nth_unstable_by(rank, f64::total_cmp).1;
    let shortfall = if chances[0] < level { level - chances[0] + depth.max(0.0) } else { 0.0 };
    Verdict { chances, shortfall }
}

/// The mean gain of some `losses` on the `best` so far. If no draw gains, the result is
/// the negative distance of the nearest one.
pub fn improvement(losses: &[f64], best: f64) -> f64 {
    let gains: Vec<f64> = losses.iter().map(|loss| (best - loss).max(0.0)).collect();
    let nearest = losses.iter().map(|loss| best - loss).fold(f64::NEG_INFINITY, f64::max);
    if nearest > 0.0 { mean(&gains) } else { nearest }
}
