//! Algorithm 7 as published: Tukey's fences and a CUSUM RLS filter, each with one vote.

use super::verdicts::Verdicts;
use crate::error::Result;
use crate::math::fences::Fences;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::quantile;
use crate::math::usable::{is_usable, usable};
use crate::runtime::Control;
use crate::signal::range::UsualRange;
use crate::voting::owa;

/// The filter of one variable. A `drift` (ν) or `limit` (h) of NaN is tuned from the data.
#[derive(Clone, Copy)]
pub struct Filter {
    /// N
    pub memory: f64,
    pub drift: f64,
    pub limit: f64,
    pub max_changes: usize,
}

impl Filter {
    /// Runs Table 1 over the known values, and hands `visit` the row, both sums and the alarm.
    fn run(&self, values: &[f64], mut visit: impl FnMut(usize, [f64; 2], bool)) {
        let forgetting = 1.0 - 1.0 / self.memory;
        let (mut estimate, mut sums, mut changes) = (None, [0.0_f64; 2], 0);
        for (row, &value) in values.iter().enumerate().filter(|(_, value)| is_usable(**value)) {
            let theta = estimate.get_or_insert(value);
            let error = value - *theta;
            *theta += (1.0 - forgetting) * error;
            sums = [sums[0] + error, sums[1] - error].map(|sum| (sum - self.drift).max(0.0));
            changes = if sums[0].max(sums[1]) > self.limit { changes + 1 } else { 0 };
            visit(row, sums, changes > self.max_changes);
            if changes > self.max_changes {
                (*theta, sums, changes) = (value, [0.0; 2], 0);
            }
        }
    }

    /// Section 2.2.3.
    fn tuned(mut self, reference: &[f64], iqr: f64, threshold: f64) -> Filter {
        if self.drift.is_nan() {
            self.drift = threshold * iqr / 2.0;
        }
        if self.limit.is_nan() {
            let mut positive = [Vec::new(), Vec::new()];
            Filter { limit: f64::INFINITY, ..self }.run(&usable(reference), |_, sums, _| {
                (0..2).filter(|&k| sums[k] > 0.0).for_each(|k| positive[k].push(sums[k]));
            });
            let [up, down] = positive.map(|mut sums| {
                threshold * (quantile(&mut sums, 0.75) - quantile(&mut sums, 0.25))
            });
            self.limit = if up > 0.0 && down > 0.0 { up.min(down) } else { self.drift };
        }
        self
    }
}

pub fn detect(
    x: &Matrix,
    reference: &[usize],
    filters: &[Filter],
    threshold: f64,
    orness: f64,
    control: &Control,
) -> Result<Verdicts> {
    let n = x.rows();
    control.expect(x.cols());
    let by_variable = control.map(x.cols(), |j| {
        let normal = gather(x.col(j), reference);
        let fences = Fences::fit(&normal, threshold);
        let mut changed = vec![false; n];
        filters[j]
            .tuned(&normal, fences.iqr, threshold)
            .run(x.col(j), |row, _, alarm| changed[row] = alarm);
        (fences, changed)
    })?;
    let mut votes = Matrix::from_fn(n, 2, |_, _| 0.0);
    let (mut variable, mut worst) = (vec![0; n], vec![(0, 0.0); n]);
    for (j, (fences, changed)) in by_variable.iter().enumerate() {
        control.check()?;
        for (row, &value) in x.col(j).iter().enumerate() {
            let cast = [!value.is_nan() && !fences.hold(value), changed[row]];
            (0..2).filter(|&k| cast[k]).for_each(|k| votes.col_mut(k)[row] = 1.0);
            // Blame goes to the variable with most votes, then to the one farthest past its fences.
            let usual = UsualRange { low: fences.lower, high: fences.upper };
            let beyond = (usual.distance(value) / fences.iqr).max(0.0);
            let severity = (cast.iter().filter(|&&vote| vote).count(), beyond);
            if severity > worst[row] {
                (worst[row], variable[row]) = (severity, j as i32 + 1);
            }
        }
    }
    Ok(Verdicts { score: owa::by_row(&votes, orness), votes, variable, ..Verdicts::new(n, 0) })
}
