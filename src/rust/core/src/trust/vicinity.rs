//! Whether a new row belongs to one of the batches, or repeats one of the rows, that a model has
//! learned from. It does if it lies close to the centre of one.

use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::folds::partition::Partition;
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::neighbours::scan;
use crate::math::stats::{all, quantile, sd, sum_of_squared_errors, thinned};
use crate::math::usable::{filled, filler, is_usable};
use crate::runtime::Control;
use crate::{record, typed};

/// A column that is constant in each group counts as varying there by this share of its spread.
const LEAST_SPREAD: f64 = 0.02;
/// A column helps to tell groups apart if at most this share of its variance lies within them.
const MOST_WITHIN: f64 = 0.7;
/// At most this share of the rows of new groups may be taken for those of known ones.
const MISTAKEN_SHARE: f64 = 0.02;
/// Within that limit, the radius is this factor beyond this quantile of the groups' own rows.
const MARGIN: f64 = 1.5;
const OWN_QUANTILE: f64 = 0.99;
/// The distance to other groups is measured from so many rows.
const PROBES: usize = 1_500;

typed! {
    pub struct Vicinity<'a> {
        /// The columns that tell groups apart, with what fills a gap in each and a factor on each.
        columns: Vec<usize>,
        fills: Vec<f64>,
        factors: Vec<f64>,
        /// A row for each group, with those factors.
        centres: Matrix<'a>,
        squared_radius: f64,
    }
}

pub struct Learned {
    pub vicinity: Vicinity<'static>,
    /// Those that were given, joined where their rows are equal.
    pub groups: Partition,
    /// For each row, whether the other rows of its group would have let it be recognised.
    pub is_recognised: Vec<bool>,
    /// Whether the rows of every group are equal in all columns.
    pub is_exact: bool,
}

/// The share of a column's variance that lies within the groups.
fn within_share(values: &[f64], groups: &Partition) -> f64 {
    let means = gather(&groups.means(values), &groups.of_row);
    let freedom = (groups.rows() - groups.count()) as f64;
    sum_of_squared_errors(values, &means) / freedom / sd(values).powi(2)
}

/// The `groups`, joined wherever two have a row with the same values, which nothing could tell
/// apart.
fn joined_where_equal(x: &Matrix, groups: &Partition) -> Partition {
    let equal = Partition::by_columns(x.rows(), x.columns());
    let of_first = gather(&groups.of_row, &equal.first_rows());
    let of_group = gather(&gather(&of_first, &equal.of_row), &groups.first_rows());
    Partition::by_key(groups.of_row.iter().map(|&group| of_group[group]))
}

/// From the `offered` columns of `x`. `None` if none of them tells the `groups` apart.
pub fn learn(
    x: &Matrix,
    offered: &[usize],
    groups: &Partition,
    control: &Control,
) -> Result<Option<Learned>> {
    let given = x.select(&all(x.rows()), offered);
    let table = filled(&given);
    let groups = &joined_where_equal(&table, groups);
    let shares: Vec<f64> = table.columns().map(|column| within_share(column, groups)).collect();
    let telling: Vec<usize> = (0..table.cols()).filter(|&j| shares[j] <= MOST_WITHIN).collect();
    if telling.is_empty() || groups.count() < 2 {
        return Ok(None);
    }
    // These factors make a squared distance the log likelihood ratio of a normal mixture.
    let factor =
        |&j: &usize| (shares[j].max(LEAST_SPREAD.powi(2)).recip() - 1.0).sqrt() / sd(table.col(j));
    let factors: Vec<f64> = telling.iter().map(factor).collect();
    let points =
        Matrix::from_fn(x.rows(), telling.len(), |i, k| table.at(i, telling[k]) * factors[k]);
    let centres: Vec<Vec<f64>> = points.columns().map(|column| groups.means(column)).collect();
    let centres = Matrix::from_columns(groups.count(), &centres);

    // Each row's squared distance from the centre of the rest of its group.
    let from_own = |row: usize| {
        let (group, size) = (groups.of_row[row], groups.sizes[groups.of_row[row]] as f64);
        let square = sum_of_squared_errors(&points.row(row), &centres.row(group));
        if size > 1.0 { square * (size / (size - 1.0)).powi(2) } else { f64::INFINITY }
    };
    let from_own: Vec<f64> = (0..x.rows()).map(from_own).collect();
    let probes = thinned(&all(x.rows()), PROBES);
    let mut from_others = control.map(probes.len(), |k| {
        let (row, mut least) = (probes[k], f64::INFINITY);
        scan(&centres, &points.row(row), |square, group| {
            least = if group == groups.of_row[row] { least } else { least.min(square) };
        });
        least
    })?;
    let limit = quantile(&mut from_others, MISTAKEN_SHARE);
    let mut of_members: Vec<f64> = from_own.iter().copied().filter(|s| s.is_finite()).collect();
    let needed = MARGIN.powi(2) * quantile(&mut of_members, OWN_QUANTILE);
    // Many rows of a coarse table are at the limit exactly, and must stay outside. And a row that
    // differs from a copy only by its rounding is still that copy.
    let squared_radius = needed.clamp(limit / 100.0, limit * 0.99);
    Ok(Some(Learned {
        groups: groups.clone(),
        is_recognised: from_own.iter().map(|&square| square < squared_radius).collect(),
        is_exact: shares.iter().all(|&share| share == 0.0 || share.is_nan()),
        vicinity: Vicinity {
            columns: gather(offered, &telling),
            fills: telling.iter().map(|&j| filler(given.col(j))).collect(),
            factors,
            centres,
            squared_radius,
        },
    }))
}

impl Vicinity<'static> {
    pub fn into_record(self) -> Owned {
        record!(
            "columns" => positions(&self.columns),
            "fills" => self.fills,
            "factors" => self.factors,
            "centres" => self.centres,
            "squared_radius" => self.squared_radius,
        )
    }
}

impl Vicinity<'_> {
    fn check(&self, cols: usize) -> Result<()> {
        let widths = [self.fills.len(), self.factors.len(), self.centres.cols()];
        let is_sound = widths == [self.columns.len(); 3] && self.columns.iter().all(|&j| j < cols);
        intact(is_sound, "vicinity")
    }

    /// For each row of `x`, whether it is in the vicinity of a group.
    pub fn holds(&self, x: &Matrix, control: &Control) -> Result<Vec<bool>> {
        self.check(x.cols())?;
        control.each(x.rows(), |row| {
            let coordinate = |(k, &j): (usize, &usize)| {
                Some(x.at(row, j)).filter(|&value| is_usable(value)).unwrap_or(self.fills[k])
                    * self.factors[k]
            };
            let point: Vec<f64> = self.columns.iter().enumerate().map(coordinate).collect();
            let mut is_close = false;
            scan(&self.centres, &point, |square, _| is_close |= square < self.squared_radius);
            Ok(is_close)
        })
    }

    pub fn rows_within(&self, x: &Matrix, control: &Control) -> Result<Vec<usize>> {
        let is_close = self.holds(x, control)?;
        Ok((0..x.rows()).filter(|&row| is_close[row]).collect())
    }

    /// [`Self::holds`] as ONNX.
    pub fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        self.check(x.width)?;
        let points = x.columns(&self.columns).or(&self.fills[..]) * &self.factors[..];
        let nearest =
            |points: Tensor<'g>| points.squared_distances(&self.centres).by_row("ReduceMin");
        Ok(points.in_chunks(self.centres.data().len(), nearest).below(self.squared_radius))
    }
}
