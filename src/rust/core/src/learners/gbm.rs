//! Gradient-boosted trees for squared error.
//!
//! A sixth of the rows is held out to find the number of rounds, and the model is then boosted again
//! on all rows. The trees are our own because boosting libraries can be neither stopped mid-fit nor
//! given random cuts, which make for a much smoother fit on small tables.

use super::about::{About, Family};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::tree::grow::{Grower, Plan};
use crate::engines::tree::splits::Bins;
use crate::engines::tree::{self, Nodes, TreeSum};
use crate::error::Result;
use crate::math::stats::{centred, mean};
use rand::RngExt;

/// The share of the rows that each tree sees.
const SUBSAMPLE: f64 = 0.7;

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
        About::new(Family::added("runGBM", "Gradient Boosting"), self.id, self.label)
            .setting("depth", self.depth, 1.0, 20.0)
            .setting("rate", self.rate, 1e-3, 1.0)
            .setting("random", self.random, 0.0, 1.0)
            .setting("rounds", 3000.0, 1.0, 50_000.0)
            .setting("share", 0.6, 0.0, 1.0)
            .work(150, 100_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (n, most) = (job.y.len() as u32, job.options.count("rounds"));
        let bins = (job.options.count("random") == 0).then(|| Bins::new(job.x));
        let plan = Plan {
            x: job.x,
            bins: bins.as_ref(),
            mtry: job.share_of_inputs(),
            depth: job.options.count("depth"),
            least_rows: if bins.is_some() { 3 } else { 1 },
            penalty: 2.0,
            rate: job.options.real("rate"),
        };
        let (held_out, training): (Vec<u32>, Vec<u32>) = if job.rows_depend {
            (0..n).partition(|&row| u64::from(row) * 18 / u64::from(n) % 6 == 5)
        } else {
            let mut rng = job.seed.named("held out").rng();
            (0..n).partition(|_| rng.random_ratio(1, 6))
        };
        let mut rounds = most.min(30);
        if held_out.len() >= 3 && training.len() >= 3 {
            // The error on few held-out rows is noisy, and more rounds seldom do harm.
            let patience = if n < 4_000 { 120 } else { 40 };
            let mut best = (f64::INFINITY, 1);
            boost(job, plan, &training, |round, residuals| {
                let error: f64 = held_out.iter().map(|&row| residuals[row as usize].powi(2)).sum();
                if error < best.0 * (1.0 - 1e-4) {
                    best = (error, round);
                }
                round < most && round < best.1 + patience + best.1 / 4
            })?;
            rounds = (best.1 + best.1 / if n < 4_000 { 2 } else { 5 }).min(most);
        }
        let trees = boost(job, plan, &(0..n).collect::<Vec<_>>(), |round, _| round < rounds)?;
        Ok(tree::pack(trees).with("level", mean(job.y)))
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(TreeSum::from_record(record)?))
    }
}

/// Adds trees on the `training` rows while `go_on` says so, given the round and all rows' residuals.
fn boost(
    job: &Job,
    plan: Plan,
    training: &[u32],
    mut go_on: impl FnMut(usize, &[f64]) -> bool,
) -> Result<Vec<Nodes>> {
    let (mut grower, mut rng) = (Grower::new(plan), job.seed.rng());
    let (mut residuals, mut trees) = (centred(job.y), Vec::new());
    let (mut all, mut sample): (Vec<u32>, _) =
        ((0..job.y.len() as u32).collect(), training.to_vec());
    loop {
        let mut drawn = 0;
        for &row in training {
            sample[drawn] = row;
            drawn += usize::from(rng.random::<f64>() < SUBSAMPLE);
        }
        let nodes = grower.grow(&residuals, &mut sample[..drawn], &mut rng, job.control)?;
        nodes.tree().route(job.x, &mut all, |value, rows| {
            rows.iter().for_each(|&row| residuals[row as usize] -= value);
        })?;
        trees.push(nodes);
        if !go_on(trees.len(), &residuals) {
            return Ok(trees);
        }
    }
}
