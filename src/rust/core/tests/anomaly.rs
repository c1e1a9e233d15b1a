//! The detector finds planted faults, leaves clean rows alone, and survives being saved.

use selfx_core::anomaly::detector::{Detector, Extras, Reference, SavedDetector, Stream};
use selfx_core::anomaly::paper::{self, Filter};
use selfx_core::anomaly::verdicts::{Scoring, Verdicts};
use selfx_core::data::record::{Owned, Value};
use selfx_core::data::typed::FromRecord;
use selfx_core::error::{Error, Result};
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::all;
use selfx_core::runtime::Control;
use selfx_core::seed::{Seed, normal};
use std::f64::consts::TAU;
use std::ops::Range;

const REFERENCE: usize = 600;
const ROWS: usize = 1_200;
const SCORING: Scoring = Scoring { limit_factor: 1.0, orness: 0.9, follow: true };
const VOTE_NAMES: [&str; 6] = ["spike", "level", "drift", "noise", "stuck", "relation"];

fn noise(seed: Seed) -> Vec<f64> {
    let mut rng = seed.rng();
    (0..ROWS).map(|_| normal(&mut rng)).collect()
}

/// Three signals that share a cause, and one that is white noise.
fn plant(seed: u64) -> Matrix<'static> {
    let [cause, errors @ ..] = [0, 1, 2, 3, 4].map(|k| noise(Seed(seed).part(k)));
    Matrix::from_fn(
        ROWS,
        4,
        |i, j| if j < 3 { cause[i] + 0.1 * errors[j][i] } else { errors[j][i] },
    )
}

fn stream<'a>(x: &'a Matrix, rows: Range<usize>) -> Stream<'a> {
    Stream { x: x.stretch(rows), clock: None, modes: None }
}

fn score(detector: &mut Detector, x: &Matrix, rows: Range<usize>) -> Verdicts {
    detector.advance(&stream(x, rows), SCORING, Extras::default(), &Control::default()).unwrap()
}

fn fit(x: &Matrix) -> (Detector, Vec<Vec<usize>>) {
    let robust = vec![true; x.cols()];
    let reference = Reference { rows: all(REFERENCE), trusted: true, robust, day: None };
    Detector::fit(&stream(x, 0..ROWS), &reference, &Control::default()).unwrap()
}

fn verdicts(x: &Matrix) -> Verdicts {
    score(&mut fit(x).0, x, 0..ROWS)
}

fn flagged(verdicts: &Verdicts, rows: Range<usize>) -> usize {
    verdicts.score[rows].iter().filter(|&&score| score > 1.0).count()
}

fn load(record: &Owned, signals: usize) -> Result<Detector> {
    Detector::load(&SavedDetector::from_record(record)?, signals)
}

#[test]
fn clean_rows_raise_alarms_at_no_more_than_the_promised_rate() {
    let alarms: usize = (0..10).map(|seed| flagged(&verdicts(&plant(seed)), REFERENCE..ROWS)).sum();
    assert!(alarms <= 6, "{alarms} alarms in 6,000 rows");
}

#[test]
fn each_fault_raises_its_vote_and_is_blamed_on_its_signal() {
    type Fault = (&'static str, usize, Range<usize>, fn(f64) -> f64);
    let faults: [Fault; 7] = [
        ("spike", 3, 800..801, |value| value + 12.0),
        ("level", 3, 800..840, |value| value + 6.0),
        ("drift", 3, 800..900, |value| value + 2.0),
        ("noise", 3, 800..900, |value| 4.0 * value),
        ("stuck", 3, 800..840, |_| 0.3),
        ("stuck", 3, 800..840, |_| f64::NAN),
        ("relation", 1, 800..840, |value| value + 0.8),
    ];
    for (name, signal, rows, fault) in faults {
        let mut x = plant(1);
        x.col_mut(signal)[rows.clone()].iter_mut().for_each(|value| *value = fault(*value));
        let (verdicts, kind) = (verdicts(&x), VOTE_NAMES.iter().position(|&vote| vote == name));
        let is_found = |&i: &usize| {
            verdicts.votes.at(i, kind.unwrap()) > 1.0 && verdicts.variable[i] == signal as i32 + 1
        };
        assert!(2 * rows.clone().filter(is_found).count() > rows.len(), "{name}");
        assert_eq!(flagged(&verdicts, REFERENCE..rows.start), 0, "before {name}");
        assert_eq!(flagged(&verdicts, rows.end + 60..ROWS), 0, "after {name}");
    }
}

/// A plant with two modes, a cycle of 24 rows and an angle in degrees.
fn varied_plant() -> Matrix<'static> {
    let (x, wind) = (plant(2), noise(Seed(99)));
    Matrix::from_fn(ROWS, 5, |i, j| match j {
        0 | 1 => x.at(i, j) + 40.0 * (i / 150 % 2) as f64,
        2 => x.at(i, j),
        3 => x.at(i, j) + 10.0 * (TAU * i as f64 / 24.0).sin(),
        _ => (15.0 * wind[i]).rem_euclid(360.0),
    })
}

