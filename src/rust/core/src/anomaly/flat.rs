//! Structs of numbers that are saved as the columns of a matrix.

use crate::error::{Result, intact};
use crate::math::matrix::Matrix;

pub trait Flat: Sized {
    const WIDTH: usize;
    fn flat(&self) -> Vec<f64>;
    fn from_flat(numbers: &[f64]) -> Self;
}

/// Declares a struct of numbers, and after a semicolon perhaps an array of them.
macro_rules! flat {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$about:meta])* $field:ident,)* $(; $(#[$note:meta])* $array:ident: $length:expr)?
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default)]
        pub struct $name {
            $($(#[$about])* pub $field: f64,)*
            $($(#[$note])* pub $array: [f64; $length],)?
        }

        impl $crate::anomaly::flat::Flat for $name {
            const WIDTH: usize = [$(stringify!($field)),*].len() $(+ $length)?;

            fn flat(&self) -> Vec<f64> {
                [&[$(self.$field),*][..], $(&self.$array)?].concat()
            }

            fn from_flat(numbers: &[f64]) -> Self {
                let mut numbers = numbers.iter().copied();
                let mut next = || numbers.next().unwrap_or(0.0);
                $name { $($field: next(),)* $($array: std::array::from_fn(|_| next()))? }
            }
        }
    };
}
pub(super) use flat;

pub fn pack<'a, T: Flat + 'a>(items: impl IntoIterator<Item = &'a T>) -> Matrix<'static> {
    Matrix::from_columns(T::WIDTH, &items.into_iter().map(T::flat).collect::<Vec<_>>())
}

pub fn unpack<T: Flat>(matrix: &Matrix, count: usize) -> Result<Vec<T>> {
    let sized = [matrix.rows(), matrix.cols()] == [T::WIDTH, count];
    intact(sized && !matrix.data().iter().any(|value| value.is_nan()), "core")?;
    Ok(matrix.columns().map(T::from_flat).collect())
}
