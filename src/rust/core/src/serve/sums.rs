//! Targets that always add up to one total, such as the yields of a reactor.
//!
//! Their models do not know of each other. What their predictions lack of the total is shared out
//! by the variances of their errors, so the best known target moves least. One that reaches a bound
//! leaves the rest to the others.

use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::typed;

/// Keeps a row in which no target can move from dividing by 0.
const TINY: f64 = 1e-300;

typed! {
    pub struct Sum<'a> {
        pub targets: Vec<usize>,
        pub total: f64,
        /// For each of those targets. The bounds may be infinite.
        pub variances: &'a [f64],
        pub lower: &'a [f64],
        pub upper: &'a [f64],
    }
}

impl Sum<'_> {
    fn check(&self, cols: usize) -> Result<()> {
        let lengths = [self.variances.len(), self.lower.len(), self.upper.len()];
        let is_sound = lengths == [self.targets.len(); 3] && self.targets.iter().all(|&j| j < cols);
        intact(is_sound, "sums")
    }

    /// `fits` has a column for each target of the model. A row that lacks one of the sum stays.
    pub fn apply(&self, fits: &mut Matrix) -> Result<()> {
        self.check(fits.cols())?;
        for row in 0..fits.rows() {
            let mut values: Vec<f64> = self.targets.iter().map(|&j| fits.at(row, j)).collect();
            if values.iter().any(|value| value.is_nan()) {
                continue;
            }
            // Each pass closes the gap, or takes a further target to its bound.
            for _ in &self.targets {
                self.share_out(&mut values);
            }
            self.targets.iter().zip(values).for_each(|(&j, value)| fits.col_mut(j)[row] = value);
        }
        Ok(())
    }

    fn share_out(&self, values: &mut [f64]) {
        let gap = self.total - values.iter().sum::<f64>();
        let weight = |k: usize| {
            let has_room =
                if gap > 0.0 { values[k] < self.upper[k] } else { values[k] > self.lower[k] };
            f64::from(has_room) * self.variances[k]
        };
        let weights: Vec<f64> = (0..values.len()).map(weight).collect();
        let total_weight = weights.iter().sum::<f64>().max(TINY);
        for (k, value) in values.iter_mut().enumerate() {
            let moved = *value + weights[k] / total_weight * gap;
            *value = moved.max(self.lower[k]).min(self.upper[k]);
        }
    }

    pub fn export<'g>(&self, fits: Tensor<'g>) -> Result<Tensor<'g>> {
        self.check(fits.width)?;
        let given = fits.columns(&self.targets);
        let mut values = given;
        for _ in &self.targets {
            let gap = -values.sum() + self.total;
            let has_room = gap
                .exceeds(0.0)
                .pick(values.below(self.upper).number(), values.exceeds(self.lower).number());
            let weights = has_room * self.variances;
            values =
                (values + weights / weights.sum().max(TINY) * gap).max(self.lower).min(self.upper);
        }
        Ok(fits.with_columns(&self.targets, given.is_nan().any().pick(given, values)))
    }
}
