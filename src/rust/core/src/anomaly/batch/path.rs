//! The normal path of a batch: each tag's mean and standard deviation at every position. A position
//! is one step of the clock in a usual batch, and each phase has a run of them.

use super::{Batch, clock, warp};
use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::stats::{mean, median, quantile, sorted, thinned};
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;
use crate::{record, typed};
use std::ops::Range;

/// By the clock, a phase has positions for as long as this share of the batches, and at least so
/// many, are still in it.
const STILL_RUNNING: f64 = 0.1;
const LEAST_RUNNING: f64 = 3.0;
/// A variance is averaged over so many positions on either side, and gains these shares of the
/// tag's median and mean variance. So a stretch that was quiet by chance raises no alarm.
const HALF_WINDOW: usize = 2;
const OF_MEDIAN: f64 = 0.1;
const OF_MEAN: f64 = 1e-4;
/// A tag that never varied is taken to be this exact, relative to its size.
const ROUNDING: f64 = 1e-9;
const RESOLUTION_VALUES: usize = 20_000;
/// Deviations grow only as a logarithm beyond about so many standard deviations, so that one wild
/// value does not linger in the filters. A failed reading counts as this many.
const SQUASH: f64 = 4.0;
const FAILED_READING: f64 = 1e3;
/// The warped path is aligned and averaged so many times.
const WARP_ROUNDS: usize = 2;
/// Warping can hide a fault, so it is used only if it narrows some tag's band to this share. Any
/// one tag that only rises can be made to fit so. Therefore a second tag has to narrow to the
/// second share, unless it is enough to stretch each batch evenly, which looks at no signal.
const WORTH_WARPING: f64 = 0.6;
const CONFIRMING: f64 = 0.8;

typed! {
    pub struct NormalPath<'a> {
        /// Both have a row for each tag, and a column for each position.
        pub means: Matrix<'a>,
        pub sds: Matrix<'a>,
        /// The smallest step in which each tag was read.
        pub resolutions: Vec<f64>,
        /// The mean age of the batches at each position.
        ages: Vec<f64>,
        /// The first position of each phase.
        starts: Vec<usize>,
        is_warped: bool,
    }
}

fn resolution(batches: &[Batch], tag: usize) -> f64 {
    let values =
        batches.iter().flat_map(|batch| (0..batch.len()).map(move |row| batch.at(row, tag)));
    let values = sorted(thinned(&usable(&values.collect::<Vec<_>>()), RESOLUTION_VALUES));
    let steps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
    let size = values.last().map_or(0.0, |last| last.abs().max(values[0].abs()));
    steps.reduce(f64::min).unwrap_or(0.0).max(ROUNDING * size).max(1e-100)
}

/// Averages the `variances` of one tag over a window, and lifts them by a share of their median.
pub fn smoothed(variances: &[f64], half_window: usize, of_median: f64) -> Vec<f64> {
    let known = usable(variances);
    let (usual, average) =
        if known.is_empty() { (0.0, 0.0) } else { (median(&known), mean(&known)) };
    let around = |position: usize| {
        let window =
            position.saturating_sub(half_window)..variances.len().min(position + half_window + 1);
        let known = variances[window].iter().filter(|variance| !variance.is_nan());
        let (sum, count) =
            known.fold((0.0, 0.0), |(sum, count), variance| (sum + variance, count + 1.0));
        (if count > 0.0 { sum / count } else { average }) + of_median * usual + OF_MEAN * average
    };
    (0..variances.len()).map(around).collect()
}

