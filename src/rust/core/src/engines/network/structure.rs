//! The probabilistic search over network structures of Bukhtoyarov and Semenkin, "A Comprehensive
//! Evolutionary Approach for Neural Network Ensembles Automatic Design".

use super::deep::{ACTIVATIONS, Genes, LAYERS, Network, WIDTH};
use crate::error::Result;
use crate::math::draw::pick;
use crate::seed::{Rng, Seed};
use rand::RngExt;
use rayon::prelude::*;

const VALUES: usize = ACTIVATIONS.len() + 1;
/// For each layer, the weight of each value of a gene.
type Frequencies = [[f64; VALUES]; LAYERS];

pub struct Individual {
    pub genes: Genes,
    pub network: Network,
    pub error: f64,
}

/// One gene in each string, on average, mutates to any value.
fn sample(frequencies: &Frequencies, rng: &mut Rng) -> Genes {
    frequencies.map(|weights| {
        std::array::from_fn(|_| {
            let mutates = rng.random_ratio(1, (LAYERS * WIDTH) as u32);
            pick(if mutates { &[1.0; VALUES] } else { &weights }, rng) as u8
        })
    })
}

/// Among parents that are drawn by rank from a sorted population.
fn frequencies(population: &[Individual], rng: &mut Rng) -> Frequencies {
    let ranks: Vec<f64> = (1..=population.len()).rev().map(|rank| rank as f64).collect();
    let mut counts = [[0.0; VALUES]; LAYERS];
    for _ in 0..population.len().div_ceil(2) {
        for (counts, layer) in counts.iter_mut().zip(population[pick(&ranks, rng)].genes) {
            layer.into_iter().for_each(|gene| counts[gene as usize] += 1.0);
        }
    }
    counts
}

/// The last population, best first. `evaluate` trains a network and gives its error.
pub fn search(
    size: usize,
    generations: usize,
    seed: Seed,
    evaluate: impl Fn(&Genes, Seed) -> Result<(Network, f64)> + Sync,
) -> Result<Vec<Individual>> {
    let absent_by_half =
        std::array::from_fn(|value| if value == 0 { (VALUES - 1) as f64 } else { 1.0 });
    let (mut weights, mut population, mut rng) = ([absent_by_half; LAYERS], Vec::new(), seed.rng());
    for generation in 0..generations {
        let strings: Vec<Genes> = (0..size).map(|_| sample(&weights, &mut rng)).collect();
        let grow = |(k, genes): (usize, Genes)| {
            let (network, error) = evaluate(&genes, seed.part(generation).part(k))?;
            Ok(Individual { genes, network, error })
        };
        population
            .extend(strings.into_par_iter().enumerate().map(grow).collect::<Result<Vec<_>>>()?);
        population.sort_by(|a, b| a.error.total_cmp(&b.error));
        population.truncate(size);
        weights = frequencies(&population, &mut rng);
    }
    Ok(population)
}
