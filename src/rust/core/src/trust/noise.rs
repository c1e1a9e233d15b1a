//! How large a model's error is in each row: its scale, in the units of a standard deviation.
//!
//! `scale² = (level · local^a · disagreement^b · remoteness)² + gaps + beyond²`
//!
//! `local` is a forest's estimate of the error's size from the features and the prediction, and
//! `disagreement` is that of the members. The powers maximise a Laplace likelihood on rows that the
//! trees did not see, and stay 0 unless they clearly gain. So even noise gets an even scale.

use super::interval::memory_of;
use super::outage::{Absent, NINE_TENTHS, Outage};
use super::support::{Place, PlaceGraph, Support};
use crate::data::record::{Owned, Record};
use crate::engines::tree::random_cuts::RandomTree;
use crate::engines::tree::{self, Nodes, Tree};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::exp;
use crate::math::stats::{mean, quantile, sd, thinned};
use crate::math::usable::{filler, is_usable};
use crate::runtime::Control;
use crate::seed::Seed;
use crate::{record, typed};
use rand::RngExt;

const TREES: usize = 48;
const MOST_ROWS: usize = 8_000;
const CHUNK_ROWS: usize = 8_192;
/// Fewer rows get one scale for all.
const LEAST_ROWS: usize = 20;
/// What a power has to gain in log likelihood, for each row that is independent of the others.
const PRICE: f64 = 2.5;
/// Rows that depend on each other count as one in at least so many.
const LEAST_MEMORY: f64 = 3.2;
/// A series may hold only a few calm and rough spells, which overstate how well they can be told
/// apart. Its powers shrink as if so many more independent rows had shown an even noise.
const PRIOR_ROWS: f64 = 20.0;
/// The level is at least this share of the mean score, even if nine in ten errors are 0.
const LEAST_LEVEL: f64 = 0.2;
/// Dependent rows are left out of a tree in stretches, of at least and at most this number. Each is
/// so many times as long as the errors' memory, or the rows beside it would give it away.
const STRETCHES: (usize, usize) = (5, 40);
const STRETCH_IN_MEMORIES: f64 = 4.0;
/// Both signs of a larger error are relative to their mean, and get this much added.
const FLOORS: [f64; 2] = [0.02, 0.3];

typed! {
    pub struct Noise<'a> {
        /// For the trees' columns: the features, the prediction and the age of the known target.
        pub fillers: Vec<f64>,
        pub trees: Option<&'a Record<'a>>,
        pub powers: Vec<f64>,
        pub mean_disagreement: f64,
        pub level: f64,
        pub outage: Outage<'a>,
    }
}

/// Rows with what the model made of them.
pub struct Predicted<'a> {
    pub x: &'a Matrix<'a>,
    pub values: &'a [f64],
    pub disagreement: &'a [f64],
    /// The rows since the known target was measured; empty if the model uses none.
    pub ages: &'a [f64],
    pub absent: &'a Absent,
}

impl Predicted<'_> {
    fn columns(&self) -> Vec<&[f64]> {
        self.x
            .columns()
            .chain([self.values, self.ages].into_iter().filter(|column| !column.is_empty()))
            .collect()
    }

    fn table(&self, rows: &[usize], fillers: &[f64]) -> Matrix<'static> {
        let columns = self.columns();
        Matrix::from_fn(rows.len(), columns.len(), |i, j| {
            Some(columns[j][rows[i]]).filter(|&v| is_usable(v)).unwrap_or(fillers[j])
        })
    }
}

fn shape(powers: &[f64], signs: [f64; 2]) -> f64 {
    (0..2)
        .filter(|&k| powers[k] > 0.0)
        .map(|k| libm::pow(signs[k] + FLOORS[k], powers[k]))
        .product()
}

