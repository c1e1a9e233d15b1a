//! From the user's columns to the values of a formula's terms. R translates each term into steps
//! on numbers, in which a label is its number, 0 if it is unseen, and a missing value is NaN.

use crate::data::typed::Index;
use crate::graph::{Attribute, Constant, Graph, Tensor, Type};
use crate::math::matrix::Matrix;
use crate::screen::sentinels::{BLUR, HUGE, NINES, OTHERS};
use crate::screen::slips::FACTORS;
use crate::typed;
use std::f64::consts::LN_10;

typed! {
    pub struct Column<'a> {
        pub name: &'a str,
        /// For labels: each known spelling, and its number.
        pub spellings: Option<&'a [String]>,
        pub numbers: Option<&'a [f64]>,
        /// For numbers that were screened, as in [`crate::screen::known::faults`].
        pub codes: Option<&'a [f64]>,
        pub span: Option<&'a [f64]>,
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

fn is_code<'g>(x: Tensor<'g>) -> Tensor<'g> {
    let size = x.abs();
    let power = (size * 0.0 + 10.0).with("Pow", (size.log() / LN_10).apply("Ceil"));
    let near = |code: Tensor<'g>| (size - code).abs().at_most(code * BLUR);
    let nines = NINES.iter().map(|&less| near(power - less)).reduce(|a, b| a | b).expect("nines");
    let nines = nines & size.exceeds(90.0) & !size.equals(power);
    OTHERS.iter().fold(nines, |any, &code| any | (size - code).abs().at_most(BLUR * code))
}

/// Which cells of `x` are sentinels or slips.
fn faults<'g>(x: Tensor<'g>, columns: &[&Column]) -> Tensor<'g> {
    let spans =
        Matrix::from_fn(columns.len(), 4, |j, k| columns[j].span.map_or(0.0, |span| span[k]));
    let [lo, hi, continuous, slipped] = [0, 1, 2, 3].map(|k| spans.col(k));
    let each = |value: &dyn Fn(usize) -> f64| (0..columns.len()).map(value).collect::<Vec<_>>();
    let flag = |test: &dyn Fn(usize) -> bool| {
        x.graph.constant(Type::Flag, &[columns.len()], &each(&|j| f64::from(test(j))))
    };
    let gap = (-x + lo).max(x - hi) / each(&|j| hi[j] - lo[j]);

    let far = gap.exceeds(each(&|j| if continuous[j] == 1.0 { 1.0 } else { 10.0 }));
    let huge = x.abs().at_least(HUGE);
    let negative = x.below(-900.0) & (far | flag(&|j| lo[j] >= 0.0));
    let positive = x.exceeds(1000.0) & far & flag(&|j| lo[j] < hi[j]);
    let certain = (huge & flag(&|j| lo[j].abs().max(hi[j].abs()) < 1e-10 * HUGE))
        | (!huge & is_code(x) & (negative | positive));
    let code = |k: usize| {
        each(&|j| columns[j].codes.and_then(|own| own.get(k)).copied().unwrap_or(f64::NAN))
    };
    let most = columns.iter().map(|own| own.codes.map_or(0, <[f64]>::len)).max().unwrap_or(0);
    let sentinel = (0..most).fold(certain, |any, k| any | x.equals(code(k)));

    let narrow = flag(&|j| lo[j] * hi[j] > 0.0 && (0.1..10.0).contains(&(hi[j] / lo[j])));
    let shrunk = narrow & (x / lo).below(0.3) & (x / hi).below(0.3);
    let known = flag(&|j| slipped[j] == 1.0);
    let far = (known & (gap.exceeds(1.0) | shrunk)) | (narrow & gap.exceeds(10.0));
    let fits = FACTORS.iter().map(|&factor| (x * factor).at_least(lo) & (x * factor).at_most(hi));
    let slip = far & flag(&|j| continuous[j] == 1.0) & fits.reduce(|a, b| a | b).expect("factors");
    x.abs().at_most(f64::MAX) & gap.exceeds(0.0) & (sentinel | slip)
}

/// The value of each column, and then of each of the `steps`.
pub fn run<'g>(graph: &'g Graph, columns: &[Column], steps: &[Step]) -> Vec<Tensor<'g>> {
    let mut values: Vec<Tensor> = columns.iter().map(|own| read(graph, own)).collect();
    let screened: Vec<usize> = (0..columns.len()).filter(|&j| columns[j].span.is_some()).collect();
    if !screened.is_empty() {
        let x = Tensor::join(&screened.iter().map(|&j| values[j]).collect::<Vec<_>>());
        let sound =
            faults(x, &screened.iter().map(|&j| &columns[j]).collect::<Vec<_>>()).pick(f64::NAN, x);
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
