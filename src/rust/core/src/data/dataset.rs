//! Inputs and what is to be predicted from them. Taking rows keeps them aligned.

use super::record::{Owned, Record};
use super::typed::{Field, FromRecord};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::softmax::softmax;
use crate::math::stats::weighted_mean;
use crate::{fields, typed};
use std::borrow::Cow;

/// A row for each row of the data. A number has one column, and classes a probability each.
pub type Prediction<'a> = Matrix<'a>;

/// What is predicted. A record holds it as the number of `classes`, which is 0 for a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Number,
    /// One of so many classes, which are numbered from 0.
    Classes(usize),
}

impl TargetKind {
    /// The number of columns in a prediction.
    pub fn width(self) -> usize {
        match self {
            TargetKind::Number => 1,
            TargetKind::Classes(count) => count,
        }
    }

    /// The first column of a prediction that has to be learned. Of two classes, the second one's
    /// probability gives the first one's.
    pub fn first_learned(self) -> usize {
        usize::from(self == TargetKind::Classes(2))
    }

    /// The prediction for a learner's scores, which may be any numbers.
    pub fn link(self, scores: Prediction<'static>) -> Prediction<'static> {
        match self {
            TargetKind::Number => scores,
            TargetKind::Classes(_) => softmax(scores),
        }
    }

    /// [`Self::link`] as ONNX.
    pub fn export_link(self, scores: Tensor<'_>) -> Tensor<'_> {
        match self {
            TargetKind::Number => scores,
            TargetKind::Classes(_) => scores.apply("Softmax"),
        }
    }

    /// Adds the kind to the record of a fitted learner.
    pub fn attach(self, fitted: Owned) -> Owned {
        match self {
            TargetKind::Number => fitted,
            TargetKind::Classes(count) => fitted.with("classes", count),
        }
    }

    /// Reads what [`Self::attach`] added.
    pub fn of_fit(fitted: &Record) -> Result<TargetKind> {
        Ok(Option::read(fitted, "classes")?.unwrap_or(TargetKind::Number))
    }
}

#[derive(Clone)]
pub struct Target<'a> {
    /// Numbers, or the classes' numbers from 0.
    pub values: Cow<'a, [f64]>,
    pub kind: TargetKind,
    /// They are above 0. Without them, all rows count alike.
    pub weights: Option<Cow<'a, [f64]>>,
}

fields! {
    TargetKind, |record, name| Ok(match record.count(name)? {
        0 => TargetKind::Number,
        count => TargetKind::Classes(count),
    });
    Target<'a>, |record, name| Target::from_record(record.record(name)?);
}

impl<'a> FromRecord<'a> for Target<'a> {
    fn from_record(record: &'a Record<'a>) -> Result<Self> {
        record.has_only(&["values", "classes", "weights"])?;
        Ok(Target {
            values: Field::read(record, "values")?,
            kind: Field::read(record, "classes")?,
            weights: Field::read(record, "weights")?,
        })
    }
}

typed! {
    #[derive(Clone)]
    pub struct Dataset<'a> {
        pub x: Matrix<'a>,
        pub target: Target<'a>,
    }
}

impl<'a> Target<'a> {
    pub fn numbers(values: impl Into<Cow<'a, [f64]>>) -> Self {
        Target { values: values.into(), kind: TargetKind::Number, weights: None }
    }

    pub fn rows(&self) -> usize {
        self.values.len()
    }

    pub fn take(&self, rows: &[usize]) -> Target<'static> {
        let weights = self.weights.as_ref().map(|weights| gather(weights, rows).into());
        Target { values: gather(&self.values, rows).into(), kind: self.kind, weights }
    }

    /// The mean of a value for each row.
    pub fn mean_of(&self, values: &[f64]) -> f64 {
        weighted_mean(values, self.weights.as_deref())
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows() as f64, |weights| weights.iter().sum())
    }

    /// The total weight of each class.
    pub fn class_weights(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.kind.width()];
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
