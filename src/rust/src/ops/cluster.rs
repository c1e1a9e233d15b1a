use super::seed;
use selfx_core::cluster::separation::Gaps;
use selfx_core::cluster::{self, Proposal, Sample, algorithms, indices};
use selfx_core::error::Result;
use selfx_core::record;
use selfx_core::record::{Owned, Record, positions};
use selfx_core::runtime::Control;

pub fn propose(args: &Record, control: &Control) -> Result<Owned> {
    let (z, seed) = (args.matrix("z")?, seed(args)?);
    let sizes: Vec<usize> = args.ints("sizes")?.iter().map(|&k| k as usize).collect();
    let labels = args.indices("ward", z.rows())?;
    let ward: Vec<Vec<usize>> = labels.chunks(z.rows()).map(<[usize]>::to_vec).collect();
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

pub fn spreads(args: &Record, _: &Control) -> Result<Owned> {
    Ok(record!("value" => args.matrix("x")?.columns().map(cluster::spread).collect::<Vec<_>>()))
}

pub fn assign(args: &Record, control: &Control) -> Result<Owned> {
    let labels = cluster::assign(args.record("rule")?, args.matrix("z")?, control)?;
    Ok(record!("labels" => positions(&labels)))
}
