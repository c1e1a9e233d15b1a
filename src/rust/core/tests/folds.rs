//! Rows that belong together are found, and tables that only look as if they had some are passed.

use selfx_core::folds::batches::{self, Evidence, Groups, Labels};
use selfx_core::folds::dependence::first_dependent;
use selfx_core::folds::partition::Partition;
use selfx_core::folds::sorting::{self, Column};
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::seed::{Seed, normal};

const ROWS: usize = 300;
const BATCHES: usize = 50;
const SEEDS: std::ops::Range<u64> = 0..5;

fn noise(seed: u64, part: usize) -> Vec<f64> {
    let mut rng = Seed(seed).part(part).rng();
    (0..ROWS).map(|_| normal(&mut rng)).collect()
}

fn each(value: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..ROWS).map(value).collect()
}

fn table(columns: &[Vec<f64>]) -> Matrix<'static> {
    Matrix::from_columns(ROWS, columns)
}

/// Three independent inputs, and a target that is their sum plus `error`.
fn linear(seed: u64, error: &[f64]) -> (Vec<Vec<f64>>, Vec<f64>) {
    let inputs: Vec<Vec<f64>> = (0..3).map(|j| noise(seed, j)).collect();
    let y = each(|i| inputs.iter().map(|x| x[i]).sum::<f64>() + error[i]);
    (inputs, y)
}

/// One draw for each batch. The rows of a batch are spread over the table.
fn by_batch(seed: u64, part: usize) -> Vec<f64> {
    let draws = noise(seed, part);
    each(|i| draws[i % BATCHES])
}

fn true_batches() -> Partition {
    Partition::by_key((0..ROWS).map(|i| i % BATCHES))
}

fn find(inputs: &[Vec<f64>], y: &[f64], labels: &[Labels]) -> Groups {
    batches::find(&table(inputs), y, labels, &Control::default()).unwrap()
}

/// The position of the first of the `orders` whose rows depend on each other, and how strongly.
fn dependence(inputs: &[Vec<f64>], y: &[f64], orders: &[&[usize]]) -> Option<(usize, f64)> {
    first_dependent((&table(inputs), y), &[], orders, &Control::default()).unwrap()
}

fn in_order() -> Vec<usize> {
    (0..ROWS).collect()
}

fn autoregressive(seed: u64, phi: f64) -> Vec<f64> {
    let mut series = noise(seed, 9);
    (1..ROWS).for_each(|i| series[i] += phi * series[i - 1]);
    series
}

#[test]
fn a_partition_numbers_its_groups_by_their_first_rows() {
    let groups = Partition::by_column(&[7.0, f64::NAN, 7.0, 0.0, -f64::NAN, -0.0, 7.0]);
    assert_eq!(groups.of_row, [0, 1, 0, 2, 1, 2, 0]);
    assert_eq!((groups.first_rows(), groups.largest()), (vec![0, 1, 3], 3));
    // Of the 21 pairs of rows, 3 + 1 + 1 share a group.
    assert!((groups.collisions() - 5.0 / 21.0).abs() < 1e-15);

    let columns = [[1.0, 1.0, 2.0, 2.0], [5.0, 6.0, 5.0, 5.0]];
    assert_eq!(Partition::by_columns(4, columns.iter().map(|x| &x[..])).of_row, [0, 1, 2, 2]);
}

#[test]
fn the_shared_variance_is_the_intraclass_correlation() {
    // The mean squares are 300 between the groups and 1 within them.
    let groups = Partition::by_key([0, 0, 0, 1, 1, 1, 2, 2, 2].into_iter());
    let values = [-1.0, 0.0, 1.0, 9.0, 10.0, 11.0, 19.0, 20.0, 21.0];
    assert!((groups.shared_variance(&values) - 299.0 / 302.0).abs() < 1e-12);
    for seed in SEEDS {
        assert_eq!(true_batches().shared_variance(&noise(seed, 0)), 0.0);
    }
}

#[test]
fn independent_rows_stay_apart() {
    for seed in SEEDS {
        let (inputs, y) = linear(seed, &noise(seed, 3));
        let rounded: Vec<_> = inputs.iter().map(|x| each(|i| (3.0 * x[i]).round())).collect();
        for inputs in [inputs, rounded] {
            let groups = find(&inputs, &y, &[]);
            assert_eq!((groups.evidence, groups.partition.count()), (None, ROWS));
        }
    }
}

