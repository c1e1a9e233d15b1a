//! What a model learns about its columns before it normalises them: how to fill gaps, which values
//! to distrust, how to straighten a skewed input, and what a category stands for.

use super::{Context, Rows, Step, Symbols, Transform, labels};
use crate::data::dataset::{Dataset, TargetKind};
use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::math::fences::Fences;
use crate::math::matrix::Matrix;
use crate::math::stats::{range, skewness};
use crate::math::usable::{filler, is_usable, usable};
use crate::model::recipe::Recipe;
use crate::model::recipe::{Cleaning, FeatureSet};
use crate::record;
use crate::runtime::Control;
use std::collections::BTreeSet;

pub struct Clean;

impl Step for Clean {
    fn id(&self) -> &'static str {
        "clean"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.feature_set.cleaning.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let Recipe { method, feature_set } = context.recipe;
        Ok(clean(data, feature_set, method.warp, &context.recipe.labelled(), context.rows_depend)
            .into_record())
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(Rules::from_record(record, recipe.feature_set.columns.len())?))
    }
}

impl Transform for Rules {
    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        rows.x = Rules::apply(self, &rows.x);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let (x, each) =
            (rows.x, |part: fn(&Column) -> f64| self.0.iter().map(part).collect::<Vec<_>>());
        let which = |test: fn(&Column) -> bool| {
            (0..x.width).filter(|&j| test(&self.0[j])).collect::<Vec<_>>()
        };
        let (fill, held) = (
            each(|column| column.fill),
            x.max(each(|column| column.lower)).min(each(|column| column.upper)),
        );
        let faded = (x - held).abs()
            / x.exceeds(held).pick(each(|column| column.fades[1]), each(|column| column.fades[0]));
        let kept = x.equals(held).pick(x, held - faded * (held - &fill[..]));
        rows.x = (x.is_usable() & !faded.at_least(1.0)).pick(kept, fill);

        let warped = which(|column| column.knee > 0.0);
        let t =
            ((rows.x - each(|column| column.origin)) / each(|column| column.knee)).columns(&warped);
        rows.x = rows.x.with_columns(&warped, t.exceeds(0.0).pick((t + 1.0).log(), t));

        for j in which(|column| !column.means.is_empty()) {
            let (Column { means, fill, .. }, code) = (&self.0[j], x.column(j));
            let code = (code.at_least(1.0) & code.at_most(means.len() as f64)).pick(code, 0.0);
            rows.x = rows.x.with_columns(&[j], code.look_up([&[*fill], &means[..]].concat()));
        }
        Ok(())
    }
}

struct Column {
    fill: f64,
    lower: f64,
    upper: f64,
    /// Over these distances below `lower` and above `upper`, a value fades into the fill.
    fades: [f64; 2],
    /// The log is of `1 + (value - origin) / knee`. A knee of 0 means none is taken.
    origin: f64,
    knee: f64,
    /// For categories, the target's mean in each.
    means: Vec<f64>,
}

pub struct Rules(Vec<Column>);

/// Below the origin it goes on as a straight line, so any value has an image.
fn warp(value: f64, origin: f64, knee: f64) -> f64 {
    let t = (value - origin) / knee;
    if t > 0.0 { libm::log1p(t) } else { t }
}

/// For each side, how far past its fence a value is still used, and over what further distance it
/// fades. It is gone where the training's outliers begin, so that predictions have no cliff.
fn margins(values: &[f64], Fences { lower, upper, iqr }: Fences) -> [(f64, f64); 2] {
    let nearest = |beyond: &dyn Fn(f64) -> f64| {
        values.iter().map(|&v| beyond(v)).filter(|&gap| gap > 0.0).fold(f64::NAN, f64::min)
    };
    let gaps = [nearest(&|value| lower - value), nearest(&|value| value - upper)];
    [0, 1].map(|side| {
        let gone = if gaps[side].is_nan() { gaps[1 - side] } else { gaps[side] }.max(2.0 * iqr);
        let used = (gone * iqr).sqrt() / 2.0;
        (used, gone - used)
    })
}

impl Column {
    const UNCHANGED: Column = Column {
        fill: 0.0,
        lower: f64::MIN,
        upper: f64::MAX,
        fades: [0.0; 2],
        origin: 0.0,
        knee: 0.0,
        means: Vec::new(),
    };

