//! What every learner must do.

use rand::RngExt;
use selfx_core::data::dataset::Target;
use selfx_core::data::dataset::TargetKind::{self, Classes, Number};
use selfx_core::data::record::{Owned, Record, Value};
use selfx_core::error::{Error, Result};
use selfx_core::graph::{Graph, Tensor, Type};
use selfx_core::learners::about::{About, Options};
use selfx_core::learners::{ALL, Job, Learner};
use selfx_core::loss;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::{mean, rmse, sd};
use selfx_core::record;
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;

fn table(rows: usize, cols: usize, seed: u64) -> (Matrix<'static>, Vec<f64>) {
    let mut rng = Seed(seed).rng();
    let x = Matrix::from_fn(rows, cols, |_, _| rng.random_range(-1.0..1.0));
    let y = (0..rows).map(|i| 50.0 + 3.0 * x.at(i, 0) + x.at(i, cols - 1).powi(2)).collect();
    (x, y)
}

/// The defaults, but with smaller ensembles and shorter searches, so that the tests also end soon
/// under emulation.
fn options_of(learner: &dyn Learner) -> Options {
    let short = match learner.about().id() {
        "equation" => record!("expressions" => 1_000.0),
        "evolved" => record!("population" => 3.0, "generations" => 1.0, "pool" => 2.0),
        "nets" => record!("networks" => 2.0, "iterations" => 100.0),
        "dense" => record!("networks" => 2.0, "width" => 16.0, "epochs" => 30.0),
        id if id.starts_with("gp") => record!("tuning_rows" => 100.0, "starts" => 1.0),
        id if id.starts_with("nnet") => record!("iterations" => 100.0),
        id if id.starts_with("gbm") => record!("rounds" => 300.0),
        _ => record!("trees" => 40.0),
    };
    learner.about().options(&short).unwrap()
}

/// A job with the standard loss and no weights.
fn job_for<'a>(
    learner: &dyn Learner,
    x: &'a Matrix,
    y: &'a [f64],
    kind: TargetKind,
    control: &'a Control,
) -> Job<'a> {
    Job {
        x,
        y,
        kind,
        loss: loss::standard(kind),
        weights: None,
        labelled: &[],
        groups: &[],
        options: options_of(learner),
        seed: Seed(7),
        rows_depend: false,
        control,
    }
}

fn fit_with(learner: &dyn Learner, x: &Matrix, y: &[f64], control: &Control) -> Result<Owned> {
    let (y, kind) =
        if learner.about().takes_numbers { (y.to_vec(), Number) } else { (thirds(y), Classes(3)) };
    learner.fit(&job_for(learner, x, &y, kind, control))
}

fn thirds(y: &[f64]) -> Vec<f64> {
    y.iter().map(|&value| f64::from(value > 49.3) + f64::from(value > 51.3)).collect()
}

fn fit_to(
    learner: &dyn Learner,
    x: &Matrix,
    y: &[f64],
    kind: TargetKind,
    weights: Option<&[f64]>,
) -> Owned {
    learner.fit(&Job { weights, ..job_for(learner, x, y, kind, &Control::default()) }).unwrap()
}

fn learners(test: fn(&About) -> bool) -> impl Iterator<Item = &'static dyn Learner> {
    ALL.iter().copied().filter(move |learner| {
        test(&learner.about()) && learner.about().family.switch != "baseline"
    })
}

#[test]
fn learns_classes_and_gives_their_probabilities() {
    let ((x, y), (new_x, new_y)) = (table(300, 3, 1), table(100, 3, 2));
    for learner in learners(|about| about.takes_classes) {
        // The fourth class has no rows.
        let predicted = Matrix::new(
            predict(learner, &fit_to(learner, &x, &thirds(&y), Classes(4), None), &new_x),
            100,
            4,
        );
        let right = thirds(&new_y)
            .iter()
            .enumerate()
            .filter(|&(i, &class)| predicted.at(i, class as usize) > 0.5)
            .count();
        let sound = (0..100).all(|i| (predicted.row(i).iter().sum::<f64>() - 1.0).abs() < 1e-9);
        assert!(sound && right > 78, "{}: {right}", learner.about().id());
    }
}

