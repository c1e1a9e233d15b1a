//! The paths of batches against plain formulas, and the detector on simulated ones.

use rand::RngExt;
use rand_distr::StandardNormal;
use selfx_core::anomaly::batch::{self, Detector, Rows, odd};
use selfx_core::data::typed::Field;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::mean;
use selfx_core::model::feature::{Feature, KINDS};
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;
use selfx_core::serve::batch::paths::{self, Tags};
use selfx_core::serve::timeline::{Batches, Clock, Stamps};

/// One statistic in each slot of a single batch.
fn statistic(id: &str, size: f64, readings: &[f64]) -> Vec<f64> {
    let kind = KINDS.iter().find(|kind| kind.id == id).unwrap();
    let feature = Feature { input: 0, kind, size, default: false };
    let tags = Tags { patience: &[3.0], resolution: &[2e-12], lower: &[-1e3], upper: &[1e3] };
    let slots: Vec<usize> = (0..readings.len()).collect();
    let mut column = vec![0.0; slots.len()];
    paths::fill(&mut [(&mut column, &feature)], (readings, &slots), &slots, &tags);
    column
}

#[test]
fn the_parts_of_a_path_average_to_its_mean_at_any_length() {
    let mut rng = Seed(1).rng();
    let readings: Vec<f64> = (0..37).map(|_| rng.random()).collect();
    let eighths: Vec<Vec<f64>> =
        (8..16).map(|size| statistic("part", f64::from(size), &readings)).collect();
    for last in 0..readings.len() {
        let parts: Vec<f64> = eighths.iter().map(|part| part[last]).collect();
        assert!((mean(&parts) - mean(&readings[..=last])).abs() < 1e-9);
    }
}

#[test]
fn the_slope_of_a_line_is_its_own_also_across_a_gap() {
    let mut line: Vec<f64> = (0..400).map(|slot| 5.0 + 0.5 * f64::from(slot)).collect();
    line[380..390].fill(f64::NAN);
    // Lags with the span 20 have the variance 99.75, and the prior adds 4.
    assert!((statistic("slope", 20.0, &line)[399] - 20.0 * 0.5 * 99.75 / 103.75).abs() < 1e-6);
    assert!(statistic("slope", 20.0, &line)[389].is_nan());
}

#[test]
fn a_batch_is_one_stretch_from_its_origin_until_a_long_pause() {
    let batches = Some(Batches { origin: Some(1.0), longest_pause: 50.0 });
    let clock = Clock { step: Some(1.0), phase: None, bridge: 100, batches };
    let stamps = Stamps { rows: 4, times: Some(&[3.0, 4.0, 20.0, 90.0]), series: None };
    let timeline = clock.apply(&stamps, &stamps.order());
    assert_eq!(timeline.ages_by_row(4), [2.0, 3.0, 19.0, 89.0]);
    assert_eq!(timeline.entries(4, |_| 0), [0, 0, 0, 3]);
}

const LENGTH: usize = 40;

/// Batches of three noisy tags. The second tag of the `faulty` one is off from its middle on.
fn simulated(count: usize, faulty: usize, seed: u64) -> (Matrix<'static>, Vec<f64>, Vec<i32>) {
    let (mut rng, rows) = (Seed(seed).rng(), count * LENGTH);
    let x = Matrix::from_fn(rows, 3, |row, tag| {
        let is_off = tag == 1 && row / LENGTH == faulty && row % LENGTH >= LENGTH / 2;
        let noise: f64 = rng.sample(StandardNormal);
        (tag * (row % LENGTH)) as f64 / 10.0 + noise + 6.0 * f64::from(is_off)
    });
    (x, (0..rows).map(|row| (row % LENGTH) as f64).collect(), vec![1; rows])
}

fn rows_of<'a>((x, ages, phases): &'a (Matrix, Vec<f64>, Vec<i32>)) -> Rows<'a> {
    Rows { x: x.borrowed(), starts: (0..x.rows()).step_by(LENGTH).collect(), ages, phases }
}

#[test]
fn about_one_good_batch_in_a_hundred_is_flagged_and_a_bad_one_always() {
    let control = Control::default();
    let mut flagged = 0;
    for seed in 0..10 {
        let fitted = batch::fit(&rows_of(&simulated(30, 30, seed)), &control).unwrap();
        let detector = Detector::read(&fitted, "core").unwrap();
        let verdicts =
            detector.score(&rows_of(&simulated(101, 0, 100 + seed)), 1.0, false, &control).unwrap();
        let mut batches = verdicts.ints("variable").unwrap().chunks(LENGTH);
        assert_eq!(batches.next().unwrap()[LENGTH - 1], 2);
        flagged += batches.filter(|blamed| blamed.iter().any(|&tag| tag > 0)).count();
    }
    assert!((1..25).contains(&flagged), "{flagged} of 1,000");
}

#[test]
fn only_the_bad_batch_of_a_reference_is_odd() {
    let found = odd::find(&rows_of(&simulated(30, 7, 1)), &Control::default()).unwrap();
    let found: Vec<_> = found.iter().map(|odd| (odd.batch, odd.tag)).collect();
    assert_eq!(found, [(7, Some(1))]);
}
