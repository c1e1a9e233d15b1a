//! A forecast predicts a row from its origin, which lies a lead of some steps before it. It knows
//! the inputs up to the origin, and later values only of those that are known ahead.

use super::stretches::Stretches;
use crate::data::typed::Index;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::typed;

typed! {
    pub struct Forecast<'a> {
        /// The lead of each row of the table, or one for all. A row of lead 0 only supplies
        /// history.
        pub leads: &'a [f64],
        /// For each input, whether its values are known in advance.
        pub is_ahead: Vec<bool>,
    }

    /// How the errors of a predictor grow over the leads that it serves.
    pub struct LeadScales<'a> {
        /// The feature that holds the lead.
        pub feature: Index,
        /// The scale of the error has a factor for each lead from the `first` on.
        pub first: f64,
        pub factors: &'a [f64],
    }
}

impl Forecast<'_> {
    pub fn fits(&self, inputs: usize) -> bool {
        !self.leads.is_empty() && self.is_ahead.len() == inputs
    }

    pub fn lead_of(&self, row: usize) -> usize {
        self.leads[row % self.leads.len()] as usize
    }

    /// The `inputs` of a table, with what the forecasts of some `rows` see in the place of their
    /// own values. `by_slot` has the inputs in their slots, among which are those rows' `origins`.
    pub fn seen(
        &self,
        inputs: &Matrix,
        by_slot: &Matrix,
        rows: &[usize],
        origins: &[usize],
    ) -> Matrix<'static> {
        let mut seen = inputs.map(|value| value);
        for j in self.unknown_ahead() {
            let (column, laid_out) = (seen.col_mut(j), by_slot.col(j));
            rows.iter().zip(origins).for_each(|(&row, &origin)| column[row] = laid_out[origin]);
        }
        seen
    }

    /// [`Self::seen`] for all slots.
    pub fn export_seen<'g>(&self, by_slot: Tensor<'g>, slots: Stretches<'g>) -> Tensor<'g> {
        let unknown = self.unknown_ahead();
        by_slot.with_columns(&unknown, slots.earlier(by_slot.columns(&unknown), self.lead_of(0)))
    }

    fn unknown_ahead(&self) -> Vec<usize> {
        (0..self.is_ahead.len()).filter(|&j| !self.is_ahead[j]).collect()
    }
}

impl LeadScales<'_> {
    fn check(&self, features: usize) -> Result<f64> {
        intact(self.feature.0 < features && !self.factors.is_empty(), "lead_scales")?;
        Ok((self.factors.len() - 1) as f64)
    }

    /// Multiplies the `scales` of the rows `x` by the factors of their leads.
    pub fn apply(&self, x: &Matrix, scales: &mut [f64]) -> Result<()> {
        let last = self.check(x.cols())?;
        for (scale, lead) in scales.iter_mut().zip(x.col(self.feature.0)) {
            *scale *= self.factors[(lead - self.first).clamp(0.0, last) as usize];
        }
        Ok(())
    }

    pub fn export<'g>(&self, x: Tensor<'g>, scales: Tensor<'g>) -> Result<Tensor<'g>> {
        let last = self.check(x.width)?;
        let place = (x.column(self.feature.0) - self.first).or(0.0).max(0.0).min(last);
        Ok(scales * place.look_up(self.factors))
    }
}
