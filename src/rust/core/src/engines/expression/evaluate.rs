//! An expression's values on all rows at once, and their derivatives in its constants.

use super::function::Function;
use super::{Base, Factor, Sum, Term};
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, exp_scaled};
use std::sync::OnceLock;

/// Rows to evaluate on. An input's logs are kept, since fitted powers need them again and again.
pub struct Inputs {
    pub x: Matrix<'static>,
    logs: Vec<OnceLock<Vec<f64>>>,
}

impl Inputs {
    pub fn new(x: Matrix<'static>) -> Inputs {
        Inputs { logs: vec![OnceLock::new(); x.cols()], x }
    }

    fn logs(&self, input: usize) -> Vec<f64> {
        self.logs[input].get_or_init(|| logs(self.x.col(input))).clone()
    }
}

fn logs(values: &[f64]) -> Vec<f64> {
    values.iter().map(|&value| libm::log(value)).collect()
}

pub fn multiply(values: &mut [f64], by: &[f64]) {
    values.iter_mut().zip(by).for_each(|(value, by)| *value *= by);
}

/// Where wanted, gains a column of derivatives for each constant that is met.
pub type Jacobian<'a> = Option<&'a mut Vec<Vec<f64>>>;

fn chain(jacobian: &mut Jacobian, from: usize, by: impl FnOnce() -> Vec<f64>) {
    if let Some(jacobian) = jacobian.as_mut().filter(|jacobian| jacobian.len() > from) {
        let by = by();
        jacobian[from..].iter_mut().for_each(|column| multiply(column, &by));
    }
}

fn count(jacobian: &Jacobian) -> usize {
    jacobian.as_ref().map_or(0, |jacobian| jacobian.len())
}

impl Factor {
    pub fn evaluate(&self, inputs: &Inputs, jacobian: &mut Jacobian) -> Vec<f64> {
        let first = count(jacobian);
        let base = match &self.base {
            Base::Input(input) => inputs.x.col(*input).to_vec(),
            Base::Call(Function::Group, sum) => sum.evaluate(inputs, jacobian),
            Base::Call(function, sum) => {
                let arguments = sum.evaluate(inputs, jacobian);
                let mut values = arguments.clone();
                function.apply(&mut values);
                chain(jacobian, first, || {
                    arguments
                        .iter()
                        .zip(&values)
                        .map(|(&x, &v)| function.derivative(x, v))
                        .collect()
                });
                values
            }
        };
        let power = self.power.value;
        let mut bases = None;
        let values: Vec<f64> = match if self.power.fitted { f64::NAN } else { power } {
            1.0 => return base,
            -1.0 => base.iter().map(|b| 1.0 / b).collect(),
            2.0 => base.iter().map(|b| b * b).collect(),
            -2.0 => base.iter().map(|b| 1.0 / (b * b)).collect(),
            3.0 => base.iter().map(|b| b * b * b).collect(),
            0.5 => base.iter().map(|b| b.sqrt()).collect(),
            -0.5 => base.iter().map(|b| 1.0 / b.sqrt()).collect(),
            whole if whole.fract() == 0.0 && base.iter().any(|b| *b <= 0.0) => {
                base.iter().map(|&b| libm::pow(b, whole)).collect()
            }
            _ => {
                let mut values = if let Base::Input(input) = self.base {
                    inputs.logs(input)
                } else {
                    logs(&base)
                };
                bases = (self.power.fitted && jacobian.is_some()).then(|| values.clone());
                exp_scaled(power, &mut values);
                values
            }
        };
        chain(jacobian, first, || {
            base.iter()
                .zip(&values)
                .map(|(b, v)| if *b == 0.0 { 0.0 } else { power * v / b })
                .collect()
        });
        if let (Some(jacobian), Some(logs)) = (jacobian, bases) {
            jacobian.push(
                logs.iter().zip(&values).map(|(log, value)| log.max(-700.0) * value).collect(),
            );
        }
        values
    }
}

impl Term {
    /// The product of the factors, without the coefficient.
    pub fn product(&self, inputs: &Inputs, jacobian: &mut Jacobian) -> Vec<f64> {
        let (first, mut product) = (count(jacobian), vec![1.0; inputs.x.rows()]);
        for factor in &self.factors {
            let factor_start = count(jacobian);
            let values = factor.evaluate(inputs, jacobian);
            for (k, column) in
                jacobian.iter_mut().flat_map(|jacobian| jacobian.iter_mut()).enumerate().skip(first)
            {
                multiply(column, if k < factor_start { &values } else { &product });
            }
            multiply(&mut product, &values);
        }
        product
    }
}

impl Sum {
    pub fn evaluate(&self, inputs: &Inputs, jacobian: &mut Jacobian) -> Vec<f64> {
        let mut total = vec![0.0; inputs.x.rows()];
        for term in &self.0 {
            let (first, coefficient) = (count(jacobian), term.coefficient);
            let product = term.product(inputs, jacobian);
            axpy(coefficient.value, &product, &mut total);
            chain(jacobian, first, || vec![coefficient.value; product.len()]);
            if let Some(jacobian) = jacobian.as_mut().filter(|_| coefficient.fitted) {
                jacobian.insert(first, product);
            }
        }
        total
    }

    pub fn values(&self, inputs: &Inputs) -> Vec<f64> {
        self.evaluate(inputs, &mut None)
    }
}
