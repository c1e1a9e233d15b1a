//! Grades and operating states, each of which has its own normal values.

use crate::math::matrix::{Matrix, gather};
use crate::math::simd::argmax;
use crate::math::stats::{all, mean, median, quantile, sd, sorted};
use crate::math::usable::usable;
use crate::signal::range::RobustScale;

const LEAST_ROWS: usize = 30;
const MOST_DISCOVERED: usize = 8;
/// Two modes differ in two signals by this many times the sum of their spreads.
const LEAST_SEPARATION: f64 = 4.0;
/// A mode lasts: the plant switches no more than once in so many rows.
const ROWS_PER_SWITCH: usize = 50;
/// In rows that are not known to be normal, a mode must hold one row in so many, and there must be
/// so many switches. Otherwise it may be a fault.
const UNTRUSTED_ROWS_PER_MEMBER: usize = 5;
const UNTRUSTED_SWITCHES: usize = 3;
/// So many of the clearest splits are checked against the other signals.
const MOST_CANDIDATES: usize = 8;
/// A mode's spread is at least this share of the signal's over all modes.
const LEAST_SPREAD: f64 = 0.01;
/// No one signal counts for more than this squared z-score in choosing a mode.
const LARGEST_COST: f64 = 25.0;
/// A signal has left a mode beyond the first z-score, and has overshot another beyond the second.
const DEPARTED: f64 = 2.5;
const OVERSHOT: f64 = 4.0;
const LONGEST_CHANGEOVER: usize = 500;

/// A row's mode from 0, if it has one.
pub type Label = Option<usize>;

/// The rows below and above a cut.
type Sides = [Vec<usize>; 2];

fn count_modes(labels: &[Label]) -> usize {
    labels.iter().flatten().max().map_or(1, |last| last + 1)
}

/// The cut of 2-means, from a start at this `share` of the way through the values' range.
fn two_means_cut(values: &[f64], share: f64) -> f64 {
    const ITERATIONS: usize = 4;
    let mut values = usable(values);
    let [low, high] = [0.02, 0.98].map(|end| quantile(&mut values, end));
    let mut cut = low + share * (high - low);
    for _ in 0..ITERATIONS {
        let (mut sum_below, mut count_below, mut sum_above, mut count_above) = (0.0, 0.0, 0.0, 0.0);
        for &value in &values {
            if value <= cut {
                (sum_below, count_below) = (sum_below + value, count_below + 1.0);
            } else {
                (sum_above, count_above) = (sum_above + value, count_above + 1.0);
            }
        }
        cut = (sum_below / count_below + sum_above / count_above) / 2.0;
    }
    cut
}

/// The distance between a signal's values on two `sides`, over the sum of their spreads.
fn separation(column: &[f64], sides: &Sides) -> f64 {
    /// A side may still hold several modes, so its nearer half and quarter are tried too. Each
    /// comes with the factor that undoes its narrower spread.
    const PARTS: [(usize, f64); 3] = [(1, 1.0), (2, 1.6), (4, 2.0)];
    let [a, b] = [0, 1].map(|k| usable(&gather(column, &sides[k])));
    // The lower side is mirrored, so that each is sorted from the cut outward.
    let sign = (median(&a) - median(&b)).signum();
    let outward = |side: &[f64], sign: f64| sorted(side.iter().map(|value| sign * value).collect());
    let (a, b) = (outward(&a, sign), outward(&b, -sign));
    let of_part = |(divisor, factor): (usize, f64)| {
        let [a, b] = [&a, &b].map(|side| {
            RobustScale::of(&side[..(side.len() / divisor).max(LEAST_ROWS).min(side.len())])
        });
        (a.centre + b.centre).abs() / (factor * (a.spread + b.spread))
    };
    PARTS.into_iter().map(of_part).fold(0.0, f64::max)
}

