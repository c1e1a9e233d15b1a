//! Table 3, row 13: ANFIS, with Gaussian labels, the minimum t-norm and linear consequents.
//!
//! Departure: it learns as in Jang, "ANFIS: Adaptive-Network-Based Fuzzy Inference System". Each
//! round solves for the consequents by least squares, then moves the labels one step down the
//! gradient. The round with the least error is kept.

use super::about::{About, FUZZY};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::engines::fuzzy::rules::{LABELS, Rules, centre};
use crate::engines::fuzzy::takagi_sugeno::{self, Consequents, Design, Firing, PENALTY, fire};
use crate::engines::linear::model::LinearModel;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::simd::{dot, exp_scaled};
use crate::math::stats::sum_of_squared_errors;
use crate::runtime::Control;

const FIRST_WIDTH: f64 = 0.35 * 0.25;
const WIDTH_RANGE: (f64, f64) = (0.02, 1.0);
/// Each round starts from the last one's consequents, so none needs to solve exactly.
const TOLERANCE: f64 = 1e-2;

/// In a wide table most rules fire on most rows, so time and memory grow with rules times inputs.
const MOST_SLOPES: usize = 4_000;

pub struct Anfis;

/// The Gaussian of each input's each label.
#[derive(Clone)]
struct Labels {
    means: Vec<f64>,
    widths: Vec<f64>,
}

impl Learner for Anfis {
    fn about(&self) -> About {
        About::new(FUZZY, "anfis", "ANFIS fuzzy rules")
            .hyperparameter("rules", 100.0, 1.0, 1_000.0)
            .hyperparameter("rounds", 10.0, 1.0, 1_000.0)
            .hyperparameter("step", 0.01, 0.0, 1.0)
            // A rule is a row's inputs, rounded to five levels.
            .holding_rows()
            .work(20, 20_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let data = Scaled::unit(job.x, job.y);
        let u = &data.x;
        let membership = |distance: f64| libm::exp(-0.5 * (distance / FIRST_WIDTH).powi(2));
        let zadeh = |a: f64, b: f64| if a < 0.5 || 1.0 - a > b { 1.0 - b } else { a.min(b) };
        let cap = job.options.count("rules").min(MOST_SLOPES.div_ceil(u.cols()));
        let (rules, _) = Rules::extract(u, &data.y, membership, zadeh, cap);
        let global = LinearModel::ridge(u, &data.y, PENALTY)?;
        let target = global.residuals(u, &data.y);

        let mut labels = Labels::evenly_spaced(u.cols());
        let mut consequents = vec![0.0; rules.count() * (u.cols() + 1)];
        let mut best = (f64::INFINITY, labels.clone(), consequents.clone());
        for _ in 0..job.options.count("rounds") {
            let firings = labels.fire(&rules, u, job.control)?;
            let design = Design::new(u, &firings);
            design.solve(&target, &mut consequents, TOLERANCE, job.control)?;
            let output = design.output(&consequents);
            let error = sum_of_squared_errors(&target, &output);
            if error < best.0 {
                best = (error, labels.clone(), consequents.clone());
            }
            let (mut gradient, mut part) = (Labels::zero(u.cols()), Vec::new());
            for (rule, firing) in firings.iter().enumerate() {
                design.part(rule, &consequents, &mut part);
                for ((&row, share), part) in firing.rows.iter().zip(&firing.shares).zip(&part) {
                    // The derivative of ½ error² in the rule's log strength.
                    let derivative = (output[row] - target[row]) * (part - share * output[row]);
                    labels.add_gradient(rules.labels(rule), u, row, derivative, &mut gradient);
                }
            }
            labels.descend(&gradient, job.options.real("step"));
        }
        let (_, labels, consequents) = best;
        let fitted = takagi_sugeno::to_record(global, consequents)
            .with("rules", rules.positions())
            .with("means", labels.means)
            .with("widths", labels.widths);
        Ok(data.attach(fitted))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let rules = Rules::from_record(record, inputs)?;
        let labels = Labels {
            means: record.finite("means", inputs * LABELS)?.to_vec(),
            widths: record.finite("widths", inputs * LABELS)?.to_vec(),
        };
        intact(labels.widths.iter().all(|&width| width > 0.0), "widths")?;
        let consequents = Consequents::from_record(record, rules.count(), inputs)?;
        on_scale(record, inputs, System { rules, labels, consequents })
    }
}

struct System<'a> {
    rules: Rules,
    labels: Labels,
    consequents: Consequents<'a>,
}

