//! A prediction and its interval, within the bounds that the target cannot pass.

use crate::error::intact;
use crate::fields;
use crate::graph::Tensor;

/// The lowest and the highest value of a target. They may be infinite.
#[derive(Clone, Copy)]
pub struct Bounds([f64; 2]);

fields! {
    Bounds, |record, name| {
        let ends = record.reals(name)?;
        intact(ends.len() == 2 && ends[0] <= ends[1], name).map(|()| Bounds([ends[0], ends[1]]))
    };
}

impl Bounds {
    pub fn apply(self, value: f64) -> f64 {
        value.clamp(self.0[0], self.0[1])
    }

    pub fn export(self, values: Tensor<'_>) -> Tensor<'_> {
        let [lowest, highest] = self.0;
        values.below(lowest).pick(lowest, values.exceeds(highest).pick(highest, values))
    }

    /// One end of the interval around a `fit`. `score` says how many times the `scale` it is away.
    pub fn end(self, fit: f64, scale: f64, score: f64) -> f64 {
        self.apply(fit + scale * score)
    }

    pub fn export_end<'g>(
        self,
        fit: Tensor<'g>,
        scale: Tensor<'g>,
        score: Tensor<'g>,
    ) -> Tensor<'g> {
        self.export(fit + scale * score)
    }
}
