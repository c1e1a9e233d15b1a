//! The components of partial least squares, scaled as by NIPALS: each one's weights have length 1.

use super::{Fit, MOST_COMPONENTS, enough};
use crate::engines::linear::path::{Moments, Path, Rows, validate};
use crate::engines::linear::pls::{Component, components, slopes};
use crate::error::Result;
use crate::math::eigen::Components;
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::centred;
use crate::runtime::Control;

pub struct Regression {
    pub fit: Fit,
    /// A column for each component.
    pub weights: Matrix<'static>,
    /// Of the output on each component's scores.
    pub slopes: Vec<f64>,
}

/// Of the z-scores `z` for the output `y`, which has the variance 1. The number of components is
/// `given`, or else validated.
pub fn fit(z: &Matrix, y: &[f64], given: Option<usize>, control: &Control) -> Result<Regression> {
    // A wide table varies along only as many axes as it has rows.
    let axes = (z.cols() > z.rows()).then(|| Components::of(z, control)).transpose()?;
    let turned =
        axes.as_ref().map(|axes| Matrix::from_view(z.view().dot(&axes.loadings.view()).view()));
    let x = turned.as_ref().unwrap_or(z);
    let path = Path {
        points: MOST_COMPONENTS.min(x.cols()).min(x.rows() / 2),
        fixed: given,
        may_rotate: false,
        same_unit: false,
        slopes: |moments: &Moments, count: usize| Ok(slopes(moments, count)),
    };
    let (moments, errors) = validate(Rows { x, y, weights: None }, &path, control)?;
    let total = dot(&centred(y), &centred(y));
    let shares = errors.iter().map(|error| 1.0 - error / total);
    let validated: Vec<f64> = shares.filter(|_| given.is_none()).collect();
    let found = components(&moments, given.unwrap_or(enough(&validated)));

    let length = |component: &Component| dot(&component.weights, &component.weights).sqrt();
    let matrix_of = |value: &dyn Fn(&Component, usize) -> f64| {
        let values = Matrix::from_fn(x.cols(), found.len(), |j, k| value(&found[k], j));
        match &axes {
            Some(axes) => Matrix::from_view(axes.loadings.view().dot(&values.view()).view()),
            None => values,
        }
    };
    Ok(Regression {
        fit: Fit {
            rotation: matrix_of(&|component, j| component.direction[j] / length(component)),
            loadings: matrix_of(&|component, j| {
                component.covariances[j] * length(component) / component.variance
            }),
            validated,
        },
        weights: matrix_of(&|component, j| component.weights[j] / length(component)),
        slopes: found.iter().map(|component| component.slope * length(component)).collect(),
    })
}
