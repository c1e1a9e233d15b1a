//! The learners. Each is one file and one line of [`ALL`].

pub mod about;
pub mod anfis;
pub mod backprop;
pub mod denfis;
pub mod elastic_net;
pub mod equation;
pub mod evolved;
pub mod extra_trees;
pub mod fitted;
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

use crate::data::record::{Owned, Record};
use crate::error::{Error, Result};
use crate::fields;
use crate::math::matrix::Matrix;
use crate::runtime::Control;
use crate::seed::Seed;
use about::{About, Options};
use fitted::Loaded;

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

    /// Checks what `fit` returned for a table of so many `inputs`.
    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>>;
}

fields! {
    &'static dyn Learner, |record, name| {
        let id = record.text(name)?;
        let found = ALL.iter().find(|learner| learner.about().id() == id);
        found.copied().ok_or(Error::Damaged(name.into()))
    };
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
