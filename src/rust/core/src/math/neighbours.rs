//! Nearest neighbours by exhaustive search.

use super::simd::squared_distances;
use crate::math::matrix::Matrix;

/// The `k` nearest of the points offered so far, nearest first. A tie goes to the earlier offer.
#[derive(Clone)]
pub struct Nearest {
    k: usize,
    limit: f64,
    pub neighbours: Vec<(f64, usize)>,
}

impl Nearest {
    pub fn new(k: usize) -> Nearest {
        Nearest { k, limit: f64::INFINITY, neighbours: Vec::with_capacity(k + 1) }
    }

    #[inline]
    pub fn offer(&mut self, distance: f64, index: usize) {
        if distance < self.limit {
            let place = self.neighbours.partition_point(|&(other, _)| other <= distance);
            self.neighbours.insert(place, (distance, index));
            self.neighbours.truncate(self.k);
            if self.neighbours.len() == self.k {
                self.limit = self.neighbours.last().map_or(f64::NEG_INFINITY, |last| last.0);
            }
        }
    }
}

/// Calls `visit` with each row's squared distance from `query`, and its index.
#[inline]
pub fn scan(points: &Matrix, query: &[f64], mut visit: impl FnMut(f64, usize)) {
    let mut block = [0.0; 512];
    for first in (0..points.rows()).step_by(block.len()) {
        let distances = &mut block[..512.min(points.rows() - first)];
        squared_distances(points, first, query, distances);
        distances.iter().zip(first..).for_each(|(&distance, index)| visit(distance, index));
    }
}

pub fn nearest(points: &Matrix, query: &[f64], k: usize) -> Vec<(f64, usize)> {
    let mut nearest = Nearest::new(k);
    scan(points, query, |distance, index| nearest.offer(distance, index));
    nearest.neighbours
}
