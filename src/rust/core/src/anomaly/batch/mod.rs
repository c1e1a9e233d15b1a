//! Watches batches against the good ones of a reference.
//!
//! Each row gets a position on the normal [`path`], by its [`clock`] or by [`warp`]ing. Its
//! deviations from that path are filtered, and compared with those of the reference's
//! [`neighbours`] that have run most like it so far. The [`limits`] are set on each batch's largest
//! residuals, so their false alarms count batches and not rows. A row's verdict needs only the
//! earlier rows of its batch.

mod clock;
mod limits;
mod neighbours;
pub mod odd;
mod path;
mod warp;

use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::simd::argmax;
use crate::math::stats::{all, thinned};
use crate::math::usable::is_usable;
use crate::runtime::Control;
use crate::{record, typed};
use limits::{Limits, Peaks, TESTS};
use neighbours::{CHANNELS, Neighbours, Residuals};
use path::NormalPath;

/// The reference keeps at most so many cells of its batches, but at least and at most so many.
const KEPT_CELLS: usize = 2_000_000;
const KEPT_BATCHES: (usize, usize) = (20, 100);
/// The kinds of vote. The first four are cast by the [`TESTS`].
const VOTES: usize = 6;
const SPIKE: usize = 0;
const LEVEL: usize = 1;
const DRIFT: usize = 2;
const NOISE: usize = 3;
const STUCK: usize = 4;
const DURATION: usize = 5;
/// The band of the good batches reaches so many standard deviations from their mean.
const BAND: f64 = 3.0;

typed! {
    /// Rows batch by batch, and each batch's in the order of time.
    pub struct Rows<'a> {
        pub x: Matrix<'a>,
        /// The first row of each batch.
        pub starts: Vec<usize>,
        /// The steps of the clock since the start of the batch.
        pub ages: &'a [f64],
        /// The number of the phase, from 1. It is 0 for one that the reference lacks.
        pub phases: &'a [i32],
    }

    pub struct Detector<'a> {
        path: NormalPath<'a>,
        /// A column for each kept batch, with its deviations position by position.
        deviations: Matrix<'a>,
        /// The standard deviations of the residuals, by position, channel and tag.
        scales: Vec<f64>,
        limits: Limits,
    }
}

#[derive(Clone)]
struct Batch<'a> {
    x: &'a Matrix<'a>,
    first: usize,
    ages: &'a [f64],
    phases: &'a [i32],
}

impl Batch<'_> {
    fn len(&self) -> usize {
        self.ages.len()
    }

    fn at(&self, row: usize, tag: usize) -> f64 {
        self.x.at(self.first + row, tag)
    }

    /// For each row and tag, the rows since the tag last had a new value.
    fn rests(&self) -> Matrix<'static> {
        let (mut last, mut rest) = (f64::NAN, 0.0);
        Matrix::from_fn(self.len(), self.x.cols(), |row, tag| {
            if row == 0 {
                (last, rest) = (f64::NAN, 0.0);
            }
            let value = self.at(row, tag);
            (last, rest) =
                if value.is_nan() || value == last { (last, rest + 1.0) } else { (value, 0.0) };
            rest
        })
    }
}

impl Rows<'_> {
    fn batches(&self) -> Result<Vec<Batch<'_>>> {
        let count = self.x.rows();
        let ends = self.starts.iter().copied().skip(1).chain([count]);
        let are_whole = self.starts.iter().zip(ends.clone()).all(|(&start, end)| start < end)
            && [self.ages.len(), self.phases.len()] == [count; 2]
            && self.ages.iter().all(|&age| is_usable(age) && age >= 0.0);
        intact(are_whole, "batches")?;
        let batch = |(&first, end): (&usize, usize)| Batch {
            x: &self.x,
            first,
            ages: &self.ages[first..end],
            phases: &self.phases[first..end],
        };
        Ok(self.starts.iter().zip(ends).map(batch).collect())
    }
}

/// The record of a [`Detector`], and the numbers of the batches that it has kept.
pub fn fit(rows: &Rows, control: &Control) -> Result<Owned> {
    let learned = learn(&rows.batches()?, false, control)?;
    let kept = positions(&learned.kept);
    let Detector { path, deviations, scales, limits } = learned.into_detector();
    let core = record!(
        "path" => path.into_record(),
        "deviations" => deviations,
        "scales" => scales,
        "limits" => limits.into_record(),
    );
    Ok(record!("core" => core, "kept" => kept))
}

