//! Whether neighbouring rows depend on each other, which makes random folds too optimistic.

use super::linear_residuals;
use super::sorting::{self, Column, Sorting};
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::dot;
use crate::math::stats::{centred, median, ranks};
use crate::runtime::Control;

/// A weaker autocorrelation does not make random folds much too optimistic.
const LEAST_AUTOCORRELATION: f64 = 0.3;
/// The standard errors that put the target's autocorrelation beyond chance, alone or if that of the
/// inputs has `INPUTS_Z` too.
const ALONE_Z: f64 = 3.5;
const SUPPORTED_Z: f64 = 2.0;
const INPUTS_Z: f64 = 3.0;

/// Tests each list of `rows` in turn. Returns the first whose neighbours depend on each other, with
/// their autocorrelation. `others` are the table's unused columns.
pub fn first_dependent(
    (x, y): (&Matrix, &[f64]),
    others: &[Column],
    rows: &[&[usize]],
    control: &Control,
) -> Result<Option<(usize, f64)>> {
    for (place, rows) in rows.iter().enumerate() {
        let (x, y) = (x.select_rows(rows), gather(y, rows));
        let keys: Vec<Vec<f64>> = others.iter().filter_map(|column| column.as_key(rows)).collect();
        if let (strength, true) = neighbours(&x, &y, &sorting::find(&x, &y, &keys), control)? {
            return Ok(Some((place, strength)));
        }
    }
    Ok(None)
}

/// The lag-1 rank autocorrelation that is left once the sort order is allowed for, and whether it
/// is both large and beyond chance.
fn neighbours(x: &Matrix, y: &[f64], sorting: &Sorting, control: &Control) -> Result<(f64, bool)> {
    let pieces = pieces(y.len(), &sorting.runs);
    let of = |series: &[f64]| autocorrelation(series, &pieces);
    let strength = match sorting.free_inputs.as_deref() {
        Some([]) => 0.0,
        Some(free) => median(&free.iter().map(|&j| of(x.col(j))).collect::<Vec<_>>()),
        None => of(y).max(linear_residuals(x, y, control)?.map_or(0.0, |errors| of(&errors))),
    };
    let standard_error = (y.len() as f64).sqrt().recip();
    let inputs = || median(&x.columns().take(20).map(of).collect::<Vec<_>>());
    let beyond_chance = strength > ALONE_Z * standard_error
        || (x.cols() > 0
            && strength > SUPPORTED_Z * standard_error
            && inputs() > INPUTS_Z * standard_error);
    Ok((strength, strength > LEAST_AUTOCORRELATION && beyond_chance))
}

/// The lengths of the stretches over which a sort key's effect is taken to be a straight line.
fn pieces(n: usize, runs: &[usize]) -> Vec<usize> {
    if runs.len() * 5 <= n {
        return runs.to_vec();
    }
    let count = (n / 10).clamp(1, 20);
    (0..count).map(|k| (k + 1) * n / count - k * n / count).collect()
}

/// The lag-1 rank autocorrelation, once a straight line is taken out of each of the `pieces`.
fn autocorrelation(series: &[f64], pieces: &[usize]) -> f64 {
    let mut detrended = centred(series);
    let before = dot(&detrended, &detrended);
    let mut start = 0;
    for &len in pieces {
        let piece = centred(&detrended[start..start + len]);
        let line: Vec<f64> = (0..len).map(|i| i as f64 - (len - 1) as f64 / 2.0).collect();
        let slope = dot(&line, &piece) / dot(&line, &line).max(f64::MIN_POSITIVE);
        for i in 0..len {
            detrended[start + i] = piece[i] - slope * line[i];
        }
        start += len;
    }
    // A smooth function of the key leaves a remainder that is smooth too, but negligible.
    if dot(&detrended, &detrended) <= 1e-3 * before {
        return 0.0;
    }
    let scores = centred(&ranks(&detrended));
    dot(&scores[1..], &scores) / dot(&scores, &scores)
}
