//! A laboratory value that a historian held, or joined by straight lines, between its samples.
//!
//! A set point, a standard or a programmed ramp looks the same by itself. The inputs tell them
//! apart: they follow a real step or bend, but know nothing of when a sample was taken.

use crate::audit::sampling::{LONGEST_BRIDGE, Point, Sampling, Sequence, rounding};
use crate::audit::table::Table;
use crate::audit::{Action, Finding};
use crate::engines::linear::model::{LinearModel, forward_selection};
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
/// At least this share of the rows must be filled in.
const FILLED_SHARE: f64 = 0.3;
/// A coarse or a compressed signal rests too, but most of its jumps are then under this many of its
/// small ones. A smooth curve is a broken line too, but bends by less than so many roundings.
const ONE_STEP: f64 = 1.5;
const SHARP: f64 = 10.0;
/// An input follows the target if it changes so many times more at the samples than between them,
/// and with this correlation; or if it does so by so many standard errors.
const FOLLOWING_RATIO: f64 = 1.5;
const FOLLOWING_CORRELATION: f64 = 0.7;
const STANDARD_ERRORS: f64 = 3.5;
/// An input that is filled in too is another laboratory value, unless it correlates more than this.
const DETERMINING: f64 = 0.95;
/// One end of the runs holds the samples if the inputs fit it better by so many standard errors.
const BETTER_FIT: f64 = 2.5;
/// A category with at most so many labels may name lines whose rows take turns.
const MOST_LINES: f64 = 20.0;
/// So many such categories are tried.
const MOST_LINE_COLUMNS: usize = 3;
/// Measurements go both up and down, so the share of rises lies in this range.
const RISING_SHARE: std::ops::Range<f64> = 0.1..0.9;
/// So many rows after each sample show whether an input is autocorrelated.
const SERIAL_ROWS: usize = 20;

