//! A model: the weighted sum of some pipelines or, for classes, their [`pool`].

use super::pipeline::{Member, Pipeline};
use crate::data::dataset::Prediction;
use crate::engines::pool;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::runtime::Control;

/// Rows are predicted this many at a time.
const CHUNK: usize = 8_192;

pub struct Ensemble<'a> {
    pub members: Vec<(&'a Member<'a>, Pipeline<'a>)>,
}

impl<'a> Ensemble<'a> {
    /// For a table of `cols` columns.
    pub fn load(members: &'a [Member<'a>], cols: usize) -> Result<Self> {
        intact(!members.is_empty(), "members")?;
        let load = |member: &'a Member<'a>| Ok((member, member.load(cols)?));
        Ok(Ensemble { members: members.iter().map(load).collect::<Result<_>>()? })
    }

    pub fn fills_gaps(&self) -> bool {
        self.members.iter().all(|(member, _)| member.feature_set.cleaning.is_some())
    }

    pub fn predict(&self, x: &Matrix, control: &Control) -> Result<Prediction<'static>> {
        Ok(self.predict_with_disagreement(x, control)?.0)
    }

    /// Each member's prediction for some `rows`.
    pub fn parts(
        &self,
        x: &Matrix,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<Prediction<'static>>> {
        let part =
            |(member, pipeline): &(&Member, Pipeline)| member.predict(pipeline, x, rows, control);
        let parts = self.members.iter().map(part).collect::<Result<Vec<_>>>()?;
        intact(parts.iter().all(|part| part.cols() == parts[0].cols()), "members").map(|()| parts)
    }

    /// The predictions for some `rows`, and the members' disagreement on each.
    pub fn predict_rows(
        &self,
        x: &Matrix,
        rows: &[usize],
        control: &Control,
    ) -> Result<(Prediction<'static>, Vec<f64>)> {
        let weights: Vec<f64> = self.members.iter().map(|(member, _)| member.weight).collect();
        Ok(combine(&self.parts(x, rows, control)?, &weights))
    }

    pub fn predict_with_disagreement(
        &self,
        x: &Matrix,
        control: &Control,
    ) -> Result<(Prediction<'static>, Vec<f64>)> {
        let rows_of =
            |chunk: usize| -> Vec<usize> { (chunk * CHUNK..x.rows()).take(CHUNK).collect() };
        control.expect(x.rows().div_ceil(CHUNK));
        let chunks = control.try_map(x.rows().div_ceil(CHUNK), |chunk| {
            self.predict_rows(x, &rows_of(chunk), control)
        })?;
        let mut all =
            Prediction::missing(x.rows(), chunks.first().map_or(1, |first| first.0.cols()));
        for (chunk, (predicted, _)) in chunks.iter().enumerate() {
            all.set_rows(&rows_of(chunk), predicted);
        }
        Ok((all, chunks.into_iter().flat_map(|(_, disagreement)| disagreement).collect()))
    }

    /// [`Self::predict_with_disagreement`] as ONNX.
    pub fn export<'g>(&self, x: Tensor<'g>) -> Result<(Tensor<'g>, Tensor<'g>)> {
        let part = |(member, pipeline): &(&Member, Pipeline)| member.export(pipeline, x);
        let parts: Vec<Tensor> = self.members.iter().map(part).collect::<Result<_>>()?;
        let weighed = |term: &dyn Fn(Tensor<'g>) -> Tensor<'g>| {
            parts
                .iter()
                .zip(&self.members)
                .fold(x.filled(0.0), |sum, (&part, (member, _))| sum + term(part) * member.weight)
        };
        if parts[0].width > 1 {
            return Ok((
                weighed(&|part| (part + pool::FLOOR).log()).apply("Softmax"),
                x.filled(0.0),
            ));
        }
        let mean = weighed(&|part| part);
        Ok((mean, weighed(&|part| (part - mean).square()).sqrt()))
    }
}

/// The weighted sum of the `parts`, and for each row their weighted standard deviation.
pub fn combine(parts: &[Prediction], weights: &[f64]) -> (Prediction<'static>, Vec<f64>) {
    if parts[0].cols() > 1 {
        return (
            pool::combine(&parts.iter().map(pool::logs).collect::<Vec<_>>(), weights),
            vec![0.0; parts[0].rows()],
        );
    }
    let (rows, mut sums) = (parts[0].rows(), vec![0.0; parts[0].data().len()]);
    parts.iter().zip(weights).for_each(|(part, &weight)| axpy(weight, part.data(), &mut sums));
    let square = |i: usize| -> f64 {
        parts
            .iter()
            .zip(weights)
            .map(|(part, weight)| weight * (part.at(i, 0) - sums[i]).powi(2))
            .sum()
    };
    let disagreement = (0..rows).map(|i| square(i).sqrt()).collect();
    (Prediction::new(sums, rows, parts[0].cols()), disagreement)
}
