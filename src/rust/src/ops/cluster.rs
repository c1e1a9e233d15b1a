use selfx_core::cluster::separation::Gaps;
use selfx_core::cluster::{self, Proposal, Sample, algorithms, indices};
use selfx_core::data::record::{Owned, Record, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::all;
use selfx_core::runtime::Control;
use selfx_core::search::selection::components;
use selfx_core::seed::Seed;
use selfx_core::{record, typed};

typed! {
    pub struct Propose<'a> { z: Matrix<'a>, sizes: &'a [i32], ward: Vec<usize>, seed: Seed }
    pub struct Points<'a> { x: Matrix<'a> }
    pub struct Assign<'a> { z: Matrix<'a>, rule: &'a Record<'a> }
}

pub fn propose_clusters(args: Propose, control: &Control) -> Result<Owned> {
    let (z, seed) = (&args.z, args.seed);
    let sizes: Vec<usize> = args.sizes.iter().map(|&k| k as usize).collect();
    let ward: Vec<Vec<usize>> = args.ward.chunks(z.rows()).map(<[usize]>::to_vec).collect();
    let (sample, gaps) = (Sample::new(z, control)?, Gaps::new(z, seed, control)?);
    let proposals = algorithms::propose(&sample, &sizes, &ward, seed, control)?;
    control.expect(2 * proposals.len());
    let separated = control.map(proposals.len(), |i| gaps.separate(&proposals[i]))?;
    let describe = |i: usize| {
        let Proposal { algorithm, partition, rule, .. } = &proposals[i];
        let finer =
            |other: usize| separated[other] && proposals[other].partition.subdivides(partition);
        let first_alike = proposals.iter().position(|other| other.partition == *partition);
        record!(
            "algorithm" => *algorithm,
            "k" => partition.k(),
            "partition" => first_alike.unwrap_or(i),
            "separated" => separated[i],
            "divisible" => (0..proposals.len()).any(finer),
            "indices" => indices::of(&sample, partition).to_vec(),
            "rule" => rule.clone(),
        )
    };
    Ok(record!("proposals" => control.map(proposals.len(), describe)?))
}

pub fn cluster_spreads(args: Points, _: &Control) -> Result<Owned> {
    Ok(record!("value" => args.x.columns().map(cluster::spread).collect::<Vec<_>>()))
}

pub fn assign_clusters(args: Assign, control: &Control) -> Result<Owned> {
    Ok(record!("labels" => positions(&cluster::assign(args.rule, &args.z, control)?)))
}

/// The first two components.
pub fn cluster_map(Points { x }: Points, control: &Control) -> Result<Owned> {
    let pca = components(&x, &all(x.cols()), control)?;
    let loadings = pca.loadings.select(&all(x.cols()), &all(pca.variances.len().min(2)));
    Ok(record!("loadings" => loadings, "eigenvalues" => pca.variances))
}
