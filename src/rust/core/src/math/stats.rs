//! Summaries, quantiles and ranks of a slice of finite numbers.

use super::simd::dot;

/// The mean, taken about the first value so that a large offset costs no precision.
pub fn mean(values: &[f64]) -> f64 {
    let first = values.first().copied().unwrap_or(f64::NAN);
    first + values.iter().map(|v| v - first).sum::<f64>() / values.len() as f64
}

pub fn weighted_mean(values: &[f64], weights: Option<&[f64]>) -> f64 {
    let (Some(weights), Some(first)) = (weights, values.first()) else { return mean(values) };
    first
        + values.iter().zip(weights).map(|(v, w)| w * (v - first)).sum::<f64>()
            / weights.iter().sum::<f64>()
}

pub fn centred(values: &[f64]) -> Vec<f64> {
    let centre = mean(values);
    values.iter().map(|v| v - centre).collect()
}

/// The standard deviation with divisor n - 1; 0 for a single value.
pub fn sd(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|v| (v - centre) * (v - centre)).sum();
    (squares / (values.len().max(2) - 1) as f64).sqrt()
}

pub fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(lo, hi), &v| (lo.min(v), hi.max(v)))
}

/// The number of different values, counted up to `most`.
pub fn distinct(values: impl Iterator<Item = f64>, most: usize) -> usize {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
            if seen.len() == most {
                break;
            }
        }
    }
    seen.len()
}

/// The last decimal place that the values use, from 1 down to 1e-9; or 0 if they use more.
pub fn decimal_step(values: &[f64]) -> f64 {
    let is_whole = |v: f64| (v - v.round()).abs() <= 1e-13 * v.abs();
    let scales = (0..=9).map(|digits| f64::from(10_i32.pow(digits)));
    let mut fitting = scales.filter(|scale| values.iter().all(|value| is_whole(value * scale)));
    fitting.next().map_or(0.0, f64::recip)
}

pub fn sum_of_squared_errors(observed: &[f64], predicted: &[f64]) -> f64 {
    observed.iter().zip(predicted).map(|(o, p)| (o - p) * (o - p)).sum()
}

pub fn rmse(observed: &[f64], predicted: &[f64]) -> f64 {
    (sum_of_squared_errors(observed, predicted) / observed.len() as f64).sqrt()
}

/// Pearson's correlation; NaN if either side is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = (centred(a), centred(b));
    (dot(&a, &b) / (dot(&a, &a).sqrt() * dot(&b, &b).sqrt())).clamp(-1.0, 1.0)
}

/// The quantile of R's type 7, in linear time. It reorders `values`.
pub fn quantile(values: &mut [f64], probability: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let position = probability * (values.len() - 1) as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    match position.fract() {
        0.0 => below,
        part => below + part * (range(above).0 - below),
    }
}

pub fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    // Integers compare more quickly, and these are in the order of `f64::total_cmp`. Making them
    // twice gives the values back.
    let reorder = |bits: &mut i64| *bits ^= (((*bits >> 63) as u64) >> 1) as i64;
    let keys: &mut [i64] = bytemuck::cast_slice_mut(&mut values);
    keys.iter_mut().for_each(reorder);
    keys.sort_unstable();
    keys.iter_mut().for_each(reorder);
    values
}

/// [`quantile`] for values that are sorted already.
pub fn sorted_quantile(sorted: &[f64], probability: f64) -> f64 {
    let position = probability * sorted.len().saturating_sub(1) as f64;
    let at = |index: f64| sorted.get(index as usize).copied().unwrap_or(f64::NAN);
    at(position) + position.fract() * (at(position.ceil()) - at(position))
}

pub fn median(values: &[f64]) -> f64 {
    quantile(&mut values.to_vec(), 0.5)
}

/// The indices that sort `values` upwards, with ties in their given order.
pub fn order(values: &[f64]) -> Vec<usize> {
    // An integer with the same order as the double sorts faster. Adding 0 turns -0 into 0.
    let key = |v: f64| {
        let bits = (v + 0.0).to_bits() as i64;
        bits ^ (((bits >> 63) as u64) >> 1) as i64
    };
    let mut keyed: Vec<(i64, usize)> = values.iter().map(|&v| key(v)).zip(0..).collect();
    keyed.sort_by_key(|pair| pair.0);
    keyed.into_iter().map(|(_, index)| index).collect()
}

/// Ranks from 1 for the smallest value, with ties averaged.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        for &i in tied {
            ranks[i] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}

pub fn skewness(values: &[f64]) -> f64 {
    let spread = sd(values);
    mean(&centred(values).iter().map(|d| (d / spread).powi(3)).collect::<Vec<_>>())
}

/// By how many standard errors the mean of `values` is above 0.
pub fn t_statistic(values: &[f64]) -> f64 {
    mean(values) / (sd(values) / (values.len() as f64).sqrt()).max(1e-300)
}

/// At most `most` evenly spaced ones of the `items`, with the first and the last.
pub fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let (n, count) = (items.len(), items.len().min(most));
    let step = (n as f64 - 1.0) / (count.max(2) - 1) as f64;
    (0..count).map(|k| items[(1.0 + k as f64 * step).round_ties_even() as usize - 1]).collect()
}

/// The numbers below `n`.
pub fn all(n: usize) -> Vec<usize> {
    (0..n).collect()
}
