//! Measures of accuracy. Each is one file and one line of [`ALL`].

pub mod accuracy;
pub mod auc;
pub mod balanced_accuracy;
pub mod brier;
pub mod log_loss;
pub mod mae;
pub mod mape;
pub mod mse;
pub mod r2;
pub mod rmse;
pub mod rse;
pub mod scores;

use crate::data::dataset::{Prediction, Target};

/// For numbers, those of the paper's Table 2 in its order.
pub const ALL: &[Metric] = &[
    mse::METRIC,
    rse::METRIC,
    rmse::METRIC,
    mape::METRIC,
    mae::METRIC,
    r2::METRIC,
    log_loss::METRIC,
    brier::METRIC,
    accuracy::METRIC,
    balanced_accuracy::METRIC,
    auc::METRIC,
];

pub struct Metric {
    pub name: &'static str,
    pub higher_is_better: bool,
    /// The id of the loss whose predictions it judges.
    pub loss: &'static str,
    /// Whether it is that loss's own error.
    pub is_error: bool,
    /// Whether it has a meaning only on all held-out rows together, and not as a mean over folds.
    pub always_pooled: bool,
    /// Whether it has a meaning for this target at all.
    pub suits: fn(&Target) -> bool,
    pub value: fn(&Target, &Prediction) -> f64,
}

impl Metric {
    /// A metric of classes on which higher is better.
    const fn of_classes(name: &'static str, value: fn(&Target, &Prediction) -> f64) -> Metric {
        Metric { loss: "log_loss", higher_is_better: true, ..Metric::of_numbers(name, value) }
    }

    /// A metric of a numeric target on which lower is better.
    const fn of_numbers(name: &'static str, value: fn(&Target, &Prediction) -> f64) -> Metric {
        Metric {
            name,
            higher_is_better: false,
            loss: "squared_error",
            is_error: false,
            always_pooled: false,
            suits: |_| true,
            value,
        }
    }
}
