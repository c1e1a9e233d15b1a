//! The criterion of trees of classes: Gini's impurity, on binned inputs.

use super::bins::{Binned, RareCells};
use super::grow::Criterion;
use super::partition_by;
use crate::seed::Rng;
use std::ops::Range;

/// What all trees on one table share.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub bins: &'a [Binned],
    pub flags: &'a Flags,
    pub y: &'a [u8],
    pub classes: usize,
    /// A node with this many rows or fewer, repeats counted, is a leaf.
    pub node_size: u32,
    /// Whether an input is cut at random, and not at its best place.
    pub random: bool,
}

/// The inputs that have two bins. One pass over a node's rows counts the classes in all of them.
pub struct Flags {
    /// For each input, its number among the flags if it is one.
    numbers: Vec<Option<usize>>,
    count: usize,
    /// Each flag has two cells, in turn.
    rare: RareCells,
}

impl Flags {
    pub fn new(bins: &[Binned]) -> Flags {
        let (mut numbers, mut flags) = (Vec::new(), Vec::new());
        for column in bins {
            let is_flag = column.edges.len() == 2;
            numbers.push(is_flag.then_some(flags.len()));
            if is_flag {
                flags.push((column, column.commonest.0, 2 * flags.len()));
            }
        }
        Flags { numbers, count: flags.len(), rare: RareCells::new(bins[0].of_row.len(), &flags) }
    }
}

/// A pure leaf's value is the number of its class. The other leaves are numbered on from there.
pub struct Gini<'a> {
    table: Table<'a>,
    /// How often each row was drawn.
    draws: &'a [u32],
    /// The rows that were drawn. Those of each node stand together.
    rows: Vec<u32>,
    /// The classes' shares in each leaf that is not pure, end to end.
    pub shares: Vec<f64>,
    /// For the present node: each row's class and draws, each class's total, and their sum.
    cells: Vec<(u8, u32)>,
    totals: Vec<u32>,
    size: u32,
    /// Each class's total to the left of a cut.
    left: Vec<u32>,
    /// By bin and class. It is all zeros between uses.
    counts: Vec<u32>,
    /// For each flag, the total of its rarer bin, and that by class.
    flagged: Vec<u32>,
    flagged_by_class: Vec<u32>,
}

pub enum Cut {
    /// Anywhere between two bins that the node's rows occupy.
    Between(usize, usize),
    /// The last bin that goes left, and the threshold.
    At(u16, f64),
}

/// `Σ count² / rows` over both sides, which is larger the purer they are.
#[inline]
fn purity(left: &[u32], totals: &[u32]) -> f32 {
    let [mut m, mut n, mut a, mut b] = [0.0_f32; 4];
    for (&left, &all) in left.iter().zip(totals) {
        let (left, right) = (left as f32, (all - left) as f32);
        (m, n, a, b) = (m + left, n + right, a + left * left, b + right * right);
    }
    (a * n + b * m) / (m * n)
}

impl<'a> Gini<'a> {
    /// The criterion, and the root of its tree.
    pub fn new(table: Table<'a>, draws: &'a [u32]) -> (Self, Range<usize>) {
        let rows: Vec<u32> =
            (0..draws.len() as u32).filter(|&row| draws[row as usize] > 0).collect();
        let root = 0..rows.len();
        let gini = Gini {
            table,
            draws,
            rows,
            shares: Vec::new(),
            cells: Vec::new(),
            totals: vec![0; table.classes],
            size: 0,
            left: vec![0; table.classes],
            counts: vec![0; 256 * table.classes],
            flagged: vec![0; table.flags.count],
            flagged_by_class: vec![0; table.flags.count * table.classes],
        };
        (gini, root)
    }

    fn pure_class(&self) -> Option<usize> {
        self.totals.iter().position(|&total| total == self.size)
    }

    fn count_flags(&mut self, span: Range<usize>) {
        self.flagged.fill(0);
        self.flagged_by_class.fill(0);
        for (&row, &(class, count)) in self.rows[span].iter().zip(&self.cells) {
            for flag in self.table.flags.rare.of(row).iter().map(|&cell| usize::from(cell / 2)) {
                self.flagged[flag] += count;
                self.flagged_by_class[flag * self.table.classes + usize::from(class)] += count;
            }
        }
    }

    fn flag_cut(&self, flag: usize) -> Option<(f32, Cut)> {
        let classes = self.table.classes;
        let score = || purity(&self.flagged_by_class[flag * classes..][..classes], &self.totals);
        (1..self.size).contains(&self.flagged[flag]).then(|| (score(), Cut::Between(0, 1)))
    }

