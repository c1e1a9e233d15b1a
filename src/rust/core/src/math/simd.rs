//! Hot loops, compiled for several instruction sets and chosen at run time.
//!
//! Each sum runs in a fixed number of lanes, so all processors with fused multiply-add give the
//! same bits.

use crate::math::matrix::Matrix;
use multiversion::multiversion;
use std::f64::consts::{LOG2_E, TAU};

const LANES: usize = 16;
/// Interpolates 2^r at Chebyshev's nodes on [-1/2, 1/2], from the highest power down.
pub const POWER_OF_TWO: [f32; 6] =
    [1.339_086_3e-3, 9.676_032e-3, 5.550_357e-2, 0.240_221_07, std::f32::consts::LN_2, 1.0];

/// The whole blocks of `N` values, and the rest.
#[inline(always)]
pub fn blocks_of<const N: usize>(values: &[f64]) -> (&[[f64; N]], &[f64]) {
    let (whole, rest) = values.split_at(values.len() / N * N);
    (bytemuck::cast_slice(whole), rest)
}

#[inline(always)]
fn total(mut lanes: [f64; LANES]) -> f64 {
    for width in [8, 4, 2, 1] {
        for l in 0..width {
            lanes[l] += lanes[l + width];
        }
    }
    lanes[0]
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (blocks_of(a), blocks_of(&b[..a.len()]));
    let mut lanes = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        let (a, b): (&[f64; LANES], &[f64; LANES]) = (a, b);
        for l in 0..LANES {
            lanes[l] += a[l] * b[l];
        }
    }
    a_rest.iter().zip(b_rest).fold(total(lanes), |sum, (a, b)| sum + a * b)
}

/// `y += factor * x`
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn axpy(factor: f64, x: &[f64], y: &mut [f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += factor * x;
    }
}

/// `e^x` to a relative error of 1e-15, without branches so that loops over it vectorise.
/// Arguments below -300 count as -300, which keeps products of results from going subnormal.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const FACTORIALS: [f64; 12] =
        [39_916_800., 3_628_800., 362_880., 40_320., 5_040., 720., 120., 24., 6., 2., 1., 1.];
    let x = x.clamp(-300.0, 700.0);
    let shifted = x * LOG2_E + ROUND;
    let k = shifted - ROUND;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    let mut series = 1.0 / 479_001_600.0;
    for factorial in FACTORIALS {
        series = series * r + 1.0 / factorial;
    }
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// `sin(2π · turns)` to about 1e-15, without branches so that loops over it vectorise.
#[inline(always)]
pub fn sine_of_turns(turns: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to a whole number.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    let within_half = turns - (turns + ROUND - ROUND);
    // The sine is symmetric about a quarter turn.
    let angle = TAU * within_half.abs().smaller(0.5 - within_half.abs()).copysign(within_half);
    let mut series = 1.0;
    for power in [21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0] {
        series = 1.0 - series * (angle * angle) * (1.0 / (power * (power - 1.0)));
    }
    angle * series
}

/// `a · b + c`. Fusing them is quick where the processor can, and very slow elsewhere.
#[inline(always)]
pub fn multiply_add<const FUSED: bool>(a: f32, b: f32, c: f32) -> f32 {
    if FUSED { a.mul_add(b, c) } else { a * b + c }
}

/// The logistic function in single precision, flat beyond ±15.
#[inline(always)]
pub fn logistic<const FUSED: bool>(a: f32) -> f32 {
    const ROUND: f32 = 12_582_912.0;
    let t = a.clamp(-15.0, 15.0) * -std::f32::consts::LOG2_E;
    let shifted = t + ROUND;
    let r = t - (shifted - ROUND);
    let series = POWER_OF_TWO[1..]
        .iter()
        .fold(POWER_OF_TWO[0], |series, &term| multiply_add::<FUSED>(series, r, term));
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    1.0 / multiply_add::<FUSED>(series, power, 1.0)
}

