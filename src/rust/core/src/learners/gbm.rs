//! Gradient-boosted trees (see [`crate::engines::boost`]).
//!
//! Some rows are held out to find the number of rounds. A short table is then boosted again on all
//! rows, and a longer one goes on with them for some more rounds.

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded};
use super::{Job, Learner};
use crate::data::dataset::TargetKind;
use crate::data::record::{Owned, Record};
use crate::engines::boost::grow::Shape;
use crate::engines::boost::{Booster, Boosting};
use crate::engines::tree::bins::Binned;
use crate::engines::tree::{self, TreeSum};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::softmax::softmax;
use crate::record;
use crate::runtime::Control;

/// A table of fewer rows is short.
const SHORT: usize = 1_500;
/// A table of fewer rows cannot spare three for a hold-out, and gets a fixed number of rounds.
const TINY: usize = 18;
const TINY_ROUNDS: usize = 20;
/// The held-out error is measured after every so many rounds.
const STRIDE: usize = 4;

pub struct Gbm {
    id: &'static str,
    label: &'static str,
    depth: f64,
    rate: f64,
    random: f64,
}

pub const SHALLOW: Gbm =
    Gbm { id: "gbm", label: "boosted shallow trees", depth: 4.0, rate: 0.08, random: 0.0 };
pub const DEEP: Gbm =
    Gbm { id: "gbm_deep", label: "boosted deep trees", depth: 8.0, rate: 0.05, random: 0.0 };
pub const RANDOM: Gbm =
    Gbm { id: "gbm_random", label: "boosted randomised trees", depth: 6.0, rate: 0.1, random: 1.0 };

impl Learner for Gbm {
    fn about(&self) -> About {
        let about = About::new(Family::added("runGBM", "Gradient Boosting"), self.id, self.label)
            .hyperparameter("depth", self.depth, 1.0, 30.0)
            .hyperparameter("leaves", 256.0, 2.0, 4_096.0)
            .hyperparameter("least_rows", 3.0 - 2.0 * self.random, 1.0, 1e6)
            .hyperparameter("penalty", 2.0, 0.0, 1e6)
            .hyperparameter("rate", self.rate, 1e-3, 1.0)
            .hyperparameter("random", self.random, 0.0, 1.0)
            .hyperparameter("rounds", 3000.0, 1.0, 50_000.0)
            .hyperparameter("share", 0.6, 0.0, 1.0)
            .hyperparameter("subsample", 0.7, 0.05, 1.0)
            .hyperparameter("stop_early", 1.0, 0.0, 1.0);
        About {
            splits_labels: true,
            ..about.also_classes().any_loss().averaged().work(150, usize::MAX)
        }
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (n, target, options) = (job.y.len(), job.target(), &job.options);
        let random = options.count("random") > 0;
        // Few inputs can afford finer bins.
        let finest = (4_096 / job.x.cols()).clamp(256, 1_024);
        let bins =
            Binned::all(job.x, job.labelled, if random { 256 } else { (n / 8).clamp(32, finest) });
        let boosting = Boosting {
            loss: job.loss,
            shape: Shape {
                depth: options.count("depth"),
                leaves: options.count("leaves"),
                share: options.real("share"),
                random,
            },
            rate: options.real("rate"),
            subsample: options.real("subsample"),
            least_rows: options.real("least_rows"),
            penalty: options.real("penalty"),
        };
        let start = || Booster::new(&bins, &target, boosting, job.seed.rng());
        let (mut booster, mut rounds) = (start(), options.count("rounds"));
        if options.count("stop_early") > 0 {
            let best = if n < TINY { TINY_ROUNDS } else { stop_early(job, &mut booster)? };
            // All rows bear more rounds than those that were left after the hold-out.
            let extra = if n < SHORT { best / 3 } else { best / 8 };
            rounds = rounds.min(best + extra);
            if n < SHORT {
                booster = start();
            }
        }
        let usable = vec![true; n];
        while booster.rounds() < rounds {
            booster.round(&usable, job.control)?;
        }
        let levels = job.loss.start_scores(&target);
        let mut parts: Vec<Owned> = booster
            .trees
            .into_iter()
            .zip(levels)
            .map(|(mut trees, level)| {
                if trees.is_empty() {
                    trees.push(tree::Nodes::default());
                    trees[0].leaf(0.0);
                }
                tree::pack(trees).with("level", level)
            })
            .collect();
        Ok(match job.kind {
            TargetKind::Number => parts.remove(0),
            TargetKind::Classes(_) => job.kind.attach(record!("parts" => parts)),
        })
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        let TargetKind::Classes(classes) = TargetKind::of_fit(record)? else {
            return Ok(Box::new(TreeSum::from_record(record)?));
        };
        let parts: Vec<TreeSum> = record
            .records("parts")?
            .into_iter()
            .map(TreeSum::from_record)
            .collect::<Result<_>>()?;
        intact(parts.len() == classes, "parts")?;
        Ok(Box::new(Scores(parts)))
    }
}

/// Leaves the `booster` at the round with the least held-out error, and returns that round.
fn stop_early(job: &Job, booster: &mut Booster) -> Result<usize> {
    let (n, most) = (job.y.len(), job.options.count("rounds"));
    let [_, held_out] = job.hold_out(0, if n < SHORT { 6 } else { (n / 15_000).max(10) });
    let (target, mut usable) = (job.target().take(&held_out), vec![true; n]);
    held_out.iter().for_each(|&row| usable[row] = false);
    // The error on few held-out rows is noisy, and more rounds seldom do harm.
    let patience = if n < SHORT && job.kind == TargetKind::Number { 80 } else { 30 };
    let (mut least_error, mut best) = (f64::INFINITY, booster.checkpoint());
    while booster.rounds() < most.min(best.rounds + best.rounds / 8 + patience) {
        for _ in 0..STRIDE.min(most - booster.rounds()) {
            booster.round(&usable, job.control)?;
        }
        let error = booster.error(&held_out, &target);
        if error < least_error * (1.0 - 2e-4) {
            (least_error, best) = (error, booster.checkpoint());
        }
    }
    booster.go_back(best);
    Ok(booster.rounds().max(1))
}

/// The trees of each class.
struct Scores<'a>(Vec<TreeSum<'a>>);

impl Fitted for Scores<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let scores: Vec<Vec<f64>> =
            self.0.iter().map(|trees| trees.predict(x, control)).collect::<Result<_>>()?;
        Ok(softmax(Matrix::from_columns(x.rows(), &scores)).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let scores: Vec<Tensor> =
            self.0.iter().map(|trees| trees.export(x)).collect::<Result<_>>()?;
        Ok(Tensor::join(&scores).apply("Softmax"))
    }
}
