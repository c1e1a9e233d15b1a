use selfx_core::anomaly::Verdicts;
use selfx_core::anomaly::detector::Detector;
use selfx_core::anomaly::paper::{self, Filter};
use selfx_core::data::record::{Owned, Record};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Paper<'a> {
        x: Matrix<'a>,
        reference: Vec<usize>,
        /// A row for each variable: N, nu, h and MaxChanges.
        filters: Matrix<'a>,
        threshold: f64,
        orness: f64,
    }
    pub struct Fit<'a> { x: Matrix<'a>, reference: Vec<usize>, trusted: bool }
    pub struct Advance<'a> { x: Matrix<'a>, core: &'a Record<'a>, leniency: f64, orness: f64 }
}

fn pack(verdicts: Verdicts) -> Owned {
    record!("votes" => verdicts.votes, "score" => verdicts.score, "variable" => verdicts.variable)
}

pub fn paper_anomalies(args: Paper, control: &Control) -> Result<Owned> {
    let filter = |j: usize| Filter {
        memory: args.filters.at(j, 0),
        drift: args.filters.at(j, 1),
        limit: args.filters.at(j, 2),
        max_changes: args.filters.at(j, 3) as usize,
    };
    let filters: Vec<Filter> = (0..args.x.cols()).map(filter).collect();
    Ok(pack(paper::detect(
        &args.x,
        &args.reference,
        &filters,
        args.threshold,
        args.orness,
        control,
    )?))
}

pub fn fit_detector(args: Fit, control: &Control) -> Result<Owned> {
    Ok(Detector::fit(&args.x, &args.reference, args.trusted, control)?.into_record())
}

/// The verdicts on `x`, and the `core` of the detector after those rows.
pub fn advance_detector(args: Advance, control: &Control) -> Result<Owned> {
    let mut detector = Detector::from_record(args.core, args.x.cols())?;
    let verdicts = detector.advance(&args.x, args.leniency, args.orness, control)?;
    Ok(pack(verdicts).with("core", detector.into_record()))
}
