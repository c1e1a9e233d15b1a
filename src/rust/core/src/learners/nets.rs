//! An average of networks on z-scores, each from its own start and with its own penalty.

use super::about::{AVERAGED, About};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::dataset::Target;
use crate::data::record::{Owned, Record};
use crate::data::scale::{Scale, Scaled};
use crate::engines::network::evidence::{Training, train};
use crate::engines::network::{self, Shallow, Shape};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::record;
use crate::runtime::Control;
use rayon::prelude::*;

/// Rows times weights times iterations, for one network.
const WORK: usize = 1_500_000_000;

pub struct Nets;

impl Learner for Nets {
    fn about(&self) -> About {
        About::new(AVERAGED, "nets", "average of networks")
            .hyperparameter("networks", 6.0, 1.0, 200.0)
            .hyperparameter("hidden", f64::NAN, 1.0, 500.0)
            .hyperparameter("iterations", 2500.0, 1.0, 1e6)
            .weighing()
            .any_loss()
            .averaged()
            .work(120, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, n, inputs) = (Scaled::z_scores(job.x, job.y), job.y.len(), job.x.cols());
        let suited = (3 * n / (inputs + 2)).clamp(5, 30).min((4_000 / inputs).max(2));
        let shape =
            Shape { inputs, hidden: job.options.given("hidden").map_or(suited, |h| h as usize) };
        let iterations =
            job.options.count("iterations").min((WORK / (n * shape.weights())).max(300));
        let target = Target { values: data.y[..].into(), ..job.target() };
        let training = Training { loss: job.loss, iterations, penalty: None, tolerance: 2e-3 };
        let fit_network = |number: usize| {
            let seed = job.seed.part(number);
            let mut weights =
                shape.uniform_start((2.0 / (inputs as f64).sqrt()).min(1.0), &mut seed.rng());
            train(&data.x, &target, shape, &mut weights, &training, seed, job.control)?;
            Ok(network::to_record(shape, weights, Scale { centre: 0.0, spread: 1.0 }, true))
        };
        let numbers = (0..job.options.count("networks")).into_par_iter();
        let networks: Vec<Owned> = numbers.map(fit_network).collect::<Result<_>>()?;
        Ok(data.attach(record!("networks" => networks)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let networks = record.records("networks")?;
        intact(!networks.is_empty(), "networks")?;
        let networks = networks.into_iter().map(|network| Shallow::from_record(network, inputs));
        on_scale(record, inputs, Average(networks.collect::<Result<_>>()?))
    }
}

struct Average<'a>(Vec<Shallow<'a>>);

impl Fitted for Average<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let mut average = vec![0.0; x.rows()];
        for network in &self.0 {
            axpy(1.0 / self.0.len() as f64, &network.output(x, control)?, &mut average);
        }
        Ok(average)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(Tensor::join(&self.0.iter().map(|network| network.export(x)).collect::<Vec<_>>())
            .by_row("ReduceMean"))
    }
}
