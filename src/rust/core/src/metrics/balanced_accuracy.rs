//! The mean over the classes of the share of their rows that is predicted correctly.

use super::Metric;
use super::accuracy::hits;
use crate::data::dataset::{Prediction, Target};
use crate::math::stats::mean;

pub const METRIC: Metric =
    Metric { always_pooled: true, ..Metric::of_classes("balanced_accuracy", balanced) };

fn balanced(target: &Target, predicted: &Prediction) -> f64 {
    let mut correct = vec![0.0; target.kind.width()];
    for (i, hit) in hits(target, predicted).into_iter().enumerate() {
        correct[target.values[i] as usize] += hit * target.weight(i);
    }
    let present = correct.into_iter().zip(target.class_weights()).filter(|(_, all)| *all > 0.0);
    mean(&present.map(|(correct, all)| correct / all).collect::<Vec<_>>())
}
