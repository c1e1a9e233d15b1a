use super::seed;
use selfx_core::error::Result;
use selfx_core::features::relief::{QUERIES, Relief};
use selfx_core::features::{cutoffs, horn, pca};
use selfx_core::math::eigen::Components;
use selfx_core::matrix::Matrix;
use selfx_core::record;
use selfx_core::record::{Owned, Record, positions};
use selfx_core::runtime::Control;
use selfx_core::scale::{Normalisation, Scaling};

/// The PCA of z-scores, with the `loadings` of as many leading components as `keep` says.
pub fn pca(args: &Record, control: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let components = Components::of(&Scaling::fit(Normalisation::ZScore, x).apply(x), control)?;
    let keep = args.count("keep")?.min(components.variances.len());
    Ok(record!(
        "weights" => pca::weights(&components),
        "kept" => pca::kept(&components).map(|count| count as i32).to_vec(),
        "dependent" => positions(&pca::dependent(&components)),
        "loadings" => Matrix::from_fn(x.cols(), keep, |j, k| components.loadings.at(j, k)),
        "eigenvalues" => components.variances,
    ))
}

pub fn horn(args: &Record, control: &Control) -> Result<Owned> {
    let (variances, rows) = (args.reals("eigenvalues")?, args.count("rows")?);
    Ok(record!("factors" => horn::factors(variances, rows, variances.len(), seed(args)?, control)?))
}

/// The weights on the `train` rows of each split. They are absent where the target tells nothing.
pub fn relief(args: &Record, control: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let relief =
        Relief { x, y, classes: args.count("classes")?, neighbours: args.count("neighbours")? };
    let splits = args.records("splits")?;
    for split in &splits {
        control.expect(split.ints("train")?.len().min(QUERIES));
    }
    let mut folds = Vec::new();
    for (number, split) in splits.into_iter().enumerate() {
        let rows = split.indices("train", x.rows())?;
        let weights = relief.weights(&rows, seed(args)?.part(number), control)?;
        folds.push(weights.map_or(record!(), |weights| record!("weights" => weights)));
    }
    Ok(record!("folds" => folds))
}

pub fn cutoffs(args: &Record, _: &Control) -> Result<Owned> {
    Ok(record!("chosen" => cutoffs::select(args.reals("weights")?, args.count("k")?)))
}