#[test]
fn copies_join_their_originals() {
    let (inputs, y) = linear(1, &noise(1, 3));
    let copied = |x: &Vec<f64>| each(|i| x[i % 200]);
    let groups = find(&inputs.iter().map(copied).collect::<Vec<_>>(), &copied(&y), &[]);
    assert_eq!(groups.originals, (0..200).collect::<Vec<_>>());
    assert_eq!(groups.partition.of_row, (0..ROWS).map(|i| i % 200).collect::<Vec<_>>());
}

#[test]
fn labels_are_batches_if_they_are_declared_or_the_inputs_reveal_them() {
    let codes = each(|i| (i % BATCHES) as f64);
    let labels = |declared| [Labels { codes: &codes, declared, is_input: false }];
    for seed in SEEDS {
        let (mut inputs, y) = linear(seed, &by_batch(seed, 3));
        assert_eq!(find(&inputs, &y, &labels(true)).evidence, Some(Evidence::Labels(0)));
        assert_eq!(find(&inputs, &y, &labels(false)).evidence, None);

        let (level, jitter) = (by_batch(seed, 4), noise(seed, 5));
        inputs.push(each(|i| level[i] + 0.1 * jitter[i]));
        let groups = find(&inputs, &y, &labels(false));
        assert_eq!(groups.evidence, Some(Evidence::Labels(0)));
        assert_eq!(groups.partition.of_row, true_batches().of_row);
    }
}

#[test]
fn an_input_that_is_measured_once_a_batch_matters_only_with_a_shared_error() {
    for seed in SEEDS {
        let (shared, single) = (by_batch(seed, 3), noise(seed, 5));
        let evidence = |error: &[f64]| {
            let (mut inputs, y) = linear(seed, error);
            inputs.push(by_batch(seed, 4));
            find(&inputs, &y, &[]).evidence
        };
        assert_eq!(evidence(&each(|i| shared[i] + 0.2 * single[i])), Some(Evidence::Input(3)));
        assert_eq!(evidence(&single), None);
    }
}

#[test]
fn nearly_equal_rows_are_replicates() {
    for seed in SEEDS {
        let jittered = |j: usize| {
            let (level, jitter) = (by_batch(seed, j), noise(seed, 10 + j));
            each(|i| level[i] + 0.01 * jitter[i])
        };
        let groups = find(&(0..4).map(jittered).collect::<Vec<_>>(), &jittered(4), &[]);
        assert_eq!(groups.evidence, Some(Evidence::Replicates));
        let together =
            |i: &usize| groups.partition.of_row[*i] == groups.partition.of_row[i % BATCHES];
        assert!((0..ROWS).filter(together).count() >= ROWS * 95 / 100);
        assert!(groups.partition.count() >= BATCHES * 9 / 10);
    }
}

#[test]
fn autocorrelated_errors_are_found_in_the_order_that_has_them() {
    for seed in SEEDS {
        let (inputs, y) = linear(seed, &autoregressive(seed, 0.7));
        let scattered: Vec<usize> = (0..ROWS).map(|i| i * 77 % ROWS).collect();
        let (order, strength) = dependence(&inputs, &y, &[&scattered, &in_order()]).unwrap();
        assert_eq!(order, 1);
        assert!((strength - 0.7).abs() < 0.2, "{strength}");

        let (inputs, y) = linear(seed, &noise(seed, 3));
        assert_eq!(dependence(&inputs, &y, &[&in_order()]), None);
    }
}

#[test]
fn a_table_that_is_only_sorted_has_independent_rows() {
    for seed in SEEDS {
        let (inputs, mut y) = linear(seed, &noise(seed, 3));
        (0..ROWS).for_each(|i| y[i] += 2.0 * inputs[0][i].powi(2));
        for key in [&inputs[0], &y] {
            let mut rows = in_order();
            rows.sort_by(|&a, &b| key[a].total_cmp(&key[b]));
            assert_eq!(dependence(&inputs, &y, &[&rows]), None);
        }
    }
}

#[test]
fn nested_sort_keys_are_found_and_a_row_counter_is_none() {
    let inputs = [each(|i| (i / 100) as f64), each(|i| (i % 100 / 20) as f64), noise(1, 0)];
    let sorting = sorting::find(&table(&inputs), &noise(1, 1), &[]);
    assert_eq!((sorting.runs, sorting.free_inputs), (vec![100; 3], Some(vec![2])));

    let is_key = |values: &[f64]| Column { values, labelled: false }.as_key(&in_order()).is_some();
    assert!(!is_key(&each(|i| 60.0 * i as f64)));
    assert!(is_key(&inputs[0]));
}
