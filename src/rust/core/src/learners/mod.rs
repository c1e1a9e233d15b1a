//! The learners. Each is one file and one line of [`ALL`].

pub mod about;
pub mod anfis;
pub mod ard;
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

use crate::data::dataset::{Target, TargetKind};
use crate::data::record::{Owned, Record};
use crate::data::scale::{Normalisation, Scale, Scaled, Scaling};
use crate::engines::linear::model::LinearModel;
use crate::engines::linear::path::Rows;
use crate::error::{Error, Result};
use crate::fields;
use crate::loss::Loss;
use crate::math::draw::by_weight;
use crate::math::matrix::Matrix;
use crate::math::stats::{all, distinct, range, rmse};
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
    &ard::SCREENED,
    &ard::BY_INPUT,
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

/// A linear model is refitted until its fitted values move by less than this share of their
/// working residuals, but at most so many times.
const SETTLED: f64 = 1e-3;
const MOST_REFITS: usize = 20;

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
        let learner = ALL.iter().find(|known| known.about().id() == id);
        learner.copied().ok_or(Error::Damaged(name.into()))
    };
}

/// All that one fit needs. `x` and `y` are finite, with at least two rows.
pub struct Job<'a> {
    pub x: &'a Matrix<'a>,
    /// Numbers, or the classes' numbers from 0.
    pub y: &'a [f64],
    pub kind: TargetKind,
    /// What to minimise. It is the standard loss of the kind, unless the learner takes any.
    pub loss: &'static dyn Loss,
    /// Their mean is 1.
    pub weights: Option<&'a [f64]>,
    /// The columns that hold the numbers of labels.
    pub labelled: &'a [usize],
    /// The number of each column's group. It is empty if each column stands alone.
    pub groups: &'a [usize],
    pub options: Options,
    pub seed: Seed,
    /// Whether neighbouring rows depend on each other, so that a hold-out must be whole stretches.
    pub rows_depend: bool,
    pub control: &'a Control,
}

impl Job<'_> {
    fn target(&self) -> Target<'_> {
        Target { values: self.y.into(), kind: self.kind, weights: self.weights.map(Into::into) }
    }

    /// The linear model that minimises the job's loss, from a way to `solve` least squares.
    fn linear_model(
        &self,
        mut solve: impl FnMut(Rows) -> Result<LinearModel>,
    ) -> Result<LinearModel> {
        let mut model = solve(Rows { x: self.x, y: self.y, weights: self.weights })?;
        if self.loss.is_quadratic() {
            return Ok(model);
        }
        let mut fitted = model.predict(self.x);
        for _ in 0..MOST_REFITS {
            self.control.check()?;
            let working = self.loss.working_target(&self.target(), &fitted);
            model = solve(Rows { x: self.x, y: &working, weights: self.weights })?;
            let before = std::mem::replace(&mut fitted, model.predict(self.x));
            if rmse(&before, &fitted) <= SETTLED * rmse(&working, &fitted) {
                break;
            }
        }
        Ok(model)
    }

    /// Z-scores of the inputs, and of a target of numbers. The two values of a flag stay 1 apart:
    /// as z-scores, the rarest labels would count the most.
    fn scaled(&self) -> Scaled {
        let target = match self.kind {
            TargetKind::Number => Normalisation::ZScore,
            TargetKind::Classes(_) => Normalisation::None,
        };
        let mut inputs = Scaling::fit(Normalisation::ZScore, self.x);
        for (scale, column) in inputs.0.iter_mut().zip(self.x.columns()) {
            if distinct(column.iter().copied(), 3) == 2 {
                let (low, high) = range(column);
                scale.spread = high - low;
            }
        }
        Scaled::by(self.x, inputs, self.y, Scale::fit(target, self.y))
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
            if let TargetKind::Classes(_) = self.kind {
                order.sort_by_key(|&row| self.y[row] as usize);
            }
        }
        // The rows are cut into units, which are dealt out to the parts in turn.
        let units = if self.rows_depend { n.min(4 * parts) } else { n };
        let mut held = vec![false; n];
        for (place, row) in order.into_iter().enumerate() {
            let unit = place * units / n;
            held[row] = unit % parts == parts - 1 - part % parts;
        }
        [false, true].map(|side| (0..n).filter(|&row| held[row] == side).collect())
    }

    /// How many inputs a tree tries at a node, from the option `share`. A wide table gets fewer.
    fn share_of_inputs(&self) -> usize {
        let inputs = self.x.cols() as f64;
        (self.options.real("share") * inputs.min(5.0 * inputs.sqrt())).ceil().max(1.0) as usize
    }
}
