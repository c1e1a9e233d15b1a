//! What the fuzzy learners share. They work on the unit scale, with inputs clamped to [0, 1]
//! wherever a membership is computed.

pub mod rules;
pub mod takagi_sugeno;

use crate::math::matrix::Matrix;

/// Memberships are computed for this many rows at a time, which bounds their memory.
const CHUNK: usize = 1024;

/// The rows of `u` in chunks, clamped to the unit cube, each with the number of its first row.
pub fn clamped_chunks<'a>(u: &'a Matrix) -> impl Iterator<Item = (usize, Matrix<'static>)> + 'a {
    (0..u.rows()).step_by(CHUNK).map(|first| {
        let rows = CHUNK.min(u.rows() - first);
        (first, Matrix::from_fn(rows, u.cols(), |i, j| u.at(first + i, j).clamp(0.0, 1.0)))
    })
}
