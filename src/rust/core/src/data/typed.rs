//! Structs that are read from a [`Record`]. A field that is missing, of another type or unknown is
//! an error.

use super::record::{Record, Value};
use crate::error::{Error, Result, intact};
use crate::math::matrix::Matrix;
use crate::seed::Seed;
use std::borrow::Cow;

pub trait FromRecord<'a>: Sized {
    fn from_record(record: &'a Record<'a>) -> Result<Self>;
}

/// A type that one field of a record can hold.
pub trait Field<'a>: Sized {
    fn read(record: &'a Record<'a>, name: &str) -> Result<Self>;
}

/// Declares a struct whose fields are those of a record, and so of a list in R.
#[macro_export]
macro_rules! typed {
    ($(
        $(#[$about:meta])* $public:vis struct $name:ident $(<$life:lifetime>)? {
            $($(#[$doc:meta])* $open:vis $field:ident: $type:ty),* $(,)?
        }
    )*) => {$(
        $(#[$about])* $public struct $name $(<$life>)? { $($(#[$doc])* $open $field: $type),* }

        impl<'a> $crate::data::typed::FromRecord<'a> for $name $(<$life>)? {
            fn from_record(
                record: &'a $crate::data::record::Record<'a>,
            ) -> $crate::error::Result<Self> {
                record.has_only(&[$(stringify!($field)),*])?;
                Ok($name {
                    $($field: $crate::data::typed::Field::read(record, stringify!($field))?),*
                })
            }
        }

        impl<'a> $crate::data::typed::Field<'a> for $name $(<$life>)? {
            fn read(
                record: &'a $crate::data::record::Record<'a>,
                name: &str,
            ) -> $crate::error::Result<Self> {
                $crate::data::typed::FromRecord::from_record(record.record(name)?)
            }
        }
    )*};
}

/// Implements [`Field`] for each type, by an expression in the record and the field's name.
#[macro_export]
macro_rules! fields {
    ($($type:ty, |$record:ident, $name:ident| $read:expr;)*) => {$(
        impl<'a> $crate::data::typed::Field<'a> for $type {
            fn read(
                $record: &'a $crate::data::record::Record<'a>,
                $name: &str,
            ) -> $crate::error::Result<Self> {
                $read
            }
        }
    )*};
}

fields! {
    f64, |record, name| record.real(name);
    usize, |record, name| record.count(name);
    bool, |record, name| record.flag(name);
    Seed, |record, name| Ok(Seed(record.count(name)? as u64));
    &'a str, |record, name| record.text(name);
    String, |record, name| record.text(name).map(str::to_owned);
    &'a [f64], |record, name| record.reals(name);
    Cow<'a, [f64]>, |record, name| record.reals(name).map(Cow::Borrowed);
    Vec<f64>, |record, name| record.reals(name).map(<[f64]>::to_vec);
    &'a [i32], |record, name| record.ints(name);
    &'a [String], |record, name| record.texts(name);
    Vec<bool>, |record, name| Ok(record.ints(name)?.iter().map(|&flag| flag != 0).collect());
    // R's positions, which count from 1.
    Vec<usize>, |record, name| record.indices(name, usize::MAX);
    Matrix<'a>, |record, name| record.matrix(name).map(Matrix::borrowed);
    &'a Record<'a>, |record, name| record.record(name);
    Record<'a>, |record, name| record.record(name).cloned();
    Vec<Matrix<'a>>, |record, name| {
        let matrix = |(_, value): &'a (String, Value<'a>)| match value {
            Value::Matrix(matrix) => Ok(matrix.borrowed()),
            _ => Err(Error::Damaged(name.to_owned())),
        };
        record.record(name)?.fields.iter().map(matrix).collect()
    };
}

/// One of R's positions, as an index from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Index(pub usize);

impl<'a> Field<'a> for Index {
    fn read(record: &'a Record<'a>, name: &str) -> Result<Self> {
        let position = record.count(name)?;
        intact(position > 0, name).map(|()| Index(position - 1))
    }
}

impl<'a, T: Field<'a>> Field<'a> for Option<T> {
    fn read(record: &'a Record<'a>, name: &str) -> Result<Self> {
        record.get(name).map(|_| T::read(record, name)).transpose()
    }
}

impl<'a, T: FromRecord<'a>> Field<'a> for Vec<T> {
    fn read(record: &'a Record<'a>, name: &str) -> Result<Self> {
        record.records(name)?.into_iter().map(T::from_record).collect()
    }
}
