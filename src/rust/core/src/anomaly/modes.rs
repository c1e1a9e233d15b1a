//! Grades and operating states, each of which has its own normal.

use super::known;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::argmax;
use crate::math::stats::{median, quantile, sd, sorted};

pub const LEAST_ROWS: usize = 30;
const LONGEST_CHANGEOVER: usize = 500;
const MOST_FOUND: usize = 8;
/// Two modes differ in two signals by this many times the sum of their spreads.
const APART: f64 = 4.0;
const ROWS_A_SWITCH: usize = 50;
/// No one signal counts for more than this squared z-score in choosing a mode.
const CAP: f64 = 25.0;

/// A centre and a spread that the rows of a changeover do not move.
fn bulk(values: &[f64]) -> [f64; 2] {
    let values = known(values);
    let centre = median(&values);
    let mut distances = sorted(values.iter().map(|value| (value - centre).abs()).collect());
    distances.truncate(distances.len() * 4 / 5);
    // Four fifths of a normal distribution lie within 1.28.
    [centre, distances.last().map_or(f64::NAN, |distance| distance / 1.28)]
}

fn separation(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).abs() / (a[1] + b[1])
}

/// The cut of 2-means, from a start at this `share` of the way through the values.
fn cut(values: &[f64], share: f64) -> f64 {
    let mut values = known(values);
    let [low, high] = [0.02, 0.98].map(|end| quantile(&mut values, end));
    (0..4).fold(low + share * (high - low), |cut, _| {
        let sums = values.iter().fold([0.0; 4], |[below, m, above, n], &value| {
            if value <= cut {
                [below + value, m + 1.0, above, n]
            } else {
                [below, m, above + value, n + 1.0]
            }
        });
        (sums[0] / sums[1] + sums[2] / sums[3]) / 2.0
    })
}

/// How far apart two sides of a signal are. A side may hold several modes still, so its nearer half
/// and quarter are tried too, with the factors that undo their narrower spread.
fn apart(column: &[f64], sides: &[Vec<usize>; 2]) -> f64 {
    let [a, b] = [0, 1].map(|k| known(&gather(column, &sides[k])));
    let way = (median(&a) - median(&b)).signum();
    let [a, b] = [(a, way), (b, -way)]
        .map(|(own, way)| sorted(own.iter().map(|value| way * value).collect()));
    let of_nearest = |(part, factor): (usize, f64)| {
        let [a, b] =
            [&a, &b].map(|own| bulk(&own[..(own.len() / part).max(LEAST_ROWS).min(own.len())]));
        (a[0] + b[0]).abs() / (factor * (a[1] + b[1]))
    };
    [(1, 1.0), (2, 1.6), (4, 2.0)].into_iter().map(of_nearest).fold(0.0, f64::max)
}

/// Divides `rows` in two at a cut of one signal, if that leaves lasting modes. Where nobody vouches
/// for the rows, a mode must also be common and recur, or it may be a fault.
fn split(x: &Matrix, rows: &[usize], trusted: bool) -> Option<[Vec<usize>; 2]> {
    let sides_of = |j: usize, share: f64| {
        let (cut, mut above) = (cut(&gather(x.col(j), rows), share), false);
        let (mut sides, mut switches) = ([Vec::new(), Vec::new()], 0);
        for (k, &row) in rows.iter().enumerate() {
            let now = if x.at(row, j).is_nan() { above } else { x.at(row, j) > cut };
            switches += usize::from(k > 0 && now != above);
            above = now;
            sides[usize::from(now)].push(row);
        }
        let least = if trusted { LEAST_ROWS } else { LEAST_ROWS.max(rows.len() / 5) };
        let lasting = switches * ROWS_A_SWITCH <= rows.len() && (trusted || switches >= 3);
        (lasting && sides.iter().all(|side| side.len() >= least)).then_some(sides)
    };
    let cuts = (0..x.cols()).flat_map(|j| [(j, 0.2), (j, 0.8)]);
    let mut candidates: Vec<(f64, [Vec<usize>; 2])> = cuts
        .filter_map(|(j, share)| sides_of(j, share).map(|sides| (apart(x.col(j), &sides), sides)))
        .filter(|own| own.0 > APART)
        .collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let shared = |sides: &[Vec<usize>; 2]| {
        x.columns().filter(|column| apart(column, sides) > APART).nth(1).is_some()
    };
    candidates.into_iter().take(8).map(|own| own.1).find(shared)
}

/// The mode of each row.
pub fn find(x: &Matrix, trusted: bool) -> Vec<usize> {
    let (mut open, mut labels, mut count) =
        (vec![(0..x.rows()).collect::<Vec<_>>()], vec![0; x.rows()], 0);
    while let Some(rows) = open.pop() {
        match (count + open.len() + 2 <= MOST_FOUND).then(|| split(x, &rows, trusted)).flatten() {
            Some(sides) => open.extend(sides),
            None => {
                rows.iter().for_each(|&row| labels[row] = count);
                count += 1;
            }
        }
    }
    labels
}

