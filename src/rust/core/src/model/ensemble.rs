//! A model: the weighted sum of some pipelines.

use super::pipeline::Pipeline;
use super::recipe::{Method, Recipe, View};
use crate::data::dataset::Prediction;
use crate::data::record::Record;
use crate::data::typed::Index;
use crate::error::{Error, Result, intact};
use crate::math::matrix::Matrix;
use crate::math::simd::axpy;
use crate::runtime::Control;
use crate::typed;

/// Rows are predicted this many at a time.
const CHUNK: usize = 8_192;

typed! {
    pub struct Member<'a> {
        pub method: Method<'a>,
        pub view: View,
        /// Which of the learner's outputs counts.
        pub output: Index,
        pub weight: f64,
        /// Absent until it is fitted.
        pub pipeline: Option<&'a Record<'a>>,
    }
}

impl Member<'_> {
    pub fn recipe(&self) -> Recipe<'_> {
        Recipe { method: &self.method, view: &self.view }
    }
}

pub struct Ensemble<'a> {
    pub members: Vec<(&'a Member<'a>, Pipeline<'a>)>,
}

impl<'a> Ensemble<'a> {
    /// For a table of `cols` columns.
    pub fn load(members: &'a [Member<'a>], cols: usize) -> Result<Self> {
        intact(!members.is_empty(), "members")?;
        let load = |member: &'a Member<'a>| {
            let record = member.pipeline.ok_or(Error::Damaged("pipeline".into()))?;
            Ok((member, Pipeline::load(member.recipe(), record, cols)?))
        };
        Ok(Ensemble { members: members.iter().map(load).collect::<Result<_>>()? })
    }

    pub fn predict(&self, x: &Matrix, control: &Control) -> Result<Prediction<'static>> {
        control.expect(x.rows().div_ceil(CHUNK));
        let chunks = control.try_map(x.rows().div_ceil(CHUNK), |chunk| {
            let rows: Vec<usize> = (chunk * CHUNK..x.rows()).take(CHUNK).collect();
            let mut sums = vec![0.0; rows.len()];
            for (member, pipeline) in &self.members {
                let outputs = pipeline.outputs(x, &rows, control)?;
                let output = outputs.get(member.output.0).ok_or(Error::Damaged("output".into()))?;
                axpy(member.weight, output.data(), &mut sums);
            }
            Ok(sums)
        })?;
        Ok(Prediction::new(chunks.concat(), x.rows(), 1))
    }
}
