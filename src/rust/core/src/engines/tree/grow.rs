//! Grows a tree with the best of some random cuts at each node.

use super::splits::{Cut, Node};
use super::{Nodes, partition};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub x: &'a Matrix<'a>,
    /// The number of inputs that vary in a node to try there.
    pub mtry: usize,
    pub depth: usize,
    pub least_rows: usize,
    /// A leaf predicts `rate · sum / (rows + penalty)`.
    pub penalty: f64,
    pub rate: f64,
}

pub struct Grower<'a> {
    plan: Plan<'a>,
    inputs: Vec<usize>,
    targets: Vec<f64>,
    values: Vec<f64>,
}

impl<'a> Grower<'a> {
    pub fn new(plan: Plan<'a>) -> Self {
        let inputs = (0..plan.x.cols()).collect();
        Grower { plan, inputs, targets: Vec::new(), values: Vec::new() }
    }

    /// The sum of `y` over `rows`, and the best cut if a node at this depth may be split.
    pub fn best_cut(
        &mut self,
        y: &[f64],
        rows: &[u32],
        depth: usize,
        rng: &mut Rng,
    ) -> (f64, Option<Cut>) {
        let Plan { x, mtry, least_rows, penalty, .. } = self.plan;
        self.targets.clear();
        self.targets.extend(rows.iter().map(|&row| y[row as usize]));
        let sum = self.targets.iter().sum();
        if depth >= self.plan.depth || rows.len() < 2 * least_rows {
            return (sum, None);
        }
        let node = Node { rows, targets: &self.targets, sum, least_rows, penalty };
        let (mut best, mut tried): (Option<Cut>, usize) = (None, 0);
        for k in 0..self.inputs.len() {
            let drawn = rng.random_range(k as u32..x.cols() as u32);
            self.inputs.swap(k, drawn as usize);
            let cut = node.random_cut(x, self.inputs[k], &mut self.values, rng);
            tried += usize::from(cut.is_some());
            best = cut.filter(|cut| cut.score > best.map_or(0.0, |best| best.score)).or(best);
            if tried >= mtry {
                break;
            }
        }
        (sum, best)
    }

    pub fn grow(
        &mut self,
        y: &[f64],
        rows: &mut [u32],
        rng: &mut Rng,
        control: &Control,
    ) -> Result<Nodes> {
        let mut nodes = Nodes::default();
        let mut open = vec![(nodes.leaf(0.0), 0, rows.len(), 0)];
        while let Some((node, start, end, depth)) = open.pop() {
            control.check()?;
            let rows = &mut rows[start..end];
            match self.best_cut(y, rows, depth, rng) {
                (_, Some(Cut { input, threshold, .. })) => {
                    let middle = start + partition(rows, self.plan.x.col(input), threshold);
                    let left = nodes.split(node, input, threshold, [0.0; 2]);
                    open.extend([
                        (left + 1, middle, end, depth + 1),
                        (left, start, middle, depth + 1),
                    ]);
                }
                (sum, None) => {
                    nodes.value[node] =
                        self.plan.rate * sum / (rows.len() as f64 + self.plan.penalty)
                }
            }
        }
        Ok(nodes)
    }
}
