use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::screen::lab_samples::{Filling, Samples};
use selfx_core::screen::rows::{self, Sequence};
use selfx_core::screen::shutdown::{self, Marker, Shutdown};
use selfx_core::screen::{self, ColumnFaults, known, spelling};
use selfx_core::{record, typed};

typed! {
    pub struct Table<'a> { x: Matrix<'a>, measured: usize }
    pub struct NewValues<'a> { values: &'a [f64], codes: &'a [f64], span: &'a [f64] }
    pub struct Rows<'a> { x: Matrix<'a>, y: &'a [f64], labelled: Vec<bool>, optional: Vec<usize>, sequence: Sequence<'a> }
    pub struct LabValues<'a> { y: &'a [f64], sequence: Sequence<'a>, every: f64, before: bool }
    pub struct Markers<'a> { x: Matrix<'a>, lower: &'a [f64], upper: &'a [f64] }
    pub struct Texts<'a> { text: &'a [String] }
}

pub fn faults(args: Table, control: &Control) -> Result<Owned> {
    let found = screen::faults(&args.x, args.measured, control)?;
    let column = |own: ColumnFaults| {
        record!(
            "sentinels" => positions(&own.sentinels),
            "slips" => positions(&own.slips),
            "constant" => Vec::from_iter(own.constant),
            "codes" => own.codes,
            "span" => own.span,
        )
    };
    let columns: Vec<Owned> = found.columns.into_iter().map(column).collect();
    Ok(record!("summaries" => positions(&found.summaries), "columns" => columns))
}

pub fn new_faults(args: NewValues, _: &Control) -> Result<Owned> {
    let (sentinels, slips) = known::faults(args.values, args.codes, args.span);
    Ok(record!("sentinels" => positions(&sentinels), "slips" => positions(&slips)))
}

fn pack_samples(samples: Samples) -> Owned {
    let held = samples.filling != Filling::Interpolated;
    let before = samples.filling == Filling::HeldBefore;
    record!("rows" => positions(&samples.rows), "every" => samples.every, "held" => held, "before" => before)
}

fn pack_shutdown(found: Shutdown) -> Owned {
    let each = |part: fn(&Marker) -> f64| found.markers.iter().map(part).collect::<Vec<_>>();
    record!(
        "rows" => positions(&found.rows),
        "level" => found.level,
        "inputs" => each(|marker| marker.column as f64 + 1.0),
        "lower" => each(|marker| marker.lower),
        "upper" => each(|marker| marker.upper),
    )
}

pub fn odd_rows(args: Rows, _: &Control) -> Result<Owned> {
    let found = rows::find(&args.x, args.y, &args.labelled, &args.optional, &args.sequence);
    let packed = record!(
        "y" => found.y,
        "frozen" => positions(&found.frozen),
        "copies" => positions(&found.copies),
        "extremes" => positions(&found.extremes),
    );
    Ok(packed
        .with_some("lab", found.lab.map(pack_samples))
        .with_some("shutdown", found.shutdown.map(pack_shutdown)))
}

pub fn lab_samples(args: LabValues, _: &Control) -> Result<Owned> {
    Ok(args
        .sequence
        .samples(args.y, |record, _| record.thin(args.every, args.before))
        .map(pack_samples)
        .unwrap_or_default())
}

pub fn shutdown_rows(args: Markers, _: &Control) -> Result<Owned> {
    let marker =
        |column: usize| Marker { column, lower: args.lower[column], upper: args.upper[column] };
    let markers: Vec<Marker> = (0..args.x.cols()).map(marker).collect();
    Ok(record!("rows" => positions(&shutdown::marked(&args.x, &markers))))
}

pub fn spellings(args: Texts, _: &Control) -> Result<Owned> {
    let each = |spell: fn(&str) -> String| args.text.iter().map(|t| spell(t)).collect::<Vec<_>>();
    Ok(record!("standard" => each(spelling::standard), "folded" => each(spelling::folded)))
}
