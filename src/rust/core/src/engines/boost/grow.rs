//! Grows one tree on gradients, best leaf first.

use super::histogram::{BLOCK, Cut, Mass, Rule, Table, Terms, parts};
use crate::engines::tree::Nodes;
use crate::engines::tree::bins::Binned;
use crate::error::Result;
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Shape {
    pub depth: usize,
    pub leaves: usize,
    /// The share of a table's inputs that a node tries.
    pub share: f64,
    pub random: bool,
}

/// The rows that a tree learns from, and the others, which only get its prediction.
pub type Bags = [Vec<u32>; 2];

struct Leaf {
    node: usize,
    rows: [Range<usize>; 2],
    depth: usize,
    mass: Mass,
    sums: Vec<Mass>,
    cut: Option<(usize, Cut)>,
}

pub struct Grower<'a> {
    pub bins: &'a [Binned],
    pub shape: Shape,
    spares: Vec<Vec<Mass>>,
    scratch: Vec<u32>,
}

/// What one tree is grown from. A leaf predicts `factor · gradient / (hessian + penalty)`.
pub struct Round<'a> {
    pub table: &'a Table,
    pub masses: &'a [Mass],
    pub terms: Terms,
    pub factor: f64,
}

/// Keeps the order of the rows, so that they are read from memory in turn.
fn divide(rows: &mut [u32], scratch: &mut [u32], test: &(impl Fn(usize) -> bool + Sync)) -> usize {
    if rows.len() > 2 * BLOCK && rayon::current_num_threads() > 1 {
        let half = rows.len() / 2;
        let ((a, b), (for_a, for_b)) = (rows.split_at_mut(half), scratch.split_at_mut(half));
        let (m, n) = rayon::join(|| divide_here(a, for_a, test), || divide_here(b, for_b, test));
        rows[m..half + n].rotate_left(half - m);
        return m + n;
    }
    divide_here(rows, scratch, test)
}

fn divide_here(rows: &mut [u32], scratch: &mut [u32], test: &impl Fn(usize) -> bool) -> usize {
    let mut lefts = 0;
    for i in 0..rows.len() {
        let row = rows[i];
        (rows[lefts], scratch[i - lefts]) = (row, row);
        lefts += usize::from(test(row as usize));
    }
    let rights = rows.len() - lefts;
    rows[lefts..].copy_from_slice(&scratch[..rights]);
    lefts
}

impl<'a> Grower<'a> {
    pub fn new(bins: &'a [Binned], shape: Shape) -> Self {
        Grower { bins, shape, spares: Vec::new(), scratch: Vec::new() }
    }

    fn may_split(&self, leaf: &Leaf, terms: &Terms) -> bool {
        leaf.depth < self.shape.depth
            && leaf.rows[0].len() > 1
            && parts(leaf.mass).1 >= 2.0 * terms.least
    }

    fn find_cut(
        &mut self,
        leaf: &mut Leaf,
        Round { table, terms, .. }: &Round,
        order: &mut [usize],
        rng: &mut Rng,
    ) {
        let wanted = (self.shape.share * order.len() as f64).ceil() as usize;
        let (mut tried, mut gain) = (0, 0.0);
        let offered = if self.may_split(leaf, terms) { order.len() } else { 0 };
        for k in 0..offered {
            order.swap(k, rng.random_range(k as u32..order.len() as u32) as usize);
            let (input, sums) = (
                table.inputs[order[k]],
                &leaf.sums[table.starts[order[k]]..table.starts[order[k] + 1]],
            );
            let cut = if self.shape.random {
                terms.random_cut(&self.bins[input], sums, leaf.mass, rng)
            } else {
                terms.best_cut(&self.bins[input], sums, leaf.mass, gain)
            };
            tried += usize::from(cut.is_some() || !self.shape.random);
            if let Some(cut) = cut.filter(|cut| cut.gain > gain) {
                (gain, leaf.cut) = (cut.gain, Some((input, cut)));
            }
            if tried >= wanted && leaf.cut.is_some() {
                break;
            }
        }
        if leaf.cut.is_none() {
            self.recycle(std::mem::take(&mut leaf.sums));
        }
    }

    /// Keeps a histogram's memory for a later one.
    fn recycle(&mut self, sums: Vec<Mass>) {
        if sums.capacity() > 0 {
            self.spares.push(sums);
        }
    }

