//! Clocks, alignment, fusion and peaks, against the values that the data were made from.

use selfx_core::data::record::Owned;
use selfx_core::data::typed::FromRecord;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::rmse;
use selfx_core::record;
use selfx_core::runtime::Control;
use selfx_core::seed::{Seed, normal};
use selfx_core::signal::moves::differences;
use selfx_core::signal::strays::{period_without_strays, rows_out_of_place};
use selfx_core::signal::totalizer::Totalizer;
use selfx_core::signals::align::readings::Source;
use selfx_core::signals::align::{Grid, Tag, align};
use selfx_core::signals::fuse::{Fusion, SavedFusion};
use selfx_core::signals::peaks::{self, shape::Shape};
use selfx_core::signals::step;
use std::f64::consts::{LN_2, TAU};

fn noise(seed: u64, rows: usize) -> Vec<f64> {
    let mut rng = Seed(seed).rng();
    (0..rows).map(|_| normal(&mut rng)).collect()
}

fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs();
    let are_near = actual.len() == expected.len() && actual.iter().zip(expected).all(is_near);
    assert!(are_near, "{actual:?} is not {expected:?}");
}

#[test]
fn a_clock_with_jitter_and_gaps_has_its_round_step_and_its_phase() {
    let jitter = noise(1, 500);
    let ticks = (0..500).filter(|k| k % 40 > 3);
    let times: Vec<f64> = ticks.map(|k| 60.0 * k as f64 + 12.0 + 2.0 * jitter[k]).collect();
    assert_eq!(step::usual(&differences(&times), true), 60.0);
    assert!((step::phase(&times, 60.0).unwrap() - 12.0).abs() < 0.5);
    assert_eq!(step::phase(&times, 47.0), None);
    assert_eq!(step::usual(&[7.3; 50], true), 7.3);
}

/// One tag's readings on a grid of step 1, and its number of conflicts.
fn on_grid(times: Vec<f64>, values: Vec<f64>) -> (Vec<f64>, f64) {
    let source =
        record!("times" => times, "values" => values, "tags" => vec![1], "sparse" => false);
    let last = source.reals("times").unwrap().iter().copied().fold(0.0, f64::max);
    let row_times: Vec<f64> = (-1..=last as i32).map(f64::from).collect();
    let tag = record!("summary" => "last", "is_label" => false, "codes" => Vec::<f64>::new());
    let (sources, tags) =
        ([Source::from_record(&source).unwrap()], [Tag::from_record(&tag).unwrap()]);
    let grid = Grid { times: &row_times, step: 1.0, slack: 1e-5 };
    let column = &align(&sources, &tags, &grid, true, &Control::default()).unwrap()[0];
    (column.reals("values").unwrap().to_vec(), column.real("conflicts").unwrap())
}

#[test]
fn a_row_has_the_latest_reading_whatever_the_order() {
    let (times, values) = (vec![4.0, 0.0, 1.5, 4.0, 5.0], vec![30.0, 1.0, 2.0, 10.0, 5.0]);
    assert_eq!(on_grid(times, values), (vec![1.0, 1.0, 2.0, 2.0, 20.0, 5.0], 1.0));
}

#[test]
fn a_regular_tags_reading_expires_in_an_outage() {
    let times: Vec<f64> = (0..40).chain(60..70).map(f64::from).collect();
    let (column, _) = on_grid(times.clone(), times);
    assert_eq!(column[39..43], [39.0; 4]);
    assert!(column[43..60].iter().all(|value| value.is_nan()) && column[60] == 60.0);
}

fn recorded_total(totals: &[f64]) -> f64 {
    let mut meter = Totalizer::default();
    totals.iter().map(|&total| meter.advance(total).recorded()).skip(1).sum()
}

#[test]
fn a_totalizers_increases_add_up_across_rollovers_resets_and_dropouts() {
    for capacity in [1_000.0, 65_536.0] {
        let totals: Vec<f64> = (0..30_000).map(|k| f64::from(7 * k) % capacity).collect();
        assert_eq!(recorded_total(&totals), 7.0 * 29_999.0);
    }
    assert_eq!(recorded_total(&[8_400.0, 8_800.0, 9_200.0, 0.0, 400.0]), 1_200.0);
    assert_eq!(recorded_total(&[300.0, 310.0, 320.0, 4.0, 14.0]), 34.0);
    assert_eq!(recorded_total(&[300.0, 310.0, 0.0, 0.0, 340.0, 350.0]), 50.0);
    assert_eq!(recorded_total(&[300.0, 310.0, 309.0, 320.0]), 20.0);
    assert!(recorded_total(&[300.0, 310.0, 200.0, 210.0]).is_nan());
}

#[test]
fn a_stray_time_is_found_but_a_second_campaign_is_none() {
    let mut times: Vec<f64> = (0..500).map(f64::from).collect();
    times[200] = 1e6;
    assert_eq!(
        (period_without_strays(&times), rows_out_of_place(&times)),
        ([0.0, 499.0], vec![200])
    );
    let campaigns: Vec<f64> = (0..500).chain(1_000_000..1_000_030).map(f64::from).collect();
    assert_eq!(period_without_strays(&campaigns), [0.0, 1_000_029.0]);
    assert!(
        rows_out_of_place(&campaigns).is_empty() && rows_out_of_place(&noise(1, 5_000)).is_empty()
    );
}