#[test]
fn one_that_takes_any_loss_minimises_each() {
    let ((x, mut y), (new_x, new_y)) = (table(300, 3, 1), table(100, 3, 2));
    let noise: Vec<f64> = (0..300).map(|i| if i % 20 == 0 { 100.0 } else { 0.0 }).collect();
    y.iter_mut().zip(&noise).for_each(|(value, noise)| *value += noise);
    let (kind, control) = (Number, &Control::default());
    for learner in learners(|about| about.takes_any_loss) {
        for &loss in loss::ALL.iter().filter(|loss| loss.suits(kind)) {
            let job = Job { loss, ..job_for(learner, &x, &y, kind, control) };
            let predicted = predict(learner, &learner.fit(&job).unwrap(), &new_x);
            // A fit is lifted by the loss's best constant for the noise: 5 for the mean.
            let lift = mean(&predicted) - mean(&new_y);
            let expected = loss.start(&Target::numbers(&noise[..]))[0];
            assert!(
                (lift - expected).abs() < 0.5 + 0.5 * expected.abs(),
                "{}, {}: {lift}",
                learner.about().id(),
                loss.id()
            );
        }
    }
}

#[test]
fn heeds_the_heavier_of_two_rows_that_disagree() {
    let (x, y) = table(400, 2, 1);
    let y: Vec<f64> =
        y.iter().enumerate().map(|(i, y)| if i & 1 == 0 { *y } else { 100.0 - y }).collect();
    let weights: Vec<f64> = (0..400).map(|i| if i & 1 == 0 { 1.98 } else { 0.02 }).collect();
    let (new_x, new_y) = table(100, 2, 2);
    for learner in learners(|about| about.weighs) {
        let id = learner.about().id();
        if learner.about().takes_numbers {
            let error = rmse(
                &new_y,
                &predict(learner, &fit_to(learner, &x, &y, Number, Some(&weights)), &new_x),
            );
            assert!(error < 0.45 * sd(&new_y), "{id}: {error}");
        }
        if learner.about().takes_classes {
            let predicted = predict(
                learner,
                &fit_to(learner, &x, &thirds(&y), Classes(3), Some(&weights)),
                &new_x,
            );
            let right = thirds(&new_y)
                .iter()
                .enumerate()
                .filter(|&(i, &class)| predicted[100 * class as usize + i] > 0.5)
                .count();
            assert!(right > 70, "{id}: {right}");
        }
    }
}

fn fit(learner: &dyn Learner, x: &Matrix, y: &[f64]) -> Owned {
    let id = learner.about().id();
    fit_with(learner, x, y, &Control::default()).unwrap_or_else(|error| panic!("{id}: {error}"))
}

fn try_predict(learner: &dyn Learner, record: &Record, x: &Matrix) -> Result<Vec<f64>> {
    learner.load(record, x.cols())?.predict(x, &Control::default())
}

fn predict(learner: &dyn Learner, record: &Record, x: &Matrix) -> Vec<f64> {
    try_predict(learner, record, x).unwrap()
}

#[test]
fn learns_a_simple_function() {
    let ((x, y), (new_x, new_y)) = (table(150, 3, 1), table(100, 3, 2));
    for learner in learners(|about| about.takes_numbers) {
        let error = rmse(&new_y, &predict(learner, &fit(learner, &x, &y), &new_x));
        assert!(error < 0.45 * sd(&new_y), "{}: {error}", learner.about().id());
    }
}

#[test]
fn gives_the_same_bits_on_one_and_two_threads() {
    let (x, y) = table(90, 4, 3);
    for &learner in ALL {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fit(learner, &x, &y))
        };
        assert_eq!(on(1), on(2), "{}", learner.about().id());
    }
}

