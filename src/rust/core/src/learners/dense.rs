//! An average of wide networks (see [`crate::engines::network::dense`]), each of which holds out
//! other rows. Collinear inputs can first be decorrelated.

use super::about::{AVERAGED, About};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::dataset::{Target, TargetKind};
use crate::data::record::{Owned, Record};
use crate::data::typed::Field;
use crate::engines::network::dense::{self, Training, clip};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::eigen::{cross_product, eigen};
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::runtime::Control;
use crate::{record, typed};
use ndarray::s;

pub struct Dense;

impl Learner for Dense {
    fn about(&self) -> About {
        About::new(AVERAGED, "dense", "average of wide networks")
            .hyperparameter("networks", 3.0, 1.0, 50.0)
            .hyperparameter("width", 64.0, 2.0, 1_024.0)
            .hyperparameter("layers", 2.0, 1.0, 6.0)
            .hyperparameter("epochs", 60.0, 1.0, 1e4)
            .hyperparameter("rate", 0.01, 1e-6, 1.0)
            .hyperparameter("decay", 0.05, 0.0, 10.0)
            .hyperparameter("whiten", 0.0, 0.0, 1.0)
            .also_classes()
            .any_loss()
            .work(130, usize::MAX)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, options) = (job.scaled(), &job.options);
        let (mut x, mut whitener) = (data.x.map(clip), None);
        if options.count("whiten") > 0 {
            let map = decorrelation(&x, job.control)?;
            (x, whitener) = (Matrix::from_view(x.view().dot(&map).view()), Some(map));
        }
        let training = Training {
            loss: job.loss,
            hidden: vec![options.count("width"); options.count("layers")],
            epochs: options.count("epochs"),
            rate: options.real("rate") as f32,
            decay: options.real("decay") as f32,
        };
        let target = Target { values: data.y[..].into(), ..job.target() };
        let train = |number: usize| {
            let rows = job.hold_out(number, (job.y.len() / 3_000).max(10));
            let mut layers = dense::train(
                &x,
                &target,
                rows,
                &training,
                &mut job.seed.part(number).rng(),
                job.control,
            )?;
            if let Some(whitener) = &whitener {
                let (first, weights) =
                    (&layers[0], whitener.dot(&layers[0].view().slice(s![..-1, ..])));
                layers[0] = Matrix::from_fn(first.rows(), first.cols(), |i, k| {
                    *weights.get((i, k)).unwrap_or(&first.at(i, k))
                });
            }
            Ok(record!("layers" => layers))
        };
        let networks = job.control.each(options.count("networks"), train)?;
        Ok(data.attach(job.kind.attach(record!("networks" => networks))))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let networks: Vec<Network> = Field::read(record, "networks")?;
        let kind = TargetKind::of_fit(record)?;
        let fits = |network: &Network| {
            let width = network.layers.iter().try_fold(inputs, |width, layer| {
                (layer.rows() == width + 1).then_some(layer.cols())
            });
            !network.layers.is_empty() && width == Some(kind.width())
        };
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

typed! {
    struct Network<'a> { layers: Vec<Matrix<'a>> }
}

struct Average<'a> {
    networks: Vec<Network<'a>>,
    kind: TargetKind,
}

impl Fitted for Average<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let (x, mut mean) = (x.map(clip), vec![0.0; x.rows() * self.kind.width()]);
        for network in &self.networks {
            let predicted = self.kind.link(dense::scores(&network.layers, &x, control)?);
            axpy(1.0 / self.networks.len() as f64, predicted.data(), &mut mean);
        }
        Ok(mean)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let output = |network: &Network| self.kind.export_link(dense::export(&network.layers, x));
        Ok(self.networks[1..]
            .iter()
            .fold(output(&self.networks[0]), |sum, network| sum + output(network))
            / self.networks.len() as f64)
    }
}
