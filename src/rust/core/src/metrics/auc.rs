//! The area under the ROC curve of each class against the rest, averaged over the classes.

use super::Metric;
use crate::data::dataset::{Prediction, Target};
use crate::math::stats::{mean, order};

pub const METRIC: Metric = Metric { always_pooled: true, ..Metric::of_classes("AUC", auc) };

fn auc(target: &Target, predicted: &Prediction) -> f64 {
    let area = |(class, scores): (usize, &[f64])| {
        let (mut positives, mut negatives, mut pairs) = (0.0, 0.0, 0.0);
        for tied in order(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
            let weight = |is_positive: bool| {
                tied.iter()
                    .filter(|&&i| (target.values[i] == class as f64) == is_positive)
                    .map(|&i| target.weight(i))
                    .sum::<f64>()
            };
            pairs += weight(true) * (negatives + weight(false) / 2.0);
            (positives, negatives) = (positives + weight(true), negatives + weight(false));
        }
        Some(pairs / (positives * negatives)).filter(|area| area.is_finite())
    };
    mean(&predicted.columns().enumerate().filter_map(area).collect::<Vec<_>>())
}
