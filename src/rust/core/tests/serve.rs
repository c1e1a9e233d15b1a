//! Timelines and the features that look back along them, against answers worked out by hand.

use selfx_core::data::typed::Index;
use selfx_core::math::matrix::Matrix;
use selfx_core::model::feature::{Feature, KINDS};
use selfx_core::runtime::Control;
use selfx_core::seed::{Seed, normal};
use selfx_core::serve::batch::paths::Tags;
use selfx_core::serve::derive::{History, history_needed};
use selfx_core::serve::forecast::Forecast;
use selfx_core::serve::known::Known;
use selfx_core::serve::timeline::{Batches, Clock, Stamps, Timeline};

const NA: f64 = f64::NAN;
/// It ticks once a unit of time, and bridges two missing rows.
const CLOCK: Clock = Clock { step: Some(1.0), phase: None, bridge: 2, batches: None };

fn stamps(times: &[f64]) -> Stamps<'_> {
    Stamps { rows: times.len(), times: Some(times), series: None }
}

fn timeline(stamps: &Stamps) -> Timeline {
    CLOCK.apply(stamps, &stamps.order())
}

fn feature(id: &str, size: usize) -> Feature {
    let kind = KINDS.iter().find(|kind| kind.id == id).unwrap();
    Feature { input: 0, kind, size: size as f64, default: false }
}

/// The target's latest value, which is known after the `delay`.
fn known(delay: usize) -> Known<'static> {
    Known {
        input: Index(0),
        delay,
        count: 1,
        sampling: None,
        longest_rest: None,
        ages: None,
        is_optional: false,
    }
}

/// One feature of the `values` for each row, or `None` where it is missing or lacks its history.
/// The `values` are also the target, which is known two steps late. A forecast's own features
/// are made one step ahead.
fn derived(stamps: &Stamps, values: &[f64], feature: Feature) -> Vec<Option<f64>> {
    let batches =
        feature.kind.needs_batch().then_some(Batches { origin: None, longest_pause: 9.0 });
    let timeline = Clock { batches, ..CLOCK }.apply(stamps, &stamps.order());
    let (known, features) = (known(2), [feature]);
    let tags = Tags { patience: &[3.0], resolution: &[1e-9], lower: &[-9.0], upper: &[9.0] };
    let samples = known.apply(values.to_vec(), None, stamps, &timeline);
    let inputs = timeline.lay_out(&Matrix::new(values, values.len(), 1));
    let lead = usize::from(features[0].kind.needs_forecast());
    let forecast = Forecast { leads: &[1.0], is_ahead: vec![true] };
    let of_row = |row: usize| {
        let slot = timeline.rows.iter().position(|&held| held == Some(row))?;
        let origins = [slot.checked_sub(lead)?];
        let history = History {
            inputs: &inputs,
            depth: &timeline.depth,
            carry_forward: 1,
            samples: Some(&samples),
            batches: Some((&timeline.ages, &tags)),
            forecast: (lead > 0).then_some((&forecast, &origins)),
        };
        (timeline.depth[slot] >= lead + history_needed(&features))
            .then(|| history.apply(&features, &[slot], &Control::default()).unwrap().at(0, 0))
            .filter(|value| !value.is_nan())
    };
    (0..values.len()).map(of_row).collect()
}

#[test]
fn a_short_gap_leaves_empty_slots_and_a_long_one_breaks_the_timeline() {
    let timeline = timeline(&stamps(&[0.0, 1.0, 4.0, 8.0, 9.0]));
    assert_eq!(timeline.rows, [Some(0), Some(1), None, None, Some(2), Some(3), Some(4)]);
    assert_eq!(timeline.depth, [0, 1, 2, 3, 4, 0, 1]);
    assert_eq!(timeline.breaks, 1);
}

#[test]
fn rows_are_sorted_within_their_series_and_a_new_series_is_no_break() {
    let series = Some(&[2.0, 1.0, 2.0, 1.0, 1.0][..]);
    let timeline = timeline(&Stamps { series, ..stamps(&[3.0, 1.0, 2.0, 0.0, NA]) });
    assert_eq!(timeline.rows, [Some(3), Some(1), Some(2), Some(0)]);
    assert_eq!(timeline.depth, [0, 1, 0, 1]);
    assert_eq!(timeline.breaks, 0);
}

