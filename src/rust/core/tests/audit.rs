//! Each rule of the audit finds its fault, and passes clean data that looks like it.

use selfx_core::audit::sampling::{Sampling, Sequence};
use selfx_core::audit::table::{Column, Table};
use selfx_core::audit::{Action, Finding, codes, find};
use selfx_core::runtime::Control;
use selfx_core::seed::{Seed, normal};

const ROWS: usize = 240;

fn noise(seed: u64, mean: f64, sd: f64) -> Vec<f64> {
    let mut rng = Seed(seed).rng();
    (0..ROWS).map(|_| mean + sd * normal(&mut rng)).collect()
}

fn walk(seed: u64) -> Vec<f64> {
    let step = |sum: &mut f64, step: f64| {
        *sum = 0.95 * *sum + step;
        Some(50.0 + *sum)
    };
    noise(seed, 0.0, 1.0).into_iter().scan(0.0, step).collect()
}

fn each(value: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..ROWS).map(value).collect()
}

fn with(values: &[f64], rows: &[usize], change: impl Fn(f64) -> f64) -> Vec<f64> {
    each(|i| if rows.contains(&i) { change(values[i]) } else { values[i] })
}

fn input(values: &[f64]) -> Column<'static> {
    let values = values.to_vec().into();
    Column { values, is_label: false, is_target: false, is_optional: true, named_as_id: 0 }
}

fn target(values: &[f64]) -> Column<'static> {
    Column { is_target: true, is_optional: false, ..input(values) }
}

fn labels(values: &[f64]) -> Column<'static> {
    Column { is_label: true, ..input(values) }
}

fn run(rule: &str, columns: Vec<Column>) -> Vec<Finding> {
    find(Table::new(columns, None), &[rule.to_owned()], &Control::default()).unwrap()
}

/// The name, the action and the rows of each finding.
fn outcomes(rule: &str, columns: Vec<Column>) -> Vec<(&'static str, Action, Vec<usize>)> {
    run(rule, columns)
        .into_iter()
        .map(|finding| (finding.name, finding.action, finding.rows))
        .collect()
}

/// An input, and a target that follows it closely.
fn related(seed: u64) -> (Vec<f64>, Vec<f64>) {
    let (x, errors) = (noise(seed, 50.0, 5.0), noise(seed + 100, 0.0, 0.5));
    let y = each(|i| x[i] / 2.0 + errors[i]);
    (x, y)
}

#[test]
fn well_known_codes_are_told_from_readings() {
    let known = [-99.0, -999.9, 9999.0, -9999.0, 32767.0, -32768.0, f64::MAX, -3.4028235e38];
    assert!(known.into_iter().all(codes::is_well_known));
    assert!(codes::is_well_known(f64::from(-999.99_f32)));
    let readings = [0.0, 99.9, -9.0, 1000.0, 32768.0, 9997.0, f64::INFINITY, f64::NAN];
    assert!(!readings.into_iter().any(codes::is_well_known));
}

#[test]
fn sentinels_are_missing_only_on_evidence() {
    let (x, rows) = (noise(1, 50.0, 5.0), vec![3, 70, 71, 200]);
    let judged = |value: f64| outcomes("sentinel", vec![input(&with(&x, &rows, |_| value))]);
    assert_eq!(judged(9999.0), [("sentinel:known", Action::Missing, rows.clone())]);
    assert_eq!(judged(-1.0), [("sentinel:negative", Action::Missing, rows.clone())]);
    for level in [0.0, 150.0, -(2.0_f64.ln())] {
        assert_eq!(judged(level), [("sentinel:doubtful", Action::Flag, rows.clone())]);
    }
    let alone = outcomes("sentinel", vec![target(&with(&x, &rows, |_| 500.0))]);
    assert_eq!(alone, [("sentinel:doubtful", Action::Warn, rows.clone())]);

    let in_both = |value: f64| {
        let columns =
            [&x, &noise(2, 5.0, 0.1)].map(|column| input(&with(column, &rows, |_| value)));
        run("sentinel", columns.into()).iter().map(|finding| finding.action).collect::<Vec<_>>()
    };
    assert_eq!(in_both(500.0), [Action::Missing; 2]);
    assert_eq!(in_both(0.0), [Action::Flag; 2]);
    let in_twins = |value: f64| {
        let columns = [1, 2].map(|seed| input(&with(&noise(seed, 0.0, 1.0), &rows, |_| value)));
        run("sentinel", columns.into()).iter().map(|finding| finding.action).collect::<Vec<_>>()
    };
    assert_eq!([in_twins(-200.0), in_twins(200.0)], [[Action::Missing; 2], [Action::Flag; 2]]);
}

