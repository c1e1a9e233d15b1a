//! The matrix product of training. Its matrices are so small that a library spends as long on
//! copying them into its own layout as on multiplying them, so this one reads them where they are.

use crate::math::simd::multiply_add;
use multiversion::multiversion;
use multiversion::target::target_cfg_f;

/// The right factor and the result have a multiple of so many columns.
pub const LANES: usize = 16;
/// So many rows of the result are summed at once.
const ROWS: usize = 4;

/// A left factor, with the distances between its rows and between its columns.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub values: &'a [f32],
    pub row_step: usize,
    pub column_step: usize,
}

impl<'a> Strided<'a> {
    pub fn by_rows(values: &'a [f32], columns: usize) -> Self {
        Strided { values, row_step: columns, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        Strided { row_step: self.column_step, column_step: self.row_step, ..self }
    }
}

/// `result = left · right`. The last two lie row by row, and have so many `columns`.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f+fma", "x86_64+avx2+fma")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2+fma")))]
pub fn multiply(left: Strided, right: &[f32], columns: usize, result: &mut [f32]) {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    const HAS_WIDE_REGISTERS: bool = target_cfg_f!(target_feature = "avx512f");
    let mut first = 0;
    while first < columns {
        let place = (first, columns);
        first += match (columns - first) / LANES {
            4.. if HAS_WIDE_REGISTERS => strip::<{ 4 * LANES }, FUSED>(left, right, place, result),
            2.. if HAS_WIDE_REGISTERS => strip::<{ 2 * LANES }, FUSED>(left, right, place, result),
            _ => strip::<LANES, FUSED>(left, right, place, result),
        };
    }
}

/// Fills `WIDTH` columns of the `result` from the `first` on, and returns that width.
#[inline(always)]
fn strip<const WIDTH: usize, const FUSED: bool>(
    left: Strided,
    right: &[f32],
    (first, columns): (usize, usize),
    result: &mut [f32],
) -> usize {
    let last_row = result.len() / columns - 1;
    for (block, rows) in result.chunks_mut(ROWS * columns).enumerate() {
        let starts: [usize; ROWS] =
            std::array::from_fn(|r| (ROWS * block + r).min(last_row) * left.row_step);
        let [mut a, mut b, mut c, mut d] = [[0.0; WIDTH]; ROWS];
        for (k, row) in right.chunks_exact(columns).enumerate() {
            let row: &[f32; WIDTH] = row[first..first + WIDTH].try_into().expect("a whole strip");
            let factor = |r: usize| left.values[starts[r] + k * left.column_step];
            a = add_multiple::<WIDTH, FUSED>(factor(0), row, a);
            b = add_multiple::<WIDTH, FUSED>(factor(1), row, b);
            c = add_multiple::<WIDTH, FUSED>(factor(2), row, c);
            d = add_multiple::<WIDTH, FUSED>(factor(3), row, d);
        }
        for (row, sums) in rows.chunks_exact_mut(columns).zip(&[a, b, c, d]) {
            row[first..first + WIDTH].copy_from_slice(sums);
        }
    }
    WIDTH
}

#[inline(always)]
fn add_multiple<const WIDTH: usize, const FUSED: bool>(
    factor: f32,
    row: &[f32; WIDTH],
    mut sums: [f32; WIDTH],
) -> [f32; WIDTH] {
    for lane in 0..WIDTH {
        sums[lane] = multiply_add::<FUSED>(factor, row[lane], sums[lane]);
    }
    sums
}

/// Writes each row of `values`, which has so many `columns`, as a column of the `result`.
pub fn transpose(values: &[f32], columns: usize, result: &mut [f32]) {
    let result_columns = result.len() / columns;
    for (block, rows) in values.chunks_exact(4 * columns).enumerate() {
        let (a, rest) = rows.split_at(columns);
        let (b, rest) = rest.split_at(columns);
        let (c, d) = rest.split_at(columns);
        let cells = a.iter().zip(b).zip(c).zip(d);
        for (row, (((&a, &b), &c), &d)) in result.chunks_exact_mut(result_columns).zip(cells) {
            row[4 * block..4 * block + 4].copy_from_slice(&[a, b, c, d]);
        }
    }
}

/// `Σ a · b`, for a multiple of [`LANES`] values.
#[inline(always)]
pub fn inner(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.chunks_exact(LANES).zip(b.chunks_exact(LANES)) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] += lanes[lane + width];
        }
    }
    lanes[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_of_any_shape_equal_their_definition() {
        let numbers = |count: usize| (0..count).map(|i| (i * 7 % 11) as f32).collect::<Vec<_>>();
        for (rows, depth, columns) in [(1, 3, 16), (5, 8, 48), (7, 20, 112)] {
            let (left, right) = (numbers(rows * depth), numbers(depth * columns));
            let mut result = vec![0.0; rows * columns];
            multiply(Strided::by_rows(&left, rows).transposed(), &right, columns, &mut result);
            for (cell, &found) in result.iter().enumerate() {
                let term = |k: usize| {
                    left[k * rows + cell / columns] * right[k * columns + cell % columns]
                };
                assert_eq!(found, (0..depth).map(term).sum::<f32>());
            }
        }
    }
}
