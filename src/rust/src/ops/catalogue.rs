use selfx_core::audit::sampling::LONGEST_BRIDGE;
use selfx_core::data::dataset::TargetKind;
use selfx_core::data::record::Owned;
use selfx_core::error::Result;
use selfx_core::learners::about::{Entry, Hyperparameter};
use selfx_core::learners::{self, Learner};
use selfx_core::loss::{self, Loss};
use selfx_core::metrics::{self, Metric};
use selfx_core::model::feature::{GROUPS, KINDS, Kind, Past, Rule};
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Nothing {}
}

/// The core's lists, for R to read.
pub fn catalogue(_: Nothing, _: &Control) -> Result<Owned> {
    Ok(record!(
        "learners" => learners::ALL.iter().copied().map(learner).collect::<Vec<_>>(),
        "metrics" => metrics::ALL.iter().map(metric).collect::<Vec<_>>(),
        "losses" => loss::ALL.iter().copied().map(loss).collect::<Vec<_>>(),
        "kinds" => KINDS.iter().map(kind).collect::<Vec<_>>(),
        "groups" => GROUPS.map(|group| group.1.to_owned()).to_vec(),
        "longest_bridge" => LONGEST_BRIDGE as f64,
    ))
}

fn learner(learner: &dyn Learner) -> Owned {
    let entry = |e: &Entry| record!("id" => e.id, "label" => e.label, "output" => e.output + 1);
    let hyperparameter = |s: &Hyperparameter| {
        record!(
            "name" => s.name,
            "default" => s.default,
            "min" => s.min,
            "max" => s.max,
        )
    };
    let about = learner.about();
    let row_limit =
        if about.row_limit == usize::MAX { f64::INFINITY } else { about.row_limit as f64 };
    record!(
        "id" => about.id(),
        "switch" => about.family.switch,
        "family" => about.family.label,
        "in_paper" => about.family.in_paper,
        "uses_scale" => about.uses_scale,
        "takes_numbers" => about.takes_numbers,
        "takes_classes" => about.takes_classes,
        "takes_any_loss" => about.takes_any_loss,
        "holds_rows" => about.holds_rows,
        "is_averaged" => about.is_averaged,
        "row_limit" => row_limit,
        "entries" => about.entries.iter().map(entry).collect::<Vec<_>>(),
        "hyperparameters" => about.hyperparameters.iter().map(hyperparameter).collect::<Vec<_>>(),
    )
}

fn loss(loss: &dyn Loss) -> Owned {
    record!(
        "id" => loss.id(),
        "label" => loss.label(),
        "takes_numbers" => loss.suits(TargetKind::Number),
    )
}

fn metric(metric: &Metric) -> Owned {
    record!(
        "name" => metric.name,
        "loss" => metric.loss,
        "higher_is_better" => metric.higher_is_better,
        "is_error" => metric.is_error,
    )
}

fn kind(kind: &Kind) -> Owned {
    record!(
        "id" => kind.id,
        "learned" => kind.learned,
        "steady" => kind.steady,
        "reading" => kind.is_reading(),
        "looks_back" => kind.looks_back(),
        "measured" => kind.is_measured(),
        "path" => matches!(kind.rule, Rule::Path(_)),
        "window" => matches!(kind.rule, Rule::Window(_)),
        "known" => matches!(kind.rule, Rule::Known),
        "timing" => kind.is_timing(),
        "own_past" => matches!(kind.rule, Rule::Known | Rule::Past(_)) && kind.id != "lead",
        "delayed" => matches!(kind.rule, Rule::Delayed),
        "cycles" => match kind.rule {
            Rule::Past(Past::Season { cycles, .. }) => cycles as f64,
            _ => 0.0,
        },
        "calendar" => matches!(kind.rule, Rule::Cycle { .. }),
        "flag" => matches!(kind.rule, Rule::Level),
        "equals" => matches!(kind.rule, Rule::Equals),
        "gap" => matches!(kind.rule, Rule::Missing),
    )
}
