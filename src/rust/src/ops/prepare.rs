use selfx_core::error::{Result, intact};
use selfx_core::math::stats::{sorted, sorted_quantile};
use selfx_core::matrix::Matrix;
use selfx_core::prepare::normalisation::{self, Transform};
use selfx_core::prepare::{correlation, normality, outliers, usable};
use selfx_core::record;
use selfx_core::record::{Owned, Record, positions};
use selfx_core::runtime::Control;
use selfx_core::scale::Scale;

/// Runs `work` on each column of `x`, and lists the results as `columns`.
fn by_column(
    args: &Record,
    control: &Control,
    work: impl Fn(&[f64]) -> Owned + Sync,
) -> Result<Owned> {
    let x = args.matrix("x")?;
    control.expect(x.cols());
    Ok(record!("columns" => control.map(x.cols(), |j| work(x.col(j)))?))
}

pub fn anderson_darling(args: &Record, control: &Control) -> Result<Owned> {
    by_column(args, control, |column| {
        let (statistic, p_value) = normality::anderson_darling(&sorted(usable(column)));
        record!("statistic" => statistic, "p.value" => p_value)
    })
}

pub fn correlation(args: &Record, control: &Control) -> Result<Owned> {
    let tests = correlation::all_pairs(args.matrix("x")?, args.text("method")?, control)?;
    Ok(record!(
        "estimate" => tests.iter().map(|test| test.estimate).collect::<Vec<_>>(),
        "p.value" => tests.iter().map(|test| test.p_value).collect::<Vec<_>>(),
        "n" => tests.iter().map(|test| test.rows as i32).collect::<Vec<_>>(),
    ))
}

pub fn outliers(args: &Record, control: &Control) -> Result<Owned> {
    let threshold = args.real("threshold")?;
    by_column(args, control, |column| {
        let found = outliers::inspect(column, threshold);
        record!(
            "outliers" => positions(&found.outliers),
            "missing" => positions(&found.missing),
            "mean" => found.mean,
            "varies" => found.varies,
        )
    })
}

/// For each column, a row of `transforms`, `losses` and `quantiles` for each candidate.
pub fn normalisations(args: &Record, control: &Control) -> Result<Owned> {
    let probabilities = args.reals("probabilities")?;
    by_column(args, control, |column| {
        let values = sorted(usable(column));
        let candidates = normalisation::candidates(&values);
        let table = |width: usize, row: &dyn Fn(&Transform) -> Vec<f64>| {
            let rows = candidates.map(|found| found.map_or(vec![f64::NAN; width], |t| row(&t)));
            Matrix::from_columns(width, &rows).transposed()
        };
        let quantiles = |t: &Transform| {
            probabilities.iter().map(|&p| t.apply(sorted_quantile(&values, p))).collect()
        };
        let numbers = |t: &Transform| {
            vec![t.before.centre, t.before.spread, t.power, t.after.centre, t.after.spread]
        };
        record!(
            "transforms" => table(5, &numbers),
            "losses" => table(3, &|t| normalisation::losses(&values, t).to_vec()),
            "quantiles" => table(probabilities.len(), &quantiles),
        )
    })
}

pub fn normalise(args: &Record, control: &Control) -> Result<Owned> {
    let (x, numbers) = (args.matrix("x")?, args.finite_matrix("transforms", 5)?);
    intact(numbers.rows() == x.cols(), "transforms")?;
    let direction = if args.flag("inverse")? { Transform::undo } else { Transform::apply };
    control.expect(x.cols());
    let columns = control.map(x.cols(), |j| {
        let scale = |k: usize| Scale { centre: numbers.at(j, k), spread: numbers.at(j, k + 1) };
        let transform = Transform { before: scale(0), power: numbers.at(j, 2), after: scale(3) };
        record!("values" => x.col(j).iter().map(|&v| direction(&transform, v)).collect::<Vec<_>>())
    })?;
    Ok(record!("columns" => columns))
}
