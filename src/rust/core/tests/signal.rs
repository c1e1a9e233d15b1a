//! The primitives for one signal, against answers that can be worked out by hand.

use selfx_core::math::stats::sorted;
use selfx_core::seed::{Seed, normal};
use selfx_core::signal::moves::{has_jumps, largest_move_if_interpolated, resolution};
use selfx_core::signal::range::{RobustScale, UsualRange};
use selfx_core::signal::runs::{extended_run, gap_lengths, runs};
use selfx_core::signal::stuck::{RunLimit, gap_limit, is_improbable_run};
use selfx_core::signal::tail;

const NA: f64 = f64::NAN;

fn noise(seed: u64, rows: usize) -> Vec<f64> {
    let mut rng = Seed(seed).rng();
    (0..rows).map(|_| normal(&mut rng)).collect()
}

#[test]
fn a_missing_value_ends_a_run() {
    let values = [1.0, 1.0, NA, NA, 1.0, 2.0, 2.0, 2.0, NA];
    assert_eq!(runs(&values), [0..2, 4..5, 5..8]);
    assert_eq!(gap_lengths(&values), [2, 1]);
}

#[test]
fn runs_counted_live_are_those_counted_at_once() {
    let values: Vec<f64> = noise(1, 500).into_iter().map(f64::round).collect();
    let (mut length, mut last) = (0, 0.0);
    for run in runs(&values) {
        for &value in &values[run.clone()] {
            (length, last) = (extended_run(length, last, value), value);
        }
        assert_eq!(length as usize, run.len());
    }
}

#[test]
fn one_long_run_is_stuck_unless_the_rows_are_trusted_or_it_recurs() {
    let mut values = noise(2, 600);
    values[100..140].fill(0.5);
    assert_eq!(RunLimit::learn(&values, false).stuck_rows(&values), Vec::from_iter(100..140));
    assert_eq!(RunLimit::learn(&values, true).rows, 120.0);
    values[300..380].fill(0.5);
    let limit = RunLimit::learn(&values, false);
    assert_eq!((limit.resting, limit.stuck_rows(&values)), (0.5, vec![]));
}

#[test]
fn a_run_may_have_twice_the_repeats_of_the_longest_in_training() {
    let stuck = |longest, rows| RunLimit::from_longest(longest).stuck_rows(&vec![7.0; rows]).len();
    assert_eq!([stuck(1, 5), stuck(1, 6), stuck(10, 21), stuck(10, 22)], [0, 6, 0, 22]);
    // A fair coin repeats ten times with a chance of 1 in 1,024.
    assert!(is_improbable_run(10, 0.5) && !is_improbable_run(9, 0.5));
}

#[test]
fn outages_do_not_set_the_limit_for_gaps() {
    let mut values = noise(3, 300);
    assert_eq!(gap_limit(&values, true), 4.0);
    for gap in [10..60, 100..120, 200..203] {
        values[gap].fill(NA);
    }
    assert_eq!([gap_limit(&values, true), gap_limit(&values, false)], [40.0, 6.0]);
}

#[test]
fn the_resolution_is_the_step_of_the_rounding_even_with_flicker() {
    let rounded: Vec<f64> = noise(4, 400).iter().map(|z| (0.6 * z).round() / 4.0).collect();
    assert_eq!(resolution(&rounded), 0.25);
    let flickering: Vec<f64> =
        rounded.iter().zip(noise(5, 400)).map(|(value, z)| value + 1e-4 * z).collect();
    assert!((resolution(&flickering) - 0.25).abs() < 0.001);
    assert!(resolution(&noise(6, 400)) < 0.001);
}

