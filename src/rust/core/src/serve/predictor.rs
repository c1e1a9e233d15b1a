//! From a row's features to its prediction and the scale of its error.

use super::forecast::LeadScales;
use crate::data::dataset::Prediction;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::model::ensemble::Ensemble;
use crate::model::pipeline::Member;
use crate::runtime::Control;
use crate::trust::carry::Carry;
use crate::trust::interval::Scores;
use crate::trust::noise::{Noise, Predicted};
use crate::trust::outage::Absent;
use crate::trust::support::{Place, PlaceGraph, Support};
use crate::typed;

typed! {
    /// A model is one of these, and so is its fallback.
    pub struct Predictor<'a> {
        pub members: Vec<Member<'a>>,
        /// What maintenance has added: to a number, or to the log odds of each class.
        pub offset: &'a [f64],
        /// And what it has added on each line.
        pub line_offsets: Option<&'a [f64]>,
        /// Classes have neither. Without `noise`, every row has the scale 1.
        pub noise: Option<Noise<'a>>,
        pub scores: Option<Scores<'a>>,
        /// Only a fallback for numbers has this.
        pub carry: Option<Carry<'a>>,
        /// Only a forecast of numbers has these.
        pub lead_scales: Option<LeadScales<'a>>,
    }
}

/// What the scales of some rows depend on, beside their features.
pub struct Circumstances<'a> {
    pub support: &'a Support<'a>,
    pub places: &'a [Place],
    pub absent: &'a Absent,
    /// Of the latest known target; empty for a predictor that uses none.
    pub ages: &'a [f64],
}

#[derive(Clone, Copy)]
pub struct CircumstancesGraph<'a, 'g> {
    pub place: &'a PlaceGraph<'g>,
    /// For each feature, whether its input is missing or unseen.
    pub is_lost: Tensor<'g>,
    pub age: Option<Tensor<'g>>,
}

pub struct Estimates {
    pub values: Prediction<'static>,
    /// Empty unless they were asked for.
    pub scales: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct EstimatesGraph<'g> {
    pub values: Tensor<'g>,
    pub scales: Tensor<'g>,
}

impl Predictor<'_> {
    /// `lines` has each row's position among the `line_offsets`, from 1, or 0. It may be empty.
    /// With `circumstances`, the scales are wanted too.
    pub fn apply(
        &self,
        x: &Matrix,
        lines: &[i32],
        circumstances: Option<Circumstances>,
        control: &Control,
    ) -> Result<Estimates> {
        let (mut values, disagreement) =
            Ensemble::load(&self.members, x.cols())?.predict_with_disagreement(x, control)?;
        let mut scales = match (circumstances, &self.noise) {
            (None, _) => Vec::new(),
            (Some(_), None) => vec![1.0; x.rows()],
            (Some(Circumstances { support, places, absent, ages }), Some(noise)) => {
                let (values, disagreement) = (values.col(0), &disagreement);
                let rows = Predicted { x, values, disagreement, ages, absent };
                noise.scales(&rows, support, places, control)?
            }
        };
        self.lead_scales.iter().try_for_each(|by_lead| by_lead.apply(x, &mut scales))?;
        if x.rows() > 0 {
            self.add_offsets(&mut values, lines)?;
        }
        Ok(Estimates { values, scales })
    }

    pub fn add_offsets(&self, values: &mut Prediction, lines: &[i32]) -> Result<()> {
        intact([1, values.cols()].contains(&self.offset.len()), "offset")?;
        if values.cols() > 1 {
            let factor = |class: usize| libm::exp(self.offset[class % self.offset.len()]);
            let factors: Vec<f64> = (0..values.cols()).map(factor).collect();
            let odds = |i: usize, class: usize| values.at(i, class) * factors[class];
            let total = |i: usize| (0..values.cols()).map(|class| odds(i, class)).sum();
            let totals: Vec<f64> = (0..values.rows()).map(total).collect();
            *values = Matrix::from_fn(values.rows(), values.cols(), |i, k| odds(i, k) / totals[i]);
            return Ok(());
        }
        let line_offset = |i: usize| {
            let line = usize::try_from(*lines.get(i)? - 1).ok()?;
            self.line_offsets?.get(line).copied()
        };
        for (i, value) in values.col_mut(0).iter_mut().enumerate() {
            *value += self.offset[0] + line_offset(i).unwrap_or(0.0);
        }
        Ok(())
    }

    pub fn export<'g>(
        &self,
        x: Tensor<'g>,
        lines: Option<Tensor<'g>>,
        circumstances: CircumstancesGraph<'_, 'g>,
    ) -> Result<EstimatesGraph<'g>> {
        let (values, disagreement) = Ensemble::load(&self.members, x.width)?.export(x)?;
        let CircumstancesGraph { place, is_lost, age } = circumstances;
        let scales = match &self.noise {
            None => x.filled(1.0),
            Some(noise) => {
                let evidence: Vec<Tensor> = [x, values].into_iter().chain(age).collect();
                noise.export_scales(Tensor::join(&evidence), disagreement, is_lost, place)?
            }
        };
        let scales = self
            .lead_scales
            .iter()
            .try_fold(scales, |scales, by_lead| by_lead.export(x, scales))?;
        let values = if values.width > 1 {
            let odds = values * self.offset.iter().copied().map(libm::exp).collect::<Vec<_>>();
            odds / odds.sum()
        } else if let Some((lines, offsets)) = lines.zip(self.line_offsets) {
            values + (lines.or(0.0).look_up([&[0.0], offsets].concat()) + self.offset)
        } else {
            values + self.offset
        };
        Ok(EstimatesGraph { values, scales })
    }
}
