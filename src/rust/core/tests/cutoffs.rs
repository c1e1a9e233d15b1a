//! The cut-offs against FSinR 2.0.5, and threshold range against the paper's formula.

use selfx_core::features::cutoffs::select;
use selfx_core::math::stats::range;

/// Weights, and the inputs from 1 that K best, percentile, threshold, difference and slope choose.
type Case = (&'static [f64], [&'static [usize]; 5]);

const CASES: &[Case] = &[
    // typical
    (
        &[0.31, 0.02, 0.27, -0.04, 0.12, 0.09, 0.55, 0.11, 0.0, 0.26],
        [&[1, 3, 7], &[1, 2, 3, 5, 6, 7, 8, 10], &[1, 3, 5, 7, 8, 10], &[7], &[7]],
    ),
    // small_scale
    (
        &[0.021, 0.024, 0.011, 0.043, 0.009, -0.004, -0.006, -0.003, -0.005, -0.007],
        [
            &[1, 2, 4],
            &[1, 2, 3, 4, 5, 6, 8, 9],
            &[],
            &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
            &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        ],
    ),
    // all_equal
    (
        &[0.2, 0.2, 0.2, 0.2, 0.2],
        [&[1, 2, 3], &[1, 2, 3, 4], &[1, 2, 3, 4, 5], &[1, 2, 3, 4, 5], &[1, 2, 3, 4, 5]],
    ),
    // all_zero
    (&[0.0, 0.0, 0.0, 0.0], [&[1, 2, 3], &[1, 2, 3], &[], &[1, 2, 3, 4], &[1, 2, 3, 4]]),
    // ties
    (
        &[0.25, 0.5, 0.25, 0.25, 0.5, 0.0625],
        [&[1, 2, 5], &[1, 2, 3, 4, 5], &[1, 2, 3, 4, 5], &[2, 5], &[2, 5]],
    ),
    // max_is_zero
    (&[0.0, -0.0625, -0.5, -0.25], [&[1, 2, 4], &[1, 2, 4], &[], &[1, 2, 4], &[1, 2, 3, 4]]),
    // all_negative
    (
        &[-0.03, -0.01, -0.3, -0.02, -0.6],
        [&[1, 2, 4], &[1, 2, 3, 4], &[], &[1, 2, 4], &[1, 2, 3, 4]],
    ),
    // at_threshold
    (&[0.1, 0.5, 0.05, 0.45], [&[1, 2, 4], &[1, 2, 4], &[2, 4], &[2, 4], &[1, 2, 3, 4]]),
    // gap_equals_limit
    (
        &[0.75, 0.5, 0.375, 0.3125, 0.25, 0.0],
        [&[1, 2, 3], &[1, 2, 3, 4, 5], &[1, 2, 3, 4, 5], &[1], &[1]],
    ),
    // gap_0.2
    (&[0.2, 0.0, -0.01], [&[1, 2, 3], &[1, 2], &[1], &[1], &[1, 2, 3]]),
    // two
    (&[0.3, 0.05], [&[1, 2], &[1, 2], &[1], &[1], &[1, 2]]),
    // one
    (&[0.4], [&[1], &[1], &[1], &[1], &[1]]),
    // seven
    (
        &[0.7, 0.6, 0.39, 0.3, 0.05, 0.04, 0.03],
        [&[1, 2, 3], &[1, 2, 3, 4, 5, 6], &[1, 2, 3, 4], &[1, 2], &[1, 2, 3, 4]],
    ),
];

#[test]
fn cut_offs_choose_as_fsinr_does() {
    for (weights, expected) in CASES {
        let selected = select(weights, 3);
        let which = |test: &dyn Fn(usize) -> bool| {
            (1..=weights.len()).filter(|&j| test(j - 1)).collect::<Vec<_>>()
        };
        let chosen = |cutoff: usize| which(&|j| selected.at(j, cutoff) == 1.0);
        assert_eq!([0, 1, 2, 4, 5].map(chosen), *expected, "{weights:?}");
        let (lo, hi) = range(weights);
        assert_eq!(chosen(3), which(&|j| weights[j] > (lo - hi) * 0.8 + hi), "{weights:?}");
    }
}