#[test]
fn predicts_a_row_alone_as_it_does_among_others() {
    let (x, y) = table(60, 3, 4);
    for &learner in ALL {
        let record = fit(learner, &x, &y);
        let alone = predict(learner, &record, &x.select_rows(&[41]))[0];
        assert_eq!(alone, predict(learner, &record, &x)[41], "{}", learner.about().id());
    }
}

#[test]
fn copes_with_degenerate_tables() {
    let (mut constant_column, y) = table(30, 3, 5);
    constant_column.col_mut(1).fill(4.0);
    let all_constant = (Matrix::from_fn(30, 2, |_, _| 1.0), y.clone());
    let cases = [(constant_column, y), all_constant, table(8, 40, 6), table(2, 1, 7)];
    for &learner in ALL {
        let id = learner.about().id();
        for (x, y) in &cases {
            let far = Matrix::from_fn(3, x.cols(), |i, _| 100.0 * (i as f64 - 1.0));
            let predicted = predict(learner, &fit(learner, x, y), &far);
            assert!(
                [3, 9].contains(&predicted.len()) && predicted.iter().all(|v| v.is_finite()),
                "{id}"
            );
        }
        let x = &cases[0].0;
        let flat = predict(learner, &fit(learner, x, &[2.5; 30]), x);
        assert!(id == "last_value" || flat.len() > 30 || rmse(&flat, &[2.5; 30]) < 1e-9, "{id}");
    }
}

/// What a file computes is tested in onnxruntime, by R's test-export.R.
#[test]
fn exports_what_it_has_learned() {
    for &learner in ALL.iter().filter(|learner| learner.about().id() != "last_value") {
        let file = |seed: u64| {
            let ((x, y), graph) = (table(60, 3, seed), Graph::default());
            let inputs = ["a", "b", "c"].map(|name| graph.input(name, Type::Double));
            let record = fit(learner, &x, &y);
            let output = learner.load(&record, 3).unwrap().export(Tensor::join(&inputs)).unwrap();
            assert_eq!(60 * output.width, predict(learner, &record, &x).len());
            graph.output("y", output);
            graph.into_bytes(std::iter::empty())
        };
        assert!(file(1) == file(1) && file(1) != file(2), "{}", learner.about().id());
    }
}

#[test]
fn stops_when_cancelled() {
    let (x, y) = table(60, 3, 8);
    let control = Control::default();
    control.cancel();
    for &learner in ALL.iter().filter(|learner| learner.about().cost > 1) {
        assert_eq!(fit_with(learner, &x, &y, &control), Err(Error::Cancelled));
    }
}

/// Every copy of the record with one field removed, cut short or filled with nonsense.
fn damaged_copies(record: &Owned) -> Vec<Owned> {
    let mut copies = Vec::new();
    for (k, (_, value)) in record.fields.iter().enumerate() {
        let mut others: Vec<Value> = vec!["text".into(), Vec::<f64>::new().into()];
        match value {
            Value::Reals(v) => {
                others.extend([v[1..].to_vec().into(), vec![f64::NAN; v.len()].into()])
            }
            Value::Ints(v) => {
                others.extend([0, 1, -1, i32::MAX, i32::MIN].map(|bad| vec![bad; v.len()].into()));
                others.push(v[1..].to_vec().into());
            }
            Value::Matrix(m) => others.extend([m.transposed().into(), m.select_rows(&[]).into()]),
            Value::Record(inner) => {
                others.extend(damaged_copies(inner).into_iter().map(Value::from))
            }
            Value::Texts(_) => {}
        }
        for other in others {
            copies.push(record.clone());
            copies.last_mut().unwrap().fields[k].1 = other;
        }
    }
    copies
}

#[test]
fn a_damaged_record_never_panics() {
    let (x, y) = table(20, 2, 9);
    for &learner in ALL {
        let refused = |copy: &Owned| try_predict(learner, copy, &x).is_err();
        let count =
            damaged_copies(&fit(learner, &x, &y)).iter().filter(|copy| refused(copy)).count();
        assert!(count >= 4, "{}", learner.about().id());
    }
}
