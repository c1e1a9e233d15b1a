//! Rows divided into groups.

use crate::math::matrix::gather;
use crate::math::stats::mean;
use std::collections::HashMap;
use std::hash::Hash;

/// Groups are numbered from 0, in the order of their first rows.
#[derive(Clone)]
pub struct Partition {
    pub of_row: Vec<usize>,
    pub sizes: Vec<usize>,
}

impl Partition {
    /// Rows with equal keys share a group.
    pub fn by_key<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Partition {
        let (mut numbers, mut sizes) = (HashMap::new(), Vec::new());
        let number = |key: K| {
            let group = *numbers.entry(key).or_insert(sizes.len());
            sizes.resize(sizes.len().max(group + 1), 0);
            sizes[group] += 1;
            group
        };
        Partition { of_row: keys.map(number).collect(), sizes }
    }

    /// Rows that are equal in all `columns` share a group.
    pub fn by_columns<'a>(rows: usize, columns: impl Iterator<Item = &'a [f64]>) -> Partition {
        let mut partition = Partition { of_row: vec![0; rows], sizes: vec![rows] };
        for column in columns {
            if partition.count() == rows {
                break;
            }
            let bits = |value: f64| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
            let keys = partition.of_row.iter().zip(column).map(|(&group, &v)| (group, bits(v)));
            partition = Partition::by_key(keys);
        }
        partition
    }

    pub fn by_column(column: &[f64]) -> Partition {
        Partition::by_columns(column.len(), [column].into_iter())
    }

    pub fn rows(&self) -> usize {
        self.of_row.len()
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    pub fn largest(&self) -> usize {
        self.sizes.iter().copied().max().unwrap_or(0)
    }

    pub fn first_rows(&self) -> Vec<usize> {
        let mut firsts = Vec::with_capacity(self.count());
        for (row, &group) in self.of_row.iter().enumerate() {
            if group == firsts.len() {
                firsts.push(row);
            }
        }
        firsts
    }

    /// Each group's mean of the `values`.
    pub fn means(&self, values: &[f64]) -> Vec<f64> {
        // Sums of differences keep the mean of equal values exact.
        let firsts = gather(values, &self.first_rows());
        let mut sums = vec![0.0; self.count()];
        for (&group, value) in self.of_row.iter().zip(values) {
            sums[group] += value - firsts[group];
        }
        (0..self.count()).map(|k| firsts[k] + sums[k] / self.sizes[k] as f64).collect()
    }

    /// The chance that two different rows share a group.
    pub fn collisions(&self) -> f64 {
        let pairs = |size: usize| size as f64 * (size as f64 - 1.0);
        self.sizes.iter().map(|&size| pairs(size)).sum::<f64>() / pairs(self.rows())
    }

    /// Whether the groups of `self` and `other` are nearly the same.
    pub fn resembles(&self, other: &Partition) -> bool {
        let shared = Partition::by_key(self.of_row.iter().zip(&other.of_row)).collisions();
        shared >= 0.5 * self.collisions().max(other.collisions())
    }

    /// The intraclass correlation of `values`, by a one-way analysis of variance: the share of
    /// their variance that rows of one group have in common. 0 unless it is beyond chance.
    pub fn shared_variance(&self, values: &[f64]) -> f64 {
        let (n, k) = (self.rows() as f64, self.count() as f64);
        let (centre, mut sums) = (mean(values), vec![0.0; self.count()]);
        self.of_row.iter().zip(values).for_each(|(&group, value)| sums[group] += value - centre);
        let total: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
        let between: f64 = sums.iter().zip(&self.sizes).map(|(s, &size)| s * s / size as f64).sum();
        let ratio = (between / (k - 1.0)) / ((total - between).max(1e-12 * total) / (n - k));
        let standard_error = (2.0 / (k - 1.0) + 2.0 / (n - k)).sqrt();
        let beyond_chance = libm::log(ratio) > 3.0 * standard_error;
        if beyond_chance { (ratio - 1.0) / (ratio - 1.0 + n / k) } else { 0.0 }
    }
}
