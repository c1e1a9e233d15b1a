//! What to fit: a method, on a feature set, which is some columns of the table and their treatment.

use crate::data::dataset::TargetKind;
use crate::data::record::{Owned, Record, positions};
use crate::data::scale::Normalisation;
use crate::error::{Result, intact};
use crate::learners::Learner;
use crate::loss::{self, Loss};
use crate::math::matrix::gather;
use crate::seed::Seed;
use crate::{record, typed};

typed! {
    #[derive(Clone)]
    pub struct Method<'a> {
        pub learner: &'static dyn Learner,
        pub options: &'a Record<'a>,
        /// What the learner minimises, if not the standard loss of the target's kind.
        pub loss: Option<&'static dyn Loss>,
        pub normalisation: Normalisation,
        /// Whether to take logs of skewed columns.
        pub warp: bool,
        /// Whether the learner is to fit what a ridge regression leaves.
        pub detrend: bool,
        /// A limit on the training rows, besides the learner's own.
        pub row_limit: Option<usize>,
        /// Whether a learner that can split labels gets them as they are.
        pub native: Option<bool>,
        /// The most made features that the learner gets besides the columns.
        pub made: Option<usize>,
        /// Whether the learner also gets each column's product with the lead, which is the last.
        pub by_lead: Option<bool>,
        /// Holds the `members` of another target's model, on the feature set's columns. The
        /// learner fits what a multiple of their prediction leaves.
        pub base_model: Option<&'a Record<'a>>,
    }

    #[derive(Clone, PartialEq)]
    pub struct FeatureSet {
        pub columns: Vec<usize>,
        /// For a table that may have gaps or categories.
        pub cleaning: Option<Cleaning>,
        pub changes: Option<Changes>,
        pub spectrum: Option<Spectrum>,
        /// Whether the learner fits the target's logarithm.
        pub logged: Option<bool>,
        /// Whether a label stands for its effect beside the other inputs, and not for its mean.
        pub effects: Option<bool>,
        /// New values are held within so many widths of their range in training.
        pub margin: Option<f64>,
        /// For each column, the number of its group, such as the tag that it was made from.
        pub groups: Option<Vec<usize>>,
    }

    #[derive(Clone, PartialEq)]
    pub struct Spectrum {
        /// Positions among the feature set's columns, in the order of their wavelengths.
        pub places: Vec<usize>,
        /// Whether each row is first brought to a mean of 0 and a standard deviation of 1.
        pub scatter: bool,
        /// Savitzky and Golay's filter: its derivative, and the points on either side. 0 is none.
        pub derivative: usize,
        pub half_width: usize,
    }

    /// Columns of the table.
    #[derive(Clone, PartialEq)]
    pub struct Cleaning {
        /// Their values beyond 3 interquartile ranges count as missing.
        pub fenced: Vec<usize>,
        /// They hold the numbers of labels, from 1.
        pub coded: Vec<usize>,
    }

    /// Positions among the feature set's columns.
    #[derive(Clone, PartialEq)]
    pub struct Changes {
        /// Each of these becomes the matching one of `newer` less itself.
        pub older: Vec<usize>,
        pub newer: Vec<usize>,
        /// The column, if any, that predictions start from.
        pub anchor: Vec<usize>,
    }
}

impl PartialEq for Method<'_> {
    fn eq(&self, other: &Self) -> bool {
        let key = |m: &Self| {
            let treatment = (m.normalisation, m.warp, m.detrend, m.native, m.made, m.by_lead);
            (treatment, m.row_limit, m.options, m.base_model)
        };
        let ids = |m: &Self| (m.learner.about().id(), m.loss.map(Loss::id));
        key(self) == key(other) && ids(self) == ids(other)
    }
}

