//! Slipped decimal points: isolated cells that are a power of ten from what their rows imply.
//!
//! A robust regression on a few other columns says what a row implies. A real upset is far from it
//! too, and some power of ten brings it near. So the evidence is how narrowly the row pins the
//! value down, and that nearly all far cells of the column fit.

use crate::audit::table::{SAMPLE_ROWS, Table};
use crate::audit::{Action, Finding};
use crate::engines::linear::model::{LinearModel, forward_selection};
use crate::error::Result;
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{all, decimal_step, median, quantile, range, thinned};
use crate::math::usable::filled;
use crate::runtime::Control;
use crate::signal::tail;

const FACTORS: [f64; 6] = [10.0, 0.1, 100.0, 0.01, 1000.0, 0.001];
const LEAST_ROWS: usize = 15;
const MOST_PARTNERS: usize = 8;
const ROWS_PER_PARTNER: usize = 8;
/// A wide table's regression takes fewer rows, up to so many cells. A partner that pins a value
/// down is plain in two hundred rows.
const MOST_CELLS: usize = 50_000;
/// The commonest labels of a category may be partners.
const LABELS: [Option<f64>; 4] = [Some(1.0), Some(2.0), Some(3.0), Some(4.0)];
/// A partner is extreme beyond so many interquartile ranges, as in Tukey's outer fences.
const EXTREME: f64 = 3.0;
/// The regression is fitted so often, without residuals beyond so many times their median size.
const REFITS: usize = 3;
const TRIMMED: f64 = 6.0;
/// A far cell lies beyond a gap of this ratio, which the tail would leave with at most this chance.
const GAP: f64 = 2.0;
const CHANCE: f64 = 0.01;
/// A mended cell is within so many times the residuals' 90th percentile: 2.9 normal deviations.
const BAND: f64 = 1.75;
/// The greatest chance that a real excursion would fit as well as a slip does. It is higher for a
/// value that is a hundred times too large or more, since real ones seldom are.
const COINCIDENCE: f64 = 0.25;
const COINCIDENCE_IF_HUGE: f64 = 0.75;
/// A single cell has no others to bear it out, so it is allowed only this share of that chance.
const ALONE: f64 = 0.5;
/// At least this share of the far cells must fit, and at most this share may have a far neighbour.
const FITTING: f64 = 0.75;
const ADJOINING: f64 = 0.6;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    table.in_each_column(control, |j| {
        let (values, mut rows) = (table.values(j), table.unflagged_rows(j));
        rows.retain(|&i| values[i] != 0.0);
        if rows.len() < LEAST_ROWS || !table.is_continuous(j) {
            return None;
        }
        let sample = thinned(&rows, SAMPLE_ROWS.min(MOST_CELLS / table.peers(j).len().max(1)));
        let centre = median(&gather(values, &sample));
        let has_gap = |distance: fn(f64) -> f64| {
            let distances = rows.iter().map(|&i| distance(values[i] / centre).abs());
            !tail::gaps(distances, GAP, CHANCE).is_empty()
        };
        // An input needs values that are far too large or far too small. Within its range, a cell
        // that is at odds with its row may not be the one at fault.
        if !(table.columns[j].is_target || has_gap(|ratio| ratio - 1.0) || has_gap(f64::recip)) {
            return None;
        }
        let scales = [false, true].into_iter().filter(|&logs| !logs || range(values).0 >= 0.0);
        let candidates = Candidates::of(table, j, sample);
        let fits = scales.filter_map(|logs| Regression::fit(table, j, &candidates, logs));
        let beyond_each_gap = |fit: Regression| {
            let mut rows = rows.clone();
            rows.retain(|&row| !fit.implied(row).is_nan());
            let limits = tail::gaps(rows.iter().map(|&row| fit.residual(row, 1.0)), GAP, CHANCE);
            limits.into_iter().filter_map(|limit| fit.slips(&rows, limit)).collect::<Vec<_>>()
        };
        fits.flat_map(beyond_each_gap).max_by_key(|finding| finding.rows.len())
    })
}

/// A column that helps to imply another: its values, or whether it has one label.
#[derive(Clone, Copy)]
struct Partner<'a> {
    values: &'a [f64],
    label: Option<f64>,
    fences: Fences,
}

impl Partner<'_> {
    /// NaN where the value is missing or extreme, since such a row implies nothing.
    fn at(&self, row: usize) -> f64 {
        let value = self.values[row];
        let held = if self.fences.hold(value) { value } else { f64::NAN };
        self.label.map_or(held, |label| f64::from(value == label))
    }
}

/// The partners that are `offered` to a column on either scale, and their values `x` in some
/// `rows`.
struct Candidates<'a> {
    offered: Vec<Partner<'a>>,
    rows: Vec<usize>,
    x: Matrix<'static>,
}

impl<'a> Candidates<'a> {
    fn of(table: &'a Table, column: usize, rows: Vec<usize>) -> Self {
        let mut offered = Vec::new();
        for j in table.peers(column) {
            let values = table.values(j);
            let fences = Fences::unless_resting(&gather(values, &rows), EXTREME);
            let labels = if table.columns[j].is_label { &LABELS[..] } else { &[None] };
            offered.extend(labels.iter().map(|&label| Partner { values, label, fences }));
        }
        let x = Matrix::from_fn(rows.len(), offered.len(), |i, k| offered[k].at(rows[i]));
        Candidates { offered, rows, x }
    }
}

