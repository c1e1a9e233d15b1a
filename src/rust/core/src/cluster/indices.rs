//! Validity indices of a partition.

use super::{Partition, Sample};
use crate::math::simd::dot;
use crate::math::stats::{centred, sum_of_squared_errors};

/// The mean silhouette, Calinski-Harabasz, Davies-Bouldin, and the share of variance explained.
pub fn of(sample: &Sample, partition: &Partition) -> [f64; 4] {
    let (n, k) = (partition.labels.len() as f64, partition.k());
    let centres = partition.centres(sample.points);
    let (mut within, mut radii) = (0.0, vec![0.0; k]);
    for (i, &label) in partition.labels.iter().enumerate() {
        let square = sum_of_squared_errors(&sample.points.row(i), &centres[label]);
        within += square;
        radii[label] += square.sqrt() / partition.sizes[label] as f64;
    }
    let total: f64 = sample.points.columns().map(centred).map(|d| dot(&d, &d)).sum();
    let overlap = |a: usize, b: usize| {
        (radii[a] + radii[b]) / sum_of_squared_errors(&centres[a], &centres[b]).sqrt()
    };
    let worst = |a: usize| (0..k).filter(|&b| b != a).map(|b| overlap(a, b)).fold(0.0, f64::max);
    [
        silhouette(sample, partition),
        (total - within) / (k - 1) as f64 / (within / (n - k as f64)),
        (0..k).map(worst).sum::<f64>() / k as f64,
        1.0 - within / total,
    ]
}

fn silhouette(sample: &Sample, Partition { labels, sizes }: &Partition) -> f64 {
    let of_row = |(distances, &cluster): (&[f64], &usize)| {
        let mut sums = vec![0.0; sizes.len()];
        distances.iter().zip(labels).for_each(|(distance, &label)| sums[label] += distance);
        let others = (0..sizes.len()).filter(|&label| label != cluster);
        let outside = others.map(|c| sums[c] / sizes[c] as f64).fold(f64::INFINITY, f64::min);
        let inside = sums[cluster] / (sizes[cluster] - 1) as f64;
        Some((outside - inside) / outside.max(inside))
            .filter(|s| sizes[cluster] > 1 && s.is_finite())
    };
    sample.distances.columns().zip(labels).filter_map(of_row).sum::<f64>() / labels.len() as f64
}