/// The record of a [`Noise`], and the scale of each held-out row. `errors` is NaN in the others.
pub fn fit(
    held_out: &Predicted,
    errors: &[f64],
    outage: Outage,
    rows_depend: bool,
    seed: Seed,
    control: &Control,
) -> Result<(Owned, Vec<f64>)> {
    let gaps = outage.variances(held_out.x, held_out.absent);
    let scored: Vec<usize> = (0..errors.len()).filter(|&i| !errors[i].is_nan()).collect();
    let whole: Vec<usize> = scored.iter().copied().filter(|&i| gaps[i] == 0.0).collect();
    let rows = thinned(if 3 * whole.len() >= scored.len() { &whole } else { &scored }, MOST_ROWS);
    let sizes: Vec<f64> = rows.iter().map(|&i| errors[i].abs()).collect();
    let relative = |values: &[f64]| -> Vec<f64> {
        let usual = mean(values).max(f64::MIN_POSITIVE);
        values.iter().map(|value| value / usual).collect()
    };
    let fillers: Vec<f64> =
        held_out.columns().iter().map(|column| filler(&gather(column, &rows))).collect();
    let (memory, units) = if rows_depend {
        let memory = memory_of(&sizes).max(LEAST_MEMORY);
        let stretches = (rows.len() as f64 / (STRETCH_IN_MEMORIES * memory)) as usize;
        (memory, stretches.clamp(STRETCHES.0, STRETCHES.1).min(rows.len()))
    } else {
        (1.0, rows.len())
    };
    let (trees, unseen) =
        grow(&held_out.table(&rows, &fillers), &relative(&sizes), units, seed, control)?;
    let disagreement = gather(held_out.disagreement, &rows);
    let signs: Vec<[f64; 2]> =
        unseen.into_iter().zip(relative(&disagreement)).map(Into::into).collect();
    let mut powers = best_powers(&sizes, &signs, PRICE * memory);
    if rows_depend {
        let independent = rows.len() as f64 / memory;
        powers.iter_mut().for_each(|power| *power *= independent / (independent + PRIOR_ROWS));
    }
    let mut scores: Vec<f64> =
        sizes.iter().zip(&signs).map(|(size, &signs)| size / shape(&powers, signs)).collect();
    let least = 1e-12 * sd(&gather(held_out.values, &rows)) + 1e-200;
    let level =
        (quantile(&mut scores, 0.9) / NINE_TENTHS).max(LEAST_LEVEL * mean(&scores)).max(least);

    let trees = (powers[0] > 0.0).then(|| tree::pack(trees));
    let mean_disagreement = mean(&disagreement).max(f64::MIN_POSITIVE);
    let noise = Noise { fillers, trees: trees.as_ref(), powers, mean_disagreement, level, outage };
    let mut within = noise.within_data(held_out, control)?;
    rows.iter()
        .zip(&signs)
        .for_each(|(&row, &signs)| within[row] = level * shape(&noise.powers, signs));
    let scales =
        within.iter().zip(gaps).map(|(scale, gaps)| libm::hypot(*scale, gaps.sqrt())).collect();
    let fitted = record!(
        "fillers" => noise.fillers.clone(),
        "powers" => noise.powers.clone(),
        "mean_disagreement" => mean_disagreement,
        "level" => level,
        "outage" => noise.outage.to_record(),
    );
    Ok((fitted.with_some("trees", trees), scales))
}

/// Trees on random halves of the rows, and each row's mean over those that did not see it. The rows
/// are dealt out in so many `units` of neighbours.
fn grow(
    x: &Matrix,
    sizes: &[f64],
    units: usize,
    seed: Seed,
    control: &Control,
) -> Result<(Vec<Nodes>, Vec<f64>)> {
    let n = sizes.len();
    let plan = RandomTree {
        x,
        mtry: x.cols().div_ceil(2).clamp(3, 20),
        depth: 20,
        least_rows: (n / 250).max(4),
        penalty: 0.0,
        rate: 1.0,
    };
    let grow_tree = |number: usize| {
        // Two trees share the rows between them, so that each row is unseen by half of all.
        let mut rng = seed.named("noise").part(number / 2).rng();
        let sides: Vec<bool> =
            (0..units).map(|unit| if unit < 2 { unit == 0 } else { rng.random() }).collect();
        let (seen, mut others): (Vec<u32>, Vec<u32>) =
            (0..n as u32).partition(|&i| sides[i as usize * units / n] == (number & 1 == 0));
        let nodes = plan.grow(sizes, seen, &mut seed.part(number).rng(), control)?;
        let mut unseen = vec![0.0; n];
        nodes.tree().route(x, &mut others, |value, rows| {
            rows.iter().for_each(|&i| unseen[i as usize] = value)
        })?;
        Ok((nodes, unseen))
    };
    let (trees, unseen): (Vec<Nodes>, Vec<Vec<f64>>) =
        control.try_map(if n < LEAST_ROWS { 0 } else { TREES }, grow_tree)?.into_iter().unzip();
    Ok((
        trees,
        (0..n)
            .map(|i| unseen.iter().map(|of_tree| of_tree[i]).sum::<f64>() / (TREES / 2) as f64)
            .collect(),
    ))
}

