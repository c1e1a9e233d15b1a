//! Finds the made features that explain what an additive model leaves.
//!
//! That model has a broken line for each column. A feature is fitted together with the lines of its
//! own two columns, since those have taken up a part of its effect.

use super::pairs::{Operation, Pair, Term};
use crate::data::dataset::{Dataset, TargetKind};
use crate::data::typed::Index;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::{axpy, dot};
use crate::math::stats::{
    all, centred, distinct, mean, order, range, sd, sorted, sorted_quantile, thinned,
};
use crate::runtime::Control;

/// So many rows are enough to choose by.
const MOST_ROWS: usize = 1_500;
/// Of the `SCREENED` columns that explain most alone, so many join the additive model, and so many
/// of those are paired.
const SCREENED: usize = 60;
const MODELLED: usize = 24;
const PAIRED: usize = 12;
/// The classes that are the commonest so many are told from the rest.
const MOST_CLASSES: usize = 3;
/// A broken line bends at these quantiles, and is flat beyond the outer two.
const KNOTS: [f64; 5] = [0.01, 0.25, 0.5, 0.75, 0.99];
/// The knots are found on so many rows.
const KNOT_ROWS: usize = 64;
/// A feature's F statistic must pass this. Of some hundreds that are useless, few then do.
const LEAST_F: f64 = 4.0;
/// Two columns may have one unit if their spreads are within this factor.
const LIKE_SPREADS: f64 = 10.0;
/// Of the first scores, this many times the wanted number are looked at again.
const SHORTLIST: usize = 3;

/// Orthonormal columns.
#[derive(Clone, Default)]
struct Basis(Vec<Vec<f64>>);

impl Basis {
    fn project_out(&self, values: &mut [f64]) {
        self.0.iter().for_each(|column| axpy(-dot(column, values), column, values));
    }

    /// What the `columns` add to this basis.
    fn addition(&self, columns: Vec<Vec<f64>>) -> Basis {
        let mut added = Basis::default();
        for mut column in columns {
            let whole = dot(&column, &column);
            self.project_out(&mut column);
            added.project_out(&mut column);
            let left = dot(&column, &column);
            if left > 1e-4 * whole {
                column.iter_mut().for_each(|value| *value *= left.sqrt().recip());
                added.0.push(column);
            }
        }
        added
    }

    /// The sum of squares that it explains of all the `outputs`.
    fn explained(&self, outputs: &[Vec<f64>]) -> f64 {
        let of = |output: &Vec<f64>| self.0.iter().map(|c| dot(c, output).powi(2)).sum::<f64>();
        outputs.iter().map(of).sum()
    }
}

/// The centred ramps of which any broken line in the `values` is a sum.
fn ramps(values: &[f64]) -> Vec<Vec<f64>> {
    let sample = sorted(thinned(values, KNOT_ROWS));
    let knots = KNOTS.map(|probability| sorted_quantile(&sample, probability));
    let ramp = |ends: &[f64]| {
        centred(&values.iter().map(|value| value.max(ends[0]).min(ends[1])).collect::<Vec<_>>())
    };
    knots.windows(2).filter(|ends| ends[0] < ends[1]).map(ramp).collect()
}

/// The centred target or, for classes, the indicators of the commonest.
fn outputs(data: &Dataset) -> Vec<Vec<f64>> {
    let y = &data.target.values;
    let TargetKind::Classes(count) = data.target.kind else { return vec![centred(y)] };
    let indicator = |class: usize| {
        centred(&y.iter().map(|&value| f64::from(value == class as f64)).collect::<Vec<_>>())
    };
    let commonest = order(&data.target.class_weights()).into_iter().rev();
    commonest.take(if count == 2 { 1 } else { MOST_CLASSES }).map(indicator).collect()
}

/// What may be made of the columns `a` and `b`. Amounts, which are never negative, have a ratio and
/// a product as they are. Other columns are multiplied as z-scores.
fn candidates(x: &Matrix, a: usize, b: usize) -> Vec<Pair> {
    let z_score = |j: usize| Term { column: Index(j), centre: mean(x.col(j)), unit: sd(x.col(j)) };
    let plain = |j: usize| Term { column: Index(j), centre: 0.0, unit: 1.0 };
    let amount = |j: usize| Term { unit: mean(x.col(j)), ..plain(j) };
    let made = |operation: Operation, term: &dyn Fn(usize) -> Term| Pair {
        operation,
        first: term(a),
        second: term(b),
        lowest: f64::MIN,
        highest: f64::MAX,
    };
    let spreads = z_score(a).unit / z_score(b).unit;
    let addend: &dyn Fn(usize) -> Term =
        if spreads.max(spreads.recip()) < LIKE_SPREADS { &plain } else { &z_score };
    let mut found = vec![made(Operation::Sum, addend), made(Operation::Difference, addend)];
    if [a, b].iter().all(|&j| range(x.col(j)).0 >= 0.0) {
        found.extend([made(Operation::Ratio, &amount), made(Operation::Product, &amount)]);
    } else {
        found.push(made(Operation::Product, &z_score));
    }
    found
}