/// Where the modes lie: a column for each, and a row for each signal.
pub struct Modes {
    pub centres: Matrix<'static>,
    pub spreads: Matrix<'static>,
}

impl Modes {
    pub fn of(x: &Matrix, labels: &[usize], count: usize) -> Modes {
        let floors: Vec<f64> = x.columns().map(|column| 0.01 * sd(&known(column))).collect();
        let bulks: Vec<Vec<[f64; 2]>> = (0..count)
            .map(|mode| {
                let rows: Vec<usize> = (0..x.rows()).filter(|&i| labels[i] == mode).collect();
                x.columns().map(|column| bulk(&gather(column, &rows))).collect()
            })
            .collect();
        Modes {
            centres: Matrix::from_fn(x.cols(), count, |j, mode| bulks[mode][j][0]),
            spreads: Matrix::from_fn(x.cols(), count, |j, mode| bulks[mode][j][1].max(floors[j])),
        }
    }

    fn z_score(&self, row: &[f64], j: usize, mode: usize) -> f64 {
        (row[j] - self.centres.at(j, mode)) / self.spreads.at(j, mode)
    }

    fn tells_apart(&self, j: usize, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|mode| [self.centres.at(j, mode), self.spreads.at(j, mode)]);
        separation(a, b) > APART / 2.0
    }

    /// The mode that suits a `row` best. The `present` one stays unless another is clearly better,
    /// so one failed sensor changes no mode.
    pub fn nearest(&self, row: &[f64], present: usize) -> usize {
        let gain = |mode: usize| {
            let cost = |j: usize, mode: usize| self.z_score(row, j, mode).powi(2).min(CAP);
            let signals = || {
                (0..row.len()).filter(|&j| !row[j].is_nan() && self.tells_apart(j, mode, present))
            };
            let arrived =
                2 * signals().filter(|&j| cost(j, mode) < CAP).count() > signals().count();
            if arrived { signals().map(|j| cost(j, present) - cost(j, mode)).sum() } else { 0.0 }
        };
        let (best, gain) = argmax(&(0..self.centres.cols()).map(gain).collect::<Vec<f64>>());
        if gain > CAP / 2.0 { best } else { present }
    }

    /// Whether most of the signals that tell a `mode` from another have left it toward that one.
    pub fn is_between(&self, row: &[f64], mode: usize) -> bool {
        (0..self.centres.cols()).any(|other| {
            let signals = || (0..row.len()).filter(move |&j| self.tells_apart(j, mode, other));
            let on_the_way = |&j: &usize| {
                let way = (self.centres.at(j, other) - self.centres.at(j, mode)).signum();
                way * self.z_score(row, j, mode) > 2.5 && way * self.z_score(row, j, other) < 4.0
            };
            2 * signals().filter(on_the_way).count() > signals().count()
        })
    }

    /// Which rows belong to a changeover, and the length of the longest.
    pub fn changeovers(&self, x: &Matrix, labels: &[usize]) -> (Vec<bool>, usize) {
        let (mut changing, mut longest) = (vec![false; x.rows()], 0);
        let count = self.centres.cols();
        let is_away = |&i: &usize| {
            let (row, mode) = (x.row(i), labels[i]);
            let tells = |j: usize| (0..count).any(|other| self.tells_apart(j, mode, other));
            mode < count
                && (0..row.len()).any(|j| self.z_score(&row, j, mode).abs() > 2.5 && tells(j))
        };
        for switch in (1..x.rows()).filter(|&i| labels[i] != labels[i - 1]) {
            let (before, after) = ((0..switch).rev(), switch..x.rows());
            let rows: Vec<usize> = if changing[switch] {
                Vec::new()
            } else {
                before
                    .take_while(is_away)
                    .take(LONGEST_CHANGEOVER)
                    .chain(after.take_while(is_away).take(LONGEST_CHANGEOVER))
                    .collect()
            };
            // One odd row is chance, and a great many are no changeover.
            if (2..=LONGEST_CHANGEOVER).contains(&rows.len()) {
                rows.iter().for_each(|&i| changing[i] = true);
                longest = longest.max(rows.len());
            }
        }
        (changing, longest)
    }
}

/// The `values` as if all modes had the level of the first, so that a schedule of grades is no cycle.
pub fn levelled(values: &[f64], labels: &[usize]) -> Vec<f64> {
    let count = labels.iter().map(|label| label.wrapping_add(1)).max().unwrap_or(0);
    let level = |mode: usize| {
        let own = values.iter().zip(labels).filter(|own| *own.1 == mode && !own.0.is_nan());
        crate::math::stats::mean(&own.map(|own| *own.0).collect::<Vec<_>>())
    };
    let levels: Vec<f64> = (0..count).map(level).collect();
    let moved = |(value, &label): (&f64, &usize)| {
        levels.get(label).map_or(f64::NAN, |own| value - own + levels[0])
    };
    values.iter().zip(labels).map(moved).collect()
}
