//! Geurts, Ernst and Wehenkel, "Extremely Randomized Trees": every tree sees all rows, and takes
//! the best of a few random cuts at each node.

use super::about::{About, TREES};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::engines::tree::grow::{Grower, Plan};
use crate::engines::tree::{self, TreeSum};
use crate::error::Result;
use crate::math::stats::{centred, mean};
use rayon::prelude::*;

pub struct ExtraTrees;

impl Learner for ExtraTrees {
    fn about(&self) -> About {
        About::new(TREES, "extra_trees", "extremely randomised trees")
            .setting("trees", 200.0, 1.0, 5_000.0)
            .setting("share", 0.7, 0.0, 1.0)
            .work(60, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (y, count) = (centred(job.y), job.options.count("trees"));
        let plan = Plan {
            x: job.x,
            bins: None,
            mtry: job.share_of_inputs(),
            depth: usize::MAX,
            // Leaves grow with a long table, which bounds the model's size.
            least_rows: y.len().div_ceil(10_000),
            penalty: 0.0,
            rate: 1.0 / count as f64,
        };
        let grow = |number: usize| {
            let mut rows: Vec<u32> = (0..y.len() as u32).collect();
            Grower::new(plan).grow(&y, &mut rows, &mut job.seed.part(number).rng(), job.control)
        };
        let trees = (0..count).into_par_iter().map(grow).collect::<Result<_>>()?;
        Ok(tree::pack(trees).with("level", mean(job.y)))
    }

    fn load<'a>(&self, record: &'a Record, _: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(TreeSum::from_record(record)?))
    }
}
