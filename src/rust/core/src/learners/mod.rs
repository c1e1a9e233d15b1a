//! The learners. Each is one file and one line of [`ALL`].

pub mod anfis;
pub mod backprop;
pub mod denfis;
pub mod elastic_net;
pub mod equation;
pub mod evolved;
pub mod extra_trees;
pub mod forest;
pub mod gbm;
pub mod gp;
pub mod last_value;
pub mod linear;
pub mod linear_trees;
pub mod mean;
pub mod mlp;
pub mod nets;
pub mod nnet;
pub mod pls;
pub mod ridge;
pub mod svr;
pub mod wang_mendel;

use crate::error::{Error, Result};
use crate::matrix::Matrix;
use crate::record::{Owned, Record};
use crate::runtime::Control;
use crate::seed::Seed;

/// Simplest first: this order breaks ties.
pub const ALL: &[&dyn Learner] = &[
    &mean::Mean,
    &last_value::LastValue,
    &linear::Linear,
    &ridge::Ridge,
    &pls::Pls,
    &elastic_net::ElasticNet,
    &equation::Equation,
    &svr::DEFAULT,
    &svr::TUNED,
    &forest::Forest,
    &wang_mendel::WangMendel,
    &denfis::Denfis,
    &anfis::Anfis,
    &backprop::Backprop,
    &mlp::Mlp,
    &nnet::DEFAULT,
    &nnet::TUNED,
    &gp::SMOOTH,
    &gp::MATERN,
    &gp::ON_COMPONENTS,
    &extra_trees::ExtraTrees,
    &linear_trees::LinearTrees,
    &gbm::SHALLOW,
    &gbm::DEEP,
    &gbm::RANDOM,
    &nets::Nets,
    &evolved::Evolved,
];

pub trait Learner: Sync {
    fn about(&self) -> About;

    /// A text field `note` in the result is shown on the leaderboard.
    fn fit(&self, job: &Job) -> Result<Owned>;

    fn predict(&self, record: &Record, x: &Matrix, control: &Control) -> Result<Vec<f64>>;

    /// Every output of a fit that serves several leaderboard entries.
    fn outputs(&self, record: &Record, x: &Matrix, control: &Control) -> Result<Vec<Vec<f64>>> {
        Ok(vec![self.predict(record, x, control)?])
    }
}

pub fn find(id: &str) -> Result<&'static dyn Learner> {
    let found = ALL.iter().find(|learner| learner.about().id() == id);
    found.copied().ok_or_else(|| Error::Damaged("learner".into()))
}

/// A group of learners that one entry of `runOPC` switches on.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    pub switch: &'static str,
    pub label: &'static str,
    pub in_paper: bool,
}

impl Family {
    const fn added(switch: &'static str, label: &'static str) -> Family {
        Family { switch, label, in_paper: false }
    }

    const fn paper(switch: &'static str, label: &'static str) -> Family {
        Family { switch, label, in_paper: true }
    }
}

const NETWORKS: Family = Family::paper("runNN", "Neural Networks");
const BASELINE: Family = Family::added("baseline", "Baseline");
const SHRINKAGE: Family = Family::added("runPLS", "Regularised Linear Models");
const TREES: Family = Family::added("runTrees", "Randomised Trees");
const FUZZY: Family = Family::paper("runFRBS", "Fuzzy Rule-Based Systems");

/// A name on the leaderboard, and which of the learner's outputs it stands for.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub id: &'static str,
    pub label: &'static str,
    pub output: usize,
}

/// An option with its default and its range. A default of NaN means "chosen from the data".
#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub name: &'static str,
    pub default: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Debug, Clone)]
pub struct About {
    pub family: Family,
    pub entries: Vec<Entry>,
    pub settings: Vec<Setting>,
    /// Whether normalising the inputs can change the answer. If not, it is fitted once.
    pub uses_scale: bool,
    /// A longer table is sampled down to this many training rows.
    pub row_limit: usize,
    /// The rough time of a fit, relative to the others. Long tasks start first.
    pub cost: u32,
}

impl About {
    fn new(family: Family, id: &'static str, label: &'static str) -> About {
        let entries = vec![Entry { id, label, output: 0 }];
        let row_limit = usize::MAX;
        About { family, entries, settings: Vec::new(), uses_scale: false, row_limit, cost: 1 }
    }

    fn entry(mut self, id: &'static str, label: &'static str, output: usize) -> About {
        self.entries.push(Entry { id, label, output });
        self
    }

    fn setting(mut self, name: &'static str, default: f64, min: f64, max: f64) -> About {
        self.settings.push(Setting { name, default, min, max });
        self
    }

    fn using_scale(self) -> About {
        About { uses_scale: true, ..self }
    }

    fn work(self, cost: u32, row_limit: usize) -> About {
        About { cost, row_limit, ..self }
    }

    /// A learner goes by the id of its first entry.
    pub fn id(&self) -> &'static str {
        self.entries[0].id
    }

    /// The defaults, overlaid with the `given` options.
    pub fn options(&self, given: &Record) -> Result<Options> {
        let value = |setting: &Setting| match given.get(setting.name) {
            Some(_) => Ok((setting.name, given.real(setting.name)?)),
            None => Ok((setting.name, setting.default)),
        };
        self.settings.iter().map(value).collect::<Result<_>>().map(Options)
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

/// All that one fit needs. `x` and `y` are finite, with at least two rows.
pub struct Job<'a> {
    pub x: &'a Matrix<'a>,
    pub y: &'a [f64],
    pub options: Options,
    pub seed: Seed,
    /// Whether neighbouring rows depend on each other, so that a hold-out must be whole stretches.
    pub rows_depend: bool,
    pub control: &'a Control,
}

impl Job<'_> {
    /// How many inputs a tree tries at a node, from the option `share`. A wide table gets fewer.
    fn share_of_inputs(&self) -> usize {
        let inputs = self.x.cols() as f64;
        (self.options.real("share") * inputs.min(5.0 * inputs.sqrt())).ceil().max(1.0) as usize
    }
}
