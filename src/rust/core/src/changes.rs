//! Lags as changes. Neighbouring lags are nearly equal, and a plant's level drifts. So a learner
//! often does far better on the present values and the steps between lags, predicting the step
//! from the last known target.

use crate::error::{Result, intact};
use crate::matrix::Matrix;
use crate::record;
use crate::record::{Owned, Record, positions};

pub struct Changes {
    /// Each of these columns becomes the matching one of `newer` less itself.
    older: Vec<usize>,
    newer: Vec<usize>,
    /// The column, if any, that predictions start from.
    anchor: Vec<usize>,
}

impl Changes {
    pub fn from_record(record: &Record, cols: usize) -> Result<Changes> {
        let [older, newer, anchor] =
            ["older", "newer", "anchor"].map(|name| record.indices(name, cols));
        let changes = Changes { older: older?, newer: newer?, anchor: anchor? };
        intact(changes.older.len() == changes.newer.len() && changes.anchor.len() <= 1, "older")?;
        Ok(changes)
    }

    pub fn to_record(&self) -> Owned {
        record!("older" => positions(&self.older), "newer" => positions(&self.newer), "anchor" => positions(&self.anchor))
    }

    /// The changed columns, and each row's starting value.
    pub fn apply(&self, x: &Matrix) -> (Matrix<'static>, Vec<f64>) {
        let mut changed = x.map(|value| value);
        for (&older, &newer) in self.older.iter().zip(&self.newer) {
            changed
                .col_mut(older)
                .iter_mut()
                .zip(x.col(newer))
                .for_each(|(old, new)| *old = new - *old);
        }
        (changed, self.anchor.first().map_or(vec![0.0; x.rows()], |&j| x.col(j).to_vec()))
    }
}
