//! Equation discovery: from a table to the front of error against size, and a vote on it.

use super::bounds::{Span, is_bounded};
use super::evaluate::Inputs;
use super::fit::{Data, fit};
use super::grammar::Grammar;
use super::search::{Island, Search};
use super::{Sum, Term};
use crate::error::Result;
use crate::math::matrix::{Matrix, gather};
use crate::math::simd::{argmax, dot};
use crate::math::stats::{mean, median, range, rmse, sd};
use crate::runtime::Control;
use crate::seed::Seed;
use crate::voting::ranks::vote;
use rand::seq::SliceRandom;

const ISLANDS: usize = 8;
/// Constants are finally fitted on at most this many rows.
const MOST_ROWS: usize = 5_000;
const FOLDS: usize = 5;

pub struct Equation {
    pub sum: Sum,
    /// That of its shortest form.
    pub size: usize,
    /// With the constants cross-validated.
    pub rmse: f64,
    /// On rows that the search never saw.
    pub held_out_rmse: f64,
    pub owa: f64,
    losses: [f64; 3],
}

pub struct Front {
    /// Each is larger than the one before, and has a lower `rmse`.
    pub equations: Vec<Equation>,
    pub chosen: usize,
}

/// `fits` is the number of expressions to fit.
pub fn discover(
    (x, y): (&Matrix, &[f64]),
    grammar: &Grammar,
    fits: usize,
    orness: f64,
    seed: Seed,
    control: &Control,
) -> Result<Front> {
    let spans: Vec<Span> = x.columns().map(range).collect();
    let mut rows = seed.sample(y.len(), MOST_ROWS);
    rows.shuffle(&mut seed.named("rows").rng());
    let (x, y) = (x.select_rows(&rows), gather(y, &rows));
    let all: Vec<usize> = (0..y.len()).collect();
    let (seen, unseen) = all.split_at((y.len() - y.len().div_ceil(5)).min(400));
    control.expect(ISLANDS + 2);

    // The islands see fewer rows, which is enough to find good shapes.
    let data = Data::new(&x, &y, &vec![1.0; y.len()], &seen[..seen.len().min(96)]);
    let search = Search { data: &data, grammar, spans: &spans };
    let islands = control.try_map(ISLANDS, |k| {
        let mut island = Island::new(seed.part(k));
        island.evolve(&search, fits * 3 / 4 / ISLANDS, control).map(|()| island)
    })?;
    let best = islands
        .iter()
        .filter_map(|island| island.best(3.0))
        .min_by(|a, b| a.score.total_cmp(&b.score));
    let weights = noise_weights(best.map(|candidate| &candidate.sum), &x, &y, seen);
    let data = Data::new(&x, &y, &weights, seen);
    let search = Search { data: &data, grammar, spans: &spans };
    let merged = control.try_map(2, |k| {
        let mut merged = Island::new(seed.named("merged").part(k));
        for candidate in islands.iter().skip(k).step_by(2).flat_map(Island::all) {
            control.check()?;
            merged.offer(candidate.sum.clone(), &search);
        }
        merged.evolve(&search, fits / 8, control).map(|()| merged)
    })?;

    let judge = Judge::new(&x, &y, &weights, unseen, &spans);
    let mut sums = vec![Sum(vec![Term::open(Vec::new())])];
    sums[0].0[0].coefficient.value = mean(&gather(&y, seen));
    sums.extend(merged.iter().flat_map(Island::all).map(|candidate| candidate.sum.clone()));
    let judged = control.map(sums.len(), |k| judge.equation(&sums[k]))?;
    Ok(front_of(judged.into_iter().flatten().collect(), orness))
}

/// Even weights, unless the errors of a good expression clearly grow with its value, as those of
/// an instrument with a relative accuracy do.
fn noise_weights(sum: Option<&Sum>, x: &Matrix, y: &[f64], seen: &[usize]) -> Vec<f64> {
    let even = vec![1.0; y.len()];
    let Some(mut sum) = sum.cloned() else { return even };
    let sizes: Vec<f64> = sum.values(&Inputs::new(x.map(|v| v))).iter().map(|v| v.abs()).collect();
    let floor = 0.05 * median(&sizes);
    let relative: Vec<f64> = sizes.iter().map(|size| 1.0 / (size + floor)).collect();
    let mut deviance = |weights: &[f64]| {
        let data = Data::new(x, y, weights, seen);
        let spread = -2.0 * data.weights.iter().map(|&w| libm::log(w)).sum::<f64>();
        fit(&mut sum, &data, 25, f64::INFINITY)
            .map_or(f64::NAN, |loss| data.deviance(loss) + spread)
    };
    let sound = relative.iter().all(|w| w.is_normal());
    if sound && deviance(&even) > deviance(&relative) + 20.0 { relative } else { even }
}

