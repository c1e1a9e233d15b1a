//! Whether the rest of some rows bears out a value that looks like a code.

use super::table::{SAMPLE_ROWS, Table};
use crate::engines::linear::model::{LinearModel, forward_selection};
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{all, median, range, thinned};
use crate::math::usable::{filled, usable};
use crate::runtime::Control;

const MOST_WITNESSES: usize = 8;
const ROWS_PER_WITNESS: usize = 8;
/// A reading is wild beyond so many interquartile ranges, as in Tukey's outer fences.
const WILD: f64 = 3.0;

/// Whether the other columns imply the value that `column` has in the ascending `rows`, rather than
/// any that it has elsewhere. They do for a freezer's set point of -18, and not for a code. What
/// they imply is learned by a regression on the other rows.
pub fn bears_out(table: &Table, column: usize, rows: &[usize]) -> bool {
    let values = table.values(column);
    let mut others = table.unflagged_rows(column);
    others.retain(|row| rows.binary_search(row).is_err());
    let [suspect, others] = [rows, &others].map(|rows| thinned(rows, SAMPLE_ROWS));

    let mut witnesses = table.peers(column);
    witnesses
        .retain(|&j| !table.columns[j].is_label && is_live(&gather(table.values(j), &suspect)));
    let count = others.len() + suspect.len();
    let readings: Vec<Vec<f64>> = (witnesses.iter().map(|&j| table.values(j)))
        .map(|values| [tamed(gather(values, &others)), gather(values, &suspect)].concat())
        .collect();
    let x = Matrix::from_columns(count, &readings);
    let (x, places) = (filled(&x), all(count));
    let (learned, judged) = places.split_at(others.len());

    let y = gather(values, &others);
    let most = MOST_WITNESSES.min(others.len() / ROWS_PER_WITNESS);
    let chosen = forward_selection(&x.select_rows(learned), &y, most);
    let model = LinearModel::least_squares(&x.select(learned, &chosen), &y, &Control::default());
    model.is_ok_and(|model| {
        let implied = median(&model.predict(&x.select(judged, &chosen)));
        let (value, (lowest, highest)) = (values[rows[0]], range(&y));
        let nearest_other = value.max(lowest).min(highest);
        (implied - value).abs() < (nearest_other - value).abs() / 2.0
    })
}

/// Whether a column was measuring. One that rests on a value may have a code of its own.
fn is_live(readings: &[f64]) -> bool {
    let known = usable(readings);
    let middle = median(&known);
    let moving = known.iter().filter(|&&reading| reading != middle).count();
    2 * moving > readings.len()
}

/// The `readings` with a gap for each wild one, since other faults have not been repaired yet.
fn tamed(readings: Vec<f64>) -> Vec<f64> {
    let fences = Fences::unless_resting(&readings, WILD);
    readings.into_iter().map(|value| if fences.hold(value) { value } else { f64::NAN }).collect()
}
