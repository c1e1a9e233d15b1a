//! The mean over the classes of the share of their rows that is found.

use super::Metric;
use super::accuracy::hits;
use crate::data::dataset::{Prediction, Target};
use crate::math::stats::mean;

pub const METRIC: Metric =
    Metric { always_pooled: true, ..Metric::of_classes("balanced_accuracy", balanced) };

fn balanced(target: &Target, predicted: &Prediction) -> f64 {
    let mut found = vec![0.0; target.classes];
    for (i, hit) in hits(target, predicted).into_iter().enumerate() {
        found[target.values[i] as usize] += hit * target.weight(i);
    }
    let present = found.into_iter().zip(target.class_weights()).filter(|own| own.1 > 0.0);
    mean(&present.map(|(found, all)| found / all).collect::<Vec<_>>())
}
