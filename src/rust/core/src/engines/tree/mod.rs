//! Trees: how they are stored, and how they predict.

pub mod bins;
pub mod cart;
pub mod export;
pub mod gini;
pub mod grow;
pub mod linear_leaves;
pub mod random_cuts;

use crate::data::record::{Owned, Record};
use crate::error::{Error, Result, intact};
use crate::math::matrix::Matrix;
use crate::record;
use crate::runtime::Control;
use rayon::prelude::*;

/// One tree, as vectors with an element for each node. Node 0 is the root.
#[derive(Debug, Clone, Default)]
pub struct Nodes {
    /// The input that the node splits on, from 1; 0 for a leaf. It is negative for labels.
    pub input: Vec<i32>,
    /// The node that takes values up to the threshold. The next one takes the rest.
    pub left: Vec<i32>,
    /// The threshold, the number of a set of labels, or a leaf's prediction.
    pub value: Vec<f64>,
    /// The labels that go left, as `SET` words of 16 bits a set.
    pub sets: Vec<i32>,
}

const SET: usize = 16;

/// Labels count from 1. Any other value, and any past the last bit, is the label 0.
#[inline]
pub fn label_of(value: f64) -> u8 {
    if (1.0..256.0).contains(&value) { value as u8 } else { 0 }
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
    pub fn split(&mut self, node: usize, input: usize, threshold: f64) -> usize {
        let left = self.leaf(0.0);
        self.leaf(0.0);
        (self.input[node], self.left[node]) = (input as i32 + 1, left as i32);
        self.value[node] = threshold;
        left
    }

    /// As [`Self::split`], with the labels that go left.
    pub fn split_labels(&mut self, node: usize, input: usize, goes_left: &[bool; 256]) -> usize {
        let left = self.split(node, input, (self.sets.len() / SET) as f64);
        self.input[node] *= -1;
        let word =
            |bits: &[bool]| bits.iter().rev().fold(0, |word, &bit| word << 1 | i32::from(bit));
        self.sets.extend(goes_left.chunks(16).map(word));
        left
    }

    pub fn leaf_values(&mut self) -> impl Iterator<Item = &mut f64> {
        let nodes = self.value.iter_mut().zip(&self.input);
        nodes.filter(|(_, input)| **input == 0).map(|(value, _)| value)
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { input: &self.input, left: &self.left, value: &self.value, sets: &self.sets }
    }
}

/// Joins trees into one record. [`Tree::all`] reads it.
pub fn pack(trees: Vec<Nodes>) -> Owned {
    let sizes: Vec<i32> = trees.iter().map(|tree| tree.value.len() as i32).collect();
    let total = trees.iter().map(|tree| tree.value.len()).sum();
    let (mut input, mut left) = (Vec::with_capacity(total), Vec::with_capacity(total));
    let mut value = Vec::with_capacity(total);
    let mut sets = Vec::new();
    for mut tree in trees {
        let labelled = tree.value.iter_mut().zip(&tree.input).filter(|(_, input)| **input < 0);
        labelled.for_each(|(set, _)| *set += (sets.len() / SET) as f64);
        sets.extend(tree.sets);
        input.extend(tree.input);
        left.extend(tree.left);
        value.extend(tree.value);
    }
    record!("sizes" => sizes, "input" => input, "left" => left, "value" => value)
        .with_some("sets", (!sets.is_empty()).then_some(sets))
}

#[derive(Debug, Clone, Copy)]
pub struct Tree<'a> {
    input: &'a [i32],
    left: &'a [i32],
    value: &'a [f64],
    sets: &'a [i32],
}

impl<'a> Tree<'a> {
    pub fn all(record: &'a Record) -> Result<Vec<Tree<'a>>> {
        let (input, left) = (record.ints("input")?, record.ints("left")?);
        let value = record.reals("value")?;
        intact(input.len() == value.len() && left.len() == value.len(), "value")?;
        let sets = if record.get("sets").is_some() { record.ints("sets")? } else { &[] };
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
                sets,
            });
            start = end;
        }
        intact(start == value.len() && start > 0, "sizes")?;
        Ok(trees)
    }

    fn set(&self, number: f64) -> Result<&'a [i32]> {
        self.sets.chunks_exact(SET).nth(number as usize).ok_or(Error::Damaged("sets".into()))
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
            let (input, value) = (self.input[node].unsigned_abs() as usize, self.value[node]);
            intact(input <= x.cols() && value.is_finite(), "input")?;
            if input == 0 {
                visit(value, &rows[start..end]);
                current = waiting.pop();
                continue;
            }
            let left = self.left[node] as usize;
            intact(left > node && left < self.value.len() - 1, "left")?;
            let (in_node, column) = (&mut rows[start..end], x.col(input - 1));
            let middle = start
                + if self.input[node] > 0 {
                    partition(in_node, column, value)
                } else {
                    let set = self.set(value)?;
                    partition_by(in_node, |row| holds(set, label_of(column[row])))
                };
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
    partition_by(rows, |row| column[row] <= threshold)
}

#[inline]
fn holds(set: &[i32], label: u8) -> bool {
    set[usize::from(label / 16)] >> (label % 16) & 1 == 1
}

#[inline]
pub fn partition_by(rows: &mut [u32], test: impl Fn(usize) -> bool) -> usize {
    let mut middle = 0;
    for i in 0..rows.len() {
        let goes_left = test(rows[i] as usize);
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
