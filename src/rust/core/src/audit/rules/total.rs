//! Rows that a spreadsheet computed from the others: totals, subtotals, means and the like.

use crate::audit::table::{SAMPLE_ROWS, Table};
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::{decimal_step, distinct, mean, median, range, sd, thinned};
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;

/// The most such rows at the foot or the head, and the fewest rows that they summarise.
const MOST_IN_BLOCK: usize = 8;
const LEAST_BODY: usize = 5;
/// So many columns are evidence enough.
const COLUMNS: usize = 12;
/// Whole numbers up to this add up by chance.
const SMALL_COUNT: f64 = 50.0;
/// Of numbers that were rounded later, a sum may be off by this share of itself, and a mean by this
/// share of their spread.
const SUM_SLACK: f64 = 1e-3;
const MEAN_SLACK: f64 = 1e-4;
/// A column of fewer levels is a design's, whose centre run is the mean of the others.
const DESIGN_LEVELS: usize = 6;
/// A row goes if a row of measurements would match the sums or means with a chance below this.
const COINCIDENCE: f64 = 5e-4;
/// A cell that matches neither may be a row number, but calls for so much more evidence.
const MISMATCH: f64 = 30.0;
/// A subtotal adds up at least so many rows, to within this share of itself. So many subtotals are
/// no chance, however short their blocks.
const LEAST_SUMMED: usize = 3;
const SUBTOTAL_SLACK: f64 = 1e-6;
const MANY_SUBTOTALS: usize = 3;
/// A cell must be at least this multiple of the others to look like their sum.
const SUM_SIZE: f64 = 3.0;
/// This percentage of a row's cells must be statistics of their columns.
const STATISTICS_PERCENT: usize = 75;

pub fn find(table: &Table, _: &Control) -> Result<Vec<Finding>> {
    let varies = |values: &[f64]| distinct(values.iter().copied().filter(|v| is_usable(*v)), 2) > 1;
    let varying =
        thinned(&table.which(|column| !column.is_label && varies(&column.values)), COLUMNS);
    let columns: Vec<&[f64]> = varying.into_iter().map(|j| table.values(j)).collect();
    let mut rows = table.others(&[]);
    rows.retain(|&i| columns.iter().any(|column| is_usable(column[i])));
    let mut totals: Vec<usize> = Vec::new();
    for summaries in [subtotals, closing_block] {
        // A summary stands below its rows or above them, so the rows are read in both directions.
        let upward =
            |rows: &[usize]| summaries(&columns, &rows.iter().rev().copied().collect::<Vec<_>>());
        let (below, mut above) = rayon::join(|| summaries(&columns, &rows), || upward(&rows));
        if !below.is_empty() {
            remove(&mut rows, &mut totals, below);
            above = upward(&rows);
        }
        remove(&mut rows, &mut totals, above);
    }
    if totals.is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![Finding { column: None, ..Finding::new("total", 0, totals, Action::Drop) }])
}

/// Moves some `summaries` from the `rows` to the ascending `totals`.
fn remove(rows: &mut Vec<usize>, totals: &mut Vec<usize>, summaries: Vec<usize>) {
    totals.extend(summaries);
    totals.sort_unstable();
    rows.retain(|row| totals.binary_search(row).is_err());
}

/// Rows that are, in most columns, the exact sum of the three or more since the last such row.
fn subtotals(columns: &[&[f64]], rows: &[usize]) -> Vec<usize> {
    let (mut sums, mut summed, mut longest) = (vec![0.0; columns.len()], 0, 0);
    let mut totals = Vec::new();
    for &row in rows {
        let (mut cells, mut matches) = (0, 0);
        for (column, sum) in
            columns.iter().zip(&mut sums).filter(|(column, _)| is_usable(column[row]))
        {
            let cell = column[row];
            let adds_up = (cell - *sum).abs() <= SUBTOTAL_SLACK * sum.abs();
            cells += usize::from(cell != 0.0 || *sum != 0.0);
            matches += usize::from(adds_up && (cell.abs() > SMALL_COUNT || cell.fract() != 0.0));
            *sum += cell;
        }
        if summed >= LEAST_SUMMED && 2 * matches > cells {
            totals.push(row);
            (sums, longest, summed) = (vec![0.0; columns.len()], longest.max(summed), 0);
        } else {
            summed += 1;
        }
    }
    // A grand total is left to `closing_block`, which finds the statistics beside it too.
    let is_grand =
        totals.len() == 1 && rows.iter().rev().take(MOST_IN_BLOCK).any(|&i| i == totals[0]);
    // Among the first steps of a grid, 0.3 is the sum of 0, 0.1 and 0.2.
    let by_chance = totals.len() < MANY_SUBTOTALS && longest <= LEAST_BODY;
    if is_grand || by_chance { Vec::new() } else { totals }
}

