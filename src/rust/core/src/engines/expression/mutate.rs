//! Local changes to an expression.

use super::function::Function;
use super::grammar::Grammar;
use super::{Base, Factor, Number, Sum, Term};
use crate::math::draw::pick;
use crate::seed::Rng;
use rand::RngExt;

pub fn below(n: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..n as u32) as usize
}

/// A random sum within `sum`, or itself.
fn any_sum<'a>(sum: &'a mut Sum, rng: &mut Rng) -> &'a mut Sum {
    let count = sum.inner().count();
    if count == 0 || rng.random_bool(0.45) {
        return sum;
    }
    let factors = sum.0.iter_mut().flat_map(|term| &mut term.factors);
    let mut inner = factors.filter_map(|factor| match &mut factor.base {
        Base::Call(_, inner) => Some(inner),
        Base::Input(_) => None,
    });
    any_sum(inner.nth(below(count, rng)).expect("counted"), rng)
}

/// Frees the coefficients within calls. Grammars that were learned from physics seldom draw a
/// constant, yet data with units needs one wherever unlike things are added.
pub fn with_units(terms: &mut [Term]) {
    for term in terms {
        term.coefficient = Number::OPEN;
        for factor in &mut term.factors {
            if let Base::Call(_, inner) = &mut factor.base {
                with_units(&mut inner.0);
            }
        }
    }
}

pub struct Mutator<'a> {
    pub grammar: &'a Grammar,
    pub rng: &'a mut Rng,
}

