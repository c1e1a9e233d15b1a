//! Who leaves a race.

use selfx_core::search::racing::{Race, Rule};

const ERRORS: [f64; 5] = [2.0, 2.02, 2.5, 3.0, f64::NAN];

fn rule(race: Race) -> Rule<'static> {
    Rule { race, rows: 2_500, errors: &ERRORS, weights: None, catch_up: None }
}

#[test]
fn a_race_for_a_blend_is_stricter_than_one_for_a_winner() {
    assert_eq!(rule(Race::None).leaving(), [None; 5]);
    assert_eq!(rule(Race::ForWinner).leaving(), [None, None, None, Some(1.5), None]);
    assert_eq!(rule(Race::ForBlend).leaving(), [None, None, Some(1.25), Some(1.5), None]);
}

#[test]
fn a_candidate_stays_if_a_blend_needs_it_or_it_may_catch_up() {
    let needed = Rule { weights: Some(&[0.8, 0.0, 0.01, 0.19, 0.0]), ..rule(Race::ForBlend) };
    assert_eq!(needed.leaving(), [None, None, Some(1.25), None, None]);
    let growing = Rule { catch_up: Some(&[0.0, 0.0, 1.4, 1.4, 0.0]), ..rule(Race::ForBlend) };
    assert_eq!(growing.leaving(), [None, None, None, Some(1.5), None]);
}