#[test]
fn modes_cycles_and_angles_are_learned() {
    let x = varied_plant();
    let description = fit(&x).0.describe();
    assert_eq!(description.len(), 2);
    assert_eq!(description[0].reals("period").unwrap()[2..], [0.0, 24.0, 0.0]);
    assert_eq!(description[0].reals("turn").unwrap(), [0.0, 0.0, 0.0, 0.0, 360.0]);
    assert!(flagged(&verdicts(&x), REFERENCE..ROWS) <= 3);
}

#[test]
fn saving_between_chunks_changes_no_bit() {
    for mut x in [plant(3), varied_plant()] {
        x.col_mut(0)[700..720].fill(f64::NAN);
        x.col_mut(2)[800..860].fill(0.2);
        x.col_mut(3)[900..960].iter_mut().for_each(|value| *value += 7.0);
        let (whole, mut detector) = (verdicts(&x), fit(&x).0);
        let (mut scores, mut episodes) = (Vec::new(), Vec::new());
        for start in (0..ROWS).step_by(7) {
            let chunk = score(&mut detector, &x, start..ROWS.min(start + 7));
            scores.extend(chunk.score);
            episodes.extend(chunk.episode);
            detector = load(&detector.into_record(), x.cols()).unwrap();
        }
        assert!(episodes.contains(&3));
        assert_eq!((scores, episodes), (whole.score, whole.episode));
    }
}

fn replaced(record: &Owned, name: &str, value: impl Into<Value<'static>>) -> Owned {
    let mut record = record.clone();
    record.fields.retain(|(other, _)| other != name);
    record.with(name, value)
}

#[test]
fn saved_fields_are_read_by_name_and_an_impossible_one_is_named() {
    let saved = fit(&plant(4)).0.into_record();
    let all_names = saved.record("row_names").unwrap();
    let with_position = |names: Vec<String>, values: Vec<f64>| {
        let record = replaced(&saved, "row_names", replaced(all_names, "position", names));
        let rows = values.len();
        load(&replaced(&record, "position", Matrix::new(values, rows, 1)), 4)
    };
    let mut names = all_names.texts("position").unwrap().to_vec();
    let mut values = saved.matrix("position").unwrap().data().to_vec();
    names.reverse();
    values.reverse();
    let resaved = with_position(names.clone(), values.clone()).unwrap().into_record();
    assert_eq!(resaved.get("position"), saved.get("position"));

    let row = names.iter().position(|name| name == "episodes").unwrap();
    let damaged = Some(Error::Damaged("episodes".into()));
    for impossible in [-1.0, 0.5, f64::NAN] {
        let mut values = values.clone();
        values[row] = impossible;
        assert_eq!(with_position(names.clone(), values).err(), damaged);
    }
    names[row] = "other".into();
    assert_eq!(with_position(names, values).err(), damaged);
    assert!(load(&saved, 3).is_err());
}

#[test]
fn dropouts_are_left_out_of_the_reference() {
    let mut x = plant(5);
    x.col_mut(3)[100..110].fill(-50.0);
    x.col_mut(3)[800] += 10.0;
    assert_eq!(fit(&x).1, [vec![], vec![], vec![], Vec::from_iter(100..110)]);
    assert!(verdicts(&x).score[800] > 1.0);
}

#[test]
fn an_accepted_level_is_normal_and_so_is_the_old_one() {
    let mut x = plant(6);
    x.col_mut(3)[700..1_100].iter_mut().for_each(|value| *value += 8.0);
    assert_eq!(flagged(&verdicts(&x), 800..1_100), 300);
    let mut detector = fit(&x).0;
    score(&mut detector, &x, 0..700);
    let accept = Extras { accept: true, trace: false };
    detector.advance(&stream(&x, 700..800), SCORING, accept, &Control::default()).unwrap();
    assert_eq!(flagged(&score(&mut detector, &x, 800..1_100), 0..300), 0);
    assert_eq!(flagged(&score(&mut detector, &x, 1_100..ROWS), 50..100), 0);
}

#[test]
fn the_papers_filter_alarms_where_table_1_does() {
    // After the step the errors are 2 and 1, so g1 is 1.5 and then 2, which passes h.
    let x = Matrix::new(vec![0.0, 0.0, 0.0, 2.0, 2.0, 2.0, 2.0], 7, 1);
    let filter = Filter { memory: 2.0, drift: 0.5, limit: 1.8, max_changes: 0 };
    let verdicts = paper::detect(&x, &all(7), &[filter], 1.5, 0.4, &Control::default()).unwrap();
    assert_eq!(verdicts.votes.col(1), [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}