#[test]
fn a_set_point_below_zero_stays_if_the_other_columns_follow_it() {
    let rows: Vec<usize> = (100..130).collect();
    let (warm, errors) = (noise(1, 15.0, 3.0), noise(2, 0.0, 0.5));
    let cold = with(&warm, &rows, |_| -18.0);
    let power_at = |temperatures: &[f64]| each(|i| 60.0 - temperatures[i] + errors[i]);
    let judged = |first: Column, power: &[f64]| outcomes("sentinel", vec![first, input(power)]);
    let flagged = ("sentinel:doubtful", Action::Flag, rows.clone());
    let with_a_slip = with(&power_at(&cold), &[7], |value| 100.0 * value);
    for power in [power_at(&cold), with_a_slip] {
        assert_eq!(judged(input(&cold), &power), std::slice::from_ref(&flagged));
    }
    let warned = ("sentinel:doubtful", Action::Warn, rows.clone());
    assert_eq!(judged(target(&cold), &power_at(&cold)), [warned]);

    let blanked = ("sentinel:negative", Action::Missing, rows.clone());
    let has_a_code_too = with(&power_at(&warm), &rows, |_| 78.0);
    for power in [power_at(&warm), has_a_code_too] {
        assert!(judged(input(&cold), &power).contains(&blanked));
        assert!(judged(target(&cold), &power).contains(&blanked));
    }
}

#[test]
fn the_levels_of_a_design_are_no_sentinels() {
    let ladders: [&[f64]; 3] =
        [&[-1.0, 0.0, 1.0], &[8192.0, 16384.0, 32768.0], &[-40.0, 0.0, 10.0, 20.0, 30.0, 40.0]];
    for levels in ladders {
        let coded = with(&noise(1, 50.0, 5.0), &[1, 2, 3], |_| -1.0);
        let findings =
            run("sentinel", vec![input(&each(|i| levels[i % levels.len()])), input(&coded)]);
        assert_eq!(findings.iter().map(|finding| finding.column).collect::<Vec<_>>(), [Some(1)]);
    }
}

#[test]
fn a_total_is_the_exact_sum_of_the_other_rows() {
    let (x, y) = related(1);
    let summed = |factor: f64| {
        let total = |column: &Vec<f64>| {
            with(column, &[ROWS - 1], |_| factor * column[..ROWS - 1].iter().sum::<f64>())
        };
        outcomes("total", vec![input(&total(&x)), input(&total(&y))])
    };
    assert_eq!(summed(1.0), [("total", Action::Drop, vec![ROWS - 1])]);
    assert_eq!(summed(0.98), []);
    assert_eq!(outcomes("total", vec![input(&each(|i| i as f64 / 10.0))]), []);
}

#[test]
fn rounding_is_told_from_a_small_reading() {
    let x = noise(1, 50.0, 5.0);
    for residue in [each(|i| 0.7 * x[i] / x[i]), each(|i| (x[i] + 0.1) - x[i] - 0.1 * x[i] / x[i])]
    {
        assert_eq!(
            outcomes("rounding", vec![input(&residue)]),
            [("rounding", Action::Drop, vec![])]
        );
    }
    for reading in [noise(1, 0.0, 1e-13), noise(1, 1e6, 1e-3)] {
        assert_eq!(outcomes("rounding", vec![input(&reading)]), []);
    }
}

