//! Limits for whole batches. A batch's largest residual is the most of many, so it is taken to
//! follow Gumbel's distribution, whose mean and spread the batches of the reference show.

use super::neighbours::{ALONE, CHANGE, CHANNELS, JUMPS, OVERALL, RAW, RECENT};
use super::{Batch, DRIFT, LEVEL, NOISE, SPIKE};
use crate::data::record::Owned;
use crate::math::matrix::gather;
use crate::math::normal;
use crate::math::stats::{mean, median, order, quantile, range, sd};
use crate::{record, typed};
use statrs::consts::EULER_MASCHERONI;
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::f64::consts::PI;

/// A residual of a `channel` that lasts for so many `rows`, and the `vote` that it casts.
pub struct Test {
    channel: usize,
    rows: usize,
    pub vote: usize,
    /// The main tests share one chance of a false alarm. The others are for gross faults.
    is_main: bool,
}

const LASTING: usize = 4;
pub const TESTS: [Test; 7] = [
    Test { channel: RAW, rows: 1, vote: SPIKE, is_main: false },
    Test { channel: RAW, rows: LASTING, vote: LEVEL, is_main: true },
    Test { channel: RECENT, rows: LASTING, vote: LEVEL, is_main: true },
    Test { channel: ALONE, rows: LASTING, vote: LEVEL, is_main: true },
    Test { channel: OVERALL, rows: LASTING, vote: DRIFT, is_main: true },
    Test { channel: CHANGE, rows: LASTING, vote: DRIFT, is_main: true },
    Test { channel: JUMPS, rows: LASTING, vote: NOISE, is_main: false },
];

/// The chances that a good batch fails the main tests, and each other test.
const MAIN_CHANCE: f64 = 0.01;
const OTHER_CHANCE: f64 = 0.001;
/// At most one in so many batches of a reference are odd in one way.
const ODD_ONE_IN: usize = 8;
/// A smaller peak counts as this, and the logarithms of the peaks vary by at least the second.
const LEAST_PEAK: f64 = 1.0;
const LEAST_SPREAD: f64 = 0.04;
/// The same for the highest of the main tests, in their standard deviations.
const LEAST_MAIN_SPREAD: f64 = 0.5;
/// A tag whose peaks, at this quantile, are above those of the usual tag gets a wider limit.
const ROUGH_QUANTILE: f64 = 0.8;
/// A batch may always take longer than any good one by this share, and by so many steps.
const OVERTIME_SHARE: f64 = 0.05;
const OVERTIME_STEPS: f64 = 2.0;
/// A tag may rest so many times as long as in any good batch, and so many rows more.
const REST_FACTOR: f64 = 2.0;
const REST_ROWS: f64 = 10.0;
/// The vote on a row whose phase no good batch had.
const UNKNOWN_PHASE: f64 = 2.0;

/// By row, test and tag: the least size, in standard deviations, of the tag's latest residuals.
pub fn sizes(residuals: &[f64], aligned: &[usize], scales: &[f64], tags: usize) -> Vec<f64> {
    let width = CHANNELS * tags;
    let (mut latest, mut sizes) = (vec![[0.0; LASTING]; width], Vec::new());
    for (row, &position) in residuals.chunks(width).zip(aligned) {
        let scaled = row
            .iter()
            .zip(&scales[position * width..])
            .map(|(residual, scale)| residual.abs() / scale);
        for (latest, size) in latest.iter_mut().zip(scaled).filter(|(_, size)| !size.is_nan()) {
            latest.rotate_right(1);
            latest[0] = size;
        }
        for test in &TESTS {
            let least =
                |k: usize| if row[k].is_nan() { 0.0 } else { range(&latest[k][..test.rows]).0 };
            sizes.extend((test.channel * tags..).take(tags).map(least));
        }
    }
    sizes
}

/// The extremes of one batch.
pub struct Peaks {
    /// By test and tag, the logarithm of the largest of the [`sizes`].
    sizes: Vec<f64>,
    rests: Vec<f64>,
    age: f64,
    delay: f64,
}

impl Peaks {
    pub(super) fn of(batch: &Batch, sizes: &[f64], delays: &[f64]) -> Peaks {
        let mut largest = vec![LEAST_PEAK; sizes.len() / batch.len()];
        for row in sizes.chunks(largest.len()) {
            largest.iter_mut().zip(row).for_each(|(largest, size)| *largest = largest.max(*size));
        }
        Peaks {
            sizes: largest.into_iter().map(libm::log).collect(),
            rests: batch.rests().columns().map(|rests| range(rests).1).collect(),
            age: batch.ages[batch.len() - 1],
            delay: range(delays).1,
        }
    }
}

/// How many standard deviations above the mean of so many `batches` a new one's peak lies with this
/// `chance`. It is widened for the doubt in those two as a normal limit would be.
fn deviations_for(chance: f64, batches: usize) -> f64 {
    let gumbel = (-libm::log(-libm::log1p(-chance)) - EULER_MASCHERONI) * 6.0_f64.sqrt() / PI;
    let student = StudentsT::new(0.0, 1.0, batches as f64 - 1.0).expect("several batches");
    let doubt = student.inverse_cdf(1.0 - chance) / normal::quantile(1.0 - chance);
    gumbel * doubt * (1.0 + 1.0 / batches as f64).sqrt()
}

fn upper_limit(peaks: &[f64], chance: f64, least_spread: f64) -> f64 {
    mean(peaks) + deviations_for(chance, peaks.len()) * sd(peaks).max(least_spread)
}

