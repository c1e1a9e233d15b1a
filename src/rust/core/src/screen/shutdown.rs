//! Rows from a plant that stood still, or from a logger that froze.

use crate::math::matrix::{Matrix, gather};
use crate::math::simd::dot;
use crate::math::stats::{centred, distinct, median, range, ranks, sd, sorted, sorted_quantile};
use crate::math::usable::{is_usable, usable};

/// A signal is idle below this share of its running level, and running above ten times that.
const IDLE: f64 = 0.02;
const LEAST_RUNNING: usize = 8;

/// An input that tells a shutdown: it then lies between `lower` and `upper`, and otherwise not.
pub struct Marker {
    pub column: usize,
    pub lower: f64,
    pub upper: f64,
}

pub struct Shutdown {
    pub rows: Vec<usize>,
    pub markers: Vec<Marker>,
    /// The target's usual value in those rows.
    pub level: f64,
}

/// The rows in which every marker with a value says so.
pub fn marked(x: &Matrix, markers: &[Marker]) -> Vec<usize> {
    let is_marked = |row: &usize| {
        let mut known = markers.iter().filter(|m| is_usable(x.at(*row, m.column))).peekable();
        known.peek().is_some() && known.all(|m| (m.lower..=m.upper).contains(&x.at(*row, m.column)))
    };
    (0..x.rows()).filter(is_marked).collect()
}

/// The rows in which a signal is near zero, if its other values keep clear of zero.
fn idle_rows(column: &[f64]) -> Option<Vec<usize>> {
    let (lo, hi) = range(column);
    if lo > IDLE * hi {
        return None;
    }
    let sizes = sorted(usable(column).into_iter().map(f64::abs).collect());
    let below = |size: f64| sizes.partition_point(|&other| other <= size);
    let level = sorted_quantile(&sizes[below(IDLE * sorted_quantile(&sizes, 0.95))..], 0.5);
    let (idle, ramping) = (below(IDLE * level), below(10.0 * IDLE * level));
    (idle > 0 && 3 * (ramping - idle) <= idle)
        .then(|| (0..column.len()).filter(|&i| column[i].abs() <= IDLE * level).collect())
}

/// The interval that holds the `off` values and hardly any `running` ones.
fn separating_interval(off: &[f64], running: &[f64]) -> Option<(f64, f64)> {
    let (off, running) = (sorted(usable(off)), sorted(usable(running)));
    let (lo, hi) = (sorted_quantile(&off, 0.02), sorted_quantile(&off, 0.98));
    let (first, last) = (sorted_quantile(&running, 0.02), sorted_quantile(&running, 0.98));
    let gap = (first - hi).max(lo - last);
    let (least, most) = range(&off);
    let margin = (hi - lo).max(gap / 100.0).min(gap / 10.0);
    let interval = (least.max(lo - gap / 2.0) - margin, most.min(hi + gap / 2.0) + margin);
    (gap > 0.15 * (last - first) && gap > 0.0).then_some(interval)
}

/// The rows that are not `off`, less those in which a plant slows down or starts up.
fn running_rows(off: &[usize], n: usize) -> Vec<usize> {
    const TRANSITION: usize = 25;
    let beyond = |reach: usize| -> Vec<usize> {
        let is_near = |row: usize| {
            off.get(off.partition_point(|&i| i + reach < row)).is_some_and(|&i| i <= row + reach)
        };
        (0..n).filter(|&row| !is_near(row)).collect()
    };
    Some(beyond(TRANSITION))
        .filter(|rows| 2 * rows.len() > n - off.len())
        .unwrap_or_else(|| beyond(0))
}

/// Whether the `rows` are a product with a low target: one that still follows an input, or that
/// keeps clear of zero while no measured input has stopped.
fn is_grade(x: &Matrix, y: &[f64], rows: &[usize], markers: &[Marker]) -> bool {
    let own = gather(y, rows);
    let follows = |j: usize| {
        let (a, b) = (centred(&ranks(&own)), centred(&ranks(&gather(x.col(j), rows))));
        let correlation = (dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).abs();
        correlation > (4.0 / (rows.len() as f64).sqrt()).max(0.4)
    };
    let is_measured = |m: &Marker| distinct(usable(x.col(m.column)).into_iter(), 10) >= 10;
    let clear_of_zero = sd(&own) > 0.0 && median(&own).abs() > 3.0 * sd(&own);
    !markers.iter().any(is_measured) && (clear_of_zero || (0..x.cols()).any(follows))
}

