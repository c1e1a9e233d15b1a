//! The functions that an expression may call.

use crate::error::{Error, Result};
use crate::math::simd::exp_scaled;
use statrs::function::gamma::digamma;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    /// Brackets.
    Group,
    Sin,
    Asin,
    Log,
    Tanh,
    Cos,
    Exp,
    Abs,
    Sinh,
    Cosh,
    Factorial,
    Tan,
}

use Function::*;

impl Function {
    pub const ALL: [Function; 12] =
        [Group, Sin, Asin, Log, Tanh, Cos, Exp, Abs, Sinh, Cosh, Factorial, Tan];

    /// Its name in R.
    pub fn name(self) -> &'static str {
        ["(", "sin", "asin", "log", "tanh", "cos", "exp", "abs", "sinh", "cosh", "factorial", "tan"]
            [self as usize]
    }

    pub fn named(name: &str) -> Result<Function> {
        Function::ALL.into_iter().find(|f| f.name() == name).ok_or(Error::Damaged("call".into()))
    }

    pub fn at(self, x: f64) -> f64 {
        match self {
            Group => x,
            Sin => libm::sin(x),
            Asin => libm::asin(x),
            Log => libm::log(x),
            Tanh => libm::tanh(x),
            Cos => libm::cos(x),
            Exp => libm::exp(x),
            Abs => x.abs(),
            Sinh => libm::sinh(x),
            Cosh => libm::cosh(x),
            Factorial => libm::tgamma(x + 1.0),
            Tan => libm::tan(x),
        }
    }

    pub fn apply(self, values: &mut [f64]) {
        match self {
            Group => {}
            Exp => exp_scaled(1.0, values),
            _ => values.iter_mut().for_each(|value| *value = self.at(*value)),
        }
    }

    /// The derivative at `x`, where the function is `value`.
    #[inline]
    pub fn derivative(self, x: f64, value: f64) -> f64 {
        match self {
            Group => 1.0,
            Sin => libm::cos(x),
            Asin => 1.0 / (1.0 - x * x).sqrt(),
            Log => 1.0 / x,
            Tanh => 1.0 - value * value,
            Cos => -libm::sin(x),
            Exp => value,
            Abs => x.signum(),
            Sinh => libm::cosh(x),
            Cosh => libm::sinh(x),
            Factorial if x > -1.0 => value * digamma(x + 1.0),
            Factorial => f64::NAN,
            Tan => 1.0 + value * value,
        }
    }
}
