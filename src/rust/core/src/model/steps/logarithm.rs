//! The logarithm of a skewed target. Undoing it gives a median, which the member's `gain` makes a
//! mean.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::data::typed::FromRecord;
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::stats::{quantile, range};
use crate::model::recipe::Recipe;
use crate::runtime::Control;
use crate::{record, typed};

pub struct Logarithm;

typed! {
    /// The logarithm is of the target plus `shift`. Beyond `top`, the largest in training, it is
    /// undone along a straight line, since an exponential would magnify any error there.
    struct Scale { shift: f64, top: f64 }
}

impl Step for Logarithm {
    fn id(&self) -> &'static str {
        "logarithm"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.feature_set.logged == Some(true)
    }

    fn fit(&self, data: &mut Dataset, _: &Context) -> Result<Owned> {
        let values = data.target.values.to_mut();
        let (low, high) = range(values);
        let mut above: Vec<f64> =
            values.iter().map(|value| value - low).filter(|&value| value > 0.0).collect();
        let shift = if low > 0.0 { 0.0 } else { quantile(&mut above, 0.1).max(1e-100) - low };
        values.iter_mut().for_each(|value| *value = libm::log(*value + shift));
        Ok(record!("shift" => shift, "top" => libm::log(high + shift)))
    }

    fn load<'a>(&self, record: &'a Record, _: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(Scale::from_record(record)?))
    }
}

impl Transform for Scale {
    fn apply(&self, _: &mut Rows, _: &Control) -> Result<()> {
        Ok(())
    }

    fn undo(&self, values: &mut [f64]) {
        let undone =
            |value: f64| libm::exp(value.min(self.top)) * (1.0 + (value - self.top).max(0.0));
        values.iter_mut().for_each(|value| *value = undone(*value) - self.shift);
    }

    fn export(&self, _: &mut Symbols) -> Result<()> {
        Ok(())
    }

    fn export_undo<'g>(&self, values: Tensor<'g>) -> Tensor<'g> {
        values.min(self.top).exp() * ((values - self.top).max(0.0) + 1.0) - self.shift
    }
}
