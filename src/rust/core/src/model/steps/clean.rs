//! What a model learns about its columns before it normalises them: how to fill gaps, which values
//! to distrust, how to straighten a skewed input, and what a category stands for.

use super::{Context, Rows, Step, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::error::{Result, intact};
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{mean, range, skewness};
use crate::math::usable::{filler, is_usable, usable};
use crate::model::recipe::Recipe;
use crate::model::recipe::{Cleaning, View};
use crate::record;

/// A category's mean counts the overall mean as this many more rows.
const PRIOR_ROWS: f64 = 5.0;
const CROSS_FITS: usize = 5;

pub struct Clean;

impl Step for Clean {
    fn id(&self) -> &'static str {
        "clean"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.view.cleaning.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let Recipe { method, view } = context.recipe;
        Ok(clean(data, view, method.warp, context.rows_depend).into_record())
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        Ok(Box::new(Rules::from_record(record, recipe.view.columns.len())?))
    }
}

impl Transform for Rules {
    fn apply(&self, rows: &mut Rows) {
        rows.x = Rules::apply(self, &rows.x);
    }
}

/// What is to be done with one column.
#[derive(Clone, Copy)]
struct Treatment {
    fence: bool,
    warp: bool,
    coded: bool,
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

fn category_means(codes: &[f64], y: &[f64]) -> Vec<f64> {
    let mut sums = vec![(PRIOR_ROWS * mean(y), PRIOR_ROWS); range(codes).1.max(0.0) as usize];
    for (code, y) in codes.iter().zip(y).filter(|(code, _)| **code >= 1.0) {
        let (sum, count) = &mut sums[*code as usize - 1];
        (*sum, *count) = (*sum + y, *count + 1.0);
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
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
    fn fit(values: &[f64], y: &[f64], treatment: Treatment) -> Column {
        let (lower, upper) = (f64::MIN, f64::MAX);
        let mut column = Column {
            fill: mean(y),
            lower,
            upper,
            fades: [0.0; 2],
            origin: 0.0,
            knee: 0.0,
            means: Vec::new(),
        };
        if treatment.coded {
            return Column { means: category_means(values, y), ..column };
        }
        let mut known = usable(values);
        if treatment.fence {
            let fences = Fences::unless_resting(values, 3.0);
            if fences.upper.is_finite() {
                let [below, above] = margins(&known, fences);
                (column.lower, column.upper) = (fences.lower - below.0, fences.upper + above.0);
                column.fades = [below.1, above.1];
            }
            known.retain(|&value| fences.hold(value));
        }
        column.fill = filler(&known);
        let (lo, hi) = range(&known);
        if treatment.warp && skewness(&known) > 1.0 {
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

/// Cleans `data`, which has the columns of `view`. In these training rows a row's category stands
/// for the mean of other rows, or it would give the row's own target away. If rows depend, those
/// are not its neighbours.
pub fn clean(data: &mut Dataset, view: &View, warp: bool, rows_depend: bool) -> Rules {
    let (x, y) = (&data.x, &data.target.values[..]);
    let treatment = |j: usize| {
        let listed = |own: &Cleaning| {
            (own.fenced.contains(&view.columns[j]), own.coded.contains(&view.columns[j]))
        };
        let (fence, coded) = view.cleaning.as_ref().map_or((false, false), listed);
        Treatment { fence, warp, coded }
    };
    let rules = Rules((0..x.cols()).map(|j| Column::fit(x.col(j), y, treatment(j))).collect());
    let mut cleaned = rules.apply(x);
    let part_of = |i: usize| if rows_depend { i * CROSS_FITS / y.len() } else { i % CROSS_FITS };
    for j in (0..x.cols()).filter(|&j| treatment(j).coded && y.len() > CROSS_FITS) {
        for part in 0..CROSS_FITS {
            let (own, others): (Vec<usize>, Vec<usize>) =
                (0..y.len()).partition(|&i| part_of(i) == part);
            let column = Column::fit(&gather(x.col(j), &others), &gather(y, &others), treatment(j));
            own.into_iter().for_each(|i| cleaned.col_mut(j)[i] = column.apply(x.at(i, j)));
        }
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
        record!("categories" => counts, "fades" => fades, "rules" => self.0.into_iter().flat_map(numbers).collect::<Vec<_>>())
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
