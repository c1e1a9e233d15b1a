//! Where the training data are: each feature's range, and the combinations that occurred.
//!
//! A combination is judged by its distance to the nearest of some training rows, in whitened
//! principal components. The limit comes from rows that were held out of all that.

use crate::data::record::{Owned, positions};
use crate::data::scale::{Normalisation, Scaling};
use crate::error::{Result, intact};
use crate::math::eigen::Components;
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{argmax, axpy, dot, squared_distances};
use crate::math::stats::{all, mean, quantile, range, sd, sorted, thinned};
use crate::math::usable::{filled, is_usable, usable};
use crate::model::feature::{Features, Rule};
use crate::runtime::Control;
use crate::{record, typed};

const MOST_COMPONENTS: usize = 24;
const PROTOTYPES: usize = 200;
/// No direction counts as narrower than this many standard deviations of a column.
const NARROWEST: f64 = 0.02;
/// In whitened units, however dense the data.
const LEAST_USUAL: f64 = 0.35;
/// A row is outside beyond so many times the usual distance.
const LIMIT: f64 = 1.75;
const CALIBRATION_FOLDS: usize = 3;
const WIDEST_MARGIN: f64 = 2.0;

typed! {
    pub struct Support<'a> {
        /// For each feature: its sound training values' least and greatest, and the limits beyond
        /// which a value is clearly outside. They are infinite where it has no range.
        pub ranges: Matrix<'a>,
        pub cloud: Option<Cloud<'a>>,
    }

    pub struct Cloud<'a> {
        pub columns: Vec<usize>,
        /// For each of them, its mean and the inverse of its standard deviation.
        pub scales: Matrix<'a>,
        pub loadings: Matrix<'a>,
        /// The spread of each component, and last of what they leave.
        pub spreads: Vec<f64>,
        pub prototypes: Matrix<'a>,
        /// A distance that few ordinary rows pass, and one that is clearly outside.
        pub usual: f64,
        pub limit: f64,
    }
}

/// How a row lies.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The feature that is most to blame, if the row is outside.
    pub blamed: Option<usize>,
    /// Whether each value is in its range, and only their combination is new.
    pub in_combination: bool,
    /// Its distance over one midway between the usual one and the limit, at least 1.
    pub remoteness: f64,
}

/// The range without isolated wild values, and a margin that grows with the tails.
fn range_of(column: &[f64]) -> [f64; 4] {
    let values = sorted(usable(column));
    if values.is_empty() {
        return [f64::NEG_INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY];
    }
    let fences = Fences::unless_resting(&values, 3.0);
    let (mut from, mut to) = (
        values.partition_point(|&v| v < fences.lower),
        values.partition_point(|&v| v <= fences.upper) - 1,
    );
    let width = |from: usize, to: usize| values[to] - values[from];
    // Beyond a wide gap, enough values that lie together are another operating level.
    let (last, level) = (values.len() - 1, (values.len() / 30).max(5));
    let is_level_above =
        |to: usize| to + level <= last && width(to + 1, to + level) < width(to, to + 1);
    let is_level_below =
        |from: usize| from >= level && width(from - level, from - 1) < width(from - 1, from);
    while to < last && (width(to, to + 1) <= 3.0 * width(from, to) || is_level_above(to)) {
        to += 1;
    }
    while from > 0 && (width(from - 1, from) <= 3.0 * width(from, to) || is_level_below(from)) {
        from -= 1;
    }
    let tail = 4.min((to - from) / 2);
    let rounding = if width(from, to) > 0.0 { 0.0 } else { 1e-6 * values[to].abs().max(1.0) };
    let margin = |gap: f64| (2.0 * gap).max(0.15 * width(from, to)).min(width(from, to)) + rounding;
    let (lo, hi) = (values[from], values[to]);
    [lo, hi, lo - margin(width(from, from + tail)), hi + margin(width(to - tail, to))]
}

/// The target's own past is there to follow it to new levels, so it has a width to spare.
fn range_of_known(column: &[f64]) -> [f64; 4] {
    let [lo, hi, least, most] = range_of(column);
    let width = hi - lo;
    [lo - width, hi + width, least - width, most + width]
}

