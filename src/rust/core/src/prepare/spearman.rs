//! The p-value of Spearman's rho without ties, as in Best and Roberts, "Algorithm AS 89: The Upper
//! Tail Probabilities of Spearman's Rho": by enumeration up to nine rows, then by an Edgeworth
//! series.

use crate::math::normal::upper_tail;
use std::sync::LazyLock;

const ENUMERATED: usize = 9;

/// For each number of rows, how many permutations have each sum of squared rank differences.
static COUNTS: LazyLock<Vec<Vec<f64>>> =
    LazyLock::new(|| (0..=ENUMERATED).map(enumerate).collect());

/// Builds the counts up over the sets of ranks that the first rows take.
fn enumerate(n: usize) -> Vec<f64> {
    let largest = (n * n * n - n) / 3;
    let mut counts = vec![vec![0.0; largest + 1]; 1 << n];
    counts[0][0] = 1.0;
    for taken in 0..1_usize << n {
        for rank in (0..n).filter(|rank| taken & (1 << rank) == 0) {
            let square = rank.abs_diff(taken.count_ones() as usize).pow(2);
            for sum in square..=largest {
                counts[taken | (1 << rank)][sum] += counts[taken][sum - square];
            }
        }
    }
    counts.swap_remove((1 << n) - 1)
}

pub fn p_value(rho: f64, rows: usize) -> f64 {
    let n = rows as f64;
    let middle = (n * n * n - n) / 6.0;
    // The distribution is symmetric, so the upper tail serves for either sign.
    let sum = (middle * (1.0 + rho.abs())).round();
    let tail = if rows <= ENUMERATED {
        COUNTS[rows][sum as usize..].iter().sum::<f64>() / COUNTS[rows].iter().sum::<f64>()
    } else {
        let (b, x) = (1.0 / n, ((sum - 1.0) / middle - 1.0) * (n - 1.0).sqrt());
        let y = x * x;
        let inner = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 4.6e-4 * y));
        let outer = -0.0758 + b * (0.1033 + 0.3932 * b) - y * b * inner;
        let series = x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * outer);
        series * libm::exp(-y / 2.0) + upper_tail(x)
    };
    (2.0 * tail).clamp(0.0, 1.0)
}
