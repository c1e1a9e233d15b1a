//! The criterion of extremely randomised trees: one cut for each input that is tried, drawn evenly
//! between its least and its greatest value in the node, and scored by least squares.

use super::grow::{Criterion, grow};
use super::{Nodes, partition};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::blocks_of;
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;
use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct RandomTree<'a> {
    pub x: &'a Matrix<'a>,
    /// The number of inputs that vary in a node to try there.
    pub mtry: usize,
    pub depth: usize,
    pub least_rows: usize,
    /// A leaf predicts `rate · sum / (rows + penalty)`.
    pub penalty: f64,
    pub rate: f64,
}

impl RandomTree<'_> {
    /// A tree for `y` on these `rows`, with a constant in each leaf.
    pub fn grow(
        self,
        y: &[f64],
        rows: Vec<u32>,
        rng: &mut Rng,
        control: &Control,
    ) -> Result<Nodes> {
        let (mut cuts, root) = RandomCuts::new(self, y, rows);
        grow(&mut cuts, root, (self.x.cols(), self.mtry), rng, control)
    }
}

pub struct RandomCuts<'a> {
    pub tree: RandomTree<'a>,
    pub y: Cow<'a, [f64]>,
    /// The rows to learn from. Those of each node stand together.
    pub rows: Vec<u32>,
    /// For the present node: its rows' targets, their sum, and their values of one input.
    targets: Vec<f64>,
    sum: f64,
    values: Vec<f64>,
}

pub struct Node {
    /// Where its rows stand among all.
    pub span: Range<usize>,
    pub depth: usize,
}

impl<'a> RandomCuts<'a> {
    /// The criterion, and the root of its tree.
    pub fn new(tree: RandomTree<'a>, y: &'a [f64], rows: Vec<u32>) -> (Self, Node) {
        let root = Node { span: 0..rows.len(), depth: 0 };
        let (targets, values) = (Vec::new(), Vec::new());
        (RandomCuts { tree, y: y.into(), rows, targets, sum: 0.0, values }, root)
    }

    /// `Σ sum² / (rows + penalty)` over both sides, or -1 if a side has too few rows.
    #[inline]
    fn score(&self, left_sum: f64, left_rows: usize) -> f64 {
        let RandomTree { least_rows, penalty, .. } = self.tree;
        let (right_sum, right_rows) = (self.sum - left_sum, self.targets.len() - left_rows);
        let (left, right) = (left_rows as f64 + penalty, right_rows as f64 + penalty);
        let score = (left_sum * left_sum * right + right_sum * right_sum * left) / (left * right);
        if left_rows.min(right_rows) >= least_rows { score } else { -1.0 }
    }
}

impl Criterion for RandomCuts<'_> {
    type Node = Node;
    /// The threshold.
    type Cut = f64;

    #[inline]
    fn enter(&mut self, node: &mut Node, _: &mut Rng) -> Option<f64> {
        let (rows, y) = (&self.rows[node.span.clone()], &self.y[..]);
        self.targets.clear();
        self.targets.extend(rows.iter().map(|&row| y[row as usize]));
        self.sum = self.targets.iter().sum();
        (node.depth < self.tree.depth && rows.len() >= 2 * self.tree.least_rows).then_some(0.0)
    }

    #[inline]
    fn cut(&mut self, node: &Node, input: usize, rng: &mut Rng) -> Option<(f64, f64)> {
        let (column, values) = (self.tree.x.col(input), &mut self.values);
        // Four lanes keep the processor from waiting for each comparison or sum in turn.
        values.clear();
        values.extend(self.rows[node.span.clone()].iter().map(|&row| column[row as usize]));
        let ((blocks, rest), mut lo, mut hi) =
            (blocks_of::<4>(values), [values[0]; 4], [values[0]; 4]);
        let least = |a: f64, b: f64| if b < a { b } else { a };
        let most = |a: f64, b: f64| if b > a { b } else { a };
        for block in blocks {
            lo = std::array::from_fn(|l| least(lo[l], block[l]));
            hi = std::array::from_fn(|l| most(hi[l], block[l]));
        }
        let lo =
            rest.iter().fold(least(least(lo[0], lo[1]), least(lo[2], lo[3])), |a, &b| least(a, b));
        let hi = rest.iter().fold(most(most(hi[0], hi[1]), most(hi[2], hi[3])), |a, &b| most(a, b));
        if lo == hi {
            return None;
        }
        let threshold = lo + rng.random::<f64>() * (hi - lo);
        let (mut sums, mut counts) = ([0.0; 4], [0; 4]);
        let mut add = |lane: usize, value: f64, target: f64| {
            let left = u64::from(value <= threshold);
            // The mask keeps the target of a row that goes left, and makes any other 0.
            sums[lane] += f64::from_bits(target.to_bits() & left.wrapping_neg());
            counts[lane] += left;
        };
        let (target_blocks, target_rest) = blocks_of::<4>(&self.targets);
        for (block, targets) in blocks.iter().zip(target_blocks) {
            (0..4).for_each(|lane| add(lane, block[lane], targets[lane]));
        }
        rest.iter().zip(target_rest).for_each(|(&value, &target)| add(0, value, target));
        let (sum, count) = (sums.iter().sum(), counts.iter().sum::<u64>() as usize);
        Some((self.score(sum, count), threshold))
    }

    #[inline]
    fn split(
        &mut self,
        Node { span, depth }: Node,
        input: usize,
        threshold: f64,
    ) -> (f64, [Node; 2]) {
        let lefts = partition(&mut self.rows[span.clone()], self.tree.x.col(input), threshold);
        let middle = span.start + lefts;
        let child = |span| Node { span, depth: depth + 1 };
        (threshold, [child(span.start..middle), child(middle..span.end)])
    }

    fn leaf(&mut self, node: Node) -> f64 {
        self.tree.rate * self.sum / (node.span.len() as f64 + self.tree.penalty)
    }
}