/// One column, or its logarithm, as a linear model of its `partners`.
struct Regression<'a> {
    table: &'a Table<'a>,
    column: usize,
    logs: bool,
    partners: Vec<Partner<'a>>,
    model: LinearModel,
}

fn on_scale(value: f64, logs: bool) -> f64 {
    if logs { libm::log(value) } else { value }
}

impl<'a> Regression<'a> {
    fn fit(
        table: &'a Table,
        column: usize,
        candidates: &Candidates<'a>,
        logs: bool,
    ) -> Option<Self> {
        let Candidates { offered, rows, x } = candidates;
        let y: Vec<f64> = rows.iter().map(|&i| on_scale(table.values(column)[i], logs)).collect();
        let (x, mut chosen) = (filled(x), Vec::new());
        let mut model = LinearModel { centre: Vec::new(), slopes: Vec::new(), level: median(&y) };
        for _ in 0..REFITS {
            let residuals = model.residuals(&x.select(&all(y.len()), &chosen), &y);
            let sizes: Vec<f64> = residuals.into_iter().map(f64::abs).collect();
            let limit = TRIMMED * median(&sizes);
            let sound: Vec<usize> = (0..y.len()).filter(|&i| sizes[i] <= limit).collect();
            let (most, y) = (MOST_PARTNERS.min(sound.len() / ROWS_PER_PARTNER), gather(&y, &sound));
            chosen = forward_selection(&x.select_rows(&sound), &y, most);
            model = LinearModel::least_squares(&x.select(&sound, &chosen), &y, &Control::default())
                .ok()?;
        }
        Some(Regression { table, column, logs, partners: gather(offered, &chosen), model })
    }

    fn implied(&self, row: usize) -> f64 {
        let LinearModel { centre, slopes, level } = &self.model;
        let part = |k: usize| slopes[k] * (self.partners[k].at(row) - centre[k]);
        level + (0..self.partners.len()).map(part).sum::<f64>()
    }

    /// The size of the residual, once the cell is divided by a `factor`.
    fn residual(&self, row: usize, factor: f64) -> f64 {
        let value = self.table.values(self.column)[row] / factor;
        (on_scale(value, self.logs) - self.implied(row)).abs()
    }

    /// The share of a decade that the `band` around the row's implied value covers.
    fn coincidence(&self, row: usize, band: f64) -> f64 {
        let size = self.implied(row).abs();
        let logged = if self.logs { 2.0 * band } else { libm::log((size + band) / (size - band)) };
        (logged / std::f64::consts::LN_10).min(1.0)
    }

    /// The slips among the `rows` whose residuals reach the `limit`.
    fn slips(&self, rows: &[usize], limit: f64) -> Option<Finding> {
        let (table, values) = (self.table, self.table.values(self.column));
        let (mut far, sound): (Vec<usize>, Vec<usize>) =
            rows.iter().partition(|&&row| self.residual(row, 1.0) >= limit);
        let (lo, hi) = range(&gather(values, &sound));
        let is_target = table.columns[self.column].is_target;
        far.retain(|&row| is_target || !(lo..=hi).contains(&values[row]));

        let sizes = thinned(&sound, SAMPLE_ROWS).into_iter().map(|row| self.residual(row, 1.0));
        let band = BAND * quantile(&mut sizes.collect::<Vec<_>>(), 0.9);
        let is_whole = decimal_step(&gather(values, &thinned(&sound, SAMPLE_ROWS))) == 1.0;
        let mends = |row: usize, factor: f64| {
            let is_in_kind = !is_whole || decimal_step(&[values[row] / factor]) == 1.0;
            is_in_kind && self.residual(row, factor) <= band
        };
        let factor = |row: usize| FACTORS.into_iter().find(|&factor| mends(row, factor));
        // A rare grade explains its rows together, and an extreme in another column explains one.
        let by_factor = FACTORS
            .map(|wanted| far.iter().copied().filter(|&row| factor(row) == Some(wanted)).collect());
        let singly = far.iter().take(SAMPLE_ROWS).map(|&row| vec![row]);
        let mut explained: Vec<Vec<usize>> = singly.chain(by_factor).chain([far.clone()]).collect();
        explained.retain(|rows| table.explains(rows, self.column));
        far.retain(|row| explained.iter().all(|rows| rows.binary_search(row).is_err()));
        let slips: Vec<usize> = far.iter().copied().filter(|&row| factor(row).is_some()).collect();
        let doubt = |&row: &usize| {
            let is_huge = factor(row).is_some_and(|factor| factor > 10.0);
            self.coincidence(row, band) / if is_huge { COINCIDENCE_IF_HUGE } else { COINCIDENCE }
        };
        let doubt = median(&slips.iter().map(doubt).collect::<Vec<_>>());
        let is_far = |row: &usize| far.binary_search(row).is_ok();
        let runs = table.sequence.order.chunk_by(|a, b| is_far(a) && is_far(b));
        let adjoining: usize = runs.map(<[usize]>::len).filter(|&length| length > 1).sum();
        let share = |count: usize| count as f64 / far.len() as f64;
        let most_doubt = if slips.len() > 1 { 1.0 } else { ALONE };
        let are_slips = doubt <= most_doubt && share(slips.len()) >= FITTING;
        if !are_slips {
            return None;
        }

        let implied = self.implied(slips[0]);
        let numbers = [values[slips[0]], if self.logs { libm::exp(implied) } else { implied }];
        // A stretch of such rows is another unit, or a real event.
        let action = if share(adjoining) <= ADJOINING { Action::Missing } else { Action::Warn };
        Some(Finding::new("slip", self.column, slips, action).quoting(&numbers))
    }
}
