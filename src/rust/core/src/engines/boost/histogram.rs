//! Sums of gradients and hessians by bin, and the best cut among them.
//!
//! A row's gradient and hessian are rounded and packed into one integer. So one addition serves
//! both, a sibling's histogram is an exact difference, and no result depends on the number of
//! threads.

use crate::engines::tree::bins::{Binned, RareCells};
use crate::math::simd::Ordered;
use crate::seed::Rng;
use multiversion::multiversion;
use rayon::prelude::*;

/// The gradient in the upper half, and the hessian in the lower.
pub type Mass = i64;
/// Fewer rows than this are not worth a second thread.
pub const BLOCK: usize = 16_384;

#[inline(always)]
pub fn parts(mass: Mass) -> (f32, f32) {
    ((mass >> 32) as i32 as f32, mass as i32 as f32)
}

/// What one step of each half stands for.
#[derive(Clone, Copy)]
pub struct Units {
    pub gradient: f64,
    pub hessian: f64,
}

/// Fills `masses` from gradients and hessians, so that no sum of them can overflow.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn pack(gradients: &[f64], hessians: &[f64], masses: &mut [Mass]) -> Units {
    const RANGE: f64 = (1 << 30) as f64;
    // Adding this rounds to a whole number and leaves it in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    let total = |values: &[f64]| {
        let mut lanes = [1e-300; 8];
        values.chunks(8).for_each(|block| {
            lanes.iter_mut().zip(block).for_each(|(lane, value)| *lane += value.abs())
        });
        lanes.iter().sum::<f64>() / RANGE
    };
    let units = Units {
        gradient: total(gradients).larger(1e-300),
        hessian: total(hessians).larger(1e-300),
    };
    let (per_gradient, per_hessian) = (units.gradient.recip(), units.hessian.recip());
    for ((mass, gradient), hessian) in masses.iter_mut().zip(gradients).zip(hessians) {
        let [high, low] = [gradient * per_gradient, hessian * per_hessian]
            .map(|quanta| (quanta + ROUND).to_bits());
        *mass = (high << 32 | low & 0xFFFF_FFFF) as Mass;
    }
    units
}

/// An input is sparse if its commonest bin has this share of the rows. Its other bins are listed
/// apart, if there are so many such inputs that the second loop pays.
const SPARSE_SHARE: f64 = 0.7;
const LEAST_SPARSE: usize = 6;

/// The bins of some inputs, row by row.
pub struct Table {
    pub inputs: Vec<usize>,
    /// Where each input's bins start in a histogram, and last their number.
    pub starts: Vec<usize>,
    /// The cells of the first so many inputs. The others are sparse.
    dense: usize,
    cells: Vec<u16>,
    rare: RareCells,
    /// Where each sparse input has its commonest bin in a histogram.
    commonest: Vec<usize>,
}

impl Table {
    pub fn new(bins: &[Binned], mut inputs: Vec<usize>) -> Table {
        let is_sparse = |&j: &usize| bins[j].commonest.1 >= SPARSE_SHARE;
        inputs.sort_by_key(is_sparse);
        let dense = match inputs.partition_point(|j| !is_sparse(j)) {
            dense if dense + LEAST_SPARSE <= inputs.len() => dense.max(1),
            _ => inputs.len(),
        };
        let (rows, mut starts) = (bins[0].of_row.len(), vec![0]);
        inputs.iter().for_each(|&j| starts.push(starts[starts.len() - 1] + bins[j].edges.len()));
        let mut cells = vec![0; dense * rows];
        for (row, cells) in cells.chunks_exact_mut(dense).enumerate() {
            for ((cell, &j), start) in cells.iter_mut().zip(&inputs).zip(&starts) {
                *cell = *start as u16 + bins[j].of_row[row];
            }
        }
        let describe = |k: usize| (&bins[inputs[k]], bins[inputs[k]].commonest.0, starts[k]);
        let sparse: Vec<_> = (dense..inputs.len()).map(describe).collect();
        let commonest = sparse.iter().map(|&(_, bin, start)| start + usize::from(bin)).collect();
        let rare = RareCells::new(if sparse.is_empty() { 0 } else { rows }, &sparse);
        Table { inputs, starts, dense, cells, rare, commonest }
    }

    /// `spare` is memory to use again.
    pub fn histogram(&self, rows: &[u32], masses: &[Mass], mut spare: Vec<Mass>) -> Vec<Mass> {
        if rows.len() > 2 * BLOCK && rayon::current_num_threads() > 1 {
            let parts =
                rows.par_chunks(rows.len().div_ceil(rayon::current_num_threads()).max(BLOCK));
            return parts
                .map(|part| self.added(part, masses, vec![0; self.width()]))
                .reduce_with(|mut a, b| {
                    a.iter_mut().zip(b).for_each(|(a, b)| *a += b);
                    a
                })
                .expect("some rows");
        }
        spare.clear();
        spare.resize(self.width(), 0);
        self.added(rows, masses, spare)
    }

    fn width(&self) -> usize {
        self.starts[self.inputs.len()]
    }

    fn added(&self, rows: &[u32], masses: &[Mass], mut sums: Vec<Mass>) -> Vec<Mass> {
        let p = self.dense;
        // The rows of a deep node lie far apart. Gathering a few first lets their loads overlap.
        let mut gathered = [(0, 0); 32];
        for block in rows.chunks(gathered.len()) {
            for (slot, &row) in gathered.iter_mut().zip(block) {
                *slot = (masses[row as usize], self.cells[row as usize * p]);
            }
            for (&(mass, first), &row) in gathered.iter().zip(block) {
                sums[usize::from(first)] += mass;
                self.cells[row as usize * p..][1..p]
                    .iter()
                    .for_each(|&cell| sums[usize::from(cell)] += mass);
            }
        }
        if !self.commonest.is_empty() {
            self.add_sparse(rows, masses, &mut sums);
        }
        sums
    }

