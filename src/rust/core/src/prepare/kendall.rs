//! Kendall's tau-b in O(n log n).
//!
//! Rows are visited in the order of one column while a tree counts the other column's ranks seen
//! so far, which gives each row's concordant and discordant pairs at once.

use super::test::Test;
use crate::math::normal::upper_tail;
use crate::math::stats::order;
use crate::math::usable::is_usable;
use multiversion::multiversion;
use std::sync::LazyLock;

const MISSING: u32 = u32::MAX;
/// Below this many rows, and without ties, the p-value is exact.
const EXACT: usize = 50;

pub struct Ranked {
    /// The known rows, in ascending order of value.
    rows: Vec<u32>,
    /// Where each run of equal values ends in `rows`.
    ends: Vec<u32>,
    /// Each row's run.
    rank: Vec<u32>,
}

impl Ranked {
    pub fn new(column: &[f64]) -> Ranked {
        let known = order(column).into_iter().filter(|&row| is_usable(column[row]));
        let rows: Vec<u32> = known.map(|row| row as u32).collect();
        let (mut ends, mut rank) = (Vec::new(), vec![MISSING; column.len()]);
        for run in rows.chunk_by(|&a, &b| column[a as usize] == column[b as usize]) {
            run.iter().for_each(|&row| rank[row as usize] = ends.len() as u32);
            ends.push(ends.last().unwrap_or(&0) + run.len() as u32);
        }
        Ranked { rows, ends, rank }
    }
}

/// Sums over runs of t tied values: t(t-1), t(t-1)(t-2) and t(t-1)(2t+5).
#[derive(Default)]
struct Ties([f64; 3]);

impl Ties {
    #[inline]
    fn add(&mut self, run: u32) {
        if run > 1 {
            let t = f64::from(run);
            self.0[0] += t * (t - 1.0);
            self.0[1] += t * (t - 1.0) * (t - 2.0);
            self.0[2] += t * (t - 1.0) * (2.0 * t + 5.0);
        }
    }
}

/// A row's run in the first column, and its rank in the second.
type Cell = (u32, u32);

/// A tree of so many bits of rank stays in the processor's cache.
const BITS: u32 = 12;

/// Concordant less discordant pairs, the rows used, and the ties in each column.
///
/// Two ranks of a long column are told apart by their high bits or, if those agree, by their low
/// ones.
fn count(a: &Ranked, b: &Ranked) -> (i64, u32, Ties, Ties) {
    let (mut cells, mut start, mut a_ties) = (Vec::with_capacity(a.rows.len()), 0, Ties::default());
    let ranks: Vec<u32> = a.rows.iter().map(|&row| b.rank[row as usize]).collect();
    for (&end, run) in a.ends.iter().zip(0..) {
        let before = cells.len();
        cells.extend(
            ranks[start..end as usize]
                .iter()
                .filter(|&&rank| rank != MISSING)
                .map(|&rank| (run, rank)),
        );
        a_ties.add((cells.len() - before) as u32);
        start = end as usize;
    }
    let (mut b_ties, size) = (Ties::default(), b.ends.len());
    if size <= 16 << BITS {
        return (score(&cells, size, &mut b_ties), cells.len() as u32, a_ties, b_ties);
    }
    let mut buckets = vec![Vec::with_capacity(1 << BITS); (size >> BITS) + 1];
    for (run, rank) in &mut cells {
        buckets[(*rank >> BITS) as usize].push((*run, *rank % (1 << BITS)));
        *rank >>= BITS;
    }
    let within: i64 = buckets.iter().map(|bucket| score(bucket, 1 << BITS, &mut b_ties)).sum();
    (
        within + score(&cells, buckets.len(), &mut Ties::default()),
        cells.len() as u32,
        a_ties,
        b_ties,
    )
}

/// For `cells` in the order of their runs, with ranks below `size`. Adds the ranks' `ties`.
///
/// The tree branches 16 ways, and a node holds for each branch the count in the branches before
/// it. So a query reads one number a level, and an insertion is one vector addition a level.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn score(cells: &[Cell], size: usize, ties: &mut Ties) -> i64 {
    let (mut levels, mut nodes): (Vec<Vec<[u32; 16]>>, _) = (Vec::new(), size);
    while nodes > 1 {
        nodes = nodes.div_ceil(16);
        levels.push(vec![[0; 16]; nodes]);
    }
    let after: [[u32; 16]; 16] = std::array::from_fn(|k| std::array::from_fn(|l| u32::from(l > k)));
    let (mut equal, mut score, mut seen) = (vec![0_u32; size], 0, 0);
    for run in cells.chunk_by(|a, b| a.0 == b.0) {
        for &(_, rank) in run {
            let (mut below, mut place) = (0, rank as usize);
            for level in &levels {
                below += level[place / 16][place % 16];
                place /= 16;
            }
            score += 2 * i64::from(below) + i64::from(equal[rank as usize]) - seen;
        }
        for &(_, rank) in run {
            let mut place = rank as usize;
            equal[place] += 1;
            for level in &mut levels {
                let (node, step) = (level[place / 16], after[place % 16]);
                level[place / 16] = std::array::from_fn(|l| node[l] + step[l]);
                place /= 16;
            }
        }
        seen += run.len() as i64;
    }
    equal.iter().for_each(|&run| ties.add(run));
    score
}

pub fn test(a: &Ranked, b: &Ranked) -> Test {
    let (score, rows, Ties(s), Ties(t)) = count(a, b);
    let (score, n, rows) = (score as f64, f64::from(rows), rows as usize);
    let pairs = n * (n - 1.0);
    if rows < 3 || s[0] == pairs || t[0] == pairs {
        return Test::undefined(rows);
    }
    let estimate = (2.0 * score / ((pairs - s[0]) * (pairs - t[0])).sqrt()).clamp(-1.0, 1.0);
    let tail = if rows < EXACT && s[0] + t[0] == 0.0 {
        INVERSIONS[rows][..=((pairs / 2.0 - score.abs()) / 2.0) as usize].iter().sum()
    } else {
        let variance = (pairs * (2.0 * n + 5.0) - s[2] - t[2]) / 18.0
            + s[0] * t[0] / (2.0 * pairs)
            + s[1] * t[1] / (9.0 * pairs * (n - 2.0));
        upper_tail(score.abs() / variance.sqrt())
    };
    Test { estimate, p_value: (2.0 * tail).min(1.0), rows }
}

/// For each number of rows, the probability of each number of discordant pairs. Row n adds from 0
/// to n - 1 of them, all equally likely.
static INVERSIONS: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    let mut table = vec![vec![1.0]];
    for n in 1..EXACT {
        let mut next = vec![0.0; table[n - 1].len() + n - 1];
        for (k, probability) in table[n - 1].iter().enumerate() {
            next[k..k + n].iter_mut().for_each(|sum| *sum += probability / n as f64);
        }
        table.push(next);
    }
    table
});
