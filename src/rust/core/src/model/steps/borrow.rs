//! A target that is seldom measured starts from the model of one that is measured often: a line or
//! a parabola in that model's prediction.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::engines::linear::model::{LinearModel, forward_selection};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::math::stats::{all, mean};
use crate::math::usable::filled;
use crate::model::recipe::Recipe;
use crate::record;
use crate::runtime::Control;

pub struct Borrow;

struct Parabola {
    centre: f64,
    slopes: Vec<f64>,
}

impl Step for Borrow {
    fn id(&self) -> &'static str {
        "borrow"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.method.base_model.is_some()
    }

    /// Inputs that clearly act besides are fitted with it, or they would blur its slope.
    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let (base_predictions, n) = (context.base_predictions, data.rows());
        let (centre, inputs) = (mean(base_predictions), filled(&data.x));
        let offered = Matrix::from_fn(n, inputs.cols() + 2, |i, j| {
            if j < 2 {
                (base_predictions[i] - centre).powi(j as i32 + 1)
            } else {
                inputs.at(i, j - 2)
            }
        });
        let mut chosen = forward_selection(&offered, &data.target.values, n / 6);
        chosen.retain(|&j| j > 0);
        chosen.insert(0, 0);
        let model = LinearModel::weighted(
            &offered.select(&all(n), &chosen),
            &data.target.values,
            data.target.weights.as_deref(),
            context.control,
        )?;
        let slopes = [0, 1]
            .map(|power| chosen.iter().position(|&j| j == power).map_or(0.0, |k| model.slopes[k]));
        (0..2).for_each(|j| axpy(-slopes[j], offered.col(j), data.target.values.to_mut()));
        Ok(record!("centre" => centre, "slopes" => slopes.to_vec()))
    }

    fn load<'a>(&self, record: &'a Record, _: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(Parabola {
            centre: record.real("centre")?,
            slopes: record.finite("slopes", 2)?.to_vec(),
        }))
    }
}

impl Transform for Parabola {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        for (start, away) in
            rows.start.iter_mut().zip(rows.base_predictions.iter().map(|base| base - self.centre))
        {
            *start += away * (self.slopes[0] + away * self.slopes[1]);
        }
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let away = rows.base_predictions - self.centre;
        rows.start = rows.start + away * (away * self.slopes[1] + self.slopes[0]);
        Ok(())
    }
}
