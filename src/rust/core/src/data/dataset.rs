//! Inputs and what is to be predicted from them. Taking rows keeps them aligned.

use crate::math::matrix::{Matrix, gather};
use crate::math::stats::mean;
use crate::typed;
use std::borrow::Cow;

/// A row for each row of the data. A number has one column.
pub type Prediction<'a> = Matrix<'a>;

typed! {
    #[derive(Clone)]
    pub struct Target<'a> {
        /// Numbers, or the classes' numbers from 0.
        pub values: Cow<'a, [f64]>,
        /// 0 for numbers.
        pub classes: usize,
    }

    #[derive(Clone)]
    pub struct Dataset<'a> {
        pub x: Matrix<'a>,
        pub target: Target<'a>,
    }
}

impl<'a> Target<'a> {
    pub fn numbers(values: impl Into<Cow<'a, [f64]>>) -> Self {
        Target { values: values.into(), classes: 0 }
    }

    pub fn rows(&self) -> usize {
        self.values.len()
    }

    pub fn take(&self, rows: &[usize]) -> Target<'static> {
        Target { values: gather(&self.values, rows).into(), classes: self.classes }
    }

    /// The mean of a value for each row.
    pub fn mean_of(&self, values: &[f64]) -> f64 {
        mean(values)
    }
}

impl Dataset<'_> {
    pub fn rows(&self) -> usize {
        self.target.rows()
    }

    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Dataset<'static> {
        Dataset { x: self.x.select(rows, columns), target: self.target.take(rows) }
    }
}
