//! From the user's columns to the values of a formula's terms. R translates each term into
//! instructions on numbers, in which a label is its number, 0 if it is unseen, and a missing value
//! is NaN.

use super::labels;
use crate::audit::codes::{BLUR, HUGE, LISTED, NINES, REAL_NINES};
use crate::data::typed::Index;
use crate::graph::{Graph, Tensor, Type};
use crate::typed;
use std::f64::consts::LN_10;

typed! {
    pub struct Column<'a> {
        pub name: &'a str,
        /// For text: its labels, and the texts that mean no reading.
        pub labels: Option<&'a [String]>,
        pub missing: Option<&'a [String]>,
        /// For numbers: those that mean no reading, and the interval of
        /// [`crate::audit::codes::plausible`].
        pub codes: Option<&'a [f64]>,
        pub plausible: Option<&'a [f64]>,
    }

    /// It `takes` earlier values. Those start with one for each column.
    pub struct Instruction<'a> { operator: &'a str, takes: Vec<usize>, numbers: &'a [f64] }

    pub struct Term<'a> {
        pub value: Index,
        /// For a computed term, its columns and the values that stand for infinite ones.
        pub reads: Vec<usize>,
        pub extremes: Option<&'a [f64]>,
    }
}

impl Column<'_> {
    /// An infinite number is no reading.
    fn read<'g>(&self, graph: &'g Graph) -> Tensor<'g> {
        match self.labels {
            Some(labels) => {
                let texts = graph.input(self.name, Type::Text);
                labels::numbers(texts, labels, self.missing.unwrap_or_default())
            }
            None => graph.input(self.name, Type::Double).or(f64::NAN),
        }
    }

    /// A number for each row's series. `values` are what was read of this column.
    pub fn series<'g>(&self, values: Tensor<'g>) -> Tensor<'g> {
        match self.labels {
            Some(labels) => {
                labels::series(values.graph.input(self.name, Type::Text), values, labels.len())
            }
            None => values.or(f64::MAX).distinct_numbers(),
        }
    }
}

/// [`crate::audit::codes::is_well_known`] as ONNX.
fn is_well_known<'g>(x: Tensor<'g>) -> Tensor<'g> {
    let size = x.abs();
    let power = (size * 0.0 + 10.0).with("Pow", (size.log() / LN_10).apply("Ceil"));
    let is_near = |difference: Tensor<'g>| difference.abs().at_most(size * BLUR);
    let nines = NINES.iter().map(|&less| is_near(size - (power - less))).reduce(|a, b| a | b);
    let may_be_nines = !size.equals(power) & (x.below(REAL_NINES[0]) | x.exceeds(REAL_NINES[1]));
    let is_nines_or_huge = (nines.expect("nines") & may_be_nines) | size.at_least(HUGE);
    LISTED.iter().fold(is_nines_or_huge, |any, &code| any | is_near(x - code))
}

/// Which cells of `x` hold a code of their column, or a well-known one where that is implausible.
fn coded_cells<'g>(x: Tensor<'g>, columns: &[&Column]) -> Tensor<'g> {
    let kth =
        |numbers: Option<&[f64]>, k: usize| *numbers.unwrap_or(&[]).get(k).unwrap_or(&f64::NAN);
    let limits =
        |k: usize| columns.iter().map(|column| kth(column.plausible, k)).collect::<Vec<_>>();
    let codes = |k: usize| columns.iter().map(|column| kth(column.codes, k)).collect::<Vec<_>>();
    let is_implausible = is_well_known(x) & (x.below(limits(0)) | x.exceeds(limits(1)));
    let most_codes = columns.iter().filter_map(|column| column.codes).map(<[f64]>::len).max();
    (0..most_codes.unwrap_or(0)).fold(is_implausible, |any, k| any | x.equals(codes(k)))
}

/// The value of each column, and then of each of the `instructions`.
pub fn run<'g>(
    graph: &'g Graph,
    columns: &[Column],
    instructions: &[Instruction],
) -> Vec<Tensor<'g>> {
    let mut values: Vec<Tensor> = columns.iter().map(|column| column.read(graph)).collect();
    let screened: Vec<usize> = (0..columns.len())
        .filter(|&j| columns[j].plausible.or(columns[j].codes).is_some())
        .collect();
    if !screened.is_empty() {
        let x = Tensor::join(&screened.iter().map(|&j| values[j]).collect::<Vec<_>>());
        let is_coded = coded_cells(x, &screened.iter().map(|&j| &columns[j]).collect::<Vec<_>>());
        let sound = is_coded.pick(f64::NAN, x);
        screened.iter().enumerate().for_each(|(k, &j)| values[j] = sound.column(k));
    }
    for Instruction { operator, takes, numbers } in instructions {
        let operand = |k: usize| values[takes[k]];
        let value = match *operator {
            "Number" => values[0].filled(numbers[0]),
            "LookUp" => operand(0).look_up(*numbers),
            // How many of the numbers the value is above, or is not below.
            "Above" => operand(0).exceeds(*numbers).number().sum(),
            "NotBelow" => operand(0).at_least(*numbers).number().sum(),
            "IsNaN" => operand(0).is_nan().number(),
            "Cos" => operand(0).cos(),
            "Where" => operand(0).equals(0.0).pick(operand(2), operand(1)),
            "Equal" | "Less" | "Greater" | "LessOrEqual" | "GreaterOrEqual" => {
                operand(0).test(operator, operand(1)).number()
            }
            _ if takes.len() == 2 => operand(0).with(operator, operand(1)),
            _ => operand(0).apply(operator),
        };
        values.push(value);
    }
    values
}

/// A column for each of the `terms`, and whether any is undefined although its columns have values.
pub fn evaluate<'g>(terms: &[Term], values: &[Tensor<'g>]) -> (Tensor<'g>, Tensor<'g>) {
    let (mut inputs, mut is_undefined) = (Vec::new(), values[0].never());
    for term in terms {
        let mut value = values[term.value.0];
        if !term.reads.is_empty() {
            let has_columns = term.reads.iter().map(|&j| !values[j].is_nan());
            is_undefined = is_undefined | has_columns.fold(!value.is_usable(), |a, b| a & b);
        }
        if let Some(&[lowest, highest]) = term.extremes {
            value = value.is_nan().pick(value, value.or(value.exceeds(0.0).pick(highest, lowest)));
        }
        inputs.push(value);
    }
    (Tensor::join(&inputs), is_undefined)
}
