//! A weighted average of candidates, chosen on their out-of-fold predictions as in Caruana,
//! Niculescu-Mizil, Crew and Ksikes, "Ensemble Selection from Libraries of Models".

use super::problem::Problem;
use crate::data::dataset::Prediction;
use crate::error::Result;
use crate::math::eigen::cross_product;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy};
use crate::math::stats::{all, mean, order, quantile};
use crate::runtime::Control;
use ndarray::{Array2, s};

pub struct Blend {
    pub weights: Vec<f64>,
    /// Each row's prediction under weights that were chosen without its fold. These, and not the
    /// final weights, show the error to expect.
    pub held_out: Prediction<'static>,
}

/// Adds, `picks` times, the candidate that lowers the squared error most. One pick gives the best
/// single candidate. `products` holds the products of the candidates' errors.
fn greedy(products: &Array2<f64>, picks: usize) -> Vec<f64> {
    let k = products.nrows();
    let (mut counts, mut shared, mut total) = (vec![0.0; k], vec![0.0; k], 0.0);
    let mut best = (f64::INFINITY, vec![1.0 / k as f64; k]);
    for pick in 1..=picks {
        let gains: Vec<f64> =
            (0..k).map(|j| -(total + 2.0 * shared[j] + products[[j, j]])).collect();
        let (chosen, gain) = argmax(&gains);
        total = -gain;
        counts[chosen] += 1.0;
        axpy(1.0, &products.row(chosen).to_vec(), &mut shared);
        // A longer blend has to lower the error by more than rounding.
        let error = total / (pick * pick) as f64;
        if error < best.0 * (1.0 - 1e-4) {
            best = (error, counts.iter().map(|count| count / pick as f64).collect());
        }
    }
    best.1
}

/// Weights that fall with this power of the squared error. Smaller ones than the second are
/// dropped.
const PRECISION_POWER: i32 = 4;
const LEAST_WEIGHT: f64 = 0.03;

/// Weighs each candidate by its own error alone. A few dozen rows show too little of how the errors
/// go together, and [`greedy`] would follow their luck.
fn by_precision(products: &Array2<f64>) -> Vec<f64> {
    let errors = products.diag().mapv(|error| error.max(f64::MIN_POSITIVE));
    let least = errors.fold(f64::INFINITY, |least, &error| least.min(error));
    let weights = errors.mapv(|error| (least / error).powi(PRECISION_POWER));
    let floor = (LEAST_WEIGHT * weights.sum()).min(1.0);
    let weights = weights.mapv(|weight| if weight < floor { 0.0 } else { weight });
    (&weights / weights.sum()).to_vec()
}

/// What to take off each row's errors. The `2√n` rows on which the best candidates err most are
/// capped at the error of the next row, or a handful of them would decide the blend of a small
/// table. A candidate that is further off there than the others still pays that difference.
fn forgiven(errors: &Matrix, rows: &[usize]) -> Vec<f64> {
    let absolute = |row: usize, j: usize| errors.at(row, j).abs();
    let totals: Vec<f64> =
        (0..errors.cols()).map(|j| rows.iter().map(|&row| absolute(row, j)).sum()).collect();
    let best = order(&totals);
    let size = |row: usize| {
        best.iter().take(JUDGES).map(|&j| absolute(row, j).powi(2)).sum::<f64>().sqrt()
    };
    let share = (2.0 / (rows.len() as f64).sqrt()).min(0.25);
    let cap = quantile(&mut rows.iter().map(|&row| size(row)).collect::<Vec<_>>(), 1.0 - share);
    let shared = |row: usize| {
        mean(&best.iter().take(JUDGES).map(|&j| errors.at(row, j)).collect::<Vec<_>>())
    };
    (0..errors.rows())
        .map(
            |row| {
                if size(row) > cap && cap > 0.0 {
                    (1.0 - cap / size(row)) * shared(row)
                } else {
                    0.0
                }
            },
        )
        .collect()
}

