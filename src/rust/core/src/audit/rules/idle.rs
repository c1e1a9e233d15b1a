//! Rows in which the plant, or a part of it, stood still. They are real, and stay. But they are
//! easy to predict, so they would flatter an error that is not given for each state apart.

use crate::audit::table::{SAMPLE_ROWS, Table};
use crate::audit::{Action, Finding};
use crate::error::Result;
use crate::math::matrix::gather;
use crate::math::stats::{decimal_step, range, sorted, sorted_quantile, thinned};
use crate::math::usable::usable;
use crate::runtime::Control;
use std::ops::Range;

/// A signal has stopped below this share of its running level, and runs above the second.
const STOPPED: f64 = 0.02;
const RUNNING: f64 = 0.2;
/// Each state needs so many rows for an error of its own.
const LEAST_ROWS: usize = 5;
/// So many signals that stop are tried as the mark of the idle rows.
const MOST_MARKS: usize = 8;
/// Two states are compared without this share at either end, where they change over.
const TRIMMED: f64 = 0.1;

pub fn find(table: &Table, _: &Control) -> Result<Vec<Finding>> {
    let mut measured = table.which(|_| true);
    measured.retain(|&j| table.is_continuous(j));
    let judge = |(mark, mut idle): (usize, Vec<usize>)| {
        let running = table.others(&idle);
        let moves = |j: usize| Some((j, running_side(table.values(j), &idle, &running)?));
        let moved: Vec<_> = table.peers(mark).into_iter().filter_map(moves).collect();
        // The mark may also be near zero by chance.
        idle.retain(|&row| {
            let runs = moved.iter().filter(|(j, side)| side.contains(&table.values(*j)[row]));
            2 * runs.count() < moved.len()
        });
        let is_target = |j: usize| table.columns[j].is_target;
        let moves_target = is_target(mark) || moved.iter().any(|&(j, _)| is_target(j));
        let matters = moves_target || 2 * (moved.len() + 1) > measured.len();
        (matters && idle.len() >= LEAST_ROWS)
            .then(|| Finding::new("idle", mark, idle, Action::Keep).quoting(&[moved.len() as f64]))
    };
    let marks = measured.iter().filter_map(|&j| Some((j, stopped_rows(table.values(j))?)));
    // The best mark is the one that most other columns move with.
    let best =
        marks.take(MOST_MARKS).filter_map(judge).max_by_key(|finding| finding.numbers[0] as usize);
    Ok(best.into_iter().collect())
}

/// The rows in which a signal is near zero, if its other values keep clear of zero.
fn stopped_rows(values: &[f64]) -> Option<Vec<usize>> {
    let (lo, hi) = range(values);
    if lo > STOPPED * hi {
        return None;
    }
    let sizes = sorted(thinned(&usable(values), SAMPLE_ROWS).into_iter().map(f64::abs).collect());
    let below = |size: f64| sizes.partition_point(|&other| other <= size);
    // The running level is the median of the values that are not tiny beside the 95th percentile.
    let level = sorted_quantile(&sizes[below(STOPPED * sorted_quantile(&sizes, 0.95))..], 0.5);
    let (stopped, slow) = (below(STOPPED * level), below(RUNNING * level) - below(STOPPED * level));
    let running = sizes.len() - stopped - slow;
    // Small counts leave no room between zero and their next value.
    let has_room = decimal_step(&sizes) < RUNNING * level / 2.0;
    let is_clear = has_room && 2 * slow <= stopped && slow as f64 <= TRIMMED * running as f64;
    (is_clear && stopped.min(running) >= LEAST_ROWS)
        .then(|| (0..values.len()).filter(|&i| values[i].abs() <= RUNNING * level).collect())
}

/// The `values` that are nearer to the running rows' than to the idle rows', if those lie apart.
fn running_side(values: &[f64], idle: &[usize], running: &[usize]) -> Option<Range<f64>> {
    let [idle, running] = [idle, running].map(|rows| {
        let values = sorted(usable(&gather(values, &thinned(rows, SAMPLE_ROWS))));
        [TRIMMED, 1.0 - TRIMMED].map(|share| sorted_quantile(&values, share))
    });
    let ([idle_low, idle_high], [running_low, running_high]) = (idle, running);
    if running_low > idle_high {
        Some((idle_high + running_low) / 2.0..f64::INFINITY)
    } else if idle_low > running_high {
        Some(f64::NEG_INFINITY..(running_high + idle_low) / 2.0)
    } else {
        None
    }
}
