//! Lags as changes. Neighbouring lags are nearly equal, and a plant's level drifts. So a learner
//! often does far better on the present values and the steps between lags, predicting the step
//! from the last known target.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::model::recipe::{Changes, Recipe};
use crate::runtime::Control;

pub struct ToChanges;

impl Step for ToChanges {
    fn id(&self) -> &'static str {
        "changes"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.feature_set.changes.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let changes =
            context.recipe.feature_set.changes.as_ref().expect("a feature set of changes");
        changes.anchor.iter().for_each(|&j| axpy(-1.0, data.x.col(j), data.target.values.to_mut()));
        data.x = changed(changes, &data.x);
        Ok(Owned::default())
    }

    fn load<'a>(&self, _: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(recipe.feature_set.changes.clone().expect("a feature set of changes")))
    }
}

impl Transform for Changes {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        self.anchor.iter().for_each(|&j| axpy(1.0, rows.x.col(j), &mut rows.start));
        rows.x = changed(self, &rows.x);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let x = rows.x;
        self.anchor.iter().for_each(|&j| rows.start = rows.start + x.column(j));
        rows.x = x.with_columns(&self.older, x.columns(&self.newer) - x.columns(&self.older));
        Ok(())
    }
}

fn changed(changes: &Changes, x: &Matrix) -> Matrix<'static> {
    let mut changed = x.map(|value| value);
    for (&older, &newer) in changes.older.iter().zip(&changes.newer) {
        changed
            .col_mut(older)
            .iter_mut()
            .zip(x.col(newer))
            .for_each(|(old, new)| *old = new - *old);
    }
    changed
}
