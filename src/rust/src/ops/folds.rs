use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::folds::batches::{self, Evidence, Labels};
use selfx_core::folds::dependence::first_dependent;
use selfx_core::folds::sorting::Column;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::usable::filled;
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Table<'a> { x: Matrix<'a>, y: &'a [f64], labels: Vec<Labels<'a>> }
    pub struct Order { rows: Vec<usize> }
    pub struct Series<'a> {
        x: Matrix<'a>,
        y: &'a [f64],
        others: Vec<Column<'a>>,
        orders: Vec<Order>,
    }
}

pub fn batches(args: Table, control: &Control) -> Result<Owned> {
    let groups = batches::find(&filled(&args.x), args.y, &args.labels, control)?;
    let (evidence, column) = match groups.evidence {
        None => ("none", 0),
        Some(Evidence::Labels(k)) => ("labels", k + 1),
        Some(Evidence::Input(j)) => ("input", j + 1),
        Some(Evidence::Target) => ("target", 0),
        Some(Evidence::Replicates) => ("replicates", 0),
    };
    let doubtful = if let Some(Evidence::Input(j)) = groups.doubtful { vec![j] } else { vec![] };
    Ok(record!(
        "groups" => positions(&groups.partition.of_row),
        "originals" => positions(&groups.originals),
        "evidence" => evidence,
        "column" => column,
        "doubtful" => positions(&doubtful),
    ))
}

/// The first of the `orders` in which the rows depend on each other, or nothing.
pub fn dependence(args: Series, control: &Control) -> Result<Owned> {
    let orders: Vec<&[usize]> = args.orders.iter().map(|order| &order.rows[..]).collect();
    let dependent = first_dependent((&filled(&args.x), args.y), &args.others, &orders, control)?;
    Ok(dependent
        .map(|(place, strength)| record!("order" => place + 1, "strength" => strength))
        .unwrap_or_default())
}
