//! The columns that learners get, made from the user's inputs.

use crate::error::{Error, Result, intact};
use crate::matrix::Matrix;
use crate::prepare::is_usable;
use crate::record::Record;
use crate::runtime::Control;

/// One column to make from the column `input`.
pub struct Feature {
    pub input: usize,
    pub kind: Kind,
}

pub enum Kind {
    Value,
    /// 1 where the input is this category's number.
    Level(f64),
    /// 1 where the input is missing.
    Missing,
}

impl Feature {
    /// Reads a table of features with the columns `input`, `kind` and `size`.
    pub fn all(table: &Record, inputs: usize) -> Result<Vec<Feature>> {
        let (input, kinds) = (table.indices("input", inputs)?, table.texts("kind")?);
        let sizes = table.finite("size", input.len())?;
        intact(kinds.len() == input.len(), "kind")?;
        let read = |k: usize| {
            let kind = match kinds[k].as_str() {
                "value" | "code" => Kind::Value,
                "level" => Kind::Level(sizes[k]),
                "missing" => Kind::Missing,
                _ => return Err(Error::Damaged("kind".into())),
            };
            Ok(Feature { input: input[k], kind })
        };
        (0..input.len()).map(read).collect()
    }

    fn make(&self, values: &[f64]) -> Vec<f64> {
        let each = |f: &dyn Fn(f64) -> f64| values.iter().map(|&value| f(value)).collect();
        match self.kind {
            Kind::Value => each(&|value| if is_usable(value) { value } else { f64::NAN }),
            Kind::Level(level) => each(&|value| f64::from(value == level)),
            Kind::Missing => each(&|value| f64::from(!is_usable(value))),
        }
    }
}

pub fn derive(inputs: &Matrix, features: &[Feature], control: &Control) -> Result<Matrix<'static>> {
    let columns =
        control.map(features.len(), |k| features[k].make(inputs.col(features[k].input)))?;
    Ok(Matrix::from_columns(inputs.rows(), &columns))
}
