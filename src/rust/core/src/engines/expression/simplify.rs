//! Brings a tree into its one standard form. Constants may change: they are fitted afterwards.

use super::function::Function;
use super::{Base, Factor, Number, Sum, Term};
use crate::seed::Seed;
use std::f64::consts::PI;

fn mix(seed: Seed, number: Number) -> Seed {
    seed.part(if number.fitted { 1 } else { (number.value.to_bits() >> 32) as usize })
}

impl Base {
    fn shape(&self) -> u64 {
        match self {
            Base::Input(input) => *input as u64,
            Base::Call(function, sum) => Seed(sum.shape()).part(*function as usize).0 | 1 << 63,
        }
    }
}

impl Term {
    fn shape(&self) -> u64 {
        self.factors
            .iter()
            .fold(Seed(0), |seed, f| mix(Seed(seed.0 ^ f.base.shape()).part(0), f.power))
            .0
    }

    fn has_inner_constants(&self) -> bool {
        self.factors
            .iter()
            .any(|f| f.power.fitted || matches!(&f.base, Base::Call(_, sum) if sum.constants() > 0))
    }

    fn simplify(&mut self) {
        let mut flat: Vec<Factor> = Vec::new();
        for mut factor in std::mem::take(&mut self.factors) {
            let Base::Call(function, sum) = &mut factor.base else {
                flat.push(factor);
                continue;
            };
            sum.simplify_within(*function);
            if sum.0.iter().all(|term| term.factors.is_empty()) {
                self.coefficient.fitted = true;
            } else if *function == Function::Group && sum.0.len() == 1 {
                flat.extend(sum.0.remove(0).factors.into_iter().map(|mut inner| {
                    inner.power.value *= factor.power.value;
                    inner.power.fitted |= factor.power.fitted;
                    inner
                }));
            } else {
                if *function == Function::Exp {
                    for term in &mut sum.0 {
                        term.coefficient.value *= factor.power.value;
                        term.coefficient.fitted |= term.coefficient.value.abs() != 1.0;
                    }
                    factor.power = Number::fixed(1.0);
                }
                flat.push(factor);
            }
        }
        flat.sort_by_cached_key(|factor| factor.base.shape());
        for factor in flat {
            match (self.factors.last_mut(), factor) {
                (Some(last), factor) if last.base == factor.base => {
                    last.power.value += factor.power.value;
                    last.power.fitted |= factor.power.fitted;
                }
                (_, factor) => self.factors.push(factor),
            }
        }
        self.factors.retain(|factor| !factor.power.is(0.0));
    }
}

impl Sum {
    /// A hash of all but the values of the fitted constants.
    pub fn shape(&self) -> u64 {
        self.0
            .iter()
            .fold(Seed(1), |seed, term| mix(Seed(seed.0 ^ term.shape()).part(0), term.coefficient))
            .0
    }

    /// For a whole expression, all of whose coefficients are fitted.
    pub fn simplify(&mut self) {
        self.0.iter_mut().for_each(|term| term.coefficient.fitted = true);
        self.simplify_terms();
        if self.0.is_empty() {
            self.0.push(Term::open(Vec::new()));
        }
    }

    fn simplify_terms(&mut self) {
        let mut flat = Vec::new();
        for mut term in std::mem::take(&mut self.0) {
            term.simplify();
            match &mut term.factors[..] {
                [Factor { base: Base::Call(Function::Group, sum), power }] if power.is(1.0) => flat
                    .extend(sum.0.drain(..).map(|mut inner| {
                        inner.coefficient.value *= term.coefficient.value;
                        inner.coefficient.fitted |= term.coefficient.fitted;
                        inner
                    })),
                _ => flat.push(term),
            }
        }
        flat.sort_by_cached_key(Term::shape);
        flat.dedup_by(|term, kept| {
            let alike = term.shape() == kept.shape() && !term.has_inner_constants();
            if alike {
                kept.coefficient =
                    Number { value: kept.coefficient.value + term.coefficient.value, fitted: true };
            }
            alike
        });
        flat.iter_mut()
            .for_each(|term| term.coefficient.fitted |= term.coefficient.value.abs() != 1.0);
        self.0 = flat;
    }

    fn simplify_within(&mut self, function: Function) {
        self.simplify_terms();
        if function == Function::Exp {
            // The coefficient outside does the work of an added constant.
            self.0.retain(|term| !term.factors.is_empty());
        }
        // So it does of a common factor within brackets.
        let scalable = matches!(function, Function::Group | Function::Abs);
        if scalable && self.0.iter().all(|term| term.coefficient.fitted) {
            let simplest = (0..self.0.len())
                .min_by_key(|&k| self.0[k].factors.iter().all(|f| f.power.value < 0.0));
            if let Some(k) = simplest {
                let lead = Some(self.0[k].coefficient.value)
                    .filter(|value| value.is_normal())
                    .unwrap_or(1.0);
                self.0.iter_mut().for_each(|term| term.coefficient.value /= lead.abs());
                self.0[k].coefficient = Number::fixed(lead.signum());
            }
        }
    }
}

impl Sum {
    /// Writes `a / (b / x + 1)` as `a x / (b + x)`, which is longer but the form that engineers
    /// know.
    pub fn clear_fractions(&mut self) {
        let divisors = |term: &Term| -> Vec<Factor> {
            let below = term.factors.iter().filter(|f| {
                matches!(f.base, Base::Input(_)) && f.power.value < 0.0 && !f.power.fitted
            });
            below.map(|f| Factor { power: Number::fixed(-f.power.value), ..f.clone() }).collect()
        };
        for term in &mut self.0 {
            let mut lifted = Vec::new();
            for factor in term.factors.iter_mut().filter(|factor| factor.power.is(-1.0)) {
                let Base::Call(Function::Group, sum) = &mut factor.base else { continue };
                let fractions: Vec<_> =
                    sum.0.iter().map(divisors).filter(|of_term| !of_term.is_empty()).collect();
                if let [only] = &fractions[..] {
                    sum.0.iter_mut().for_each(|inner| inner.factors.extend(only.clone()));
                    lifted.extend(only.clone());
                }
            }
            term.factors.extend(lifted);
        }
        self.simplify();
    }
}

impl Sum {
    /// Takes whole half turns out of the constant within a sine or a cosine, so that
    /// `sin(x + 9.42)` becomes `-sin(x)`.
    pub fn reduce_phases(&mut self) {
        for term in &mut self.0 {
            for factor in &mut term.factors {
                let Base::Call(function, sum) = &mut factor.base else { continue };
                sum.reduce_phases();
                let is_wave = matches!(function, Function::Sin | Function::Cos);
                let phase = sum.0.iter_mut().find(|inner| inner.factors.is_empty());
                if let Some(phase) = phase.filter(|_| is_wave && factor.power.value.fract() == 0.0)
                {
                    let half_turns = (phase.coefficient.value / PI).round();
                    phase.coefficient.value -= half_turns * PI;
                    term.coefficient.value *= libm::pow(-1.0, half_turns * factor.power.value);
                }
            }
        }
    }
}
