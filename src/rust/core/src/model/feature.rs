//! The kinds of column that a design can make from an input. [`KINDS`] is the one table of them,
//! and R reads it too.

use crate::data::record::Record;
use crate::error::{Error, Result, intact};
use crate::math::stats::{mean, range, sd};
use crate::{fields, typed};

/// The features of a series that are tried, and kept or dropped, together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Group {
    Lags,
    Known,
    Means,
    Spreads,
    Calendar,
    Smoothing,
    Slopes,
    Wear,
}

pub const GROUPS: [(Group, &str); 8] = [
    (Group::Lags, "lags of the inputs"),
    (Group::Known, "the latest known target"),
    (Group::Means, "moving means"),
    (Group::Spreads, "moving variances, minima and maxima"),
    (Group::Calendar, "the calendar"),
    (Group::Smoothing, "smoothed inputs"),
    (Group::Slopes, "their slopes"),
    (Group::Wear, "totals and rises since the start"),
];

/// What a feature tells of a tag's path from the start of its batch to the present row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Statistic {
    Mean,
    /// The mean of one part: the sizes 2 and 3 are the halves, 4 to 7 the quarters, and so on.
    Part,
    First,
    Last,
    Lowest,
    Highest,
    /// The standard deviation.
    Deviation,
    /// The rise of the straight line through it.
    Trend,
    Total,
    /// With exponential weights whose span is `size`: the mean; the slope, over that span; and the
    /// mean less that of the first `size` slots.
    Smooth,
    Slope,
    Rise,
}

impl Statistic {
    pub fn is_discounted(self) -> bool {
        matches!(self, Statistic::Smooth | Statistic::Slope | Statistic::Rise)
    }
}

/// What a forecast knows of the target's own past at its origin, and how far on its row lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Past {
    /// The steps from the origin to the row.
    Lead,
    /// The steps from the latest known value to the origin.
    Age,
    /// The mean of the values that became known in the last `size` steps, which is a power of two.
    Mean,
    /// 1 where the latest known class is the label number `size`.
    Class,
    /// For a period of `size` steps, the mean over so many `cycles` of the latest known values at
    /// the row's place in the period, or else at that of the origin.
    Season { cycles: usize, at_origin: bool },
}

/// How a feature is computed. Each has a `size`.
#[derive(Clone, Copy)]
pub enum Rule {
    /// The value `size` rows earlier.
    Value,
    /// The number of a label, for which a learner gets the target's mean.
    Code,
    /// 1 where the input is the label number `size` and, if that is the default, none or unseen.
    Level,
    /// 1 where the input is missing.
    Missing,
    /// 1 where the input has the value `size`, which may be a code or a real level.
    Equals,
    /// A statistic of `size` rows, up to the present one.
    Window(fn(&[f64]) -> f64),
    /// The latest value that is known after the delay (size 1), the one before it, and so on.
    Known,
    /// The sine of a clock with the period `size`, shifted by a share of it. Where it is `rounded`,
    /// equal sines are the same number, so that no tree splits on their last bit.
    Cycle {
        shift: f64,
        rounded: bool,
    },
    /// The steps of the clock since the start of the batch. Its input is only a placeholder.
    Age,
    Path(Statistic),
    /// How many of the batch's slots had the label number `size`.
    Dwell,
    /// The value `size` rows before a forecast's row or, if that is yet to come, at its origin.
    Delayed,
    /// The mean from a forecast's origin to its row.
    SinceOrigin,
    Past(Past),
}

/// A rounded sine is a whole number of these parts of 1.
pub const SINE_PARTS: f64 = 1e11;

pub struct Kind {
    pub id: &'static str,
    pub rule: Rule,
    pub group: Option<Group>,
    /// Whether it equals its input when that is held steady.
    pub steady: bool,
    /// Whether learners get it.
    pub learned: bool,
}

const fn kind(id: &'static str, rule: Rule, group: Option<Group>, steady: bool) -> Kind {
    Kind { id, rule, group, steady, learned: true }
}

const fn season(id: &'static str, cycles: usize, at_origin: bool) -> Kind {
    kind(id, Rule::Past(Past::Season { cycles, at_origin }), Some(Group::Known), true)
}

