//! Table 3, row 12: Wang and Mendel's rules, with triangular labels and the minimum t-norm.
//!
//! Departures: a column's minimum belongs to the first label, conflicting rules give way to the
//! strongest, the output is a true weighted average, and a row that fires no rule takes the
//! nearest one.

use super::about::{About, FUZZY};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::engines::fuzzy::clamped_chunks;
use crate::engines::fuzzy::rules::{LABELS, Rules, centre, nearest_label};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::{argmax, axpy, squared_distances};
use crate::record;
use crate::runtime::Control;

pub struct WangMendel;

fn triangle(distance: f64) -> f64 {
    (1.0 - 4.0 * distance).max(0.0)
}

impl Learner for WangMendel {
    fn about(&self) -> About {
        About::new(FUZZY, "wm", "Wang-Mendel fuzzy rules")
            .hyperparameter("rules", 1000.0, 1.0, 10_000.0)
            // A rule is a row, rounded to five levels.
            .holding_rows()
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let data = Scaled::unit(job.x, job.y);
        let cap = job.options.count("rules");
        let (rules, rows) = Rules::extract(&data.x, &data.y, triangle, f64::min, cap);
        let outputs: Vec<f64> =
            rows.iter().map(|&row| centre(nearest_label(data.y[row]))).collect();
        Ok(data.attach(record!("rules" => rules.positions(), "outputs" => outputs)))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let rules = Rules::from_record(record, inputs)?;
        let outputs = record.finite("outputs", rules.count())?;
        let centres = Matrix::from_fn(rules.count(), inputs, |r, j| centre(rules.labels(r)[j]));
        on_scale(record, inputs, System { rules, outputs, centres })
    }
}

struct System<'a> {
    rules: Rules,
    outputs: &'a [f64],
    centres: Matrix<'static>,
}

impl System<'_> {
    fn nearest(&self, point: &[f64]) -> f64 {
        let mut distances = vec![0.0; self.outputs.len()];
        squared_distances(&self.centres, 0, point, &mut distances);
        distances.iter_mut().for_each(|distance| *distance = -*distance);
        self.outputs[argmax(&distances).0]
    }
}

impl Fitted for System<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        let mut predicted = Vec::with_capacity(x.rows());
        for (_, chunk) in clamped_chunks(x) {
            control.check()?;
            let grade = |_, label: usize, value: f64| triangle((value - centre(label)).abs());
            let (mut sums, mut totals) = (vec![0.0; chunk.rows()], vec![0.0; chunk.rows()]);
            for (strengths, &output) in
                self.rules.strengths(&chunk, grade).columns().zip(self.outputs)
            {
                axpy(output, strengths, &mut sums);
                axpy(1.0, strengths, &mut totals);
            }
            predicted.extend((0..chunk.rows()).map(|i| {
                if totals[i] > 0.0 { sums[i] / totals[i] } else { self.nearest(&chunk.row(i)) }
            }));
        }
        Ok(predicted)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let centres: Vec<f64> = (0..LABELS).map(centre).collect();
        let grades = |_, value: Tensor<'g>| ((value - &centres[..]).abs() * -4.0 + 1.0).max(0.0);
        Ok(x.max(0.0).min(1.0).in_chunks(self.centres.data().len(), |u| {
            let strengths = self.rules.export_strengths(u, grades);
            let (total, nearest) =
                (strengths.sum(), (-u.squared_distances(&self.centres)).argmax());
            total
                .exceeds(0.0)
                .pick(strengths.weigh(self.outputs) / total, nearest.look_up(self.outputs))
        }))
    }
}