impl Method<'_> {
    /// The loss of its jobs. Fails if it names one that the learner or the target cannot take.
    pub fn loss_for(&self, kind: TargetKind) -> Result<&'static dyn Loss> {
        let Some(loss) = self.loss else { return Ok(loss::standard(kind)) };
        intact(self.learner.about().takes_any_loss && loss.suits(kind), "loss")?;
        Ok(loss)
    }
}

impl FeatureSet {
    pub fn new(columns: Vec<usize>, cleaning: Option<Cleaning>) -> FeatureSet {
        FeatureSet {
            columns,
            cleaning,
            changes: None,
            spectrum: None,
            logged: None,
            effects: None,
            margin: None,
            groups: None,
        }
    }

    /// Fails unless it fits a table of `cols` columns.
    pub fn check(&self, cols: usize) -> Result<()> {
        let within = |places: &[usize], bound: usize| places.iter().all(|&place| place < bound);
        intact(!self.columns.is_empty() && within(&self.columns, cols), "columns")?;
        let is_grouping =
            |groups: &Vec<usize>| groups.len() == self.columns.len() && within(groups, cols);
        intact(self.groups.iter().all(is_grouping), "groups")?;
        let fits = |spectrum: &Spectrum| {
            within(&spectrum.places, self.columns.len())
                && spectrum.places.len() > 2 * spectrum.half_width.max(1)
        };
        intact(self.spectrum.iter().all(fits), "spectrum")?;
        self.changes.iter().try_for_each(|Changes { older, newer, anchor }| {
            let placed =
                [older, newer, anchor].iter().all(|places| within(places, self.columns.len()));
            intact(placed && older.len() == newer.len() && anchor.len() <= 1, "changes")
        })
    }

    pub fn to_record(&self) -> Owned {
        let cleaning = |cleaning: &Cleaning| {
            record!(
                "fenced" => positions(&cleaning.fenced),
                "coded" => positions(&cleaning.coded),
            )
        };
        let changes = |changes: &Changes| {
            let [older, newer, anchor] =
                [&changes.older, &changes.newer, &changes.anchor].map(|p| positions(p));
            record!("older" => older, "newer" => newer, "anchor" => anchor)
        };
        record!("columns" => positions(&self.columns))
            .with_some("cleaning", self.cleaning.as_ref().map(cleaning))
            .with_some("changes", self.changes.as_ref().map(changes))
    }
}

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub method: &'a Method<'a>,
    pub feature_set: &'a FeatureSet,
}

/// The rows to fit a recipe on, and what goes with them.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub rows: &'a [usize],
    /// Whether neighbouring rows depend on each other.
    pub rows_depend: bool,
    pub seed: Seed,
    /// The number of the split from 1, or 0 for a fit that is kept.
    pub split: usize,
}

impl Recipe<'_> {
    /// It depends on the learner, the normalisation and the split, so that all feature sets get the
    /// same random draws.
    pub fn seed(&self, training: &Training) -> Seed {
        let Method { learner, normalisation, .. } = self.method;
        training.seed.named(learner.about().id()).named(normalisation.id()).part(training.split)
    }

    /// The positions of the columns that hold the numbers of labels.
    pub fn coded(&self) -> Vec<usize> {
        let FeatureSet { columns, cleaning, .. } = self.feature_set;
        let coded = cleaning.as_ref().map_or(&[][..], |cleaning| &cleaning.coded);
        (0..columns.len()).filter(|&j| coded.contains(&columns[j])).collect()
    }

    /// Those of them that the learner gets as labels.
    pub fn labelled(&self) -> Vec<usize> {
        let is_native = self.method.native == Some(true);
        if is_native && self.method.learner.about().splits_labels { self.coded() } else { vec![] }
    }

    /// The training rows that the learner gets: all, or a sample if they pass its limit.
    pub fn rows_used(&self, training: &Training) -> Vec<usize> {
        let limit =
            self.method.learner.about().row_limit.min(self.method.row_limit.unwrap_or(usize::MAX));
        gather(training.rows, &self.seed(training).named("rows").sample(training.rows.len(), limit))
    }
}