/// A power has to gain the `price` in log likelihood.
fn best_powers(sizes: &[f64], signs: &[[f64; 2]], price: f64) -> Vec<f64> {
    let logs: Vec<[f64; 2]> =
        signs.iter().map(|row| [0, 1].map(|k| libm::log(row[k] + FLOORS[k]))).collect();
    let misfit = |powers: [f64; 2]| {
        let shapes = logs.iter().map(|log| powers[0] * log[0] + powers[1] * log[1]);
        let (scores, total) = shapes.zip(sizes).fold((0.0, 0.0), |(scores, total), (log, size)| {
            (scores + size * exp(-log), total + log)
        });
        sizes.len() as f64 * libm::log(scores)
            + total
            + price * powers.iter().filter(|&&power| power > 0.0).count() as f64
    };
    let grid = (0..=8).flat_map(|a| (0..=5).map(move |b| [f64::from(a) / 6.0, f64::from(b) / 5.0]));
    let best = grid.fold((misfit([0.0; 2]), [0.0; 2]), |best, powers| {
        let candidate = (misfit(powers), powers);
        if candidate.0 < best.0 { candidate } else { best }
    });
    best.1.to_vec()
}

impl Noise<'_> {
    /// The scales of rows that are like those of training, and have no gap.
    fn within_data(&self, rows: &Predicted, control: &Control) -> Result<Vec<f64>> {
        intact(self.powers.len() == 2 && self.fillers.len() == rows.columns().len(), "noise")?;
        let trees = self.trees.map(Tree::all).transpose()?.unwrap_or_default();
        let chunk_scales = |number: usize| {
            let chunk: Vec<usize> =
                (number * CHUNK_ROWS..rows.values.len()).take(CHUNK_ROWS).collect();
            let sums = if trees.is_empty() {
                vec![0.0; chunk.len()]
            } else {
                tree::sum(&trees, &rows.table(&chunk, &self.fillers), control)?
            };
            let scale = |(&i, sum): (&usize, f64)| {
                let signs = [sum / TREES as f64, rows.disagreement[i] / self.mean_disagreement];
                self.level * shape(&self.powers, signs)
            };
            Ok(chunk.iter().zip(sums).map(scale).collect::<Vec<_>>())
        };
        Ok(control.try_map(rows.values.len().div_ceil(CHUNK_ROWS), chunk_scales)?.concat())
    }

    /// The scale of each new row. Beyond its range, an input's effect is as uncertain as it is
    /// large.
    pub fn scales(
        &self,
        rows: &Predicted,
        support: &Support,
        places: &[Place],
        control: &Control,
    ) -> Result<Vec<f64>> {
        self.outage.check(rows.x.cols())?;
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let within = self.within_data(rows, control)?;
        let gaps = self.outage.variances(rows.x, rows.absent);
        let scale = |i: usize| {
            let effect = |(j, slope): (usize, &f64)| slope * support.excess(j, rows.x.at(i, j));
            let beyond = self.outage.slopes.iter().enumerate().map(effect).fold(0.0, f64::max);
            libm::hypot(libm::hypot(within[i] * places[i].remoteness, beyond), gaps[i].sqrt())
        };
        Ok((0..within.len()).map(scale).collect())
    }

    /// `evidence` has the features, the prediction and any age. `is_lost` flags the features that
    /// are missing or absent.
    pub fn export_scales<'g>(
        &self,
        evidence: Tensor<'g>,
        disagreement: Tensor<'g>,
        is_lost: Tensor<'g>,
        place: &PlaceGraph<'g>,
    ) -> Result<Tensor<'g>> {
        let sums = match self.trees {
            Some(trees) => tree::export::sum(&Tree::all(trees)?, evidence.or(&self.fillers[..])),
            None => evidence.filled(0.0),
        };
        let signs = [sums / TREES as f64, disagreement / self.mean_disagreement];
        let mut within = place.remoteness * self.level;
        for k in (0..signs.len()).filter(|&k| self.powers[k] > 0.0) {
            within = within * (signs[k] + FLOORS[k]).with("Pow", self.powers[k]);
        }
        let beyond = (place.excess * &self.outage.slopes[..]).by_row("ReduceMax");
        Ok((within.square() + beyond.square() + self.outage.export_variances(is_lost)).sqrt())
    }
}
