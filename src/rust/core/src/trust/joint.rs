//! The chance that several values are all within their limits, when their errors have a normal
//! copula. It follows Genz, "Numerical Computation of Multivariate Normal Probabilities".

use crate::error::Result;
use crate::math::cholesky::Cholesky;
use crate::math::matrix::Matrix;
use crate::math::normal::{quantile, upper_tail};
use crate::math::simd::dot;
use crate::runtime::Control;

/// The shares of the correlations to try in turn. The last gives the identity, which always works.
const SHRUNK_SHARES: [f64; 3] = [0.8, 0.5, 0.0];
const POINTS: usize = 97;

/// The upper Cholesky factor. Correlations from different rows may not fit together, and are then
/// drawn toward 0.
pub fn root_of(correlations: &Matrix) -> Result<Matrix<'static>> {
    let count = correlations.rows();
    let shrunk = |share: f64| {
        Matrix::from_fn(
            count,
            count,
            |a, b| if a == b { 1.0 } else { share * correlations.at(a, b) },
        )
    };
    let factor = |share: f64| Cholesky::new(shrunk(share).view().to_owned());
    let cholesky = SHRUNK_SHARES
        .into_iter()
        .fold(factor(1.0), |cholesky, share| cholesky.or_else(|_| factor(share)))?;
    Ok(Matrix::from_view(cholesky.factor().t()))
}

/// `lower` and `upper` hold, for each row and value, its own chance of lying below that limit.
pub fn chances(
    lower: &Matrix,
    upper: &Matrix,
    correlations: &Matrix,
    control: &Control,
) -> Result<Vec<f64>> {
    let (count, root) = (correlations.rows(), root_of(correlations)?);
    let row = |i: usize| {
        if (0..count).any(|k| (upper.at(i, k) - lower.at(i, k)).is_nan()) {
            return f64::NAN;
        }
        let limits: Vec<[f64; 2]> =
            (0..count).map(|k| [lower.at(i, k), upper.at(i, k)].map(quantile)).collect();
        let at_point = |point: usize| {
            let (mut draws, mut chance) = (Vec::new(), 1.0);
            for (k, limits) in limits.iter().enumerate() {
                let mean = dot(&draws, root.col(k));
                let [low, high] = limits.map(|limit| upper_tail((mean - limit) / root.at(k, k)));
                // Powers of 5 step through all residues of 97, so each value gets its own even
                // order.
                let place = (0..7 * k).fold(point, |place, _| place * 5 % POINTS);
                draws.extend(
                    (k + 1 < count).then(|| {
                        quantile(low + (place as f64 + 0.5) / POINTS as f64 * (high - low))
                    }),
                );
                chance *= high - low;
            }
            chance
        };
        (0..POINTS).map(at_point).sum::<f64>() / POINTS as f64
    };
    control.each(lower.rows(), |i| Ok(row(i)))
}