impl Fitted for System<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        Ok(self.consequents.output(x, &self.labels.fire(&self.rules, x, control)?))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let grades = |input: usize, value: Tensor<'g>| {
            let places = input * LABELS..(input + 1) * LABELS;
            ((value - &self.labels.means[places.clone()]) / &self.labels.widths[places]).square()
                * -0.5
        };
        Ok(self.consequents.export(x, |u| {
            let logs = self.rules.export_strengths(u, grades);
            (logs - logs.by_row("ReduceMax")).exp()
        }))
    }
}

impl Labels {
    fn evenly_spaced(inputs: usize) -> Labels {
        let means = (0..inputs * LABELS).map(|k| centre(k % LABELS)).collect();
        Labels { means, widths: vec![FIRST_WIDTH; inputs * LABELS] }
    }

    fn zero(inputs: usize) -> Labels {
        Labels { means: vec![0.0; inputs * LABELS], widths: vec![0.0; inputs * LABELS] }
    }

    fn deviation(&self, k: usize, value: f64) -> f64 {
        (value - self.means[k]) / self.widths[k]
    }

    /// Strengths are taken relative to each row's strongest rule, so they cannot all underflow.
    fn fire(&self, rules: &Rules, u: &Matrix, control: &Control) -> Result<Vec<Firing>> {
        fire(u, rules.count(), control, |chunk| {
            let mut logs = rules.strengths(chunk, |input, label, value| {
                -0.5 * self.deviation(input * LABELS + label, value).powi(2)
            });
            let mut strongest = vec![f64::NEG_INFINITY; chunk.rows()];
            for column in logs.columns() {
                strongest.iter_mut().zip(column).for_each(|(top, log)| *top = top.max(*log));
            }
            for rule in 0..rules.count() {
                let column = logs.col_mut(rule);
                column.iter_mut().zip(&strongest).for_each(|(log, top)| *log -= top);
                exp_scaled(1.0, column);
            }
            logs
        })
    }

    /// Under the minimum t-norm, only the label that fits the row worst moves a rule's strength.
    fn add_gradient(
        &self,
        rule: &[usize],
        u: &Matrix,
        row: usize,
        derivative: f64,
        sum: &mut Labels,
    ) {
        let (mut worst, mut z) = (0, 0.0_f64);
        for (input, label) in rule.iter().enumerate() {
            let k = input * LABELS + label;
            let deviation = self.deviation(k, u.at(row, input));
            if deviation.abs() > z.abs() {
                (worst, z) = (k, deviation);
            }
        }
        sum.means[worst] += derivative * z / self.widths[worst];
        sum.widths[worst] += derivative * z * z / self.widths[worst];
    }

    /// Moves a distance of `step` against the gradient.
    fn descend(&mut self, gradient: &Labels, step: f64) {
        let square =
            dot(&gradient.means, &gradient.means) + dot(&gradient.widths, &gradient.widths);
        let rate = if square > 0.0 { step / square.sqrt() } else { 0.0 };
        for (mean, derivative) in self.means.iter_mut().zip(&gradient.means) {
            *mean = (*mean - rate * derivative).clamp(0.0, 1.0);
        }
        for (width, derivative) in self.widths.iter_mut().zip(&gradient.widths) {
            *width = (*width - rate * derivative).clamp(WIDTH_RANGE.0, WIDTH_RANGE.1);
        }
    }
}
