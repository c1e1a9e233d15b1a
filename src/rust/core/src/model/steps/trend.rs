//! A ridge regression, which leaves the learner only what is not linear.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::LinearModel;
use crate::engines::linear::path;
use crate::error::Result;
use crate::math::simd::axpy;
use crate::model::recipe::Recipe;
use crate::runtime::Control;

pub struct Detrend;

impl Step for Detrend {
    fn id(&self) -> &'static str {
        "trend"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.method.detrend
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let rows = path::Rows {
            x: &data.x,
            y: &data.target.values,
            weights: data.target.weights.as_deref(),
        };
        let trend = path::ridge(rows, None, context.control)?;
        data.target.values = trend.residuals(&data.x, &data.target.values).into();
        Ok(trend.into_record())
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(LinearModel::from_record(record, recipe.feature_set.columns.len())?))
    }
}

impl Transform for LinearModel {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        axpy(1.0, &self.predict(&rows.x), &mut rows.start);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        rows.start = rows.start + LinearModel::export(self, rows.x);
        Ok(())
    }
}
