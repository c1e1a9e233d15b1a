//! The area under the ROC curve of each class against the rest, averaged over the classes.

use super::Metric;
use crate::data::dataset::{Prediction, Target};
use crate::math::stats::{mean, order};

pub const METRIC: Metric = Metric { always_pooled: true, ..Metric::of_classes("AUC", auc) };

fn auc(target: &Target, predicted: &Prediction) -> f64 {
    let area = |(class, scores): (usize, &[f64])| {
        let (mut own, mut others, mut pairs) = (0.0, 0.0, 0.0);
        for tied in order(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
            let weight = |is_own: bool| {
                tied.iter()
                    .filter(|&&i| (target.values[i] == class as f64) == is_own)
                    .map(|&i| target.weight(i))
                    .sum::<f64>()
            };
            pairs += weight(true) * (others + weight(false) / 2.0);
            (own, others) = (own + weight(true), others + weight(false));
        }
        Some(pairs / (own * others)).filter(|area| area.is_finite())
    };
    mean(&predicted.columns().enumerate().filter_map(area).collect::<Vec<_>>())
}
