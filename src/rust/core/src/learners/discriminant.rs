//! Friedman's "Regularized Discriminant Analysis" on z-scores: each class is a Student's t
//! distribution, whose covariance is drawn toward that of all classes.

use super::about::{About, CLASSIFIERS};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::typed::Field;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::loss::Loss;
use crate::loss::log_loss::LogLoss;
use crate::math::cholesky::Cholesky;
use crate::math::eigen::cross_product;
use crate::math::matrix::{Matrix, gather};
use crate::math::softmax::softmax;
use crate::math::stats::weighted_mean;
use crate::runtime::Control;
use crate::{record, typed};
use ndarray::{Array2, ArrayView1};

/// The degrees of freedom of each class's distribution.
const FREEDOM: f64 = 12.0;

pub struct Discriminant;

impl Learner for Discriminant {
    fn about(&self) -> About {
        About::new(CLASSIFIERS, "discriminant", "quadratic discriminant analysis")
            .hyperparameter("pooling", 1.0, 0.0, 1e6)
            .only_classes()
            .work(3, 50_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, target, p) = (job.scaled(), job.target(), job.x.cols());
        let scatter = |class: usize| {
            let rows: Vec<usize> = (0..job.y.len()).filter(|&i| job.y[i] == class as f64).collect();
            let (x, weights) =
                (data.x.select_rows(&rows), job.weights.map(|weights| gather(weights, &rows)));
            let centre: Vec<f64> =
                x.columns()
                    .map(|column| {
                        if rows.is_empty() {
                            0.0
                        } else {
                            weighted_mean(column, weights.as_deref())
                        }
                    })
                    .collect();
            let away = Matrix::from_fn(rows.len(), p, |i, j| {
                target.weight(rows[i]).sqrt() * (x.at(i, j) - centre[j])
            });
            Ok((centre, cross_product(away.view(), job.control)?))
        };
        let scatters = job.control.each(job.kind.width(), scatter)?;
        let n = job.y.len() as f64;
        // Few rows cannot show a thin direction.
        let ridge = Array2::<f64>::eye(p) * (1e-4 + (p as f64 / n).powi(2));
        let pooled = scatters.iter().fold(ridge, |sum, (_, scatter)| sum + scatter / n);
        let (prior, sizes, shares) = (
            job.options.real("pooling") * p as f64,
            target.class_weights(),
            LogLoss.start_scores(&target),
        );
        let class = |(k, (centre, scatter)): (usize, (Vec<f64>, Array2<f64>))| {
            let factor = Cholesky::new((scatter + &pooled * prior) / (sizes[k] + prior))?;
            let root = Matrix::from_view(factor.inverse_factor().t());
            Ok(record!(
                "centre" => centre,
                "root" => root,
                "level" => shares[k] - factor.log_determinant() / 2.0,
            ))
        };
        let classes: Vec<Owned> =
            scatters.into_iter().enumerate().map(class).collect::<Result<_>>()?;
        Ok(data.attach(record!("clouds" => classes)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let densities: Vec<Density> = Field::read(record, "clouds")?;
        let fits = |density: &Density| {
            [density.centre.len(), density.root.rows(), density.root.cols()] == [inputs; 3]
        };
        intact(densities.len() > 1 && densities.iter().all(fits), "clouds")?;
        on_scale(record, inputs, Densities(densities))
    }
}

typed! {
    /// `root` whitens the distances from its `centre`.
    struct Density<'a> { centre: &'a [f64], root: Matrix<'a>, level: f64 }
}

struct Densities<'a>(Vec<Density<'a>>);

impl Fitted for Densities<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let mut scores = Vec::new();
        for density in &self.0 {
            control.check()?;
            let white = (&x.view() - &ArrayView1::from(density.centre)).dot(&density.root.view());
            let squares =
                white.rows().into_iter().map(|row| row.iter().map(|z| z * z).sum::<f64>());
            scores.extend(squares.map(|square| {
                density.level
                    - (FREEDOM + x.cols() as f64) / 2.0 * libm::log(1.0 + square / FREEDOM)
            }));
        }
        Ok(softmax(Matrix::new(scores, x.rows(), self.0.len())).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let score = |density: &Density| {
            let square = (x - density.centre).dot(&density.root).by_row("ReduceSumSquare");
            (square / FREEDOM + 1.0).log() * (-(FREEDOM + x.width as f64) / 2.0) + density.level
        };
        Ok(Tensor::join(&self.0.iter().map(score).collect::<Vec<_>>()).apply("Softmax"))
    }
}
