//! The criterion of a random forest for numbers: the exact least-squares cut of each input.
//!
//! Each column is sorted once for all trees. A split then only divides the sorted lists, and a row
//! that the bootstrap drew several times stands in them once, with a weight.

use super::Nodes;
use super::grow::{Criterion, grow};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::stats::{mean, order};
use crate::runtime::Control;
use crate::seed::Rng;

/// What all trees on one table share.
pub struct Cart<'a> {
    x: &'a Matrix<'a>,
    y: &'a [f64],
    centre: f64,
    sorted: Vec<Vec<u32>>,
    reciprocals: Vec<f64>,
    /// The number of inputs drawn at each node.
    mtry: usize,
    /// A node with this many rows or fewer, repeats counted, is a leaf.
    node_size: u32,
}

/// The weight of some rows, and their weighted sum of the centred target.
#[derive(Clone, Copy, Default)]
struct Mass {
    sum: f64,
    weight: u32,
}

/// A node's rows are `start..end` of every list.
struct Node {
    start: usize,
    end: usize,
    mass: Mass,
    /// Which of the two sets of lists holds its rows. Splitting writes them to the other.
    side: usize,
    may_split: bool,
}

/// The rows that were drawn for one tree.
struct Bag<'a> {
    cart: &'a Cart<'a>,
    cells: Vec<Mass>,
    /// Two sets of lists. Each has a sorted list of `len` rows for each input, end to end.
    lists: [Vec<u32>; 2],
    len: usize,
    goes_left: Vec<bool>,
}

impl<'a> Cart<'a> {
    pub fn new(x: &'a Matrix, y: &'a [f64], mtry: usize, node_size: usize) -> Self {
        let sort = |column: &[f64]| order(column).into_iter().map(|row| row as u32).collect();
        Cart {
            x,
            y,
            centre: mean(y),
            sorted: x.columns().map(sort).collect(),
            reciprocals: (0..=y.len()).map(|weight| 1.0 / weight as f64).collect(),
            mtry,
            node_size: node_size as u32,
        }
    }

    /// `counts` says how often each row was drawn; they add up to the number of rows at most.
    pub fn grow(&self, counts: &[u32], rng: &mut Rng, control: &Control) -> Result<Nodes> {
        let cell = |(y, &weight): (&f64, &u32)| Mass {
            sum: (y - self.centre) * f64::from(weight),
            weight,
        };
        let cells: Vec<Mass> = self.y.iter().zip(counts).map(cell).collect();
        let (front, len) = self.lists_in_bag(counts);
        let mass = total(&cells, &front[..len]);
        let root = Node { start: 0, end: len, mass, side: 0, may_split: true };
        let (back, goes_left) = (vec![0; front.len()], vec![false; cells.len()]);
        let mut bag = Bag { cart: self, cells, lists: [front, back], len, goes_left };
        grow(&mut bag, root, (self.x.cols(), self.mtry), rng, control)
    }

    /// The sorted lists without the rows that were not drawn, end to end, and the length of one.
    fn lists_in_bag(&self, counts: &[u32]) -> (Vec<u32>, usize) {
        let len = counts.iter().filter(|&&count| count > 0).count();
        let mut lists = vec![0; len * self.sorted.len() + 1];
        let mut next = 0;
        for list in &self.sorted {
            for &row in list {
                lists[next] = row;
                next += usize::from(counts[row as usize] > 0);
            }
        }
        (lists, len)
    }

    /// The best cut of `rows` along one input: its score, and the number of rows to its left.
    #[inline]
    fn scan(&self, input: usize, rows: &[u32], cells: &[Mass], all: Mass) -> (f64, usize) {
        let column = &self.x.col(input)[..cells.len()];
        let mut left = cells[rows[0] as usize];
        let mut previous = column[rows[0] as usize];
        // Scores are not negative, so their bits order as they do, and integers select faster.
        let (mut best, mut cut) = (0, 0);
        for (at, &row) in rows.iter().enumerate().skip(1) {
            let (value, cell) = (column[row as usize], cells[row as usize]);
            let right = all.sum - left.sum;
            let score = left.sum * left.sum * self.reciprocals[left.weight as usize]
                + right * right * self.reciprocals[(all.weight - left.weight) as usize];
            let bits = score.to_bits() & u64::from(value > previous).wrapping_neg();
            cut = select(bits > best, at, cut);
            best = best.max(bits);
            left = Mass { sum: left.sum + cell.sum, weight: left.weight + cell.weight };
            previous = value;
        }
        (f64::from_bits(best), cut)
    }
}