#[test]
fn a_point_that_marks_thousands_is_doubted() {
    let flow: Vec<f64> = noise(1, 1100.0, 200.0).into_iter().map(f64::round).collect();
    let misread = each(|i| if flow[i] >= 1000.0 { flow[i] / 1000.0 } else { flow[i] });
    assert_eq!(outcomes("thousands", vec![input(&misread)]), [("thousands", Action::Warn, vec![])]);
    assert_eq!(outcomes("thousands", vec![input(&each(|i| flow[i] / 2.0))]), []);
}

#[test]
fn labels_that_never_repeat_are_an_identifier() {
    let with_labels =
        |count: usize| run("identifier", vec![labels(&each(|i| (i % count + 1) as f64))]);
    assert_eq!((with_labels(ROWS).len(), with_labels(ROWS / 2).len()), (1, 0));
}

#[test]
fn a_counter_needs_a_name_or_a_sorted_target() {
    let ((x, y), numbers) = (related(1), each(|i| i as f64));
    let judged = |named_as_id: usize, numbers: &[f64], y: &[f64]| {
        run("counter", vec![Column { named_as_id, ..input(numbers) }, input(&x), target(y)]).len()
    };
    assert_eq!([judged(0, &numbers, &y), judged(1, &numbers, &y)], [0, 1]);
    let rising = each(|i| (i / 7) as f64);
    assert_eq!(judged(0, &numbers, &rising), 0);
    let cause = input(&each(|i| rising[i] + x[i]));
    let sorted_file = outcomes("counter", vec![input(&numbers), cause, target(&rising)]);
    assert_eq!(sorted_file, [("identifier:sorted", Action::Warn, vec![])]);
    let sparse = each(|i| (i * i) as f64);
    assert_eq!([judged(1, &sparse, &y), judged(2, &sparse, &y)], [0, 1]);
}

#[test]
fn a_copy_differs_by_rounding_and_a_cause_by_noise() {
    let (x, y) = related(1);
    let judged = |copy: &[f64], y: &[f64]| {
        run("copy", vec![input(copy), input(&x), target(y)]).first().map(|finding| finding.action)
    };
    let tenths = |value: f64| (10.0 * value).round() / 10.0;
    for copy in [each(|i| tenths(1.8 * y[i] + 32.0)), each(|i| y[i].ln()), each(|i| y[i].round())] {
        assert_eq!(judged(&copy, &y), Some(Action::Drop));
    }
    let (errors, wanted) = (noise(2, 0.0, 0.01), each(|i| y[i].round()));
    assert_eq!(judged(&each(|i| 3.2 * y[i] + errors[i]), &y), None);
    assert_eq!(judged(&wanted, &each(|i| 3.2 * wanted[i] + errors[i])), None);
    assert_eq!(judged(&each(|i| y[i] + errors[i]), &y), Some(Action::Warn));
}

#[test]
fn a_filled_target_is_one_that_the_inputs_do_not_follow() {
    for seed in 1..10 {
        let (x, errors) = (walk(seed), noise(seed + 100, 0.0, 0.3));
        let held = each(|i| x[i - i % 8]);
        let next = |i: usize| x[(i - i % 8 + 8).min(ROWS - 1)];
        let joined = each(|i| held[i] + (next(i) - held[i]) * (i % 8) as f64 / 8.0);
        for (name, y) in [("held", &held), ("interpolated", &joined)] {
            let between = (0..ROWS).filter(|i| i % 8 != 0).collect();
            assert_eq!(
                outcomes("filled", vec![input(&x), target(y)]),
                [(name, Action::Missing, between)]
            );
            let follower = each(|i| y[i] + errors[i]);
            assert_eq!(outcomes("filled", vec![input(&walk(0)), input(&follower), target(y)]), []);
        }
        assert_eq!(
            outcomes("filled", vec![input(&x), target(&each(|i| (x[i] / 3.0).round()))]),
            []
        );
    }
}

