//! The classes of the nearest rows, on z-scores. A row's vote falls off exponentially with its
//! distance beyond the nearest, at the sharpness that predicts each training row best from the
//! others.

use super::about::{About, CLASSIFIERS};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::typed::Field;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::loss::Loss;
use crate::loss::log_loss::LogLoss;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, dot, exp_scaled, squared_distances};
use crate::runtime::Control;
use crate::{record, typed};

const TUNING_ROWS: usize = 300;
/// The classes' shares count as this part of the nearest row.
const PRIOR: f64 = 0.02;

pub struct Neighbours;

impl Learner for Neighbours {
    fn about(&self) -> About {
        About::new(CLASSIFIERS, "neighbours", "nearest neighbours")
            .only_classes()
            .holding_rows()
            .work(10, 5_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let (data, target) = (job.scaled(), job.target());
        let votes = Matrix::from_fn(job.y.len(), job.kind.width(), |i, k| {
            target.weight(i) * f64::from(job.y[i] == k as f64)
        });
        let prior: Vec<f64> = LogLoss.start(&target).iter().map(|share| PRIOR * share).collect();
        let poll = Poll {
            points: data.x.borrowed(),
            votes: votes.borrowed(),
            prior: &prior,
            sharpness: 1.0,
        };
        let sharpness = |step: usize| libm::pow(1.8, step as f64);
        let mut fits = [0.0; 7];
        for row in job.seed.sample(job.y.len(), TUNING_ROWS) {
            job.control.check()?;
            let distances = poll.distances(&data.x.row(row), Some(row));
            for (step, fit) in fits.iter_mut().enumerate() {
                *fit += target.weight(row)
                    * libm::log(
                        poll.shares(distances.clone(), sharpness(step))[job.y[row] as usize],
                    );
            }
        }
        let poll = record!(
            "points" => data.x.clone(),
            "votes" => votes,
            "prior" => prior,
            "sharpness" => sharpness(argmax(&fits).0),
        );
        Ok(data.attach(record!("poll" => poll)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let poll = Poll::read(record, "poll")?;
        let sizes = [poll.points.cols(), poll.votes.rows(), poll.votes.cols()];
        intact(sizes == [inputs, poll.points.rows(), poll.prior.len()], "poll")?;
        on_scale(record, inputs, poll)
    }
}

typed! {
    struct Poll<'a> { points: Matrix<'a>, votes: Matrix<'a>, prior: &'a [f64], sharpness: f64 }
}

impl Poll<'_> {
    /// How much further each point is than the nearest.
    fn distances(&self, query: &[f64], without: Option<usize>) -> Vec<f64> {
        let mut distances = vec![0.0; self.points.rows()];
        squared_distances(&self.points, 0, query, &mut distances);
        without.into_iter().for_each(|row| distances[row] = 1e12);
        let nearest = distances.iter().copied().fold(f64::INFINITY, f64::min).sqrt();
        distances.iter().map(|square| square.sqrt() - nearest).collect()
    }

    fn shares(&self, mut distances: Vec<f64>, sharpness: f64) -> Vec<f64> {
        exp_scaled(-sharpness, &mut distances);
        let sums: Vec<f64> = self
            .votes
            .columns()
            .zip(self.prior)
            .map(|(votes, prior)| prior + dot(votes, &distances))
            .collect();
        sums.iter().map(|sum| sum / sums.iter().sum::<f64>()).collect()
    }
}

impl Fitted for Poll<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let rows = control
            .each(x.rows(), |i| Ok(self.shares(self.distances(&x.row(i), None), self.sharpness)))?;
        Ok(Matrix::from_fn(x.rows(), self.prior.len(), |i, k| rows[i][k]).into_data())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(x.in_chunks(self.points.data().len(), |x| {
            let distances = x.squared_distances(&self.points).sqrt();
            let sums = ((distances - distances.by_row("ReduceMin")) * -self.sharpness)
                .exp()
                .dot(&self.votes)
                + self.prior;
            sums / sums.sum()
        }))
    }
}
