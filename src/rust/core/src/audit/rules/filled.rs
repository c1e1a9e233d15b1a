//! A laboratory value that a historian held, or joined by straight lines, between its samples.
//!
//! A set point, a standard or a programmed ramp looks the same by itself. The inputs tell them
//! apart: they follow a real step or bend, but know nothing of when a sample was taken.

use crate::audit::sampling::{Point, Sampling, Sequence, rounding};
use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::engines::linear::plane::{Plane, forward_selection};
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{
    all, centred, correlation, distinct, mean, median, quantile, range, sd, thinned,
};
use crate::math::usable::{filled, is_usable};
use crate::runtime::Control;

/// Fewer samples show no pattern. So many of them are evidence enough.
const LEAST_SAMPLES: usize = 8;
const MOST_SAMPLES: usize = 1_000;
/// So many missing rows do not end a run.
const BRIDGE: usize = 5;
/// At least this share of the rows must be filled in.
const FILLED_SHARE: f64 = 0.3;
/// A coarse or a compressed signal rests too, but most of its jumps are then under this many of its
/// small ones. A smooth curve is a broken line too, but bends by less than so many roundings.
const ONE_STEP: f64 = 1.5;
const SHARP: f64 = 10.0;
/// An input follows the target if it changes so many times more at the samples than between them,
/// and with this correlation; or if it does so by so many standard errors.
const FOLLOWING: (f64, f64) = (1.5, 0.7);
const STANDARD_ERRORS: f64 = 3.5;
/// An input that is filled in too is another laboratory value, unless it correlates more than this.
const DETERMINING: f64 = 0.95;
/// One end of the runs holds the samples if the inputs fit it better by so many standard errors.
const BETTER_FIT: f64 = 2.5;
/// A category with at most so many labels may name lines whose rows take turns.
const MOST_LINES: f64 = 20.0;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let by_line = |lines: usize| {
        let (labels, mut order) = (table.values(lines), table.sequence.order.clone());
        order.sort_by_key(|&row| labels[row] as usize);
        Sequence { order, times: table.sequence.times, series: Some(labels.into()) }
    };
    let lines = table.which(|own| own.is_label && range(&own.values).1 <= MOST_LINES);
    table.in_each_column(control, |j| {
        table.columns[j].is_target.then_some(())?;
        let judge =
            |own: &Sequence| judge(table, j, own, true).or_else(|| judge(table, j, own, false));
        judge(&table.sequence).or_else(|| lines.iter().take(3).find_map(|&k| judge(&by_line(k))))
    })
}

/// A sample with those before and after it, and the points from the first of them to the last.
struct Span<'a> {
    points: &'a [Point],
    sample: usize,
}

impl Span<'_> {
    /// How much the `values` step or bend at the sample, and halfway through the longer side.
    fn changes(&self, values: &[f64], is_held: bool) -> [f64; 2] {
        let (before, after) = (self.sample, self.points.len() - 1 - self.sample);
        let reach = (before.min(after) / if is_held { 4 } else { 2 }).max(1);
        let at = |place: usize| values[self.points[place].row];
        let change = |place: usize| match is_held {
            true => at(place + reach - 1) - at(place - reach),
            false => at(place + reach) - 2.0 * at(place) + at(place - reach),
        };
        let middle = if before > after { before / 2 } else { before + after / 2 };
        [change(self.sample), change(middle)]
    }
}

fn judge(table: &Table, target: usize, sequence: &Sequence, is_held: bool) -> Option<Finding> {
    let (y, filling) = (table.values(target), if is_held { "held" } else { "interpolated" });
    let sampling = Sampling { filling, bridge: BRIDGE, rounding: rounding(y) };
    let (stretches, (lo, hi)) = (sequence.stretches(y, BRIDGE), range(y));
    let (mut spans, mut covered) = (Vec::new(), 0);
    for stretch in &stretches {
        for own in sampling.samples(stretch).windows(3) {
            let is_long = (own[1] - own[0]).min(own[2] - own[1]) >= if is_held { 2 } else { 3 };
            // A run at zero, or at an end of the instrument's range, is a run of real values.
            let is_flat = stretch[own[2] - 1].value == stretch[own[1]].value;
            if is_long && is_flat == is_held && ![0.0, lo, hi].contains(&stretch[own[1]].value) {
                covered += own[2] - own[1] - 1;
                spans.push(Span { points: &stretch[own[0]..=own[2]], sample: own[1] - own[0] });
            }
        }
    }
    let spans = thinned(&spans.iter().collect::<Vec<_>>(), MOST_SAMPLES);
    let is_free = |point: &&Point| ![0.0, lo, hi].contains(&point.value);
    let rows = stretches.iter().flatten().filter(is_free).count() as f64;
    let is_filled = spans.len() >= LEAST_SAMPLES && covered as f64 >= FILLED_SHARE * rows;
    (is_filled && are_measured(&spans, is_held, sampling.rounding)).then_some(())?;
    inputs_move(table, target, &spans, is_held).then_some(())?;

    let mut inputs = table.witnesses(target);
    inputs.retain(|&j| !table.columns[j].is_label);
    let [first, last] = [true, false].map(|first| {
        let place = |span: &Span| if first { span.sample } else { span.points.len() - 2 };
        let rows: Vec<usize> = spans.iter().map(|span| span.points[place(span)].row).collect();
        let x = Matrix::from_fn(rows.len(), inputs.len(), |i, k| table.values(inputs[k])[rows[i]]);
        unexplained_variance(&filled(&x), &gather(y, &rows))
    });
    // The inputs fit best in the rows where the samples were taken. The logarithm of a ratio of two
    // variances has a standard error of 2 over the root of their count.
    let lead = libm::log(last / first) * (spans.len() as f64).sqrt() / 2.0;
    let filling = if is_held && lead < -BETTER_FIT { "backfilled" } else { filling };
    let is_series =
        sequence.times.is_some() || inputs.iter().any(|&j| is_serial(table.values(j), &spans));
    (is_series || lead.abs() > BETTER_FIT).then_some(())?;

    let every = median(&spans.iter().map(|span| span.sample as f64).collect::<Vec<_>>());
    let filled = Sampling { filling, ..sampling }.filled_rows(y, sequence);
    let samples = (stretches.iter().map(Vec::len).sum::<usize>() - filled.len()) as f64;
    Some(Finding::new(filling, target, filled, Action::Missing).quoting(&[samples, every]))
}

