//! What R can ask for. Each operation has a struct of arguments, calls the core and packs the
//! answer.

mod anomaly;
mod audit;
mod catalogue;
mod cluster;
mod equation;
mod explain;
mod export;
mod folds;
mod latent;
mod model;
mod prepare;
mod search;
mod serve;
mod settings;
mod signals;
mod trust;
mod voting;

use selfx_core::data::record::{Owned, Record};
use selfx_core::data::typed::FromRecord;
use selfx_core::error::{Error, Result};
use selfx_core::runtime::Control;

pub type Operation = fn(&Record, &Control) -> Result<Owned>;

macro_rules! operations {
    ($($module:ident: $($name:ident)*;)*) => {
        pub fn find(name: &str) -> Result<Operation> {
            Ok(match name {
                $($(stringify!($name) => |args, control| $module::$name(FromRecord::from_record(args)?, control),)*)*
                _ => return Err(Error::Input(format!("There is no operation \"{name}\"."))),
            })
        }
    };
}

operations! {
    voting: owa vote learn_owa choquet worth;
    catalogue: catalogue;
    audit: audit ranges well_known rounding filled_rows spellings;
    folds: batches dependence;
    serve: timeline longest_rest rhythms learn_increase increases constants prepare_rows
        steady_features predict_features interval balance serve;
    explain: condense learn_spectrum shapley interactions;
    search: plan_inputs changes weigh_inputs is_skewed find_spectrum trials tasks
        holdout race variance_ratio choose blend_weights assess;
    model: fit predict parts describe shuffle variables;
    trust: natural_bounds profiles fit_support fit_noise chances score_quantiles relative_distances
        joint_chance carry health error_check contest learn_vicinity in_vicinity;
    prepare: anderson_darling correlation outliers normalisations normalise;
    latent: fit_latent project_latent latent_parts;
    equation: grammars discover evaluate;
    cluster: propose_clusters cluster_spreads assign_clusters cluster_map;
    settings: starts generation project nearest probabilities condition_chances improvement
        fit_surrogate surrogate_posterior spread_by_swaps spread_by_exchange;
    export: export;
    signals: align digest read_stamps count_readable period_without_strays rows_out_of_place
        rows_a_day_early clock fuse peaks;
    anomaly: paper_anomalies fit_detector score_stream advance_detector accept_earlier totalizer_rates
        add_mode describe_detector odd_batches fit_batch_detector score_batches;
}
