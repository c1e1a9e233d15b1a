//! Geurts, Ernst and Wehenkel, "Extremely Randomized Trees": every tree sees all rows, and takes
//! the best of a few random cuts at each node.

use super::about::{About, TREES};
use super::class_forest::{self, ClassForest};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::dataset::TargetKind;
use crate::data::record::{Owned, Record};
use crate::engines::tree::random_cuts::RandomTree;
use crate::engines::tree::{self, TreeSum};
use crate::error::Result;
use crate::math::stats::{centred, mean};
use rayon::prelude::*;

pub struct ExtraTrees;

impl Learner for ExtraTrees {
    fn about(&self) -> About {
        About::new(TREES, "extra_trees", "extremely randomised trees")
            .hyperparameter("trees", 200.0, 1.0, 5_000.0)
            .hyperparameter("share", 0.7, 0.0, 1.0)
            .also_classes()
            .averaged()
            .work(60, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (y, count) = (centred(job.y), job.options.count("trees"));
        if let TargetKind::Classes(_) = job.kind {
            return class_forest::grow(job, count, job.share_of_inputs(), 1, true);
        }
        let shape = RandomTree {
            x: job.x,
            mtry: job.share_of_inputs(),
            depth: usize::MAX,
            // Leaves grow with a long table, which bounds the model's size.
            least_rows: y.len().div_ceil(10_000),
            penalty: 0.0,
            rate: 1.0 / count as f64,
        };
        let grow_tree = |number: usize| {
            let mut rng = job.seed.part(number).rng();
            shape.grow(&y, job.drawn(&mut rng), &mut rng, job.control)
        };
        let trees = (0..count).into_par_iter().map(grow_tree).collect::<Result<_>>()?;
        Ok(tree::pack(trees).with("level", mean(job.y)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        if let TargetKind::Classes(_) = TargetKind::of_fit(record)? {
            return ClassForest.load(record, inputs);
        }
        Ok(Box::new(TreeSum::from_record(record)?))
    }
}
