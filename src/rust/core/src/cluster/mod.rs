//! Clustering: several algorithms propose partitions of a scaled sample, each partition is
//! tested for real gaps between its clusters, and validity indices describe it.

pub mod algorithms;
pub mod indices;
pub mod mixture;
pub mod separation;

use crate::data::record::{Owned, Record, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::neighbours::{nearest, scan};
use crate::math::simd::axpy;
use crate::math::stats::{mean, sd, sorted};
use crate::record;
use crate::runtime::Control;
use mixture::Mixture;
use rayon::prelude::*;

/// The rows to cluster, and the distances between them.
pub struct Sample<'a> {
    pub points: &'a Matrix<'a>,
    pub distances: Matrix<'static>,
}

impl<'a> Sample<'a> {
    pub fn new(points: &'a Matrix, control: &Control) -> Result<Self> {
        let n = points.rows();
        let mut distances = Vec::with_capacity(n * n);
        for i in 0..n {
            control.check()?;
            scan(points, &points.row(i), |square, _| distances.push(square.sqrt()));
        }
        Ok(Sample { points, distances: Matrix::new(distances, n, n) })
    }
}

/// Each sample row's cluster, numbered from 0 by first appearance.
#[derive(Clone, PartialEq)]
pub struct Partition {
    pub labels: Vec<usize>,
    pub sizes: Vec<usize>,
}

impl Partition {
    pub fn new(raw: &[usize]) -> Partition {
        let (mut seen, mut sizes) = (Vec::new(), Vec::new());
        let label = |raw: &usize| {
            let label = seen.iter().position(|other| other == raw).unwrap_or_else(|| {
                seen.push(*raw);
                sizes.push(0);
                seen.len() - 1
            });
            sizes[label] += 1;
            label
        };
        Partition { labels: raw.iter().map(label).collect(), sizes }
    }

    pub fn k(&self) -> usize {
        self.sizes.len()
    }

    /// Whether this partition has more clusters than `coarser`, and 98% of its rows lie in the part
    /// of `coarser` where most of their cluster does.
    pub fn subdivides(&self, coarser: &Partition) -> bool {
        let mut shared = vec![vec![0; coarser.k()]; self.k()];
        self.labels
            .iter()
            .zip(&coarser.labels)
            .for_each(|(&fine, &coarse)| shared[fine][coarse] += 1);
        let nested: usize = shared.iter().filter_map(|counts| counts.iter().max()).sum();
        self.k() > coarser.k() && 50 * nested >= 49 * self.labels.len()
    }

    pub fn centres(&self, points: &Matrix) -> Vec<Vec<f64>> {
        let mut centres = vec![vec![0.0; points.cols()]; self.k()];
        for (i, &label) in self.labels.iter().enumerate() {
            axpy(1.0 / self.sizes[label] as f64, &points.row(i), &mut centres[label]);
        }
        centres
    }
}

pub struct Proposal {
    pub algorithm: &'static str,
    pub partition: Partition,
    /// False for a row that DBSCAN called noise, and that merely joined the nearest cluster.
    pub dense: Vec<bool>,
    /// What [`assign`] needs.
    pub rule: Owned,
}

/// A rule that gives a row the label of the nearest of these points.
pub fn prototypes(points: Matrix<'static>, labels: &[usize]) -> Owned {
    record!("points" => points, "labels" => positions(labels))
}

/// Each row's cluster under a proposal's rule.
pub fn assign(rule: &Record, z: &Matrix, control: &Control) -> Result<Vec<usize>> {
    if rule.get("points").is_none() {
        return Mixture::from_record(rule, z.cols())?.assign(z, control);
    }
    let points = rule.finite_matrix("points", z.cols())?;
    let labels = rule.indices("labels", points.rows())?;
    intact(labels.len() == points.rows() && !labels.is_empty(), "labels")?;
    let label = |i: usize| labels[nearest(points, &z.row(i), 1).first().map_or(0, |near| near.1)];
    (0..z.rows()).into_par_iter().map(|i| control.check().map(|()| label(i))).collect()
}

/// The scale on which a column is clustered: the standard deviation of the normal distribution with
/// the same entropy, estimated from the spacings of the values. It leaves out the empty stretches
/// between groups, so a column that shows groups is not shrunk until noise drowns it.
pub fn spread(column: &[f64]) -> f64 {
    let (values, plain) = (sorted(column.to_vec()), sd(column));
    let step = (values.len() as f64).sqrt() as usize / 2;
    let spacings: Vec<f64> = values.windows(step + 1).map(|run| run[step] - run[0]).collect();
    // Rounded readings and on/off signals have no entropy to speak of.
    if step == 0 || spacings.contains(&0.0) {
        return plain;
    }
    let entropy = mean(&spacings.iter().map(|&spacing| libm::log(spacing)).collect::<Vec<_>>());
    let normal_width = (std::f64::consts::TAU * std::f64::consts::E).sqrt();
    (libm::exp(entropy) * values.len() as f64 / step as f64 / normal_width).max(plain / 10.0)
}
