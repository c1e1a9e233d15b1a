//! Copies, replicates and batches, in any order of the rows.

use super::partition::Partition;
use super::{linear_residuals, replicates};
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::neighbours::nearest;
use crate::math::stats::{
    all, correlation, decimal_step, distinct, median, ranks, sorted, thinned,
};
use crate::runtime::Control;
use crate::seed::Seed;
use crate::typed;

/// Fewer groups than this are taken for grades or modes, which come back.
const LEAST_GROUPS: usize = 8;
/// So many columns are enough to judge a table by.
const MOST_INPUTS: usize = 50;

/// With more [`near_misses`] than this among so many rows, equal rows have met by chance.
const CROWDED: f64 = 4.0;
const MOST_COMPARED: usize = 5_000;

// Limits on the share of its variance that rows of one group have in common.

/// An input with more is constant within each group.
const FIXED_INPUT: f64 = 0.95;
/// An input with more tells which group a row is in.
const REVEALING_INPUT: f64 = 0.8;
/// Of the residuals, for labels that the inputs reveal to be batches.
const LABELS_RESIDUAL: f64 = 0.1;
/// Of the residuals, for equal values in one column to hint at batches.
const EQUAL_VALUES_RESIDUAL: f64 = 0.3;
/// Of the residuals, for a row to give its group away: if most inputs are fixed in the group, and
/// if they are not.
const FIXED_GROUP_RESIDUAL: f64 = 0.25;
const VARYING_GROUP_RESIDUAL: f64 = 0.7;

/// Loose groups are looked for only if the residuals of neighbours correlate so much, on so many
/// rows.
const ALIKE: f64 = 0.2;
const LIKENESS_PROBES: usize = 200;

typed! {
    /// A column of labels, which may tell batches apart.
    pub struct Labels<'a> {
        pub codes: &'a [f64],
        /// Whether its name, or its course in time, says that it does.
        pub declared: bool,
        pub is_input: bool,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    Labels(usize),
    /// This input has a measured value of its own in each batch.
    Input(usize),
    /// So has the target.
    Target,
    /// Rows are equal or nearly so in their inputs.
    Replicates,
}

pub struct Groups {
    pub partition: Partition,
    /// The rows that do not repeat an earlier one exactly.
    pub originals: Vec<usize>,
    pub evidence: Option<Evidence>,
    /// Evidence that was too weak to act on.
    pub doubtful: Option<Evidence>,
}

/// `x` holds the numeric inputs, without gaps.
pub fn find(x: &Matrix, y: &[f64], labels: &[Labels], control: &Control) -> Result<Groups> {
    let copies = copies(x, y, labels);
    let originals = copies.first_rows();
    let x = if originals.len() < y.len() { x.select_rows(&originals) } else { x.borrowed() };
    let y = gather(y, &originals);
    let residuals = ranks(&linear_residuals(&x, &y, control)?.unwrap_or(y.clone()));
    let labels: Vec<(&Labels, Partition)> =
        labels.iter().map(|l| (l, Partition::by_column(&gather(l.codes, &originals)))).collect();
    let table = Table { x: &x, y: &y, residuals: &residuals, labels: &labels };

    let matters = |(_, groups): &Candidate| table.gives_away(groups);
    let (mut chosen, mut doubtful) = (table.by_labels(), None);
    if chosen.is_none() {
        let candidate = table.by_equal_values();
        doubtful = candidate.as_ref().map(|(evidence, _)| *evidence);
        chosen = candidate.filter(matters);
    }
    if chosen.is_none() {
        chosen = table.by_closeness(control)?;
    }
    Ok(match chosen {
        None => Groups { partition: copies, originals, evidence: None, doubtful },
        Some((evidence, batches)) => Groups {
            partition: Partition::by_key(copies.of_row.iter().map(|&k| batches.of_row[k])),
            originals,
            evidence: Some(evidence),
            doubtful: None,
        },
    })
}