impl NormalPath<'_> {
    pub fn len(&self) -> usize {
        self.means.cols()
    }

    /// The positions of a phase, or `None` if the reference lacks it.
    pub fn positions_of(&self, phase: i32) -> Option<Range<usize>> {
        let phase = usize::try_from(phase - 1).ok()?;
        Some(*self.starts.get(phase)?..self.starts.get(phase + 1).copied().unwrap_or(self.len()))
    }

    /// The number of each position's phase.
    pub fn phases(&self) -> Vec<usize> {
        (0..self.len())
            .map(|position| self.starts.partition_point(|&start| start <= position))
            .collect()
    }

    pub fn check(&self, tags: usize) -> Result<()> {
        let are_sized = [self.means.rows(), self.sds.rows(), self.resolutions.len()] == [tags; 3]
            && [self.sds.cols(), self.ages.len()] == [self.len(); 2];
        let are_ordered = self.starts.is_sorted_by(|a, b| a < b)
            && self.starts.last().is_some_and(|&last| last < self.len());
        intact(are_sized && are_ordered, "path")
    }

    pub fn into_record(self) -> Owned {
        record!(
            "means" => self.means.map(|value| value),
            "sds" => self.sds.map(|value| value),
            "resolutions" => self.resolutions,
            "ages" => self.ages,
            "starts" => positions(&self.starts),
            "is_warped" => self.is_warped,
        )
    }

    /// A path of phases with these `lengths`, whose values are not known yet.
    fn blank(
        lengths: impl Iterator<Item = f64>,
        resolutions: &[f64],
        is_warped: bool,
    ) -> NormalPath<'static> {
        let (mut starts, mut total) = (Vec::new(), 0);
        for length in lengths {
            starts.push(total);
            total += (length as usize).max(1);
        }
        let (means, sds) =
            (Matrix::missing(resolutions.len(), total), Matrix::missing(resolutions.len(), total));
        NormalPath {
            means,
            sds,
            resolutions: resolutions.to_vec(),
            ages: vec![0.0; total],
            starts,
            is_warped,
        }
    }

    pub(super) fn fit(batches: &[Batch], control: &Control) -> Result<NormalPath<'static>> {
        let resolutions = control.map(batches[0].x.cols(), |tag| resolution(batches, tag))?;
        let durations = clock::durations(batches);
        let lengths = |share: fn(f64) -> f64| {
            let length = move |steps: &Vec<f64>| match steps.len() {
                0 => 1.0,
                count => quantile(&mut steps.clone(), share(count as f64)),
            };
            durations.iter().map(length)
        };
        let long = |count: f64| (1.0 - STILL_RUNNING.max((LEAST_RUNNING - 1.0) / count)).max(0.5);
        let mut by_clock = NormalPath::blank(lengths(long), &resolutions, false);
        let aligned: Vec<Vec<usize>> = batches.iter().map(|batch| by_clock.align(batch)).collect();
        by_clock.average(batches, &aligned);

        let mut warped = NormalPath::blank(lengths(|_| 0.5), &resolutions, true);
        let mut aligned: Vec<Vec<usize>> =
            batches.iter().map(|batch| clock::stretched(&warped, batch)).collect();
        warped.average(batches, &aligned);
        let narrowing = |path: &NormalPath| {
            sorted(
                (0..resolutions.len())
                    .map(|tag| path.usual_sd(tag) / by_clock.usual_sd(tag))
                    .collect(),
            )
        };
        let by_stretching = narrowing(&warped);
        for _ in 0..WARP_ROUNDS {
            aligned = control.map(batches.len(), |k| warp::in_hindsight(&warped, &batches[k]))?;
            warped.average(batches, &aligned);
        }
        let in_two_tags = matches!(narrowing(&warped)[..], [best, second, ..] if best < WORTH_WARPING && second < CONFIRMING);
        Ok(if in_two_tags || by_stretching[0] < WORTH_WARPING { warped } else { by_clock })
    }

    fn usual_sd(&self, tag: usize) -> f64 {
        mean(&self.sds.row(tag))
    }

    /// Takes the means and the standard deviations of the `aligned` batches.
    fn average(&mut self, batches: &[Batch], aligned: &[Vec<usize>]) {
        let (tags, length) = (self.resolutions.len(), self.len());
        let on_path = |(batch, aligned): (&Batch, &Vec<usize>)| {
            let cell =
                |row: usize, j: usize| if j < tags { batch.at(row, j) } else { batch.ages[row] };
            let cells = (0..batch.len()).flat_map(|row| (0..=tags).map(move |j| cell(row, j)));
            self.by_position(&cells.collect::<Vec<_>>(), aligned, tags + 1)
        };
        let paths: Vec<Vec<f64>> = batches.iter().zip(aligned).map(on_path).collect();
        for j in 0..=tags {
            let (mut means, mut variances, mut values) = (Vec::new(), Vec::new(), Vec::new());
            for position in 0..length {
                values.clear();
                values.extend(
                    paths
                        .iter()
                        .map(|path| path[position * (tags + 1) + j])
                        .filter(|&v| is_usable(v)),
                );
                let centre = if values.is_empty() { f64::NAN } else { mean(&values) };
                let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
                means.push(centre);
                variances.push(if values.len() > 1 {
                    squares / (values.len() - 1) as f64
                } else {
                    f64::NAN
                });
            }
            if j == tags {
                self.ages = means;
                break;
            }
            let rounding = self.resolutions[j].powi(2) / 12.0;
            for (position, variance) in
                smoothed(&variances, HALF_WINDOW, OF_MEDIAN).into_iter().enumerate()
            {
                self.means.col_mut(position)[j] = means[position];
                self.sds.col_mut(position)[j] = (variance + rounding).sqrt();
            }
        }
    }

    /// The `cells` of a batch, `width` for each row, as those of each position. A position has the
    /// first of its rows that has a value. One that the batch passed over within a phase lies on
    /// the line between its neighbours.
    pub fn by_position(&self, cells: &[f64], aligned: &[usize], width: usize) -> Vec<f64> {
        let mut path = vec![f64::NAN; self.len() * width];
        for (row, &position) in cells.chunks(width).zip(aligned) {
            let empty =
                path[position * width..].iter_mut().zip(row).filter(|(cell, _)| cell.is_nan());
            empty.filter(|(_, value)| is_usable(**value)).for_each(|(cell, &value)| *cell = value);
        }
        for phase in (1..).map_while(|phase| self.positions_of(phase)) {
            let mut before: Vec<Option<usize>> = vec![None; width];
            for (position, j) in phase.flat_map(|position| (0..width).map(move |j| (position, j))) {
                let value = path[position * width + j];
                if value.is_nan() {
                    continue;
                }
                let from = before[j].replace(position).unwrap_or(position);
                let earlier = path[from * width + j];
                for between in from + 1..position {
                    let share = (between - from) as f64 / (position - from) as f64;
                    path[between * width + j] = earlier + share * (value - earlier);
                }
            }
        }
        path
    }

    /// Each row's position, from that row and the earlier ones.
    pub(super) fn align(&self, batch: &Batch) -> Vec<usize> {
        if self.is_warped { warp::live(self, batch) } else { clock::live(self, batch) }
    }

    /// Row by row, how far each tag is from the path. It is NaN where that cannot be told.
    pub(super) fn deviations(&self, batch: &Batch, aligned: &[usize]) -> Vec<f64> {
        let deviation = |row: usize, tag: usize| {
            let z = (batch.at(row, tag) - self.means.at(tag, aligned[row]))
                / self.sds.at(tag, aligned[row]);
            let scaled = z.clamp(-FAILED_READING, FAILED_READING) / SQUASH;
            let squashed =
                SQUASH * libm::log(scaled.abs() + (scaled * scaled + 1.0).sqrt()).copysign(z);
            if batch.phases[row] > 0 { squashed } else { f64::NAN }
        };
        (0..batch.len())
            .flat_map(|row| (0..batch.x.cols()).map(move |tag| deviation(row, tag)))
            .collect()
    }

    /// The value that has this `deviation`.
    pub fn value(&self, position: usize, tag: usize, deviation: f64) -> f64 {
        self.means.at(tag, position)
            + self.sds.at(tag, position) * SQUASH * libm::sinh(deviation / SQUASH)
    }

    /// How many steps each row is behind, or ahead of, the usual batch at its position.
    pub(super) fn delays(&self, batch: &Batch, aligned: &[usize]) -> Vec<f64> {
        let delay = |(age, &position): (&f64, &usize)| (age - self.ages[position]).abs().max(0.0);
        batch.ages.iter().zip(aligned).map(delay).collect()
    }
}