struct Learned {
    path: NormalPath<'static>,
    deviations: Matrix<'static>,
    scales: Vec<f64>,
    /// Of every batch, as the others judge it.
    peaks: Vec<Peaks>,
    kept: Vec<usize>,
}

impl Learned {
    fn into_detector(self) -> Detector<'static> {
        let Learned { path, deviations, scales, peaks, .. } = self;
        Detector { path, deviations, scales, limits: Limits::fit(&peaks) }
    }
}

/// With `robust`, the scales are medians, which a few bad batches cannot widen.
fn learn(batches: &[Batch], robust: bool, control: &Control) -> Result<Learned> {
    intact(batches.len() >= neighbours::LEAST_BATCHES, "batches")?;
    let tags = batches[0].x.cols();
    let room = KEPT_CELLS / (batches[0].x.data().len() / batches.len()).max(1);
    let kept = thinned(&all(batches.len()), room.clamp(KEPT_BATCHES.0, KEPT_BATCHES.1));
    let references: Vec<Batch> = kept.iter().map(|&k| batches[k].clone()).collect();
    let path = NormalPath::fit(&references, control)?;
    control.expect(batches.len());
    let aligned = control.map(batches.len(), |k| path.align(&batches[k]))?;
    let on_path = |k: usize| path.deviations(&batches[k], &aligned[k]);
    let columns = control
        .map(kept.len(), |i| path.by_position(&on_path(kept[i]), &aligned[kept[i]], tags))?;
    let deviations = Matrix::from_columns(path.len() * tags, &columns);

    let neighbours = Neighbours::new(&deviations, &path);
    let residuals = |k: usize| {
        let own = kept.binary_search(&k).ok();
        neighbours.residuals(&on_path(k), &aligned[k], batches[k].ages, own).cells
    };
    let squares = control.map(kept.len(), |i| {
        let squares: Vec<f64> =
            residuals(kept[i]).iter().map(|residual| residual * residual).collect();
        path.by_position(&squares, &aligned[kept[i]], CHANNELS * tags)
    })?;
    let floors = neighbours::least_variances(&path);
    let scales_without = |own: Option<usize>| {
        let others = (0..kept.len()).filter(|&i| Some(i) != own).map(|i| &squares[i][..]);
        neighbours::scales(others, &floors, CHANNELS * tags, robust)
    };
    let scales = scales_without(None);
    let peaks = control.map(batches.len(), |k| {
        let own = kept.binary_search(&k).ok().filter(|_| !robust);
        let own_scales = own.map(|own| scales_without(Some(own)));
        let sizes =
            limits::sizes(&residuals(k), &aligned[k], own_scales.as_ref().unwrap_or(&scales), tags);
        Peaks::of(&batches[k], &sizes, &path.delays(&batches[k], &aligned[k]))
    })?;
    Ok(Learned { path, deviations, scales, peaks, kept })
}

/// What one batch gave. Each has a row for each of the batch's.
struct Verdicts {
    votes: Matrix<'static>,
    /// The tag to blame, or one past the last for the duration.
    blamed: Vec<usize>,
    /// As [`TRACES`] names them, with a column for each tag.
    traces: Vec<Matrix<'static>>,
}

const TRACES: [&str; 5] = ["usual", "half_width", "expected", "evidence", "kind"];

