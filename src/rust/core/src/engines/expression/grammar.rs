//! The probabilistic grammar of Chaushevska, Todorovski, Brence and Džeroski, "Learning the
//! Probabilities in Probabilistic Context-Free Grammars for Arithmetical Expressions from Equation
//! Corpora". C is a constant and V an input.

use super::function::Function;
use super::{Factor, Number, Sum, Term};
use crate::math::draw::pick;
use crate::seed::Rng;
use rand::RngExt;

pub const PUBLISHED: [&str; 3] = ["hand", "feynman", "wikipedia"];

/// Each rule, and its probability in the published grammars. Their `ln` and `log` are one here.
/// The rules of R start with those of [`Function::ALL`].
pub const RULES: [(&str, [f64; 3]); 23] = [
    ("S -> S + F", [0.2, 0.1034, 0.2004]),
    ("S -> S - F", [0.2, 0.1552, 0.1108]),
    ("S -> F", [0.6, 0.7414, 0.6888]),
    ("F -> F * T", [0.2, 0.3635, 0.3349]),
    ("F -> F / T", [0.2, 0.2446, 0.1098]),
    ("F -> T", [0.6, 0.3919, 0.5553]),
    ("T -> R", [0.2, 0.1554, 0.1746]),
    ("T -> C", [0.4, 0.1338, 0.1174]),
    ("T -> V", [0.4, 0.7108, 0.7082]),
    ("R -> (S)", [0.3, 0.5391, 0.6841]),
    ("R -> sin(S)", [0.1, 0.1130, 0.0249]),
    ("R -> asin(S)", [0.1, 0.0173, 0.0]),
    ("R -> log(S)", [0.1, 0.0087, 0.0479]),
    ("R -> tanh(S)", [0.1, 0.0087, 0.0045]),
    ("R -> cos(S)", [0.1, 0.0956, 0.0435]),
    ("R -> exp(S)", [0.1, 0.0872, 0.0780]),
    ("R -> abs(S)", [0.0, 0.0, 0.0211]),
    ("R -> sinh(S)", [0.0, 0.0, 0.0032]),
    ("R -> cosh(S)", [0.0, 0.0, 0.0026]),
    ("R -> factorial(S)", [0.0, 0.0, 0.0019]),
    ("R -> tan(S)", [0.0, 0.0, 0.0019]),
    ("R -> sqrt(S)", [0.1, 0.1304, 0.0831]),
    ("R -> (S)^(S)", [0.0, 0.0, 0.0032]),
];

#[derive(Clone)]
pub struct Grammar {
    /// One for each of [`RULES`]. Only their ratios within a symbol matter.
    pub probabilities: Vec<f64>,
    pub inputs: usize,
}

impl Grammar {
    pub fn published(number: usize, inputs: usize) -> Grammar {
        Grammar { probabilities: RULES.iter().map(|rule| rule.1[number]).collect(), inputs }
    }

    /// Sums, products and quotients only.
    pub fn arithmetic(inputs: usize) -> Grammar {
        let mut grammar = Grammar::published(0, inputs);
        grammar.probabilities[10..].fill(0.0);
        grammar
    }

    /// The probabilities of the rules of R.
    pub fn calls(&self) -> &[f64] {
        &self.probabilities[9..]
    }

    pub fn input(&self, rng: &mut Rng) -> usize {
        rng.random_range(0..self.inputs as u32) as usize
    }

    /// Draws from S. Each T uses up one of `room`, and the draw fails when none is left. `leaves`
    /// counts the Cs and Vs.
    pub fn sum(&self, room: &mut usize, leaves: &mut usize, rng: &mut Rng) -> Option<Sum> {
        let mut terms = Vec::new();
        loop {
            let rule = pick(&self.probabilities[..3], rng);
            let mut term = self.term(room, leaves, rng)?;
            term.coefficient.value *= if rule == 1 { -1.0 } else { 1.0 };
            terms.push(term);
            if rule == 2 {
                return Some(Sum(terms));
            }
        }
    }

    /// Draws from F.
    pub fn term(&self, room: &mut usize, leaves: &mut usize, rng: &mut Rng) -> Option<Term> {
        let mut term = Term::plain(Vec::new());
        loop {
            *room = room.checked_sub(1)?;
            let rule = pick(&self.probabilities[3..6], rng);
            let power = if rule == 1 { -1.0 } else { 1.0 };
            let kind = pick(&self.probabilities[6..9], rng);
            *leaves += usize::from(kind > 0);
            match kind {
                0 => {
                    let (call, inner) = (pick(self.calls(), rng), self.sum(room, leaves, rng)?.0);
                    term.factors.push(match Function::ALL.get(call) {
                        Some(&function) => Factor::call(function, inner, power),
                        None if call == Function::ALL.len() => {
                            Factor::call(Function::Group, inner, power / 2.0)
                        }
                        None => {
                            let exponent =
                                Factor::call(Function::Group, self.sum(room, leaves, rng)?.0, 1.0);
                            let product = Term::plain(vec![
                                exponent,
                                Factor::call(Function::Log, inner, 1.0),
                            ]);
                            Factor::call(Function::Exp, vec![product], power)
                        }
                    });
                }
                1 => term.coefficient = Number::OPEN,
                _ => term.factors.push(Factor::input(self.input(rng), power)),
            }
            if rule == 2 {
                return Some(term);
            }
        }
    }
}