/// The least margin of every range, in widths. Among many inputs, an ordinary row is often a little
/// beyond one, so this is how far all but a few training rows lie beyond the ranges of the others.
fn least_margin(x: &Matrix, ranges: &Matrix) -> f64 {
    let mut depths = vec![0.0_f64; x.rows()];
    for (column, range) in x.columns().zip(ranges.columns()) {
        for (end, side) in [(range[0], -1.0), (range[1], 1.0)] {
            let mut at_end = (0..column.len()).filter(|&i| column[i] == end);
            let (Some(row), None) = (at_end.next(), at_end.next()) else { continue };
            let gaps = column.iter().map(|value| side * (end - value)).filter(|&gap| gap > 0.0);
            let gap = gaps.fold(range[1] - range[0], f64::min);
            depths[row] = depths[row].max(gap / (range[1] - range[0] - gap));
        }
    }
    quantile(&mut depths.iter().map(|own| own.min(WIDEST_MARGIN)).collect::<Vec<_>>(), 0.98)
}

/// `earlier` are ranges that still hold.
pub fn fit(
    x: &Matrix,
    features: &Features,
    rows_depend: bool,
    earlier: Option<&Matrix>,
    control: &Control,
) -> Result<Owned> {
    let range = |j: usize| {
        let own = match features.0[j].kind.rule {
            Rule::Value => range_of(x.col(j)),
            Rule::Known => range_of_known(x.col(j)),
            _ => range_of(&[]),
        };
        let wider = |k: usize, old: f64| if k & 1 == 0 { own[k].min(old) } else { own[k].max(old) };
        (0..4).map(|k| earlier.map_or(own[k], |old| wider(k, old.at(k, j)))).collect::<Vec<_>>()
    };
    let mut ranges = Matrix::from_columns(4, &control.map(x.cols(), range)?);
    let least = least_margin(x, &ranges);
    for j in (0..x.cols()).filter(|_| least > 0.0) {
        let range = ranges.col_mut(j);
        let margin = least * (range[1] - range[0]);
        (range[2], range[3]) = (range[2].min(range[0] - margin), range[3].max(range[1] + margin));
    }
    let is_common = |j: usize| {
        matches!(features.0[j].kind.rule, Rule::Level) && (0.1..=0.9).contains(&mean(x.col(j)))
    };
    let columns: Vec<usize> =
        (0..x.cols()).filter(|&j| features.0[j].kind.is_reading() || is_common(j)).collect();
    let sample = thinned(&all(x.rows()), (150_000 / columns.len().max(1)).clamp(150, 3_000));
    let is_sound = |&i: &usize| {
        columns.iter().all(|&j| (ranges.at(0, j)..=ranges.at(1, j)).contains(&x.at(i, j)))
    };
    let sound: Vec<usize> = sample.iter().copied().filter(is_sound).collect();
    let rows = if 3 * sound.len() >= sample.len() { sound } else { sample };
    let cloud = (columns.len() > 1 && rows.len() >= 12)
        .then(|| calibrated(&filled(&x.select(&rows, &columns)), rows_depend, control))
        .transpose()?;
    let cloud = cloud.map(|cloud| {
        record!(
            "columns" => positions(&columns),
            "scales" => cloud.scales,
            "loadings" => cloud.loadings,
            "spreads" => cloud.spreads,
            "prototypes" => cloud.prototypes,
            "usual" => cloud.usual,
            "limit" => cloud.limit,
        )
    });
    Ok(record!("ranges" => ranges).with_some("cloud", cloud))
}

fn calibrated(x: &Matrix, rows_depend: bool, control: &Control) -> Result<Cloud<'static>> {
    let n = x.rows();
    let fold_of =
        |i: usize| if rows_depend { i * 2 * CALIBRATION_FOLDS / n } else { i } % CALIBRATION_FOLDS;
    let held_out = |fold: usize| {
        let (own, others): (Vec<usize>, Vec<usize>) = (0..n).partition(|&i| fold_of(i) == fold);
        let cloud = Cloud::of(&x.select_rows(&others), control)?;
        Ok(own.iter().map(|&i| cloud.nearest(&cloud.coordinates(&x.row(i))).1).collect::<Vec<_>>())
    };
    let mut distances = control.try_map(CALIBRATION_FOLDS, held_out)?.concat();
    let between: f64 = x.columns().map(|column| between_settings(column).powi(2)).sum();
    let usual = quantile(&mut distances, 0.99).max(LEAST_USUAL);
    let usual = libm::hypot(usual, between.sqrt() / LIMIT);
    Ok(Cloud { usual, limit: LIMIT * usual, ..Cloud::of(x, control)? })
}