/// A shutdown is a state that the inputs tell apart, in which the target is idle; or else most
/// inputs are, and the target has left its running range or rests. `y` has no gaps.
pub fn find(x: &Matrix, y: &[f64], labelled: &[bool]) -> Option<Shutdown> {
    let signals: Vec<usize> = (0..x.cols()).filter(|&j| !labelled[j]).collect();
    let others = |rows: &[usize]| -> Vec<usize> {
        (0..y.len()).filter(|row| rows.binary_search(row).is_err()).collect()
    };
    let measured: Vec<usize> =
        signals.into_iter().filter(|&j| distinct(usable(x.col(j)).into_iter(), 10) >= 10).collect();
    let most = measured.len().div_ceil(2).max(2);
    let idle_inputs = || {
        let mut counts = vec![0; y.len()];
        measured.iter().filter_map(|&j| idle_rows(x.col(j))).flatten().for_each(|i| counts[i] += 1);
        let with =
            |least: usize| -> Vec<usize> { (0..y.len()).filter(|&i| counts[i] >= least).collect() };
        let spread = |rows: &[usize]| sd(&gather(y, rows)) / sd(&gather(y, &others(rows)));
        let leaves = |rows: &[usize], values: &[f64]| {
            separating_interval(
                &gather(values, rows),
                &gather(values, &running_rows(rows, y.len())),
            )
            .is_some()
        };
        let (rows, any) = (with(most), with(1));
        // One feed stops, and the other signals settle at ambient values.
        // Or else an analyser holds its last value.
        let rests = |rows: &[usize]| {
            rows.iter().filter(|&&i| i > 0 && y[i] == y[i - 1]).count() as f64 / rows.len() as f64
        };
        let is_held = || rests(&any) > 0.8 && rests(&others(&any)) < 0.2;
        let settles = || {
            ((spread(&any) < 0.25 && leaves(&any, y)) || is_held())
                && measured.iter().filter(|&&j| leaves(&any, x.col(j))).count() >= most
        };
        if (rows.len() >= 3 && spread(&rows) < 0.02) || leaves(&rows, y) {
            Some(rows)
        } else {
            (any.len() >= 3 && settles()).then_some(any)
        }
    };
    let confirm = |off: Vec<usize>| {
        let running = running_rows(&off, y.len());
        let marker = |column: usize| {
            let values = x.col(column);
            separating_interval(&gather(values, &off), &gather(values, &running))
                .map(|(lower, upper)| Marker { column, lower, upper })
        };
        let markers: Vec<Marker> = (0..x.cols()).filter_map(marker).collect();
        let rows = marked(x, &markers);
        let shared = rows.iter().filter(|row| off.binary_search(row).is_ok()).count();
        let agree = shared as f64 >= 0.85 * rows.len() as f64 && 2 * shared > off.len();
        // A target that is a switch, or a count of few values, has no running range.
        let measured = distinct(running.iter().map(|&i| y[i]), LEAST_RUNNING) >= LEAST_RUNNING;
        let stopped = markers.iter().any(|m| labelled[m.column] || m.lower * m.upper <= 0.0);
        let found = agree && measured && stopped && shared * markers.len() >= 3;
        (found && !is_grade(x, y, &rows, &markers)).then(|| Shutdown {
            level: median(&gather(y, &rows)),
            rows,
            markers,
        })
    };
    idle_rows(y).and_then(confirm).or_else(|| idle_inputs().and_then(confirm))
}

/// The rows that repeat the one before in a long run, in a record whose rows otherwise differ.
pub fn frozen(x: &Matrix, y: &[f64]) -> Vec<usize> {
    let repeats = |i: usize| {
        y[i] == y[i - 1] && x.columns().all(|column| column[i].total_cmp(&column[i - 1]).is_eq())
    };
    let rows: Vec<usize> = (0..y.len()).collect();
    let runs: Vec<&[usize]> = rows.chunk_by(|_, &i| repeats(i)).collect();
    let measured = 2 * distinct(y.iter().copied(), 200) >= runs.len().min(400);
    let single = runs.iter().filter(|run| run.len() == 1).count();
    if !measured || 10 * single < 9 * runs.len() {
        return Vec::new();
    }
    runs.into_iter().filter(|run| run.len() >= 6).flat_map(|run| &run[1..]).copied().collect()
}
