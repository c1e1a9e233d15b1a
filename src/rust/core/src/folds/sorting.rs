//! How a table is sorted. Sorting makes neighbours alike without making them dependent.

use super::partition::Partition;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::median;
use crate::typed;

/// Among fewer ties than this, a column may only rise or only fall by chance.
const FEWEST_TIES: usize = 10;

typed! {
    /// A column that the model does not use.
    pub struct Column<'a> {
        pub values: &'a [f64],
        pub labelled: bool,
    }
}

pub struct Sorting {
    /// The lengths of the runs of equal values in the first sort key; empty if there is no key.
    pub runs: Vec<usize>,
    /// Set when the target is a key, or several columns are: the target is then smooth in the row
    /// number whatever the rows are, and only the inputs that are no keys can tell.
    pub free_inputs: Option<Vec<usize>>,
}

impl Column<'_> {
    /// Its values on the `rows`, if it can be a key. A clock, a row counter or a label of single
    /// rows is none: it only records the order that the rows are in.
    pub fn as_key(&self, rows: &[usize]) -> Option<Vec<f64>> {
        let values = gather(self.values, rows);
        if self.labelled {
            let labels = Partition::by_column(&values);
            return (5 * labels.count() <= rows.len())
                .then(|| labels.of_row.iter().map(|&k| k as f64).collect());
        }
        let differences: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let typical = median(&differences);
        let even = differences
            .iter()
            .filter(|&step| (step - typical).abs() <= 1e-3 * typical.abs())
            .count();
        let is_counter = typical != 0.0 && 5 * even > 4 * differences.len();
        (!is_counter && values.iter().all(|value| value.is_finite())).then_some(values)
    }
}

/// The keys are the columns that only rise or only fall, then those that do so within their ties,
/// and so on.
pub fn find(x: &Matrix, y: &[f64], others: &[Vec<f64>]) -> Sorting {
    let columns: Vec<&[f64]> =
        x.columns().chain([y]).chain(others.iter().map(Vec::as_slice)).collect();
    // The columns that are no keys so far, and the rows that equal the row before in all keys.
    let mut free: Vec<usize> = (0..columns.len()).collect();
    let mut tied: Vec<usize> = (1..y.len()).collect();
    let (mut runs, mut depth) = (Vec::new(), 0);
    while tied.len() >= FEWEST_TIES {
        // In how many directions a column moves within the ties. A key has exactly one.
        let directions = |j: usize| {
            let moves =
                |sign: f64| tied.iter().any(|&i| sign * (columns[j][i] - columns[j][i - 1]) > 0.0);
            usize::from(moves(1.0)) + usize::from(moves(-1.0))
        };
        let keys: Vec<usize> = free.iter().copied().filter(|&j| directions(j) == 1).collect();
        if keys.is_empty() {
            break;
        }
        free.retain(|&j| directions(j) == 2);
        tied.retain(|&i| keys.iter().all(|&j| columns[j][i] == columns[j][i - 1]));
        if depth == 0 {
            let rows: Vec<usize> = (0..y.len()).collect();
            runs =
                rows.chunk_by(|_, i| tied.binary_search(i).is_ok()).map(<[usize]>::len).collect();
        }
        depth += 1;
    }
    let smooth = depth > 1 || !free.contains(&x.cols());
    free.retain(|&j| j < x.cols());
    Sorting { runs, free_inputs: smooth.then_some(free) }
}
