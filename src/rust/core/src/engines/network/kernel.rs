//! The forward and backward pass over all rows.
//!
//! Rows lie side by side in tiles, so every step is one loop over a tile and vectorises whatever
//! the number of inputs or units. Training needs no more than single precision, which doubles the
//! rows an instruction handles; sums over many tiles are kept in double precision.

use super::Shape;
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::simd::{logistic, multiply_add};
use crate::runtime::Control;
use multiversion::multiversion;
use multiversion::target::target_cfg_f;

const LANES: usize = 16;
pub const TILE: usize = 4 * LANES;
/// Single-precision sums are moved into double precision after this many tiles.
const RUN: usize = 64;

/// One number for each row of a tile.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Tile(pub [f32; TILE]);

/// A sum over rows that is still spread over the lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Sum([f32; LANES]);

impl Tile {
    pub const ZERO: Tile = Tile([0.0; TILE]);

    /// `Σ weight · input`
    #[inline(always)]
    pub fn combine<const FUSED: bool>(weights: &[f32], inputs: &[Tile]) -> Tile {
        let mut sum = Tile::ZERO;
        for (&weight, input) in weights.iter().zip(inputs) {
            sum = sum.zip(input, |sum, input| multiply_add::<FUSED>(weight, input, sum));
        }
        sum
    }

    #[inline(always)]
    pub fn zip(mut self, other: &Tile, f: impl Fn(f32, f32) -> f32) -> Tile {
        for l in 0..TILE {
            self.0[l] = f(self.0[l], other.0[l]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(f32) -> f32) -> Tile {
        self.zip(&Tile::ZERO, |value, _| f(value))
    }
}

impl Sum {
    /// Adds `Σ a · b` over the tile's rows.
    #[inline(always)]
    pub fn add<const FUSED: bool>(&mut self, a: &Tile, b: &Tile) {
        let mut lanes = self.0;
        for (l, lane) in lanes.iter_mut().enumerate() {
            for at in [l, l + LANES, l + 2 * LANES, l + 3 * LANES] {
                *lane = multiply_add::<FUSED>(a.0[at], b.0[at], *lane);
            }
        }
        self.0 = lanes;
    }

    /// The total, leaving 0 behind.
    #[inline(always)]
    pub fn take(&mut self) -> f64 {
        let lanes = std::mem::take(&mut self.0);
        let eight: [f32; 8] = std::array::from_fn(|l| lanes[l] + lanes[l + 8]);
        let four: [f32; 4] = std::array::from_fn(|l| eight[l] + eight[l + 4]);
        f64::from((four[0] + four[2]) + (four[1] + four[3]))
    }
}

/// A table in tiles. Each group holds the inputs, a tile of ones and the target. Past the last
/// row all are 0, so the ones also mark the real rows.
pub struct Tiled {
    pub tiles: Vec<Tile>,
    pub width: usize,
}

impl Tiled {
    pub fn new(x: &Matrix, y: &[f64]) -> Tiled {
        let (ones, width) = (vec![1.0; y.len()], x.cols() + 2);
        let mut tiles = vec![Tile::ZERO; y.len().div_ceil(TILE) * width];
        for (j, column) in x.columns().chain([&ones[..], y]).enumerate() {
            for (i, &value) in column.iter().enumerate() {
                tiles[i / TILE * width + j].0[i % TILE] = value as f32;
            }
        }
        Tiled { tiles, width }
    }
}

/// Weights in single precision. One that has decayed to nothing becomes 0, because subnormal
/// numbers are slow.
pub fn narrow(weights: &[f64]) -> Vec<f32> {
    weights.iter().map(|&w| if w.abs() < 1e-10 { 0.0 } else { w as f32 }).collect()
}

/// Computes `½ Σ error²` and its gradient for one table.
pub struct Passes {
    data: Tiled,
    shape: Shape,
    hidden: Vec<Tile>,
    sums: Vec<Sum>,
    /// For each group, its rows' weights; 0 past the last row.
    weights: Vec<Tile>,
}

impl Passes {
    pub fn new(x: &Matrix, y: &[f64], weights: Option<&[f64]>, shape: Shape) -> Passes {
        let weight = |i: usize| {
            if i < y.len() { weights.map_or(1.0, |weights| weights[i] as f32) } else { 0.0 }
        };
        let hidden = vec![Tile([1.0; TILE]); shape.hidden + 1];
        Passes {
            weights: (0..y.len())
                .step_by(TILE)
                .map(|first| Tile(std::array::from_fn(|l| weight(first + l))))
                .collect(),
            data: Tiled::new(x, y),
            shape,
            hidden,
            sums: vec![Sum::default(); shape.weights()],
        }
    }

    pub fn set_target(&mut self, y: &[f64]) {
        let Tiled { tiles, width } = &mut self.data;
        for (i, &value) in y.iter().enumerate() {
            tiles[(i / TILE + 1) * *width - 1].0[i % TILE] = value as f32;
        }
    }

    pub fn loss(
        &mut self,
        weights: &[f64],
        gradient: &mut [f64],
        control: &Control,
    ) -> Result<f64> {
        let weights = narrow(weights);
        gradient.fill(0.0);
        let mut squares = 0.0;
        for run in self.data.tiles.chunks(RUN * self.data.width).zip(self.weights.chunks(RUN)) {
            control.check()?;
            squares += pass(run, self.shape, &weights, &mut self.hidden, &mut self.sums, gradient);
        }
        Ok(squares / 2.0)
    }
}

/// Adds one run's gradient to `gradient`, and returns its sum of squared errors.
#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f+fma", "x86_64+avx2+fma")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2+fma")))]
fn pass(
    (run, counts): (&[Tile], &[Tile]),
    shape: Shape,
    weights: &[f32],
    hidden: &mut [Tile],
    sums: &mut [Sum],
    gradient: &mut [f64],
) -> f64 {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let fan_in = shape.inputs + 1;
    let (units, output) = weights.split_at(shape.output());
    let (unit_sums, output_sums) = sums.split_at_mut(shape.output());
    let mut squares = 0.0;
    for (group, count) in run.chunks_exact(fan_in + 1).zip(counts) {
        let (inputs, target) = (&group[..fan_in], &group[fan_in]);
        for (unit, value) in units.chunks_exact(fan_in).zip(hidden.iter_mut()) {
            *value = Tile::combine::<FUSED>(unit, inputs);
        }
        for value in &mut hidden[..shape.hidden] {
            *value = value.map(logistic::<FUSED>);
        }
        let residual = Tile::combine::<FUSED>(output, hidden)
            .zip(target, |predicted, target| predicted - target);
        let error = residual.zip(count, |residual, count| residual * count);
        let mut square = Sum::default();
        square.add::<FUSED>(&error, &residual);
        squares += square.take();

        for (sum, value) in output_sums.iter_mut().zip(hidden.iter()) {
            sum.add::<FUSED>(&error, value);
        }
        for ((sums, value), &weight) in unit_sums.chunks_exact_mut(fan_in).zip(&*hidden).zip(output)
        {
            let delta = error.zip(value, |error, h| error * weight * (h - h * h));
            for (sum, input) in sums.iter_mut().zip(inputs) {
                sum.add::<FUSED>(&delta, input);
            }
        }
    }
    for (total, sum) in gradient.iter_mut().zip(sums) {
        *total += sum.take();
    }
    squares
}
