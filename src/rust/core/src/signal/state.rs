//! Saves the structs that are kept for each signal. Every field becomes one named vector across the
//! signals, so that R can read and migrate it by its name.

use crate::data::record::{Owned, Record, Value};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;

/// A struct that was declared with [`state!`].
pub trait State: Sized + 'static {
    fn save<'a>(items: impl Iterator<Item = &'a Self> + Clone) -> Owned;

    /// Fails unless the record has just the struct's fields, each with `count` valid values.
    fn load(record: &Record, count: usize) -> Result<Vec<Self>>;

    fn save_single(&self) -> Owned {
        Self::save(std::iter::once(self))
    }

    fn load_single(record: &Record) -> Result<Self> {
        Self::load(record, 1).map(|mut items| items.remove(0))
    }
}

/// A type that a field of such a struct can have.
pub trait StateField: Sized {
    fn save(values: impl Iterator<Item = Self>) -> Value<'static>;
    fn load(record: &Record, name: &str, count: usize) -> Result<impl Iterator<Item = Self>>;
}

/// Declares a struct with public fields that implements [`State`].
macro_rules! state {
    (
        $(#[$about:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }
    ) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, Default)]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl $crate::signal::state::State for $name {
            fn save<'a>(
                items: impl Iterator<Item = &'a Self> + Clone,
            ) -> $crate::data::record::Owned {
                use $crate::signal::state::StateField;
                $crate::record!($(
                    stringify!($field) => StateField::save(items.clone().map(|item| item.$field))
                ),*)
            }

            fn load(
                record: &$crate::data::record::Record,
                count: usize,
            ) -> $crate::error::Result<Vec<Self>> {
                use $crate::signal::state::StateField;
                record.has_only(&[$(stringify!($field)),*])?;
                let mut items = vec![$name::default(); count];
                $(
                    let values = <$type as StateField>::load(record, stringify!($field), count)?;
                    items.iter_mut().zip(values).for_each(|(item, value)| item.$field = value);
                )*
                Ok(items)
            }
        }
    };
}
pub(crate) use state;

/// A number may be infinite, but not missing.
impl StateField for f64 {
    fn save(values: impl Iterator<Item = f64>) -> Value<'static> {
        values.collect::<Vec<_>>().into()
    }

    fn load(record: &Record, name: &str, count: usize) -> Result<impl Iterator<Item = f64>> {
        let values = record.reals(name)?;
        intact(values.len() == count && !values.iter().any(|value| value.is_nan()), name)?;
        Ok(values.iter().copied())
    }
}

/// A counter is saved as a double, because it may outgrow R's integers.
impl StateField for u32 {
    fn save(values: impl Iterator<Item = u32>) -> Value<'static> {
        f64::save(values.map(f64::from))
    }

    fn load(record: &Record, name: &str, count: usize) -> Result<impl Iterator<Item = u32>> {
        let values = record.reals(name)?;
        let is_count = |&value: &f64| f64::from(value as u32) == value;
        intact(values.len() == count && values.iter().all(is_count), name)?;
        Ok(values.iter().map(|&value| value as u32))
    }
}

impl StateField for bool {
    fn save(values: impl Iterator<Item = bool>) -> Value<'static> {
        values.map(i32::from).collect::<Vec<_>>().into()
    }

    fn load(record: &Record, name: &str, count: usize) -> Result<impl Iterator<Item = bool>> {
        let flags = record.ints(name)?;
        intact(flags.len() == count && flags.iter().all(|flag| matches!(flag, 0 | 1)), name)?;
        Ok(flags.iter().map(|&flag| flag == 1))
    }
}

/// An array is saved as a matrix with a column for each signal.
impl<const N: usize> StateField for [f64; N] {
    fn save(arrays: impl Iterator<Item = Self>) -> Value<'static> {
        let values: Vec<f64> = arrays.flatten().collect();
        let count = values.len() / N;
        Matrix::new(values, N, count).into()
    }

    fn load(record: &Record, name: &str, count: usize) -> Result<impl Iterator<Item = Self>> {
        let matrix = record.finite_matrix(name, count)?;
        intact(matrix.rows() == N, name)?;
        Ok(matrix.columns().map(|column| std::array::from_fn(|k| column[k])))
    }
}
