//! Where the training data are: the [`ranges`] of the features, and the [`cloud`] of their
//! combinations.

use super::cloud::{self, Cloud, Sample};
use super::ranges::{self, HIGHEST, LOWER_LIMIT, LOWEST, UPPER_LIMIT};
use crate::data::record::Owned;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::argmax;
use crate::math::stats::{all, mean, thinned};
use crate::math::usable::{filled, is_usable};
use crate::model::feature::{Features, Rule};
use crate::runtime::Control;
use crate::{record, typed};
use std::ops::RangeInclusive;

/// A label is part of the combinations if its share of the rows lies within this.
const COMMON_LABEL: RangeInclusive<f64> = 0.1..=0.9;
/// The cloud is fitted to about so many cells, in at least and at most so many rows.
const CLOUD_CELLS: usize = 150_000;
const CLOUD_ROWS: (usize, usize) = (150, 3_000);
/// Fewer rows show no combinations.
const LEAST_ROWS: usize = 12;
const CHUNK_ROWS: usize = 4_096;

typed! {
    pub struct Support<'a> {
        pub ranges: Matrix<'a>,
        pub cloud: Option<Cloud<'a>>,
    }
}

/// How a row lies.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The feature that is most to blame, if the row is outside.
    pub blamed: Option<usize>,
    /// Whether each value is in its range, and only their combination is new.
    pub in_combination: bool,
    /// Its distance over that of the cloud's edge, at least 1.
    pub remoteness: f64,
}

/// A [`Place`] in an exported file.
pub struct PlaceGraph<'g> {
    pub is_outside: Tensor<'g>,
    pub remoteness: Tensor<'g>,
    /// For each feature, its [`Support::excess`].
    pub excess: Tensor<'g>,
}

/// The record of a [`Support`]. `earlier` ranges still hold.
pub fn fit(
    x: &Matrix,
    features: &Features,
    sample: Sample,
    earlier: Option<&Matrix>,
    control: &Control,
) -> Result<Owned> {
    let ranges = ranges::fit(x, features, earlier, control)?;
    let is_common_label = |j: usize| {
        matches!(features.0[j].kind.rule, Rule::Level) && COMMON_LABEL.contains(&mean(x.col(j)))
    };
    let columns: Vec<usize> =
        (0..x.cols()).filter(|&j| features.0[j].kind.is_reading() || is_common_label(j)).collect();
    let most_rows = (CLOUD_CELLS / columns.len().max(1)).clamp(CLOUD_ROWS.0, CLOUD_ROWS.1);
    let sampled = thinned(&all(x.rows()), most_rows);
    let is_sound = |&i: &usize| {
        columns
            .iter()
            .all(|&j| (ranges.at(LOWEST, j)..=ranges.at(HIGHEST, j)).contains(&x.at(i, j)))
    };
    // Rows with a gap or a wild value are left out, as long as that leaves a third.
    let sound: Vec<usize> = sampled.iter().copied().filter(is_sound).collect();
    let rows = if 3 * sound.len() >= sampled.len() { sound } else { sampled };
    let cloud = (columns.len() > 1 && rows.len() >= LEAST_ROWS)
        .then(|| cloud::fit(&filled(&x.select(&rows, &columns)), &columns, sample, control))
        .transpose()?;
    Ok(record!("ranges" => ranges).with_some("cloud", cloud))
}

impl Support<'_> {
    fn check(&self, features: usize) -> Result<()> {
        let has_ranges = [self.ranges.rows(), self.ranges.cols()] == [UPPER_LIMIT + 1, features];
        intact(has_ranges && self.cloud.iter().all(|cloud| cloud.fits(features)), "support")
    }

    /// How far `value` lies beyond the training values of the feature `j`.
    pub fn excess(&self, j: usize, value: f64) -> f64 {
        (self.ranges.at(LOWEST, j) - value).max(value - self.ranges.at(HIGHEST, j)).max(0.0)
    }

    /// [`Cloud::relative_distances`], or 0 without a cloud.
    pub fn relative_distances(&self, x: &Matrix) -> Result<Vec<f64>> {
        self.check(x.cols())?;
        Ok(self.cloud.as_ref().map_or(vec![0.0; x.rows()], |cloud| cloud.relative_distances(x)))
    }

    pub fn places(&self, x: &Matrix, control: &Control) -> Result<Vec<Place>> {
        self.check(x.cols())?;
        let chunk = |number: usize| {
            let rows = (number * CHUNK_ROWS..x.rows()).take(CHUNK_ROWS);
            rows.map(|i| self.place(&x.row(i))).collect::<Vec<_>>()
        };
        Ok(control.map(x.rows().div_ceil(CHUNK_ROWS), chunk)?.concat())
    }

    /// A row with a gap has no combination to judge.
    fn place(&self, row: &[f64]) -> Place {
        let beyond_limits = |(value, range): (&f64, &[f64])| {
            let (lower, upper) = (range[LOWER_LIMIT], range[UPPER_LIMIT]);
            (lower - value).max(value - upper) / (upper - lower).max(f64::MIN_POSITIVE)
        };
        let (worst, how_far) =
            argmax(&row.iter().zip(self.ranges.columns()).map(beyond_limits).collect::<Vec<_>>());
        let blamed = (how_far > 0.0).then_some(worst);
        let mut place = Place { blamed, in_combination: false, remoteness: 1.0 };
        let Some(cloud) = &self.cloud else { return place };
        let values = gather(row, &cloud.columns);
        if values.iter().all(|&value| is_usable(value)) {
            let point = cloud.coordinates(&values);
            let (prototype, distance) = cloud.nearest(&point);
            place.remoteness = (distance / cloud.edge()).max(1.0);
            if distance > cloud.limit && blamed.is_none() {
                place.blamed = Some(cloud.blamed(&point, prototype));
                place.in_combination = true;
            }
        }
        place
    }

    pub fn export_place<'g>(&self, x: Tensor<'g>) -> PlaceGraph<'g> {
        let [lowest, highest, lower_limit, upper_limit] =
            [LOWEST, HIGHEST, LOWER_LIMIT, UPPER_LIMIT].map(|k| self.ranges.row(k));
        let excess = (-x + lowest).max(x - highest);
        let excess = excess.exceeds(0.0).pick(excess, 0.0);
        let is_outside = (x.below(lower_limit) | x.exceeds(upper_limit)).any();
        let Some(cloud) = &self.cloud else {
            return PlaceGraph { is_outside, remoteness: x.filled(1.0), excess };
        };
        let distance = cloud.export_distance(x);
        let remoteness = (distance / cloud.edge()).max(1.0);
        PlaceGraph { is_outside: is_outside | distance.exceeds(cloud.limit), remoteness, excess }
    }
}
