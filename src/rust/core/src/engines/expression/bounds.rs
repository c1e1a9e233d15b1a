//! Whether an expression has a pole within a box of inputs, by interval arithmetic.

use super::function::Function;
use super::{Base, Factor, Sum};
use crate::math::stats::range;
use std::f64::consts::{FRAC_PI_2, PI};

pub type Span = (f64, f64);

/// Intervals overstate an input that occurs twice, so a doubtful box is halved this often.
const HALVINGS: usize = 8;

pub fn is_bounded(sum: &Sum, spans: &[Span]) -> bool {
    if span_of(sum, spans).is_some() {
        return true;
    }
    let mut used = Vec::new();
    inputs_of(sum, &mut used);
    used.sort_unstable();
    let repeated: Vec<usize> =
        used.chunk_by(|a, b| a == b).filter(|run| run.len() > 1).map(|run| run[0]).collect();
    !repeated.is_empty() && in_halves(sum, &mut spans.to_vec(), &repeated, 0)
}

fn in_halves(sum: &Sum, spans: &mut [Span], inputs: &[usize], depth: usize) -> bool {
    let input = inputs[depth % inputs.len()];
    let (lo, hi) = spans[input];
    let bounded = [(lo, lo.midpoint(hi)), (lo.midpoint(hi), hi)].into_iter().all(|half| {
        spans[input] = half;
        span_of(sum, spans).is_some()
            || (depth < HALVINGS && in_halves(sum, spans, inputs, depth + 1))
    });
    spans[input] = (lo, hi);
    bounded
}

fn inputs_of(sum: &Sum, used: &mut Vec<usize>) {
    for factor in sum.0.iter().flat_map(|term| &term.factors) {
        match &factor.base {
            Base::Input(input) => used.push(*input),
            Base::Call(_, inner) => inputs_of(inner, used),
        }
    }
}

/// An interval that holds all values, or `None` if there may be no finite one.
fn span_of(sum: &Sum, spans: &[Span]) -> Option<Span> {
    let mut total = (0.0, 0.0);
    for term in &sum.0 {
        let mut product = (term.coefficient.value, term.coefficient.value);
        for factor in &term.factors {
            let (lo, hi) = factor_span(factor, spans)?;
            product = range(&[product.0 * lo, product.0 * hi, product.1 * lo, product.1 * hi]);
        }
        total = (total.0 + product.0, total.1 + product.1);
    }
    (total.0.is_finite() && total.1.is_finite()).then_some(total)
}

fn factor_span(factor: &Factor, spans: &[Span]) -> Option<Span> {
    let (lo, hi) = match &factor.base {
        Base::Input(input) => spans[*input],
        Base::Call(function, sum) => call_span(*function, span_of(sum, spans)?)?,
    };
    let power = factor.power.value;
    // A root of a negative number is undefined, which is no pole.
    let (lo, hi) = if power.fract() == 0.0 { (lo, hi) } else { (lo.max(0.0), hi.max(0.0)) };
    let nearest_zero = 0_f64.max(lo).min(hi);
    (power > 0.0 || nearest_zero != 0.0)
        .then(|| range(&[lo, nearest_zero, hi].map(|x| libm::pow(x, power))))
}

fn call_span(function: Function, (lo, hi): Span) -> Option<Span> {
    let through = |turn: f64| range(&[lo, turn.max(lo).min(hi), hi].map(|x| function.at(x)));
    // Whether the interval holds `offset` plus a multiple of pi.
    let holds = |offset: f64| ((hi - offset) / PI).floor() > ((lo - offset) / PI).floor();
    match function {
        Function::Log if lo <= 0.0 => None,
        Function::Factorial if lo <= -1.0 => None,
        Function::Tan if holds(FRAC_PI_2) => None,
        Function::Sin if holds(FRAC_PI_2) => Some((-1.0, 1.0)),
        Function::Cos if holds(0.0) => Some((-1.0, 1.0)),
        Function::Asin => Some((libm::asin(lo.clamp(-1.0, 1.0)), libm::asin(hi.clamp(-1.0, 1.0)))),
        Function::Factorial => Some(through(0.461_632_145)),
        _ => Some(through(0.0)),
    }
}