/// For a column of a few settings, half their widest gap in standard deviations: the way between
/// them is no new combination. A flag has no such way.
fn between_settings(column: &[f64]) -> f64 {
    let mut settings = sorted(column.to_vec());
    settings.dedup();
    if !(2..=12).contains(&settings.len()) || settings == [0.0, 1.0] {
        return 0.0;
    }
    settings.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max) / (2.0 * sd(column))
}

impl Cloud<'_> {
    fn of(x: &Matrix, control: &Control) -> Result<Cloud<'static>> {
        let scaling = Scaling::fit(Normalisation::ZScore, x);
        let Components { variances, loadings } = Components::of(&scaling.apply(x), control)?;
        let count = variances.len().min(MOST_COMPONENTS).min(x.rows() / 3);
        let left: f64 = variances[count..].iter().sum();
        let scale = |j: usize| {
            vec![
                scaling.0[j].centre,
                if scaling.0[j].spread > 0.0 { scaling.0[j].spread.recip() } else { 0.0 },
            ]
        };
        let mut cloud = Cloud {
            columns: all(x.cols()),
            scales: Matrix::from_columns(2, &(0..x.cols()).map(scale).collect::<Vec<_>>()),
            loadings: loadings.select(&all(x.cols()), &all(count)),
            spreads: variances[..count]
                .iter()
                .chain([&left])
                .map(|v| v.sqrt().max(NARROWEST))
                .collect(),
            prototypes: Matrix::missing(0, count + 1),
            usual: 1.0,
            limit: 1.0,
        };
        let points: Vec<Vec<f64>> = (0..x.rows()).map(|i| cloud.coordinates(&x.row(i))).collect();
        let points = Matrix::from_columns(count + 1, &points).transposed();
        cloud.prototypes = points.select_rows(&spread_out(&points));
        Ok(cloud)
    }

    fn z_scores(&self, values: &[f64]) -> Vec<f64> {
        values
            .iter()
            .zip(self.scales.columns())
            .map(|(value, scale)| (value - scale[0]) * scale[1])
            .collect()
    }

    fn coordinates(&self, values: &[f64]) -> Vec<f64> {
        let z = self.z_scores(values);
        let mut scores: Vec<f64> =
            self.loadings.columns().map(|loading| dot(loading, &z)).collect();
        scores.push((dot(&z, &z) - dot(&scores, &scores)).max(0.0).sqrt());
        scores.iter().zip(&self.spreads).map(|(score, spread)| score / spread).collect()
    }

    fn nearest(&self, point: &[f64]) -> (usize, f64) {
        let mut squares = [0.0; PROTOTYPES];
        let squares = &mut squares[..self.prototypes.rows()];
        squared_distances(&self.prototypes, 0, point, squares);
        squares.iter_mut().for_each(|square| *square = -*square);
        let (prototype, square) = argmax(squares);
        (prototype, (-square).sqrt())
    }

    fn remoteness(&self, distance: f64) -> f64 {
        2.0 * distance / (self.usual + self.limit)
    }

    /// The column whose change would bring the point nearer fastest.
    fn blamed(&self, point: &[f64], prototype: usize) -> usize {
        let mut pull = vec![0.0; self.columns.len()];
        for (k, loading) in self.loadings.columns().enumerate() {
            axpy(
                (point[k] - self.prototypes.at(prototype, k)) / self.spreads[k],
                loading,
                &mut pull,
            );
        }
        self.columns[argmax(&pull.iter().map(|own| own.abs()).collect::<Vec<_>>()).0]
    }
}

