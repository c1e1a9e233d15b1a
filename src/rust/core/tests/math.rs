//! The numerical tools against their mathematics.

use ndarray::{Array1, Array2};
use rand::RngExt;
use selfx_core::engines::gaussian_process::{Kernel, Sample, evidence};
use selfx_core::engines::linear::model::LinearModel;
use selfx_core::engines::network::Shape;
use selfx_core::engines::network::kernel::Passes;
use selfx_core::math::cholesky::Cholesky;
use selfx_core::math::lbfgs::{Stop, minimise};
use selfx_core::math::matrix::Matrix;
use selfx_core::math::simd::{argmax, dot, exp, logistic};
use selfx_core::math::stats::{quantile, ranks};
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;

fn random(rows: usize, cols: usize) -> Matrix<'static> {
    let mut rng = Seed(rows as u64).part(cols).rng();
    Matrix::from_fn(rows, cols, |_, _| rng.random_range(-1.0..1.0))
}

#[test]
fn exp_and_logistic_match_libm() {
    for step in -29_000..29_000 {
        let x = f64::from(step) * 0.0103;
        assert!((exp(x) / libm::exp(x) - 1.0).abs() < 2e-15, "{x}");
        for ours in [logistic::<false>(x as f32), logistic::<true>(x as f32)] {
            assert!((f64::from(ours) - 1.0 / (1.0 + libm::exp(-x))).abs() < 5e-7, "{x}");
        }
    }
}

#[test]
fn dot_and_argmax_match_plain_loops_at_every_length() {
    for n in 1..70 {
        let x = random(n, 2);
        let plain: f64 = (0..n).map(|i| x.at(i, 0) * x.at(i, 1)).sum();
        assert!((dot(x.col(0), x.col(1)) - plain).abs() < 1e-13);
        let (at, best) = argmax(x.col(0));
        assert!(x.at(at, 0) == best && x.col(0).iter().all(|&v| v <= best));
    }
}

#[test]
fn quantiles_interpolate_and_ranks_average_ties() {
    assert_eq!(quantile(&mut [4.0, 1.0, 2.0, 10.0], 0.75), 5.5);
    assert_eq!(ranks(&[0.0, -3.0, -0.0, 7.0]), [2.5, 1.0, 2.5, 4.0]);
}

#[test]
fn cholesky_solves_and_inverts_across_block_edges() {
    for n in [1, 5, 48, 49, 130] {
        let root = random(n, n + 3);
        let a = root.view().dot(&root.view().t());
        let factor = Cholesky::new(a.clone()).unwrap();
        let back = a.dot(&Array1::from(factor.solve(root.col(0))));
        assert!(back.iter().zip(root.col(0)).all(|(a, b)| (a - b).abs() < 1e-8));
        let inverse = factor.inverse_factor();
        let gap = inverse.dot(&a).dot(&inverse.t()) - Array2::<f64>::eye(n);
        assert!(gap.iter().all(|v| v.abs() < 1e-8));
    }
    assert!(Cholesky::new(Array2::ones((3, 3))).is_err());
}

#[test]
fn ridge_has_zero_gradient_on_tall_and_wide_tables() {
    for (rows, cols) in [(30, 4), (6, 20)] {
        let (x, y) = (random(rows, cols), random(rows, 1));
        let model = LinearModel::ridge(&x, y.data(), 0.3).unwrap();
        let residuals = model.residuals(&x, y.data());
        for (column, slope) in x.columns().zip(&model.slopes) {
            assert!((dot(column, &residuals) - 0.3 * slope).abs() < 1e-10);
        }
    }
}

#[test]
fn lbfgs_finds_rosenbrocks_minimum() {
    let mut x = vec![-1.2, 1.0];
    let stop = Stop { iterations: 200, window: 10, relative: 0.0, absolute: 1e-20 };
    let reached = minimise(&mut x, stop, |x, gradient| {
        let (valley, offset) = (x[1] - x[0] * x[0], 1.0 - x[0]);
        gradient.copy_from_slice(&[-400.0 * x[0] * valley - 2.0 * offset, 200.0 * valley]);
        Ok(100.0 * valley * valley + offset * offset)
    });
    assert!(reached.unwrap().converged);
    assert!((x[0] - 1.0).abs() < 1e-6 && (x[1] - 1.0).abs() < 1e-6);
}

#[test]
fn the_network_gradient_matches_finite_differences() {
    let (x, y, shape) = (random(4200, 3), random(4200, 1), Shape { inputs: 3, hidden: 4 });
    let loss = |w: &[f64]| -> f64 {
        let (units, output) = w.split_at(shape.output());
        let error = |i: usize| {
            let hidden = |unit: &[f64]| 1.0 / (1.0 + (-dot(&x.row(i), unit) - unit[3]).exp());
            dot(&units.chunks(4).map(hidden).collect::<Vec<_>>(), output) + output[4] - y.at(i, 0)
        };
        (0..x.rows()).map(|i| error(i).powi(2) / 2.0).sum()
    };
    let weights = shape.uniform_start(1.0, &mut Seed(1).rng());
    let mut gradient = vec![0.0; weights.len()];
    let value =
        Passes::new(&x, y.data(), None, shape).loss(&weights, &mut gradient, &Control::default());
    assert!((value.unwrap() / loss(&weights) - 1.0).abs() < 1e-5);
    for (k, derivative) in gradient.iter().enumerate() {
        let mut moved = weights.clone();
        moved[k] += 1e-7;
        assert!(((loss(&moved) - loss(&weights)) / 1e-7 - derivative).abs() < 0.01, "{k}");
    }
}

#[test]
fn the_gaussian_process_gradient_matches_differences() {
    let (points, y) = (random(70, 3), random(70, 2));
    for shape in [Kernel::Exponential, Kernel::Matern, Kernel::SquaredExponential] {
        let at = |logs: &[f64], gradient: &mut [f64]| {
            evidence(
                &Sample {
                    points: points.clone(),
                    y: y.clone(),
                    noise: (0..70).map(|i| 0.5 + f64::from(i % 3)).collect(),
                },
                shape,
                logs,
                gradient,
                &Control::default(),
            )
            .unwrap()
        };
        let (logs, mut gradient) = ([0.2, -0.4, 0.9, 0.3, -1.5], [0.0; 5]);
        at(&logs, &mut gradient);
        for (k, derivative) in gradient.into_iter().enumerate() {
            let moved = |step: f64| {
                at(
                    &std::array::from_fn::<_, 5, _>(|j| logs[j] + step * f64::from(j == k)),
                    &mut [0.0; 5],
                )
            };
            assert!(((moved(1e-5) - moved(-1e-5)) / 2e-5 - derivative).abs() < 1e-4, "{k}");
        }
    }
}

#[test]
fn the_quick_sine_is_the_sine() {
    for turns in (-700..700).map(|step| f64::from(step) / 97.0) {
        let expected = libm::sin(std::f64::consts::TAU * turns);
        assert!((selfx_core::math::simd::sine_of_turns(turns) - expected).abs() < 1e-13);
    }
}
