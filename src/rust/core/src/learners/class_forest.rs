//! Breiman's "Random Forests" for classes. A probability is the mean of the leaves' shares.

use super::about::{About, CLASSIFIERS};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::tree::bins::Binned;
use crate::engines::tree::gini::{Flags, Gini, Table};
use crate::engines::tree::{self, Tree};
use crate::error::{Result, intact};
use crate::graph::{Tensor, Type};
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use rand::RngExt;

pub struct ClassForest;

impl Learner for ClassForest {
    fn about(&self) -> About {
        About::new(CLASSIFIERS, "rf_classes", "random forest")
            .hyperparameter("trees", 500.0, 1.0, 5_000.0)
            .hyperparameter("mtry", f64::NAN, 1.0, 1e6)
            .hyperparameter("node_size", 1.0, 1.0, 1e6)
            .only_classes()
            .averaged()
            .work(60, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let mtry = job.options.given("mtry").map_or(job.x.cols().isqrt(), |given| given as usize);
        grow(job, job.options.count("trees"), mtry, job.options.count("node_size"), false)
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        let (shares, classes) = (record.reals("shares")?, record.count("classes")?);
        intact(classes > 1 && shares.len() >= classes * classes, "shares")?;
        Ok(Box::new(Votes { trees: Tree::all(record)?, shares, classes }))
    }
}

/// Trees with `random` cuts see all rows, and others a bootstrap sample.
pub fn grow(job: &Job, count: usize, mtry: usize, node_size: usize, random: bool) -> Result<Owned> {
    let (n, classes, bins) = (job.y.len(), job.kind.width(), Binned::all(job.x, &[], 256));
    let y: Vec<u8> = job.y.iter().map(|&class| class as u8).collect();
    // Leaves grow with a long table, which bounds the model's size.
    let node_size = node_size.max(n / 2_000) as u32;
    let table = Table { bins: &bins, flags: &Flags::new(&bins), y: &y, classes, node_size, random };
    let grow_tree = |number: usize| {
        let (mut rng, mut draws) = (job.seed.part(number).rng(), vec![0; n]);
        let rows = job.drawn(&mut rng);
        for k in 0..rows.len() {
            let place = if random { k } else { rng.random_range(0..rows.len() as u32) as usize };
            draws[rows[place] as usize] += 1;
        }
        let (mut gini, root) = Gini::new(table, &draws);
        let nodes = tree::grow::grow(&mut gini, root, (bins.len(), mtry), &mut rng, job.control)?;
        Ok((nodes, gini.shares))
    };
    // The shares of the pure leaves come first, and serve all trees.
    let mut shares = Matrix::from_fn(classes, classes, |a, b| f64::from(a == b)).into_data();
    let mut trees = Vec::new();
    for (mut nodes, of_tree) in job.control.each(count, grow_tree)? {
        let earlier = shares.len() / classes - classes;
        for number in nodes.leaf_values().filter(|number| **number >= classes as f64) {
            *number += earlier as f64;
        }
        shares.extend(of_tree);
        trees.push(nodes);
    }
    Ok(tree::pack(trees).with("shares", shares).with("classes", classes))
}

/// Trees whose leaves hold the numbers of their classes' shares.
struct Votes<'a> {
    trees: Vec<Tree<'a>>,
    shares: &'a [f64],
    classes: usize,
}

impl Votes<'_> {
    /// What each class gets before any tree votes: a quarter of a tree in all.
    fn start(&self) -> f64 {
        0.25 / self.classes as f64
    }
}

impl Fitted for Votes<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let (mut sums, mut sound) = (vec![self.start(); x.rows() * self.classes], true);
        let mut rows: Vec<u32> = (0..x.rows() as u32).collect();
        for tree in &self.trees {
            control.check()?;
            tree.route(x, &mut rows, |number, rows| {
                let shares = self.shares.chunks_exact(self.classes).nth(number as usize);
                sound &= shares.is_some();
                for (k, share) in
                    shares.into_iter().flatten().enumerate().filter(|(_, share)| **share != 0.0)
                {
                    rows.iter().for_each(|&row| sums[k * x.rows() + row as usize] += share);
                }
            })?;
        }
        sums.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64 + 0.25);
        intact(sound, "shares").map(|()| sums)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let shares = x.graph.constant(
            Type::Double,
            &[self.shares.len() / self.classes, self.classes],
            self.shares,
        );
        let votes = |x: Tensor<'g>| {
            tree::export::leaves(&self.trees, x).look_up(shares).reduce(
                "ReduceSum",
                1,
                self.classes,
            )
        };
        Ok((x.in_chunks(self.trees.len() * self.classes, votes) + self.start())
            / (self.trees.len() as f64 + 0.25))
    }
}
