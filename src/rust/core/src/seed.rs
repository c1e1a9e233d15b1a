//! Seeds that depend on what a piece of work is, never on where or when it runs.

use rand::{RngExt, SeedableRng};

pub type Rng = rand::rngs::Xoshiro256PlusPlus;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of the numbered part of this work. The mixing is SplitMix64's.
    pub fn part(self, number: usize) -> Seed {
        let mut z = self.0.wrapping_add((number as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Seed(z ^ (z >> 31))
    }

    /// The seed of the named part of this work.
    pub fn named(self, name: &str) -> Seed {
        name.bytes().fold(self, |seed, byte| seed.part(byte.into()))
    }

    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }

    /// At most `most` of the numbers below `n`, without repeats and in ascending order.
    pub fn sample(self, n: usize, most: usize) -> Vec<usize> {
        if n <= most {
            return (0..n).collect();
        }
        let mut chosen = rand::seq::index::sample(&mut self.rng(), n, most).into_vec();
        chosen.sort_unstable();
        chosen
    }
}

/// A standard normal draw by the Box-Muller transform, with the same bits on every platform.
pub fn normal(rng: &mut Rng) -> f64 {
    let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
    radius * libm::cos(std::f64::consts::TAU * rng.random::<f64>())
}
