use selfx_core::derive::{self, Feature};
use selfx_core::error::Result;
use selfx_core::record;
use selfx_core::record::{Owned, Record};
use selfx_core::runtime::Control;

pub fn derive(args: &Record, control: &Control) -> Result<Owned> {
    let inputs = args.matrix("inputs")?;
    let features = Feature::all(args.record("features")?, inputs.cols())?;
    Ok(record!("x" => derive::derive(inputs, &features, control)?))
}
