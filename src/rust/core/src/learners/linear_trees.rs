//! An average of randomised trees with a linear model in each leaf, on z-scores.

use super::about::{About, TREES};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::engines::linear::path;
use crate::engines::tree::grow::grow;
use crate::engines::tree::linear_leaves::{LinearLeaves, Node};
use crate::engines::tree::random_cuts::{RandomCuts, RandomTree};
use crate::engines::tree::{self, Tree};
use crate::error::{Result, intact};
use crate::graph::{Tensor, Type};
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::range;
use crate::runtime::Control;
use rayon::prelude::*;

/// Predictions may pass the range of the target by this share of it.
const OVERSHOOT: f64 = 0.2;

pub struct LinearTrees;

impl Learner for LinearTrees {
    fn about(&self) -> About {
        About::new(TREES, "linear_trees", "trees with linear leaves")
            .hyperparameter("trees", 60.0, 1.0, 2_000.0)
            .hyperparameter("share", 0.7, 0.0, 1.0)
            .hyperparameter("penalty", 2.0, 1e-3, 1e3)
            .weighing()
            .averaged()
            .work(50, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, p) = (Scaled::z_scores(job.x, job.y), job.x.cols());
        let global = path::ridge(
            path::Rows { x: &data.x, y: &data.y, weights: job.weights },
            None,
            job.control,
        )?;
        let residuals = global.residuals(&data.x, &data.y);
        // Leaves are fewer where rows or inputs are many, which bounds the model's size.
        let least_rows = (data.y.len() * (p + 1) / 20_000).max(4);
        let mtry = job.share_of_inputs();
        let shape = RandomTree { x: &data.x, mtry, depth: 14, least_rows, penalty: 1.0, rate: 1.0 };
        let intercept = global.level - dot(&global.slopes, &global.centre);
        let grow_tree = |number: usize| {
            let mut rng = job.seed.part(number).rng();
            let (cuts, place) = RandomCuts::new(shape, &residuals, job.drawn(&mut rng));
            let mut leaves = LinearLeaves::new(cuts, job.options.real("penalty"));
            let root = Node { place, coefficients: [&global.slopes[..], &[intercept]].concat() };
            let nodes = grow(&mut leaves, root, (p, mtry), &mut rng, job.control)?;
            Ok((nodes, leaves.models))
        };
        let numbers = (0..job.options.count("trees")).into_par_iter();
        let grown: Vec<_> = numbers.map(grow_tree).collect::<Result<_>>()?;
        let (mut trees, mut models) = (Vec::new(), Vec::new());
        for (mut nodes, of_tree) in grown {
            let earlier = models.len() / (p + 1);
            nodes.leaf_values().for_each(|number| *number += earlier as f64);
            models.extend(of_tree);
            trees.push(nodes);
        }
        let (lo, hi) = range(&data.y);
        let bounds = vec![lo - OVERSHOOT * (hi - lo), hi + OVERSHOOT * (hi - lo)];
        Ok(data.attach(tree::pack(trees).with("leaf_models", models).with("bounds", bounds)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let (models, bounds) = (record.reals("leaf_models")?, record.finite("bounds", 2)?);
        on_scale(record, inputs, Leaves { trees: Tree::all(record)?, models, bounds })
    }
}

/// Trees whose leaves hold the numbers of their linear models. A model is checked when a row
/// reaches it.
struct Leaves<'a> {
    trees: Vec<Tree<'a>>,
    models: &'a [f64],
    bounds: &'a [f64],
}

impl Fitted for Leaves<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let (Leaves { trees, models, bounds }, p) = (self, x.cols());
        let (by_row, mut sums, mut sound) = (x.transposed(), vec![0.0; x.rows()], true);
        let mut rows: Vec<u32> = (0..x.rows() as u32).collect();
        for tree in trees {
            control.check()?;
            tree.route(x, &mut rows, |number, rows| {
                match models.chunks_exact(p + 1).nth(number as usize) {
                    Some(model) if model.iter().all(|v| v.is_finite()) => {
                        rows.iter().for_each(|&row| {
                            let value = model[p] + dot(by_row.col(row as usize), model);
                            sums[row as usize] +=
                                value.max(bounds[0]).min(bounds[1]) / trees.len() as f64;
                        })
                    }
                    _ => sound = false,
                }
            })?;
        }
        intact(sound, "leaf_models").map(|()| sums)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let (count, width) = (self.trees.len(), x.width + 1);
        let models =
            x.graph.constant(Type::Double, &[self.models.len() / width, width], self.models);
        Ok(x.in_chunks(count * width, |x| {
            let reached = tree::export::leaves(&self.trees, x).look_up(models);
            let values = (reached * Tensor::join(&[x, x.filled(1.0)]).with_axis(1)).reduce(
                "ReduceSum",
                2,
                count,
            );
            values.max(self.bounds[0]).min(self.bounds[1]).by_row("ReduceMean")
        }))
    }
}
