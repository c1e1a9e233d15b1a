//! What a spectroscopist does first. The standard normal variate removes scatter (Barnes, Dhanoa
//! and Lister, "Standard Normal Variate Transformation and De-trending of Near-Infrared Diffuse
//! Reflectance Spectra"), and a sliding parabola smooths or differentiates (Savitzky and Golay,
//! "Smoothing and Differentiation of Data by Simplified Least Squares Procedures").

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{axpy, dot};
use crate::math::stats::{centred, sd};
use crate::model::recipe::{Recipe, Spectrum};
use crate::runtime::Control;

/// Keeps a flat spectrum from dividing by 0.
const TINY: f64 = 1e-100;

pub struct Filter;

impl Step for Filter {
    fn id(&self) -> &'static str {
        "spectrum"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.feature_set.spectrum.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        context.recipe.feature_set.spectrum.iter().for_each(|spectrum| spectrum.treat(&mut data.x));
        Ok(Owned::default())
    }

    fn load<'a>(&self, _: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(recipe.feature_set.spectrum.clone().expect("a feature set of a spectrum")))
    }
}

impl Transform for Spectrum {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        self.treat(&mut rows.x);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let mut points = rows.x.columns(&self.places);
        if self.scatter {
            let away = points - points.by_row("ReduceMean");
            points = away
                / (away.by_row("ReduceSumSquare") / (points.width - 1) as f64).sqrt().max(TINY);
        }
        let part = |(j, weight): (usize, f64)| {
            points.columns(&(0..points.width).map(|k| self.window_start(k) + j).collect::<Vec<_>>())
                * weight
        };
        let treated =
            self.window().into_iter().enumerate().map(part).reduce(|sum, term| sum + term);
        rows.x = rows.x.with_columns(&self.places, treated.expect("a window"));
        Ok(())
    }
}

impl Spectrum {
    /// The weights of the points in a window, from its orthogonal polynomials.
    fn window(&self) -> Vec<f64> {
        let line: Vec<f64> =
            (0..=2 * self.half_width).map(|k| k as f64 - self.half_width as f64).collect();
        let bow = centred(&line.iter().map(|offset| offset * offset).collect::<Vec<_>>());
        let (slope, bend) = (dot(&line, &line), dot(&bow, &bow));
        let weight = |k: usize| match self.derivative {
            0 => 1.0 / line.len() as f64 + bow[self.half_width] * bow[k] / bend,
            1 => line[k] / slope,
            _ => 2.0 * bow[k] / bend,
        };
        if self.half_width == 0 { vec![1.0] } else { (0..line.len()).map(weight).collect() }
    }

    /// The first point of the window for the point `k`. Those at the ends share the last whole one.
    fn window_start(&self, k: usize) -> usize {
        k.saturating_sub(self.half_width).min(self.places.len() - 2 * self.half_width - 1)
    }

    fn treat(&self, x: &mut Matrix) {
        let corrected = |i: usize| {
            let row = gather(&x.row(i), &self.places);
            let spread = sd(&row).max(TINY);
            if self.scatter {
                centred(&row).iter().map(|value| value / spread).collect()
            } else {
                row
            }
        };
        let points = Matrix::from_columns(
            self.places.len(),
            &(0..x.rows()).map(corrected).collect::<Vec<_>>(),
        )
        .transposed();
        let window = self.window();
        for (k, &place) in self.places.iter().enumerate() {
            x.col_mut(place).fill(0.0);
            (self.window_start(k)..)
                .zip(&window)
                .for_each(|(j, &weight)| axpy(weight, points.col(j), x.col_mut(place)));
        }
    }
}
