use selfx_core::data::record::Owned;
use selfx_core::error::Result;
use selfx_core::latent::gaps::{Completed, complete};
use selfx_core::latent::{Latent, pca, pls};
use selfx_core::math::matrix::{Matrix, gather};
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    /// `y` has the output's z-scores, and NaN in the rows that PLS cannot learn from.
    pub struct FitLatent<'a> { x: Matrix<'a>, y: Option<&'a [f64]>, components: Option<usize> }
    pub struct Project<'a> { latent: Latent<'a>, x: Matrix<'a> }
}

pub fn fit_latent(FitLatent { x, y, components }: FitLatent, control: &Control) -> Result<Owned> {
    let Completed { z, scaling, factors } = complete(&x, control)?;
    let fitted = match y {
        None => pca::fit(&z, components, control)?.into_record(),
        Some(y) => {
            let rows: Vec<usize> = (0..y.len()).filter(|&row| !y[row].is_nan()).collect();
            let z = if rows.len() < y.len() { z.select_rows(&rows) } else { z };
            let found = pls::fit(&z, &gather(y, &rows), components, control)?;
            found.fit.into_record().with("weights", found.weights).with("slopes", found.slopes)
        }
    };
    Ok(fitted.with("scaling", scaling.into_record()).with("factors", factors.into_record()))
}

pub fn project_latent(Project { latent, x }: Project, control: &Control) -> Result<Owned> {
    let projection = latent.project(&x, control)?;
    Ok(record!("scores" => projection.scores, "spe" => projection.spe))
}

pub fn latent_parts(Project { latent, x }: Project, _: &Control) -> Result<Owned> {
    let (z, scores, residuals) = latent.parts(&x)?;
    Ok(record!(
        "z" => z,
        "scores" => Matrix::from_view(scores.view()),
        "residuals" => Matrix::from_view(residuals.view()),
    ))
}
