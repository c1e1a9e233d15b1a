use selfx_core::audit::sampling::{self, Sampling, Sequence};
use selfx_core::audit::table::{CONTINUOUS, Column, Table};
use selfx_core::audit::{self, Finding, codes, spelling};
use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::math::stats::{distinct, range};
use selfx_core::math::usable::is_usable;
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Audit<'a> { columns: Vec<Column<'a>>, sequence: Option<Sequence<'a>>, rules: &'a [String] }
    pub struct Values<'a> { values: &'a [f64] }
    pub struct Readings<'a> { columns: Vec<Values<'a>> }
    pub struct Sampled<'a> { values: &'a [f64], sequence: Sequence<'a>, sampling: Sampling<'a> }
    pub struct Texts<'a> { text: &'a [String] }
}

pub fn audit(args: Audit, control: &Control) -> Result<Owned> {
    let pack = |finding: Finding| {
        record!(
            "name" => finding.name,
            "column" => finding.column.map_or(0, |column| column + 1),
            "rows" => positions(&finding.rows),
            "action" => format!("{:?}", finding.action).to_lowercase().as_str(),
            "numbers" => finding.numbers,
        )
    };
    let findings = audit::find(Table::new(args.columns, args.sequence), args.rules, control)?;
    Ok(record!("findings" => findings.into_iter().map(pack).collect::<Vec<_>>()))
}

/// For each column its `range`, where a well-known code is `plausible`, and whether it has `gaps`.
pub fn ranges(args: Readings, control: &Control) -> Result<Owned> {
    let describe = |j: usize| {
        let known = || args.columns[j].values.iter().copied().filter(|&value| is_usable(value));
        let (lo, hi) = known().fold(range(&[]), |(lo, hi), value| (lo.min(value), hi.max(value)));
        let (lo, hi) = if lo <= hi { (lo, hi) } else { (0.0, 0.0) };
        let plausible = codes::plausible(lo, hi, distinct(known(), CONTINUOUS) == CONTINUOUS);
        let gaps = args.columns[j].values.iter().any(|value| value.is_nan());
        record!("range" => vec![lo, hi], "plausible" => plausible.to_vec(), "gaps" => gaps)
    };
    Ok(record!("columns" => control.map(args.columns.len(), describe)?))
}

pub fn well_known(args: Values, _: &Control) -> Result<Owned> {
    let is_code: Vec<bool> = args.values.iter().map(|&value| codes::is_well_known(value)).collect();
    Ok(record!("value" => is_code))
}

pub fn rounding(args: Values, _: &Control) -> Result<Owned> {
    Ok(record!("value" => sampling::rounding(args.values)))
}

pub fn filled_rows(args: Sampled, _: &Control) -> Result<Owned> {
    Ok(record!("rows" => positions(&args.sampling.filled_rows(args.values, &args.sequence))))
}

pub fn spellings(args: Texts, _: &Control) -> Result<Owned> {
    let each = |spell: fn(&str) -> String| args.text.iter().map(|t| spell(t)).collect::<Vec<_>>();
    Ok(record!("standard" => each(spelling::standard), "folded" => each(spelling::folded)))
}