/// For one test, by how much each tag's peaks are above the usual tag's; and each batch's highest
/// peak, less that allowance.
fn worst_peaks(peaks: &[Peaks], test: usize) -> (Vec<f64>, Vec<f64>) {
    let tags = peaks[0].rests.len();
    let of_tag =
        |tag: usize| peaks.iter().map(|batch| batch.sizes[test * tags + tag]).collect::<Vec<_>>();
    let high: Vec<f64> = (0..tags).map(|tag| quantile(&mut of_tag(tag), ROUGH_QUANTILE)).collect();
    let usual = median(&high);
    let allowances: Vec<f64> = high.iter().map(|high| (high - usual).max(0.0)).collect();
    let worst = |batch: &Peaks| {
        let sizes = batch.sizes[test * tags..].iter().zip(&allowances);
        sizes.map(|(size, allowance)| size - allowance).fold(f64::MIN, f64::max)
    };
    let worst = peaks.iter().map(worst).collect();
    (allowances, worst)
}

typed! {
    pub struct Limits {
        /// Of the [`sizes`], by test and tag.
        pub sizes: Vec<f64>,
        /// For each tag, in rows.
        pub rests: Vec<f64>,
        /// In steps of the clock.
        age: f64,
        delay: f64,
    }
}

impl Limits {
    pub fn fit(peaks: &[Peaks]) -> Limits {
        let by_test: Vec<_> = (0..TESTS.len()).map(|test| worst_peaks(peaks, test)).collect();
        let scales: Vec<[f64; 2]> =
            by_test.iter().map(|(_, worst)| [mean(worst), sd(worst).max(LEAST_SPREAD)]).collect();
        let of_main_tests = |batch: usize| {
            let main = (0..TESTS.len()).filter(|&test| TESTS[test].is_main);
            main.map(|test| (by_test[test].1[batch] - scales[test][0]) / scales[test][1])
                .fold(f64::MIN, f64::max)
        };
        let main = upper_limit(
            &(0..peaks.len()).map(of_main_tests).collect::<Vec<_>>(),
            MAIN_CHANCE,
            LEAST_MAIN_SPREAD,
        );
        let other = deviations_for(OTHER_CHANCE, peaks.len()).max(main);
        let limits_of = |test: usize| {
            let limit =
                scales[test][0] + if TESTS[test].is_main { main } else { other } * scales[test][1];
            by_test[test].0.iter().map(move |allowance| libm::exp(limit + allowance))
        };
        let each = |part: &dyn Fn(&Peaks) -> f64| peaks.iter().map(part).collect::<Vec<f64>>();
        let (ages, delays) = (each(&|batch| batch.age), each(&|batch| batch.delay));
        let overtime = (OVERTIME_SHARE * range(&ages).1).max(OVERTIME_STEPS);
        let in_time =
            |steps: &[f64]| (range(steps).1 + overtime).max(upper_limit(steps, MAIN_CHANCE, 0.0));
        let rest_of =
            |tag: usize| REST_FACTOR * range(&each(&|batch| batch.rests[tag])).1 + REST_ROWS;
        Limits {
            sizes: (0..TESTS.len()).flat_map(limits_of).collect(),
            rests: (0..peaks[0].rests.len()).map(rest_of).collect(),
            age: in_time(&ages),
            delay: in_time(&delays),
        }
    }

    pub fn fits(&self, tags: usize) -> bool {
        self.sizes.len() == TESTS.len() * tags && self.rests.len() == tags
    }

    pub fn into_record(self) -> Owned {
        let Limits { sizes, rests, age, delay } = self;
        record!("sizes" => sizes, "rests" => rests, "age" => age, "delay" => delay)
    }

    /// The vote on the duration. Growing old counts only once the batch is overdue, or every batch
    /// would end just below an alarm.
    pub fn lateness(&self, age: f64, delay: f64, is_unknown_phase: bool) -> f64 {
        let overdue = if age > self.age { age / self.age } else { 0.0 };
        overdue.max(delay / self.delay).max(if is_unknown_phase { UNKNOWN_PHASE } else { 0.0 })
    }
}

/// The highest of the `steps`, if they all lie far above the rest. Trying the most first keeps them
/// from hiding each other, as in Rosner, "Percentage Points for a Generalized ESD Many-Outlier
/// Procedure".
fn far_above(steps: &[f64], overtime: f64) -> Vec<usize> {
    let (ascending, count) = (order(steps), steps.len());
    let sorted = gather(steps, &ascending);
    let stands_apart = |&rest: &usize| {
        sorted[rest]
            > upper_limit(&sorted[..rest], OTHER_CHANCE, 0.0).max(sorted[rest - 1] + overtime)
    };
    let rest = (count - count / ODD_ONE_IN..count).find(stands_apart);
    ascending[rest.unwrap_or(count)..].to_vec()
}

/// The batches that ended far later or sooner than the others, from the `ages` at their ends.
pub fn untimely(ages: &[f64]) -> Vec<usize> {
    let overtime = (OVERTIME_SHARE * median(ages)).max(OVERTIME_STEPS);
    let shortness: Vec<f64> = ages.iter().map(|age| -age).collect();
    [far_above(ages, overtime), far_above(&shortness, overtime)].concat()
}

/// The few batches whose peaks stand out most, by any test.
pub fn suspects(peaks: &[Peaks]) -> Vec<usize> {
    let mut standing = vec![f64::MIN; peaks.len()];
    for test in 0..TESTS.len() {
        let worst = worst_peaks(peaks, test).1;
        let (centre, spread) = (median(&worst), sd(&worst).max(LEAST_SPREAD));
        standing
            .iter_mut()
            .zip(worst)
            .for_each(|(most, peak)| *most = most.max((peak - centre) / spread));
    }
    order(&standing).split_off(peaks.len() - peaks.len() / ODD_ONE_IN)
}
