//! Regression trees: how they are stored, and how they predict.

pub mod cart;
pub mod grow;
pub mod splits;

use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::record;
use crate::runtime::Control;
use rayon::prelude::*;

/// One tree, as vectors with an element for each node. Node 0 is the root.
#[derive(Debug, Clone, Default)]
pub struct Nodes {
    /// The input that the node splits on, from 1; 0 for a leaf.
    pub input: Vec<i32>,
    /// The node that takes values up to the threshold. The next one takes the rest.
    pub left: Vec<i32>,
    /// The threshold, or a leaf's prediction.
    pub value: Vec<f64>,
}

impl Nodes {
    /// Adds a leaf and returns its number.
    pub fn leaf(&mut self, value: f64) -> usize {
        self.input.push(0);
        self.left.push(0);
        self.value.push(value);
        self.value.len() - 1
    }

    /// Turns a leaf into a split with two new leaves, and returns the number of the left one.
    pub fn split(&mut self, node: usize, input: usize, threshold: f64, leaves: [f64; 2]) -> usize {
        let left = self.leaf(leaves[0]);
        self.leaf(leaves[1]);
        (self.input[node], self.left[node]) = (input as i32 + 1, left as i32);
        self.value[node] = threshold;
        left
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { input: &self.input, left: &self.left, value: &self.value }
    }
}

/// Joins trees into one record. [`Tree::all`] reads it.
pub fn pack(trees: Vec<Nodes>) -> Owned {
    let sizes: Vec<i32> = trees.iter().map(|tree| tree.value.len() as i32).collect();
    let total = trees.iter().map(|tree| tree.value.len()).sum();
    let (mut input, mut left) = (Vec::with_capacity(total), Vec::with_capacity(total));
    let mut value = Vec::with_capacity(total);
    for tree in trees {
        input.extend(tree.input);
        left.extend(tree.left);
        value.extend(tree.value);
    }
    record!("sizes" => sizes, "input" => input, "left" => left, "value" => value)
}

#[derive(Debug, Clone, Copy)]
pub struct Tree<'a> {
    input: &'a [i32],
    left: &'a [i32],
    value: &'a [f64],
}

impl<'a> Tree<'a> {
    pub fn all(record: &'a Record) -> Result<Vec<Tree<'a>>> {
        let (input, left) = (record.ints("input")?, record.ints("left")?);
        let value = record.reals("value")?;
        intact(input.len() == value.len() && left.len() == value.len(), "value")?;
        let mut trees = Vec::new();
        let mut start = 0;
        for size in record.indices("sizes", value.len())? {
            let end = start + size + 1;
            intact(end <= value.len(), "sizes")?;
            let span = start..end;
            trees.push(Tree {
                input: &input[span.clone()],
                left: &left[span.clone()],
                value: &value[span],
            });
            start = end;
        }
        intact(start == value.len() && start > 0, "sizes")?;
        Ok(trees)
    }

    /// Sends `rows` down the tree, and hands each leaf's value and rows to `visit`.
    ///
    /// Nodes are checked as they are reached, so one row costs a path and not the whole tree.
    pub fn route(
        &self,
        x: &Matrix,
        rows: &mut [u32],
        mut visit: impl FnMut(f64, &[u32]),
    ) -> Result<()> {
        let mut waiting = Vec::new();
        let mut current = Some((0, 0, rows.len()));
        while let Some((node, start, end)) = current {
            let (input, value) = (self.input[node] as usize, self.value[node]);
            intact(input <= x.cols() && value.is_finite(), "input")?;
            if input == 0 {
                visit(value, &rows[start..end]);
                current = waiting.pop();
                continue;
            }
            let left = self.left[node] as usize;
            intact(left > node && left < self.value.len() - 1, "left")?;
            let middle = start + partition(&mut rows[start..end], x.col(input - 1), value);
            if start < middle && middle < end {
                waiting.push((left + 1, middle, end));
            }
            current =
                Some(if start < middle { (left, start, middle) } else { (left + 1, start, end) });
        }
        Ok(())
    }
}

/// Moves the rows whose value is at most `threshold` to the front, and counts them.
#[inline]
pub fn partition(rows: &mut [u32], column: &[f64], threshold: f64) -> usize {
    let mut middle = 0;
    for i in 0..rows.len() {
        let goes_left = column[rows[i] as usize] <= threshold;
        rows.swap(middle, i);
        middle += usize::from(goes_left);
    }
    middle
}

/// For each row of `x`, the sum of the trees' predictions.
pub fn sum(trees: &[Tree], x: &Matrix, control: &Control) -> Result<Vec<f64>> {
    const CHUNK: usize = 8192;
    let mut sums = vec![0.0; x.rows()];
    sums.par_chunks_mut(CHUNK).enumerate().try_for_each(|(chunk, sums)| {
        let first = chunk * CHUNK;
        let mut rows: Vec<u32> = (first as u32..(first + sums.len()) as u32).collect();
        trees.iter().try_for_each(|tree| {
            control.check()?;
            tree.route(x, &mut rows, |value, rows| {
                rows.iter().for_each(|&row| sums[row as usize - first] += value);
            })
        })
    })?;
    Ok(sums)
}

/// A `level` plus the sum of some trees.
pub struct TreeSum<'a> {
    pub level: f64,
    pub trees: Vec<Tree<'a>>,
}

impl<'a> TreeSum<'a> {
    pub fn from_record(record: &'a Record) -> Result<Self> {
        Ok(TreeSum { level: record.real("level")?, trees: Tree::all(record)? })
    }
}
