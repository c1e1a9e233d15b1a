//! Trains a network on `Σ error² + λ Σ weight²`, choosing λ from the training rows.
//!
//! λ follows MacKay, "A Practical Bayesian Framework for Backpropagation Networks": with γ the
//! number of weights that the data determine, `λ = γ σ² / Σ weight²` and
//! `σ² = Σ error² / (n - γ)`. It is large for a few noisy rows and falls towards 0 for clean ones.

use super::kernel::Passes;
use super::{Shallow, Shape, activations};
use crate::data::dataset::Target;
use crate::error::Result;
use crate::loss::Loss;
use crate::math::cholesky::Cholesky;
use crate::math::lbfgs::{Stop, minimise};
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::runtime::Control;
use crate::seed::Seed;

const FIRST_PENALTY: f64 = 0.03;
const PENALTY_RANGE: (f64, f64) = (1e-7, 3.0);
/// The iterations of a round. A working target is renewed only between rounds, so they stay short.
const FIRST_ROUND: usize = 25;
const LONGEST_ROUND: usize = 800;
const LONGEST_WORKING_ROUND: usize = 100;
/// γ is estimated on at most this many rows.
const SAMPLE: usize = 192;

pub struct Training {
    pub loss: &'static dyn Loss,
    pub iterations: usize,
    /// `None` lets the data choose.
    pub penalty: Option<f64>,
    /// Training ends when 50 iterations lower the objective by less than this share.
    pub tolerance: f64,
}

pub struct Trained {
    pub penalty: f64,
    pub iterations: usize,
    pub converged: bool,
}

/// Improves `weights` on `x` and the scaled `target`, in rounds of doubling length. Between them λ
/// is chosen anew, and so is the working target of a loss other than the squared error.
pub fn train(
    x: &Matrix,
    target: &Target,
    shape: Shape,
    weights: &mut Vec<f64>,
    training: &Training,
    seed: Seed,
    control: &Control,
) -> Result<Trained> {
    let (y, loss) = (&target.values, training.loss);
    let mut passes = Passes::new(x, y, target.weights.as_deref(), shape);
    let longest_round = if loss.is_quadratic() { LONGEST_ROUND } else { LONGEST_WORKING_ROUND };
    let sample = x.select_rows(&seed.sample(y.len(), SAMPLE.min(2 * shape.weights())));
    let mut penalty = training.penalty.unwrap_or(FIRST_PENALTY);
    let (mut used, mut round) = (0, FIRST_ROUND);
    loop {
        if !loss.is_quadratic() {
            let fitted = match used {
                0 => vec![loss.start(target)[0]; y.len()],
                _ => Shallow { shape, weights }.output(x, control)?,
            };
            passes.set_target(&loss.working_target(target, &fitted));
        }
        let iterations = round.min(training.iterations - used);
        let stop = Stop { iterations, window: 50, relative: training.tolerance, absolute: 0.0 };
        let reached = minimise(weights, stop, |w, gradient| {
            let misfit = passes.loss(w, gradient, control)?;
            axpy(penalty, w, gradient);
            Ok(misfit + penalty * dot(w, w) / 2.0)
        })?;
        used += reached.iterations;
        let mut next = penalty;
        if training.penalty.is_none() && used < training.iterations {
            let size = dot(weights, weights);
            let squares = (2.0 * reached.value - penalty * size).max(0.0);
            // Inputs of a huge scale can defeat the estimate; λ then stays as it is.
            if let Ok(gamma) = determined(&sample, y.len(), shape, weights, penalty) {
                let wanted = gamma * squares / ((y.len() as f64 - gamma).max(1.0) * size);
                next = wanted.max(penalty / 10.0).min(penalty * 3.0);
                next = next.clamp(PENALTY_RANGE.0, PENALTY_RANGE.1);
            }
        }
        let converged = reached.converged && (next - penalty).abs() <= 0.2 * penalty;
        if converged || used >= training.iterations {
            return Ok(Trained { penalty, iterations: used, converged });
        }
        (penalty, round) = (next, (2 * round).min(longest_round));
    }
}

/// `γ = tr(K (K + λ)⁻¹)`, where `K` holds the products of the rows' gradients. Each of the
/// `sample`'s rows stands for its share of all `n`.
fn determined(
    sample: &Matrix,
    n: usize,
    shape: Shape,
    weights: &[f64],
    penalty: f64,
) -> Result<f64> {
    let m = sample.rows();
    let (units, output) = weights.split_at(shape.output());
    let values: Vec<Vec<f64>> =
        units.chunks(shape.inputs + 1).map(|unit| activations(unit, sample)).collect();
    let hidden = Matrix::from_columns(m, &values);
    let derivatives = Matrix::from_fn(m, shape.hidden, |i, k| {
        output[k] * hidden.at(i, k) * (1.0 - hidden.at(i, k))
    });
    let gram = |matrix: &Matrix| matrix.view().dot(&matrix.view().t());
    let mut kernel = (gram(sample) + 1.0) * gram(&derivatives) + gram(&hidden) + 1.0;
    let ridge = penalty * m as f64 / n as f64;
    kernel.diag_mut().map_inplace(|d| *d += ridge);
    let inverse = Cholesky::new(kernel)?.inverse_factor();
    let entries = inverse.as_slice().expect("contiguous");
    Ok((m as f64 - ridge * dot(entries, entries)).max(1.0))
}