#[test]
fn whether_a_row_is_filled_depends_on_no_row_after_the_next() {
    let x = walk(1);
    let joined = each(|i| x[i / 6] + (x[i / 6 + 1] - x[i / 6]) * (i % 6) as f64 / 6.0);
    let values =
        with(&with(&joined, &[20, 31, 32, 60, 61, 62, 63], |_| f64::NAN), &[90, 91, 92], |_| 1.0);
    for filling in ["held", "backfilled", "interpolated"] {
        let sampling = Sampling { filling, bridge: 2, rounding: 1e-6 };
        let filled = |rows: usize| sampling.filled_rows(&values[..rows], &Sequence::of_rows(rows));
        for rows in 2..ROWS {
            let settled = |filled_rows: Vec<usize>| {
                filled_rows.into_iter().filter(|&i| i + 1 < rows).collect::<Vec<_>>()
            };
            assert_eq!(settled(filled(rows)), settled(filled(ROWS)), "{filling}");
        }
    }
}

#[test]
fn idle_rows_are_those_where_a_stop_moves_other_columns() {
    let ((x, y), off) = (related(1), (100..140).collect::<Vec<_>>());
    let stopped = input(&with(&x, &off, |value| value / 1e4));
    let columns = vec![stopped, target(&with(&y, &off, |value| value - 20.0))];
    assert_eq!(outcomes("idle", columns), [("idle", Action::Keep, off.clone())]);
    let unused = vec![input(&with(&x, &off, |_| 0.0)), input(&walk(1)), target(&y)];
    assert_eq!(outcomes("idle", unused), []);
}

#[test]
fn a_slip_is_isolated_and_pinned_down_by_its_row() {
    let ((x, y), rows) = (related(1), vec![5, 99, 170]);
    for factor in [10.0, 0.1, 1000.0] {
        let columns = vec![input(&x), target(&with(&y, &rows, |value| factor * value))];
        assert_eq!(outcomes("slip", columns), [("slip", Action::Missing, rows.clone())]);
    }
    let run = with(&y, &[5, 6, 7], |value| 10.0 * value);
    assert_eq!(
        outcomes("slip", vec![input(&x), target(&run)]),
        [("slip", Action::Warn, vec![5, 6, 7])]
    );

    let tenfold = with(&y, &rows, |value| 10.0 * value);
    let grade = labels(&each(|i| if rows.contains(&i) { 3.0 } else { (i % 2 + 1) as f64 }));
    assert_eq!(outcomes("slip", vec![input(&x), grade, target(&tenfold)]), []);
    for (y, factor) in [(noise(2, 20.0, 6.0), 10.0), (y, 5.0)] {
        assert_eq!(
            outcomes("slip", vec![input(&x), target(&with(&y, &rows, |value| factor * value))]),
            []
        );
    }
}

#[test]
fn a_slip_is_found_among_hundreds_of_unrelated_columns() {
    let ((x, y), rows) = (related(1), vec![5, 99, 170]);
    let others: Vec<_> = (10..260).map(|seed| noise(seed, 20.0, 2.0)).collect();
    let slipped = with(&y, &rows, |value| 10.0 * value);
    let columns = others.iter().chain([&x]).map(|column| input(column)).chain([target(&slipped)]);
    assert_eq!(outcomes("slip", columns.collect()), [("slip", Action::Missing, rows)]);
}

#[test]
fn a_far_value_stays_and_a_heavy_tail_has_none() {
    let (x, y) = related(1);
    let upset = with(&y, &[60, 61], |value| 7.0 * value);
    assert_eq!(
        outcomes("far", vec![input(&x), target(&upset)]),
        [("far", Action::Warn, vec![60, 61])]
    );
    assert_eq!(outcomes("far", vec![input(&with(&x, &[60, 61], |_| 90.0)), target(&upset)]), []);
    for seed in 0..50 {
        let lognormal: Vec<f64> = noise(seed, 0.0, 1.5).into_iter().map(f64::exp).collect();
        assert_eq!(outcomes("far", vec![input(&x), target(&lognormal)]), []);
    }
}