pub fn find(table: &Table, control: &Control) -> Result<Vec<Finding>> {
    let by_line = |lines: usize| {
        let (labels, mut order) = (table.values(lines), table.sequence.order.clone());
        order.sort_by_key(|&row| labels[row] as usize);
        Sequence { order, times: table.sequence.times, series: Some(labels.into()) }
    };
    let lines = table.which(|column| column.is_label && range(&column.values).1 <= MOST_LINES);
    table.in_each_column(control, |j| {
        if !table.columns[j].is_target {
            return None;
        }
        let judge = |sequence: &Sequence| {
            judge(table, j, sequence, true).or_else(|| judge(table, j, sequence, false))
        };
        judge(&table.sequence)
            .or_else(|| lines.iter().take(MOST_LINE_COLUMNS).find_map(|&k| judge(&by_line(k))))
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
        let divisor = if is_held { 4 } else { 2 };
        let radius = (before.min(after) / divisor).max(1);
        let at = |place: usize| values[self.points[place].row];
        let change = |place: usize| match is_held {
            true => at(place + radius - 1) - at(place - radius),
            false => at(place + radius) - 2.0 * at(place) + at(place - radius),
        };
        let middle = if before > after { before / 2 } else { before + after / 2 };
        [change(self.sample), change(middle)]
    }
}

fn judge(table: &Table, target: usize, sequence: &Sequence, is_held: bool) -> Option<Finding> {
    let (y, filling) = (table.values(target), if is_held { "held" } else { "interpolated" });
    let sampling = Sampling { filling, bridge: LONGEST_BRIDGE, rounding: rounding(y) };
    let (stretches, (lo, hi)) = (sequence.stretches(y, LONGEST_BRIDGE), range(y));
    // A run at zero, or at an end of the instrument's range, is a run of real values.
    let is_interior = |point: &Point| ![0.0, lo, hi].contains(&point.value);
    let least_spacing = if is_held { 2 } else { 3 };
    let (mut spans, mut covered) = (Vec::new(), 0);
    for stretch in &stretches {
        for three in sampling.samples(stretch).windows(3) {
            let (previous, sample, next) = (three[0], three[1], three[2]);
            let is_long = (sample - previous).min(next - sample) >= least_spacing;
            let is_flat = stretch[next - 1].value == stretch[sample].value;
            if is_long && is_flat == is_held && is_interior(&stretch[sample]) {
                covered += next - sample - 1;
                spans.push(Span { points: &stretch[previous..=next], sample: sample - previous });
            }
        }
    }
    let spans = thinned(&spans.iter().collect::<Vec<_>>(), MOST_SAMPLES);
    let rows = stretches.iter().flatten().filter(|point| is_interior(point)).count() as f64;
    let is_filled = spans.len() >= LEAST_SAMPLES
        && covered as f64 >= FILLED_SHARE * rows
        && are_measured(&spans, is_held, sampling.rounding)
        && inputs_move(table, target, &spans, is_held);
    if !is_filled {
        return None;
    }

    let mut inputs = table.peers(target);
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
    let has_better_end = lead.abs() > BETTER_FIT;
    if !is_series && !has_better_end {
        return None;
    }

    let every = median(&spans.iter().map(|span| span.sample as f64).collect::<Vec<_>>());
    let filled = Sampling { filling, ..sampling }.filled_rows(y, sequence);
    let samples = (stretches.iter().map(Vec::len).sum::<usize>() - filled.len()) as f64;
    Some(Finding::new(filling, target, filled, Action::Missing).quoting(&[samples, every]))
}

/// Whether the `values` wander from row to row between two samples, unlike replicates. Successive
/// steps of independent values have a correlation of -0.5.
fn is_serial(values: &[f64], spans: &[&Span]) -> bool {
    let triples =
        spans.iter().flat_map(|span| span.points[..span.sample].windows(3).take(SERIAL_ROWS));
    let step = |pair: &[Point]| values[pair[1].row] - values[pair[0].row];
    let moves = triples.map(|three| (step(&three[..2]), step(&three[1..])));
    let (first, second): (Vec<f64>, Vec<f64>) = moves.filter(|(a, b)| is_usable(a + b)).unzip();
    (correlation(&first, &second) + 0.5) * (first.len() as f64).sqrt() > STANDARD_ERRORS
}

/// Whether the samples go up and down as measurements do, unlike sorted, coarse or smooth values.
fn are_measured(spans: &[&Span], is_held: bool, rounding: f64) -> bool {
    let change = |span: &&Span| {
        let [from, sample, to] = [0, span.sample, span.points.len() - 1].map(|k| span.points[k]);
        let share = if is_held { 0.0 } else { (sample.time - from.time) / (to.time - from.time) };
        sample.value - (from.value + share * (to.value - from.value))
    };
    let changes: Vec<f64> = spans.iter().map(change).collect();
    let mut sizes: Vec<f64> = changes.iter().map(|change| change.abs()).collect();
    let least = if is_held { ONE_STEP * quantile(&mut sizes, 0.1) } else { SHARP * rounding };
    let rising =
        changes.iter().filter(|&&change| change > 0.0).count() as f64 / changes.len() as f64;
    let values = spans.iter().map(|span| span.points[span.sample].value);
    median(&sizes) > least
        && RISING_SHARE.contains(&rising)
        && distinct(values, LEAST_SAMPLES) == LEAST_SAMPLES
}

/// Whether most inputs move between the samples, and none follows the target's steps or bends.
fn inputs_move(table: &Table, target: usize, spans: &[&Span], is_held: bool) -> bool {
    let (mut moving, mut in_step) = (0, 0);
    // A level bends where its inflow steps, so each input is tried for steps and for bends.
    for (j, as_step) in table.peers(target).into_iter().flat_map(|j| [(j, true), (j, false)]) {
        let (y, values) = (table.values(target), table.values(j));
        let changes = |span: &&Span| (span.changes(y, is_held)[0], span.changes(values, as_step));
        let known = spans
            .iter()
            .map(changes)
            .filter(|(_, [at_sample, between])| is_usable(at_sample + between));
        let (targets, (at_samples, between)): (Vec<f64>, (Vec<f64>, Vec<f64>)) =
            known.map(|(y, [at_sample, between])| (y, (at_sample, between))).unzip();
        let sizes = |changes: &[f64]| changes.iter().map(|change| change.abs()).collect::<Vec<_>>();
        let closeness = correlation(&targets, &at_samples).abs();
        let noise = if as_step { 0.0 } else { 2.0 * rounding(values) };
        if median(&sizes(&between)) > noise {
            let ratio = mean(&sizes(&centred(&at_samples))) / mean(&sizes(&centred(&between)));
            let is_clear = libm::log(ratio) > STANDARD_ERRORS / (targets.len() as f64).sqrt();
            if ratio > FOLLOWING_RATIO && (closeness > FOLLOWING_CORRELATION || is_clear) {
                return false;
            }
            moving += usize::from(as_step == is_held && !table.columns[j].is_label);
        } else if closeness > DETERMINING {
            return false;
        } else {
            in_step += usize::from(as_step == is_held && median(&sizes(&at_samples)) > noise);
        }
    }
    moving > 0 && moving >= in_step
}

/// The share of the variance of `y` that a few columns of `x` leave.
fn unexplained_variance(x: &Matrix, y: &[f64]) -> f64 {
    let x = x.select(&all(y.len()), &forward_selection(x, y, y.len() / LEAST_SAMPLES));
    let model = LinearModel::least_squares(&x, y, &Control::default());
    model.map_or(1.0, |model| (sd(&model.residuals(&x, y)) / sd(y)).powi(2))
}
