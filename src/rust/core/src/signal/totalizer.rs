//! A totalizer adds up a flow. It only rises, until it is reset or rolls over at its capacity.

use super::state::state;
use crate::math::usable::is_usable;

/// A rise after a reset is at most so many times the largest recent one. One across a rollover is
/// held to less, or a reset just below a round number would pass for that.
pub const PLAUSIBLE_RISES: f64 = 3.0;
const ROLLOVER_RISES: f64 = 1.5;
const REGISTER_BITS: [f64; 5] = [15.0, 16.0, 24.0, 31.0, 32.0];
/// The largest recent rise fades by this factor with each reading.
const FADING: f64 = 0.995;
/// A fall to below this share of the total is a reset, whatever the recent rises were. One that
/// leaves more than the second is rounding, or a little flow backward.
const RESET_SHARE: f64 = 0.5;
const JITTER_SHARE: f64 = 0.99;

state! {
    pub struct Totalizer {
        started: bool,
        total: f64,
        largest_rise: f64,
        /// The total before the last fall, for as long as the readings since have stood still.
        before_fall: f64,
    }
}

/// What a totalizer did between two readings.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Change {
    Rise(f64),
    Rollover {
        rise: f64,
        capacity: f64,
    },
    /// It rose by at least this. What it added just before the reset is not on record.
    Reset(f64),
    /// A first or a missing reading, or a jump such as a new meter makes.
    Unknown,
}

impl Change {
    /// The increase, as far as it is on record.
    pub fn recorded(self) -> f64 {
        match self {
            Change::Rise(rise) | Change::Rollover { rise, .. } | Change::Reset(rise) => rise,
            Change::Unknown => f64::NAN,
        }
    }

    /// The increase, if all of it is on record.
    pub fn exact(self) -> f64 {
        if matches!(self, Change::Reset(_)) { f64::NAN } else { self.recorded() }
    }
}

/// The capacities of the smallest decimal and binary registers that hold the `total`.
fn capacity_above(total: f64) -> [f64; 2] {
    let binary = REGISTER_BITS.map(libm::exp2).into_iter().find(|&capacity| capacity > total);
    [libm::exp10(libm::log10(total).floor() + 1.0), binary.unwrap_or(f64::INFINITY)]
}

impl Totalizer {
    pub fn advance(&mut self, total: f64) -> Change {
        if !is_usable(total) {
            return Change::Unknown;
        }
        let change = if self.started { self.change_to(total) } else { Change::Unknown };
        if total != self.total {
            let has_fallen = self.started && matches!(change, Change::Reset(_) | Change::Unknown);
            self.before_fall = if has_fallen { self.total } else { 0.0 };
        }
        self.largest_rise = (FADING * self.largest_rise).max(change.exact());
        (self.started, self.total) = (true, total);
        change
    }

    fn change_to(&self, total: f64) -> Change {
        let (rise, plausible) = (total - self.total, PLAUSIBLE_RISES * self.largest_rise);
        // A meter that read 0 while its link was down comes back with its old total.
        if rise > plausible && self.before_fall > plausible && total >= self.before_fall {
            return Change::Rise(total - self.before_fall);
        }
        if rise >= 0.0 || (total > JITTER_SHARE * self.total && -rise <= plausible) {
            return Change::Rise(rise);
        }
        let is_rollover = |capacity: &f64| {
            capacity + rise <= ROLLOVER_RISES * self.largest_rise
                || (plausible == 0.0 && self.total > JITTER_SHARE * capacity)
        };
        match capacity_above(self.total).into_iter().find(is_rollover) {
            Some(capacity) if total >= 0.0 => Change::Rollover { rise: capacity + rise, capacity },
            _ if (0.0..RESET_SHARE * self.total).contains(&total)
                && (total <= plausible || plausible == 0.0) =>
            {
                Change::Reset(total)
            }
            _ => Change::Unknown,
        }
    }
}