/// Rows that are equal in everything, unless a coarse table makes them so by chance, or the rows
/// are the labels of one category, which would then be new in every fold.
fn copies(x: &Matrix, y: &[f64], labels: &[Labels]) -> Partition {
    let categories = || labels.iter().filter(|l| l.is_input).map(|l| l.codes);
    let inputs = || x.columns().chain(categories());
    let equal = Partition::by_columns(y.len(), [y].into_iter().chain(inputs()));
    if equal.count() == y.len() {
        return equal;
    }
    let most = |part: usize, whole: usize| 5 * part >= 4 * whole;
    let by_inputs = Partition::by_columns(y.len(), inputs());
    let is_crowded = || near_misses(&inputs().collect::<Vec<_>>()) > CROWDED;
    let is_beyond_chance = most(Partition::by_column(y).count(), equal.count())
        || (most(by_inputs.count(), equal.count()) && !is_crowded());
    let is_category = x.cols() == 0
        && categories().any(|codes| Partition::by_column(codes).count() == equal.count());
    if is_beyond_chance && !is_category && equal.count() >= 5 {
        equal
    } else {
        Partition::by_key(0..y.len())
    }
}

/// The pairs of rows that differ in just one of the `columns`, for each pair that is equal in all.
/// Where rows meet by chance, many more nearly meet.
fn near_misses(columns: &[&[f64]]) -> f64 {
    let rows = thinned(&all(columns.first().map_or(0, |column| column.len())), MOST_COMPARED);
    let hash = |j: usize, row: usize| Seed((columns[j][row] + 0.0).to_bits()).part(j).0;
    let whole = |&row: &usize| (0..columns.len()).fold(0, |key, j| key ^ hash(j, row));
    let keys: Vec<u64> = rows.iter().map(whole).collect();
    let equal = Partition::by_key(keys.iter()).collisions();
    let but_for = |j: usize| {
        let keys = rows.iter().zip(&keys).map(|(&row, key)| key ^ hash(j, row));
        Partition::by_key(keys).collisions() - equal
    };
    (0..columns.len()).map(but_for).sum::<f64>() / equal
}

/// The rows that are no copies. `residuals` are the ranks of what a linear model leaves.
struct Table<'a> {
    x: &'a Matrix<'a>,
    y: &'a [f64],
    residuals: &'a [f64],
    labels: &'a [(&'a Labels<'a>, Partition)],
}

/// Groups that may be batches, and what suggests them.
type Candidate = (Evidence, Partition);

/// Whether nearly all groups have several rows, and none has many of them. Values that repeat by
/// chance or by rounding leave many single rows.
fn is_even(groups: &Partition) -> bool {
    let several = groups.sizes.iter().filter(|&&size| size > 1).count();
    groups.count() >= LEAST_GROUPS
        && 5 * several >= 4 * groups.count()
        && 4 * groups.largest() <= groups.rows()
}

/// Whether the values were measured: they use several digits, and few of those that their scale
/// offers. Set points and counts repeat too, but they come back.
fn are_measured(values: Vec<f64>) -> bool {
    let values = sorted(values);
    let step = values.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min);
    let digits = |value: &f64| {
        let scale = libm::exp10(1.0 - libm::floor(libm::log10(value.abs())));
        f64::from(decimal_step(&[value * scale]) < 1.0)
    };
    values[values.len() - 1] - values[0] > 4.0 * step * values.len() as f64
        && values.iter().map(digits).sum::<f64>() > 0.3 * values.len() as f64
}