#[test]
fn straight_lines_and_jumps_are_told_from_noise() {
    let knots = noise(7, 41);
    let line =
        |i: usize| knots[i / 25] + (knots[i / 25 + 1] - knots[i / 25]) * (i % 25) as f64 / 25.0;
    let lines: Vec<f64> = (0..1_000).map(line).collect();
    let steepest = knots.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    assert!((largest_move_if_interpolated(&lines, 0.0).unwrap() - steepest / 25.0).abs() < 1e-12);
    let white = noise(8, 1_000);
    assert_eq!(largest_move_if_interpolated(&white, 0.0), None);
    let set_point: Vec<f64> = (0..1_000).map(|i| (i / 200 % 2) as f64 + 0.01 * white[i]).collect();
    assert!(has_jumps(&set_point, 0.0) && !has_jumps(&white, 0.0) && !has_jumps(&lines, 0.0));
}

#[test]
fn ranges_and_scales_match_the_normal_distribution() {
    let values = noise(9, 50_000);
    let quartiles = UsualRange::between_quantiles(&values, [0.25, 0.75]).unwrap();
    assert!((quartiles.width() - 1.349).abs() < 0.02);
    let wide = UsualRange::around_median(&sorted(values.clone()), 0.0);
    assert!((wide.high - 4.72).abs() < 0.15 && (wide.low + 4.72).abs() < 0.15);
    let scale = RobustScale::of(&values);
    assert!(scale.centre.abs() < 0.02 && (scale.spread - 1.0).abs() < 0.02);
    assert_eq!(UsualRange::between_quantiles(&[0.0, 0.0, 0.0, 0.0, 9.0], [0.0, 1.0]), None);
    let range = UsualRange { low: 2.0, high: 6.0 };
    assert_eq!([-6.0, 3.0, 8.0].map(|value| range.widths_outside(value)), [2.0, -0.25, 0.5]);
}

#[test]
fn a_gap_must_be_wider_than_the_tail_would_leave() {
    let gaps = |values: &[f64]| tail::gaps(values.iter().map(|value| value.abs()), 3.0, 2e-3);
    let mut values = noise(10, 500);
    assert_eq!(gaps(&values), [0.0; 0]);
    values.extend([64.0, 70.0]);
    assert_eq!(gaps(&values), [64.0]);
    // The largest values of a Cauchy sample are often several times the next.
    let has_gap = |&seed: &u64| {
        let ratios = noise(seed, 500).into_iter().zip(noise(seed + 100, 500)).map(|(a, b)| a / b);
        !gaps(&ratios.collect::<Vec<_>>()).is_empty()
    };
    assert!((0..50).filter(has_gap).count() <= 2);
}

fn periods_of(values: impl Iterator<Item = f64>, calendar: &[usize]) -> Vec<usize> {
    let values: Vec<f64> = values.collect();
    selfx_core::signal::periods::find(&values, &(0..values.len()).collect::<Vec<_>>(), calendar)
}

#[test]
fn a_period_is_found_through_noise_drift_and_gaps_and_none_where_there_is_none() {
    use rand::RngExt;
    for seed in 0..10 {
        let mut rng = selfx_core::seed::Seed(seed).rng();
        let noise: Vec<f64> = (0..3_000).map(|_| rng.random::<f64>() - 0.5).collect();
        let walk: Vec<f64> = (1..=noise.len()).map(|end| noise[..end].iter().sum()).collect();
        let wave =
            |t: usize, period: usize| (std::f64::consts::TAU * t as f64 / period as f64).sin();
        for period in [5, 24, 37, 96] {
            let gap = |t: usize| if noise[t] > 0.4 { f64::NAN } else { 0.0 };
            let signal = |t: usize| wave(t, period) + noise[t] + 0.1 * walk[t] + gap(t);
            assert_eq!(periods_of((0..3_000).map(signal), &[]), [period], "seed {seed}");
        }
        let working_days = |t: usize| wave(t, 24) * f64::from(t % 168 < 120) + noise[t];
        assert_eq!(periods_of((0..3_000).map(working_days), &[]), [24, 168], "seed {seed}");
        assert!(periods_of(noise.iter().copied(), &[24, 168]).is_empty(), "seed {seed}");
        assert!(periods_of(walk.iter().copied(), &[24, 168]).is_empty(), "seed {seed}");
    }
}