/// The `rows` on either side of a `cut` of one signal, if both sides could be modes.
fn lasting_sides(column: &[f64], rows: &[usize], cut: f64, trusted: bool) -> Option<Sides> {
    let (mut sides, mut switches, mut was_above) = ([Vec::new(), Vec::new()], 0, false);
    for (k, &row) in rows.iter().enumerate() {
        let is_above = if column[row].is_nan() { was_above } else { column[row] > cut };
        switches += usize::from(k > 0 && is_above != was_above);
        sides[usize::from(is_above)].push(row);
        was_above = is_above;
    }
    let smaller = sides[0].len().min(sides[1].len());
    let lasts = smaller >= LEAST_ROWS && switches * ROWS_PER_SWITCH <= rows.len();
    let recurs =
        smaller >= rows.len() / UNTRUSTED_ROWS_PER_MEMBER && switches >= UNTRUSTED_SWITCHES;
    (lasts && (trusted || recurs)).then_some(sides)
}

/// Divides `rows` in two at a cut of one signal, if a second signal differs between the sides too.
fn split(x: &Matrix, rows: &[usize], trusted: bool) -> Option<Sides> {
    /// 2-means starts near either end, to find a small mode there.
    const STARTS: [f64; 2] = [0.2, 0.8];
    let mut candidates: Vec<(f64, Sides)> = Vec::new();
    for column in x.columns() {
        for start in STARTS {
            let cut = two_means_cut(&gather(column, rows), start);
            if let Some(sides) = lasting_sides(column, rows, cut, trusted) {
                candidates.push((separation(column, &sides), sides));
            }
        }
    }
    candidates.retain(|(separation, _)| *separation > LEAST_SEPARATION);
    candidates.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let separates_two_signals = |sides: &Sides| {
        let separated = x.columns().filter(|column| separation(column, sides) > LEAST_SEPARATION);
        separated.take(2).count() == 2
    };
    candidates.into_iter().take(MOST_CANDIDATES).map(|(_, sides)| sides).find(separates_two_signals)
}

/// Discovers the mode of each row, by splitting the rows for as long as that gives modes.
pub fn find(x: &Matrix, trusted: bool) -> Vec<Label> {
    let (mut pending, mut labels, mut count) = (vec![all(x.rows())], vec![None; x.rows()], 0);
    while let Some(rows) = pending.pop() {
        let has_room = count + pending.len() + 2 <= MOST_DISCOVERED;
        let sides = if has_room { split(x, &rows, trusted) } else { None };
        if let Some(sides) = sides {
            pending.extend(sides);
        } else {
            rows.iter().for_each(|&row| labels[row] = Some(count));
            count += 1;
        }
    }
    labels
}

/// Where the modes lie: a column for each, and a row for each signal.
#[derive(Clone)]
pub struct Modes {
    pub centres: Matrix<'static>,
    pub spreads: Matrix<'static>,
}

impl Modes {
    pub fn of(x: &Matrix, labels: &[Label]) -> Modes {
        let (p, count) = (x.cols(), count_modes(labels));
        let floors: Vec<f64> =
            x.columns().map(|column| LEAST_SPREAD * sd(&usable(column))).collect();
        let scales_in = |mode: usize| {
            let rows: Vec<usize> = (0..x.rows()).filter(|&i| labels[i] == Some(mode)).collect();
            x.columns().map(|column| RobustScale::of(&gather(column, &rows))).collect()
        };
        let scales: Vec<Vec<RobustScale>> = (0..count).map(scales_in).collect();
        Modes {
            centres: Matrix::from_fn(p, count, |j, mode| scales[mode][j].centre),
            spreads: Matrix::from_fn(p, count, |j, mode| scales[mode][j].spread.max(floors[j])),
        }
    }

    pub fn count(&self) -> usize {
        self.centres.cols()
    }

    /// Adds the mode of the rows of `x`.
    pub fn add(&mut self, x: &Matrix) {
        let (added, count) = (Modes::of(x, &vec![Some(0); x.rows()]), self.count() + 1);
        let joined = |old: &Matrix, new: &Matrix| {
            Matrix::new([old.data(), new.data()].concat(), old.rows(), count)
        };
        self.centres = joined(&self.centres, &added.centres);
        self.spreads = joined(&self.spreads, &added.spreads);
    }

