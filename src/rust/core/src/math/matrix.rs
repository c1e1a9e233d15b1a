//! A column-major matrix that owns its numbers or borrows R's.

use crate::memory::buffer;
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, ShapeBuilder, s};
use std::borrow::Cow;

#[derive(Debug, Clone, PartialEq)]
pub struct Matrix<'a> {
    data: Cow<'a, [f64]>,
    rows: usize,
    cols: usize,
}

impl<'a> Matrix<'a> {
    pub fn new(data: impl Into<Cow<'a, [f64]>>, rows: usize, cols: usize) -> Self {
        let data = data.into();
        assert_eq!(data.len(), rows * cols, "a matrix needs rows x cols numbers");
        Matrix { data, rows, cols }
    }

    pub fn from_fn(rows: usize, cols: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut data = buffer(rows * cols);
        for j in 0..cols {
            data.extend((0..rows).map(|i| value(i, j)));
        }
        Matrix::new(data, rows, cols)
    }

    pub fn from_columns(rows: usize, columns: &[Vec<f64>]) -> Self {
        Matrix::from_fn(rows, columns.len(), |i, j| columns[j][i])
    }

    pub fn missing(rows: usize, cols: usize) -> Self {
        Matrix::from_fn(rows, cols, |_, _| f64::NAN)
    }

    /// Overwrites the `rows` with those of `values`.
    pub fn set_rows(&mut self, rows: &[usize], values: &Matrix) {
        for (j, values) in values.columns().enumerate() {
            let column = self.col_mut(j);
            rows.iter().zip(values).for_each(|(&row, &value)| column[row] = value);
        }
    }

    pub fn from_view(view: ArrayView2<f64>) -> Self {
        Matrix::from_fn(view.nrows(), view.ncols(), |i, j| view[[i, j]])
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    pub fn data(&self) -> &[f64] {
        &self.data
    }

    pub fn into_data(self) -> Vec<f64> {
        self.data.into_owned()
    }

    #[inline]
    pub fn at(&self, row: usize, col: usize) -> f64 {
        self.data[col * self.rows + row]
    }

    #[inline]
    pub fn col(&self, col: usize) -> &[f64] {
        &self.data[col * self.rows..(col + 1) * self.rows]
    }

    pub fn col_mut(&mut self, col: usize) -> &mut [f64] {
        &mut self.data.to_mut()[col * self.rows..(col + 1) * self.rows]
    }

    /// A view that is copied only if it is changed.
    pub fn borrowed(&self) -> Matrix<'_> {
        Matrix::new(self.data(), self.rows, self.cols)
    }

    /// Marks cells of a column as missing.
    pub fn blank(&mut self, rows: &[usize], col: usize) {
        rows.iter().for_each(|&row| self.col_mut(col)[row] = f64::NAN);
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        (0..self.cols).map(|j| self.col(j))
    }

    pub fn row(&self, row: usize) -> Vec<f64> {
        (0..self.cols).map(|j| self.at(row, j)).collect()
    }

    pub fn select(&self, rows: &[usize], cols: &[usize]) -> Matrix<'static> {
        Matrix::from_fn(rows.len(), cols.len(), |i, j| self.at(rows[i], cols[j]))
    }

    pub fn select_rows(&self, rows: &[usize]) -> Matrix<'static> {
        Matrix::from_fn(rows.len(), self.cols, |i, j| self.at(rows[i], j))
    }

    /// Consecutive rows, which are copied unless they are all.
    pub fn stretch(&self, rows: std::ops::Range<usize>) -> Matrix<'_> {
        if rows.len() == self.rows {
            return self.borrowed();
        }
        Matrix::new(
            self.columns().map(|column| &column[rows.clone()]).collect::<Vec<_>>().concat(),
            rows.len(),
            self.cols,
        )
    }

    pub fn map(&self, f: impl Fn(f64) -> f64) -> Matrix<'static> {
        let mut data = buffer(self.data.len());
        data.extend(self.data.iter().map(|&value| f(value)));
        Matrix::new(data, self.rows, self.cols)
    }

    /// Each row becomes a column, and so a contiguous slice.
    pub fn transposed(&self) -> Matrix<'static> {
        Matrix::from_fn(self.cols, self.rows, |i, j| self.at(j, i))
    }

    /// The `layer` has a column for each result: its slopes, and then its intercept.
    pub fn affine(&self, layer: &Matrix) -> Matrix<'static> {
        let shape = (self.rows, layer.cols);
        let mut sums = Matrix::from_fn(shape.0, shape.1, |_, k| layer.at(self.cols, k)).into_data();
        let mut result = ArrayViewMut2::from_shape(shape.f(), &mut sums).expect("a whole matrix");
        general_mat_mul(1.0, &self.view(), &layer.view().slice(s![..-1, ..]), 1.0, &mut result);
        Matrix::new(sums, shape.0, shape.1)
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.rows, self.cols).f(), &self.data).expect("checked by `new`")
    }
}

/// The chosen elements of a slice.
pub fn gather<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&i| values[i]).collect()
}
