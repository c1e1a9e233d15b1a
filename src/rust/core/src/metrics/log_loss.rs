//! The mean log loss.

use super::Metric;
use crate::loss::Loss;
use crate::loss::log_loss::LogLoss;

pub const METRIC: Metric = Metric {
    is_error: true,
    higher_is_better: false,
    ..Metric::of_classes("log_loss", |target, predicted| LogLoss.error(target, predicted))
};
