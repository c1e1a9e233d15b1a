//! RReliefF and ReliefF, after Robnik-Šikonja and Kononenko, "Theoretical and Empirical Analysis of
//! ReliefF and RReliefF", with Euclidean distance and equal neighbour weights.
//!
//! All inputs are weighed jointly, on min-max scales.

use crate::data::dataset::TargetKind;
use crate::data::scale::Scaled;
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::neighbours::{Nearest, scan};
use crate::math::simd::axpy;
use crate::runtime::Control;
use crate::seed::Seed;

/// At most this many rows have their neighbours looked up. Each is a step of progress.
pub const QUERIES: usize = 3_000;
/// Neighbours are sought among at most this many values' worth of rows, or `QUERIES` rows.
const POOL_VALUES: usize = 400_000;

pub struct Relief<'a> {
    pub x: &'a Matrix<'a>,
    /// Numbers, or class numbers from 0.
    pub y: &'a [f64],
    pub kind: TargetKind,
    pub neighbours: usize,
}

impl Relief<'_> {
    /// A weight for each input, learned from `rows`. `None` if those rows' targets tell nothing.
    pub fn weights(
        &self,
        rows: &[usize],
        seed: Seed,
        control: &Control,
    ) -> Result<Option<Vec<f64>>> {
        let pool =
            gather(rows, &seed.sample(rows.len(), (POOL_VALUES / self.x.cols()).max(QUERIES)));
        let y = gather(self.y, &pool);
        if y.iter().all(|&value| value == y[0]) {
            return Ok(None);
        }
        let data = Scaled::unit(&self.x.select_rows(&pool), &y);
        let queries = seed.named("queries").sample(pool.len(), QUERIES);
        let class = |row: usize| if self.kind != TargetKind::Number { y[row] as usize } else { 0 };
        let by_row = data.x.transposed();
        let neighbours = control.map(queries.len(), |q| {
            let mut nearest = vec![Nearest::new(self.neighbours); self.kind.width()];
            scan(&data.x, by_row.col(queries[q]), |distance, row| {
                if row != queries[q] {
                    nearest[class(row)].offer(distance, row);
                }
            });
            nearest
        })?;
        let pairs = queries.iter().zip(&neighbours).flat_map(|(&query, by_class)| {
            by_class.iter().flat_map(move |nearest| {
                let share = 1.0 / nearest.neighbours.len() as f64;
                nearest.neighbours.iter().map(move |&(_, row)| (query, row, share))
            })
        });
        let gaps = |a: usize, b: usize| -> Vec<f64> {
            by_row.col(a).iter().zip(by_row.col(b)).map(|(a, b)| (a - b).abs()).collect()
        };
        let (m, p) = (queries.len() as f64, self.x.cols());

        if let TargetKind::Classes(classes) = self.kind {
            let mut prior = vec![0.0; classes];
            (0..y.len()).for_each(|row| prior[class(row)] += 1.0 / y.len() as f64);
            let mut weights = vec![0.0; p];
            for (query, row, share) in pairs {
                control.check()?;
                let (first, other) = (class(query), class(row));
                let sign = if first == other { -1.0 } else { prior[other] / (1.0 - prior[first]) };
                axpy(sign * share / m, &gaps(query, row), &mut weights);
            }
            return Ok(Some(weights));
        }
        let (mut target, mut input, mut both) = (0.0, vec![0.0; p], vec![0.0; p]);
        for (query, row, share) in pairs {
            let (gaps, target_gap) = (gaps(query, row), (data.y[query] - data.y[row]).abs());
            target += share * target_gap;
            axpy(share, &gaps, &mut input);
            axpy(share * target_gap, &gaps, &mut both);
        }
        let weight = |j: usize| both[j] / target - (input[j] - both[j]) / (m - target);
        Ok((target > 0.0 && target < m * (1.0 - 1e-12)).then(|| (0..p).map(weight).collect()))
    }
}
