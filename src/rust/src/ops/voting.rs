use selfx_core::error::Result;
use selfx_core::record::{Owned, Record};
use selfx_core::runtime::Control;
use selfx_core::{owa, record};

pub fn owa(args: &Record, _: &Control) -> Result<Owned> {
    Ok(record!("value" => owa::by_row(args.matrix("scores")?, args.real("orness")?)))
}

pub fn vote(args: &Record, _: &Control) -> Result<Owned> {
    Ok(record!("value" => owa::vote(args.matrix("losses")?, args.real("orness")?)))
}
