//! The rows whose target is no measurement of a running plant, all found together.

use super::copies;
use super::lab_samples::{Record, Samples};
use super::shutdown::{self, Shutdown};
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{range, thinned};
use crate::typed;

const SHORT_GAP: usize = 5;
/// So many categories are tried as the names of lines.
const LINE_COLUMNS: usize = 3;

typed! {
    /// How the rows of a table follow each other.
    pub struct Sequence<'a> {
        /// The rows that have a place in time, series by series.
        pub order: Vec<usize>,
        /// For all rows.
        pub times: &'a [f64],
        pub series: &'a [i32],
    }
}

/// Rows and columns are those of the table.
#[derive(Default)]
pub struct Findings {
    pub shutdown: Option<Shutdown>,
    pub frozen: Vec<usize>,
    pub lab: Option<Samples>,
    /// The target, with NaN in all such rows.
    pub y: Vec<f64>,
    /// The inputs that only repeat it.
    pub copies: Vec<usize>,
    /// The rows that stay although their target lies far out.
    pub extremes: Vec<usize>,
}

impl Sequence<'_> {
    /// What `find` makes of the target in the order of time, and of the rows in that order. A short
    /// gap does not end a run or a line.
    pub fn samples(
        &self,
        y: &[f64],
        find: impl Fn(&Record, &[usize]) -> Option<Samples>,
    ) -> Option<Samples> {
        let runs = self.order.chunk_by(|&a, &b| y[a].is_nan() && y[b].is_nan());
        let rows: Vec<usize> = runs
            .filter(|run| !y[run[0]].is_nan() || run.len() > SHORT_GAP)
            .flatten()
            .copied()
            .collect();
        let (y, times) = (gather(y, &rows), gather(self.times, &rows));
        (y.iter().filter(|value| !value.is_nan()).count() > 2).then_some(())?;
        let found = find(&Record::new(&y, &times, &gather(self.series, &rows)), &rows)?;
        Some(Samples { rows: gather(&rows, &found.rows), ..found })
    }

    /// The samples of production lines whose rows take turns, told apart by their `labels`.
    fn samples_by_line(
        &self,
        labels: &[f64],
        y: &[f64],
        find: impl Fn(&Record, &[usize]) -> Option<Samples>,
    ) -> Option<Samples> {
        let series: Vec<i32> = labels.iter().map(|&label| label as i32).collect();
        let mut order = self.order.clone();
        order.sort_by_key(|&row| series[row]);
        let mut times = vec![0.0; y.len()];
        order.iter().zip(0..).for_each(|(&row, place)| times[row] = f64::from(place));
        Sequence { order, times: &times, series: &series }.samples(y, find)
    }
}

/// `labelled` marks the inputs that are categories. Only the `optional` ones may be copies.
pub fn find(
    x: &Matrix,
    y: &[f64],
    labelled: &[bool],
    optional: &[usize],
    sequence: &Sequence,
) -> Findings {
    let without = |copies: &[usize]| {
        let columns: Vec<usize> = (0..x.cols()).filter(|j| !copies.contains(j)).collect();
        filled_rows(x, &columns, y, labelled, sequence)
    };
    // A shutdown makes any two signals look alike, and a copy of the target is no sign of one.
    let found = without(&[]);
    let copies = copies::find(x, optional, &found.y);
    let found = if copies.is_empty() { found } else { without(&copies) };
    let Fences { lower, upper, iqr } = Fences::quartiles(&found.y);
    let is_extreme =
        |&i: &usize| iqr > 0.0 && (found.y[i] - (lower + upper) / 2.0).abs() > 20.0 * iqr;
    Findings { extremes: (0..y.len()).filter(is_extreme).collect(), copies, ..found }
}

fn filled_rows(
    x: &Matrix,
    columns: &[usize],
    y: &[f64],
    labelled: &[bool],
    sequence: &Sequence,
) -> Findings {
    let mut found = Findings { y: y.to_vec(), ..Findings::default() };
    let known: Vec<usize> = sequence.order.iter().copied().filter(|&i| !y[i].is_nan()).collect();
    if columns.is_empty() || known.len() < 8 {
        return found;
    }
    let some = thinned(columns, 200);
    let (inputs, target) = (x.select(&known, &some), gather(y, &known));
    found.frozen = gather(&known, &shutdown::frozen(&inputs, &target));
    found.shutdown = shutdown::find(&inputs, &target, &gather(labelled, &some)).map(|mut own| {
        own.markers.iter_mut().for_each(|marker| marker.column = some[marker.column]);
        Shutdown { rows: gather(&known, &own.rows), ..own }
    });
    let stopped = found.shutdown.iter().flat_map(|own| &own.rows);
    stopped.chain(&found.frozen).for_each(|&row| found.y[row] = f64::NAN);

    let numbers: Vec<usize> = columns.iter().copied().filter(|&j| !labelled[j]).collect();
    let detect =
        |record: &Record, rows: &[usize]| record.detect(&x.select(rows, &thinned(&numbers, 50)));
    let mut lines =
        columns.iter().filter(|&&j| labelled[j] && range(x.col(j)).1 <= 20.0).take(LINE_COLUMNS);
    let by_line = || lines.find_map(|&j| sequence.samples_by_line(x.col(j), &found.y, detect));
    found.lab = sequence.samples(&found.y, detect).or_else(by_line);
    if let Some(lab) = &found.lab {
        let mut sampled = vec![f64::NAN; y.len()];
        lab.rows.iter().for_each(|&row| sampled[row] = y[row]);
        found.y = sampled;
    }
    found
}
