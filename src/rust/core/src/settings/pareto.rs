//! Which rows of losses no other row beats on every goal.

use crate::math::matrix::Matrix;
use crate::math::stats::{order, range};

/// Those of the `rows` that none of them dominates, in the order of the first goal. Of equal ones,
/// the first stays.
pub fn front(losses: &Matrix, rows: &[usize]) -> Vec<usize> {
    let by_row = losses.transposed();
    let mut sorted = rows.to_vec();
    sorted.sort_by(|&a, &b| {
        by_row.col(a).partial_cmp(by_row.col(b)).unwrap_or(std::cmp::Ordering::Equal)
    });
    let mut kept: Vec<usize> = Vec::new();
    for row in sorted {
        let beats =
            |&other: &usize| by_row.col(other).iter().zip(by_row.col(row)).all(|(a, b)| a <= b);
        if !kept.iter().rev().any(beats) {
            kept.push(row);
        }
    }
    kept
}

/// At most `most` rows of a `front`. The most crowded go first, and the ends stay.
pub fn thinned_out(losses: &Matrix, mut front: Vec<usize>, most: usize) -> Vec<usize> {
    while front.len() > most {
        let (on_front, mut room) = (losses.select_rows(&front), vec![0.0; front.len()]);
        for goal in on_front.columns() {
            let (sorted, (low, high)) = (order(goal), range(goal));
            for near in sorted.windows(3) {
                room[near[1]] += (goal[near[2]] - goal[near[0]]) / (high - low).max(1e-300);
            }
            room[sorted[0]] = f64::INFINITY;
        }
        room[front.len() - 1] += 1.0;
        // Two neighbours are never dropped in one round, as dropping one makes room for the other.
        let mut gone = vec![false; front.len() + 2];
        for k in order(&room).into_iter().take((front.len() - most).div_ceil(3)) {
            gone[k + 1] = !gone[k] && !gone[k + 2];
        }
        let mut flags = gone[1..].iter();
        front.retain(|_| flags.next() == Some(&false));
    }
    front
}
