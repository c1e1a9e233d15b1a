//! How a table is sorted. Sorting makes neighbours alike without making them dependent.

use super::partition::Partition;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::median;
use crate::typed;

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
        let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let typical = median(&steps);
        let even =
            steps.iter().filter(|&step| (step - typical).abs() <= 1e-3 * typical.abs()).count();
        let counts = typical != 0.0 && 5 * even > 4 * steps.len();
        (!counts && values.iter().all(|value| value.is_finite())).then_some(values)
    }
}

/// The keys are the columns that only rise or only fall, then those that do so within their ties,
/// and so on.
pub fn find(x: &Matrix, y: &[f64], others: &[Vec<f64>]) -> Sorting {
    let columns: Vec<&[f64]> =
        x.columns().chain([y]).chain(others.iter().map(Vec::as_slice)).collect();
    let (mut free, mut tied): (Vec<usize>, Vec<usize>) =
        ((0..columns.len()).collect(), (1..y.len()).collect());
    let (mut runs, mut depth) = (Vec::new(), 0);
    while tied.len() >= 10 {
        let ways = |j: usize| {
            let moves =
                |way: f64| tied.iter().any(|&i| way * (columns[j][i] - columns[j][i - 1]) > 0.0);
            usize::from(moves(1.0)) + usize::from(moves(-1.0))
        };
        let keys: Vec<usize> = free.iter().copied().filter(|&j| ways(j) == 1).collect();
        if keys.is_empty() {
            break;
        }
        free.retain(|&j| ways(j) == 2);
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
