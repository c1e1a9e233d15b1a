//! An expression as ONNX.

use super::function::Function;
use super::{Base, Factor, Sum};
use crate::error::{Error, Result};
use crate::graph::Tensor;

impl Sum {
    pub fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        self.0.iter().try_fold(x.filled(0.0), |sum, term| {
            let times = |product: Tensor<'g>, factor: &Factor| Ok(product * factor.export(x)?);
            Ok(sum + term.factors.iter().try_fold(x.filled(1.0), times)? * term.coefficient.value)
        })
    }
}

impl Factor {
    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let base = match &self.base {
            Base::Input(input) => x.column(*input),
            Base::Call(function, sum) => function.export(sum.export(x)?)?,
        };
        Ok(if self.power.value == 1.0 { base } else { base.with("Pow", self.power.value) })
    }
}

impl Function {
    fn export(self, x: Tensor<'_>) -> Result<Tensor<'_>> {
        Ok(match self {
            Function::Group => x,
            Function::Sin => x.apply("Sin"),
            Function::Cos => x.cos(),
            Function::Tan => x.apply("Sin") / x.cos(),
            Function::Log => x.log(),
            Function::Exp => x.exp(),
            Function::Abs => x.abs(),
            Function::Tanh => x.apply("Tanh"),
            Function::Sinh => (x.exp() - (-x).exp()) / 2.0,
            Function::Cosh => (x.exp() + (-x).exp()) / 2.0,
            Function::Asin | Function::Factorial => {
                return Err(Error::Input(format!(
                    "The model's equation uses {}(), which ONNX lacks in double precision. Fit it \
                     again without the learner `equation`.",
                    self.name()
                )));
            }
        })
    }
}