    /// A commonest bin gets what the other bins of its input leave of the total.
    fn add_sparse(&self, rows: &[u32], masses: &[Mass], sums: &mut [Mass]) {
        for &row in rows {
            let mass = masses[row as usize];
            self.rare.of(row).iter().for_each(|&cell| sums[usize::from(cell)] += mass);
        }
        let total: Mass = sums[..self.starts[1]].iter().sum();
        for (&commonest, ends) in self.commonest.iter().zip(self.starts[self.dense..].windows(2)) {
            sums[commonest] = total - sums[ends[0]..ends[1]].iter().sum::<Mass>();
        }
    }
}

/// What a cut must respect, in packed units.
#[derive(Clone, Copy)]
pub struct Terms {
    pub penalty: f32,
    pub least: f32,
    /// What one degree of freedom gains by chance.
    pub chance: f32,
}

pub enum Rule {
    /// The last bin that goes left, and the threshold.
    Below(u16, f64),
    Among(Box<[bool; 256]>),
}

pub struct Cut {
    pub gain: f32,
    pub rule: Rule,
    pub left: Mass,
}

impl Terms {
    #[inline(always)]
    fn worth(&self, mass: Mass) -> f32 {
        let (gradient, hessian) = parts(mass);
        gradient * gradient / (hessian + self.penalty)
    }

    /// It is 0 if a side is too light.
    #[inline(always)]
    fn score(&self, left: Mass, total: Mass) -> f32 {
        let ((a, m), (b, n)) = (parts(left), parts(total - left));
        let score = a * a / (m + self.penalty) + b * b / (n + self.penalty);
        if (m >= self.least) & (n >= self.least) { score } else { 0.0 }
    }

    /// The best cut of one input's `sums`, if it gains more than `so_far`.
    pub fn best_cut(
        &self,
        column: &Binned,
        sums: &[Mass],
        total: Mass,
        so_far: f32,
    ) -> Option<Cut> {
        if column.labelled {
            return self.best_labels(sums, total).filter(|cut| cut.gain > so_far);
        }
        let least = so_far + self.worth(total);
        let (score, below, left) = match *sums {
            [left, _] => Some((self.score(left, total), 0, left)).filter(|cut| cut.0 > least)?,
            _ => scan(self, sums, total, least)?,
        };
        let above = below + 1 + sums[below + 1..].iter().position(|&mass| mass != 0)?;
        let (bin, threshold) = column.cut_between(below, above);
        Some(Cut { gain: score - self.worth(total), rule: Rule::Below(bin, threshold), left })
    }

    pub fn random_cut(
        &self,
        column: &Binned,
        sums: &[Mass],
        total: Mass,
        rng: &mut Rng,
    ) -> Option<Cut> {
        if column.labelled {
            return self.best_labels(sums, total);
        }
        let (low, high) =
            (sums.iter().position(|&mass| mass != 0)?, sums.iter().rposition(|&mass| mass != 0)?);
        let (bin, threshold) = (low < high).then(|| column.random_cut(low, high, rng))?;
        let left = sums[..=usize::from(bin)].iter().sum();
        Some(Cut {
            gain: self.score(left, total) - self.worth(total),
            rule: Rule::Below(bin, threshold),
            left,
        })
    }

    /// Labels are cut in the order of their shrunken means, so those that the node lacks go with
    /// the middle. Ordering them gains something by chance, which does not count.
    fn best_labels(&self, sums: &[Mass], total: Mass) -> Option<Cut> {
        let level = parts(total).0 / parts(total).1;
        let mean = |mass: Mass| {
            (parts(mass).0 - level * parts(mass).1) / (parts(mass).1 + self.penalty + self.least)
        };
        let mut order: Vec<(f32, usize)> = (0..sums.len())
            .filter(|&bin| sums[bin] != 0)
            .map(|bin| (mean(sums[bin]), bin))
            .collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (score, last, left) =
            scan(self, &order.iter().map(|&(_, bin)| sums[bin]).collect::<Vec<_>>(), total, 0.0)?;
        let mut goes_left = Box::new([order[last].0 + order.get(last + 1)?.0 > 0.0; 256]);
        order.iter().enumerate().for_each(|(place, &(_, bin))| goes_left[bin] = place <= last);
        let gain = score - self.worth(total) - 0.5 * self.chance * (order.len() - 2) as f32;
        Some(Cut { gain, rule: Rule::Among(goes_left), left })
    }
}

/// The best score above `least`, the last bin to its left, and the mass there.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn scan(terms: &Terms, sums: &[Mass], total: Mass, least: f32) -> Option<(f32, usize, Mass)> {
    const PART: usize = 64;
    let (mut lefts, mut scores, mut sum, mut best) = ([0; PART], [0; PART], 0, None);
    let mut least = least.to_bits() as i32;
    for (part, sums) in sums.chunks(PART).enumerate() {
        for (left, mass) in lefts.iter_mut().zip(sums) {
            sum += mass;
            *left = sum;
        }
        // Scores are not negative, so their bits order as they do.
        let (count, mut top) = (sums.len().next_multiple_of(16), 0);
        lefts[sums.len()..count].fill(0);
        for (score, &left) in scores[..count].iter_mut().zip(&lefts[..count]) {
            *score = terms.score(left, total).to_bits() as i32;
            top = top.max(*score);
        }
        if top > least {
            let at = scores.iter().position(|&score| score == top)?;
            (least, best) = (top, Some((f32::from_bits(top as u32), part * PART + at, lefts[at])));
        }
    }
    best
}
