//! Inputs and what is to be predicted from them. Taking rows keeps them aligned.

use crate::math::matrix::{Matrix, gather};
use crate::math::stats::weighted_mean;
use crate::typed;
use std::borrow::Cow;

/// A row for each row of the data. A number has one column, and classes a probability each.
pub type Prediction<'a> = Matrix<'a>;

typed! {
    #[derive(Clone)]
    pub struct Target<'a> {
        /// Numbers, or the classes' numbers from 0.
        pub values: Cow<'a, [f64]>,
        /// 0 for numbers.
        pub classes: usize,
        /// Above 0. Without them, all rows count alike.
        pub weights: Option<Cow<'a, [f64]>>,
    }

    #[derive(Clone)]
    pub struct Dataset<'a> {
        pub x: Matrix<'a>,
        pub target: Target<'a>,
    }
}

impl<'a> Target<'a> {
    pub fn numbers(values: impl Into<Cow<'a, [f64]>>) -> Self {
        Target { values: values.into(), classes: 0, weights: None }
    }

    pub fn rows(&self) -> usize {
        self.values.len()
    }

    pub fn take(&self, rows: &[usize]) -> Target<'static> {
        let weights = self.weights.as_ref().map(|own| gather(own, rows).into());
        Target { values: gather(&self.values, rows).into(), classes: self.classes, weights }
    }

    /// The mean of a value for each row.
    pub fn mean_of(&self, values: &[f64]) -> f64 {
        weighted_mean(values, self.weights.as_deref())
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |own| own[row])
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows() as f64, |own| own.iter().sum())
    }

    /// The total weight of each class.
    pub fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes];
        self.values
            .iter()
            .enumerate()
            .for_each(|(i, &class)| totals[class as usize] += self.weight(i));
        totals
    }

    /// Scales the weights to a mean of 1.
    pub fn normalise_weights(&mut self) {
        let factor = self.rows() as f64 / self.total_weight();
        self.weights.iter_mut().flat_map(Cow::to_mut).for_each(|weight| *weight *= factor);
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
