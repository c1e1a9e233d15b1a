//! Intervals and what widens them, against the mathematics of ranks and of autoregressions.

use selfx_core::data::typed::FromRecord;
use selfx_core::seed::{Seed, normal};
use selfx_core::trust::bounds;
use selfx_core::trust::carry::{self, Carry};
use selfx_core::trust::interval::{Scores, memory_of, widening};

const INF: f64 = f64::INFINITY;

/// A stationary AR(1) series of variance 1. Its values are independent if `correlation` is 0.
fn autoregression(seed: u64, rows: usize, correlation: f64) -> Vec<f64> {
    let mut rng = Seed(seed).rng();
    let mut value = normal(&mut rng);
    let next = |_| {
        value = correlation * value + (1.0 - correlation * correlation).sqrt() * normal(&mut rng);
        value
    };
    (0..rows).map(next).collect()
}

fn one_to(n: usize) -> Vec<f64> {
    (1..=n).map(|k| k as f64).collect()
}

#[test]
fn an_end_is_the_score_of_rank_n_plus_one_times_the_level_rounded_up() {
    for (n, level, rank) in [(9, 0.9, 9.0), (19, 0.9, 18.0), (20, 0.9, 19.0), (99, 0.95, 95.0)] {
        let mut values = one_to(n);
        values.reverse();
        values.iter_mut().step_by(2).for_each(|value| *value = -*value);
        assert_eq!(Scores { values: &values, symmetric: true }.ends(level), [-rank, rank], "{n}");
    }
}

#[test]
fn too_few_scores_for_the_level_give_an_infinite_interval() {
    assert_eq!(Scores { values: &one_to(8), symmetric: true }.ends(0.9), [-INF, INF]);
}

#[test]
fn skewed_scores_give_each_side_its_own_rank() {
    // The 199 scores run from -49 to 149, so the 10th is -40 and the 190th is 140.
    let values: Vec<f64> = one_to(199).iter().map(|rank| rank - 50.0).collect();
    assert_eq!(Scores { values: &values, symmetric: false }.ends(0.9), [-40.0, 140.0]);
}

#[test]
fn an_interval_holds_the_prediction_even_if_all_errors_lie_on_one_side() {
    assert_eq!(Scores { values: &one_to(199), symmetric: false }.ends(0.9), [0.0, 190.0]);
}

/// Exchangeable scores are each as likely to be the new one, so this share is the exact coverage.
#[test]
fn each_score_left_out_in_turn_is_covered_at_the_level() {
    let values: Vec<f64> = autoregression(1, 200, 0.0).iter().map(|z| z.exp() - 1.0).collect();
    for symmetric in [true, false] {
        for (level, expected) in [(0.5, 100), (0.8, 160), (0.9, 180)] {
            let is_covered = |&new: &usize| {
                let others = [&values[..new], &values[new + 1..]].concat();
                let [lower, upper] = Scores { values: &others, symmetric }.ends(level);
                (lower..=upper).contains(&values[new])
            };
            assert_eq!((0..values.len()).filter(is_covered).count(), expected, "{symmetric}");
        }
    }
}

#[test]
fn the_chance_below_a_score_is_its_rank_over_n_plus_one() {
    let scores = Scores { values: &[3.0, -1.0, 7.0], symmetric: false };
    assert_eq!(scores.below(&[-1.0, 3.0, 5.0, 7.0]), [0.25, 0.5, 0.625, 0.75]);
}

#[test]
fn quantiles_invert_chances_also_beyond_the_scores() {
    let (values, chances) = (autoregression(2, 50, 0.0), [0.001, 0.1, 0.5, 0.77, 0.999]);
    for symmetric in [true, false] {
        let scores = Scores { values: &values, symmetric };
        for (back, chance) in scores.below(&scores.quantiles(&chances)).iter().zip(chances) {
            assert!((back - chance).abs() < 1e-12, "{back} for {chance}");
        }
    }
}

#[test]
fn the_autocorrelation_time_is_that_of_an_autoregression() {
    for correlation in [0.0, 0.5, 0.8] {
        let expected = (1.0 + correlation) / (1.0 - correlation);
        let time = memory_of(&autoregression(3, 50_000, correlation));
        assert!((time / expected - 1.0).abs() < 0.15, "{time} for {expected}");
    }
}

#[test]
fn only_autocorrelated_scores_are_widened() {
    let widenings = |correlation: f64| -> Vec<f64> {
        (0..20).map(|seed| widening(&autoregression(seed, 500, correlation))).collect()
    };
    // A sample's autocorrelations are never exactly 0, so the factor is only close to 1.
    let (independent, dependent) = (widenings(0.0), widenings(0.95));
    assert!(independent.iter().all(|factor| (1.0..1.02).contains(factor)), "{independent:?}");
    assert!(dependent.iter().all(|&factor| factor > 1.0 && factor <= 2.0), "{dependent:?}");
    assert!(dependent.iter().sum::<f64>() / 20.0 > 1.03, "{dependent:?}");
}

#[test]
fn scores_without_spread_are_not_widened() {
    assert_eq!(widening(&[0.0; 100]), 1.0);
    assert_eq!(widening(&[2.0; 100]), 1.0);
}

#[test]
fn the_share_of_the_last_error_to_add_is_its_autocorrelation() {
    let record = carry::fit(&autoregression(4, 20_000, 0.9), &one_to(20_000));
    let carry = Carry::from_record(&record).unwrap();
    for age in [1.0, 2.0, 4.0, 8.0] {
        let (share, left) = carry.at_age(age);
        assert!((share - 0.9_f64.powf(age)).abs() < 0.04, "{share} at {age}");
        assert!((share * share + left * left - 1.0).abs() < 1e-12);
    }
    assert!(carry.at_age(1e6).0.abs() < 1e-12);
}

#[test]
fn a_target_is_bounded_only_where_its_values_show_it() {
    let shaped = |shape: fn(f64) -> f64| {
        bounds::natural(&autoregression(5, 500, 0.0).into_iter().map(shape).collect::<Vec<_>>())
    };
    assert_eq!(shaped(|z| z), [-INF, INF]);
    assert_eq!(shaped(|z| 100.0 + z), [-INF, INF]);
    assert_eq!(shaped(f64::exp), [0.0, INF]);
    assert_eq!(shaped(|z| z.max(0.0)), [0.0, INF]);
    assert_eq!(shaped(|z| f64::from(z > 0.0)), [0.0, 1.0]);
}