/// Rows that cover the `points`: each is the furthest from those before it.
fn spread_out(points: &Matrix) -> Vec<usize> {
    let (mut chosen, mut gaps) = (vec![0], vec![f64::INFINITY; points.rows()]);
    let mut squares = gaps.clone();
    while chosen.len() < PROTOTYPES.min(points.rows()) {
        squared_distances(points, 0, &points.row(chosen[chosen.len() - 1]), &mut squares);
        gaps.iter_mut().zip(&squares).for_each(|(gap, square)| *gap = gap.min(*square));
        chosen.push(argmax(&gaps).0);
    }
    chosen
}

impl Support<'_> {
    fn check(&self, cols: usize) -> Result<()> {
        let fits = |cloud: &Cloud| {
            let (p, k) = (cloud.columns.len(), cloud.spreads.len());
            cloud.columns.iter().all(|&j| j < cols)
                && [cloud.scales.rows(), cloud.scales.cols(), cloud.loadings.rows()] == [2, p, p]
                && [cloud.loadings.cols() + 1, cloud.prototypes.cols()] == [k, k]
                && (1..=PROTOTYPES).contains(&cloud.prototypes.rows())
        };
        intact(
            [self.ranges.rows(), self.ranges.cols()] == [4, cols] && self.cloud.iter().all(fits),
            "support",
        )
    }

    /// How far `value` lies beyond the training values of the feature `j`.
    pub fn excess(&self, j: usize, value: f64) -> f64 {
        (self.ranges.at(0, j) - value).max(value - self.ranges.at(1, j)).max(0.0)
    }

    pub fn places(&self, x: &Matrix, control: &Control) -> Result<Vec<Place>> {
        const CHUNK: usize = 4_096;
        self.check(x.cols())?;
        let chunk = |k: usize| {
            (k * CHUNK..x.rows()).take(CHUNK).map(|i| self.place(&x.row(i))).collect::<Vec<_>>()
        };
        Ok(control.map(x.rows().div_ceil(CHUNK), chunk)?.concat())
    }

    /// For each row, 1 on the edge of the region that the data vouch for, and more beyond it. Where
    /// inputs move together, that edge is no further out than the data went.
    pub fn reaches(&self, x: &Matrix) -> Result<Vec<f64>> {
        self.check(x.cols())?;
        let Some(cloud) = &self.cloud else { return Ok(vec![0.0; x.rows()]) };
        let thin = (0..cloud.loadings.cols()).filter(|&k| cloud.spreads[k] < 0.5);
        let ends: Vec<(usize, (f64, f64))> =
            thin.map(|k| (k, range(cloud.prototypes.col(k)))).collect();
        let reach = |i: usize| {
            let point = cloud.coordinates(&gather(&x.row(i), &cloud.columns));
            let across = ends.iter().map(|&(k, (low, high))| {
                (point[k] / high.max(0.25)).max(point[k] / low.min(-0.25))
            });
            across.fold(cloud.remoteness(cloud.nearest(&point).1), f64::max)
        };
        Ok((0..x.rows()).map(reach).collect())
    }

    /// A row with a gap has no combination to judge.
    fn place(&self, row: &[f64]) -> Place {
        let beyond = |(value, range): (&f64, &[f64])| {
            (range[2] - value).max(value - range[3]) / (range[3] - range[2]).max(f64::MIN_POSITIVE)
        };
        let (worst, depth) =
            argmax(&row.iter().zip(self.ranges.columns()).map(beyond).collect::<Vec<_>>());
        let mut place = Place {
            blamed: (depth > 0.0).then_some(worst),
            in_combination: false,
            remoteness: 1.0,
        };
        let Some(cloud) = &self.cloud else { return place };
        let values = gather(row, &cloud.columns);
        if values.iter().all(|&value| is_usable(value)) {
            let point = cloud.coordinates(&values);
            let (prototype, distance) = cloud.nearest(&point);
            place.remoteness = cloud.remoteness(distance).max(1.0);
            if distance > cloud.limit && place.blamed.is_none() {
                (place.blamed, place.in_combination) =
                    (Some(cloud.blamed(&point, prototype)), true);
            }
        }
        place
    }
}
