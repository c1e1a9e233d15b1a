//! The paper's normalisations of the inputs.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::data::scale::{Normalisation, Scaling};
use crate::error::Result;
use crate::model::recipe::Recipe;
use crate::runtime::Control;

pub struct Normalise;

impl Step for Normalise {
    fn id(&self) -> &'static str {
        "scale"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.method.normalisation != Normalisation::None
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let scaling = Scaling::fit(context.recipe.method.normalisation, &data.x);
        data.x = scaling.apply(&data.x);
        Ok(scaling.into_record())
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(Scaling::from_record(record, recipe.feature_set.columns.len())?))
    }
}

impl Transform for Scaling {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        rows.x = Scaling::apply(self, &rows.x);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        rows.x = Scaling::export(self, rows.x);
        Ok(())
    }
}
