//! A random cut of a node, and its score.

use crate::math::matrix::Matrix;
use crate::math::simd::blocks_of;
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
            sums[lane] += f64::from_bits(target.to_bits() & left.wrapping_neg());
            counts[lane] += left;
        };
        let (target_blocks, target_rest) = blocks_of::<4>(self.targets);
        for (block, targets) in blocks.iter().zip(target_blocks) {
            (0..4).for_each(|lane| add(lane, block[lane], targets[lane]));
        }
        rest.iter().zip(target_rest).for_each(|(&value, &target)| add(0, value, target));
        let (sum, count) = (sums.iter().sum(), counts.iter().sum::<u64>() as usize);
        Some(Cut { input, threshold, score: self.score(sum, count) })
    }
}
