//! Table 3, row 14: DENFIS, with one rule for each cluster of a single pass over the rows.
//!
//! Departures: the consequents come from least squares, and if the clusters outnumber the cap on
//! rules, the pass starts again with a threshold a quarter larger.

use super::about::{About, FUZZY};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::engines::fuzzy::takagi_sugeno::{self, Consequents, Design, Firing, PENALTY, fire};
use crate::engines::linear::model::LinearModel;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::sum_of_squared_errors;
use crate::runtime::Control;

/// A rule fires within this many thresholds of its centre.
const RADIUS: f64 = 2.0;

pub struct Denfis;

impl Learner for Denfis {
    fn about(&self) -> About {
        About::new(FUZZY, "denfis", "DENFIS fuzzy rules")
            .hyperparameter("rules", 200.0, 1.0, 1_000.0)
            .hyperparameter("threshold", 0.1, 1e-3, 1.0)
            // The centre of a cluster of one row is that row.
            .holding_rows()
            .work(5, 20_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let data = Scaled::unit(job.x, job.y);
        let u = &data.x;
        let points = Matrix::new([u.data(), &data.y].concat(), u.rows(), u.cols() + 1).transposed();
        let mut threshold = job.options.real("threshold");
        let centres = loop {
            match cluster(&points, threshold, job.options.count("rules"), job.control)? {
                Some(centres) => break Matrix::from_columns(points.rows(), &centres).transposed(),
                None => threshold *= 1.25,
            }
        };
        let global = LinearModel::ridge(u, &data.y, PENALTY)?;
        let firings = firings(&centres, RADIUS * threshold, u, job.control)?;
        let mut consequents = vec![0.0; centres.data().len()];
        let target = global.residuals(u, &data.y);
        Design::new(u, &firings).solve(&target, &mut consequents, 1e-4, job.control)?;
        let fitted = takagi_sugeno::to_record(global, consequents)
            .with("centres", centres)
            .with("radius", RADIUS * threshold);
        Ok(data.attach(fitted))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let (centres, radius) =
            (record.finite_matrix("centres", inputs + 1)?, record.real("radius")?);
        intact(radius > 0.0, "radius")?;
        let consequents = Consequents::from_record(record, centres.rows(), inputs)?;
        on_scale(record, inputs, System { centres, radius, consequents })
    }
}

struct System<'a> {
    centres: &'a Matrix<'a>,
    radius: f64,
    consequents: Consequents<'a>,
}

impl Fitted for System<'_> {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        Ok(self.consequents.output(x, &firings(self.centres, self.radius, x, control)?))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(self.consequents.export(x, |u| {
            let grade = |j: usize| {
                ((u.column(j) - self.centres.col(j)).abs() * (-1.0 / self.radius) + 1.0).max(0.0)
            };
            (1..u.width).fold(grade(0), |product, j| product * grade(j))
        }))
    }
}

/// The evolving clustering method, over the columns of `points`. `None` if it passes `cap`
/// clusters.
fn cluster(
    points: &Matrix,
    threshold: f64,
    cap: usize,
    control: &Control,
) -> Result<Option<Vec<Vec<f64>>>> {
    let diagonal = (points.rows() as f64).sqrt();
    let (mut centres, mut radii) = (vec![points.col(0).to_vec()], vec![0.0]);
    for point in points.columns().skip(1) {
        control.check()?;
        let lengths: Vec<f64> =
            centres.iter().map(|centre| sum_of_squared_errors(centre, point).sqrt()).collect();
        let widest = radii.iter().copied().fold(0.0, f64::max);
        if lengths.iter().any(|length| length / diagonal <= widest) {
            continue;
        }
        let span = |k: usize| lengths[k] / diagonal + radii[k];
        let k = (0..centres.len()).min_by(|&a, &b| span(a).total_cmp(&span(b))).unwrap_or(0);
        if span(k) <= 2.0 * threshold {
            radii[k] = span(k) / 2.0;
            let share = (lengths[k] - radii[k]).abs() / lengths[k];
            centres[k]
                .iter_mut()
                .zip(point)
                .for_each(|(centre, z)| *centre += (z - *centre) * share);
        } else if centres.len() == cap {
            return Ok(None);
        } else {
            centres.push(point.to_vec());
            radii.push(0.0);
        }
    }
    Ok(Some(centres))
}

/// A rule's strength is the product of one triangle an input.
fn firings(centres: &Matrix, radius: f64, u: &Matrix, control: &Control) -> Result<Vec<Firing>> {
    fire(u, centres.rows(), control, |chunk| {
        let mut strengths = vec![1.0; chunk.rows() * centres.rows()];
        for (rule, products) in strengths.chunks_mut(chunk.rows()).enumerate() {
            for (input, column) in chunk.columns().enumerate() {
                let (centre, slope) = (centres.at(rule, input), 1.0 / radius);
                for (product, value) in products.iter_mut().zip(column) {
                    *product *= (1.0 - (value - centre).abs() * slope).max(0.0);
                }
            }
        }
        Matrix::new(strengths, chunk.rows(), centres.rows())
    })
}
