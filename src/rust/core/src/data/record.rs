//! Plain data that crosses to R and back: a named tree of vectors.
//!
//! Fitted models are records, and a user can edit one, so every getter checks what it returns.
//! A record that comes from R borrows R's memory: predicting one row never copies a forest.

use crate::error::{Error, Result, intact};
use crate::math::matrix::Matrix;
use std::borrow::Cow;

#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    Reals(Cow<'a, [f64]>),
    Ints(Cow<'a, [i32]>),
    Texts(Vec<String>),
    Matrix(Matrix<'a>),
    Record(Record<'a>),
}

/// Fields in order. In a plain list, every name is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record<'a> {
    pub fields: Vec<(String, Value<'a>)>,
}

/// A record that owns all of its data.
pub type Owned = Record<'static>;

/// Builds a [`Record`]: `record!("slope" => 2.0, "rows" => vec![1, 2])`.
#[macro_export]
macro_rules! record {
    ($($name:expr => $value:expr),* $(,)?) => {
        $crate::data::record::Record { fields: vec![$(($name.to_owned(), $value.into())),*] }
    };
}

fn damaged(name: &str) -> Error {
    Error::Damaged(name.to_owned())
}

impl<'a> Record<'a> {
    pub fn with(mut self, name: &str, value: impl Into<Value<'a>>) -> Self {
        self.fields.push((name.to_owned(), value.into()));
        self
    }

    pub fn with_some(self, name: &str, value: Option<impl Into<Value<'a>>>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// A copy that borrows nothing.
    pub fn to_owned_record(&self) -> Owned {
        let copy = |value: &Value| match value {
            Value::Reals(values) => values.to_vec().into(),
            Value::Ints(values) => values.to_vec().into(),
            Value::Texts(values) => values.clone().into(),
            Value::Matrix(matrix) => matrix.map(|cell| cell).into(),
            Value::Record(record) => record.to_owned_record().into(),
        };
        let fields = self.fields.iter().map(|(name, value)| (name.clone(), copy(value)));
        Record { fields: fields.collect() }
    }

    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Fails if there is a field but those called `known`.
    pub fn has_only(&self, known: &[&str]) -> Result<()> {
        self.fields.iter().try_for_each(|(name, _)| intact(known.contains(&name.as_str()), name))
    }

    /// Any doubles, missing ones included.
    pub fn reals(&self, name: &str) -> Result<&[f64]> {
        match self.get(name) {
            Some(Value::Reals(values)) => Ok(values),
            _ => Err(damaged(name)),
        }
    }

    /// Exactly `len` finite doubles.
    pub fn finite(&self, name: &str, len: usize) -> Result<&[f64]> {
        let values = self.reals(name)?;
        intact(values.len() == len && values.iter().all(|v| v.is_finite()), name)?;
        Ok(values)
    }

    /// One finite number, stored as a double or an integer.
    pub fn real(&self, name: &str) -> Result<f64> {
        match self.ints(name) {
            Ok(&[value]) if value != i32::MIN => Ok(value.into()),
            _ => Ok(self.finite(name, 1)?[0]),
        }
    }

    /// One whole number that is not negative.
    pub fn count(&self, name: &str) -> Result<usize> {
        let value = self.real(name)?;
        intact((0.0..=f64::from(i32::MAX)).contains(&value) && value.fract() == 0.0, name)?;
        Ok(value as usize)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.count(name)? != 0)
    }

    pub fn ints(&self, name: &str) -> Result<&[i32]> {
        match self.get(name) {
            Some(Value::Ints(values)) => Ok(values),
            _ => Err(damaged(name)),
        }
    }

    /// R's positions from 1 to `bound`, as indices from 0. The inverse of [`positions`].
    pub fn indices(&self, name: &str, bound: usize) -> Result<Vec<usize>> {
        let values = self.ints(name)?;
        intact(values.iter().all(|&v| v >= 1 && v as usize <= bound), name)?;
        Ok(values.iter().map(|&v| v as usize - 1).collect())
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        match self.texts(name)? {
            [text] => Ok(text),
            _ => Err(damaged(name)),
        }
    }

    pub fn texts(&self, name: &str) -> Result<&[String]> {
        match self.get(name) {
            Some(Value::Texts(values)) => Ok(values),
            _ => Err(damaged(name)),
        }
    }

    /// Any matrix, with missing values or not.
    pub fn matrix(&self, name: &str) -> Result<&Matrix<'a>> {
        match self.get(name) {
            Some(Value::Matrix(matrix)) => Ok(matrix),
            _ => Err(damaged(name)),
        }
    }

    /// A matrix of finite numbers with `cols` columns.
    pub fn finite_matrix(&self, name: &str, cols: usize) -> Result<&Matrix<'a>> {
        let matrix = self.matrix(name)?;
        intact(matrix.cols() == cols && matrix.data().iter().all(|v| v.is_finite()), name)?;
        Ok(matrix)
    }

    pub fn record(&self, name: &str) -> Result<&Record<'a>> {
        match self.get(name) {
            Some(Value::Record(record)) => Ok(record),
            _ => Err(damaged(name)),
        }
    }

    /// A list of records.
    pub fn records(&self, name: &str) -> Result<Vec<&Record<'a>>> {
        let items = self.record(name)?.fields.iter().map(|(_, value)| match value {
            Value::Record(record) => Ok(record),
            _ => Err(damaged(name)),
        });
        items.collect()
    }
}

/// Indices from 0 as R's positions from 1.
pub fn positions(indices: &[usize]) -> Vec<i32> {
    indices.iter().map(|&i| i as i32 + 1).collect()
}

macro_rules! into_value {
    ($($from:ty, $value:ident => $converted:expr;)*) => {
        $(impl<'a> From<$from> for Value<'a> {
            fn from($value: $from) -> Self {
                $converted
            }
        })*
    };
}

into_value! {
    Vec<f64>, v => Value::Reals(v.into());
    Vec<i32>, v => Value::Ints(v.into());
    Vec<String>, v => Value::Texts(v);
    f64, v => vec![v].into();
    usize, v => vec![v as i32].into();
    bool, v => usize::from(v).into();
    &str, v => vec![v.to_owned()].into();
    Matrix<'a>, v => Value::Matrix(v);
    Record<'a>, v => Value::Record(v);
    Vec<Matrix<'a>>, v => Value::Record(Record {
        fields: v.into_iter().map(|item| (String::new(), item.into())).collect(),
    });
    Vec<bool>, v => v.into_iter().map(i32::from).collect::<Vec<_>>().into();
    Vec<Record<'a>>, v => Value::Record(Record {
        fields: v.into_iter().map(|item| (String::new(), item.into())).collect(),
    });
}
