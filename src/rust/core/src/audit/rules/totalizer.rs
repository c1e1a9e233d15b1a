//! A column that adds up a flow. Its total only says how long the plant has run, and its increase
//! is the signal.

use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::engines::linear::model::LinearModel;
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{correlation, distinct, mean, median, sd, thinned};
use crate::math::usable::usable;
use crate::runtime::Control;
use crate::signal::totalizer::{Change, Totalizer};

/// It has risen so many times, and so many times for each fall.
const LEAST_RISES: usize = 20;
const RISES_PER_FALL: usize = 10;
/// It may jitter, or be replaced, once in so many rises.
const RISES_PER_ODDITY: usize = 100;
/// It has a new value with most rises, or else at least so many different ones.
const MANY_VALUES: usize = 200;
/// The first so many readings are judged.
const MOST_ROWS: usize = 50_000;
/// Rises or rates are steady, as those of a clock or a count of rows are, if this share of them is
/// within the second of their median.
const STEADY_SHARE: f64 = 0.8;
const STEADY_TOLERANCE: f64 = 1e-3;
/// A column is the flow that it adds up if it correlates so well with the increases.
const FLOW_CORRELATION: f64 = 0.8;
/// The total's own effect is estimated on so many rows, with this penalty, and is clear at so many
/// standard errors.
const REGRESSION_ROWS: usize = 2_000;
const RIDGE: f64 = 1e-3;
const CLEAR_EFFECT: f64 = 4.0;

/// The record of a column that rises like a totalizer.
#[derive(Default)]
struct Rising {
    /// The rows whose increase is known, that increase, and its rate in time.
    rows: Vec<usize>,
    rises: Vec<f64>,
    rates: Vec<f64>,
    falls: usize,
    /// Where it rolled over, or NaN if it never did.
    capacity: f64,
}

impl Rising {
    fn of(table: &Table, column: usize) -> Option<Rising> {
        let (values, sequence) = (table.values(column), &table.sequence);
        // The tags of a long export each have their own rows, in the order of time.
        let is_shared = values.len() == table.rows && table.shares_rows;
        let count = if is_shared { sequence.order.len() } else { values.len() };
        let row_at = |place: usize| if is_shared { sequence.order[place] } else { place };
        let series =
            |row: usize| sequence.series.as_ref().filter(|_| is_shared).map(|series| series[row]);
        let time = |place: usize| {
            sequence.times.filter(|_| is_shared).map_or(place as f64, |all| all[row_at(place)])
        };

        let mut rising = Rising { capacity: f64::NAN, ..Rising::default() };
        let (mut meter, mut last_place, mut rises, mut oddities) = (Totalizer::default(), 0, 0, 0);
        let places = (0..count).filter(|&place| values[row_at(place)].is_finite());
        for place in places.take(MOST_ROWS) {
            if series(row_at(place)) != series(row_at(last_place)) {
                meter = Totalizer::default();
            }
            let (had_started, change) = (meter.started, meter.advance(values[row_at(place)]));
            match change {
                Change::Rise(rise) if rise >= 0.0 => rises += usize::from(rise > 0.0),
                Change::Rollover { capacity, .. } => {
                    (rising.falls, rising.capacity) = (rising.falls + 1, capacity)
                }
                Change::Reset(_) => rising.falls += 1,
                _ => oddities += usize::from(had_started),
            }
            // Nearly every column shows within a few rows that it is none.
            if oddities > LEAST_RISES + rises / RISES_PER_ODDITY {
                return None;
            }
            if change.exact().is_finite() {
                rising.rows.push(row_at(place));
                rising.rises.push(change.exact());
                rising.rates.push(change.exact() / (time(place) - time(last_place)));
            }
            last_place = place;
        }
        let needed = RISES_PER_FALL * rising.falls + RISES_PER_ODDITY * oddities;
        (rises >= needed.max(LEAST_RISES)).then_some(rising)
    }

    fn is_steady(&self) -> bool {
        [&self.rises, &self.rates].into_iter().any(|all| {
            let positive: Vec<f64> = all.iter().copied().filter(|&rise| rise > 0.0).collect();
            let usual = median(&positive);
            let is_alike = |rise: &&f64| (*rise - usual).abs() <= STEADY_TOLERANCE * usual;
            positive.iter().filter(is_alike).count() as f64 >= STEADY_SHARE * positive.len() as f64
        })
    }