pub const KINDS: &[Kind] = &[
    // Keeps a column that terms are computed from.
    Kind { learned: false, ..kind("source", Rule::Value, None, true) },
    kind("value", Rule::Value, None, true),
    kind("code", Rule::Code, None, true),
    kind("level", Rule::Level, None, false),
    kind("missing", Rule::Missing, None, false),
    kind("equals", Rule::Equals, None, false),
    kind("lag", Rule::Value, Some(Group::Lags), true),
    kind("known", Rule::Known, Some(Group::Known), true),
    kind("mean", Rule::Window(mean), Some(Group::Means), true),
    kind("variance", Rule::Window(|values| sd(values).powi(2)), Some(Group::Spreads), false),
    kind("minimum", Rule::Window(|values| range(values).0), Some(Group::Spreads), true),
    kind("maximum", Rule::Window(|values| range(values).1), Some(Group::Spreads), true),
    kind("sine", Rule::Cycle { shift: 0.0, rounded: true }, Some(Group::Calendar), false),
    kind("cosine", Rule::Cycle { shift: 0.25, rounded: true }, Some(Group::Calendar), false),
    kind("age", Rule::Age, None, false),
    kind("batch mean", Rule::Path(Statistic::Mean), None, true),
    kind("part", Rule::Path(Statistic::Part), None, true),
    kind("first", Rule::Path(Statistic::First), None, true),
    kind("last", Rule::Path(Statistic::Last), None, true),
    kind("lowest", Rule::Path(Statistic::Lowest), None, true),
    kind("highest", Rule::Path(Statistic::Highest), None, true),
    kind("deviation", Rule::Path(Statistic::Deviation), None, false),
    kind("trend", Rule::Path(Statistic::Trend), None, false),
    kind("smooth", Rule::Path(Statistic::Smooth), Some(Group::Smoothing), true),
    kind("slope", Rule::Path(Statistic::Slope), Some(Group::Slopes), false),
    kind("rise", Rule::Path(Statistic::Rise), Some(Group::Wear), false),
    kind("total", Rule::Path(Statistic::Total), Some(Group::Wear), false),
    kind("dwell", Rule::Dwell, Some(Group::Wear), false),
    kind("delayed", Rule::Delayed, Some(Group::Lags), true),
    kind("since origin", Rule::SinceOrigin, Some(Group::Means), true),
    kind("lead", Rule::Past(Past::Lead), Some(Group::Known), false),
    kind("known age", Rule::Past(Past::Age), Some(Group::Known), false),
    kind("known mean", Rule::Past(Past::Mean), Some(Group::Known), true),
    kind("known class", Rule::Past(Past::Class), Some(Group::Known), false),
    season("last cycle", 1, false),
    season("last 4 cycles", 4, false),
    season("last 14 cycles", 14, false),
    season("last cycle at origin", 1, true),
    season("last 4 cycles at origin", 4, true),
    season("last 14 cycles at origin", 14, true),
    // Of saved models in format 1.
    kind("sin", Rule::Cycle { shift: 0.0, rounded: false }, Some(Group::Calendar), false),
    kind("cos", Rule::Cycle { shift: 0.25, rounded: false }, Some(Group::Calendar), false),
];

impl Kind {
    /// Whether it is a reading of a numeric input, now or earlier. Of a whole batch, its mean
    /// counts as that.
    pub fn is_reading(&self) -> bool {
        self.learned && matches!(self.rule, Rule::Value | Rule::Path(Statistic::Mean))
    }

    /// Whether the plant supplies its input, unlike the clock and the target's own past.
    pub fn is_measured(&self) -> bool {
        self.learned
            && !matches!(self.rule, Rule::Known | Rule::Past(_) | Rule::Cycle { .. } | Rule::Age)
    }

    /// Whether it counts the steps before a forecast's row, whatever the values in them.
    pub fn is_timing(&self) -> bool {
        matches!(self.rule, Rule::Past(Past::Lead | Past::Age))
    }

    pub fn needs_forecast(&self) -> bool {
        matches!(self.rule, Rule::Delayed | Rule::SinceOrigin | Rule::Past(_))
    }

    pub fn looks_back(&self) -> bool {
        self.needs_batch() || self.group.is_some_and(|group| group != Group::Calendar)
    }

    pub fn needs_batch(&self) -> bool {
        matches!(self.rule, Rule::Age | Rule::Path(_) | Rule::Dwell)
    }
}

/// One column to make from the column `input`.
pub struct Feature {
    pub input: usize,
    pub kind: &'static Kind,
    pub size: f64,
    pub default: bool,
}

typed! {
    struct Table<'a> {
        name: &'a [String],
        input: Vec<usize>,
        kind: &'a [String],
        size: &'a [f64],
        default: Vec<bool>,
    }
}

/// A design's table of features.
pub struct Features(pub Vec<Feature>);

fields! {
    Features, |record, name| Features::from_table(record, name);
}

impl Features {
    fn from_table(record: &Record, name: &str) -> Result<Features> {
        let table: Table = crate::data::typed::Field::read(record, name)?;
        let lengths = [table.input.len(), table.kind.len(), table.size.len(), table.default.len()];
        intact(
            lengths == [table.name.len(); 4] && table.size.iter().all(|size| size.is_finite()),
            name,
        )?;
        let feature = |k: usize| {
            let kind = KINDS.iter().find(|kind| kind.id == table.kind[k]);
            let kind = kind.ok_or(Error::Damaged("kind".into()))?;
            Ok(Feature {
                input: table.input[k],
                kind,
                size: table.size[k],
                default: table.default[k],
            })
        };
        (0..table.name.len()).map(feature).collect::<Result<_>>().map(Features)
    }

    /// The positions of the features that pass the `test`.
    pub fn which(&self, test: impl Fn(&Feature) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|&j| test(&self.0[j])).collect()
    }
}
