//! What R can ask for. Each operation unpacks its arguments, calls the core and packs the answer.

mod anomaly;
mod cluster;
mod design;
mod equation;
mod features;
mod folds;
mod modeling;
mod prepare;
mod screen;
mod voting;

use selfx_core::error::{Error, Result};
use selfx_core::record::{Owned, Record};
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;

pub type Operation = fn(&Record, &Control) -> Result<Owned>;

pub fn find(name: &str) -> Result<Operation> {
    Ok(match name {
        "owa" => voting::owa,
        "vote" => voting::vote,
        "learners" => modeling::learners,
        "faults" => screen::faults,
        "new_faults" => screen::new_faults,
        "lab_samples" => screen::lab_samples,
        "shutdown" => screen::shutdown,
        "shutdown_rows" => screen::shutdown_rows,
        "spellings" => screen::spellings,
        "neighbours" => folds::neighbours,
        "batches" => folds::batches,
        "run_tasks" => modeling::run_tasks,
        "score" => modeling::score,
        "derive" => design::derive,
        "dead_times" => design::dead_times,
        "usual" => design::usual,
        "shuffle" => modeling::shuffle,
        "cleaned" => modeling::cleaned,
        "blend" => modeling::blend,
        "fit" => modeling::fit,
        "predict" => modeling::predict,
        "anderson_darling" => prepare::anderson_darling,
        "correlation" => prepare::correlation,
        "outliers" => prepare::outliers,
        "normalisations" => prepare::normalisations,
        "normalise" => prepare::normalise,
        "grammars" => equation::grammars,
        "discover" => equation::discover,
        "evaluate" => equation::evaluate,
        "pca" => features::pca,
        "horn" => features::horn,
        "relief" => features::relief,
        "cutoffs" => features::cutoffs,
        "propose_clusters" => cluster::propose,
        "cluster_spreads" => cluster::spreads,
        "assign_clusters" => cluster::assign,
        "paper_anomalies" => anomaly::paper,
        "fit_detector" => anomaly::fit,
        "advance_detector" => anomaly::advance,
        _ => return Err(Error::Input(format!("There is no operation \"{name}\"."))),
    })
}

fn seed(args: &Record) -> Result<Seed> {
    Ok(Seed(args.count("seed")? as u64))
}

/// The `columns` of each of the `groups`.
fn column_groups(args: &Record, cols: usize) -> Result<Vec<Vec<usize>>> {
    args.records("groups")?.into_iter().map(|group| group.indices("columns", cols)).collect()
}
