//! A few missing points of a spectrum lie on the line between their neighbours. A median would
//! ignore the scatter of the row, which is far larger than what the points tell.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::model::recipe::Recipe;
use crate::runtime::Control;

/// How far the neighbours on the left and on the right may be, the nearest first.
const SPANS: [[usize; 2]; 6] = [[1, 1], [1, 2], [2, 1], [1, 3], [2, 2], [3, 1]];

pub struct Interpolate;

struct Points<'a>(&'a [usize]);

impl Step for Interpolate {
    fn id(&self) -> &'static str {
        "interpolate"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.feature_set.spectrum.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        context
            .recipe
            .feature_set
            .spectrum
            .iter()
            .for_each(|spectrum| Points(&spectrum.places).interpolate(&mut data.x));
        Ok(Owned::default())
    }

    fn load<'a>(&self, _: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(Points(
            &recipe.feature_set.spectrum.as_ref().expect("a feature set of a spectrum").places,
        )))
    }
}

impl Points<'_> {
    /// The columns of the neighbours of the point `k`, and the share of the right one.
    fn neighbours(&self, k: usize, [left, right]: [usize; 2]) -> (usize, usize, f64) {
        let share = left as f64 / (left + right) as f64;
        (self.0[k.saturating_sub(left)], self.0[(k + right).min(self.0.len() - 1)], share)
    }

    fn interpolate(&self, x: &mut Matrix) {
        let between = |i: usize, k: usize| {
            let lines = SPANS.into_iter().map(|span| self.neighbours(k, span));
            let mut values =
                lines.map(|(a, b, share)| x.at(i, a) * (1.0 - share) + x.at(i, b) * share);
            Some((i, self.0[k], values.find(|&value| is_usable(value))?))
        };
        let cells = (0..self.0.len()).flat_map(|k| (0..x.rows()).map(move |i| (i, k)));
        let gaps = cells.filter(|&(i, k)| !is_usable(x.at(i, self.0[k])));
        for (i, j, value) in gaps.filter_map(|(i, k)| between(i, k)).collect::<Vec<_>>() {
            x.col_mut(j)[i] = value;
        }
    }
}

impl Transform for Points<'_> {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        self.interpolate(&mut rows.x);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let between = |span: [usize; 2]| {
            let (left, right): (Vec<usize>, Vec<usize>) = (0..self.0.len())
                .map(|k| self.neighbours(k, span))
                .map(|(left, right, _)| (left, right))
                .unzip();
            let share = self.neighbours(0, span).2;
            rows.x.columns(&left) * (1.0 - share) + rows.x.columns(&right) * share
        };
        let points =
            SPANS.into_iter().fold(rows.x.columns(self.0), |points, span| points.or(between(span)));
        rows.x = rows.x.with_columns(self.0, points);
        Ok(())
    }
}
