use selfx_core::derive::{Feature, Series};
use selfx_core::error::{Result, intact};
use selfx_core::record::{Owned, Record, positions};
use selfx_core::runtime::Control;
use selfx_core::{dead_time, record, usual};

pub fn derive(args: &Record, control: &Control) -> Result<Owned> {
    let inputs = args.matrix("inputs")?;
    let features = Feature::all(args.record("features")?, inputs.cols())?;
    let series = Series {
        depth: args.ints("depth")?,
        carry: args.count("carry")?,
        delay: args.count("delay")?,
    };
    intact(series.depth.len() == inputs.rows(), "depth")?;
    let (x, rows) =
        series.derive(inputs, &features, &args.indices("rows", inputs.rows())?, control)?;
    Ok(record!("x" => x, "rows" => positions(&rows)))
}

pub fn dead_times(args: &Record, control: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    let lagged = super::column_groups(args, x.cols())?;
    let found = dead_time::estimate(x, args.reals("y")?, &lagged, control)?;
    let (lags, clear): (Vec<i32>, Vec<i32>) =
        found.into_iter().map(|(lag, clear)| (lag as i32, i32::from(clear))).unzip();
    Ok(record!("lag" => lags, "clear" => clear))
}

pub fn usual(args: &Record, control: &Control) -> Result<Owned> {
    let x = args.matrix("x")?;
    Ok(record!("signals" => control.map(x.cols(), |j| usual::describe(x.col(j)))?))
}
