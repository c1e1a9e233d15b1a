//! An evolved ensemble on z-scores: a pool of networks from [`structure::search`], combined by a
//! formula from genetic programming. A quarter of the rows is kept from the networks for that.

use super::about::{About, Family};
use super::fitted::{Fitted, Loaded, on_scale};
use super::{Job, Learner};
use crate::data::record::{Owned, Record};
use crate::data::scale::Scaled;
use crate::engines::expression::evaluate::Inputs;
use crate::engines::expression::fit::{Data, fit};
use crate::engines::expression::grammar::Grammar;
use crate::engines::expression::search::{Island, Search};
use crate::engines::expression::{Factor, Sum, Term};
use crate::engines::network::deep::{ACTIVATIONS, Genes, LAYERS, Network, WIDTH};
use crate::engines::network::kernel::Tiled;
use crate::engines::network::structure::{self, Individual};
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::{Matrix, gather};
use crate::math::stats::{mean, range, rmse};
use crate::record;
use crate::runtime::Control;
use rand::seq::SliceRandom;
use rayon::prelude::*;

pub struct Evolved;

impl Learner for Evolved {
    fn about(&self) -> About {
        About::new(
            Family::added("runEvolved", "Evolved Ensembles"),
            "evolved",
            "evolved ensemble of networks",
        )
        .entry("evolved_average", "average of evolved networks", 1)
        .entry("evolved_best", "best evolved network", 2)
        .hyperparameter("population", 30.0, 2.0, 1_000.0)
        .hyperparameter("generations", 6.0, 1.0, 1_000.0)
        .hyperparameter("pool", 20.0, 1.0, 100.0)
        .work(400, 2_000)
    }

    fn fit(&self, job: &Job) -> Result<Owned> {
        let data = Scaled::z_scores(job.x, job.y);
        let mut rows: Vec<usize> = (0..data.y.len()).collect();
        if !job.rows_depend {
            rows.shuffle(&mut job.seed.named("rows").rng());
        }
        let (train, held) = rows.split_at(rows.len() - rows.len().div_ceil(4));
        let tiled = |rows: &[usize]| Tiled::new(&data.x.select_rows(rows), &gather(&data.y, rows));
        let (training, testing, held_y) = (tiled(train), tiled(held), gather(&data.y, held));
        let improve = |mut network: Network, rounds: usize| {
            network.train(&training, train.len(), rounds, job.control)?;
            let error = rmse(&held_y, &network.predict(&testing, held.len()));
            Ok((network, error))
        };
        let (size, generations) =
            (job.options.count("population"), job.options.count("generations"));
        let mut pool = structure::search(size, generations, job.seed, |genes, seed| {
            improve(Network::new(genes, job.x.cols(), &mut seed.rng()), 3)
        })?;
        pool.truncate(job.options.count("pool"));
        pool.par_iter_mut().try_for_each(|member| {
            let (network, error) = improve(member.network.clone(), 15)?;
            if error < member.error {
                (member.network, member.error) = (network, error);
            }
            Ok(())
        })?;
        pool.sort_by(|a, b| a.error.total_cmp(&b.error));

        let outputs: Vec<_> =
            pool.iter().map(|member| member.network.predict(&testing, held.len())).collect();
        let formula =
            combine(&Matrix::from_columns(held.len(), &outputs), &held_y, range(&data.y), job)?;
        let pack = |Individual { genes, network, .. }: Individual| {
            let genes: Vec<i32> = genes.concat().into_iter().map(i32::from).collect();
            record!("genes" => genes, "weights" => network.weights)
        };
        let fitted = record!(
            "networks" => pool.into_iter().map(pack).collect::<Vec<_>>(),
            "formula" => formula.as_ref().map(Sum::to_record).unwrap_or_default(),
        );
        Ok(data.attach(fitted))
    }

    fn load<'a>(&self, record: &'a Record, inputs: usize) -> Result<Loaded<'a>> {
        let networks = record.records("networks")?;
        intact(!networks.is_empty(), "networks")?;
        let networks: Vec<Network> =
            networks.into_iter().map(|stored| unpack(stored, inputs)).collect::<Result<_>>()?;
        let formula = Some(record.record("formula")?).filter(|formula| !formula.fields.is_empty());
        let formula =
            formula.map(|formula| Sum::from_record(formula, networks.len())).transpose()?;
        on_scale(record, inputs, Pool { networks, formula })
    }
}

/// Without a formula, the networks are averaged.
struct Pool {
    networks: Vec<Network>,
    formula: Option<Sum>,
}

impl Fitted for Pool {
    fn predict(&self, x: &Matrix, control: &Control) -> Result<Vec<f64>> {
        Ok(self.outputs(x, control)?.swap_remove(0))
    }

