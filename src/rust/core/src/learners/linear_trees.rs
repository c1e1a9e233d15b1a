//! An average of randomised trees with a linear model in each leaf, on z-scores.
//!
//! Each node corrects its parent's plane by a small ridge step on its own rows, and is split on what
//! is left. So a leaf with few rows stays near its parent, and the fit is nearly smooth.

use super::about::{About, TREES};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::engines::linear::path;
use crate::engines::tree::grow::{Grower, Plan};
use crate::engines::tree::{self, Nodes, Tree, partition};
use crate::error::{Result, intact};
use crate::graph::{Tensor, Type};
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{mean, range};
use crate::runtime::Control;
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// A node adjusts the slopes of at most this many inputs, drawn at random.
const ADJUSTED: usize = 16;

pub struct LinearTrees;

impl Learner for LinearTrees {
    fn about(&self) -> About {
        About::new(TREES, "linear_trees", "trees with linear leaves")
            .setting("trees", 60.0, 1.0, 2_000.0)
            .setting("share", 0.7, 0.0, 1.0)
            .setting("penalty", 2.0, 1e-3, 1e3)
            .weighing()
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
        let plan = Plan { x: &data.x, mtry, depth: 14, least_rows, penalty: 1.0, rate: 1.0 };
        let root =
            [&global.slopes[..], &[global.level - dot(&global.slopes, &global.centre)]].concat();
        let numbers = (0..job.options.count("trees")).into_par_iter();
        let grown: Vec<_> =
            numbers.map(|k| grow(job, plan, &residuals, &root, k)).collect::<Result<_>>()?;
        let (mut trees, mut planes) = (Vec::new(), Vec::new());
        for (mut nodes, own) in grown {
            let leaves = nodes.value.iter_mut().zip(&nodes.input).filter(|(_, input)| **input == 0);
            leaves.for_each(|(number, _)| *number += (planes.len() / (p + 1)) as f64);
            planes.extend(own);
            trees.push(nodes);
        }
        let (lo, hi) = range(&data.y);
        let reach = vec![lo - 0.2 * (hi - lo), hi + 0.2 * (hi - lo)];
        Ok(data.attach(tree::pack(trees).with("planes", planes).with("reach", reach)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let (planes, reach) = (record.reals("planes")?, record.finite("reach", 2)?);
        on_scale(record, inputs, Leaves { trees: Tree::all(record)?, planes, reach })
    }
}

/// Trees whose leaves hold the numbers of their planes. A plane is checked when a row reaches it.
struct Leaves<'a> {
    trees: Vec<Tree<'a>>,
    planes: &'a [f64],
    reach: &'a [f64],
}

impl Fitted for Leaves<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let (Leaves { trees, planes, reach }, p) = (self, x.cols());
        let (by_row, mut sums, mut sound) = (x.transposed(), vec![0.0; x.rows()], true);
        let mut rows: Vec<u32> = (0..x.rows() as u32).collect();
        for tree in trees {
            control.check()?;
            tree.route(x, &mut rows, |number, rows| {
                match planes.chunks_exact(p + 1).nth(number as usize) {
                    Some(plane) if plane.iter().all(|v| v.is_finite()) => {
                        rows.iter().for_each(|&row| {
                            let value = plane[p] + dot(by_row.col(row as usize), plane);
                            sums[row as usize] +=
                                value.max(reach[0]).min(reach[1]) / trees.len() as f64;
                        })
                    }
                    _ => sound = false,
                }
            })?;
        }
        intact(sound, "planes").map(|()| sums)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let (count, width) = (self.trees.len(), x.width + 1);
        let planes =
            x.graph.constant(Type::Double, &[self.planes.len() / width, width], self.planes);
        Ok(x.in_chunks(count * width, |x| {
            let own = tree::export::leaves(&self.trees, x).look_up(planes);
            let values = (own * Tensor::join(&[x, x.filled(1.0)]).with_axis(1)).reduce(
                "ReduceSum",
                2,
                count,
            );
            values.max(self.reach[0]).min(self.reach[1]).by_row("ReduceMean")
        }))
    }
}

/// One tree, whose leaves hold the numbers of their planes, and those planes: slopes, then intercept.
fn grow(
    job: &Job,
    plan: Plan,
    residuals: &[f64],
    root: &[f64],
    number: usize,
) -> Result<(Nodes, Vec<f64>)> {
    let (mut rng, mut grower) = (job.seed.part(number).rng(), Grower::new(plan));
    let (mut residuals, mut inputs): (_, Vec<usize>) =
        (residuals.to_vec(), (0..plan.x.cols()).collect());
    let mut rows = job.drawn(&mut rng);
    let (mut nodes, mut planes) = (Nodes::default(), Vec::new());
    let mut open = vec![(nodes.leaf(0.0), 0, rows.len(), 0, root.to_vec())];
    while let Some((node, start, end, depth, mut plane)) = open.pop() {
        job.control.check()?;
        let rows = &mut rows[start..end];
        if depth > 0 {
            let chosen = inputs.partial_shuffle(&mut rng, ADJUSTED).0;
            adjust(plan.x, rows, chosen, job.options.real("penalty"), &mut residuals, &mut plane);
        }
        if let Some(cut) = grower.best_cut(&residuals, rows, depth, &mut rng).1 {
            let middle = start + partition(rows, plan.x.col(cut.input), cut.threshold);
            let left = nodes.split(node, cut.input, cut.threshold, [0.0; 2]);
            open.extend([
                (left + 1, middle, end, depth + 1, plane.clone()),
                (left, start, middle, depth + 1, plane),
            ]);
        } else {
            nodes.value[node] = (planes.len() / plane.len()) as f64;
            planes.extend(plane);
        }
    }
    Ok((nodes, planes))
}

/// One pass of penalised coordinate descent on the residuals of `rows`.
fn adjust(
    z: &Matrix,
    rows: &[u32],
    inputs: &[usize],
    penalty: f64,
    residuals: &mut [f64],
    plane: &mut [f64],
) {
    let mut rest: Vec<f64> = rows.iter().map(|&row| residuals[row as usize]).collect();
    let shift = mean(&rest) * rows.len() as f64 / (rows.len() as f64 + penalty);
    rest.iter_mut().for_each(|value| *value -= shift);
    plane[z.cols()] += shift;
    let mut values = vec![0.0; rows.len()];
    for &j in inputs {
        values.iter_mut().zip(rows).for_each(|(value, &row)| *value = z.at(row as usize, j));
        let centre = mean(&values);
        values.iter_mut().for_each(|value| *value -= centre);
        let slope =
            dot(&values, &rest) / (dot(&values, &values) + penalty * inputs.len() as f64 / 4.0);
        axpy(-slope, &values, &mut rest);
        plane[j] += slope;
        plane[z.cols()] -= slope * centre;
    }
    rows.iter().zip(rest).for_each(|(&row, value)| residuals[row as usize] = value);
}
