//! Rows that lie in tight groups, as replicates and the rows of a batch do.
//!
//! In a continuum of any dimension D, with `d(k)` the distance to a row's k-th neighbour, the
//! spacings `k · ln(d(k+1) / d(k))` are independent exponentials of mean 1/D (Levina and Bickel,
//! "Maximum likelihood estimation of intrinsic dimension"). A group ends at a spacing far above the
//! others. Distances are between ranks, whose ties are broken at random, so that neither heavy
//! tails nor rounding make groups.

use super::clusters;
use super::partition::Partition;
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::neighbours::{Nearest, scan};
use crate::math::normal;
use crate::math::stats::{centred, distinct, median, order, quantile, sorted};
use crate::runtime::Control;
use crate::seed::Seed;
use rand::seq::SliceRandom;

const MOST_COLUMNS: usize = 16;
const PROBES: usize = 120;
const LARGEST_GROUP: usize = 600;
/// Rows are compared with all others in blocks of this many.
const BLOCK: usize = 1_024;
const CLUSTERED_BLOCK: usize = 2_000;

/// What is typical of the tight groups in some columns.
struct Grouping {
    /// The share of rows that lie in one.
    share: f64,
    radius: f64,
    size: usize,
}

/// The ranks of the columns in which rows may lie in groups: all inputs, or those that predict a
/// row's residual, each with and without the outcome.
pub fn spaces(
    x: &Matrix,
    y: &[f64],
    residuals: &[f64],
    control: &Control,
) -> Result<Vec<Matrix<'static>>> {
    let n = y.len();
    let sample = Seed(0).sample(n, 1_000);
    let continuous: Vec<&[f64]> = x.columns().filter(|x| is_continuous(x, &sample)).collect();
    if n < 20 || continuous.is_empty() {
        return Ok(Vec::new());
    }
    let thinned: Vec<&[f64]> =
        continuous.iter().step_by(continuous.len().div_ceil(MOST_COLUMNS)).copied().collect();
    let inputs = control.map(thinned.len(), |j| uniform_ranks(thinned[j], j))?;
    let outcomes = [y, residuals].map(|values| uniform_ranks(values, MOST_COLUMNS));
    let all: Vec<&Vec<f64>> = inputs.iter().collect();
    let predictive: Vec<&Vec<f64>> =
        inputs.iter().filter(|x| predicts_residuals(x, residuals)).collect();
    let mut spaces = vec![[&all[..], &[&outcomes[0]]].concat(), all.clone()];
    if !predictive.is_empty() && predictive.len() < all.len() {
        spaces.extend([[&predictive[..], &[&outcomes[1]]].concat(), predictive]);
    }
    let points = |space: &Vec<&Vec<f64>>| Matrix::from_fn(n, space.len(), |i, j| space[j][i]);
    Ok(spaces.iter().filter(|space| space.len() > 1).map(points).collect())
}

/// The tight groups, if many rows lie in one in any of the `spaces`.
pub fn tight(spaces: &[Matrix], control: &Control) -> Result<Option<Partition>> {
    let mut best: Option<(Grouping, &Matrix)> = None;
    for points in spaces {
        let least = best.as_ref().map_or(f64::NEG_INFINITY, |best| best.0.share);
        if let Some(better) = grouping(points, control)?.filter(|new| new.share > least) {
            best = Some((better, points));
        }
    }
    best.map(|(grouping, points)| link(points, &grouping, control)).transpose()
}

/// Whether most rows have continuous inputs of their own. The rows of a designed experiment share
/// theirs, since those are levels and no scatter.
pub fn is_scattered(x: &Matrix) -> bool {
    let sample = Seed(0).sample(x.rows(), 1_000);
    let continuous = x.columns().filter(|x| is_continuous(x, &sample));
    2 * Partition::by_columns(x.rows(), continuous).count() > x.rows()
}

/// The loose groups of the first of the `spaces` that has any. A long table is clustered block by
/// block, and only if its first block has groups.
pub fn loose(spaces: &[Matrix], control: &Control) -> Result<Option<Partition>> {
    for points in spaces {
        let clusters_of = |rows: &[usize]| {
            let half_rank = 0.5 / points.rows() as f64;
            clusters::find(&points.select_rows(rows).map(|rank| normal::quantile(rank + half_rank)))
        };
        let blocks = blocks(points, (0..points.rows()).collect(), (0, 0.5), CLUSTERED_BLOCK);
        control.check()?;
        let Some(first) = clusters_of(&blocks[0]) else { continue };
        let others = control.each(blocks.len() - 1, |k| Ok(clusters_of(&blocks[k + 1])))?;
        let mut keys: Vec<(usize, usize)> = (0..points.rows()).map(|row| (0, row)).collect();
        for (block, found) in [Some(first)].into_iter().chain(others).enumerate() {
            for (&row, &cluster) in blocks[block].iter().zip(found.iter().flat_map(|f| &f.of_row)) {
                keys[row] = (block + 1, cluster);
            }
        }
        return Ok(Some(Partition::by_key(keys.into_iter())));
    }
    Ok(None)
}

fn is_continuous(column: &[f64], sample: &[usize]) -> bool {
    let values = sorted(gather(column, sample));
    let commonest = values.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0);
    distinct(values.iter().copied(), 8) >= 8 && 4 * commonest <= values.len()
}

/// Ranks from 0 to 1, with ties in a random order.
fn uniform_ranks(values: &[f64], seed: usize) -> Vec<f64> {
    let mut shuffled: Vec<usize> = (0..values.len()).collect();
    shuffled.shuffle(&mut Seed(1).part(seed).rng());
    let mut ranks = vec![0.0; values.len()];
    for (rank, place) in order(&gather(values, &shuffled)).into_iter().enumerate() {
        ranks[shuffled[place]] = rank as f64 / values.len() as f64;
    }
    ranks
}