    fn outputs(&self, x: &Matrix, control: &Control) -> Result<Vec<Vec<f64>>> {
        let tiled = Tiled::new(&x.map(|value| value.clamp(-1e6, 1e6)), &vec![0.0; x.rows()]);
        let output =
            |network: &Network| control.check().map(|()| network.predict(&tiled, x.rows()));
        let outputs: Vec<Vec<f64>> = self.networks.iter().map(output).collect::<Result<_>>()?;
        let pool = Matrix::from_columns(x.rows(), &outputs);
        Ok(vec![
            combined(self.formula.as_ref(), &pool),
            combined(None, &pool),
            pool.col(0).to_vec(),
        ])
    }

    fn describe(&self) -> Owned {
        record!("networks" => self.networks.iter().map(layers_in_words).collect::<Vec<_>>())
            .with_some("formula", self.formula.as_ref().map(Sum::to_record))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        self.export_output(x, 0)
    }

    fn export_output<'g>(&self, x: Tensor<'g>, output: usize) -> Result<Tensor<'g>> {
        let x = x.max(-1e6).min(1e6);
        let pool = Tensor::join(
            &self.networks.iter().map(|network| network.export(x)).collect::<Vec<_>>(),
        );
        let mean = pool.by_row("ReduceMean");
        Ok(match (output, &self.formula) {
            (0, Some(formula)) => {
                let values = formula.export(pool)?;
                let held = values.max(pool.by_row("ReduceMin")).min(pool.by_row("ReduceMax"));
                values.abs().at_most(f64::MAX).pick(held, mean)
            }
            (2, _) => pool.column(0),
            _ => mean,
        })
    }
}

fn layers_in_words(network: &Network) -> String {
    let hidden = &network.layers[..network.layers.len() - 1];
    let words = |layer: &Vec<u8>| {
        layer.iter().map(|&gene| ACTIVATIONS[gene as usize - 1]).collect::<Vec<_>>().join(" ")
    };
    hidden.iter().map(words).chain(["output".into()]).collect::<Vec<_>>().join(" > ")
}

fn unpack(record: &Record, inputs: usize) -> Result<Network> {
    let numbers = record.ints("genes")?;
    let known = |gene: &i32| (0..=ACTIVATIONS.len() as i32).contains(gene);
    intact(numbers.len() == LAYERS * WIDTH && numbers.iter().all(known), "genes")?;
    let genes: Genes =
        std::array::from_fn(|l| std::array::from_fn(|k| numbers[l * WIDTH + k] as u8));
    let layers = Network::layers_of(&genes);
    let weights = record.finite("weights", Network::fan_ins(&layers, inputs).len())?.to_vec();
    Ok(Network { layers, weights })
}

/// The formula's value, held between the least and the greatest output; or else the average.
fn combined(formula: Option<&Sum>, pool: &Matrix) -> Vec<f64> {
    let values = formula.map(|formula| formula.values(&Inputs::new(pool.map(|value| value))));
    let combine_row = |i: usize| {
        let (outputs, value) = (pool.row(i), values.as_ref().map_or(f64::NAN, |values| values[i]));
        let (lo, hi) = range(&outputs);
        if value.is_finite() { value.max(lo).min(hi) } else { mean(&outputs) }
    };
    (0..pool.rows()).map(combine_row).collect()
}

/// Evolves a formula on two thirds of the rows. It must beat the average on the other third.
fn combine(pool: &Matrix, y: &[f64], (lo, hi): (f64, f64), job: &Job) -> Result<Option<Sum>> {
    let (check, evolve): (Vec<usize>, Vec<usize>) = (0..y.len()).partition(|i| i % 3 == 2);
    if check.len() < 3 {
        return Ok(None);
    }
    let (ones, spans) = (vec![1.0; y.len()], vec![(lo - 0.5, hi + 0.5); pool.cols()]);
    let search = Search {
        data: &Data::new(pool, y, &ones, &evolve),
        grammar: &Grammar::arithmetic(pool.cols()),
        spans: &spans,
    };
    let mut island = Island::new(job.seed.named("formula"));
    // Weighted sums of the best few are the first parents.
    for count in 1..=pool.cols().min(8) {
        let terms = (0..count).map(|k| Term::plain(vec![Factor::input(k, 1.0)]));
        island.offer(Sum(terms.collect()), &search);
    }
    island.evolve(&search, 2_000, job.control)?;
    let error = |formula: Option<&Sum>| {
        rmse(&gather(y, &check), &combined(formula, &pool.select_rows(&check)))
    };
    let mut best = island
        .best(3.0)
        .map(|candidate| candidate.sum.clone())
        .filter(|sum| error(Some(sum)) < 0.9 * error(None));
    if let Some(sum) = &mut best {
        fit(sum, &Data::new(pool, y, &ones, &(0..y.len()).collect::<Vec<_>>()), 25, f64::INFINITY);
    }
    Ok(best)
}
