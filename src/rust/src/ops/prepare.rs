use selfx_core::data::record::{Owned, positions};
use selfx_core::data::scale::Scale;
use selfx_core::error::{Result, intact};
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::{sorted, sorted_quantile};
use selfx_core::math::usable::usable;
use selfx_core::prepare::normalisation::{self, Transform};
use selfx_core::prepare::{correlation, normality, outliers};
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Columns<'a> { x: Matrix<'a> }
    pub struct Correlation<'a> { x: Matrix<'a>, method: &'a str }
    pub struct Outliers<'a> { x: Matrix<'a>, threshold: f64 }
    pub struct Normalisations<'a> { x: Matrix<'a>, probabilities: &'a [f64] }
    pub struct Normalise<'a> { x: Matrix<'a>, transforms: Matrix<'a>, inverse: bool }
}

/// Runs `work` on each column of `x`, and lists the results as `columns`.
fn by_column(
    x: &Matrix,
    control: &Control,
    work: impl Fn(&[f64]) -> Owned + Sync,
) -> Result<Owned> {
    control.expect(x.cols());
    Ok(record!("columns" => control.map(x.cols(), |j| work(x.col(j)))?))
}

pub fn anderson_darling(args: Columns, control: &Control) -> Result<Owned> {
    by_column(&args.x, control, |column| {
        let (statistic, p_value) = normality::anderson_darling(&sorted(usable(column)));
        record!("statistic" => statistic, "p.value" => p_value)
    })
}

pub fn correlation(args: Correlation, control: &Control) -> Result<Owned> {
    let tests = correlation::all_pairs(&args.x, args.method, control)?;
    Ok(record!(
        "estimate" => tests.iter().map(|test| test.estimate).collect::<Vec<_>>(),
        "p.value" => tests.iter().map(|test| test.p_value).collect::<Vec<_>>(),
        "n" => tests.iter().map(|test| test.rows as i32).collect::<Vec<_>>(),
    ))
}

pub fn outliers(args: Outliers, control: &Control) -> Result<Owned> {
    by_column(&args.x, control, |column| {
        let inspection = outliers::inspect(column, args.threshold);
        record!(
            "outliers" => positions(&inspection.outliers),
            "missing" => positions(&inspection.missing),
            "mean" => inspection.mean,
            "varies" => inspection.varies,
            "lower" => inspection.fences.lower,
            "upper" => inspection.fences.upper,
        )
    })
}

/// For each column, a row of `transforms`, `losses` and `quantiles` for each candidate.
pub fn normalisations(args: Normalisations, control: &Control) -> Result<Owned> {
    let probabilities = args.probabilities;
    by_column(&args.x, control, |column| {
        let values = sorted(usable(column));
        let candidates = normalisation::candidates(&values);
        let table = |width: usize, row: &dyn Fn(&Transform) -> Vec<f64>| {
            let rows =
                candidates.map(|candidate| candidate.map_or(vec![f64::NAN; width], |t| row(&t)));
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

pub fn normalise(args: Normalise, control: &Control) -> Result<Owned> {
    let (x, numbers) = (&args.x, &args.transforms);
    let finite = numbers.data().iter().all(|value| value.is_finite());
    intact(finite && (numbers.rows(), numbers.cols()) == (x.cols(), 5), "transforms")?;
    let direction = if args.inverse { Transform::undo } else { Transform::apply };
    control.expect(x.cols());
    let columns = control.map(x.cols(), |j| {
        let scale = |k: usize| Scale { centre: numbers.at(j, k), spread: numbers.at(j, k + 1) };
        let transform = Transform { before: scale(0), power: numbers.at(j, 2), after: scale(3) };
        record!("values" => x.col(j).iter().map(|&v| direction(&transform, v)).collect::<Vec<_>>())
    })?;
    Ok(record!("columns" => columns))
}