impl Mutator<'_> {
    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[below(options.len(), self.rng)]
    }

    fn input(&mut self) -> Factor {
        let power = self.choose(&[1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 2.0, 0.5]);
        Factor::input(self.grammar.input(self.rng), power)
    }

    /// Rare functions get more of a chance than the grammar gives them, but absent ones get none.
    fn function(&mut self) -> Function {
        let weights: Vec<f64> =
            self.grammar.calls()[..Function::ALL.len()].iter().map(|p| p.sqrt()).collect();
        Function::ALL[pick(&weights, self.rng)]
    }

    fn term(&mut self) -> Term {
        let mut drawn = match below(8, self.rng) {
            0 | 1 => None,
            2..=4 => Some(Term::open(vec![self.input()])),
            5 => Some(Term::open(vec![self.input(), self.input()])),
            _ => self.grammar.term(&mut 5, &mut 0, self.rng),
        };
        with_units(drawn.as_mut_slice());
        drawn.unwrap_or(Term::open(Vec::new()))
    }

    /// A call around `factors`, which may gain a second term.
    fn around(&mut self, factors: Vec<Factor>) -> Factor {
        let function = if self.rng.random_bool(0.3) { Function::Group } else { self.function() };
        let mut terms = vec![Term::open(factors)];
        if function == Function::Log && self.rng.random_bool(0.5) {
            terms[0].coefficient = Number::fixed(1.0);
        }
        if function == Function::Group || self.rng.random_bool(0.25) {
            terms.push(if self.rng.random_bool(0.5) {
                Term::open(Vec::new())
            } else {
                self.term()
            });
        }
        let powers: &[f64] = match function {
            Function::Group => &[1.0, 1.0, -1.0, -1.0, -1.0, 0.5, 2.0],
            Function::Log => &[1.0, 1.0, -1.0],
            _ => &[1.0],
        };
        Factor::call(function, terms, self.choose(powers))
    }

    /// Changes one thing. `mate` may donate a part.
    pub fn change(&mut self, whole: &mut Sum, mate: &Sum) {
        let sum = any_sum(whole, self.rng);
        if sum.0.is_empty() {
            return;
        }
        let k = below(sum.0.len(), self.rng);
        match pick(&[10.0, 10.0, 3.0, 3.0, 3.0, 3.0, 4.0, 3.0, 61.0], self.rng) {
            0 => sum.0.push(self.term()),
            1 => drop(sum.0.remove(k)),
            2 => sum.0[k] = self.term(),
            3 => {
                let mut copy = Term::open(sum.0[k].factors.clone());
                copy.factors.push(self.input());
                sum.0.push(copy);
            }
            4 => {
                let mut mate = mate.clone();
                let source = any_sum(&mut mate, self.rng);
                let given = source.0.swap_remove(below(source.0.len(), self.rng)).factors;
                if self.rng.random_bool(0.5) {
                    sum.0.push(Term::open(given))
                } else {
                    sum.0[k].factors.extend(given)
                }
            }
            5 => {
                let factor = self.input();
                sum.0.iter_mut().for_each(|term| term.factors.push(factor.clone()));
            }
            6 => {
                let number = &mut sum.0[k].coefficient;
                *number = if number.fitted && !number.value.is_nan() {
                    Number::fixed(number.value.signum())
                } else {
                    Number { fitted: true, ..*number }
                };
            }
            7 => self.factor_out(sum, k),
            _ => self.change_term(&mut sum.0[k]),
        }
    }

    /// Takes one factor of term `k` out of the whole sum.
    fn factor_out(&mut self, sum: &mut Sum, k: usize) {
        if sum.0.len() > 1 && !sum.0[k].factors.is_empty() {
            let common = sum.0[k].factors[below(sum.0[k].factors.len(), self.rng)].clone();
            let mut inverse = common.clone();
            inverse.power.value *= -1.0;
            sum.0.iter_mut().for_each(|term| term.factors.push(inverse.clone()));
            let rest = Factor::call(Function::Group, std::mem::take(&mut sum.0), 1.0);
            sum.0.push(Term::plain(vec![common, rest]));
        }
    }

    fn change_term(&mut self, term: &mut Term) {
        let factors = &mut term.factors;
        let k = below(factors.len().max(1), self.rng);
        let weights = [12.0, 12.0, 9.0, 10.0, 5.0, 4.0, 4.0, 20.0];
        match pick(&weights[..if factors.is_empty() { 2 } else { 8 }], self.rng) {
            0 => factors.push(self.input()),
            1 => {
                let inner = (0..self.choose(&[1, 1, 1, 2])).map(|_| self.input()).collect();
                factors.push(self.around(inner));
            }
            2 => drop(factors.remove(k)),
            3 => {
                // The inner power is the same, its inverse, or 1.
                let mut inner = factors.remove(k);
                inner.power = self.choose(&[
                    inner.power,
                    Number { value: -inner.power.value, ..inner.power },
                    Number::fixed(1.0),
                    Number::fixed(-1.0),
                ]);
                let mut inner = vec![inner];
                while !factors.is_empty() && self.rng.random_bool(0.25) {
                    inner.push(factors.remove(below(factors.len(), self.rng)));
                }
                factors.push(self.around(inner));
            }
            4 => factors[k].base = self.input().base,
            5 => factors
                .iter_mut()
                .filter(|f| matches!(f.base, Base::Input(_)))
                .for_each(|f| f.power.fitted = true),
            6 => {
                if let Base::Call(function, _) = &mut factors[k].base {
                    *function = self.function();
                }
            }
            _ => self.change_power(factors, k),
        }
        if !term.coefficient.fitted && self.rng.random_bool(0.5) {
            term.coefficient = Number::OPEN;
        }
    }

    fn change_power(&mut self, factors: &mut [Factor], k: usize) {
        let round = |power: &mut Number, parts: f64| {
            *power = Number::fixed((power.value * parts).round() / parts)
        };
        let power = &mut factors[k].power;
        match (power.fitted, below(4, self.rng)) {
            (true, 0 | 1) => factors.iter_mut().for_each(|factor| round(&mut factor.power, 2.0)),
            (true, _) => round(power, self.choose(&[1.0, 2.0, 2.0, 3.0, 4.0])),
            (false, 0 | 1) => power.fitted = true,
            (false, 2) => power.value += self.choose(&[-1.0, -0.5, 0.5, 1.0]),
            (false, _) => power.value = self.choose(&[1.0, -1.0, -power.value]),
        }
    }
}