    fn best_cut(&mut self, column: &Binned, span: Range<usize>) -> Option<(f32, Cut)> {
        let (classes, rows) = (self.table.classes, &self.rows[span]);
        // A bit for each bin, so that a small node skips the empty ones.
        let mut occupied = [0_u64; 4];
        for (&row, &(class, count)) in rows.iter().zip(&self.cells) {
            let bin = usize::from(column.of_row[row as usize]);
            self.counts[bin * classes + usize::from(class)] += count;
            occupied[bin / 64] |= 1 << (bin % 64);
        }
        self.left.fill(0);
        let (mut previous, mut best_score, mut best) = (0, 0.0, (0, 0));
        for (word, mut bits) in occupied.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                // It is NaN before the first bin.
                let score = purity(&self.left, &self.totals);
                if score > best_score {
                    (best_score, best) = (score, (previous, bin));
                }
                let in_bin = &mut self.counts[bin * classes..][..classes];
                self.left
                    .iter_mut()
                    .zip(in_bin)
                    .for_each(|(left, count)| *left += std::mem::take(count));
                previous = bin;
            }
        }
        (best_score > 0.0).then_some((best_score, Cut::Between(best.0, best.1)))
    }

    fn random_cut(
        &mut self,
        column: &Binned,
        span: Range<usize>,
        rng: &mut Rng,
    ) -> Option<(f32, Cut)> {
        let rows = &self.rows[span];
        let bins = || rows.iter().map(|&row| column.of_row[row as usize]);
        let (low, high) =
            bins().fold((u16::MAX, 0), |(low, high), bin| (low.min(bin), high.max(bin)));
        if low >= high {
            return None;
        }
        let (last_left, threshold) = column.random_cut(low.into(), high.into(), rng);
        self.left.fill(0);
        for (bin, &(class, count)) in bins().zip(&self.cells) {
            self.left[usize::from(class)] += count * u32::from(bin <= last_left);
        }
        Some((purity(&self.left, &self.totals), Cut::At(last_left, threshold)))
    }
}

impl Criterion for Gini<'_> {
    /// Where its rows stand among all.
    type Node = Range<usize>;
    type Cut = Cut;

    fn enter(&mut self, span: &mut Range<usize>, _: &mut Rng) -> Option<f64> {
        let cell = |&row: &u32| (self.table.y[row as usize], self.draws[row as usize]);
        self.cells.clear();
        self.cells.extend(self.rows[span.clone()].iter().map(cell));
        self.totals.fill(0);
        self.cells.iter().for_each(|&(class, count)| self.totals[usize::from(class)] += count);
        self.size = self.totals.iter().sum();
        let may_split = self.size > self.table.node_size && self.pure_class().is_none();
        if may_split && self.table.flags.count > 0 {
            self.count_flags(span.clone());
        }
        may_split.then_some(0.0)
    }

    fn cut(&mut self, span: &Range<usize>, input: usize, rng: &mut Rng) -> Option<(f64, Cut)> {
        let column = &self.table.bins[input];
        let (score, cut) = if let Some(flag) = self.table.flags.numbers[input] {
            self.flag_cut(flag)?
        } else if column.edges.len() == 1 {
            return None;
        } else if self.table.random {
            self.random_cut(column, span.clone(), rng)?
        } else {
            self.best_cut(column, span.clone())?
        };
        Some((score.into(), cut))
    }

    fn split(&mut self, span: Range<usize>, input: usize, cut: Cut) -> (f64, [Range<usize>; 2]) {
        let column = &self.table.bins[input];
        let (last_left, threshold) = match cut {
            Cut::Between(below, above) => column.cut_between(below, above),
            Cut::At(last_left, threshold) => (last_left, threshold),
        };
        let goes_left = |row: usize| column.of_row[row] <= last_left;
        let middle = span.start + partition_by(&mut self.rows[span.clone()], goes_left);
        (threshold, [span.start..middle, middle..span.end])
    }

    fn leaf(&mut self, _: Range<usize>) -> f64 {
        if let Some(class) = self.pure_class() {
            return class as f64;
        }
        let number = self.table.classes + self.shares.len() / self.table.classes;
        let size = f64::from(self.size);
        self.shares.extend(self.totals.iter().map(|&total| f64::from(total) / size));
        number as f64
    }
}
