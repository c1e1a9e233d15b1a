//! [`crate::trust`] as ONNX: where a row lies, and the scale of its error.

use crate::engines::tree::{self, Tree};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::trust::noise::{FLOORS, Noise, TREES};
use crate::trust::support::Support;

pub struct Place<'g> {
    pub is_outside: Tensor<'g>,
    remoteness: Tensor<'g>,
    /// For each feature, how far it lies beyond its range.
    excess: Tensor<'g>,
}

pub fn place<'g>(support: &Support, x: Tensor<'g>) -> Place<'g> {
    let [lo, hi, least, most] = [0, 1, 2, 3].map(|k| support.ranges.row(k));
    let excess = (-x + lo).max(x - hi);
    let excess = excess.exceeds(0.0).pick(excess, 0.0);
    let is_outside = (x.below(least) | x.exceeds(most)).any();
    let Some(cloud) = &support.cloud else {
        return Place { is_outside, remoteness: x.filled(1.0), excess };
    };
    let z = (x.columns(&cloud.columns) - cloud.scales.row(0)) * cloud.scales.row(1);
    let scores = if cloud.loadings.cols() > 0 { z.dot(&cloud.loadings) } else { z.columns(&[]) };
    let rest = (z.by_row("ReduceSumSquare") - scores.by_row("ReduceSumSquare")).max(0.0).sqrt();
    let nearest =
        |point: Tensor<'g>| point.squared_distances(&cloud.prototypes).by_row("ReduceMin").sqrt();
    let point = Tensor::join(&[scores, rest]) / &cloud.spreads[..];
    // A row with a gap has no combination to judge.
    let distance =
        (!z.is_usable()).any().pick(0.0, point.in_chunks(cloud.prototypes.data().len(), nearest));
    let remoteness = (distance * 2.0 / (cloud.usual + cloud.limit)).max(1.0);
    Place { is_outside: is_outside | distance.exceeds(cloud.limit), remoteness, excess }
}

/// `known` has the features, the prediction and any age. `lost` flags the features that are missing.
pub fn scale<'g>(
    noise: &Noise,
    known: Tensor<'g>,
    disagreement: Tensor<'g>,
    lost: Tensor<'g>,
    place: &Place<'g>,
) -> Result<Tensor<'g>> {
    let local = match noise.trees {
        Some(trees) => {
            tree::export::sum(&Tree::all(trees)?, known.or(&noise.fillers[..])) / TREES as f64
        }
        None => known.filled(0.0),
    };
    let signs = [local, disagreement / noise.mean_disagreement];
    let shaped = (0..2).filter(|&k| noise.powers[k] > 0.0);
    let within = shaped.fold(place.remoteness * noise.level, |own, k| {
        own * (signs[k] + FLOORS[k]).with("Pow", noise.powers[k])
    });
    let (outage, count) = (&noise.outage, noise.outage.products.rows());
    let beyond = (place.excess * &outage.slopes[..]).by_row("ReduceMax");
    let blocks = lost
        .number()
        .dot(&Matrix::from_fn(lost.width, count, |j, b| f64::from(outage.block[j] == b)))
        .min(1.0);
    let alone = (blocks * (0..count).map(|b| outage.products.at(b, b)).collect::<Vec<_>>())
        .by_row("ReduceMax");
    let gaps = (blocks.dot(&outage.products) * blocks).sum().max(alone);
    Ok((within.square() + beyond.square() + gaps).sqrt())
}