/// Whether rows that are next to each other in an input have alike residuals.
fn predicts_residuals(input: &[f64], residuals: &[f64]) -> bool {
    let series = centred(&gather(residuals, &order(input)));
    let product = |lag: usize| series.iter().zip(&series[lag..]).map(|(a, b)| a * b).sum::<f64>();
    let lags = (series.len() / 25).clamp(1, 8);
    let likeness = (1..=lags).map(product).sum::<f64>() / product(0);
    likeness > 2.5 * (lags as f64 / series.len() as f64).sqrt()
}

/// The tight group around one row.
struct Group {
    /// The number of other rows in it.
    others: usize,
    /// The distances to the farthest of those, and to the nearest row outside.
    farthest: f64,
    next: f64,
}

fn group_of(points: &Matrix, row: usize) -> Option<Group> {
    let most = (points.rows() / 5).clamp(12, LARGEST_GROUP);
    let mut nearest = Nearest::new(most + 1);
    scan(points, &points.row(row), |distance, other| nearest.offer(distance, other));
    let distances: Vec<f64> = nearest.neighbours[1..].iter().map(|near| near.0.sqrt()).collect();
    let spacing = |k: usize| k as f64 * libm::log(distances[k] / distances[k - 1]);
    let spacings: Vec<f64> = (1..most).map(spacing).collect();
    // On an even grid, most spacings are zero.
    let usual = (median(&spacings) / std::f64::consts::LN_2).max(1.0 / points.cols() as f64);
    // The bar rises with k, so that the chances of all k add up to a few percent.
    let is_gap = |&k: &usize| {
        spacings[k - 1] > usual * (3.5 + 1.5 * libm::log(k as f64))
            && distances[k] > 1.25 * distances[k - 1]
    };
    (1..most).find(is_gap).map(|k| Group {
        others: k,
        farthest: distances[k - 1],
        next: distances[k],
    })
}

fn grouping(points: &Matrix, control: &Control) -> Result<Option<Grouping>> {
    let probes = Seed(2).sample(points.rows(), PROBES);
    let groups = control.map(probes.len(), |k| group_of(points, probes[k]))?;
    let groups: Vec<Group> = groups.into_iter().flatten().collect();
    let share = groups.len() as f64 / probes.len() as f64;
    let at = |probability: f64, part: fn(&Group) -> f64| {
        quantile(&mut groups.iter().map(part).collect::<Vec<_>>(), probability)
    };
    // Some rows of a continuum seem to lie in a group, and more so among few probes.
    let by_chance = 0.12 + 1.7 / (probes.len() as f64).sqrt();
    Ok((share > by_chance).then(|| Grouping {
        share,
        radius: (at(0.75, |group| group.farthest) * at(0.5, |group| group.next)).sqrt(),
        size: at(0.8, |group| group.others as f64) as usize + 1,
    }))
}

/// Splits `rows` at medians of successive columns, from `axis` on, into blocks of up to `most`.
fn blocks(
    points: &Matrix,
    mut rows: Vec<usize>,
    (axis, cut): (usize, f64),
    most: usize,
) -> Vec<Vec<usize>> {
    if rows.len() <= most {
        return vec![rows];
    }
    let (column, middle) = (points.col(axis % points.cols()), (cut * rows.len() as f64) as usize);
    rows.select_nth_unstable_by(middle, |&a, &b| column[a].total_cmp(&column[b]));
    let upper = rows.split_off(middle);
    [rows, upper].into_iter().flat_map(|half| blocks(points, half, (axis + 1, cut), most)).collect()
}

/// Joins rows within the radius, nearest first, while the groups stay near their usual size. A
/// long table is cut into blocks in several ways, so that any two close rows share a block once.
fn link(points: &Matrix, grouping: &Grouping, control: &Control) -> Result<Partition> {
    let n = points.rows();
    let cuts = if n > BLOCK { &[0.5, 0.42, 0.58, 0.35][..] } else { &[0.5] };
    let mut pairs: Vec<(f64, usize, usize)> = Vec::new();
    for (axis, &cut) in cuts.iter().enumerate() {
        let blocks = blocks(points, (0..n).collect(), (3 * axis, cut), BLOCK);
        let close_pairs = |block: usize| {
            let (rows, mut pairs) = (&blocks[block], Vec::new());
            let in_block = points.select_rows(rows);
            for (i, &row) in rows.iter().enumerate() {
                let mut nearest = Nearest::new(7);
                scan(&in_block, &in_block.row(i), |distance, other| nearest.offer(distance, other));
                let close =
                    nearest.neighbours[1..].iter().filter(|p| p.0.sqrt() <= grouping.radius);
                pairs.extend(close.map(|&(distance, other)| (distance, row, rows[other])));
            }
            pairs
        };
        pairs.extend(control.map(blocks.len(), close_pairs)?.into_iter().flatten());
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let most = (4 * grouping.size).min(n / 4);
    let (mut parent, mut sizes): (Vec<usize>, _) = ((0..n).collect(), vec![1; n]);
    for (_, a, b) in pairs {
        let (a, b) = (root(&mut parent, a), root(&mut parent, b));
        if a != b && sizes[a] + sizes[b] <= most {
            parent[b] = a;
            sizes[a] += sizes[b];
        }
    }
    Ok(Partition::by_key((0..n).map(|row| root(&mut parent, row))))
}

/// The row that stands for the group of `row`, as in a union-find structure.
fn root(parent: &mut [usize], mut row: usize) -> usize {
    while parent[row] != row {
        parent[row] = parent[parent[row]];
        row = parent[row];
    }
    row
}