/// A row's error is measured by so many of the best candidates.
const JUDGES: usize = 4;
/// The most picks in a blend.
pub const STEPS: usize = 30;
/// On so many rows, the correlations of the candidates' errors are halved.
const DOUBTED_ROWS: f64 = 20.0;

/// The weights of the `candidates`, from these `rows` alone.
pub fn weights(
    problem: &Problem,
    candidates: &[Prediction],
    rows: &[usize],
    control: &Control,
) -> Result<Vec<f64>> {
    Ok(greedy(&error_products(problem, candidates, &[rows], control)?[0], STEPS))
}

/// For each of the `tests`, the products of the candidates' errors.
fn error_products(
    problem: &Problem,
    candidates: &[Prediction],
    tests: &[&[usize]],
    control: &Control,
) -> Result<Vec<Array2<f64>>> {
    let mut errors = Matrix::missing(problem.data.rows(), candidates.len());
    for (j, candidate) in candidates.iter().enumerate() {
        errors
            .col_mut(j)
            .copy_from_slice(problem.loss.residuals(&problem.data.target, candidate).data());
    }
    let forgiven = forgiven(&errors, &tests.concat());
    let products = |rows: &[usize]| {
        let weighted = Matrix::from_fn(rows.len(), errors.cols(), |i, j| {
            problem.data.target.weight(rows[i]).sqrt() * (errors.at(rows[i], j) - forgiven[rows[i]])
        });
        // The candidates' errors count as a little less correlated than they seemed, which spreads
        // the weights of a small table over more of them.
        let mut products = cross_product(weighted.view(), control)?;
        products
            .diag_mut()
            .map_inplace(|square| *square *= 1.0 + (DOUBTED_ROWS / errors.rows() as f64).powi(2));
        Ok(products)
    };
    tests.iter().copied().map(products).collect()
}

/// The products of the candidates' errors in each split, from which any blend's error follows.
pub struct Products<'a> {
    problem: &'a Problem<'a>,
    candidates: &'a [Prediction<'a>],
    by_split: Vec<Array2<f64>>,
}

impl<'a> Products<'a> {
    pub fn new(
        problem: &'a Problem,
        candidates: &'a [Prediction],
        control: &Control,
    ) -> Result<Self> {
        Ok(Products {
            problem,
            candidates,
            by_split: error_products(
                problem,
                candidates,
                &problem.tests(0..problem.splits.len()),
                control,
            )?,
        })
    }

    /// The blend of at most so many `picks`.
    pub fn blend(&self, picks: usize) -> Blend {
        self.weighed_by(|products| greedy(products, picks))
    }

    /// As [`Self::blend`], among all but the first candidate, which is the baseline.
    pub fn blend_of_learners(&self, picks: usize) -> Blend {
        self.weighed_by(|products| {
            [vec![0.0], greedy(&products.slice(s![1.., 1..]).to_owned(), picks)].concat()
        })
    }

    pub fn blend_by_precision(&self) -> Blend {
        self.weighed_by(by_precision)
    }

    fn weighed_by(&self, weigh: impl Fn(&Array2<f64>) -> Vec<f64>) -> Blend {
        let (problem, k) = (self.problem, self.candidates.len());
        let weights_from = |splits: &[usize]| {
            let add = |sum: Array2<f64>, &split: &usize| sum + &self.by_split[split];
            weigh(&splits.iter().fold(Array2::zeros((k, k)), add))
        };
        let mut held_out = Prediction::missing(problem.data.rows(), self.candidates[0].cols());
        for split in problem.scored() {
            let (weights, rows) =
                (weights_from(&problem.informing(split)), &problem.splits[split].test);
            let mixed = |i: usize, j: usize| {
                self.candidates
                    .iter()
                    .zip(&weights)
                    .map(|(candidate, weight)| weight * candidate.at(rows[i], j))
                    .sum()
            };
            held_out.set_rows(rows, &Prediction::from_fn(rows.len(), held_out.cols(), mixed));
        }
        Blend { weights: weights_from(&all(problem.splits.len())), held_out }
    }
}