const SENSOR_SDS: [f64; 3] = [0.1, 0.12, 0.15];

/// A level, and three gauges of it with offsets of -1, 0 and 2.
fn gauges(rows: usize) -> (Vec<f64>, Matrix<'static>) {
    let level: Vec<f64> = (0..rows).map(|i| 5.0 * (i as f64 / 30.0).sin()).collect();
    let errors = [2, 3, 4].map(|seed| noise(seed, rows));
    let reading =
        |i: usize, j: usize| level[i] + [-1.0, 0.0, 2.0][j] + SENSOR_SDS[j] * errors[j][i];
    let x = Matrix::from_fn(rows, 3, reading);
    (level, x)
}

#[test]
fn fusion_learns_the_offsets_and_nearly_reaches_the_least_variance() {
    let ((level, x), mut fusion) = (gauges(2_000), Fusion::new(3));
    let (values, _) = fusion.advance(&x, &Control::default()).unwrap();
    let best = SENSOR_SDS.iter().map(|sd| sd.powi(-2)).sum::<f64>().powf(-0.5);
    assert!(rmse(&level[100..], &values[100..]) < 1.15 * best);
    assert_near(&[fusion.offset(0), fusion.offset(2)], &[-1.0, 2.0], 0.03);
    assert_near(&[0, 1, 2].map(|j| fusion.variance(j).sqrt()), &SENSOR_SDS, 0.3);
}

#[test]
fn a_stuck_sensor_gets_no_share_and_saving_changes_no_bit() {
    let (mut x, control) = (gauges(400).1, Control::default());
    x.col_mut(0)[200..300].fill(1.0);
    let (whole, shares) = Fusion::new(3).advance(&x, &control).unwrap();
    assert_eq!(shares.col(0)[203..300], [0.0; 97]);
    let (mut saved, mut values) = (Fusion::new(3).to_record(), Vec::new());
    for i in 0..x.rows() {
        let mut fusion = Fusion::load(&SavedFusion::from_record(&saved).unwrap(), 3).unwrap();
        values.extend(fusion.advance(&x.stretch(i..i + 1), &control).unwrap().0);
        saved = fusion.to_record();
    }
    assert_eq!(values, whole);
}

#[test]
fn absurd_readings_leave_a_fusion_that_can_be_loaded() {
    let (x, mut fusion) = (Matrix::new(vec![1e99, 3e90, -7e95, 1.0], 2, 2), Fusion::new(2));
    let (values, _) = fusion.advance(&x, &Control::default()).unwrap();
    assert!(values.iter().all(|value| value.is_finite()));
    assert!(Fusion::load(&SavedFusion::from_record(&fusion.to_record()).unwrap(), 2).is_ok());
}

/// The peaks that are found among Gaussians on a noisy slope. Each is a centre, an sd and an area.
fn peaks_among(gaussians: &[[f64; 3]], seed: u64, separate: bool) -> Owned {
    let point = |(i, error): (usize, f64)| {
        let x = i as f64 + 1.0;
        let density = |&[centre, sd, area]: &[f64; 3]| {
            area / (sd * TAU.sqrt()) * (-0.5 * ((x - centre) / sd).powi(2)).exp()
        };
        20.0 - x / 50.0 + gaussians.iter().map(density).sum::<f64>() + 0.05 * error
    };
    let y: Vec<f64> = noise(seed, 400).into_iter().enumerate().map(point).collect();
    let wanted = peaks::Wanted { shape: Some(Shape::Gaussian), separate, count: None };
    peaks::find(None, &y, &wanted, &Control::default()).unwrap().record("peaks").unwrap().clone()
}

#[test]
fn gaussian_peaks_have_their_true_measures_and_noise_has_none() {
    let peaks = peaks_among(&[[100.0, 4.0, 50.0], [280.0, 9.0, 200.0]], 5, false);
    assert_near(peaks.reals("position").unwrap(), &[100.0, 280.0], 0.002);
    assert_near(peaks.reals("area").unwrap(), &[50.0, 200.0], 0.03);
    assert_near(
        peaks.reals("width").unwrap(),
        &[4.0, 9.0].map(|sd| sd * (8.0 * LN_2).sqrt()),
        0.03,
    );
    let in_noise = |seed: u64| peaks_among(&[], seed, false).reals("position").unwrap().len();
    assert!((0..20).map(in_noise).sum::<usize>() <= 1);
}

#[test]
fn a_shoulder_is_separated_to_within_its_standard_errors() {
    let peaks = peaks_among(&[[190.0, 9.0, 200.0], [208.0, 9.0, 110.0]], 6, true);
    let (areas, errors) = (peaks.reals("area").unwrap(), peaks.reals("area_se").unwrap());
    assert_near(areas, &[200.0, 110.0], 0.05);
    assert!(
        (areas[0] - 200.0).abs() < 3.0 * errors[0] && (areas[1] - 110.0).abs() < 3.0 * errors[1]
    );
}
