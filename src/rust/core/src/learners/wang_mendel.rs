//! Table 3, row 12: Wang and Mendel's rules, with triangular labels and the minimum t-norm.
//!
//! Departures: a column's minimum belongs to the first label, conflicting rules give way to the
//! strongest, the output is a true weighted average, and a row that fires no rule takes the
//! nearest one.

use super::{About, FUZZY, Job, Learner};
use crate::error::Result;
use crate::fuzzy::clamped_chunks;
use crate::fuzzy::rules::{Rules, centre, nearest_label};
use crate::math::simd::{argmax, axpy, squared_distances};
use crate::matrix::Matrix;
use crate::record;
use crate::record::{Owned, Record};
use crate::runtime::Control;
use crate::scale::Scaled;

pub struct WangMendel;

fn triangle(distance: f64) -> f64 {
    (1.0 - 4.0 * distance).max(0.0)
}

impl Learner for WangMendel {
    fn about(&self) -> About {
        About::new(FUZZY, "wm", "Wang-Mendel fuzzy rules").setting("rules", 1000.0, 1.0, 10_000.0)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let data = Scaled::unit(job.x, job.y);
        let cap = job.options.count("rules");
        let (rules, rows) = Rules::extract(&data.x, &data.y, triangle, f64::min, cap);
        let outputs: Vec<f64> =
            rows.iter().map(|&row| centre(nearest_label(data.y[row]))).collect();
        Ok(data.attach(record!("rules" => rules.positions(), "outputs" => outputs)))
    }

    fn predict(&self, record: &Record, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let rules = Rules::from_record(record, x.cols())?;
        let outputs = record.finite("outputs", rules.count())?;
        let centres = Matrix::from_fn(rules.count(), x.cols(), |r, j| centre(rules.labels(r)[j]));
        let nearest = |point: Vec<f64>| {
            let mut distances = vec![0.0; outputs.len()];
            squared_distances(&centres, 0, &point, &mut distances);
            distances.iter_mut().for_each(|distance| *distance = -*distance);
            outputs[argmax(&distances).0]
        };
        Scaled::predict(record, x, |u| {
            let mut predicted = Vec::with_capacity(u.rows());
            for (_, chunk) in clamped_chunks(u) {
                control.check()?;
                let grade = |_, label: usize, value: f64| triangle((value - centre(label)).abs());
                let (mut sums, mut totals) = (vec![0.0; chunk.rows()], vec![0.0; chunk.rows()]);
                for (strengths, &output) in rules.strengths(&chunk, grade).columns().zip(outputs) {
                    axpy(output, strengths, &mut sums);
                    axpy(1.0, strengths, &mut totals);
                }
                predicted.extend((0..chunk.rows()).map(|i| {
                    if totals[i] > 0.0 { sums[i] / totals[i] } else { nearest(chunk.row(i)) }
                }));
            }
            Ok(predicted)
        })
    }
}
