//! R lists as records, and back.

use extendr_api::prelude::*;
use selfx_core::data::record::{Owned, Record, Value};
use selfx_core::error::{Error, Result};
use selfx_core::math::matrix::Matrix;
use selfx_core::signal::stamps::STAMPS_PER_BLOCK;
use std::borrow::Cow;

/// No record of ours nests this deep, and the limit keeps an edited one from overflowing the stack.
const DEEPEST: usize = 32;

unsafe extern "C" {
    /// Unlike extendr's access, which allows writing, this does not make R copy a vector that only
    /// wraps another.
    fn REAL_RO(object: *const std::ffi::c_void) -> *const f64;
}

/// Views an R list as a record without copying its numbers. Elements of other types are left out,
/// and so are missed by whatever needs them.
///
/// # Safety
/// The record borrows R's memory. `list` must stay protected and unchanged for as long as it lives.
pub unsafe fn borrow_record(list: &Robj) -> Result<Record<'static>> {
    // SAFETY: passed on from the caller.
    match unsafe { borrow_value(list, 0) } {
        Some(Value::Record(record)) => Ok(record),
        _ => Err(Error::Input("The arguments must be a list.".into())),
    }
}

unsafe fn borrow_value(object: &Robj, depth: usize) -> Option<Value<'static>> {
    // SAFETY, for all of this function: the caller keeps `object` and all within it alive.
    unsafe fn unbound<T: Clone>(slice: &[T]) -> Cow<'static, [T]> {
        Cow::Borrowed(unsafe { std::slice::from_raw_parts(slice.as_ptr(), slice.len()) })
    }
    // R gives an empty vector an address that a slice must not have.
    let empty = object.len() == 0;
    Some(match object.rtype() {
        Rtype::Doubles => {
            let values = if empty {
                Vec::new().into()
            } else {
                unsafe {
                    unbound(std::slice::from_raw_parts(REAL_RO(object.get().cast()), object.len()))
                }
            };
            if object.is_matrix() {
                Value::Matrix(Matrix::new(values, object.nrows(), object.ncols()))
            } else {
                Value::Reals(values)
            }
        }
        Rtype::Integers | Rtype::Logicals if empty => Value::Ints(Vec::new().into()),
        Rtype::Integers => Value::Ints(unsafe { unbound(object.as_integer_slice()?) }),
        Rtype::Logicals => Value::Ints(
            object.as_logical_slice()?.iter().map(|flag| i32::from(flag.is_true())).collect(),
        ),
        Rtype::Strings => Value::Texts(texts(object)),
        Rtype::List if object.inherits("selfx_stamps") => {
            Value::Texts(blocks_of_stamps(&object.as_list()?.elt(0).ok()?.try_into().ok()?))
        }
        Rtype::List if depth < DEEPEST => {
            let mut names =
                object.get_attrib(names_symbol()).map_or(Vec::new(), |names| texts(&names));
            names.resize(object.len(), String::new());
            let fields =
                names.into_iter().zip(object.as_list()?.values()).filter_map(|(name, item)| {
                    Some((name, unsafe { borrow_value(&item, depth + 1) }?))
                });
            Value::Record(Record { fields: fields.collect() })
        }
        _ => return None,
    })
}

/// R sends UTF-8. Text in another encoding is garbled.
fn texts(object: &Robj) -> Vec<String> {
    let lossy = |text: &str| String::from_utf8_lossy(text.as_bytes()).into_owned();
    object.as_str_iter().map_or(Vec::new(), |texts| texts.map(lossy).collect())
}

/// A long column of text, as [`selfx_core::signal::stamps`] takes it. NA becomes empty.
fn blocks_of_stamps(stamps: &Strings) -> Vec<String> {
    let join = |block: &[Rstr]| {
        let mut bytes = Vec::new();
        for stamp in block {
            if !stamp.is_na() {
                bytes.extend_from_slice(stamp.as_ref().as_bytes());
            }
            bytes.push(0);
        }
        String::from_utf8(bytes)
            .unwrap_or_else(|garbled| String::from_utf8_lossy(garbled.as_bytes()).into_owned())
    };
    // R gives an empty vector an address that a slice must not have.
    let stamps = if stamps.is_empty() { &[] } else { stamps.as_slice() };
    stamps.chunks(STAMPS_PER_BLOCK).map(join).collect()
}

pub fn record_to_r(record: Owned) -> Robj {
    let (names, values): (Vec<String>, Vec<Robj>) =
        record.fields.into_iter().map(|(name, value)| (name, value_to_r(value))).unzip();
    let mut list: Robj = List::from_values(values).into();
    if names.iter().any(|name| !name.is_empty()) {
        list.set_names(names).expect("one name a value");
    }
    list
}

fn value_to_r(value: Value<'static>) -> Robj {
    match value {
        Value::Reals(values) => reals_to_r(&values),
        Value::Ints(values) => values.into_owned().into(),
        Value::Texts(texts) => Strings::from_values(texts).into(),
        Value::Record(record) => record_to_r(record),
        Value::Matrix(matrix) => {
            let mut object = reals_to_r(matrix.data());
            let dim = [matrix.rows() as i32, matrix.cols() as i32];
            object.set_attrib(dim_symbol(), dim).expect("rows x cols numbers");
            object
        }
    }
}

/// The core marks a missing number with NaN, and R with NA.
fn reals_to_r(values: &[f64]) -> Robj {
    let mut reals: Robj = Doubles::new(values.len()).into();
    if !values.is_empty() {
        for (to, &from) in reals.as_real_slice_mut().expect("doubles").iter_mut().zip(values) {
            *to = if from.is_nan() { f64::na() } else { from };
        }
    }
    reals
}