    fn split(
        &mut self,
        leaf: Leaf,
        round: &Round,
        bags: &mut Bags,
        nodes: &mut Nodes,
    ) -> [Leaf; 2] {
        let (input, cut) = leaf.cut.expect("a leaf with a cut");
        let of_row = &self.bins[input].of_row[..];
        let middles = [0, 1].map(|bag| {
            let rows = &mut bags[bag][leaf.rows[bag].clone()];
            leaf.rows[bag].start
                + match &cut.rule {
                    Rule::Below(bin, _) => {
                        divide(rows, &mut self.scratch, &|row| of_row[row] <= *bin)
                    }
                    Rule::Among(set) => {
                        divide(rows, &mut self.scratch, &|row| set[usize::from(of_row[row])])
                    }
                }
        });
        let left = match &cut.rule {
            Rule::Below(_, threshold) => nodes.split(leaf.node, input, *threshold),
            Rule::Among(set) => nodes.split_labels(leaf.node, input, set),
        };
        let mut children = [0, 1].map(|side| Leaf {
            node: left + side,
            rows: [0, 1].map(|bag| {
                if side == 0 {
                    leaf.rows[bag].start..middles[bag]
                } else {
                    middles[bag]..leaf.rows[bag].end
                }
            }),
            depth: leaf.depth + 1,
            mass: if side == 0 { cut.left } else { leaf.mass - cut.left },
            sums: Vec::new(),
            cut: None,
        });
        let (small, mut rest) =
            (usize::from(children[1].rows[0].len() < children[0].rows[0].len()), leaf.sums);
        if children.iter().any(|child| self.may_split(child, &round.terms)) {
            let spare = self.spares.pop().unwrap_or_default();
            children[small].sums = round.table.histogram(
                &bags[0][children[small].rows[0].clone()],
                round.masses,
                spare,
            );
            rest.iter_mut().zip(&children[small].sums).for_each(|(rest, part)| *rest -= part);
        }
        children[1 - small].sums = rest;
        children
    }

    /// Also adds the tree's predictions to the `scores` of the rows in both `bags`.
    pub fn grow(
        &mut self,
        round: &Round,
        mut bags: Bags,
        scores: &mut [f64],
        rng: &mut Rng,
        control: &Control,
    ) -> Result<Nodes> {
        self.scratch.resize(scores.len(), 0);
        let (mut nodes, mut order) =
            (Nodes::default(), (0..round.table.inputs.len()).collect::<Vec<_>>());
        let sums =
            round.table.histogram(&bags[0], round.masses, self.spares.pop().unwrap_or_default());
        let (mass, rows) =
            (sums[..round.table.starts[1]].iter().sum(), [0..bags[0].len(), 0..bags[1].len()]);
        let mut leaves =
            vec![Leaf { node: nodes.leaf(0.0), rows, depth: 0, mass, sums, cut: None }];
        self.find_cut(&mut leaves[0], round, &mut order, rng);
        // Gains are not negative, so their bits order as they do. A leaf without a cut has 0.
        let gain = |leaf: &Leaf| leaf.cut.as_ref().map_or(0, |(_, cut)| cut.gain.to_bits());
        let mut queue = std::collections::BinaryHeap::from([(gain(&leaves[0]), 0)]);
        while let Some((gain_bits, place)) = queue.pop() {
            if gain_bits == 0 || leaves.len() >= self.shape.leaves {
                break;
            }
            control.check()?;
            let hollow = Leaf { rows: [0..0, 0..0], sums: Vec::new(), cut: None, ..leaves[place] };
            let [left, right] = self.split(
                std::mem::replace(&mut leaves[place], hollow),
                round,
                &mut bags,
                &mut nodes,
            );
            leaves[place] = left;
            leaves.push(right);
            for place in [place, leaves.len() - 1] {
                self.find_cut(&mut leaves[place], round, &mut order, rng);
                queue.push((gain(&leaves[place]), place));
            }
        }
        for leaf in leaves {
            let (gradient, hessian) =
                (f64::from((leaf.mass >> 32) as i32), f64::from(leaf.mass as i32));
            let value = round.factor * gradient / (hessian + f64::from(round.terms.penalty));
            nodes.value[leaf.node] = value;
            bags.iter()
                .zip(leaf.rows)
                .flat_map(|(bag, rows)| &bag[rows])
                .for_each(|&row| scores[row as usize] += value);
            self.recycle(leaf.sums);
        }
        Ok(nodes)
    }
}
