//! Loose batches, whose rows lie too far apart for [`super::replicates`] to see a gap around each.
//!
//! Ward's method joins rows at a cost that rises smoothly in a continuum, as a power of the number
//! of clusters that are left. With batches, the cost leaps once each batch is one cluster.

use super::partition::Partition;
use crate::math::matrix::Matrix;
use crate::math::neighbours::nearest;
use crate::math::simd::squared_distances;
use crate::math::stats::median;
use kodama::{Method, Step, linkage};

/// Fewer clusters are grades or modes, and smaller ones are found as replicates.
const LEAST_CLUSTERS: usize = 8;
const LEAST_MEAN_SIZE: usize = 3;
/// The cost's rise is measured while the number of clusters falls by this factor.
const SPAN: f64 = 1.6;
/// The logarithm of that rise must pass those of the spans on both sides by the first number, plus
/// the second over the root of the number of clusters, since few clusters give an uneven rise.
const LEAST_LEAP: f64 = 0.2;
const CHANCE_LEAP: f64 = 1.8;
/// The least [`separation`] of batches. Two touching cells of a continuum have about √12. With both
/// limits, about one simulated continuum in a hundred passes for batches.
const LEAST_SEPARATION: f64 = 4.3;

/// The clusters of the `points`, if the cost of joining them leaps and they stand apart.
pub fn find(points: &Matrix) -> Option<Partition> {
    let n = points.rows();
    let (mut distances, mut squares) = (Vec::with_capacity(n * (n - 1) / 2), vec![0.0; n]);
    for row in 0..n - 1 {
        let later = &mut squares[row + 1..];
        squared_distances(points, row + 1, &points.row(row), later);
        distances.extend(later.iter().map(|&square| (square as f32).sqrt()));
    }
    let tree = linkage(&mut distances, n, Method::Ward);
    let count = count_at_leap(tree.steps())?;
    // The joins make the clusters that are numbered from `n` on. Each takes its parent's label.
    let mut labels: Vec<usize> = (0..2 * n).collect();
    for (number, step) in tree.steps()[..n - count].iter().enumerate().rev() {
        labels[step.cluster1] = labels[n + number];
        labels[step.cluster2] = labels[n + number];
    }
    Some(Partition::by_key(labels[..n].iter()))
        .filter(|clusters| separation(points, clusters) > LEAST_SEPARATION)
}

/// The median distance from a cluster's centre to the nearest other, in standard deviations of the
/// two clusters' rows along the line between them.
fn separation(points: &Matrix, clusters: &Partition) -> f64 {
    let centres: Vec<Vec<f64>> = points.columns().map(|column| clusters.means(column)).collect();
    let centres = Matrix::from_columns(clusters.count(), &centres);
    let from_nearest = |own: usize| {
        let (square, other) = nearest(&centres, &centres.row(own), 2)[1];
        let along = |row: usize| {
            let centre = clusters.of_row[row];
            let term = |j: usize| {
                (points.at(row, j) - centres.at(centre, j))
                    * (centres.at(own, j) - centres.at(other, j))
            };
            (0..points.cols()).map(term).sum::<f64>().powi(2) / square
        };
        let rows = (0..points.rows()).filter(|&row| [own, other].contains(&clusters.of_row[row]));
        let freedom = (clusters.sizes[own] + clusters.sizes[other] - 2).max(1) as f64;
        (square / (rows.map(along).sum::<f64>() / freedom)).sqrt()
    };
    median(&(0..clusters.count()).map(from_nearest).collect::<Vec<_>>())
}

/// The number of clusters at which the cost of the next join leaps, if it does.
fn count_at_leap(steps: &[Step<f32>]) -> Option<usize> {
    let rows = steps.len() + 1;
    let log_cost = |clusters: f64| {
        let step = &steps[rows - (clusters.round() as usize).clamp(2, rows)];
        2.0 * libm::log(f64::from(step.dissimilarity) + 1e-12)
    };
    let rise = |middle: f64| log_cost(middle / SPAN.sqrt()) - log_cost(middle * SPAN.sqrt());
    let excess = |clusters: usize| {
        let middle = clusters as f64 + 0.5;
        let beside = rise(middle / SPAN).max(rise(middle * SPAN));
        rise(middle) - beside - LEAST_LEAP - CHANCE_LEAP / middle.sqrt()
    };
    let counts = LEAST_CLUSTERS..=rows / LEAST_MEAN_SIZE;
    let middle = counts.max_by(|&a, &b| excess(a).total_cmp(&excess(b)))?;
    // The largest single rise nearby is that from the last join within a batch to the next.
    let single = |clusters: usize| log_cost(clusters as f64) - log_cost(clusters as f64 + 1.0);
    let nearby = (middle as f64 / SPAN.sqrt()) as usize..=(middle as f64 * SPAN.sqrt()) as usize;
    nearby.max_by(|&a, &b| single(a).total_cmp(&single(b))).filter(|_| excess(middle) > 0.0)
}
