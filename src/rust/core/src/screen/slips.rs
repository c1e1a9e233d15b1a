//! Slipped decimal points: cells that are a power of ten away from what their row implies.
//!
//! A robust regression on a few other columns says what a row implies. A cell is suspect only far
//! beyond the reach of that regression's other residuals, whose tail is extrapolated as a power
//! law. So a heavy tail raises the bar for itself.

use super::context::{Bulk, Context};
use crate::engines::linear::plane::{Plane, forward_selection};
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{distinct, median, range, sorted, sorted_quantile};
use crate::math::usable::is_usable;
use crate::runtime::Control;

const MOST_PARTNERS: usize = 8;
pub const FACTORS: [f64; 6] = [0.1, 10.0, 0.01, 100.0, 0.001, 1000.0];
/// Slips are rare. More than this share of a column is a second state, or a second unit.
const MOST_SHARE: f64 = 0.3;

/// Whether moving the decimal point of `value` brings it into the range from `lo` to `hi`.
pub fn slips_into(value: f64, lo: f64, hi: f64) -> bool {
    FACTORS.iter().any(|factor| (lo..=hi).contains(&(value * factor)))
}

fn is_reading(value: f64) -> bool {
    is_usable(value) && value != 0.0
}

/// The rows of `column` that hold a slip.
pub fn find(context: &Context, column: usize, control: &Control) -> Result<Vec<usize>> {
    let values = context.x.col(column);
    let rows: Vec<usize> =
        context.sample.iter().copied().filter(|&i| is_reading(values[i])).collect();
    let sample = sorted(gather(values, &rows));
    let sizes = values.iter().filter(|value| is_reading(**value)).map(|value| value.abs());
    let (least, most) = sizes.fold((f64::MAX, 0.0_f64), |(lo, hi), v| (lo.min(v), hi.max(v)));
    if rows.len() < 15 || most < 5.0 * least || distinct(sample.iter().copied(), 10) < 10 {
        return Ok(Vec::new());
    }
    let skewed =
        sample[0] > 0.0 && sorted_quantile(&sample, 0.9) > 2.0 * sorted_quantile(&sample, 0.5);
    let plain = Regression::fit(context, column, &rows, false, control)?;
    let mut slips = plain.slips(&rows);
    if skewed {
        // A small value is far out in logs, and yet real if the plain relation pins it down.
        let in_logs = Regression::fit(context, column, &rows, true, control)?.slips(&rows);
        slips.extend(in_logs.into_iter().filter(|&row| !plain.vouches_for(row, &rows)));
    }
    slips.sort_unstable();
    slips.dedup();
    let real = slips.len() as f64 > MOST_SHARE * values.len() as f64
        || (!slips.is_empty() && context.explains(&slips, column));
    Ok(if real { Vec::new() } else { slips })
}

/// One column, or its logarithm, as a plane in its `partners`.
struct Regression<'a> {
    context: &'a Context<'a>,
    values: &'a [f64],
    logs: bool,
    partners: Vec<usize>,
    plane: Plane,
}

/// How far the residuals of sound cells go.
struct Reach {
    usual: f64,
    utmost: f64,
}

fn on_scale(value: f64, logs: bool) -> f64 {
    if logs { libm::log(value) } else { value }
}

