//! Whether neighbouring rows depend on each other, which makes random folds too optimistic.

use crate::error::Result;
use crate::math::least_squares::Plane;
use crate::math::simd::dot;
use crate::math::stats::{centred, median, ranks, sd};
use crate::matrix::{Matrix, gather};
use crate::runtime::Control;
use crate::seed::Seed;

/// How a table is sorted. Sorting makes neighbours alike without making them dependent.
pub struct Sorting<'a> {
    /// The lengths of the runs of equal values in the first sort key; empty if there is no key.
    pub runs: &'a [usize],
    /// Set when the target is a key, or several columns are: the target is then smooth in the row
    /// number whatever the rows are, and only the inputs that are no keys can tell.
    pub free_inputs: Option<&'a [usize]>,
}

/// The lag-1 rank autocorrelation that is left once the sort order is allowed for, and whether it
/// is both large (0.3) and beyond chance (3.5 standard errors).
pub fn neighbours(
    x: &Matrix,
    y: &[f64],
    sorting: &Sorting,
    control: &Control,
) -> Result<(f64, bool)> {
    let pieces = pieces(y.len(), sorting.runs);
    let of = |series: &[f64]| autocorrelation(series, &pieces);
    let strength = match sorting.free_inputs {
        Some([]) => 0.0,
        Some(free) => median(&free.iter().map(|&j| of(x.col(j))).collect::<Vec<_>>()),
        None => of(y).max(unexplained(x, y, control)?.map_or(0.0, |rest| of(&rest))),
    };
    Ok((strength, strength > (3.5 / (y.len() as f64).sqrt()).max(0.3)))
}

/// What a linear model leaves of the target, unless that is only rounding.
fn unexplained(x: &Matrix, y: &[f64], control: &Control) -> Result<Option<Vec<f64>>> {
    if 2 * x.cols() > x.rows() || x.cols() > 200 {
        return Ok(None);
    }
    let rows = Seed(0).sample(y.len(), 5_000);
    let plane = Plane::least_squares(&x.select_rows(&rows), &gather(y, &rows), control)?;
    let rest = plane.residuals(x, y);
    Ok((sd(&rest) > 1e-6 * sd(y)).then_some(rest))
}

/// The stretches over which a sort key's effect is taken to be a straight line.
fn pieces(n: usize, runs: &[usize]) -> Vec<usize> {
    if runs.len() * 5 <= n {
        return runs.to_vec();
    }
    let count = (n / 10).clamp(1, 20);
    (0..count).map(|k| (k + 1) * n / count - k * n / count).collect()
}

fn autocorrelation(series: &[f64], pieces: &[usize]) -> f64 {
    let mut rest = centred(series);
    let before = dot(&rest, &rest);
    let mut start = 0;
    for &len in pieces {
        let piece = centred(&rest[start..start + len]);
        let line: Vec<f64> = (0..len).map(|i| i as f64 - (len - 1) as f64 / 2.0).collect();
        let slope = dot(&line, &piece) / dot(&line, &line).max(f64::MIN_POSITIVE);
        for i in 0..len {
            rest[start + i] = piece[i] - slope * line[i];
        }
        start += len;
    }
    // A smooth function of the key leaves a remainder that is smooth too, but negligible.
    if dot(&rest, &rest) <= 1e-3 * before {
        return 0.0;
    }
    let scores = centred(&ranks(&rest));
    dot(&scores[1..], &scores) / dot(&scores, &scores)
}
