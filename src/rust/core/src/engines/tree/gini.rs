//! Grows a tree of classes on binned inputs, by Gini's impurity. A leaf holds the number of its
//! classes' shares.

use super::bins::Binned;
use super::{Nodes, partition_by};
use crate::error::Result;
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub bins: &'a [Binned],
    pub y: &'a [u8],
    pub classes: usize,
    pub mtry: usize,
    /// A node with this many rows or fewer, repeats counted, is a leaf.
    pub node_size: u32,
    pub random: bool,
}

/// A row in a node: its class, and how often it was drawn.
type Cell = (u8, u32);

struct Search<'a> {
    plan: Plan<'a>,
    cells: Vec<Cell>,
    totals: Vec<u32>,
    left: Vec<u32>,
    /// By bin and class. It is all zeros between uses.
    counts: Vec<u32>,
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

impl Search<'_> {
    /// The score of the best cut of one input, and the occupied bins on either side of it.
    fn best_cut(&mut self, column: &Binned, rows: &[u32]) -> Option<(f32, usize, usize)> {
        let (classes, mut occupied) = (self.plan.classes, [0_u64; 4]);
        for (&row, &(class, count)) in rows.iter().zip(&self.cells) {
            let bin = usize::from(column.of_row[row as usize]);
            self.counts[bin * classes + usize::from(class)] += count;
            occupied[bin / 64] |= 1 << (bin % 64);
        }
        self.left.fill(0);
        let (mut previous, mut best) = (0, (0.0, 0, 0));
        for (word, mut bits) in occupied.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                // It is NaN before the first bin.
                let score = purity(&self.left, &self.totals);
                if score > best.0 {
                    best = (score, previous, bin);
                }
                let own = &mut self.counts[bin * classes..][..classes];
                self.left.iter_mut().zip(own).for_each(|(left, own)| *left += std::mem::take(own));
                previous = bin;
            }
        }
        (best.0 > 0.0).then_some(best)
    }

    fn random_cut(
        &mut self,
        column: &Binned,
        rows: &[u32],
        rng: &mut Rng,
    ) -> Option<(f32, (u16, f64))> {
        let bins = || rows.iter().map(|&row| column.of_row[row as usize]);
        let (low, high) =
            bins().fold((u16::MAX, 0), |(low, high), bin| (low.min(bin), high.max(bin)));
        let cut = (low < high).then(|| column.random_cut(low.into(), high.into(), rng))?;
        self.left.fill(0);
        for (bin, &(class, count)) in bins().zip(&self.cells) {
            self.left[usize::from(class)] += count * u32::from(bin <= cut.0);
        }
        Some((purity(&self.left, &self.totals), cut))
    }

    fn best_split(
        &mut self,
        rows: &[u32],
        inputs: &mut [usize],
        rng: &mut Rng,
    ) -> Option<(usize, (u16, f64))> {
        let (mut best, mut tried) = ((0.0, None), 0);
        for k in 0..inputs.len() {
            inputs.swap(k, rng.random_range(k as u32..inputs.len() as u32) as usize);
            let column = &self.plan.bins[inputs[k]];
            if self.plan.random {
                let Some((score, cut)) = self.random_cut(column, rows, rng) else { continue };
                best = if score > best.0 { (score, Some((inputs[k], cut))) } else { best };
            } else {
                let Some((score, below, above)) = self.best_cut(column, rows) else { continue };
                if score > best.0 {
                    best = (score, Some((inputs[k], column.cut_between(below, above))));
                }
            }
            tried += 1;
            if tried >= self.plan.mtry {
                break;
            }
        }
        best.1
    }
}

/// `counts` says how often each row was drawn. A pure leaf has the number of its class, and the
/// others are numbered on from there; their shares are returned too.
pub fn grow(
    plan: Plan,
    counts: &[u32],
    rng: &mut Rng,
    control: &Control,
) -> Result<(Nodes, Vec<f64>)> {
    let zeros = |length: usize| vec![0; length * plan.classes];
    let mut search =
        Search { plan, cells: Vec::new(), totals: zeros(1), left: zeros(1), counts: zeros(256) };
    let mut rows: Vec<u32> =
        (0..counts.len() as u32).filter(|&row| counts[row as usize] > 0).collect();
    let (mut nodes, mut shares, mut inputs) =
        (Nodes::default(), Vec::new(), (0..plan.bins.len()).collect::<Vec<_>>());
    let mut open = vec![(nodes.leaf(0.0), 0, rows.len())];
    while let Some((node, start, end)) = open.pop() {
        control.check()?;
        let rows = &mut rows[start..end];
        search.cells.clear();
        search.cells.extend(rows.iter().map(|&row| (plan.y[row as usize], counts[row as usize])));
        search.totals.fill(0);
        search.cells.iter().for_each(|&(class, count)| search.totals[usize::from(class)] += count);
        let size: u32 = search.totals.iter().sum();
        if let Some(class) = search.totals.iter().position(|&count| count == size) {
            nodes.value[node] = class as f64;
        } else if let Some((input, (bin, threshold))) =
            (size > plan.node_size).then(|| search.best_split(rows, &mut inputs, rng)).flatten()
        {
            let middle = start + partition_by(rows, |row| plan.bins[input].of_row[row] <= bin);
            let left = nodes.split(node, input, threshold, [0.0; 2]);
            open.extend([(left + 1, middle, end), (left, start, middle)]);
        } else {
            nodes.value[node] = (plan.classes + shares.len() / plan.classes) as f64;
            shares.extend(search.totals.iter().map(|&count| f64::from(count) / f64::from(size)));
        }
    }
    Ok((nodes, shares))
}