impl Bag<'_> {
    /// Where a node's rows stand in the list of an `input`.
    #[inline]
    fn span(&self, node: &Node, input: usize) -> std::ops::Range<usize> {
        input * self.len + node.start..input * self.len + node.end
    }
}

impl Criterion for Bag<'_> {
    type Node = Node;
    /// The number of rows to the left.
    type Cut = usize;

    /// A split must beat the unsplit node by more than rounding.
    #[inline]
    fn enter(&mut self, &mut Node { mass, may_split, .. }: &mut Node, _: &mut Rng) -> Option<f64> {
        let unsplit = mass.sum * mass.sum * self.cart.reciprocals[mass.weight as usize];
        may_split.then_some(unsplit * (1.0 + 1e-12))
    }

    /// As in Breiman's forest, an input that does not vary still counts as tried.
    #[inline]
    fn cut(&mut self, node: &Node, input: usize, _: &mut Rng) -> Option<(f64, usize)> {
        let rows = &self.lists[node.side][self.span(node, input)];
        Some(self.cart.scan(input, rows, &self.cells, node.mass))
    }

    #[inline]
    fn split(&mut self, node: Node, input: usize, cut: usize) -> (f64, [Node; 2]) {
        let (cart, rows) = (self.cart, &self.lists[node.side][self.span(&node, input)]);
        let value = |at: usize| cart.x.at(rows[at] as usize, input);
        let threshold = midpoint(value(cut - 1), value(cut));
        let left = total(&self.cells, &rows[..cut]);
        let right = Mass { sum: node.mass.sum - left.sum, weight: node.mass.weight - left.weight };
        let child = |start: usize, end: usize, mass: Mass| {
            let may_split = mass.weight > cart.node_size && end - start > 1;
            Node { start, end, mass, side: 1 - node.side, may_split }
        };
        let middle = node.start + cut;
        let children = [child(node.start, middle, left), child(middle, node.end, right)];
        // Leaves need no lists.
        if children[0].may_split || children[1].may_split {
            for (at, &row) in rows.iter().enumerate() {
                self.goes_left[row as usize] = at < cut;
            }
            let [front, back] = &mut self.lists;
            let (from, to) = if node.side == 0 { (front, back) } else { (back, front) };
            let (from, to) = (from.chunks_exact(self.len), to.chunks_exact_mut(self.len));
            for (from, to) in from.zip(to).take(cart.x.cols()) {
                let span = node.start..node.end;
                divide(&from[span.clone()], &mut to[span], &self.goes_left, cut);
            }
        }
        (threshold, children)
    }

    #[inline]
    fn leaf(&mut self, Node { mass, .. }: Node) -> f64 {
        self.cart.centre + mass.sum / f64::from(mass.weight)
    }
}

/// Chooses without a branch, which would be mispredicted half of the time.
#[inline(always)]
fn select(condition: bool, yes: usize, no: usize) -> usize {
    no ^ ((yes ^ no) & usize::from(condition).wrapping_neg())
}

fn total(cells: &[Mass], rows: &[u32]) -> Mass {
    rows.iter().map(|&row| cells[row as usize]).fold(Mass::default(), |all, cell| Mass {
        sum: all.sum + cell.sum,
        weight: all.weight + cell.weight,
    })
}

/// A threshold that keeps `below` on the left and `above` on the right, even if they are adjacent
/// doubles.
pub fn midpoint(below: f64, above: f64) -> f64 {
    Some(below.midpoint(above)).filter(|&middle| middle < above).unwrap_or(below)
}

/// Copies the `cut` rows that go left to the front of `to` and the others behind, keeping order.
#[inline]
fn divide(from: &[u32], to: &mut [u32], goes_left: &[bool], cut: usize) {
    let mut lefts = 0;
    for (at, &row) in from.iter().enumerate() {
        let left = goes_left[row as usize];
        to[select(left, lefts, cut + at - lefts)] = row;
        lefts += usize::from(left);
    }
}
