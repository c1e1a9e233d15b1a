//! What a learner says about itself.

use crate::data::record::Record;
use crate::error::Result;

/// A group of learners that one entry of `runOPC` switches on.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    pub switch: &'static str,
    pub label: &'static str,
    pub in_paper: bool,
}

impl Family {
    pub const fn added(switch: &'static str, label: &'static str) -> Family {
        Family { switch, label, in_paper: false }
    }

    pub const fn paper(switch: &'static str, label: &'static str) -> Family {
        Family { switch, label, in_paper: true }
    }
}

pub const NETWORKS: Family = Family::paper("runNN", "Neural Networks");
pub const BASELINE: Family = Family::added("baseline", "Baseline");
pub const SHRINKAGE: Family = Family::added("runPLS", "Regularised Linear Models");
pub const TREES: Family = Family::added("runTrees", "Randomised Trees");
pub const AVERAGED: Family = Family::added("runNets", "Averaged Networks");
pub const CLASSIFIERS: Family = Family::added("classes", "Classifiers");
pub const FUZZY: Family = Family::paper("runFRBS", "Fuzzy Rule-Based Systems");

/// A name on the leaderboard, and which of the learner's outputs it stands for.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub id: &'static str,
    pub label: &'static str,
    pub output: usize,
}

/// An option with its default and its range. A default of NaN means "chosen from the data".
#[derive(Debug, Clone, Copy)]
pub struct Hyperparameter {
    pub name: &'static str,
    pub default: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Debug, Clone)]
pub struct About {
    pub family: Family,
    pub entries: Vec<Entry>,
    pub hyperparameters: Vec<Hyperparameter>,
    /// Whether normalising the inputs can change the answer. If not, it is fitted once.
    pub uses_scale: bool,
    pub takes_numbers: bool,
    pub takes_classes: bool,
    /// Whether it minimises whatever loss its job has. If not, it only knows the standard one.
    pub takes_any_loss: bool,
    /// Whether it takes weights. If not, it gets each row as often as its weight asks.
    pub weighs: bool,
    /// Whether it can take the numbers of labels as labels.
    pub splits_labels: bool,
    /// Whether a fit stores training rows, or points from which they can be read back.
    pub holds_rows: bool,
    /// Whether its fits differ so much by chance that the average of several is clearly better.
    pub is_averaged: bool,
    /// A longer table is sampled down to this many training rows.
    pub row_limit: usize,
    /// The rough time of a fit, relative to the others. Long tasks start first.
    pub cost: u32,
}

impl About {
    pub fn new(family: Family, id: &'static str, label: &'static str) -> About {
        let entries = vec![Entry { id, label, output: 0 }];
        let row_limit = usize::MAX;
        About {
            family,
            entries,
            hyperparameters: Vec::new(),
            uses_scale: false,
            takes_numbers: true,
            takes_classes: false,
            takes_any_loss: false,
            weighs: false,
            splits_labels: false,
            holds_rows: false,
            is_averaged: false,
            row_limit,
            cost: 1,
        }
    }

    pub fn entry(mut self, id: &'static str, label: &'static str, output: usize) -> About {
        self.entries.push(Entry { id, label, output });
        self
    }

    pub fn hyperparameter(mut self, name: &'static str, default: f64, min: f64, max: f64) -> About {
        self.hyperparameters.push(Hyperparameter { name, default, min, max });
        self
    }

    pub fn using_scale(self) -> About {
        About { uses_scale: true, ..self }
    }

    pub fn weighing(self) -> About {
        About { weighs: true, ..self }
    }

    pub fn any_loss(self) -> About {
        About { takes_any_loss: true, ..self }
    }

    pub fn holding_rows(self) -> About {
        About { holds_rows: true, ..self }
    }

    pub fn averaged(self) -> About {
        About { is_averaged: true, ..self }
    }

    pub fn also_classes(self) -> About {
        About { takes_classes: true, ..self.weighing() }
    }

    pub fn only_classes(self) -> About {
        About { takes_numbers: false, ..self.also_classes() }
    }

    pub fn work(self, cost: u32, row_limit: usize) -> About {
        About { cost, row_limit, ..self }
    }

    /// A learner goes by the id of its first entry.
    pub fn id(&self) -> &'static str {
        self.entries[0].id
    }

    /// The defaults, overlaid with the `given` options.
    pub fn options(&self, given: &Record) -> Result<Options> {
        let value = |hyperparameter: &Hyperparameter| match given.get(hyperparameter.name) {
            Some(_) => Ok((hyperparameter.name, given.real(hyperparameter.name)?)),
            None => Ok((hyperparameter.name, hyperparameter.default)),
        };
        self.hyperparameters.iter().map(value).collect::<Result<_>>().map(Options)
    }
}

#[derive(Debug, Clone)]
pub struct Options(Vec<(&'static str, f64)>);

impl Options {
    pub fn real(&self, name: &str) -> f64 {
        self.0.iter().find(|(key, _)| *key == name).expect("a declared option").1
    }

    pub fn count(&self, name: &str) -> usize {
        self.real(name) as usize
    }

    /// `None` if the learner is to choose the value.
    pub fn given(&self, name: &str) -> Option<f64> {
        Some(self.real(name)).filter(|value| !value.is_nan())
    }
}
