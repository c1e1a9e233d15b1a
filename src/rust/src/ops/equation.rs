use super::seed;
use selfx_core::error::Result;
use selfx_core::expression::Sum;
use selfx_core::expression::evaluate::Inputs;
use selfx_core::expression::front::{self, Equation};
use selfx_core::expression::grammar::{Grammar, PUBLISHED, RULES};
use selfx_core::record;
use selfx_core::record::{Owned, Record};
use selfx_core::runtime::Control;

pub fn grammars(_: &Record, _: &Control) -> Result<Owned> {
    let rules = record!("rule" => RULES.map(|rule| rule.0.to_owned()).to_vec());
    let add = |record: Owned, (k, name): (usize, &str)| {
        record.with(name, Grammar::published(k, 0).probabilities)
    };
    Ok(PUBLISHED.into_iter().enumerate().fold(rules, add))
}

pub fn discover(args: &Record, control: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let grammar = Grammar {
        probabilities: args.finite("probabilities", RULES.len())?.to_vec(),
        inputs: x.cols(),
    };
    let front = front::discover(
        (x, y),
        &grammar,
        args.count("fits")?,
        args.real("orness")?,
        seed(args)?,
        control,
    )?;
    let pack = |found: &Equation| {
        record!(
            "tree" => found.sum.to_record(),
            "size" => found.size,
            "rmse" => found.rmse,
            "held_out_rmse" => found.held_out_rmse,
            "owa" => found.owa,
        )
    };
    Ok(
        record!("equations" => front.equations.iter().map(pack).collect::<Vec<_>>(), "chosen" => front.chosen + 1),
    )
}

pub fn evaluate(args: &Record, _: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let sum = Sum::from_record(args.record("tree")?, x.cols())?;
    Ok(record!("value" => sum.values(&Inputs::new(x.map(|value| value)))))
}
