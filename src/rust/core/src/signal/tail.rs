//! Where the bulk of some distances ends, and a few others begin after a gap.
//!
//! The gap is judged against a power law that is fitted to the bulk's own tail, by the estimator of
//! Hill, "A simple general approach to inference about the tail of a distribution". So a heavy tail
//! raises the bar for itself.

/// Distances are counted in bins of equal ratio, which are numbered by a double's leading bits.
const BINS_PER_DOUBLING: f64 = 8.0;
const OTHER_BITS: u32 = 49;
/// The tail is estimated from the bulk's largest so many distances, or from half of a small bulk.
const TAIL: usize = 20;
const LEAST_BULK: usize = 12;
/// No tail counts as lighter than a normal one in a few hundred rows, in doublings of Hill's index.
const LIGHTEST: f64 = 0.2;
/// More than this share is a second population, and not a few stray values.
const MOST_SHARE: f64 = 0.3;

/// Finds the gaps that span the `ratio`, and that the tail would leave with at most the `chance`.
/// Gives the least distance beyond each, outermost first.
///
/// Distances that are zero or missing are not counted.
pub fn gaps(distances: impl Iterator<Item = f64>, ratio: f64, chance: f64) -> Vec<f64> {
    let mut counts = vec![0_usize; 1 << (63 - OTHER_BITS)];
    for distance in distances.filter(|&distance| distance > 0.0 && distance.is_finite()) {
        counts[(distance.to_bits() >> OTHER_BITS) as usize] += 1;
    }
    let bins: Vec<usize> = (0..counts.len()).rev().filter(|&bin| counts[bin] > 0).collect();
    let doublings = |outer: usize, inner: usize| (outer - inner) as f64 / BINS_PER_DOUBLING;
    let (total, mut outside, mut limits) = (counts.iter().sum::<usize>(), 0, Vec::new());
    for k in 1..bins.len() {
        outside += counts[bins[k - 1]];
        if outside as f64 > MOST_SHARE * total as f64 || total - outside < LEAST_BULK {
            break;
        }
        let bulk = bins[k..].iter().flat_map(|&bin| std::iter::repeat_n(bin, counts[bin]));
        let tail: Vec<usize> = bulk.take(TAIL.min((total - outside) / 2) + 1).collect();
        let count = (tail.len() - 1) as f64;
        // Another such gap, as before a second operating level, is no part of the tail.
        let spacing = |rank: usize| doublings(tail[rank - 1], tail[rank]);
        let widest = (1..tail.len()).max_by(|&a, &b| spacing(a).total_cmp(&spacing(b)));
        let ranks = (1..tail.len())
            .filter(|&rank| Some(rank) != widest || spacing(rank) < libm::log2(ratio));
        let hill_sum: f64 = ranks.map(|rank| rank as f64 * spacing(rank)).sum();
        let gap = doublings(bins[k - 1], bins[k]);
        let relative_gap = outside as f64 * gap / hill_sum.max(LIGHTEST * count);
        if gap >= libm::log2(ratio) && libm::pow(1.0 + relative_gap, -count) < chance {
            limits.push(f64::from_bits((bins[k - 1] as u64) << OTHER_BITS));
        }
    }
    limits
}
