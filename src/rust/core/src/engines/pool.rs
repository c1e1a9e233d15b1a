//! Pools opinions on classes: the log of a probability is a weighted sum of theirs. The weights
//! need not sum to 1, so the pool also calibrates. The first opinion is the classes' shares. Its
//! weight may be negative, and the others' not.

use crate::data::dataset::Target;
use crate::loss::Loss;
use crate::loss::log_loss::LogLoss;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::softmax::softmax;

/// Is added to a probability, so that no opinion can rule a class out.
pub const FLOOR: f64 = 1e-4;

/// A smaller weight becomes 0, so that the model need not keep that member.
const LEAST_WEIGHT: f64 = 0.01;
/// Newton's method stops after so many steps, or when one lowers the cost by less than `TOLERANCE`.
const NEWTON_STEPS: usize = 30;
const TOLERANCE: f64 = 1e-3;
/// The shares of a step that are tried in turn, until one lowers the cost.
const STEP_SHARES: [f64; 4] = [1.0, 0.4, 0.1, 0.02];
/// The sweeps of coordinate descent that find one step.
const SWEEPS: usize = 300;

pub fn logs(probabilities: &Matrix) -> Matrix<'static> {
    probabilities.map(|probability| libm::log(probability + FLOOR))
}

pub fn combine(logs: &[Matrix], weights: &[f64]) -> Matrix<'static> {
    let mut sums = vec![0.0; logs[0].data().len()];
    logs.iter()
        .zip(weights)
        .filter(|(_, weight)| **weight != 0.0)
        .for_each(|(opinion, &weight)| axpy(weight, opinion.data(), &mut sums));
    softmax(Matrix::new(sums, logs[0].rows(), logs[0].cols()))
}

/// The weights that minimise the log loss, plus `penalty` times half their squares and `price`
/// times their sum. As in Platt's scaling, a row is not quite sure of its class, so that a perfect
/// record on a few rows gives no certainty.
pub fn fit(logs: &[Matrix], target: &Target, [penalty, price]: [f64; 2]) -> Vec<f64> {
    let (n, classes, count) = (target.rows(), target.kind.width(), logs.len());
    let (shares, row) = (LogLoss.start(target), target.total_weight() / n as f64);
    let doubt = 1.0 / (n as f64 + 2.0);
    let wanted = Matrix::from_fn(n, classes, |i, k| {
        (1.0 - doubt) * f64::from(target.values[i] == k as f64) + doubt * shares[k]
    });
    let roots = Matrix::from_fn(n, classes, |i, _| (target.weight(i) / row).sqrt());
    // At 0, the pool is the shares. The others count by how far they depart from those.
    let departures: Vec<Matrix> = (0..count)
        .map(|m| {
            Matrix::from_fn(n, classes, |i, k| {
                logs[m].at(i, k) - f64::from(m > 0) * logs[0].at(i, k)
            })
        })
        .collect();
    let pooled = |at: &[f64]| combine(&departures, &[&[1.0 + at[0]], &at[1..]].concat());
    let cost = |at: &[f64]| {
        let cells = pooled(at).into_data().into_iter().zip(wanted.data()).zip(roots.data());
        let loss: f64 = cells
            .map(|((probability, wanted), root)| {
                -root * root * wanted * libm::log(probability + 1e-300)
            })
            .sum();
        loss + penalty * dot(at, at) / 2.0 + price * at[1..].iter().sum::<f64>()
    };
    let mut at: Vec<f64> = (0..count).map(|m| f64::from(m > 0) * 0.8 / count as f64).collect();
    let mut reached = cost(&at);
    for _ in 0..NEWTON_STEPS {
        let goal = newton_goal(&departures, (&pooled(&at), &wanted, &roots), &at, [penalty, price]);
        let towards = |share: f64| {
            at.iter().zip(&goal).map(|(now, goal)| now + share * (goal - now)).collect::<Vec<_>>()
        };
        let tries = STEP_SHARES.into_iter().map(towards).map(|point| (cost(&point), point));
        let Some((lower, next)) = tries.into_iter().find(|(cost, _)| *cost < reached) else {
            break;
        };
        let gain = std::mem::replace(&mut reached, lower) - lower;
        at = next;
        if gain < TOLERANCE {
            break;
        }
    }
    at[1..].iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
    at[0] += 1.0 - at[1..].iter().sum::<f64>();
    at
}

/// The minimum of the cost's quadratic model, by coordinate descent.
fn newton_goal(
    departures: &[Matrix],
    (pooled, wanted, roots): (&Matrix, &Matrix, &Matrix),
    at: &[f64],
    [penalty, price]: [f64; 2],
) -> Vec<f64> {
    let (n, classes) = (pooled.rows(), pooled.cols());
    let residuals = Matrix::from_fn(n, classes, |i, k| {
        roots.at(i, k).powi(2) * (pooled.at(i, k) - wanted.at(i, k))
    });
    let scales = Matrix::from_fn(n, classes, |i, k| roots.at(i, k) * pooled.at(i, k).sqrt());
    let spread = |departure: &Matrix| {
        let means: Vec<f64> = (0..n)
            .map(|i| (0..classes).map(|k| pooled.at(i, k) * departure.at(i, k)).sum())
            .collect();
        Matrix::from_fn(n, classes, |i, k| scales.at(i, k) * (departure.at(i, k) - means[i]))
            .into_data()
    };
    let spreads: Vec<Vec<f64>> = departures.iter().map(spread).collect();
    let curvatures: Vec<Vec<f64>> =
        spreads.iter().map(|a| spreads.iter().map(|b| dot(a, b)).collect()).collect();
    let mut gradient: Vec<f64> =
        departures.iter().map(|departure| dot(departure.data(), residuals.data())).collect();
    let mut goal = at.to_vec();
    for m in (0..SWEEPS).flat_map(|_| 0..at.len()) {
        let derivative = gradient[m] + penalty * goal[m] + f64::from(m > 0) * price;
        let least_step = if m > 0 { -goal[m] } else { f64::MIN };
        let step = (-derivative / (curvatures[m][m] + penalty)).max(least_step);
        goal[m] += step;
        axpy(step, &curvatures[m], &mut gradient);
    }
    goal
}

/// For one learner's held-out `scores`: the factor on them, and what to add for each class, so that
/// their softmax is calibrated.
pub fn calibrate(scores: &Matrix, target: &Target) -> (f64, Vec<f64>) {
    let shares = LogLoss.start_scores(target);
    let flat = Matrix::from_fn(scores.rows(), scores.cols(), |_, k| shares[k]);
    let weights = fit(&[flat, scores.map(|score| score)], target, [0.1, 0.0]);
    (weights[1], shares.iter().map(|share| weights[0] * share).collect())
}