    pub fn z_score(&self, row: &[f64], j: usize, mode: usize) -> f64 {
        (row[j] - self.centres.at(j, mode)) / self.spreads.at(j, mode)
    }

    /// Whether the signal `j` differs between the modes `a` and `b`.
    fn tells_apart(&self, j: usize, a: usize, b: usize) -> bool {
        let distance = (self.centres.at(j, a) - self.centres.at(j, b)).abs();
        distance / (self.spreads.at(j, a) + self.spreads.at(j, b)) > LEAST_SEPARATION / 2.0
    }

    /// The mode that suits a `row` best. The `present` one stays unless another is clearly better,
    /// so one failed sensor changes no mode.
    pub fn nearest(&self, row: &[f64], present: usize) -> usize {
        let cost = |j: usize, mode: usize| self.z_score(row, j, mode).powi(2).min(LARGEST_COST);
        let gain = |mode: usize| {
            let signals = || {
                (0..row.len()).filter(|&j| !row[j].is_nan() && self.tells_apart(j, mode, present))
            };
            let arrived = signals().filter(|&j| cost(j, mode) < LARGEST_COST).count();
            if 2 * arrived > signals().count() {
                signals().map(|j| cost(j, present) - cost(j, mode)).sum()
            } else {
                0.0
            }
        };
        let (best, gain) = argmax(&(0..self.count()).map(gain).collect::<Vec<f64>>());
        if gain > LARGEST_COST / 2.0 { best } else { present }
    }

    /// Whether most of the signals that tell a `mode` from another have left it toward that one.
    pub fn is_between(&self, row: &[f64], mode: usize) -> bool {
        (0..self.count()).any(|other| {
            let signals = || (0..row.len()).filter(move |&j| self.tells_apart(j, mode, other));
            let is_on_the_way = |&j: &usize| {
                let direction = (self.centres.at(j, other) - self.centres.at(j, mode)).signum();
                direction * self.z_score(row, j, mode) > DEPARTED
                    && direction * self.z_score(row, j, other) < OVERSHOT
            };
            2 * signals().filter(is_on_the_way).count() > signals().count()
        })
    }

    /// Which rows belong to a changeover, and the length of the longest.
    pub fn changeovers(&self, x: &Matrix, labels: &[Label]) -> (Vec<bool>, usize) {
        let (mut in_changeover, mut longest) = (vec![false; x.rows()], 0);
        let is_unsettled = |&i: &usize| {
            let (row, Some(mode)) = (x.row(i), labels[i]) else { return false };
            let marks_mode = |j: usize| (0..self.count()).any(|b| self.tells_apart(j, mode, b));
            (0..row.len()).any(|j| self.z_score(&row, j, mode).abs() > DEPARTED && marks_mode(j))
        };
        for switch in 1..x.rows() {
            if labels[switch] == labels[switch - 1] || in_changeover[switch] {
                continue;
            }
            let before = (0..switch).rev().take_while(is_unsettled).take(LONGEST_CHANGEOVER);
            let after = (switch..x.rows()).take_while(is_unsettled).take(LONGEST_CHANGEOVER);
            let rows: Vec<usize> = before.chain(after).collect();
            // One odd row is chance, and a great many are no changeover.
            if (2..=LONGEST_CHANGEOVER).contains(&rows.len()) {
                rows.iter().for_each(|&i| in_changeover[i] = true);
                longest = longest.max(rows.len());
            }
        }
        (in_changeover, longest)
    }
}

/// The `values` as if all modes had the level of the first, so that a schedule of grades is no
/// cycle.
pub fn levelled(values: &[f64], labels: &[Label]) -> Vec<f64> {
    let level_of = |mode: usize| {
        let rows = (0..values.len()).filter(|&i| labels[i] == Some(mode) && !values[i].is_nan());
        mean(&rows.map(|i| values[i]).collect::<Vec<_>>())
    };
    let levels: Vec<f64> = (0..count_modes(labels)).map(level_of).collect();
    let levelled = |(value, label): (&f64, &Label)| {
        label.map_or(f64::NAN, |mode| value - levels[mode] + levels[0])
    };
    values.iter().zip(labels).map(levelled).collect()
}
