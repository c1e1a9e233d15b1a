//! Saves the structs that are kept for each signal, and reads their fields back by name.
//!
//! The structs of one type become the columns of a matrix, and the names of its rows are saved once
//! beside all such matrices. Their order does not matter. A named vector for each field would be
//! simpler, but every R vector that crosses the binding adds to the time of a live row.

use crate::error::{Error, Result, intact};
use crate::math::matrix::Matrix;

/// A struct that was declared with [`state!`].
pub trait State: Sized + 'static {
    /// The field in each row of a saved matrix. An array takes several consecutive rows.
    fn row_names() -> Vec<String>;

    fn save<'a>(items: impl IntoIterator<Item = &'a Self>) -> Matrix<'static>;

    /// Fails unless the rows are just the struct's fields, with valid values in `count` columns.
    fn load(matrix: &Matrix, row_names: &[String], count: usize) -> Result<Vec<Self>>;
}

/// A type that a field of such a struct can have.
pub trait StateField: Sized {
    const ROWS: usize = 1;

    fn write(self, column: &mut Vec<f64>);

    /// `None` if the type cannot have these `ROWS` values.
    fn read(values: &[f64]) -> Option<Self>;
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

        const _: () = {
            use $crate::error::{Result, intact};
            use $crate::math::matrix::Matrix;
            use $crate::signal::state::{State, StateField, load_field};

            const ROWS: usize = 0 $(+ <$type>::ROWS)*;

            impl State for $name {
                fn row_names() -> Vec<String> {
                    let mut names = Vec::with_capacity(ROWS);
                    $(names.resize(names.len() + <$type>::ROWS, stringify!($field).to_owned());)*
                    names
                }

                fn save<'a>(items: impl IntoIterator<Item = &'a Self>) -> Matrix<'static> {
                    let mut values = Vec::new();
                    for item in items {
                        $(item.$field.write(&mut values);)*
                    }
                    let count = values.len() / ROWS;
                    Matrix::new(values, ROWS, count)
                }

                fn load(matrix: &Matrix, row_names: &[String], count: usize) -> Result<Vec<Self>> {
                    intact(row_names.len() == ROWS, "row_names")?;
                    intact([matrix.rows(), matrix.cols()] == [ROWS, count], "state")?;
                    let mut items = vec![$name::default(); count];
                    $(load_field(matrix, row_names, stringify!($field), |k, value| {
                        items[k].$field = value;
                    })?;)*
                    Ok(items)
                }
            }
        };
    };
}
pub(crate) use state;

/// Calls `set` with the number of each column, and its value of the field called `name`.
pub fn load_field<T: StateField>(
    matrix: &Matrix,
    row_names: &[String],
    name: &str,
    mut set: impl FnMut(usize, T),
) -> Result<()> {
    let damaged = || Error::Damaged(name.to_owned());
    let first = row_names.iter().position(|row| row == name).ok_or_else(damaged)?;
    let rows = row_names[first..].iter().take_while(|&row| row == name).count();
    intact(rows == T::ROWS, name)?;
    for (k, column) in matrix.columns().enumerate() {
        set(k, T::read(&column[first..first + rows]).ok_or_else(damaged)?);
    }
    Ok(())
}

/// A number may be infinite, but not missing.
impl StateField for f64 {
    fn write(self, column: &mut Vec<f64>) {
        column.push(self);
    }

    fn read(values: &[f64]) -> Option<f64> {
        (!values[0].is_nan()).then_some(values[0])
    }
}

impl StateField for u32 {
    fn write(self, column: &mut Vec<f64>) {
        column.push(self.into());
    }

    fn read(values: &[f64]) -> Option<u32> {
        let count = values[0] as u32;
        (f64::from(count) == values[0]).then_some(count)
    }
}

impl StateField for bool {
    fn write(self, column: &mut Vec<f64>) {
        column.push(self.into());
    }

    fn read(values: &[f64]) -> Option<bool> {
        (values[0] == 0.0 || values[0] == 1.0).then_some(values[0] == 1.0)
    }
}

impl<const N: usize> StateField for [f64; N] {
    const ROWS: usize = N;

    fn write(self, column: &mut Vec<f64>) {
        column.extend(self);
    }

    fn read(values: &[f64]) -> Option<Self> {
        let array: Self = values.try_into().ok()?;
        (!array.iter().any(|value| value.is_nan())).then_some(array)
    }
}
