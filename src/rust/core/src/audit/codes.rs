//! The codes that loggers and people are known to write for "no reading". Training, new rows and
//! the export share them.

/// The limits of integer types, also in tenths, and the usual codes of well logs and surveys.
pub const LISTED: [f64; 17] = [
    -2147483648.0,
    -2147483647.0,
    -32768.0,
    -32767.0,
    -9998.0,
    -8888.0,
    -7777.0,
    -3276.8,
    -999.25,
    3276.7,
    6553.5,
    8888.0,
    9998.0,
    32767.0,
    65535.0,
    2147483647.0,
    4294967295.0,
];
/// A row of nines is so much less than a power of ten.
pub const NINES: [f64; 4] = [1.0, 0.1, 0.01, 0.001];
/// Nines are a code from -99 down, but only from 999 up, since 99.9 is a common purity.
pub const REAL_NINES: [f64; 2] = [-90.0, 900.0];
/// Single precision moves a code by up to this share.
pub const BLUR: f64 = 6e-8;
/// Loggers write the largest float, or a number of its size.
pub const HUGE: f64 = 1e30;
/// A code may be a reading up to so many widths beyond the range of a measurement, and of a few
/// settings, which often go up in large steps.
const MARGINS: [f64; 2] = [1.0, 10.0];

pub fn is_well_known(value: f64) -> bool {
    let size = value.abs();
    let power = libm::exp10(libm::ceil(libm::log10(size)));
    let is_nines = NINES.iter().any(|less| (size - (power - less)).abs() <= BLUR * size);
    let is_listed = LISTED.iter().any(|code| (value - code).abs() <= BLUR * size);
    let may_be_nines = size != power && !(REAL_NINES[0]..=REAL_NINES[1]).contains(&value);
    value.is_finite() && ((is_nines && may_be_nines) || is_listed || size >= HUGE)
}

/// The interval in which even a well-known code is a reading, for readings from `lo` to `hi`.
pub fn plausible(lo: f64, hi: f64, is_continuous: bool) -> [f64; 2] {
    // Among astronomical numbers, no size is a code.
    if lo.abs().max(hi.abs()) > HUGE / 1e10 {
        return [f64::NEG_INFINITY, f64::INFINITY];
    }
    let margin = MARGINS[usize::from(!is_continuous)] * (hi - lo);
    [if lo >= 0.0 { 0.0 } else { lo - margin }, if lo < hi { hi + margin } else { HUGE / 10.0 }]
}
