use selfx_core::data::record::{Owned, Record};
use selfx_core::engines::expression::Sum;
use selfx_core::engines::expression::evaluate::Inputs;
use selfx_core::engines::expression::front::{self, Equation};
use selfx_core::engines::expression::grammar::{Grammar, PUBLISHED, RULES};
use selfx_core::error::{Result, intact};
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;
use selfx_core::{record, typed};

typed! {
    pub struct Nothing {}
    pub struct Discover<'a> {
        x: Matrix<'a>,
        y: &'a [f64],
        probabilities: Vec<f64>,
        fits: usize,
        orness: f64,
        seed: Seed,
    }
    pub struct Evaluate<'a> { x: Matrix<'a>, tree: &'a Record<'a> }
}

pub fn grammars(_: Nothing, _: &Control) -> Result<Owned> {
    let rules = record!("rule" => RULES.map(|rule| rule.0.to_owned()).to_vec());
    let add = |record: Owned, (k, name): (usize, &str)| {
        record.with(name, Grammar::published(k, 0).probabilities)
    };
    Ok(PUBLISHED.into_iter().enumerate().fold(rules, add))
}

pub fn discover(args: Discover, control: &Control) -> Result<Owned> {
    let Discover { x, y, probabilities, fits, orness, seed } = args;
    intact(probabilities.len() == RULES.len(), "probabilities")?;
    let grammar = Grammar { probabilities, inputs: x.cols() };
    let front = front::discover((&x, y), &grammar, fits, orness, seed, control)?;
    let pack = |equation: &Equation| {
        record!(
            "tree" => equation.sum.to_record(),
            "size" => equation.size,
            "rmse" => equation.rmse,
            "held_out_rmse" => equation.held_out_rmse,
            "owa" => equation.owa,
        )
    };
    let equations: Vec<_> = front.equations.iter().map(pack).collect();
    Ok(record!("equations" => equations, "chosen" => front.chosen + 1))
}

pub fn evaluate(Evaluate { x, tree }: Evaluate, _: &Control) -> Result<Owned> {
    let sum = Sum::from_record(tree, x.cols())?;
    Ok(record!("value" => sum.values(&Inputs::new(x.map(|value| value)))))
}
