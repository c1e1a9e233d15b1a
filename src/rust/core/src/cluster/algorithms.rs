//! The proposals of k-means, Gaussian mixtures, Ward's method and DBSCAN.

use super::mixture::Mixture;
use super::{Partition, Proposal, Sample, assign, prototypes};
use crate::data::record::Owned;
use crate::error::{Error, Result};
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{quantile, sum_of_squared_errors};
use crate::runtime::Control;
use crate::seed::Seed;
use rayon::prelude::*;
use smartcore::algorithm::neighbour::KNNAlgorithmName;
use smartcore::cluster::dbscan::{DBSCAN, DBSCANParameters};
use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::metrics::distance::Distance;

const RESTARTS: usize = 8;
/// The rows within DBSCAN's radius that make a row dense.
const DENSE_ROWS: usize = 5;
const MOST_NOISE: f64 = 0.2;

/// Proposals for each of the `sizes`, simplest algorithm first. `ward` holds the labels that
/// Ward's method gave.
pub fn propose(
    sample: &Sample,
    sizes: &[usize],
    ward: &[Vec<usize>],
    seed: Seed,
    control: &Control,
) -> Result<Vec<Proposal>> {
    let (points, radii) = (sample.points, radii(sample));
    control.expect(2 * sizes.len() + radii.len());
    let by_means = control.try_map(sizes.len(), |i| k_means(points, sizes[i], seed, control))?;
    let mixtures = control.try_map(sizes.len(), |i| {
        let fitted = Mixture::fit(points, &by_means[i].partition, control)?;
        fitted
            .map(|fit| by_rule("Gaussian mixture", fit.into_record(), points, control))
            .transpose()
    })?;
    let by_density = control.try_map(radii.len(), |i| dbscan(sample, radii[i], control))?;
    let by_ward = ward.iter().map(|labels| Proposal {
        algorithm: "Ward",
        partition: Partition::new(labels),
        dense: vec![true; labels.len()],
        rule: prototypes(points.select_rows(&(0..labels.len()).collect::<Vec<_>>()), labels),
    });
    let all = by_means.into_iter().chain(mixtures.into_iter().flatten()).chain(by_ward);
    let all = all.chain(by_density.into_iter().flatten());
    Ok(all.filter(|proposal| sizes.contains(&proposal.partition.k())).collect())
}

fn failed(cause: Failed) -> Error {
    Error::Numeric(cause.to_string())
}

fn by_rule(
    algorithm: &'static str,
    rule: Owned,
    points: &Matrix,
    control: &Control,
) -> Result<Proposal> {
    let partition = Partition::new(&assign(&rule, points, control)?);
    Ok(Proposal { algorithm, partition, dense: vec![true; points.rows()], rule })
}

fn k_means(points: &Matrix, k: usize, seed: Seed, control: &Control) -> Result<Proposal> {
    let by_row = points.transposed();
    let table = DenseMatrix::new(points.rows(), points.cols(), by_row.data().to_vec(), false);
    let table = table.map_err(failed)?;
    let mut best = (f64::INFINITY, Vec::new());
    for restart in 0..RESTARTS {
        control.check()?;
        let parameters =
            KMeansParameters { k, max_iter: 30, seed: Some(seed.part(k).part(restart).0) };
        let labels: Vec<usize> =
            KMeans::fit(&table, parameters).and_then(|fit| fit.predict(&table)).map_err(failed)?;
        let partition = Partition::new(&labels);
        let centres = partition.centres(points);
        let square = |(row, &label): (&[f64], &usize)| sum_of_squared_errors(row, &centres[label]);
        let scatter: f64 = by_row.columns().zip(&partition.labels).map(square).sum();
        if scatter < best.0 {
            best = (scatter, centres);
        }
    }
    let centres = Matrix::from_columns(points.cols(), &best.1).transposed();
    let rule = prototypes(centres, &(0..best.1.len()).collect::<Vec<_>>());
    by_rule("k-means", rule, points, control)
}

