//! Holds new values near the range of training. With far more columns than rows, some column has
//! hardly varied so far, and one glitch in it would throw a linear model anywhere.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::math::stats::range;
use crate::model::recipe::Recipe;
use crate::record;
use crate::runtime::Control;

pub struct Clamp;

struct Limits<'a> {
    lower: &'a [f64],
    upper: &'a [f64],
}

impl Step for Clamp {
    fn id(&self) -> &'static str {
        "clamp"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.feature_set.margin.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let margin = context.recipe.feature_set.margin.unwrap_or(0.0);
        let widened =
            |(low, high): (f64, f64)| (low - margin * (high - low), high + margin * (high - low));
        let (lower, upper): (Vec<f64>, Vec<f64>) = data.x.columns().map(range).map(widened).unzip();
        Ok(record!("lower" => lower, "upper" => upper))
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        let cols = recipe.feature_set.columns.len();
        Ok(Box::new(Limits {
            lower: record.finite("lower", cols)?,
            upper: record.finite("upper", cols)?,
        }))
    }
}

impl Transform for Limits<'_> {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        for (j, (&lower, &upper)) in self.lower.iter().zip(self.upper).enumerate() {
            rows.x.col_mut(j).iter_mut().for_each(|value| *value = value.max(lower).min(upper));
        }
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        rows.x = rows.x.max(self.lower).min(self.upper);
        Ok(())
    }
}