    fn adds_up(&self, flow: &[f64]) -> bool {
        let pairs = self.rows.iter().map(|&row| flow[row]).zip(self.rates.iter().copied());
        let (flows, rates): (Vec<f64>, Vec<f64>) = pairs.filter(|pair| pair.0.is_finite()).unzip();
        // The steps between sorted values grow with them, so a flow must rise and fall.
        !flows.is_sorted()
            && flows.len() >= LEAST_RISES
            && correlation(&flows, &rates) > FLOW_CORRELATION
    }

    /// Whether the `target` follows the total itself, beyond what its increase and the other inputs
    /// explain. Fouling does, and so does the ageing of a catalyst.
    fn level_matters(&self, table: &Table, column: usize, target: usize) -> bool {
        let is_known = |&k: &usize| table.values(target)[self.rows[k]].is_finite();
        let known: Vec<usize> = (0..self.rows.len()).filter(is_known).collect();
        let places = thinned(&known, REGRESSION_ROWS);
        let rows = gather(&self.rows, &places);
        let standardised = |values: Vec<f64>| -> Vec<f64> {
            let (centre, spread) = (mean(&usable(&values)), sd(&usable(&values)));
            let z_scores = values.iter().map(|value| (value - centre) / spread);
            z_scores.map(|z| if z.is_finite() { z } else { 0.0 }).collect()
        };
        let of_column = |j: usize| standardised(gather(table.values(j), &rows));
        let mut others = table.peers(column);
        others.retain(|&j| !table.columns[j].is_target && !table.columns[j].is_label);
        let mut inputs: Vec<Vec<f64>> = others.into_iter().map(of_column).collect();
        inputs.push(standardised(gather(&self.rates, &places)));
        let x = Matrix::from_columns(rows.len(), &inputs);
        let unexplained = |y: Vec<f64>| {
            LinearModel::ridge(&x, &y, RIDGE).map_or(y.clone(), |model| model.residuals(&x, &y))
        };
        let (y, level) = (unexplained(of_column(target)), unexplained(of_column(column)));
        let partial = correlation(&y, &level);
        // Errors that follow each other are less evidence than their number.
        let slope = partial * sd(&y) / sd(&level);
        let errors: Vec<f64> = y.iter().zip(&level).map(|(y, level)| y - slope * level).collect();
        let Some(later) = errors.get(1..) else { return true };
        let persistence = correlation(&errors[..later.len()], later).max(0.0);
        let independent = rows.len() as f64 * (1.0 - persistence) / (1.0 + persistence);
        partial.abs() * (independent / (1.0 - partial * partial)).sqrt() > CLEAR_EFFECT
    }

    fn finding(&self, name: &'static str, column: usize, action: Action) -> Finding {
        Finding::new(name, column, Vec::new(), action).quoting(&[self.falls as f64, self.capacity])
    }
}

/// In any table. Its rows may be sorted by the column, so unless they are in the order of time, it
/// takes a rollover or a column with the flow to show a totalizer.
pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let targets = table.which(|column| column.is_target);
    table.in_each_column(control, |j| {
        let rising = Rising::of(table, j).filter(|rising| !rising.is_steady())?;
        // A sweep comes back to the same few settings.
        let needed = (rising.rises.iter().filter(|&&rise| rise > 0.0).count() / 2).min(MANY_VALUES);
        if distinct(table.values(j).iter().copied().filter(|total| total.is_finite()), needed)
            < needed
        {
            return None;
        }
        let has_flow = || table.peers(j).into_iter().any(|k| rising.adds_up(table.values(k)));
        if !(table.sequence.times.is_some() || rising.capacity > 0.0 || has_flow()) {
            None
        } else if targets.is_empty() || targets.contains(&j) {
            Some(rising.finding("totalizer", j, Action::Keep))
        } else if targets.iter().any(|&target| rising.level_matters(table, j, target)) {
            Some(rising.finding("totalizer:ageing", j, Action::Keep))
        } else {
            Some(rising.finding("totalizer", j, Action::Convert))
        }
    })
}

/// In signals, whose rows are in the order of time. A steady rise counts too, if it starts anew.
pub fn find_in_signals(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    table.in_each_column(control, |j| {
        let rising = Rising::of(table, j)?;
        (rising.falls > 0 || !rising.is_steady())
            .then(|| rising.finding("totalizer", j, Action::Convert))
    })
}
