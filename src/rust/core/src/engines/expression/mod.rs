//! Expression trees, for equations and for the formula of an evolved ensemble.
//!
//! A tree is a sum of products of powers. Equal formulas then mostly have equal trees, no constant
//! is redundant, and a small change to the tree is a small change to the formula.

pub mod bounds;
pub mod evaluate;
mod export;
pub mod fit;
pub mod front;
pub mod function;
pub mod grammar;
pub mod mutate;
pub mod search;
pub mod simplify;

use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::record;
use function::Function;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sum(pub Vec<Term>);

#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub coefficient: Number,
    pub factors: Vec<Factor>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Factor {
    pub base: Base,
    pub power: Number,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Base {
    Input(usize),
    Call(Function, Sum),
}

/// A fitted number that is NaN still needs a start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    pub value: f64,
    pub fitted: bool,
}

impl Number {
    pub const OPEN: Number = Number { value: f64::NAN, fitted: true };

    pub const fn fixed(value: f64) -> Number {
        Number { value, fitted: false }
    }

    pub fn is(self, value: f64) -> bool {
        self == Number::fixed(value)
    }
}

impl Factor {
    pub fn input(input: usize, power: f64) -> Factor {
        Factor { base: Base::Input(input), power: Number::fixed(power) }
    }

    pub fn call(function: Function, terms: Vec<Term>, power: f64) -> Factor {
        Factor { base: Base::Call(function, Sum(terms)), power: Number::fixed(power) }
    }

    fn size(&self) -> usize {
        let base = match &self.base {
            Base::Input(_) => 1,
            Base::Call(function, sum) => sum.size() + usize::from(*function != Function::Group),
        };
        match self.power.value.abs() {
            _ if self.power.fitted => base + 2,
            1.0 => base,
            0.5 => base + 1,
            _ => base + 2,
        }
    }
}

impl Term {
    /// With a coefficient still to be fitted.
    pub fn open(factors: Vec<Factor>) -> Term {
        Term { coefficient: Number::OPEN, factors }
    }

    pub fn plain(factors: Vec<Factor>) -> Term {
        Term { coefficient: Number::fixed(1.0), factors }
    }

    fn size(&self) -> usize {
        let shown = self.coefficient.fitted || self.factors.iter().all(|f| f.power.value < 0.0);
        self.factors.iter().map(|factor| factor.size() + 1).sum::<usize>() + 2 * usize::from(shown)
            - 1
    }
}

impl Sum {
    /// The number of symbols in the written formula: inputs, numbers, operators and functions.
    pub fn size(&self) -> usize {
        self.0.iter().map(|term| term.size() + 1).sum::<usize>().max(2) - 1
    }

    fn inner(&self) -> impl Iterator<Item = &Sum> {
        self.0.iter().flat_map(|term| &term.factors).filter_map(|factor| match &factor.base {
            Base::Call(_, sum) => Some(sum),
            Base::Input(_) => None,
        })
    }

    /// The calls of functions other than `exp` and `log`, which a search finds by luck more often
    /// than a plant obeys them.
    pub fn exotic_calls(&self) -> usize {
        let calls = self.0.iter().flat_map(|term| &term.factors).map(|factor| match &factor.base {
            Base::Call(Function::Group | Function::Exp | Function::Log, sum) => sum.exotic_calls(),
            Base::Call(_, sum) => sum.exotic_calls() + 1,
            Base::Input(_) => 0,
        });
        calls.sum()
    }

    pub fn depth(&self) -> usize {
        self.inner().map(Sum::depth).max().unwrap_or(0) + 1
    }

    /// Visits the fitted numbers, in the order of the columns of the Jacobian.
    pub fn each_constant(&mut self, visit: &mut impl FnMut(&mut f64)) {
        for term in &mut self.0 {
            if term.coefficient.fitted {
                visit(&mut term.coefficient.value);
            }
            for factor in &mut term.factors {
                if let Base::Call(_, sum) = &mut factor.base {
                    sum.each_constant(visit);
                }
                if factor.power.fitted {
                    visit(&mut factor.power.value);
                }
            }
        }
    }

    pub fn constants(&self) -> usize {
        let powers = |term: &Term| term.factors.iter().filter(|f| f.power.fitted).count();
        let outermost =
            self.0.iter().map(|term| usize::from(term.coefficient.fitted) + powers(term));
        outermost.chain(self.inner().map(Sum::constants)).sum()
    }

    pub fn to_record(&self) -> Owned {
        let factor = |factor: &Factor| {
            let base = match &factor.base {
                Base::Input(input) => record!("input" => input + 1),
                Base::Call(function, sum) => {
                    record!("call" => function.name(), "of" => sum.to_record())
                }
            };
            base.with("power", factor.power.value)
        };
        let term = |term: &Term| {
            let factors: Vec<Owned> = term.factors.iter().map(factor).collect();
            record!("coefficient" => term.coefficient.value, "factors" => factors)
        };
        record!("terms" => self.0.iter().map(term).collect::<Vec<_>>())
    }

    pub fn from_record(record: &Record, inputs: usize) -> Result<Sum> {
        let factor = |record: &Record| {
            let base = if record.get("input").is_some() {
                let input = record.count("input")?;
                intact((1..=inputs).contains(&input), "input")?;
                Base::Input(input - 1)
            } else {
                Base::Call(
                    Function::named(record.text("call")?)?,
                    Sum::from_record(record.record("of")?, inputs)?,
                )
            };
            Ok(Factor { base, power: Number::fixed(record.real("power")?) })
        };
        let term = |record: &Record| {
            let factors =
                record.records("factors")?.into_iter().map(factor).collect::<Result<_>>()?;
            Ok(Term { coefficient: Number::fixed(record.real("coefficient")?), factors })
        };
        record.records("terms")?.into_iter().map(term).collect::<Result<_>>().map(Sum)
    }
}
