//! Errors and panics become data, and R raises the condition. extendr's own errors are no use:
//! they have no class, and their text is read as a printf format.

use crate::convert::record_to_r;
use extendr_api::prelude::{Robj, list};
use selfx_core::data::record::Owned;
use selfx_core::error::Error;
use selfx_core::memory::OutOfMemory;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct Failure {
    kind: &'static str,
    message: String,
}

pub type Outcome = Result<Owned, Failure>;

impl Failure {
    pub fn out_of_memory() -> Failure {
        Failure { kind: "memory", message: String::new() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure { kind: error.kind(), message: error.to_string() }
    }
}

pub fn guarded(work: impl FnOnce() -> Result<Owned, Error>) -> Outcome {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Ok(result?),
        Err(panic) if panic.is::<OutOfMemory>() => Err(Failure::out_of_memory()),
        Err(panic) => {
            let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
            let message = text.or_else(|| panic.downcast_ref::<String>().cloned());
            Err(Failure { kind: "internal", message: message.unwrap_or_default() })
        }
    }
}

/// `list(ok = )` or `list(err = , kind = )`.
pub fn outcome_to_r(outcome: Outcome) -> Robj {
    match outcome {
        Ok(record) => list!(ok = record_to_r(record)).into(),
        Err(failure) => list!(err = failure.message, kind = failure.kind).into(),
    }
}
