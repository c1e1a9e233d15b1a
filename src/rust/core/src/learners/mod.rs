//! The learners. Each is one file and one line of [`ALL`].

pub mod about;
pub mod anfis;
pub mod backprop;
pub mod class_forest;
pub mod denfis;
pub mod dense;
pub mod discriminant;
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
pub mod logistic;
pub mod mean;
pub mod mlp;
pub mod neighbours;
pub mod nets;
pub mod nnet;
pub mod pls;
pub mod ridge;
pub mod svr;
pub mod wang_mendel;

use crate::data::dataset::Target;
use crate::data::record::{Owned, Record};
use crate::data::scale::{Normalisation, Scaled};
use crate::engines::linear::path::Rows;
use crate::error::{Error, Result};
use crate::fields;
use crate::math::draw::by_weight;
use crate::math::matrix::Matrix;
use crate::math::stats::all;
use crate::runtime::Control;
use crate::seed::{Rng, Seed};
use about::{About, Options};
use fitted::Loaded;
use rand::seq::SliceRandom;

/// Simplest first: this order breaks ties.
pub const ALL: &[&dyn Learner] = &[
    &mean::Mean,
    &last_value::LastValue,
    &linear::Linear,
    &ridge::Ridge,
    &pls::Pls,
    &elastic_net::ElasticNet,
    &logistic::Logistic,
    &discriminant::Discriminant,
    &neighbours::Neighbours,
    &equation::Equation,
    &svr::DEFAULT,
    &svr::TUNED,
    &forest::Forest,
    &class_forest::ClassForest,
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
    &dense::Dense,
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
    /// 0 for numbers. Otherwise `y` holds the classes' numbers from 0.
    pub classes: usize,
    /// Their mean is 1.
    pub weights: Option<&'a [f64]>,
    /// The columns that hold the numbers of labels.
    pub labelled: &'a [usize],
    pub options: Options,
    pub seed: Seed,
    /// Whether neighbouring rows depend on each other, so that a hold-out must be whole stretches.
    pub rows_depend: bool,
    pub control: &'a Control,
}

impl Job<'_> {
    fn target(&self) -> Target<'_> {
        Target {
            values: self.y.into(),
            classes: self.classes,
            weights: self.weights.map(Into::into),
        }
    }

    fn rows(&self) -> Rows<'_> {
        Rows { x: self.x, y: self.y, weights: self.weights }
    }

    /// Z-scores of the inputs, and of a target of numbers.
    fn scaled(&self) -> Scaled {
        let target = if self.classes == 0 { Normalisation::ZScore } else { Normalisation::None };
        Scaled::new(self.x, Normalisation::ZScore, self.y, target)
    }

    /// All rows, each as often as its weight asks.
    fn drawn(&self, rng: &mut Rng) -> Vec<u32> {
        by_weight(&(0..self.y.len() as u32).collect::<Vec<_>>(), self.weights, 1.0, rng)
    }

    /// The rows to learn from, and the `part` of so many `parts` that is held out. Dependent rows
    /// are held out in stretches, and others in equal shares of each class.
    fn hold_out(&self, part: usize, parts: usize) -> [Vec<usize>; 2] {
        let (n, mut order) = (self.y.len(), all(self.y.len()));
        if !self.rows_depend {
            order.shuffle(&mut self.seed.named("held out").rng());
            order.sort_by_key(|&row| if self.classes > 0 { self.y[row] as usize } else { 0 });
        }
        let (units, mut held) =
            (if self.rows_depend { n.min(4 * parts) } else { n }, vec![false; n]);
        order
            .into_iter()
            .enumerate()
            .for_each(|(k, row)| held[row] = k * units / n % parts == parts - 1 - part % parts);
        [false, true].map(|side| (0..n).filter(|&row| held[row] == side).collect())
    }

    /// How many inputs a tree tries at a node, from the option `share`. A wide table gets fewer.
    fn share_of_inputs(&self) -> usize {
        let inputs = self.x.cols() as f64;
        (self.options.real("share") * inputs.min(5.0 * inputs.sqrt())).ceil().max(1.0) as usize
    }
}
