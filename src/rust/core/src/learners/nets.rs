//! An average of networks on z-scores, each from its own start and with its own penalty.

use super::{About, Family, Job, Learner};
use crate::error::{Result, intact};
use crate::math::simd::axpy;
use crate::matrix::Matrix;
use crate::network::evidence::{Training, train};
use crate::network::{self, Shape};
use crate::record;
use crate::record::{Owned, Record};
use crate::runtime::Control;
use crate::scale::{Scale, Scaled};
use rayon::prelude::*;

/// Rows times weights times iterations, for one network.
const WORK: usize = 1_500_000_000;

pub struct Nets;

impl Learner for Nets {
    fn about(&self) -> About {
        About::new(Family::added("runNets", "Averaged Networks"), "nets", "average of networks")
            .setting("networks", 6.0, 1.0, 200.0)
            .setting("hidden", f64::NAN, 1.0, 500.0)
            .setting("iterations", 2500.0, 1.0, 1e6)
            .work(120, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, n, inputs) = (Scaled::z_scores(job.x, job.y), job.y.len(), job.x.cols());
        let suited = (3 * n / (inputs + 2)).clamp(5, 30).min((4_000 / inputs).max(2));
        let shape =
            Shape { inputs, hidden: job.options.given("hidden").map_or(suited, |h| h as usize) };
        let iterations =
            job.options.count("iterations").min((WORK / (n * shape.weights())).max(300));
        let plan = Training { iterations, penalty: None, tolerance: 2e-3 };
        let one = |number: usize| {
            let own = Job {
                x: &data.x,
                seed: job.seed.part(number),
                options: job.options.clone(),
                ..*job
            };
            let mut weights =
                shape.uniform_start((2.0 / (inputs as f64).sqrt()).min(1.0), &mut own.seed.rng());
            train(&own, &data.y, shape, &mut weights, &plan)?;
            Ok(network::to_record(shape, weights, Scale { centre: 0.0, spread: 1.0 }, true))
        };
        let numbers = (0..job.options.count("networks")).into_par_iter();
        let networks: Vec<Owned> = numbers.map(one).collect::<Result<_>>()?;
        Ok(data.attach(record!("networks" => networks)))
    }

    fn predict(&self, record: &Record, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let networks = record.records("networks")?;
        intact(!networks.is_empty(), "networks")?;
        Scaled::predict(record, x, |z| {
            let mut average = vec![0.0; z.rows()];
            for member in &networks {
                axpy(
                    1.0 / networks.len() as f64,
                    &network::predict(member, z, control)?,
                    &mut average,
                );
            }
            Ok(average)
        })
    }
}
