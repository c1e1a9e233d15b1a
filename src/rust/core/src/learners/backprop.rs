//! Table 3, row 3: one hidden unit, trained by resilient backpropagation with weight backtracking
//! (Rprop+) on `½ Σ error²` of the z-scored target.

use super::about::{About, NETWORKS};
use super::fitted::Loaded;
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::{Normalisation, Scale};
use crate::engines::network::kernel::Passes;
use crate::engines::network::{self, Shallow, Shape};
use crate::error::Result;
use crate::seed::normal;

const LARGEST_STEP: f64 = 0.1;
const FLAT_GRADIENT: f64 = 0.01;
/// The gradient is a sum over rows, and on a long table may never look flat. So training also ends
/// when this many steps lower the loss by less than the share `STALL`.
const WINDOW: usize = 500;
const STALL: f64 = 1e-4;

pub struct Backprop;

impl Learner for Backprop {
    fn about(&self) -> About {
        About::new(NETWORKS, "neuralnet", "network of one unit")
            .hyperparameter("hidden", 1.0, 1.0, 500.0)
            .hyperparameter("iterations", 100_000.0, 1.0, 1e6)
            .using_scale()
            .weighing()
            .work(5, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let target = Scale::fit(Normalisation::ZScore, job.y);
        let shape = Shape { inputs: job.x.cols(), hidden: job.options.count("hidden") };
        let mut passes = Passes::new(job.x, &target.apply(job.y), job.weights, shape);
        let mut rng = job.seed.rng();
        let mut weights: Vec<f64> = (0..shape.weights()).map(|_| normal(&mut rng)).collect();
        let mut gradient = vec![0.0; weights.len()];
        let mut memory = vec![(LARGEST_STEP, 0.0); weights.len()];
        let (mut least, mut window_start) = (f64::INFINITY, f64::INFINITY);
        for iteration in 1..=job.options.count("iterations") {
            least = least.min(passes.loss(&weights, &mut gradient, job.control)?);
            let mut done = !gradient.iter().any(|g| g.abs() > FLAT_GRADIENT);
            if iteration % WINDOW == 0 {
                done |= least >= window_start * (1.0 - STALL);
                window_start = least;
            }
            if done {
                return Ok(network::to_record(shape, weights, target, true));
            }
            for ((weight, derivative), (step, sign)) in
                weights.iter_mut().zip(&gradient).zip(&mut memory)
            {
                let now = if *derivative == 0.0 { 0.0 } else { derivative.signum() };
                if now * *sign < 0.0 {
                    *weight += *sign * *step;
                    (*step, *sign) = ((*step / 2.0).max(1e-10), 0.0);
                } else {
                    if now * *sign > 0.0 {
                        *step = (*step * 1.2).min(LARGEST_STEP);
                    }
                    *weight -= now * *step;
                    *sign = now;
                }
            }
        }
        Ok(network::to_record(shape, weights, target, false))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        Ok(Box::new(Shallow::from_record(record, inputs)?))
    }
}
