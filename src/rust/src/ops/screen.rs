use selfx_core::error::{Result, intact};
use selfx_core::record;
use selfx_core::record::{Owned, Record, positions};
use selfx_core::runtime::Control;
use selfx_core::screen::lab_samples::{self, Filling};
use selfx_core::screen::shutdown::{self, Marker};
use selfx_core::screen::{self, ColumnFaults, known, spelling};

pub fn faults(args: &Record, control: &Control) -> Result<Owned> {
    let found = screen::faults(args.matrix("x")?, args.count("measured")?, control)?;
    let column = |own: ColumnFaults| {
        record!(
            "sentinels" => positions(&own.sentinels), "slips" => positions(&own.slips),
            "constant" => Vec::from_iter(own.constant), "codes" => own.codes,
            "span" => own.span,
        )
    };
    let columns: Vec<Owned> = found.columns.into_iter().map(column).collect();
    Ok(record!("summaries" => positions(&found.summaries), "columns" => columns))
}

pub fn new_faults(args: &Record, _: &Control) -> Result<Owned> {
    let (sentinels, slips) =
        known::faults(args.reals("values")?, args.reals("codes")?, args.finite("span", 4)?);
    Ok(record!("sentinels" => positions(&sentinels), "slips" => positions(&slips)))
}

pub fn lab_samples(args: &Record, _: &Control) -> Result<Owned> {
    let record =
        lab_samples::Record::new(args.reals("y")?, args.reals("times")?, args.ints("series")?);
    let found = match args.get("every") {
        Some(_) => record.thin(args.real("every")?),
        None => record.detect(args.matrix("x")?),
    };
    Ok(found.map_or(record!(), |samples| {
        let held = samples.filling == Filling::Held;
        record!("rows" => positions(&samples.rows), "every" => samples.every, "held" => held)
    }))
}

pub fn shutdown(args: &Record, _: &Control) -> Result<Owned> {
    let (x, y) = (args.matrix("x")?, args.reals("y")?);
    let labelled: Vec<bool> = args.ints("labelled")?.iter().map(|&flag| flag == 1).collect();
    let frozen = record!("frozen" => positions(&shutdown::frozen(x, y)));
    let Some(found) = shutdown::find(x, y, &labelled) else { return Ok(frozen) };
    let each = |part: fn(&Marker) -> f64| found.markers.iter().map(part).collect::<Vec<_>>();
    Ok(frozen
        .with("rows", positions(&found.rows))
        .with("level", found.level)
        .with("inputs", each(|marker| marker.column as f64 + 1.0))
        .with("lower", each(|marker| marker.lower))
        .with("upper", each(|marker| marker.upper)))
}

pub fn shutdown_rows(args: &Record, _: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let (lower, upper) = (args.finite("lower", x.cols())?, args.finite("upper", x.cols())?);
    intact(x.cols() > 0, "shutdown")?;
    let markers: Vec<Marker> =
        (0..x.cols()).map(|j| Marker { column: j, lower: lower[j], upper: upper[j] }).collect();
    Ok(record!("rows" => positions(&shutdown::marked(x, &markers))))
}

pub fn spellings(args: &Record, _: &Control) -> Result<Owned> {
    let texts = args.texts("text")?;
    let each = |spell: fn(&str) -> String| texts.iter().map(|t| spell(t)).collect::<Vec<_>>();
    Ok(record!("standard" => each(spelling::standard), "folded" => each(spelling::folded)))
}
