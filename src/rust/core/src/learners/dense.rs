//! An average of wide networks (see [`crate::engines::network::dense`]), each of which holds out
//! other rows. Collinear inputs can first be decorrelated.

use super::about::{AVERAGED, About};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::dataset::{Target, TargetKind};
use crate::data::record::{Owned, Record};
use crate::data::typed::Field;
use crate::engines::network::dense::train::{Training, train};
use crate::engines::network::dense::{Network, clip, export_clip};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::eigen::{cross_product, eigen};
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::math::stats::distinct;
use crate::record;
use crate::runtime::Control;
use ndarray::s;

/// However many `visits` to rows that takes, a network sees each row so many times.
const LEAST_EPOCHS: usize = 4;
/// A wide table gets fewer waves for each input, so that they are at most so many.
const MOST_WAVES: usize = 256;

/// So many rows are predicted at a time, which keeps the layers' values in the cache.
const PREDICTED_ROWS: usize = 256;

pub struct Dense;

impl Learner for Dense {
    fn about(&self) -> About {
        About::new(AVERAGED, "dense", "average of wide networks")
            .hyperparameter("networks", 3.0, 1.0, 50.0)
            .hyperparameter("width", 64.0, 2.0, 1_024.0)
            .hyperparameter("layers", 2.0, 1.0, 6.0)
            .hyperparameter("epochs", 60.0, 1.0, 1e4)
            .hyperparameter("visits", 1e6, 1.0, 2e9)
            .hyperparameter("rate", 0.007, 1e-6, 1.0)
            .hyperparameter("decay", 0.1, 0.0, 10.0)
            .hyperparameter("whiten", 0.0, 0.0, 1.0)
            .hyperparameter("dropout", 0.0, 0.0, 0.9)
            .hyperparameter("waves", 0.0, 0.0, 32.0)
            .hyperparameter("frequency", 0.2, 0.0, 100.0)
            .also_classes()
            .any_loss()
            .averaged()
            .work(130, usize::MAX)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, options) = (job.scaled(), &job.options);
        let (mut x, mut whitener) = (data.x.map(clip), None);
        if options.count("whiten") > 0 {
            let map = decorrelation(&x, job.control)?;
            (x, whitener) = (Matrix::from_view(x.view().dot(&map).view()), Some(map));
        }
        let affordable_epochs = (options.count("visits") / job.y.len()).max(LEAST_EPOCHS);
        let is_measured = |&j: &usize| distinct(x.col(j).iter().copied(), 3) > 2;
        let measured: Vec<usize> = (0..x.cols()).filter(is_measured).collect();
        let waves = match whitener {
            Some(_) => 0,
            None => options.count("waves").min(MOST_WAVES / measured.len().max(1)),
        };
        let training = Training {
            loss: job.loss,
            hidden: vec![options.count("width"); options.count("layers")],
            epochs: options.count("epochs").min(affordable_epochs),
            rate: options.real("rate") as f32,
            decay: options.real("decay") as f32,
            dropout: options.real("dropout") as f32,
            wave_columns: measured.iter().flat_map(|&j| vec![j; waves]).collect(),
            frequency: options.real("frequency"),
        };
        let target = Target { values: data.y[..].into(), ..job.target() };
        let fit_network = |number: usize| {
            let rows = job.hold_out(number, (job.y.len() / 3_000).max(10));
            let rng = &mut job.seed.part(number).rng();
            let mut network = train(&x, &target, rows, &training, rng, job.control)?;
            if let Some(whitener) = &whitener {
                let first = &network.layers[0];
                let weights = whitener.dot(&first.view().slice(s![..-1, ..]));
                network.layers[0] = Matrix::from_fn(first.rows(), first.cols(), |i, k| {
                    *weights.get((i, k)).unwrap_or(&first.at(i, k))
                });
            }
            Ok(network.into_record())
        };
        let networks = job.control.each(options.count("networks"), fit_network)?;
        Ok(data.attach(job.kind.attach(record!("networks" => networks))))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let networks: Vec<Network> = Field::read(record, "networks")?;
        let kind = TargetKind::of_fit(record)?;
        let fits = |network: &Network| network.is_intact(inputs, kind.width());
        intact(!networks.is_empty() && networks.iter().all(fits), "networks")?;
        on_scale(record, inputs, Average { networks, kind })
    }
}

/// The symmetric map that nearly whitens `x`, and so keeps each column close to itself.
fn decorrelation(x: &Matrix, control: &Control) -> Result<ndarray::Array2<f64>> {
    let (values, vectors) = eigen(&(cross_product(x.view(), control)? / x.rows() as f64), control)?;
    let scaled =
        Matrix::from_fn(x.cols(), x.cols(), |j, k| vectors.at(j, k) / (values[k] + 0.02).sqrt());
    Ok(scaled.view().dot(&vectors.view().t()))
}

struct Average<'a> {
    networks: Vec<Network<'a>>,
    kind: TargetKind,
}

impl Fitted for Average<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let mut mean = Matrix::missing(x.rows(), self.kind.width());
        for first in (0..x.rows()).step_by(PREDICTED_ROWS) {
            let rows = first..x.rows().min(first + PREDICTED_ROWS);
            let part = x.stretch(rows.clone()).map(clip);
            let mut sums = vec![0.0; part.rows() * mean.cols()];
            for network in &self.networks {
                let predicted = self.kind.link(network.scores(&part, control)?);
                axpy(1.0 / self.networks.len() as f64, predicted.data(), &mut sums);
            }
            mean.set_rows(&rows.collect::<Vec<_>>(), &Matrix::new(sums, part.rows(), mean.cols()));
        }
        Ok(mean.into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let x = export_clip(x);
        let output = |network: &Network| self.kind.export_link(network.export(x));
        Ok(self.networks[1..]
            .iter()
            .fold(output(&self.networks[0]), |sum, network| sum + output(network))
            / self.networks.len() as f64)
    }
}