#[test]
fn jitter_makes_no_gap() {
    let timeline = timeline(&stamps(&[0.0, 1.2, 1.9, 3.1, 3.8]));
    assert_eq!(timeline.depth, [0, 1, 2, 3, 4]);
}

#[test]
fn a_time_is_repeated_only_within_one_series() {
    let one = stamps(&[0.0, 1.0, 1.0]);
    assert_eq!(CLOCK.repeated(&one, &one.order()), Some([1, 2]));
    let two = Stamps { series: Some(&[1.0, 1.0, 2.0]), ..one };
    assert_eq!(CLOCK.repeated(&two, &two.order()), None);
}

#[test]
fn a_lag_counts_time_across_a_gap_and_stops_at_a_break() {
    let times = [0.0, 1.0, 2.0, 5.0, 6.0, 20.0, 21.0];
    let lag = |size: usize| derived(&stamps(&times), &times, feature("lag", size));
    assert_eq!(lag(1), [None, Some(0.0), Some(1.0), None, Some(5.0), None, Some(20.0)]);
    // Time 3 takes the reading of time 2, which is too old for time 4.
    assert_eq!(lag(2), [None, None, Some(0.0), Some(2.0), None, None, None]);
    assert_eq!(lag(4), [None, None, None, Some(1.0), Some(2.0), None, None]);
}

#[test]
fn a_window_has_only_the_readings_of_its_own_span_of_time() {
    let (stamps, values) = (stamps(&[0.0, 1.0, 2.0, 4.0, 7.0]), [1.0, 3.0, 5.0, 9.0, 4.0]);
    let window = |id: &str| derived(&stamps, &values, feature(id, 3));
    assert_eq!(window("mean"), [None, None, Some(3.0), Some(7.0), None]);
    assert_eq!(window("minimum"), [None, None, Some(1.0), Some(5.0), None]);
    assert_eq!(window("maximum"), [None, None, Some(5.0), Some(9.0), None]);
}

#[test]
fn a_sample_is_known_only_after_its_delay_and_never_across_a_break() {
    let stamps = stamps(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 20.0]);
    let y = [10.0, NA, NA, 13.0, NA, NA, NA];
    let latest = |rank: usize| derived(&stamps, &y, feature("known", rank));
    assert_eq!(latest(1), [None, None, Some(10.0), Some(10.0), Some(10.0), Some(13.0), None]);
    assert_eq!(latest(2), [None, None, None, None, None, Some(10.0), None]);
}

#[test]
fn the_values_of_a_stopped_analyser_are_passed_over() {
    let stamps = stamps(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let (timeline, known) = (timeline(&stamps), Known { longest_rest: Some(1.0), ..known(1) });
    let samples = known.apply(vec![1.0, 2.0, 2.0, 2.0, 2.0, 3.0], None, &stamps, &timeline);
    assert_eq!((samples.held, samples.age(5, 1)), (2, 3.0));
}

#[test]
fn no_feature_depends_on_a_later_row() {
    let mut rng = Seed(1).rng();
    // Some rows are absent, one gap is a break, and some readings are missing.
    let is_present = |time: &i32| time % 7 != 3 && !(25..30).contains(time);
    let times: Vec<f64> = (0..50).filter(is_present).map(f64::from).collect();
    let reading = |row: usize| if row % 5 == 4 { NA } else { normal(&mut rng) };
    let values: Vec<f64> = (0..times.len()).map(reading).collect();
    for kind in KINDS {
        let first =
            |rows: usize| derived(&stamps(&times[..rows]), &values[..rows], feature(kind.id, 3));
        let all = first(times.len());
        assert!(all.iter().any(Option::is_some), "{}", kind.id);
        for rows in 1..times.len() {
            assert_eq!(first(rows), all[..rows], "{}", kind.id);
        }
    }
}
