//! Table 3, rows 9 to 11: a random forest.
//!
//! Row 11 uses all trees. Rows 9 and 10 use as many as give the least out-of-bag error, but at
//! least 100, since that error is mostly noise before then. So one forest serves all three.

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::tree::cart::Cart;
use crate::engines::tree::{self, Nodes, Tree};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use rand::RngExt;
use rayon::prelude::*;

const SHORTEST_PREFIX: usize = 100;
/// Trees are grown this many at a time, which bounds the out-of-bag predictions held.
const BATCH: usize = 100;

pub struct Forest;

impl Learner for Forest {
    fn about(&self) -> About {
        let shortened = "random forest, cut to its best number of trees";
        About::new(Family::paper("runRF", "Random Forest"), "rf_regression", "random forest")
            .entry("rf_default", shortened, 1)
            .entry("rf_tuned", shortened, 1)
            .hyperparameter("trees", 500.0, 1.0, 5_000.0)
            .hyperparameter("mtry", f64::NAN, 1.0, 1e6)
            .hyperparameter("node_size", 5.0, 1.0, 1e6)
            .work(100, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (n, count) = (job.y.len(), job.options.count("trees"));
        let mtry = job.options.given("mtry").map_or((job.x.cols() / 3).max(1), |m| m as usize);
        let cart = Cart::new(job.x, job.y, mtry, job.options.count("node_size"));
        let mut trees = Vec::with_capacity(count);
        let (mut error_sums, mut votes) = (vec![0.0; n], vec![0.0; n]);
        let mut best = (f64::INFINITY, count);
        for first in (0..count).step_by(BATCH) {
            let numbers = (first..count.min(first + BATCH)).into_par_iter();
            let grown: Vec<_> = numbers.map(|k| grow(&cart, job, k)).collect::<Result<_>>()?;
            for (nodes, out_of_bag) in grown {
                trees.push(nodes);
                for (row, predicted) in out_of_bag {
                    error_sums[row] += predicted - job.y[row];
                    votes[row] += 1.0;
                }
                let error = mean_square(&error_sums, &votes);
                if trees.len() >= SHORTEST_PREFIX && error < best.0 {
                    best = (error, trees.len());
                }
            }
        }
        Ok(tree::pack(trees).with("best_prefix", best.1))
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        let (trees, prefix) = (Tree::all(record)?, record.count("best_prefix")?);
        intact((1..=trees.len()).contains(&prefix), "best_prefix")?;
        Ok(Box::new(Trees { trees, prefix }))
    }
}

struct Trees<'a> {
    trees: Vec<Tree<'a>>,
    prefix: usize,
}

impl Fitted for Trees<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        Ok(self.outputs(x, control)?.swap_remove(0))
    }

    fn outputs(&self, x: &Matrix, control: &Control) -> Result<Vec<Vec<f64>>> {
        let Trees { trees, prefix } = self;
        let head = tree::sum(&trees[..*prefix], x, control)?;
        let tail = tree::sum(&trees[*prefix..], x, control)?;
        let whole = head.iter().zip(tail).map(|(head, tail)| (head + tail) / trees.len() as f64);
        Ok(vec![whole.collect(), head.iter().map(|head| head / *prefix as f64).collect()])
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        self.export_output(x, 0)
    }

    fn export_output<'g>(&self, x: Tensor<'g>, output: usize) -> Result<Tensor<'g>> {
        let count = if output == 0 { self.trees.len() } else { self.prefix };
        Ok(tree::export::sum(&self.trees[..count], x) / count as f64)
    }
}

/// One tree on a bootstrap sample, and its predictions for the rows left out.
fn grow(cart: &Cart, job: &Job, number: usize) -> Result<(Nodes, Vec<(usize, f64)>)> {
    let n = job.y.len() as u32;
    let mut rng = job.seed.part(number).rng();
    let mut counts = vec![0; n as usize];
    for _ in 0..n {
        counts[rng.random_range(0..n) as usize] += 1;
    }
    let nodes = cart.grow(&counts, &mut rng, job.control)?;
    let mut left_out: Vec<u32> = (0..n).filter(|&row| counts[row as usize] == 0).collect();
    let mut predictions = Vec::with_capacity(left_out.len());
    nodes.tree().route(job.x, &mut left_out, |value, rows| {
        predictions.extend(rows.iter().map(|&row| (row as usize, value)));
    })?;
    Ok((nodes, predictions))
}

/// The out-of-bag squared error, over the rows that have been out of bag so far.
fn mean_square(error_sums: &[f64], votes: &[f64]) -> f64 {
    let seen = error_sums.iter().zip(votes).filter(|(_, votes)| **votes > 0.0);
    let (sum, count) =
        seen.fold((0.0, 0.0), |(sum, count), (e, v)| (sum + (e / v) * (e / v), count + 1.0));
    sum / count
}
