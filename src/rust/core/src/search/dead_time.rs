//! The lag at which each input acts on the target.
//!
//! Each input in turn takes the lag whose value and square best explain what the others leave.
//! Slow signals look alike at all nearby lags, so every series first has the residuals'
//! autocorrelation taken out, as in Cochrane and Orcutt, "Application of Least Squares Regression
//! to Relationships Containing Auto-Correlated Error Terms".

use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{argmax, axpy, dot};
use crate::math::stats::{all, centred, correlation};
use crate::math::usable::{filler, is_usable};
use crate::runtime::Control;

const ROUNDS: usize = 8;
/// The chi-squared that a lag must reach. With two degrees of freedom, chance does once in 20,000.
const CLEAR: f64 = 20.0;

/// `v[t] - memory · v[t - 1]`, centred.
fn whitened(values: &[f64], memory: f64) -> Vec<f64> {
    centred(&values.windows(2).map(|pair| pair[1] - memory * pair[0]).collect::<Vec<_>>())
}

fn with_square(values: &[f64]) -> [Vec<f64>; 2] {
    let line = centred(values);
    let square = line.iter().map(|value| value * value).collect();
    [line, square]
}

/// The least-squares coefficients of two columns, and the sum of squares that they explain.
fn regress([a, b]: &[Vec<f64>; 2], y: &[f64]) -> ([f64; 2], f64) {
    let (aa, ab, bb, ay, by) = (dot(a, a), dot(a, b), dot(b, b), dot(a, y), dot(b, y));
    let determinant = aa * bb - ab * ab;
    let slopes = if determinant > 1e-9 * aa * bb {
        [(ay * bb - by * ab) / determinant, (by * aa - ay * ab) / determinant]
    } else {
        [if aa > 0.0 { ay / aa } else { 0.0 }, 0.0]
    };
    (slopes, slopes[0] * ay + slopes[1] * by)
}

/// `lagged` lists each input's columns of `x` by lag. Returns each input's best lag, and whether
/// its effect there is beyond chance.
pub fn estimate(
    x: &Matrix,
    y: &[f64],
    lagged: &[Vec<usize>],
    control: &Control,
) -> Result<Vec<(usize, bool)>> {
    let memory_of = |v: &[f64]| {
        Some(correlation(&v[1..], &v[..v.len() - 1])).filter(|r| *r > 0.0).unwrap_or(0.0)
    };
    let mut lags = vec![(0, false); lagged.len()];
    let mut effects = vec![vec![0.0; y.len()]; lagged.len()];
    let mut rest = y.to_vec();
    for _ in 0..ROUNDS {
        let memory = memory_of(&rest);
        let basis = |j: usize| with_square(x.col(j)).map(|column| whitened(&column, memory));
        for (input, columns) in lagged.iter().enumerate() {
            let bases: Vec<_> = columns.iter().map(|&j| basis(j)).collect();
            control.check()?;
            axpy(1.0, &effects[input], &mut rest);
            let target = whitened(&rest, memory);
            let gains: Vec<f64> = bases.iter().map(|basis| regress(basis, &target).1).collect();
            let (lag, gain) = argmax(&gains);
            let clear = gain * target.len() as f64 > CLEAR * (dot(&target, &target) - gain);
            lags[input] = (lag, clear && gain > 0.0);
            effects[input].fill(0.0);
            if clear {
                let slopes = regress(&bases[lag], &target).0;
                for (slope, column) in slopes.into_iter().zip(with_square(x.col(columns[lag]))) {
                    axpy(slope, &column, &mut effects[input]);
                }
            }
            axpy(-1.0, &effects[input], &mut rest);
        }
    }
    Ok(lags)
}

/// [`in_series`] looks at about so many lagged values, in at least and at most so many rows.
const SERIES_CELLS: usize = 6_000_000;
const SERIES_ROWS: (usize, usize) = (300, 3_000);

/// [`estimate`] for lags up to `longest`, on the latest slots in which `y` has a value. `inputs`
/// are by slot too, and `depth` counts the slots before each in its stretch.
pub fn in_series(
    inputs: &Matrix,
    y: &[f64],
    depth: &[usize],
    longest: usize,
    control: &Control,
) -> Result<Vec<(usize, bool)>> {
    let (lags, width) = (longest + 1, inputs.cols() * (longest + 1));
    let slots: Vec<usize> =
        (0..y.len()).filter(|&k| is_usable(y[k]) && depth[k] >= longest).collect();
    let most_rows = (SERIES_CELLS / width.max(1)).clamp(SERIES_ROWS.0, SERIES_ROWS.1);
    let slots = &slots[slots.len().saturating_sub(most_rows)..];
    if slots.len() < 3 {
        return Ok(vec![(0, false); inputs.cols()]);
    }
    // A gap takes the reading before it, so that it is not mistaken for a move.
    let held = |values: &[f64]| -> Vec<f64> {
        let hold = |last: &mut f64, &value: &f64| {
            *last = if is_usable(value) { value } else { *last };
            Some(*last)
        };
        values.iter().scan(filler(values), hold).collect()
    };
    let held: Vec<Vec<f64>> = inputs.columns().map(held).collect();
    let x = Matrix::from_fn(slots.len(), width, |i, j| held[j / lags][slots[i] - j % lags]);
    let lagged: Vec<Vec<usize>> = all(width).chunks(lags).map(<[usize]>::to_vec).collect();
    estimate(&x, &gather(y, slots), &lagged, control)
}