impl Detector<'_> {
    fn check(&self, tags: usize) -> Result<()> {
        self.path.check(tags)?;
        let cells = self.path.len() * tags;
        let are_sized = self.deviations.rows() == cells
            && self.deviations.cols() >= neighbours::LEAST_BATCHES
            && self.scales.len() == CHANNELS * cells;
        intact(are_sized && self.limits.fits(tags), "core")
    }

    /// For each row its `votes`, each over its limit times the `limit_factor`; the highest as its
    /// `score`; and the `variable` to blame, from 1. A `trace` has each tag's details.
    pub fn score(
        &self,
        rows: &Rows,
        limit_factor: f64,
        trace: bool,
        control: &Control,
    ) -> Result<Owned> {
        let (batches, tags) = (rows.batches()?, rows.x.cols());
        self.check(tags)?;
        let neighbours = Neighbours::new(&self.deviations, &self.path);
        control.expect(batches.len());
        let judge = |k: usize| self.judge(&batches[k], &neighbours, limit_factor, trace);
        let verdicts = control.map(batches.len(), judge)?;
        let stacked = |cols: usize, part: &dyn for<'v> Fn(&'v Verdicts) -> &'v Matrix<'static>| {
            let column = |j: usize| verdicts.iter().flat_map(move |of_batch| part(of_batch).col(j));
            Matrix::new(
                (0..cols).flat_map(column).copied().collect::<Vec<_>>(),
                rows.x.rows(),
                cols,
            )
        };
        let votes = stacked(VOTES, &|of_batch| &of_batch.votes);
        let scores: Vec<f64> = (0..votes.rows()).map(|row| argmax(&votes.row(row)).1).collect();
        let blamed = verdicts.iter().flat_map(|of_batch| &of_batch.blamed).zip(&scores);
        let blamed: Vec<i32> =
            blamed.map(|(&tag, &score)| if score > 1.0 { tag as i32 + 1 } else { 0 }).collect();
        let traces = trace.then(|| {
            let with = |all: Owned, (k, name): (usize, &str)| {
                all.with(name, stacked(tags, &|of_batch| &of_batch.traces[k]))
            };
            TRACES.into_iter().enumerate().fold(Owned::default(), with)
        });
        Ok(record!("votes" => votes, "score" => scores, "variable" => blamed)
            .with_some("trace", traces))
    }

    fn judge(
        &self,
        batch: &Batch,
        neighbours: &Neighbours,
        limit_factor: f64,
        trace: bool,
    ) -> Verdicts {
        let (path, count, tags) = (&self.path, batch.len(), batch.x.cols());
        let aligned = path.align(batch);
        let Residuals { cells, expected } =
            neighbours.residuals(&path.deviations(batch, &aligned), &aligned, batch.ages, None);
        let sizes = limits::sizes(&cells, &aligned, &self.scales, tags);
        let (rests, delays) = (batch.rests(), path.delays(batch, &aligned));
        // For one row and tag, the evidence of each vote but that on the duration.
        let evidence = |row: usize, tag: usize| {
            let mut votes = [0.0_f64; DURATION];
            for (k, test) in TESTS.iter().enumerate() {
                let size =
                    sizes[(row * TESTS.len() + k) * tags + tag] / self.limits.sizes[k * tags + tag];
                votes[test.vote] = votes[test.vote].max(size / limit_factor);
            }
            votes[STUCK] = rests.at(row, tag) / self.limits.rests[tag] / limit_factor;
            votes
        };
        let (mut votes, mut blamed) =
            (Matrix::new(vec![0.0; count * VOTES], count, VOTES), Vec::new());
        for (row, delay) in delays.iter().enumerate() {
            let late = self.limits.lateness(batch.ages[row], *delay, batch.phases[row] == 0);
            votes.col_mut(DURATION)[row] = late / limit_factor;
            let mut worst = (tags, late / limit_factor);
            for tag in 0..tags {
                for (vote, size) in evidence(row, tag).into_iter().enumerate() {
                    votes.col_mut(vote)[row] = votes.at(row, vote).max(size);
                    worst = if size > worst.1 { (tag, size) } else { worst };
                }
            }
            blamed.push(worst.0);
        }
        let details = |k: usize| {
            Matrix::from_fn(count, tags, |row, tag| match TRACES[k] {
                "usual" => path.value(aligned[row], tag, 0.0),
                "half_width" => BAND * path.sds.at(tag, aligned[row]),
                "expected" => path.value(aligned[row], tag, expected[row * tags + tag]),
                "evidence" => argmax(&evidence(row, tag)).1,
                _ => argmax(&evidence(row, tag)).0 as f64 + 1.0,
            })
        };
        Verdicts {
            votes,
            blamed,
            traces: (0..TRACES.len()).filter(|_| trace).map(details).collect(),
        }
    }
}
