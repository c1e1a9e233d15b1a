//! Values that stand for "no reading", such as -9999.

/// The most different sentinels at either end of a column.
const MOST: usize = 3;
/// With this many different values, a column is a measurement and not a few settings.
pub const CONTINUOUS: usize = 10;
/// Loggers write the largest float, or a number of its size.
pub const HUGE: f64 = 1e30;

/// A value that lies far from all others. Unless it is `certain`, it may be a real state.
pub struct Suspect {
    pub value: f64,
    pub rows: Vec<usize>,
    pub certain: bool,
}

/// The other values of a column.
#[derive(Clone, Copy)]
pub struct Rest {
    pub lo: f64,
    pub hi: f64,
    pub continuous: bool,
}

impl Rest {
    /// How far `value` lies outside, in widths of the range.
    pub fn gap(&self, value: f64) -> f64 {
        (self.lo - value).max(value - self.hi) / (self.hi - self.lo)
    }

    /// Whether `value` is a sentinel beyond doubt.
    pub fn rules_out(&self, value: f64) -> bool {
        let far = self.gap(value) > if self.continuous { 1.0 } else { 10.0 };
        if value.abs() >= HUGE {
            self.lo.abs().max(self.hi.abs()) < 1e-10 * HUGE
        } else if value < 0.0 {
            is_code(value) && value < -900.0 && (self.lo >= 0.0 || far)
        } else {
            is_code(value) && value > 1000.0 && far && self.lo < self.hi
        }
    }

    /// A measurement that is mostly positive has no state far below zero.
    fn is_far_below(&self, value: f64) -> bool {
        self.continuous && value < 0.0 && self.hi > -self.lo && self.gap(value) > 3.0
    }

    /// Whether `value`, found `count` times, is a sentinel unless other columns explain it.
    fn doubts(&self, value: f64, count: usize) -> bool {
        let (gap, repeated) = (self.gap(value), count >= 3);
        let other_sign = value < 0.0 && self.lo >= 0.0;
        let least = match (is_code(value), repeated) {
            (true, true) if value.abs() > 1000.0 || other_sign => 0.25,
            (true, true) => 1.0,
            (true, false) => 3.0,
            (false, true) if value.fract() == 0.0 && other_sign => 0.25,
            (false, true) if self.is_far_below(value) => 0.0,
            (false, true) if value.fract() == 0.0 && value.abs() > 100.0 => 5.0,
            (false, _) => f64::INFINITY,
        };
        gap > least && (self.continuous || (gap > 10.0 * least && self.lo < self.hi))
    }
}

/// The limits of integer types, also in tenths, and the habits of well logs and surveys.
pub const OTHERS: [f64; 15] = [
    3276.7,
    3276.8,
    6553.5,
    999.25,
    7777.0,
    8888.0,
    9998.0,
    99998.0,
    32767.0,
    32768.0,
    65535.0,
    8388607.0,
    2147483647.0,
    2147483648.0,
    4294967295.0,
];
/// A row of nines is so much less than a power of ten.
pub const NINES: [f64; 4] = [1.0, 0.1, 0.01, 0.001];
/// Single precision moves a code by up to this share.
pub const BLUR: f64 = 6e-8;

fn is_code(value: f64) -> bool {
    let size = value.abs();
    let near = |code: f64| (size - code).abs() <= BLUR * code;
    let next_power = libm::exp10(libm::ceil(libm::log10(size)));
    let nines = size > 90.0 && NINES.iter().any(|d| near(next_power - d));
    (nines && size != next_power) || OTHERS.into_iter().any(near)
}

/// The lowest and highest different values, ascending. With few, these are all.
fn extremes(column: &[f64]) -> Vec<f64> {
    let lowest = |sign: f64| {
        let mut found: Vec<f64> = Vec::new();
        let mut limit = f64::INFINITY;
        for value in column.iter().map(|value| sign * value + 0.0) {
            if value < limit && value.is_finite() && !found.contains(&value) {
                found.insert(found.partition_point(|&other| other < value), value);
                found.truncate(MOST + CONTINUOUS);
                limit = found.get(MOST + CONTINUOUS - 1).copied().unwrap_or(limit);
            }
        }
        found.into_iter().map(move |value| sign * value + 0.0)
    };
    let mut values: Vec<f64> = lowest(1.0).chain(lowest(-1.0)).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// The most values that can be taken off the column's ends, each far from all that remain.
pub fn suspects(column: &[f64]) -> Vec<Suspect> {
    let values = extremes(column);
    let rows_of = |value: f64| (0..column.len()).filter(move |&i| column[i] == value);
    let peel = |(low, high): (usize, usize)| -> Option<Vec<Suspect>> {
        let rest = values.get(low..values.len().checked_sub(high)?)?;
        let rest =
            Rest { lo: *rest.first()?, hi: *rest.last()?, continuous: rest.len() >= CONTINUOUS };
        let ends = || values[..low].iter().chain(&values[values.len() - high..]);
        // Counting rows costs a pass, which most columns are spared.
        ends().all(|&value| rest.rules_out(value) || rest.doubts(value, 3)).then_some(())?;
        let judge = |&value: &f64| {
            let (rows, certain): (Vec<usize>, _) =
                (rows_of(value).collect(), rest.rules_out(value));
            // Any other value that a column often takes is a state, such as a set point.
            let is_round = libm::log10(value.abs()).fract() == 0.0 || value == -9.0;
            let rarity =
                if is_code(value) || is_round || rest.is_far_below(value) { 2 } else { 10 };
            let doubted =
                rest.doubts(value, rows.len()) && rarity * rows.len() <= column.len().max(30);
            (certain || doubted).then_some(Suspect { value, rows, certain })
        };
        ends().map(judge).collect()
    };
    let cuts = (0..=MOST).flat_map(|low| (0..=MOST).map(move |high| (low, high)));
    cuts.filter_map(peel).max_by_key(Vec::len).unwrap_or_default()
}