/// Whether a `cell` shows `exact`, as far as its decimals go.
fn shows(cell: f64, exact: f64, slack: f64) -> bool {
    (cell - exact).abs() <= (0.501 * decimal_step(&[cell])).max(slack)
}

/// The chance that a measurement would seem to be the `sum` or the mean of the `body`, as `cell`
/// does.
fn coincidence(cell: f64, body: &[f64], sum: f64) -> f64 {
    let (some, count) = (&body[..body.len().min(SAMPLE_ROWS)], body.len() as f64);
    let is_large = cell.abs() > (count / 4.0).max(SUM_SIZE) * median(some).abs();
    let is_sum = shows(cell, sum, SUM_SLACK * sum.abs());
    if !is_sum && !shows(cell, sum / count, MEAN_SLACK * sd(some)) {
        // A sum keeps its size when some of its cells are changed later.
        if is_large { 1.0 } else { MISMATCH }
    } else if is_sum && body.iter().all(|value| cell.abs() > SUM_SIZE * value.abs()) {
        COINCIDENCE / (2.0 * MISMATCH)
    } else if distinct(body.iter().copied(), DESIGN_LEVELS) < DESIGN_LEVELS || body.contains(&cell)
    {
        1.0
    } else {
        (decimal_step(&[cell]) / sd(some)).clamp(COINCIDENCE / 2.0, 1.0)
    }
}

fn is_statistic(cell: f64, body: &[f64]) -> bool {
    let ((lo, hi), spread, n) = (range(body), sd(body), body.len() as f64);
    [mean(body), lo, hi, median(body), spread, spread * ((n - 1.0) / n).sqrt(), spread * spread, n]
        .into_iter()
        .any(|exact| shows(cell, exact, MEAN_SLACK * spread))
}

/// The last `rows`, if they summarise those before them. A sum or a mean must be among them.
fn closing_block(columns: &[&[f64]], rows: &[usize]) -> Vec<usize> {
    let (first, last) = rows.split_at(rows.len().saturating_sub(MOST_IN_BLOCK));
    let mut bodies: Vec<Vec<f64>> =
        columns.iter().map(|column| usable(&gather(column, first))).collect();
    let mut sums: Vec<f64> = bodies.iter().map(|body| body.iter().sum()).collect();
    for start in 0..last.len() {
        let judged = |row: usize| {
            let is_judged =
                |&j: &usize| is_usable(columns[j][row]) && bodies[j].len() >= LEAST_BODY;
            (0..columns.len()).filter(is_judged).collect::<Vec<_>>()
        };
        let chance = |row: usize, j: usize| coincidence(columns[j][row], &bodies[j], sums[j]);
        let is_anchor =
            |&i: &usize| judged(i).iter().map(|&j| chance(i, j)).product::<f64>() < COINCIDENCE;
        let has_statistics = |&row: &usize| {
            let fitting =
                judged(row).into_iter().filter(|&j| is_statistic(columns[j][row], &bodies[j]));
            100 * fitting.count() >= STATISTICS_PERCENT * judged(row).len()
        };
        let block = &last[start..];
        if block.iter().any(is_anchor)
            && block.iter().all(|row| is_anchor(row) || has_statistics(row))
        {
            return block.to_vec();
        }
        for j in (0..columns.len()).filter(|&j| is_usable(columns[j][last[start]])) {
            bodies[j].push(columns[j][last[start]]);
            sums[j] += columns[j][last[start]];
        }
    }
    Vec::new()
}
