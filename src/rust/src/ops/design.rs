use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::model::derive::Series;
use selfx_core::model::feature::Features;
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Derive<'a> { inputs: Matrix<'a>, features: Features, series: Series<'a>, rows: Vec<usize> }
}

pub fn derive(args: Derive, control: &Control) -> Result<Owned> {
    let (x, rows) = args.series.derive(&args.inputs, &args.features.0, &args.rows, control)?;
    Ok(record!("x" => x, "rows" => positions(&rows)))
}