/// Radii from the one that makes most rows dense to twice the one that makes nearly all dense.
fn radii(sample: &Sample) -> Vec<f64> {
    let n = sample.points.rows();
    let core_distance = |i: usize| {
        let mut distances = sample.distances.col(i).to_vec();
        *distances.select_nth_unstable_by(DENSE_ROWS.min(n) - 1, f64::total_cmp).1
    };
    let mut core_distances: Vec<f64> = (0..n).into_par_iter().map(core_distance).collect();
    // Each is a share of rows to make dense, and a factor on the radius that does so.
    let choices =
        [(0.8, 1.0), (0.9, 1.0), (0.95, 1.0), (0.99, 1.0), (0.95, 1.5), (0.99, 1.5), (0.99, 2.0)];
    let radius =
        |&(share, factor): &(f64, f64)| (factor * quantile(&mut core_distances, share)).max(1e-9);
    // Largest first: among equal partitions, the one with the least noise is then kept.
    choices.iter().rev().map(radius).collect()
}

/// Looks distances up, for points that are just their row numbers.
#[derive(Clone)]
struct Lookup<'a>(&'a Matrix<'a>);

impl Distance<Vec<f64>> for Lookup<'_> {
    fn distance(&self, a: &Vec<f64>, b: &Vec<f64>) -> f64 {
        self.0.at(b[0] as usize, a[0] as usize)
    }
}

fn dbscan(sample: &Sample, radius: f64, control: &Control) -> Result<Option<Proposal>> {
    let n = sample.points.rows();
    let rows = DenseMatrix::new(n, 1, (0..n).map(|i| i as f64).collect(), true).map_err(failed)?;
    let parameters = DBSCANParameters::default()
        .with_distance(Lookup(&sample.distances))
        .with_algorithm(KNNAlgorithmName::LinearSearch)
        .with_min_samples(DENSE_ROWS)
        .with_eps(radius);
    let labels: Vec<usize> =
        DBSCAN::fit(&rows, parameters).and_then(|fit| fit.predict(&rows)).map_err(failed)?;
    // Label 0 is noise, and so is a group that is too small to be a cluster. The labels are a vote
    // of neighbours, which can also bring in a row that no dense row reaches.
    let near = |i: usize| (0..n).filter(move |&j| sample.distances.at(j, i) <= radius);
    let is_core: Vec<bool> = (0..n).map(|i| near(i).count() >= DENSE_ROWS).collect();
    let groups = Partition::new(&labels);
    let large = |i: usize| groups.sizes[groups.labels[i]] >= super::separation::smallest(n);
    let dense: Vec<bool> =
        (0..n).map(|i| labels[i] > 0 && large(i) && near(i).any(|j| is_core[j])).collect();
    let kept: Vec<usize> = (0..n).filter(|&i| dense[i]).collect();
    if (kept.len() as f64) < (1.0 - MOST_NOISE) * n as f64 {
        return Ok(None);
    }
    let labels = Partition::new(&gather(&labels, &kept)).labels;
    let rule = prototypes(sample.points.select_rows(&kept), &labels);
    Ok(Some(Proposal { dense, ..by_rule("DBSCAN", rule, sample.points, control)? }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_only_border_rows_reach_is_noise() {
        let groups = (0..60).map(|k| f64::from(k % 30) * 0.03 + f64::from(k / 30) * -10.0);
        let x: Vec<f64> = groups.chain([1.86, 1.865, 2.8]).collect();
        let points = Matrix::new(&x[..], x.len(), 1);
        let distances = Matrix::from_fn(x.len(), x.len(), |a, b| (x[a] - x[b]).abs());
        let proposal = dbscan(&Sample { points: &points, distances }, 1.0, &Control::default());
        assert_eq!(proposal.unwrap().unwrap().dense[59..], [true, true, true, false]);
    }
}
