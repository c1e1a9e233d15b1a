//! The ratio, product, sum or difference of two columns.

use crate::data::record::Owned;
use crate::data::typed::Index;
use crate::error::Error;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::{fields, record, typed};

/// Keeps a share defined where both of its terms are 0.
const LEAST_TOTAL: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Operation {
    Sum,
    Difference,
    Product,
    /// The first term's share of both. That orders rows as the ratio does, and stays finite.
    Ratio,
}

const OPERATIONS: [(Operation, &str); 4] = [
    (Operation::Sum, "sum"),
    (Operation::Difference, "difference"),
    (Operation::Product, "product"),
    (Operation::Ratio, "ratio"),
];

fields! {
    Operation, |record, name| {
        let word = record.text(name)?;
        let known = OPERATIONS.iter().find(|(_, known)| *known == word);
        known.map(|&(operation, _)| operation).ok_or(Error::Damaged(name.into()))
    };
}

typed! {
    /// `(x - centre) / unit`, for one column.
    #[derive(Clone, Copy)]
    pub struct Term { pub column: Index, pub centre: f64, pub unit: f64 }

    /// It is held within the range that it had in training.
    #[derive(Clone, Copy)]
    pub struct Pair {
        pub operation: Operation,
        pub first: Term,
        pub second: Term,
        pub lowest: f64,
        pub highest: f64,
    }
}

impl Term {
    fn values<'a>(self, x: &'a Matrix) -> impl Iterator<Item = f64> + 'a {
        x.col(self.column.0).iter().map(move |value| (value - self.centre) / self.unit)
    }

    fn export(self, x: Tensor<'_>) -> Tensor<'_> {
        (x.column(self.column.0) - self.centre) / self.unit
    }

    fn into_record(self) -> Owned {
        record!("column" => self.column.0 + 1, "centre" => self.centre, "unit" => self.unit)
    }
}

impl Pair {
    pub fn word(&self) -> &'static str {
        OPERATIONS[self.operation as usize].1
    }

    pub fn columns(&self) -> [usize; 2] {
        [self.first.column.0, self.second.column.0]
    }

    pub fn is_sound(&self, columns: usize) -> bool {
        [self.first, self.second].iter().all(|term| term.column.0 < columns && term.unit > 0.0)
    }

    pub fn values(&self, x: &Matrix) -> Vec<f64> {
        let combined = |(a, b): (f64, f64)| match self.operation {
            Operation::Sum => a + b,
            Operation::Difference => a - b,
            Operation::Product => a * b,
            Operation::Ratio => a.max(0.0) / (a.max(0.0) + b.max(0.0) + LEAST_TOTAL),
        };
        let values = self.first.values(x).zip(self.second.values(x)).map(combined);
        values.map(|value| value.max(self.lowest).min(self.highest)).collect()
    }

    pub fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (a, b) = (self.first.export(x), self.second.export(x));
        let values = match self.operation {
            Operation::Sum => a + b,
            Operation::Difference => a - b,
            Operation::Product => a * b,
            Operation::Ratio => a.max(0.0) / (a.max(0.0) + b.max(0.0) + LEAST_TOTAL),
        };
        values.max(self.lowest).min(self.highest)
    }

    pub fn into_record(self) -> Owned {
        record!(
            "operation" => self.word(),
            "first" => self.first.into_record(),
            "second" => self.second.into_record(),
            "lowest" => self.lowest,
            "highest" => self.highest,
        )
    }
}
