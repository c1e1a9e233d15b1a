//! A laboratory value that a historian held, or joined by straight lines, between its samples.

use crate::engines::linear::plane::{Plane, forward_selection};
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{all, decimal_step, distinct, mean, median, range, sd, sorted};
use crate::math::usable::{filled, usable};
use crate::runtime::Control;
use std::ops::Range;

/// Fewer samples show no pattern.
const LEAST: usize = 6;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Filling {
    Held,
    /// Held in the rows before each sample, as in an export that starts with the newest.
    HeldBefore,
    Interpolated,
}

pub struct Samples {
    pub filling: Filling,
    /// The rows that hold a real sample, ascending.
    pub rows: Vec<usize>,
    /// The usual number of rows from one to the next.
    pub every: f64,
}

/// A target in the order of time.
pub struct Record<'a> {
    y: &'a [f64],
    times: Vec<f64>,
    /// The stretches of rows without a gap in the target or a change of series.
    stretches: Vec<Range<usize>>,
    /// The error that rounding may have given a value, twice.
    rounding: f64,
}

/// Where rows are only counted, a lost one shows as a step that is a multiple of those around it.
fn with_lost_rows(y: &[f64], times: &[f64], rounding: f64) -> Vec<f64> {
    let counted = times.windows(2).all(|pair| (pair[1] - pair[0]).fract() == 0.0)
        && times.iter().all(|&t| t < 1e8);
    let (mut mended, mut lost) = (times.to_vec(), 0.0);
    for i in (2..y.len()).filter(|_| counted) {
        let slope = |i: usize| {
            y.get(i).map_or(f64::NAN, |own| (own - y[i - 1]) / (times[i] - times[i - 1]))
        };
        let (before, multiple) = (slope(i - 1), (slope(i) / slope(i - 1)).round());
        let fits = (slope(i + 1) - before).abs() <= 2.0 * rounding
            && (slope(i) - multiple * before).abs() <= 2.0 * multiple * rounding;
        if fits && (2.0..=5.0).contains(&multiple) && before.abs() > 5.0 * rounding {
            lost += (multiple - 1.0) * (times[i] - times[i - 1]);
        }
        mended[i] += lost;
    }
    mended
}

/// Whether the `long` ones among all `gaps` are even and cover most rows, although for a while every
/// row may have been measured.
fn is_schedule(long: &[f64], gaps: &[f64]) -> bool {
    let usual = median(long);
    let even = long.iter().filter(|&&gap| (gap - usual).abs() <= 0.25 * usual);
    long.len() >= LEAST && usual >= 5.0 && even.sum::<f64>() > 0.5 * gaps.iter().sum::<f64>()
}

