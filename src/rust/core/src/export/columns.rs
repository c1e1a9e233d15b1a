//! From the user's columns to the values of a formula's terms. R translates each term into steps
//! on numbers, in which a label is its number, 0 if it is unseen, and a missing value is NaN.

use crate::audit::codes::{BLUR, HUGE, LISTED, NINES, REAL_NINES};
use crate::data::typed::Index;
use crate::graph::{Attribute, Constant, Graph, Tensor, Type};
use crate::typed;
use std::f64::consts::LN_10;

typed! {
    pub struct Column<'a> {
        pub name: &'a str,
        /// For labels: each known spelling, and its number.
        pub spellings: Option<&'a [String]>,
        pub numbers: Option<&'a [f64]>,
        /// For numbers: those that mean no reading, and the interval of [`crate::audit::codes::plausible`].
        pub codes: Option<&'a [f64]>,
        pub plausible: Option<&'a [f64]>,
    }

    /// It takes earlier steps, which start with one for each column.
    pub struct Step<'a> { operator: &'a str, takes: Vec<usize>, numbers: &'a [f64] }
}

typed! {
    pub struct Term<'a> {
        pub step: Index,
        pub is_label: bool,
        /// For a computed term, its columns and the values that stand for infinite ones.
        pub reads: Vec<usize>,
        pub extremes: Option<&'a [f64]>,
    }
}

fn read<'g>(graph: &'g Graph, column: &Column) -> Tensor<'g> {
    let Some((spellings, numbers)) = column.spellings.zip(column.numbers) else {
        return graph.input(column.name, Type::Double);
    };
    let attributes = vec![
        Attribute::tensor("keys_tensor", Constant::texts(spellings)),
        Attribute::tensor(
            "values_tensor",
            Constant::numbers(Type::Whole, &[numbers.len()], numbers),
        ),
        Attribute::tensor("default_tensor", Constant::numbers(Type::Whole, &[1], &[0.0])),
    ];
    // A blank has the number -1.
    let found =
        graph.node("LabelEncoder", &[graph.input(column.name, Type::Text)], attributes).number();
    found.below(0.0).pick(f64::NAN, found)
}

/// [`crate::audit::codes::is_well_known`] as ONNX.
fn is_well_known<'g>(x: Tensor<'g>) -> Tensor<'g> {
    let size = x.abs();
    let power = (size * 0.0 + 10.0).with("Pow", (size.log() / LN_10).apply("Ceil"));
    let is_near = |difference: Tensor<'g>| difference.abs().at_most(size * BLUR);
    let nines = NINES.iter().map(|&less| is_near(size - (power - less))).reduce(|a, b| a | b);
    let may_be_nines = !size.equals(power) & (x.below(REAL_NINES[0]) | x.exceeds(REAL_NINES[1]));
    let found = (nines.expect("nines") & may_be_nines) | size.at_least(HUGE);
    LISTED.iter().fold(found, |any, &code| any | is_near(x - code)) & size.at_most(f64::MAX)
}

/// Which cells of `x` hold a code of their column, or a well-known one where that is implausible.
fn coded_cells<'g>(x: Tensor<'g>, columns: &[&Column]) -> Tensor<'g> {
    let each = |part: fn(&Column, usize) -> Option<f64>, k: usize| {
        columns.iter().map(|own| part(own, k).unwrap_or(f64::NAN)).collect::<Vec<_>>()
    };
    let [least, most] = [0, 1].map(|k| each(|own, k| own.plausible?.get(k).copied(), k));
    let is_implausible = is_well_known(x) & (x.below(least) | x.exceeds(most));
    let count = columns.iter().map(|own| own.codes.map_or(0, <[f64]>::len)).max().unwrap_or(0);
    (0..count)
        .fold(is_implausible, |any, k| any | x.equals(each(|own, k| own.codes?.get(k).copied(), k)))
}

/// The value of each column, and then of each of the `steps`.
pub fn run<'g>(graph: &'g Graph, columns: &[Column], steps: &[Step]) -> Vec<Tensor<'g>> {
    let mut values: Vec<Tensor> = columns.iter().map(|own| read(graph, own)).collect();
    let screened: Vec<usize> = (0..columns.len())
        .filter(|&j| columns[j].plausible.or(columns[j].codes).is_some())
        .collect();
    if !screened.is_empty() {
        let x = Tensor::join(&screened.iter().map(|&j| values[j]).collect::<Vec<_>>());
        let sound = coded_cells(x, &screened.iter().map(|&j| &columns[j]).collect::<Vec<_>>())
            .pick(f64::NAN, x);
        screened.iter().enumerate().for_each(|(k, &j)| values[j] = sound.column(k));
    }
    for Step { operator, takes, numbers } in steps {
        let at = |k: usize| values[takes[k]];
        let value = match *operator {
            "Number" => values[0].filled(numbers[0]),
            "LookUp" => at(0).look_up(*numbers),
            // How many of the numbers the value is above, or is not below.
            "Above" => at(0).exceeds(*numbers).number().sum(),
            "NotBelow" => at(0).at_least(*numbers).number().sum(),
            "IsNaN" => at(0).is_nan().number(),
            "Where" => at(0).equals(0.0).pick(at(2), at(1)),
            "Equal" | "Less" | "Greater" | "LessOrEqual" | "GreaterOrEqual" => {
                at(0).test(operator, at(1)).number()
            }
            _ if takes.len() == 2 => at(0).with(operator, at(1)),
            _ => at(0).apply(operator),
        };
        values.push(value);
    }
    values
}

/// A column for each of the `terms`, and whether any is undefined although its columns have values.
pub fn evaluate<'g>(terms: &[Term], values: &[Tensor<'g>]) -> (Tensor<'g>, Tensor<'g>) {
    let mut undefined = values[0].filled(0.0).exceeds(0.0);
    let one = |term: &Term| {
        let value = values[term.step.0];
        if !term.reads.is_empty() {
            undefined = undefined
                | term.reads.iter().fold(!value.is_usable(), |all, &j| all & !values[j].is_nan());
        }
        let nearest = |ends: &[f64]| {
            value.is_nan().pick(value, value.or(value.exceeds(0.0).pick(ends[1], ends[0])))
        };
        term.extremes.map_or(value, nearest)
    };
    (Tensor::join(&terms.iter().map(one).collect::<Vec<_>>()), undefined)
}