/// Whether the `values` wander from row to row between two samples, unlike replicates. Successive
/// steps of independent values have a correlation of -0.5.
fn is_serial(values: &[f64], spans: &[&Span]) -> bool {
    let triples = spans.iter().flat_map(|span| span.points[..span.sample].windows(3).take(20));
    let steps = triples.map(|own| [0, 1].map(|k| values[own[k + 1].row] - values[own[k].row]));
    let (first, second): (Vec<f64>, Vec<f64>) =
        steps.filter(|own| is_usable(own[0] + own[1])).map(|own| (own[0], own[1])).unzip();
    (correlation(&first, &second) + 0.5) * (first.len() as f64).sqrt() > STANDARD_ERRORS
}

/// Whether the samples go up and down as measurements do, unlike sorted, coarse or smooth values.
fn are_measured(spans: &[&Span], is_held: bool, rounding: f64) -> bool {
    let change = |span: &&Span| {
        let [from, own, to] = [0, span.sample, span.points.len() - 1].map(|k| span.points[k]);
        let share = if is_held { 0.0 } else { (own.time - from.time) / (to.time - from.time) };
        own.value - (from.value + share * (to.value - from.value))
    };
    let changes: Vec<f64> = spans.iter().map(change).collect();
    let mut sizes: Vec<f64> = changes.iter().map(|own| own.abs()).collect();
    let least = if is_held { ONE_STEP * quantile(&mut sizes, 0.1) } else { SHARP * rounding };
    let rising = changes.iter().filter(|&&own| own > 0.0).count() as f64 / changes.len() as f64;
    let values = spans.iter().map(|span| span.points[span.sample].value);
    median(&sizes) > least
        && (0.1..0.9).contains(&rising)
        && distinct(values, LEAST_SAMPLES) == LEAST_SAMPLES
}

/// Whether most inputs move between the samples, and none follows the target's steps or bends.
fn inputs_move(table: &Table, target: usize, spans: &[&Span], is_held: bool) -> bool {
    let (mut moving, mut in_step) = (0, 0);
    // A level bends where its inflow steps, so each input is tried for steps and for bends.
    for (j, steps) in table.witnesses(target).into_iter().flat_map(|j| [(j, true), (j, false)]) {
        let (y, values) = (table.values(target), table.values(j));
        let changes = |span: &&Span| (span.changes(y, is_held)[0], span.changes(values, steps));
        let known = spans.iter().map(changes).filter(|(_, own)| is_usable(own[0] + own[1]));
        let (targets, (at_samples, between)): (Vec<f64>, (Vec<f64>, Vec<f64>)) =
            known.map(|(y, own)| (y, (own[0], own[1]))).unzip();
        let sizes = |changes: &[f64]| changes.iter().map(|own| own.abs()).collect::<Vec<_>>();
        let closeness = correlation(&targets, &at_samples).abs();
        let noise = if steps { 0.0 } else { 2.0 * rounding(values) };
        if median(&sizes(&between)) > noise {
            let ratio = mean(&sizes(&centred(&at_samples))) / mean(&sizes(&centred(&between)));
            let is_clear = libm::log(ratio) > STANDARD_ERRORS / (targets.len() as f64).sqrt();
            if ratio > FOLLOWING.0 && (closeness > FOLLOWING.1 || is_clear) {
                return false;
            }
            moving += usize::from(steps == is_held && !table.columns[j].is_label);
        } else if closeness > DETERMINING {
            return false;
        } else {
            in_step += usize::from(steps == is_held && median(&sizes(&at_samples)) > noise);
        }
    }
    moving > 0 && moving >= in_step
}

/// The share of the variance of `y` that a few columns of `x` leave.
fn unexplained_variance(x: &Matrix, y: &[f64]) -> f64 {
    let x = x.select(&all(y.len()), &forward_selection(x, y, y.len() / LEAST_SAMPLES));
    let model = Plane::least_squares(&x, y, &Control::default());
    model.map_or(1.0, |model| (sd(&model.residuals(&x, y)) / sd(y)).powi(2))
}