impl<'a> Record<'a> {
    /// `series` numbers each row's line or batch.
    pub fn new(y: &'a [f64], times: &'a [f64], series: &[i32]) -> Record<'a> {
        let ends = (1..=y.len()).filter(|&i| {
            i == y.len() || series[i] != series[i - 1] || y[i].is_nan() || y[i - 1].is_nan()
        });
        let stretches = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
        let known = usable(y);
        let (lo, hi) = range(&known);
        // Exports keep seven digits or so.
        let digits = (1e-6 * lo.abs().max(hi.abs())).min(1e-4 * (hi - lo));
        let rounding = 1.01 * decimal_step(&known).max(digits);
        Record {
            y,
            times: with_lost_rows(y, times, rounding),
            stretches: stretches.filter(|s| !y[s.start].is_nan()).collect(),
            rounding,
        }
    }

    /// The real samples, if the target is filled in between them while the inputs `x` move.
    pub fn detect(&self, x: &Matrix) -> Option<Samples> {
        let (filling, knots) = self.knots()?;
        let inner = self.inner(&knots);
        let values: Vec<f64> = inner.iter().map(|&i| self.y[i]).collect();
        let varied = distinct(values.iter().copied(), 12) >= (inner.len() / 2).clamp(LEAST, 12);
        let sorted_by_target = self.y.is_sorted() || self.y.is_sorted_by(|a, b| a >= b);
        let sound = match filling {
            Filling::Interpolated => self.kinks_are_sharp(&knots) && self.runs_straight(&knots),
            _ => !sorted_by_target && self.jumps_are_measured(&inner),
        };
        (varied && sound && self.inputs_move(x, &inner, filling))
            .then(|| {
                let gaps: Vec<f64> =
                    inner.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
                let long: Vec<f64> = gaps.iter().copied().filter(|&gap| gap > 2.0).collect();
                let takes_all = filling == Filling::Held && !is_schedule(&long, &gaps);
                let every = median(if takes_all || long.is_empty() { &gaps } else { &long });
                let found = self.samples(filling, knots, every);
                let turned = (filling == Filling::Held).then(|| self.held_before(&found));
                let fits_better = |turned: &Samples| {
                    self.misfit(x, &turned.rows) < 0.6 * self.misfit(x, &found.rows)
                };
                turned.filter(fits_better).unwrap_or(found)
            })
            // Where most values are followed by another at once, the repeats are only coarse readings.
            .filter(|found| found.every >= 2.0)
    }

    /// The last row of each run, in place of its first.
    fn held_before(&self, found: &Samples) -> Samples {
        let last = |&first: &usize| {
            (first..self.y.len()).take_while(|&i| self.y[i] == self.y[first]).last()
        };
        Samples {
            filling: Filling::HeldBefore,
            rows: found.rows.iter().filter_map(last).collect(),
            every: found.every,
        }
    }

    /// The share of the samples' variance that a few of the inputs in their `rows` leave.
    fn misfit(&self, x: &Matrix, rows: &[usize]) -> f64 {
        let (own, y) = (x.select_rows(rows), gather(self.y, rows));
        let own = filled(&own);
        let own = own.select(&all(rows.len()), &forward_selection(&own, &y, rows.len() / 6));
        let plane = Plane::least_squares(&own, &y, &Control::default());
        plane.map_or(1.0, |plane| (sd(&plane.residuals(&own, &y)) / sd(&y)).powi(2))
    }

    /// The real samples of a target that is known to be sampled about `every` rows. `None` if it
    /// is not filled in here.
    pub fn thin(&self, every: f64, before: bool) -> Option<Samples> {
        let found = self.knots().map(|(filling, knots)| self.samples(filling, knots, every))?;
        Some(if before && found.filling == Filling::Held {
            self.held_before(&found)
        } else {
            found
        })
    }

    /// The ends of the stretches, and the rows where the target jumps or bends.
    fn knots(&self) -> Option<(Filling, Vec<usize>)> {
        let (y, (lo, hi)) = (self.y, range(self.y));
        // A run at zero, or at the end of an instrument's range, is a run of real values.
        let is_free = |&i: &usize| y[i] != 0.0 && ((y[i] != lo && y[i] != hi) || lo == hi);
        let share = |skipped: usize, holds: &dyn Fn(usize) -> bool| {
            let rows = self.stretches.iter().flat_map(|s| s.start + 1..s.end - skipped);
            let rows: Vec<usize> = rows.collect();
            let free: Vec<usize> = rows.iter().copied().filter(is_free).collect();
            let rows = if distinct(free.iter().map(|&i| y[i]), 2) < 2 { rows } else { free };
            rows.iter().filter(|&&i| holds(i)).count() as f64 / rows.len() as f64
        };
        let jumps = || {
            let is_new = |s: &Range<usize>, i: usize| i == s.start || y[i] != y[i - 1];
            let own = |s: &Range<usize>| s.clone().filter(|&i| is_new(s, i)).collect::<Vec<_>>();
            self.stretches.iter().flat_map(own).collect::<Vec<_>>()
        };
        let held = share(0, &|i| y[i] == y[i - 1]) >= 0.45;
        if held && self.jumps_are_measured(&self.inner(&jumps())) {
            Some((Filling::Held, jumps()))
        } else if share(1, &|i| self.off_chord(i - 1, i, i + 1) <= self.rounding) >= 0.3 {
            let bends = self.stretches.iter().flat_map(|s| self.bends(s.start, s.end - 1));
            Some((Filling::Interpolated, bends.collect()))
        } else {
            None
        }
    }

    /// The knots that are not merely the end of a stretch.
    fn inner(&self, knots: &[usize]) -> Vec<usize> {
        let is_end = |i: usize| {
            let own = &self.stretches[self.stretches.partition_point(|s| s.end <= i)];
            i == own.start || i + 1 == own.end
        };
        knots.iter().copied().filter(|&i| !is_end(i)).collect()
    }

    /// A stretch may begin or end between two samples. Its end is one only if it is a whole
    /// interval from the next, and not the flat line with which a historian pads a record.
    fn samples(&self, filling: Filling, knots: Vec<usize>, every: f64) -> Samples {
        let mut rows = Vec::new();
        for stretch in &self.stretches {
            let place = |row: usize| knots.partition_point(|&i| i < row);
            let own = &knots[place(stretch.start)..place(stretch.end)];
            let whole = |a: usize, b: usize| {
                (b - a) as f64 >= 0.9 * every
                    && (filling == Filling::Held || self.y[a] != self.y[b])
            };
            let first = own.len() > 1 && !whole(own[0], own[1]);
            let last = filling == Filling::Interpolated
                && own.len() > 1
                && !whole(own[own.len() - 2], own[own.len() - 1]);
            rows.extend(&own[usize::from(first)..own.len() - usize::from(last)]);
        }
        Samples { filling, rows, every }
    }

    /// A slow signal that is coarsely rounded also rests, but then moves by one step of its scale.
    fn jumps_are_measured(&self, jumps: &[usize]) -> bool {
        let mut levels = sorted(usable(self.y));
        levels.dedup();
        let step = levels.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min);
        let step = if levels.len() < LEAST { decimal_step(&levels) } else { step };
        let single = jumps.iter().filter(|&&i| (self.y[i] - self.y[i - 1]).abs() < 1.5 * step);
        single.count() as f64 <= 0.6 * jumps.len() as f64
    }

    fn slope(&self, from: usize, to: usize) -> f64 {
        (self.y[to] - self.y[from]) / (self.times[to] - self.times[from])
    }

    fn off_chord(&self, from: usize, row: usize, to: usize) -> f64 {
        let line = self.y[from] + self.slope(from, to) * (self.times[row] - self.times[from]);
        (self.y[row] - line).abs()
    }

    /// The vertices of the broken line from row `first` to `last`, after Douglas and Peucker,
    /// "Algorithms for the reduction of the number of points required to represent a digitized
    /// line or its caricature". Blocks keep the work linear.
    fn bends(&self, first: usize, last: usize) -> Vec<usize> {
        let mut found: Vec<usize> = (first..last).step_by(2_000).chain([last]).collect();
        let mut open: Vec<(usize, usize)> = found.windows(2).map(|p| (p[0], p[1])).collect();
        while let Some((from, to)) = open.pop() {
            let offs = (from + 1..to).map(|row| (self.off_chord(from, row, to), row));
            let furthest = offs.max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, row)) = furthest.filter(|own| own.0 > self.rounding) {
                found.push(row);
                open.extend([(from, row), (row, to)]);
            }
        }
        found.sort_unstable();
        let mut kept = vec![first];
        for (k, &row) in found.iter().enumerate().skip(1) {
            let before = kept[kept.len() - 1];
            let Some(&after) = found.get(k + 1) else {
                kept.push(row);
                break;
            };
            if self.off_chord(before, row, after) <= 2.0 * self.rounding {
                continue;
            }
            // A sample taken between two rows bends the line at both. The sharper is the nearer.
            if kept.len() > 1 && row == before + 1 {
                let earlier = kept[kept.len() - 2];
                let into = self.slope(before, row) - self.slope(earlier, before);
                let out = self.slope(row, after) - self.slope(before, row);
                if into * out > 0.0 && out.abs() <= into.abs() {
                    continue;
                } else if into * out > 0.0 {
                    kept.pop();
                }
            }
            kept.push(row);
        }
        kept
    }

    /// Any smooth or coarsely rounded signal is a broken line within its rounding. Only a real
    /// one bends far more than that, and at rows that lie apart.
    fn kinks_are_sharp(&self, knots: &[usize]) -> bool {
        let apart = knots.windows(3).filter(|k| k[1] - k[0] > 2 && k[2] - k[1] > 2);
        let kinks: Vec<f64> =
            usable(&apart.map(|k| self.off_chord(k[0], k[1], k[2])).collect::<Vec<_>>());
        let sloped = knots.windows(2).filter(|k| k[1] - k[0] > 2 && self.y[k[0]] != self.y[k[1]]);
        let rows: usize = self.stretches.iter().map(Range::len).sum();
        kinks.len() >= LEAST - 2
            && median(&kinks) > 10.0 * self.rounding
            && 4 * sloped.map(|k| k[1] - k[0]).sum::<usize>() > rows
    }

    /// Rounding takes a row of a straight line only half a step from its neighbours' chord. A smooth
    /// curve bends more than that in the rows around its knots, and a sample in two rows at most.
    fn runs_straight(&self, knots: &[usize]) -> bool {
        let is_knot = |row: usize| knots.binary_search(&row).is_ok();
        let rows = self.stretches.iter().flat_map(|s| s.start + 3..s.end.saturating_sub(3));
        let between: Vec<usize> = rows.filter(|&row| !is_knot(row)).collect();
        // Far larger bends are those of a stretch in which every row was measured.
        let bends = |row: usize| {
            (0.7..10.0).contains(&(self.off_chord(row - 1, row, row + 1) / self.rounding))
        };
        let shares_a_sample = |row: usize| {
            (is_knot(row + 1) && !bends(row - 1) && !bends(row + 2))
                || (is_knot(row - 1) && !bends(row + 1) && !bends(row - 2))
        };
        8 * between.iter().filter(|&&row| bends(row) && !shares_a_sample(row)).count()
            <= between.len()
    }

    /// Inputs that rest, or run straight, wherever the target does are its cause or its batch.
    fn inputs_move(&self, x: &Matrix, knots: &[usize], filling: Filling) -> bool {
        let change = |column: &[f64], i: usize| match filling {
            Filling::Interpolated => (column[i + 1] - 2.0 * column[i] + column[i - 1]).abs(),
            _ => (column[i] - column[i - 1]).abs(),
        };
        let rows = self.stretches.iter().flat_map(|s| s.start + 1..s.end - 1);
        let between: Vec<usize> = rows.filter(|row| knots.binary_search(row).is_err()).collect();
        let (mut moving, mut in_step) = (0, 0);
        for column in x.columns() {
            let size = |rows: &[usize]| {
                mean(&usable(&rows.iter().map(|&i| change(column, i)).collect::<Vec<_>>()))
            };
            let (at_knots, elsewhere) = (size(knots), size(&between));
            in_step += usize::from(at_knots > 3.0 * elsewhere);
            moving += usize::from(elsewhere > 0.0 && at_knots <= 3.0 * elsewhere);
        }
        moving > in_step
    }
}
