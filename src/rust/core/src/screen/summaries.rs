//! Rows that a spreadsheet computed from the others: totals, subtotals, means and the like.

use crate::math::stats::{decimal_step, distinct, mean, median, range, sd};
use crate::math::usable::{is_usable, usable};

/// The most such rows at the foot or the head.
const MOST: usize = 8;
/// So many columns are evidence enough.
const COLUMNS: usize = 12;
const LEAST_BODY: usize = 5;

/// The rows, ascending.
pub fn find(columns: &[&[f64]]) -> Vec<usize> {
    let varies =
        |column: &&[f64]| distinct(column.iter().copied().filter(|v| is_usable(*v)), 2) > 1;
    let varying: Vec<&[f64]> = columns.iter().copied().filter(varies).collect();
    let columns: Vec<&[f64]> =
        varying.iter().rev().step_by(varying.len().div_ceil(COLUMNS).max(1)).copied().collect();
    let length = columns.first().map_or(0, |column| column.len());
    let mut rows: Vec<usize> =
        (0..length).filter(|&i| columns.iter().any(|column| is_usable(column[i]))).collect();

    let mut found = subtotals(&columns, &rows);
    if found.is_empty() {
        // A total may also head its group.
        found = subtotals(&columns, &rows.iter().rev().copied().collect::<Vec<_>>());
        found.reverse();
    }
    rows.retain(|row| found.binary_search(row).is_err());
    for _ in ["foot", "head"] {
        found.extend(rows.split_off(rows.len() - closing_block(&columns, &rows)));
        rows.reverse();
    }
    found.sort_unstable();
    found
}

/// Whether a cell shows `exact`, as far as its decimals go. A sum of rounded numbers may be off.
fn shows(cell: f64, exact: f64, slack: f64) -> bool {
    (cell - exact).abs() <= (0.501 * decimal_step(&[cell])).max(slack)
}

/// Rows that are the sum of those since the last such row. A single one may be a grand total, and
/// is left to [`closing_block`].
fn subtotals(columns: &[&[f64]], rows: &[usize]) -> Vec<usize> {
    let (mut sums, mut since, mut found) = (vec![0.0; columns.len()], 0, Vec::new());
    let mut longest = 0;
    for &row in rows {
        let cells = || columns.iter().map(|column| column[row]).zip(&sums);
        let cells = || cells().filter(|(cell, sum)| is_usable(*cell) && (*cell, **sum) != (0., 0.));
        let adds_up = cells().filter(|&(cell, sum)| (cell - sum).abs() <= 1e-6 * sum.abs());
        // Small counts add up by chance.
        let telling = adds_up.filter(|(cell, _)| cell.abs() > 50.0 || cell.fract() != 0.0).count();
        if since >= 3 && telling > 0 && 2 * telling > cells().count() {
            found.push(row);
            longest = longest.max(since);
            (sums, since) = (vec![0.0; columns.len()], 0);
        } else {
            let cells = columns.iter().map(|column| column[row]);
            sums.iter_mut().zip(cells).filter(|pair| is_usable(pair.1)).for_each(|(s, v)| *s += v);
            since += 1;
        }
    }
    let single_at_foot = found.len() == 1 && rows.iter().rev().take(MOST).any(|r| *r == found[0]);
    // Among the first steps of a grid, 0.3 is the sum of 0, 0.1 and 0.2.
    let by_chance = found.len() < 3 && longest < 6;
    if single_at_foot || by_chance { Vec::new() } else { found }
}

/// The usable values of a column's body, with their sum.
struct Body<'a> {
    values: &'a [f64],
    sum: f64,
}

impl Body<'_> {
    /// If `cell` is the sum or the mean, the chance that a measurement would seem so.
    fn chance(&self, cell: f64) -> Option<f64> {
        let n = self.values.len() as f64;
        let spread = sd(&self.values[..self.values.len().min(1_000)]);
        let is_sum = shows(cell, self.sum, 1e-3 * self.sum.abs());
        if !is_sum && !shows(cell, self.sum / n, 1e-4 * spread) {
            return None;
        }
        let (lo, hi) = range(self.values);
        // The centre run of a designed experiment is the mean of its few levels.
        let designed = distinct(self.values.iter().copied(), 6) < 6 || self.values.contains(&cell);
        Some(if is_sum && cell.abs() > 3.0 * lo.abs().max(hi.abs()) {
            1e-5
        } else if designed {
            1.0
        } else {
            (decimal_step(&[cell]) / spread).clamp(2e-4, 1.0)
        })
    }

    fn has_statistic(&self, cell: f64) -> bool {
        let (values, n) = (self.values, self.values.len() as f64);
        let ((lo, hi), spread) = (range(values), sd(values));
        let population = spread * ((n - 1.0) / n).sqrt();
        [mean(values), lo, hi, median(values), spread, population, spread * spread, n]
            .into_iter()
            .any(|exact| shows(cell, exact, 1e-4 * spread))
    }
}

/// How many of the last `rows` summarise those before them. A sum or a mean must be among them.
fn closing_block(columns: &[&[f64]], rows: &[usize]) -> usize {
    let values: Vec<Vec<f64>> = columns
        .iter()
        .map(|column| rows.iter().map(|&i| column[i]).filter(|v| is_usable(*v)).collect())
        .collect();
    let most = MOST.min(rows.len().saturating_sub(LEAST_BODY));
    let core = |values: &Vec<f64>| values.len().saturating_sub(MOST);
    let core_sums: Vec<f64> = values.iter().map(|v| v[..core(v)].iter().sum()).collect();
    let is_block = |size: &usize| {
        let block = &rows[rows.len() - size..];
        let body = |j: usize| {
            let in_block = usable(&block.iter().map(|&i| columns[j][i]).collect::<Vec<_>>()).len();
            let own = &values[j][..values[j].len() - in_block];
            Body { values: own, sum: core_sums[j] + own[core(&values[j])..].iter().sum::<f64>() }
        };
        let cells = |row: usize| {
            let cells = (0..columns.len()).map(move |j| (columns[j][row], body(j)));
            cells.filter(|(cell, body)| is_usable(*cell) && body.values.len() >= LEAST_BODY)
        };
        let is_anchor = |row: &usize| {
            let chances: Vec<Option<f64>> =
                cells(*row).map(|(cell, body)| body.chance(cell)).collect();
            // A cell that is neither may be a row number, but it calls for more evidence.
            chances.iter().map(|chance| chance.unwrap_or(30.0)).product::<f64>() < 5e-4
        };
        let is_statistic = |row: &usize| {
            let fitting = cells(*row).filter(|(cell, body)| body.has_statistic(*cell)).count();
            4 * fitting >= 3 * cells(*row).count()
        };
        block.iter().any(is_anchor) && block.iter().all(|row| is_anchor(row) || is_statistic(row))
    };
    (1..=most).rev().find(is_block).unwrap_or(0)
}
