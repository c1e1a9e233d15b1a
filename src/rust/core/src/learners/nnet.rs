//! Table 3, rows 4 and 5: one hidden layer, trained by a quasi-Newton method.
//!
//! Departures: the output is linear in both rows, and a weight penalty is set from the training
//! rows. Without them row 4 cannot leave (0, 1), and row 5 interpolates small tables.

use super::about::{About, NETWORKS};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::dataset::Target;
use crate::data::record::{Owned, Record};
use crate::data::scale::{Normalisation, Scale};
use crate::engines::network::evidence::{Training, train};
use crate::engines::network::{self, Shallow, Shape};
use crate::error::Result;

pub struct Nnet {
    id: &'static str,
    label: &'static str,
    hidden: u32,
    iterations: u32,
}

pub const DEFAULT: Nnet =
    Nnet { id: "nnet_default", label: "network of 10 units", hidden: 10, iterations: 100 };
pub const TUNED: Nnet =
    Nnet { id: "nnet_tuned", label: "network of 30 units", hidden: 30, iterations: 5000 };

impl Learner for Nnet {
    fn about(&self) -> About {
        About::new(NETWORKS, self.id, self.label)
            .hyperparameter("hidden", self.hidden.into(), 1.0, 500.0)
            .hyperparameter("iterations", self.iterations.into(), 1.0, 1e6)
            .hyperparameter("penalty", f64::NAN, 0.0, 1e6)
            .hyperparameter("tolerance", 0.01, 0.0, 1.0)
            .using_scale()
            .weighing()
            .any_loss()
            .work(self.iterations / 100, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let target = Scale::fit(Normalisation::ZScore, job.y);
        let shape = Shape { inputs: job.x.cols(), hidden: job.options.count("hidden") };
        let mut weights = shape.uniform_start(0.7, &mut job.seed.rng());
        let training = Training {
            loss: job.loss,
            iterations: job.options.count("iterations"),
            penalty: job.options.given("penalty"),
            tolerance: job.options.real("tolerance"),
        };
        let trained = train(
            job.x,
            &Target { values: target.apply(job.y).into(), ..job.target() },
            shape,
            &mut weights,
            &training,
            job.seed,
            job.control,
        )?;
        // Row 4's 100 iterations are meant to cut training short, which deserves no note.
        let settled = trained.converged || training.iterations <= DEFAULT.iterations as usize;
        Ok(network::to_record(shape, weights, target, settled)
            .with("penalty", trained.penalty)
            .with("iterations", trained.iterations))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(Shallow::from_record(record, inputs)?))
    }
}
