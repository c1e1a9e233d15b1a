//! The criterion of trees with a linear model in each leaf.
//!
//! Each node corrects its parent's model by a small ridge step on its rows, and is cut at random on
//! the residuals. So a leaf with few rows stays near its parent, and the fit is nearly smooth.

use super::grow::Criterion;
use super::random_cuts::{self, RandomCuts};
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{all, mean};
use crate::seed::Rng;
use rand::seq::SliceRandom;

/// A node adjusts the slopes of at most this many inputs, drawn at random.
const ADJUSTED: usize = 16;

pub struct LinearLeaves<'a> {
    /// Its target is the residuals, which each node lowers.
    cuts: RandomCuts<'a>,
    inputs: Vec<usize>,
    penalty: f64,
    /// The coefficients of all leaves, end to end. A leaf's value is its number among them.
    pub models: Vec<f64>,
}

pub struct Node {
    pub place: random_cuts::Node,
    /// The slopes, and then the intercept.
    pub coefficients: Vec<f64>,
}

impl<'a> LinearLeaves<'a> {
    pub fn new(cuts: RandomCuts<'a>, penalty: f64) -> Self {
        LinearLeaves { inputs: all(cuts.tree.x.cols()), cuts, penalty, models: Vec::new() }
    }
}

impl Criterion for LinearLeaves<'_> {
    type Node = Node;
    type Cut = f64;

    fn enter(&mut self, node: &mut Node, rng: &mut Rng) -> Option<f64> {
        if node.place.depth > 0 {
            let chosen = self.inputs.partial_shuffle(rng, ADJUSTED).0;
            let RandomCuts { tree, y, rows, .. } = &mut self.cuts;
            let rows = &rows[node.place.span.clone()];
            adjust(tree.x, rows, chosen, self.penalty, y.to_mut(), &mut node.coefficients);
        }
        self.cuts.enter(&mut node.place, rng)
    }

    fn cut(&mut self, node: &Node, input: usize, rng: &mut Rng) -> Option<(f64, f64)> {
        self.cuts.cut(&node.place, input, rng)
    }

    fn split(
        &mut self,
        Node { place, coefficients }: Node,
        input: usize,
        cut: f64,
    ) -> (f64, [Node; 2]) {
        let (threshold, [left, right]) = self.cuts.split(place, input, cut);
        let left = Node { place: left, coefficients: coefficients.clone() };
        (threshold, [left, Node { place: right, coefficients }])
    }

    fn leaf(&mut self, node: Node) -> f64 {
        let number = self.models.len() / node.coefficients.len();
        self.models.extend(node.coefficients);
        number as f64
    }
}

/// One pass of penalised coordinate descent on the residuals of `rows`.
fn adjust(
    z: &Matrix,
    rows: &[u32],
    inputs: &[usize],
    penalty: f64,
    residuals: &mut [f64],
    coefficients: &mut [f64],
) {
    let mut rest: Vec<f64> = rows.iter().map(|&row| residuals[row as usize]).collect();
    let shift = mean(&rest) * rows.len() as f64 / (rows.len() as f64 + penalty);
    rest.iter_mut().for_each(|value| *value -= shift);
    coefficients[z.cols()] += shift;
    let mut values = vec![0.0; rows.len()];
    for &j in inputs {
        values.iter_mut().zip(rows).for_each(|(value, &row)| *value = z.at(row as usize, j));
        let centre = mean(&values);
        values.iter_mut().for_each(|value| *value -= centre);
        let slope =
            dot(&values, &rest) / (dot(&values, &values) + penalty * inputs.len() as f64 / 4.0);
        axpy(-slope, &values, &mut rest);
        coefficients[j] += slope;
        coefficients[z.cols()] -= slope * centre;
    }
    rows.iter().zip(rest).for_each(|(&row, value)| residuals[row as usize] = value);
}