/// Squared distances from `query` to the `out.len()` rows of `points` that start at `first`.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn squared_distances(points: &Matrix, first: usize, query: &[f64], out: &mut [f64]) {
    // The running sums of a block stay in registers.
    const BLOCK: usize = 2 * LANES;
    let whole = out.len() / BLOCK * BLOCK;
    let (blocks, rest) = out.split_at_mut(whole);
    for (block, distances) in blocks.chunks_exact_mut(BLOCK).enumerate() {
        let mut sums = [0.0; BLOCK];
        for (column, &q) in points.data().chunks_exact(points.rows()).zip(query) {
            let values = &column[first + block * BLOCK..][..BLOCK];
            for lane in 0..BLOCK {
                sums[lane] += (values[lane] - q) * (values[lane] - q);
            }
        }
        distances.copy_from_slice(&sums);
    }
    rest.fill(0.0);
    for (j, &q) in query.iter().enumerate() {
        for (sum, x) in rest.iter_mut().zip(&points.col(j)[first + whole..]) {
            *sum += (x - q) * (x - q);
        }
    }
}

/// So many queries share each reading of the points.
pub const QUERIES: usize = 4;

/// [`squared_distances`] to all `points` from several queries, with the same bits. `queries` has
/// their values for each column.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn squared_distances_of_several(
    points: &Matrix,
    queries: &[[f64; QUERIES]],
    out: &mut [Vec<f64>; QUERIES],
) {
    const BLOCK: usize = 16;
    let whole = points.rows() / BLOCK * BLOCK;
    for first in (0..whole).step_by(BLOCK) {
        let [mut a, mut b, mut c, mut d] = [[0.0; BLOCK]; QUERIES];
        for (column, query) in points.data().chunks_exact(points.rows()).zip(queries) {
            let values: &[f64; BLOCK] = column[first..first + BLOCK].try_into().expect("a block");
            a = with_squares(a, values, query[0]);
            b = with_squares(b, values, query[1]);
            c = with_squares(c, values, query[2]);
            d = with_squares(d, values, query[3]);
        }
        for (distances, sums) in out.iter_mut().zip([a, b, c, d]) {
            distances[first..first + BLOCK].copy_from_slice(&sums);
        }
    }
    for (k, distances) in out.iter_mut().enumerate() {
        let query: Vec<f64> = queries.iter().map(|values| values[k]).collect();
        squared_distances(points, whole, &query, &mut distances[whole..]);
    }
}

#[inline(always)]
fn with_squares<const N: usize>(mut sums: [f64; N], values: &[f64; N], from: f64) -> [f64; N] {
    for lane in 0..N {
        sums[lane] += (values[lane] - from) * (values[lane] - from);
    }
    sums
}

/// Replaces each value `v` by `e^(factor * v)`.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn exp_scaled(factor: f64, values: &mut [f64]) {
    for value in values {
        *value = exp(factor * *value);
    }
}

/// The largest value and its first position. NaN never wins.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
pub fn argmax(values: &[f64]) -> (usize, f64) {
    let (blocks, rest) = blocks_of::<LANES>(values);
    let mut lanes = [f64::NEG_INFINITY; LANES];
    for block in blocks {
        for l in 0..LANES {
            lanes[l] = if block[l] > lanes[l] { block[l] } else { lanes[l] };
        }
    }
    let best = lanes.iter().chain(rest).fold(f64::NEG_INFINITY, |a, &b| if b > a { b } else { a });
    let holds_best = |block: &[f64; LANES]| block.iter().fold(false, |any, &v| any | (v == best));
    let start = blocks.iter().position(holds_best).unwrap_or(blocks.len()) * LANES;
    (values[start..].iter().position(|&v| v == best).map_or(0, |at| start + at), best)
}

/// [`axpy`] for each of the `columns` in turn, with the same result. It passes over the `sums` only
/// once for several columns.
#[multiversion(targets("x86_64+avx2"))]
pub fn add_weighted(weights: &[f64], columns: &[&[f64]], sums: &mut [f64]) {
    for (weights, columns) in weights.chunks(4).zip(columns.chunks(4)) {
        let (&[u, v, w, x], &[a, b, c, d]) = (weights, columns) else {
            weights.iter().zip(columns).for_each(|(&weight, column)| axpy(weight, column, sums));
            continue;
        };
        for ((((sum, a), b), c), d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *sum = *sum + u * a + v * b + w * c + x * d;
        }
    }
}

/// `max` and `min` in one instruction each. They give the second number if either is NaN.
pub trait Ordered {
    fn larger(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
}

impl Ordered for f64 {
    #[inline(always)]
    fn larger(self, other: f64) -> f64 {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn smaller(self, other: f64) -> f64 {
        if self < other { self } else { other }
    }
}
