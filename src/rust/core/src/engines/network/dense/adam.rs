//! Loshchilov and Hutter's AdamW, from "Decoupled Weight Decay Regularization".

use multiversion::multiversion;

/// The share of a running mean that each step keeps: of the gradient, and of its square.
const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.98;

pub struct Parameters {
    pub values: Vec<f32>,
    pub gradient: Vec<f32>,
    /// The running mean of the values, which is quieter than they are.
    average: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
}

/// How far one step goes, and the share of that by which it draws the values toward 0.
#[derive(Clone, Copy)]
pub struct Pace {
    pub rate: f32,
    pub decay: f32,
    /// The weight of the new values in their running mean.
    pub recency: f32,
}

impl Parameters {
    pub fn new(values: Vec<f32>) -> Parameters {
        let zeros = vec![0.0; values.len()];
        let average = values.clone();
        Parameters {
            values,
            average,
            gradient: zeros.clone(),
            means: zeros.clone(),
            squares: zeros,
        }
    }

    /// Puts the running mean in the place of the values, or back.
    pub fn swap_average(&mut self) {
        std::mem::swap(&mut self.values, &mut self.average);
    }

    pub fn step(&mut self, pace: Pace) {
        step(self, pace);
    }
}

#[cfg_attr(rustc_1_89, multiversion(targets("x86_64+avx512f", "x86_64+avx2")))]
#[cfg_attr(not(rustc_1_89), multiversion(targets("x86_64+avx2")))]
fn step(Parameters { values, gradient, average, means, squares }: &mut Parameters, pace: Pace) {
    let kept = 1.0 - pace.rate * pace.decay;
    for (((value, slope), mean), square) in values.iter_mut().zip(gradient).zip(means).zip(squares)
    {
        // The small terms keep the numbers from going subnormal, which is slow.
        *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * *slope + 1e-20;
        *square = SQUARE_MOMENTUM * *square + (1.0 - SQUARE_MOMENTUM) * *slope * *slope + 1e-14;
        *value = kept * *value - pace.rate * *mean / square.sqrt();
    }
    for (average, value) in average.iter_mut().zip(values) {
        *average += pace.recency * (*value - *average);
    }
}
