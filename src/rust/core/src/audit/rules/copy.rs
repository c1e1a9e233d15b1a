//! An input that is the target itself: in other units, as its logarithm, rounded, or relabelled.
//!
//! A precise cause is close to its target too, but differs from it by noise. A copy differs by
//! rounding alone, which has a known size and a hard limit.

use crate::audit::sampling::rounding;
use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::fences::Fences;
use crate::math::matrix::gather;
use crate::math::stats::{correlation, mean, range, sd, thinned};
use crate::math::usable::is_usable;
use crate::runtime::Control;

const MOST_ROWS: usize = 5_000;
/// A row is wild beyond so many interquartile ranges.
const WILD: f64 = 10.0;
/// Fewer rows agree by chance: as numbers, and as classes.
const LEAST_ROWS: usize = 8;
const LEAST_CLASS_ROWS: usize = 20;
/// Below this correlation, the rounding is too coarse to tell a line by, unless the two agree.
const CLOSE: f64 = 0.9995;
/// Two columns that agree to within their rounding need only this correlation.
const RELATED: f64 = 0.5;
/// Rounding errors are uniform, so their standard deviation is this share of a step. A set point
/// that its target follows closely leaves less.
const UNIFORM: f64 = 0.289;
/// The room for the error of the fitted line, and for chance.
const SLACK: f64 = 1.25;
/// An input that differs from the target by under this share of its spread may be a second record.
const TWIN: f64 = 0.01;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for target in table.which(|column| column.is_target) {
        let (y, inputs) = (table.values(target), table.which(|column| !column.is_target));
        // One wild row, far out in every column, would make any two columns look alike.
        let (mut known, fences) =
            (thinned(&table.unflagged_rows(target), MOST_ROWS), Fences::fit(y, WILD));
        known.retain(|&row| table.columns[target].is_label || fences.hold(y[row]));
        let judge = |j: usize| {
            // With no other input, an exact relation is the law that is sought.
            if !table.columns[j].is_optional || inputs.len() == 1 {
                return None;
            }
            let mut rows = known.clone();
            rows.retain(|&i| is_usable(table.values(j)[i]));
            let (x, y) = (gather(table.values(j), &rows), gather(y, &rows));
            let differences: Vec<f64> = x.iter().zip(&y).map(|(a, b)| a - b).collect();
            let is_twin = sd(&differences).max(mean(&differences).abs()) < TWIN * sd(&y);
            let logs: Vec<f64> = y.iter().map(|&value| libm::log(value)).collect();
            let is_copy = match (table.columns[target].is_label, table.columns[j].is_label) {
                (true, _) => go_one_to_one(&x, &y),
                (false, true) => return None,
                (false, false) => is_rounded_line(&x, &y) || is_rounded_line(&x, &logs),
            };
            let (name, action) =
                if is_copy { ("copy:exact", Action::Drop) } else { ("copy:twin", Action::Warn) };
            (is_copy || (is_twin && x.len() >= LEAST_ROWS))
                .then(|| Finding::new(name, j, Vec::new(), action))
        };
        findings
            .extend(control.each(inputs.len(), |k| Ok(judge(inputs[k])))?.into_iter().flatten());
    }
    Ok(findings)
}

fn go_one_to_one(x: &[f64], classes: &[f64]) -> bool {
    let mut pairs: Vec<(u64, u64)> =
        x.iter().zip(classes).map(|(a, b)| (a.to_bits(), b.to_bits())).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let is_single =
        |(k, a): (usize, &(u64, u64))| pairs[..k].iter().all(|b| a.0 != b.0 && a.1 != b.1);
    x.len() >= LEAST_CLASS_ROWS && pairs.len() > 1 && pairs.iter().enumerate().all(is_single)
}

fn is_rounded_line(x: &[f64], y: &[f64]) -> bool {
    let closeness = correlation(x, y);
    let agree = || {
        let step = rounding(x).max(rounding(y));
        sd(y) > step && x.iter().zip(y).all(|(x, y)| (x - y).abs() <= step / 2.0)
    };
    if x.len() < LEAST_ROWS || !(closeness.abs() > CLOSE || (closeness > RELATED && agree())) {
        return false;
    }
    let slope = if agree() { 1.0 } else { closeness * sd(y) / sd(x) };
    let (centre_x, centre_y) = (mean(x), mean(y));
    let residuals: Vec<f64> =
        x.iter().zip(y).map(|(x, y)| y - centre_y - slope * (x - centre_x)).collect();
    let (lo, hi) = range(&residuals);
    let (x_step, y_step) = (slope.abs() * rounding(x), rounding(y));
    let is_exact = hi - lo <= SLACK * x_step.min(y_step);
    is_exact
        || (hi - lo <= SLACK * (x_step + y_step)
            && SLACK * sd(&residuals) >= UNIFORM * x_step.max(y_step))
}
