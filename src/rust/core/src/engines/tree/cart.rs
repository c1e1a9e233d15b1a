//! Grows a tree by exact least-squares splits.
//!
//! Each column is sorted once for all trees. A split then only divides the sorted lists, and a row
//! that the bootstrap drew several times stands in them once, with a weight.

use super::Nodes;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::stats::{mean, order};
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;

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

/// A node that is yet to be split. Its rows are `start..end` of every list.
struct Open {
    node: usize,
    start: usize,
    end: usize,
    mass: Mass,
    /// Which of the two sets of lists holds its rows. Splitting writes them to the other.
    side: usize,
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
            mtry: mtry.min(x.cols()),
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
        let (mut front, len) = self.lists_in_bag(counts);
        let mut back = vec![0; front.len()];
        let mut goes_left = vec![false; cells.len()];
        let mut inputs: Vec<usize> = (0..self.x.cols()).collect();

        let mut nodes = Nodes::default();
        let mass = total(&cells, &front[..len]);
        let root = nodes.leaf(self.prediction(mass));
        let mut open = vec![Open { node: root, start: 0, end: len, mass, side: 0 }];
        while let Some(Open { node, start, end, mass, side }) = open.pop() {
            control.check()?;
            let (from, to) = if side == 0 { (&front, &mut back) } else { (&back, &mut front) };
            let span = |input: usize| input * len + start..input * len + end;

            // A split must beat the unsplit node by more than rounding.
            let unsplit = mass.sum * mass.sum * self.reciprocals[mass.weight as usize];
            let (mut best, mut input, mut cut) = (unsplit * (1.0 + 1e-12), 0, 0);
            for k in 0..self.mtry {
                let drawn = rng.random_range(k as u32..inputs.len() as u32);
                inputs.swap(k, drawn as usize);
                let (score, at) = self.scan(inputs[k], &from[span(inputs[k])], &cells, mass);
                (input, cut) =
                    (select(score > best, inputs[k], input), select(score > best, at, cut));
                best = best.max(score);
            }
            if cut == 0 {
                continue;
            }

            let rows = &from[span(input)];
            let left = total(&cells, &rows[..cut]);
            let right = Mass { sum: mass.sum - left.sum, weight: mass.weight - left.weight };
            let value = |at: usize| self.x.at(rows[at] as usize, input);
            let leaves = [self.prediction(left), self.prediction(right)];
            let child = nodes.split(node, input, midpoint(value(cut - 1), value(cut)), leaves);

            let waiting = open.len();
            for (node, start, end, mass) in
                [(child + 1, start + cut, end, right), (child, start, start + cut, left)]
            {
                if mass.weight > self.node_size && end - start > 1 {
                    open.push(Open { node, start, end, mass, side: 1 - side });
                }
            }
            if open.len() > waiting {
                rows.iter().enumerate().for_each(|(at, &row)| goes_left[row as usize] = at < cut);
                for input in 0..self.x.cols() {
                    divide(&from[span(input)], &mut to[span(input)], &goes_left, cut);
                }
            }
        }
        Ok(nodes)
    }

    fn prediction(&self, mass: Mass) -> f64 {
        self.centre + mass.sum / f64::from(mass.weight)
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

/// Without a branch, which would be mispredicted half of the time.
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
