//! Two quick ways to split a node: the best cut between bins, or the best of some random cuts.

use super::cart::midpoint;
use crate::math::matrix::Matrix;
use crate::math::stats::sorted;
use crate::seed::Rng;
use rand::RngExt;

#[derive(Clone, Copy)]
pub struct Cut {
    pub input: usize,
    pub threshold: f64,
    /// `Σ sum² / (rows + penalty)` over both sides.
    pub score: f64,
}

/// The rows of a node and what a split must respect.
pub struct Node<'a> {
    pub rows: &'a [u32],
    /// The target of each of `rows`, and their sum.
    pub targets: &'a [f64],
    pub sum: f64,
    pub least_rows: usize,
    pub penalty: f64,
}

impl Node<'_> {
    #[inline]
    fn score(&self, left_sum: f64, left_rows: usize) -> f64 {
        let (right_sum, right_rows) = (self.sum - left_sum, self.rows.len() - left_rows);
        let (left, right) = (left_rows as f64 + self.penalty, right_rows as f64 + self.penalty);
        let score = (left_sum * left_sum * right + right_sum * right_sum * left) / (left * right);
        if left_rows.min(right_rows) >= self.least_rows { score } else { -1.0 }
    }

    /// A cut drawn evenly between the least and the greatest value. `None` if they are equal.
    pub fn random_cut(
        &self,
        x: &Matrix,
        input: usize,
        values: &mut Vec<f64>,
        rng: &mut Rng,
    ) -> Option<Cut> {
        let column = x.col(input);
        // Four lanes keep the processor from waiting for each comparison or sum in turn.
        values.clear();
        values.extend(self.rows.iter().map(|&row| column[row as usize]));
        let ((blocks, rest), mut lo, mut hi) =
            (values.as_chunks::<4>(), [values[0]; 4], [values[0]; 4]);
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
            sums[lane] += f64::from_bits(target.to_bits() & left.wrapping_neg());
            counts[lane] += left;
        };
        let (target_blocks, target_rest) = self.targets.as_chunks::<4>();
        for (block, targets) in blocks.iter().zip(target_blocks) {
            (0..4).for_each(|lane| add(lane, block[lane], targets[lane]));
        }
        rest.iter().zip(target_rest).for_each(|(&value, &target)| add(0, value, target));
        let (sum, count) = (sums.iter().sum(), counts.iter().sum::<u64>() as usize);
        Some(Cut { input, threshold, score: self.score(sum, count) })
    }
}

const MOST_BINS: usize = 512;

/// Each input's values, grouped into bins of about equal size.
pub struct Bins {
    of_row: Vec<Vec<u16>>,
    /// Each bin's least and greatest value.
    edges: Vec<Vec<(f64, f64)>>,
}

/// Sums and counts by bin. It is all zeros between uses.
pub struct Histogram(Box<[(f64, u32); MOST_BINS]>);

impl Default for Histogram {
    fn default() -> Self {
        Histogram(Box::new([(0.0, 0); MOST_BINS]))
    }
}

impl Bins {
    pub fn new(x: &Matrix) -> Bins {
        let most = (x.rows() / 8).clamp(32, MOST_BINS - 1);
        let edges_of = |column: &[f64]| {
            let values = sorted(column.to_vec());
            let few = values.chunk_by(|a, b| a == b).count() <= most;
            let (mut edges, mut room): (Vec<(f64, f64)>, usize) = (Vec::new(), 0);
            for run in values.chunk_by(|a, b| a == b) {
                match edges.last_mut() {
                    Some(last) if room > 0 && !few => last.1 = run[0],
                    _ => {
                        edges.push((run[0], run[0]));
                        room = values.len().div_ceil(most);
                    }
                }
                room = room.saturating_sub(run.len());
            }
            edges
        };
        let edges: Vec<_> = x.columns().map(edges_of).collect();
        let bin = |(column, edges): (&[f64], &Vec<(f64, f64)>)| {
            column
                .iter()
                .map(|&value| edges.partition_point(|edge| edge.1 < value) as u16)
                .collect()
        };
        Bins { of_row: x.columns().zip(&edges).map(bin).collect(), edges }
    }

    /// Only the bins that the node's rows touch are visited, so a small node is quick.
    pub fn best_cut(&self, node: &Node, input: usize, histogram: &mut Histogram) -> Option<Cut> {
        let (bins, edges) = (&self.of_row[input], &self.edges[input]);
        let mut touched = [0_u64; MOST_BINS / 64];
        for (&row, target) in node.rows.iter().zip(node.targets) {
            let bin = &mut histogram.0[bins[row as usize] as usize % MOST_BINS];
            *bin = (bin.0 + target, bin.1 + 1);
        }
        if 4 * node.rows.len() < edges.len() {
            for &row in node.rows {
                let bin = bins[row as usize] as usize % MOST_BINS;
                touched[bin / 64] |= 1 << (bin % 64);
            }
        } else {
            for (word, bins) in touched.iter_mut().zip(histogram.0[..edges.len()].chunks(64)) {
                *word = bins.iter().rev().fold(0, |word, bin| word << 1 | u64::from(bin.1 > 0));
            }
        }
        let (mut sum, mut count, mut previous, mut best) = (0.0, 0, 0, (-1.0, 0, 0));
        for (word, mut bits) in touched.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let score = node.score(sum, count);
                if score > best.0 {
                    best = (score, previous, bin);
                }
                let (own_sum, own_count) = std::mem::take(&mut histogram.0[bin]);
                (sum, count, previous) = (sum + own_sum, count + own_count as usize, bin);
            }
        }
        let (score, below, above) = best;
        (score >= 0.0).then(|| Cut {
            input,
            threshold: midpoint(edges[below].1, edges[above].0),
            score,
        })
    }
}
