//! The first runs of an experiment, spread over the space and over each input alone. The criterion
//! is that of Joseph, Gul and Ba, "Maximum Projection Designs for Computer Experiments".

use super::space::Axis;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::argmax;
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;

/// So many swaps are tried for each run.
const SWAPS_PER_RUN: usize = 300;
/// Each run is chosen anew so often.
const EXCHANGE_ROUNDS: usize = 4;
/// The mean squared gap between two random values is 1/6. This keeps a product of many near 1.
const GAP_FACTOR: f64 = 6.0;

/// How much two of so many `runs` crowd each other.
fn crowding(axes: &[Axis], runs: usize, a: &[f64], b: &[f64]) -> f64 {
    let factor = |(axis, (&a, &b)): (&Axis, (&f64, &f64))| {
        let values = axis.choices.as_ref().map_or(runs, Vec::len) as f64;
        if axis.width() > 0.0 {
            GAP_FACTOR * (axis.gap(a, b).powi(2) + values.powi(-2))
        } else {
            1.0
        }
    };
    axes.iter().zip(a.iter().zip(b)).map(factor).product::<f64>().recip()
}

/// Swaps values between the `runs`, so that each input keeps its values and a Latin hypercube stays
/// one.
pub fn by_swaps(
    axes: &[Axis],
    runs: &Matrix,
    rng: &mut Rng,
    control: &Control,
) -> Result<Matrix<'static>> {
    let count = runs.rows();
    let mut points: Vec<Vec<f64>> = (0..count).map(|run| runs.row(run)).collect();
    for _ in 0..SWAPS_PER_RUN * count {
        control.check()?;
        let ([a, b], j) =
            ([(); 2].map(|()| rng.random_range(0..count)), rng.random_range(0..axes.len()));
        let total = |points: &[Vec<f64>]| -> f64 {
            let others = (0..count).filter(|&other| other != a && other != b);
            let with_both = |other: usize| {
                [a, b].map(|run| crowding(axes, count, &points[run], &points[other]))
            };
            others.flat_map(with_both).sum()
        };
        let (before, values) = (total(&points), (points[a][j], points[b][j]));
        (points[b][j], points[a][j]) = values;
        if total(&points) > before {
            (points[a][j], points[b][j]) = values;
        }
    }
    Ok(Matrix::from_columns(axes.len(), &points).transposed())
}

/// The rows of `count` different `candidates`, of which there are at least so many. Each in turn
/// gives way to the candidate that the others crowd least.
pub fn by_exchange(
    axes: &[Axis],
    candidates: &Matrix,
    count: usize,
    control: &Control,
) -> Result<Vec<usize>> {
    let points = candidates.transposed();
    let crowded_by = |run: usize| -> Vec<f64> {
        let of_candidate = |(candidate, point): (usize, &[f64])| {
            if candidate == run {
                f64::INFINITY
            } else {
                crowding(axes, count, points.col(run), point)
            }
        };
        points.columns().enumerate().map(of_candidate).collect()
    };
    let mut chosen: Vec<usize> = (0..count).collect();
    let mut crowdings: Vec<Vec<f64>> = chosen.iter().map(|&run| crowded_by(run)).collect();
    for place in (0..count).cycle().take(EXCHANGE_ROUNDS * count) {
        control.check()?;
        let mut room = vec![0.0; points.cols()];
        for (_, crowding) in crowdings.iter().enumerate().filter(|&(other, _)| other != place) {
            room.iter_mut().zip(crowding).for_each(|(room, crowding)| *room -= crowding);
        }
        chosen[place] = argmax(&room).0;
        crowdings[place] = crowded_by(chosen[place]);
    }
    Ok(chosen)
}
