//! The ways in which the core can fail. A panic is always a bug.

use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    /// The caller asked for something that cannot be done.
    Input(String),
    /// A record lacks the named field, or holds an impossible value in it.
    Damaged(String),
    /// A computation broke down on this data.
    Numeric(String),
    /// These two rows of one series have the same time.
    RepeatedTime([usize; 2]),
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The word that R turns into a condition class.
    pub fn kind(&self) -> &'static str {
        match self {
            Error::Input(_) => "input",
            Error::Damaged(_) => "damaged",
            Error::Numeric(_) => "numeric",
            Error::RepeatedTime(_) => "repeated_time",
            Error::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Input(text) | Error::Numeric(text) => f.write_str(text),
            Error::Damaged(field) => write!(f, "its part `{field}` is missing or altered"),
            Error::RepeatedTime([first, second]) => write!(f, "{} and {}", first + 1, second + 1),
            Error::Cancelled => f.write_str("the work was stopped"),
        }
    }
}

impl std::error::Error for Error {}

/// Fails with [`Error::Damaged`] unless `sound` holds.
pub fn intact(sound: bool, field: &str) -> Result<()> {
    if sound { Ok(()) } else { Err(Error::Damaged(field.to_owned())) }
}