struct Judge<'a> {
    all: Data,
    /// Each fold's training and test rows.
    folds: Vec<(Data, Data)>,
    unseen: (Inputs, Vec<f64>),
    spans: &'a [Span],
}

impl<'a> Judge<'a> {
    fn new(x: &Matrix, y: &[f64], weights: &[f64], unseen: &[usize], spans: &'a [Span]) -> Self {
        let data = |keep: &dyn Fn(usize) -> bool| {
            Data::new(x, y, weights, &(0..y.len()).filter(|&i| keep(i)).collect::<Vec<_>>())
        };
        let fold = |k: usize| (data(&|i| i % FOLDS != k), data(&|i| i % FOLDS == k));
        let unseen = (Inputs::new(x.select_rows(unseen)), gather(y, unseen));
        Judge {
            all: data(&|_| true),
            folds: (0..FOLDS.min(y.len())).map(fold).collect(),
            unseen,
            spans,
        }
    }

    /// Fits the constants to all rows. The three losses all trade error against complexity, for
    /// ranks of error and of size alone would cancel on a front.
    fn equation(&self, evolved: &Sum) -> Option<Equation> {
        let held_out_rmse = rmse(&self.unseen.1, &evolved.values(&self.unseen.0));
        let mut sum = evolved.clone();
        let loss = fit(&mut sum, &self.all, 100, f64::INFINITY)?;
        let (mut weighted, mut plain) = (Vec::new(), Vec::new());
        for (train, test) in &self.folds {
            let mut refitted = sum.clone();
            fit(&mut refitted, train, 10, f64::INFINITY)?;
            let errors = test.errors(&refitted);
            plain.extend(errors.iter().zip(&test.weights).map(|(error, weight)| error / weight));
            weighted.extend(errors);
        }
        let (n, size) = (plain.len() as f64, sum.size());
        let symbols = (size + 2 * sum.exotic_calls()) as f64;
        let mut familiar = sum.clone();
        familiar.clear_fractions();
        if fit(&mut familiar, &self.all, 5, f64::INFINITY)
            .is_some_and(|reached| reached <= loss * 1.001)
        {
            sum = familiar;
        }
        sum.reduce_phases();
        let sum = self.rounded(sum, loss);
        let squares: Vec<f64> = weighted.iter().map(|error| error * error).collect();
        let (fitted, validated) = (self.all.deviance(loss), self.all.deviance(mean(&squares)));
        // A symbol must gain what the best of a large search gains by chance. On a long table it
        // must also gain a noticeable share of the error.
        let price = 3.0 + n / 500.0;
        let noise = (n.sqrt() * sd(&squares) / mean(&squares).max(f64::MIN_POSITIVE)).min(n);
        let losses = [
            fitted + price * symbols + sum.constants() as f64 * libm::log(n),
            validated + price * symbols,
            validated + (price + noise / 10.0) * symbols,
        ];
        let rmse = (dot(&plain, &plain) / n).sqrt();
        (rmse.is_finite() && is_bounded(&sum, self.spans)).then_some(Equation {
            sum,
            size,
            rmse,
            held_out_rmse,
            owa: 0.0,
            losses,
        })
    }

    /// With the fewest digits that leave the error as it is.
    fn rounded(&self, sum: Sum, loss: f64) -> Sum {
        let with_digits = |digits: usize| {
            let mut short = sum.clone();
            short.each_constant(&mut |value| {
                *value = format!("{value:.*e}", digits - 1).parse().unwrap_or(*value)
            });
            short
        };
        let as_good = |short: &Sum| {
            let errors = self.all.errors(short);
            self.all.deviance(dot(&errors, &errors) / errors.len() as f64)
                < self.all.deviance(loss) + 0.05
        };
        (4..15).map(with_digits).find(as_good).unwrap_or_else(|| with_digits(15))
    }
}

fn front_of(mut equations: Vec<Equation>, orness: f64) -> Front {
    equations.sort_by(|a, b| a.size.cmp(&b.size).then(a.losses[0].total_cmp(&b.losses[0])));
    equations.dedup_by_key(|equation| equation.size);
    let mut lowest = f64::INFINITY;
    equations.retain(|equation| {
        let gains = equation.rmse < lowest;
        lowest = lowest.min(equation.rmse);
        gains
    });
    let scores = vote(&Matrix::from_fn(equations.len(), 3, |i, j| equations[i].losses[j]), orness);
    equations.iter_mut().zip(&scores).for_each(|(equation, score)| equation.owa = *score);
    Front { chosen: argmax(&scores).0, equations }
}