impl<'a> Regression<'a> {
    fn fit(
        context: &'a Context<'a>,
        column: usize,
        rows: &[usize],
        logs: bool,
        control: &Control,
    ) -> Result<Regression<'a>> {
        let values = context.x.col(column);
        let own: Vec<f64> = rows.iter().map(|&i| on_scale(values[i], logs)).collect();
        let bulk = Bulk::new(&own);
        let others = context.neighbours(column);
        let offered = Matrix::from_fn(rows.len(), others.len(), |i, j| {
            context.bulks[others[j]].clipped(context.x.at(rows[i], others[j]))
        });
        let fit = |sound: &[usize], y: &[f64]| -> Result<(Vec<usize>, Plane)> {
            let (x, y) = (offered.select_rows(sound), gather(y, sound));
            let chosen = forward_selection(&x, &y, MOST_PARTNERS.min(sound.len() / 8));
            let plane = Plane::least_squares(&offered.select(sound, &chosen), &y, control)?;
            Ok((chosen, plane))
        };
        let all: Vec<usize> = (0..rows.len()).collect();
        let mut sound: Vec<usize> =
            all.iter().copied().filter(|&i| bulk.fences.hold(own[i])).collect();
        let (mut chosen, mut plane) = fit(&sound, &own)?;
        for _ in 0..3 {
            let misses = plane.residuals(&offered.select(&all, &chosen), &own);
            let misses: Vec<f64> = misses.into_iter().map(f64::abs).collect();
            let limit = 6.0 * median(&misses);
            let within: Vec<usize> = all.iter().copied().filter(|&i| misses[i] <= limit).collect();
            if within == sound {
                break;
            }
            (chosen, plane) = fit(&within, &own)?;
            sound = within;
        }
        Ok(Regression { context, values, logs, partners: gather(&others, &chosen), plane })
    }

    fn implied(&self, row: usize) -> f64 {
        let Plane { centre, slopes, level } = &self.plane;
        let part = |(k, &j): (usize, &usize)| {
            slopes[k] * (self.context.bulks[j].filled(self.context.x.at(row, j)) - centre[k])
        };
        level + self.partners.iter().enumerate().map(part).sum::<f64>()
    }

    fn miss(&self, row: usize, factor: f64) -> f64 {
        (on_scale(self.values[row] * factor, self.logs) - self.implied(row)).abs()
    }

    /// Whether an extreme partner accounts for much of the row's miss, or may do so by a curve.
    fn is_excused(&self, row: usize) -> bool {
        self.partners.iter().any(|&j| {
            let bulk = &self.context.bulks[j];
            !bulk.fences.hold(bulk.filled(self.context.x.at(row, j)))
        })
    }

    /// Starts from the bulk of the sorted `misses`, and takes in all that it can reach.
    fn reach(&self, misses: &[f64]) -> Reach {
        let decades = (self.values.len() as f64 / misses.len() as f64).log10().max(0.0);
        let of = |sound: &[f64]| {
            let tail = (15.0 / sound.len() as f64).min(0.06);
            let (inner, outer) =
                (sorted_quantile(sound, 1.0 - 10.0 * tail), sorted_quantile(sound, 1.0 - tail));
            // Ten times further out in the tail, misses are `growth` times as large.
            let growth = (outer / inner).max(2.0);
            let usual = 2.0 * sorted_quantile(sound, 0.95);
            Reach { usual, utmost: outer * libm::pow(growth, 1.5 + decades) }
        };
        let mut sound = misses.partition_point(|&miss| miss <= 8.0 * sorted_quantile(misses, 0.5));
        loop {
            let reach = of(&misses[..sound]);
            let within = misses.partition_point(|&miss| miss <= reach.utmost);
            if within <= sound {
                return reach;
            }
            sound = within;
        }
    }

    fn vouches_for(&self, row: usize, sample: &[usize]) -> bool {
        let reach = self.reach(&sorted(sample.iter().map(|&i| self.miss(i, 1.0)).collect()));
        self.miss(row, 1.0) <= reach.utmost
            && self.miss(row, 10.0) > reach.utmost.max(10.0 * self.miss(row, 1.0))
    }

    fn slips(&self, sample: &[usize]) -> Vec<usize> {
        let judged = |row: &usize| is_reading(self.values[*row]) && !self.is_excused(*row);
        let sample: Vec<usize> = sample.iter().copied().filter(judged).collect();
        if sample.len() < 15 {
            return Vec::new();
        }
        let misses = sorted(sample.iter().map(|&i| self.miss(i, 1.0)).collect());
        let reach = self.reach(&misses);
        let is_far = |row: &usize| self.miss(*row, 1.0) > reach.utmost;
        let sound: Vec<usize> = sample.into_iter().filter(|row| !is_far(row)).collect();
        let (lo, hi) = range(&gather(self.values, &sound));
        // Normal errors stay within about this many times their median size.
        let normal = 3.0 + 0.8 * libm::log(sound.len() as f64);
        let light_tailed = misses[sound.len() - 1] <= normal * sorted_quantile(&misses, 0.5);
        let is_slip = |row: usize| {
            // Near zero, some power of ten brings any value close.
            let telling =
                if self.logs { reach.usual < 1.0 } else { self.implied(row).abs() > reach.usual };
            let mends = |&factor: &f64| {
                let mended = self.values[row] * factor;
                self.miss(row, factor) <= 0.8 * reach.usual
                    && (mended - (lo + hi) / 2.0).abs() <= 0.65 * (hi - lo)
            };
            let beyond = self.miss(row, 1.0) / reach.utmost;
            let clear = match (telling, light_tailed) {
                (true, true) => true,
                (true, false) => beyond > 1.5,
                (false, true) => beyond > 5.0,
                (false, false) => false,
            };
            clear && FACTORS.iter().any(mends)
        };
        let mut far: Vec<(f64, usize, bool)> = (0..self.values.len())
            .filter(|row| is_far(row) && judged(row))
            .map(|row| (self.miss(row, 1.0), row, is_slip(row)))
            .collect();
        far.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Among real extremes some fit a power of ten by chance. Slips outnumber those near them.
        let mut slips = far.iter().filter(|cell| cell.2).map(|cell| cell.0).collect::<Vec<_>>();
        let near = |least: &f64| far.partition_point(|cell| cell.0 >= least / 2.0);
        while 3 * slips.len() < 2 * slips.last().map_or(0, near) {
            slips.pop();
        }
        far.iter().filter(|cell| cell.2).take(slips.len()).map(|cell| cell.1).collect()
    }
}
