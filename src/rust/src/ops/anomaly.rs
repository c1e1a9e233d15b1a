use selfx_core::anomaly::Verdicts;
use selfx_core::anomaly::detector::Detector;
use selfx_core::anomaly::paper::{self, Filter};
use selfx_core::error::Result;
use selfx_core::record;
use selfx_core::record::{Owned, Record};
use selfx_core::runtime::Control;

fn pack(verdicts: Verdicts) -> Owned {
    record!("votes" => verdicts.votes, "score" => verdicts.score, "variable" => verdicts.variable)
}

/// `filters` has a row for each variable: N, nu, h and MaxChanges.
pub fn paper(args: &Record, control: &Control) -> Result<Owned> {
    let (x, given) = (args.matrix("x")?, args.matrix("filters")?);
    let filter = |j: usize| Filter {
        memory: given.at(j, 0),
        drift: given.at(j, 1),
        limit: given.at(j, 2),
        max_changes: given.at(j, 3) as usize,
    };
    let filters: Vec<Filter> = (0..x.cols()).map(filter).collect();
    let (reference, threshold) = (args.indices("reference", x.rows())?, args.real("threshold")?);
    Ok(pack(paper::detect(x, &reference, &filters, threshold, args.real("orness")?, control)?))
}

pub fn fit(args: &Record, control: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let reference = args.indices("reference", x.rows())?;
    Ok(Detector::fit(x, &reference, args.flag("trusted")?, control)?.into_record())
}

/// The verdicts on `x`, and the `core` of the detector after those rows.
pub fn advance(args: &Record, control: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let mut detector = Detector::from_record(args.record("core")?, x.cols())?;
    let verdicts = detector.advance(x, args.real("leniency")?, args.real("orness")?, control)?;
    Ok(pack(verdicts).with("core", detector.into_record()))
}