impl Table<'_> {
    /// The candidate whose rows have most of their residual in common.
    fn strongest(&self, candidates: impl Iterator<Item = Candidate>) -> Option<Candidate> {
        let scored =
            candidates.map(|candidate| (candidate.1.shared_variance(self.residuals), candidate));
        scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }

    /// Whether a row tells too much about the others of its group. The fewer inputs they have in
    /// common, the more of their residual it takes: one mix that is tested at several ages, or one
    /// slow signal among quick ones, makes no batch.
    fn gives_away(&self, groups: &Partition) -> bool {
        let varying = self.x.columns().filter(|column| distinct(column.iter().copied(), 2) > 1);
        let shares: Vec<f64> = varying
            .take(MOST_INPUTS)
            .map(|column| groups.shared_variance(&ranks(column)))
            .collect();
        let fixed = shares.iter().filter(|&&share| share > FIXED_INPUT).count();
        let least =
            if 2 * fixed >= shares.len() { FIXED_GROUP_RESIDUAL } else { VARYING_GROUP_RESIDUAL };
        shares.iter().all(|&share| share > REVEALING_INPUT)
            || groups.shared_variance(self.residuals) > least
    }

    fn continuous_inputs(&self) -> impl Iterator<Item = &[f64]> {
        self.x.columns().filter(|column| distinct(column.iter().copied(), 5) >= 5)
    }

    /// Labels are batches if they are declared so, or if the inputs give them away. An input may
    /// be a category with properties of its own, so it takes most inputs to make it a batch.
    fn by_labels(&self) -> Option<Candidate> {
        let is_batch = |(labels, groups): &(&Labels, Partition)| {
            let repeats = 5 * groups.count() <= 4 * groups.rows();
            if !repeats || 2 * groups.largest() > groups.rows() {
                return false;
            } else if labels.declared || groups.count() < LEAST_GROUPS {
                return labels.declared && groups.count() >= 4;
            }
            let shares: Vec<f64> = self
                .continuous_inputs()
                .take(MOST_INPUTS)
                .map(|x| groups.shared_variance(x))
                .collect();
            let revealed = if labels.is_input {
                median(&shares) > REVEALING_INPUT
            } else {
                shares.iter().any(|&share| share > REVEALING_INPUT)
            };
            revealed && groups.shared_variance(self.residuals) > LABELS_RESIDUAL
        };
        let batches = self.labels.iter().enumerate().filter(|(_, labels)| is_batch(labels));
        self.strongest(batches.map(|(k, (_, groups))| (Evidence::Labels(k), groups.clone())))
    }

    /// Whether the groups are those of a category among the inputs.
    fn is_category(&self, groups: &Partition) -> bool {
        self.labels.iter().any(|(labels, category)| labels.is_input && category.resembles(groups))
    }

    fn by_equal_values(&self) -> Option<Candidate> {
        let inputs = self.x.columns().enumerate().map(|(j, column)| (Evidence::Input(j), column));
        let batches = |(evidence, column): (Evidence, &[f64])| {
            // Most columns show within their first rows that they do not repeat.
            let probe = &column[..column.len().min(20_000)];
            if Partition::by_column(probe).count() == probe.len() {
                return None;
            }
            let groups = Partition::by_column(column);
            let are_batches = is_even(&groups)
                && are_measured(gather(column, &groups.first_rows()))
                && groups.shared_variance(self.residuals) > EQUAL_VALUES_RESIDUAL;
            are_batches.then_some((evidence, groups))
        };
        let by_column = inputs.chain([(Evidence::Target, self.y)]).filter_map(batches);
        let candidates = by_column.chain(self.exact_replicates());
        self.strongest(candidates.filter(|(_, groups)| !self.is_category(groups)))
    }

    /// Settings that were run several times on purpose: far more often than the values of the
    /// single inputs would meet by chance.
    fn exact_replicates(&self) -> Option<Candidate> {
        let replicates = Partition::by_columns(self.y.len(), self.x.columns());
        let by_chance =
            || self.x.columns().map(|x| Partition::by_column(x).collisions()).product::<f64>();
        (is_even(&replicates) && replicates.collisions() > 3.0 * by_chance())
            .then_some((Evidence::Replicates, replicates))
    }

    /// Rows that lie close together. Loose groups count only if their rows share much of their
    /// residual, since operating points that come back look the same.
    fn by_closeness(&self, control: &Control) -> Result<Option<Candidate>> {
        let spaces = replicates::spaces(self.x, self.y, self.residuals, control)?;
        let matters = |groups: &Partition| !self.is_category(groups) && self.gives_away(groups);
        let mut groups = replicates::tight(&spaces, control)?.filter(matters);
        let are_alike = |points: &Matrix| neighbours_likeness(points, self.residuals) > ALIKE;
        // The second space has all the inputs, and not the target.
        if groups.is_none()
            && spaces.get(1).is_some_and(are_alike)
            && replicates::is_scattered(self.x)
        {
            let shares_residual =
                |groups: &Partition| groups.shared_variance(self.residuals) > FIXED_GROUP_RESIDUAL;
            groups =
                replicates::loose(&spaces[..2], control)?.filter(matters).filter(shares_residual);
        }
        Ok(groups.map(|groups| (Evidence::Replicates, groups)))
    }
}

/// The correlation of a row's residual with that of the nearest other row.
fn neighbours_likeness(points: &Matrix, residuals: &[f64]) -> f64 {
    let probes = thinned(&all(points.rows()), LIKENESS_PROBES);
    let neighbour = |&row: &usize| residuals[nearest(points, &points.row(row), 2)[1].1];
    correlation(&gather(residuals, &probes), &probes.iter().map(neighbour).collect::<Vec<_>>())
}
