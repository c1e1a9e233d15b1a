//! Made features: ratios, products, sums and differences of two columns, which are added to the
//! others. A tree needs many cuts to follow one of these, and a linear model cannot at all.

mod search;

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record, positions};
use crate::data::typed::{Field, Index};
use crate::error::{Error, Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::model::recipe::Recipe;
use crate::runtime::Control;
use crate::{fields, record, typed};

/// Keeps a share defined where both of its terms are 0.
const LEAST_TOTAL: f64 = 1e-9;

pub struct Make;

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
    pub struct Term { column: Index, centre: f64, unit: f64 }

    /// It is held within the range that it had in training.
    #[derive(Clone, Copy)]
    pub struct Made { operation: Operation, first: Term, second: Term, lowest: f64, highest: f64 }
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

impl Made {
    fn values(&self, x: &Matrix) -> Vec<f64> {
        let combined = |(a, b): (f64, f64)| match self.operation {
            Operation::Sum => a + b,
            Operation::Difference => a - b,
            Operation::Product => a * b,
            Operation::Ratio => a.max(0.0) / (a.max(0.0) + b.max(0.0) + LEAST_TOTAL),
        };
        let values = self.first.values(x).zip(self.second.values(x)).map(combined);
        values.map(|value| value.max(self.lowest).min(self.highest)).collect()
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (a, b) = (self.first.export(x), self.second.export(x));
        let values = match self.operation {
            Operation::Sum => a + b,
            Operation::Difference => a - b,
            Operation::Product => a * b,
            Operation::Ratio => a.max(0.0) / (a.max(0.0) + b.max(0.0) + LEAST_TOTAL),
        };
        values.max(self.lowest).min(self.highest)
    }

    fn into_record(self) -> Owned {
        record!(
            "operation" => OPERATIONS[self.operation as usize].1,
            "first" => self.first.into_record(),
            "second" => self.second.into_record(),
            "lowest" => self.lowest,
            "highest" => self.highest,
        )
    }
}

fn extended(x: &Matrix, made: &[Made]) -> Matrix<'static> {
    let mut cells = x.data().to_vec();
    made.iter().for_each(|feature| cells.extend(feature.values(x)));
    Matrix::new(cells, x.rows(), x.cols() + made.len())
}

impl Step for Make {
    fn id(&self) -> &'static str {
        "made"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.method.made.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let Recipe { method, feature_set } = context.recipe;
        let is_label = |column: &usize| {
            feature_set.cleaning.as_ref().is_some_and(|cleaning| cleaning.coded.contains(column))
        };
        let numbers: Vec<usize> =
            (0..data.x.cols()).filter(|&j| !is_label(&feature_set.columns[j])).collect();
        let made = search::best(data, &numbers, method.made.unwrap_or(0), context.control)?;
        data.x = extended(&data.x, &made);
        Ok(record!("features" => made.into_iter().map(Made::into_record).collect::<Vec<_>>()))
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        let made: Vec<Made> = Field::read(record, "features")?;
        let is_sound =
            |term: Term| term.column.0 < recipe.feature_set.columns.len() && term.unit > 0.0;
        intact(made.iter().all(|made| is_sound(made.first) && is_sound(made.second)), "features")?;
        Ok(Box::new(made))
    }
}

impl Transform for Vec<Made> {
    fn added_columns(&self) -> usize {
        self.len()
    }

    fn describe(&self) -> Vec<Owned> {
        let of = |made: &Made| {
            let columns = positions(&[made.first.column.0, made.second.column.0]);
            record!("operation" => OPERATIONS[made.operation as usize].1, "columns" => columns)
        };
        self.iter().map(of).collect()
    }

    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        rows.x = extended(&rows.x, self);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let added = self.iter().map(|feature| feature.export(rows.x));
        rows.x = Tensor::join(&[rows.x].into_iter().chain(added).collect::<Vec<_>>());
        Ok(())
    }
}
