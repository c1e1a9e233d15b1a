//! Partial least squares. With k components it is least squares within the first k conjugate
//! directions, which start from `Xᵀy`.

use super::path::{Moments, orthogonalise};
use crate::math::simd::{axpy, dot};

pub struct Component {
    /// The covariances of the inputs with what the earlier components left of the target.
    pub weights: Vec<f64>,
    /// A row times this gives its score, which is uncorrelated with the earlier ones.
    pub direction: Vec<f64>,
    /// The covariances of the inputs with that score, its variance, and the target's slope on it.
    pub covariances: Vec<f64>,
    pub variance: f64,
    pub slope: f64,
}

/// The first `count` components, or fewer if nothing is left to explain.
pub fn components(moments: &Moments, count: usize) -> Vec<Component> {
    let (mut residual, mut found) = (moments.xy.clone(), Vec::new());
    let (mut basis, mut images) = (Vec::new(), Vec::new());
    while found.len() < count {
        let (weights, mut direction) = (residual.clone(), residual.clone());
        orthogonalise(&mut direction, &basis, &images);
        let covariances = moments.times(&direction);
        let (variance, length) = (dot(&direction, &covariances), dot(&direction, &direction));
        if !(variance > 1e-12 * length && length > 1e-24) {
            break;
        }
        let slope = dot(&direction, &residual) / variance;
        axpy(-slope, &covariances, &mut residual);
        basis.push(direction.clone());
        images.push(covariances.clone());
        found.push(Component { weights, direction, covariances, variance, slope });
    }
    found
}

/// The inputs' slopes with one component, with two, and so on up to `count`.
pub fn slopes(moments: &Moments, count: usize) -> Vec<Vec<f64>> {
    let (components, mut slopes) = (components(moments, count), vec![0.0; moments.xy.len()]);
    let with_component = |k: usize| {
        if let Some(component) = components.get(k) {
            axpy(component.slope, &component.direction, &mut slopes);
        }
        slopes.clone()
    };
    (0..count).map(with_component).collect()
}
