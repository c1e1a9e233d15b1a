use selfx_core::error::Result;
use selfx_core::folds::batches::{self, Evidence, Labels};
use selfx_core::folds::dependence::{self, Sorting};
use selfx_core::record;
use selfx_core::record::{Owned, Record, positions};
use selfx_core::runtime::Control;

pub fn neighbours(args: &Record, control: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let runs: Vec<usize> = args.ints("runs")?.iter().map(|&len| len as usize).collect();
    let free = args.indices("free_inputs", x.cols()).ok();
    let sorting = Sorting { runs: &runs, free_inputs: free.as_deref() };
    let (strength, dependent) = dependence::neighbours(x, y, &sorting, control)?;
    Ok(record!("strength" => strength, "dependent" => dependent))
}

pub fn batches(args: &Record, control: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let mut labels = Vec::new();
    for own in args.records("labels")? {
        let (declared, is_input) = (own.flag("declared")?, own.flag("is_input")?);
        labels.push(Labels { codes: own.reals("codes")?, declared, is_input });
    }
    let found = batches::find(x, y, &labels, control)?;
    let (evidence, column) = match found.evidence {
        None => ("none", 0),
        Some(Evidence::Labels(k)) => ("labels", k + 1),
        Some(Evidence::Input(j)) => ("input", j + 1),
        Some(Evidence::Target) => ("target", 0),
        Some(Evidence::Clumps) => ("clumps", 0),
    };
    let doubtful = if let Some(Evidence::Input(j)) = found.doubtful { vec![j] } else { vec![] };
    Ok(record!(
        "doubtful" => positions(&doubtful),
        "groups" => positions(&found.partition.of_row), "originals" => positions(&found.originals),
        "evidence" => evidence, "column" => column,
    ))
}
