//! What every loss must do, and what is known of Huber's.

use selfx_core::data::dataset::{Prediction, Target, TargetKind};
use selfx_core::loss::huber::Huber;
use selfx_core::loss::{ALL, Loss};
use selfx_core::math::simd::dot;
use selfx_core::math::stats::correlation;
use selfx_core::search::treatments::variance_ratio;
use selfx_core::seed::{Seed, normal};

fn normals(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = Seed(seed).rng();
    (0..count).map(|_| normal(&mut rng)).collect()
}

/// Skewed numbers with heavy tails, or three classes.
fn target_for(loss: &dyn Loss) -> Target<'static> {
    let skewed = normals(60, 1).into_iter().map(|z| libm::exp(1.5 * z));
    let weights = Some((0..60).map(|i| 0.5 + f64::from(i % 3) / 2.0).collect());
    if loss.suits(TargetKind::Number) {
        return Target { values: skewed.collect(), kind: TargetKind::Number, weights };
    }
    let values = skewed.map(|value| value.floor().min(2.0)).collect();
    Target { values, kind: TargetKind::Classes(3), weights }
}

fn mean_loss(loss: &dyn Loss, target: &Target, scores: Vec<f64>) -> f64 {
    let scores = Prediction::new(scores, target.rows(), target.kind.width());
    target.mean_of(&loss.rows(target, &target.kind.link(scores)))
}

#[test]
fn the_residuals_point_down_the_gradient() {
    for &loss in ALL {
        let target = target_for(loss);
        let (rows, width) = (target.rows(), target.kind.width());
        let scores = normals(rows * width, 2);
        let downhill = |cell: usize| {
            let at = |change: f64| {
                let mut moved = scores.clone();
                moved[cell] += change;
                mean_loss(loss, &target, moved)
            };
            (at(-1e-5) - at(1e-5)) / target.weight(cell % rows)
        };
        let differences: Vec<f64> = (0..scores.len()).map(downhill).collect();
        let predicted = target.kind.link(Prediction::new(scores.clone(), rows, width));
        let residuals = loss.residuals(&target, &predicted);
        assert!(correlation(&differences, residuals.data()) > 1.0 - 1e-9, "{}", loss.id());
    }
}

#[test]
fn no_constant_beats_the_start() {
    for &loss in ALL {
        let target = target_for(loss);
        let start = loss.start_scores(&target);
        let with_change = |change: f64| {
            let score = |_, k: usize| start[k] + if k == 0 { change } else { 0.0 };
            let scores = Prediction::from_fn(target.rows(), start.len(), score);
            mean_loss(loss, &target, scores.into_data())
        };
        assert!(with_change(0.0) < with_change(0.01).min(with_change(-0.01)), "{}", loss.id());
    }
}

#[test]
fn hubers_loss_is_95_percent_efficient_for_normal_noise() {
    let target = Target::numbers(normals(200_000, 3));
    let zeros = Prediction::from_fn(target.rows(), 1, |_, _| 0.0);
    assert!((1.0 / variance_ratio(&Huber, &target, &[zeros]) - 0.95).abs() < 0.005);
}

#[test]
fn the_size_of_a_gross_error_does_not_move_hubers_start() {
    let start =
        |gross: f64| Huber.start(&Target::numbers([normals(50, 4), vec![gross; 3]].concat()));
    assert!((start(20.0)[0] - start(1e12)[0]).abs() < 1e-3);
}

#[test]
fn hubers_loss_copes_with_residuals_that_are_mostly_zero() {
    for values in [vec![0.0; 9], [vec![0.0; 8], vec![5.0]].concat()] {
        let (target, zeros) = (Target::numbers(values), Prediction::from_fn(9, 1, |_, _| 0.0));
        let residuals = Huber.residuals(&target, &zeros);
        assert_eq!(dot(residuals.data(), residuals.data()), 0.0);
        assert!(Huber.error(&target, &zeros).is_finite());
    }
}