/// The columns of `x` in the order in which they lower the `residuals` most, as far as the additive
/// model takes them. Also gives that model's basis, and leaves its residuals.
fn additive_model(x: &Matrix, residuals: &mut [Vec<f64>]) -> (Vec<usize>, Basis) {
    let lines: Vec<Basis> =
        x.columns().map(|column| Basis::default().addition(ramps(column))).collect();
    let alone: Vec<f64> = lines.iter().map(|line| -line.explained(residuals)).collect();
    let mut left: Vec<usize> = order(&alone).into_iter().take(SCREENED).collect();
    let (mut taken, mut model) = (Vec::new(), Basis::default());
    // The model may use up at most about a third of the rows' degrees of freedom.
    while !left.is_empty() && taken.len() < MODELLED && 3 * model.0.len() < x.rows() {
        let gains: Vec<f64> = left.iter().map(|&j| -lines[j].explained(residuals)).collect();
        let column = left.remove(order(&gains)[0]);
        let added = model.addition(lines[column].0.clone());
        residuals.iter_mut().for_each(|output| added.project_out(output));
        model.0.extend(added.0);
        taken.push(column);
    }
    (taken, model)
}

/// At most `most` features of the `columns`, the best first. Also gives those of the `columns`
/// that were paired, the most telling first.
pub fn best(
    data: &Dataset,
    columns: &[usize],
    most: usize,
    control: &Control,
) -> Result<(Vec<Pair>, Vec<usize>)> {
    let varies = |&j: &usize| distinct(data.x.col(j).iter().copied(), 2) > 1;
    let columns: Vec<usize> = columns.iter().copied().filter(varies).collect();
    let sample = data.select(&thinned(&all(data.rows()), MOST_ROWS), &all(data.x.cols()));
    let (x, mut residuals) = (&sample.x, outputs(&sample));
    let (taken, mut model) = additive_model(&x.select(&all(x.rows()), &columns), &mut residuals);
    let is_measured = |&j: &usize| distinct(x.col(j).iter().copied(), 3) > 2;
    let paired: Vec<usize> =
        taken.iter().map(|&k| columns[k]).filter(is_measured).take(PAIRED).collect();

    let mut scored: Vec<(f64, Pair)> = Vec::new();
    for (place, &a) in paired.iter().enumerate() {
        for &b in &paired[place + 1..] {
            control.check()?;
            let own = Basis::default().addition([ramps(x.col(a)), ramps(x.col(b))].concat());
            let score =
                |made: Pair| (own.addition(ramps(&made.values(x))).explained(&residuals), made);
            scored.extend(candidates(x, a, b).into_iter().map(score));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let entry = |(_, made): &(f64, Pair)| (*made, model.addition(ramps(&made.values(x))));
    let mut shortlist: Vec<(Pair, Basis)> =
        scored.iter().take(SHORTLIST * most).map(entry).collect();

    let mut chosen = Vec::new();
    while chosen.len() < most && !shortlist.is_empty() && 2 * model.0.len() < x.rows() {
        control.check()?;
        let gains: Vec<f64> = shortlist.iter().map(|(_, new)| -new.explained(&residuals)).collect();
        let (made, added) = shortlist.remove(order(&gains)[0]);
        let noise = residuals.iter().map(|output| dot(output, output)).sum::<f64>()
            / (x.rows() - model.0.len()) as f64;
        if added.explained(&residuals) <= LEAST_F * (KNOTS.len() - 1) as f64 * noise {
            break;
        }
        residuals.iter_mut().for_each(|output| added.project_out(output));
        shortlist.iter_mut().for_each(|(_, new)| *new = added.addition(std::mem::take(&mut new.0)));
        model.0.extend(added.0);
        let (lowest, highest) = range(&made.values(&data.x));
        chosen.push(Pair { lowest, highest, ..made });
    }
    Ok((chosen, paired))
}
