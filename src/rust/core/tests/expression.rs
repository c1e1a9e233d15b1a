//! Expression trees and deep networks against their mathematics.

use rand::RngExt;
use selfx_core::engines::expression::bounds::is_bounded;
use selfx_core::engines::expression::evaluate::Inputs;
use selfx_core::engines::expression::fit::{Data, fit, start};
use selfx_core::engines::expression::function::Function;
use selfx_core::engines::expression::grammar::Grammar;
use selfx_core::engines::expression::mutate::with_units;
use selfx_core::engines::expression::{Factor, Number, Sum, Term};
use selfx_core::engines::network::deep::Network;
use selfx_core::engines::network::kernel::Tiled;
use selfx_core::math::matrix::Matrix;
use selfx_core::seed::Seed;

fn positive(rows: usize, cols: usize) -> Matrix<'static> {
    let mut rng = Seed(1).rng();
    Matrix::from_fn(rows, cols, |_, _| rng.random_range(0.5..1.5))
}

#[test]
fn the_sampler_has_the_grammars_mean_number_of_leaves() {
    for (number, expected) in [5.00, 6.25, 3.98].into_iter().enumerate() {
        let (grammar, mut rng, mut leaves) = (Grammar::published(number, 2), Seed(2).rng(), 0);
        for _ in 0..100_000 {
            grammar.sum(&mut 100_000, &mut leaves, &mut rng).unwrap();
        }
        assert!((leaves as f64 / 1e5 / expected - 1.0).abs() < 0.03, "{leaves}");
    }
}

#[test]
fn derivatives_of_random_expressions_match_differences() {
    let (inputs, mut rng, mut checked) = (Inputs::new(positive(1, 2)), Seed(3).rng(), 0);
    for k in 0..3_000 {
        let Some(mut sum) = Grammar::published(k % 3, 2).sum(&mut 6, &mut 0, &mut rng) else {
            continue;
        };
        with_units(&mut sum.0);
        sum.0[0].factors.iter_mut().for_each(|factor| factor.power.fitted = true);
        sum.each_constant(&mut |value| *value = rng.random_range(0.3..0.9));
        let mut derivatives = Vec::new();
        let value = sum.evaluate(&inputs, &mut Some(&mut derivatives))[0];
        for (j, derivative) in derivatives.iter().enumerate() {
            let moved = |step: f64| {
                let (mut other, mut places) = (sum.clone(), 0..);
                other.each_constant(&mut |value| {
                    *value += step * f64::from(places.next() == Some(j))
                });
                other.values(&inputs)[0]
            };
            let expected = (moved(1e-6) - moved(-1e-6)) / 2e-6;
            if expected.abs() < 100.0 && value.abs() < 100.0 {
                assert!((derivative[0] - expected).abs() < 1e-4, "{sum:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 3_000);
}

#[test]
fn the_fitter_finds_an_activation_energy_in_raw_units() {
    let x = positive(40, 1).map(|value| 250.0 + 80.0 * value);
    let y: Vec<f64> = x.col(0).iter().map(|t| 2e7 * libm::exp(-6000.0 / t)).collect();
    let data = Data::new(&x, &y, &[1.0; 40], &(0..40).collect::<Vec<_>>());
    let exponent = vec![Term::open(vec![Factor::input(0, -1.0)])];
    let mut sum = Sum(vec![Term::open(vec![Factor::call(Function::Exp, exponent, 1.0)])]);
    start(&mut sum, &data.inputs, &mut Seed(4).rng());
    fit(&mut sum, &data, 100, f64::INFINITY).unwrap();
    assert!((sum.0[0].coefficient.value / 2e7 - 1.0).abs() < 1e-6);
}

#[test]
fn a_pole_counts_only_inside_the_range() {
    let term = |value, factors| Term { coefficient: Number::fixed(value), factors };
    let over = |terms| Sum(vec![Term::plain(vec![Factor::call(Function::Group, terms, -1.0)])]);
    let x = |power| vec![Factor::input(0, power)];
    let simple = over(vec![term(1.0, x(1.0)), term(-2.0, vec![])]);
    assert!(is_bounded(&simple, &[(2.1, 9.0)]) && !is_bounded(&simple, &[(1.0, 9.0)]));
    // x² - 2x + 2 is at least 1, which plain intervals do not show.
    let quadratic = |c| over(vec![term(1.0, x(2.0)), term(-2.0, x(1.0)), term(c, vec![])]);
    assert!(
        is_bounded(&quadratic(2.0), &[(-3.0, 3.0)]) && !is_bounded(&quadratic(0.9), &[(-3.0, 3.0)])
    );
}

#[test]
fn a_deep_networks_gradient_matches_differences() {
    let data = Tiled::new(&positive(70, 2), positive(70, 1).col(0));
    let network = Network::new(&[[1, 0, 2, 4, 0], [0; 5], [5, 3, 0, 0, 2]], 2, &mut Seed(5).rng());
    let (mut loss, mut gradient) = (network.loss(&data), network.weights.clone());
    loss(&network.weights, &mut gradient);
    for (k, derivative) in gradient.iter().enumerate() {
        let mut moved = |step: f64| {
            let mut weights = network.weights.clone();
            weights[k] += step;
            loss(&weights, &mut weights.clone())
        };
        assert!(
            ((moved(0.01) - moved(-0.01)) / 0.02 - derivative).abs()
                < 0.01 * (1.0 + derivative.abs()),
            "{k}"
        );
    }
}