    fn fit(values: &[f64], target: &[f64], fence: bool, take_logs: bool) -> Column {
        let mut column = Column::UNCHANGED;
        let mut known = usable(values);
        if fence {
            let fences = Fences::unless_resting(values, 3.0).around_levels(values, target);
            if fences.upper.is_finite() {
                let [below, above] = margins(&known, fences);
                (column.lower, column.upper) = (fences.lower - below.0, fences.upper + above.0);
                column.fades = [below.1, above.1];
            }
            known.retain(|&value| fences.hold(value));
        }
        column.fill = filler(&known);
        let (lo, hi) = range(&known);
        if take_logs && skewness(&known) > 1.0 {
            let sample: Vec<f64> =
                known.iter().step_by(known.len().div_ceil(2_000)).copied().collect();
            let bent =
                |knee: f64| -> Vec<f64> { sample.iter().map(|&v| warp(v, lo, knee)).collect() };
            let mut knees = (0..6).map(|step| (hi - lo) / 3_f64.powi(step));
            let enough = knees.find(|&knee| skewness(&bent(knee)) < 0.25);
            (column.origin, column.knee) = (lo, enough.unwrap_or((hi - lo) / 30.0));
        }
        column
    }

    fn apply(&self, value: f64) -> f64 {
        if !self.means.is_empty() {
            return self.means.get((value as usize).wrapping_sub(1)).copied().unwrap_or(self.fill);
        }
        let held = value.max(self.lower).min(self.upper);
        let faded = (value - held).abs() / self.fades[usize::from(value > held)];
        let value = match value {
            _ if !is_usable(value) || faded >= 1.0 => self.fill,
            _ if value == held => value,
            _ => held + faded * (self.fill - held),
        };
        if self.knee > 0.0 { warp(value, self.origin, self.knee) } else { value }
    }
}

/// Cleans `data`, which has the columns of `feature_set`. The `native` ones keep the numbers of
/// their labels.
pub fn clean(
    data: &mut Dataset,
    feature_set: &FeatureSet,
    warp: bool,
    native: &[usize],
    rows_depend: bool,
) -> Rules {
    let (x, target) = (&data.x, &data.target);
    let places = |part: fn(&Cleaning) -> &Vec<usize>| {
        let listed: BTreeSet<usize> = feature_set.cleaning.iter().flat_map(part).copied().collect();
        (0..x.cols()).map(|j| listed.contains(&feature_set.columns[j])).collect::<Vec<_>>()
    };
    let (fenced, is_coded) =
        (places(|cleaning| &cleaning.fenced), places(|cleaning| &cleaning.coded));
    let column = |j: usize| {
        if is_coded[j] {
            Column::UNCHANGED
        } else {
            Column::fit(x.col(j), &target.values, fenced[j], warp)
        }
    };
    let mut rules = Rules((0..x.cols()).map(column).collect());
    let mut cleaned = rules.apply(x);
    let coded: Vec<usize> =
        (0..x.cols()).filter(|&j| is_coded[j] && !native.contains(&j)).collect();
    let targets: Vec<Vec<f64>> = if feature_set.effects == Some(true)
        && target.kind == TargetKind::Number
        && !coded.is_empty()
    {
        labels::partial_residuals(&cleaned, &coded, target)
    } else {
        coded.iter().map(|&j| labels::class_scores(x.col(j), target)).collect()
    };
    for (&j, y) in coded.iter().zip(targets) {
        let labels::Coding { means, fill, training } =
            labels::code(x.col(j), &y, target, rows_depend);
        rules.0[j] = Column { means, fill, ..Column::UNCHANGED };
        cleaned.col_mut(j).copy_from_slice(&training);
    }
    data.x = cleaned;
    rules
}

impl Rules {
    fn apply(&self, x: &Matrix) -> Matrix<'static> {
        Matrix::from_fn(x.rows(), x.cols(), |i, j| self.0[j].apply(x.at(i, j)))
    }

    /// Each column is a run of numbers: five rules, then any category means.
    fn into_record(self) -> Owned {
        let counts: Vec<i32> = self.0.iter().map(|column| column.means.len() as i32).collect();
        let numbers =
            |c: Column| [c.fill, c.lower, c.upper, c.origin, c.knee].into_iter().chain(c.means);
        let fades: Vec<f64> = self.0.iter().flat_map(|column| column.fades).collect();
        record!(
            "categories" => counts,
            "fades" => fades,
            "rules" => self.0.into_iter().flat_map(numbers).collect::<Vec<_>>(),
        )
    }

    fn from_record(record: &Record, cols: usize) -> Result<Rules> {
        let counts = record.ints("categories")?;
        intact(counts.len() == cols && counts.iter().all(|&count| count >= 0), "categories")?;
        let mut rest =
            record.finite("rules", counts.iter().map(|&count| 5 + count as usize).sum())?;
        let column = |(&count, fades): (&i32, &[f64])| {
            let r;
            (r, rest) = rest.split_at(5 + count as usize);
            Column {
                fill: r[0],
                lower: r[1],
                upper: r[2],
                fades: [fades[0], fades[1]],
                origin: r[3],
                knee: r[4],
                means: r[5..].to_vec(),
            }
        };
        Ok(Rules(
            counts.iter().zip(record.finite("fades", 2 * cols)?.chunks(2)).map(column).collect(),
        ))
    }
}
