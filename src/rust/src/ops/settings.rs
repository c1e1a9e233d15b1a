use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;
use selfx_core::settings::evolve::{Pool, children};
use selfx_core::settings::space::{self, Axis};
use selfx_core::settings::surrogate::{self, Surrogate};
use selfx_core::settings::{chance, design, equalities};
use selfx_core::{record, typed};

typed! {
    pub struct Starts<'a> { axes: Vec<Axis>, runs: Matrix<'a>, count: usize, seed: Seed }
    pub struct Generation<'a> {
        axes: Vec<Axis>,
        pool: Pool<'a>,
        size: usize,
        seed: Seed,
        number: usize,
    }
    pub struct Project<'a> {
        axes: Vec<Axis>,
        points: Matrix<'a>,
        gaps: Matrix<'a>,
        gradients: Vec<Matrix<'a>>,
    }
    pub struct Swaps<'a> { axes: Vec<Axis>, runs: Matrix<'a>, seed: Seed }
    pub struct Exchange<'a> { axes: Vec<Axis>, candidates: Matrix<'a>, count: usize }
    pub struct Nearest<'a> { axes: Vec<Axis>, points: Matrix<'a>, others: Matrix<'a> }
    pub struct Probabilities<'a> { count: usize, correlations: Matrix<'a>, seed: Seed }
    pub struct Conditions<'a> { slacks: Vec<Matrix<'a>>, margins: &'a [f64], level: f64 }
    pub struct Improvement<'a> { losses: Matrix<'a>, best: f64 }
    pub struct Runs<'a> { points: Matrix<'a>, y: &'a [f64] }
    pub struct Queries<'a> {
        surrogate: Surrogate<'a>,
        runs: Runs<'a>,
        queries: Matrix<'a>,
        /// Standard normal ones, for the true and for the measured target.
        true_scores: &'a [f64],
        measured_scores: &'a [f64],
    }
}

pub fn starts(args: Starts, _: &Control) -> Result<Owned> {
    Ok(record!("points" => space::starts(&args.axes, &args.runs, args.count, &mut args.seed.rng())))
}

pub fn generation(
    Generation { axes, pool, size, seed, number }: Generation,
    _: &Control,
) -> Result<Owned> {
    let (kept, leading) = pool.survivors(size);
    let children =
        children(&axes, &pool.points.select_rows(&kept), leading, &mut seed.part(number).rng());
    Ok(record!("kept" => positions(&kept), "leading" => leading, "children" => children))
}

pub fn project(args: Project, _: &Control) -> Result<Owned> {
    let points = equalities::project(&args.axes, &args.points, &args.gaps, &args.gradients);
    Ok(record!("points" => points))
}

pub fn spread_by_swaps(args: Swaps, control: &Control) -> Result<Owned> {
    Ok(
        record!("points" => design::by_swaps(&args.axes, &args.runs, &mut args.seed.rng(), control)?),
    )
}

pub fn spread_by_exchange(args: Exchange, control: &Control) -> Result<Owned> {
    let rows = design::by_exchange(&args.axes, &args.candidates, args.count, control)?;
    Ok(record!("rows" => positions(&rows)))
}

pub fn nearest(args: Nearest, _: &Control) -> Result<Owned> {
    let (rows, distances): (Vec<usize>, Vec<f64>) =
        space::nearest(&args.axes, &args.points, &args.others).into_iter().unzip();
    Ok(record!("rows" => positions(&rows), "distances" => distances))
}

pub fn probabilities(args: Probabilities, _: &Control) -> Result<Owned> {
    Ok(record!("value" => chance::probabilities(args.count, &args.correlations, args.seed)?))
}

pub fn condition_chances(
    Conditions { slacks, margins, level }: Conditions,
    _: &Control,
) -> Result<Owned> {
    let verdicts: Vec<_> = margins
        .iter()
        .enumerate()
        .map(|(i, &margin)| chance::of_conditions(&slacks, i, margin, level))
        .collect();
    let chances = Matrix::from_fn(verdicts.len(), slacks.len() + 1, |i, k| verdicts[i].chances[k]);
    Ok(record!(
        "chances" => chances,
        "shortfalls" => verdicts.iter().map(|verdict| verdict.shortfall).collect::<Vec<_>>(),
    ))
}

pub fn improvement(Improvement { losses, best }: Improvement, _: &Control) -> Result<Owned> {
    let gains = (0..losses.rows()).map(|i| chance::improvement(&losses.row(i), best));
    Ok(record!("value" => gains.collect::<Vec<_>>()))
}

pub fn fit_surrogate(runs: Runs, control: &Control) -> Result<Owned> {
    surrogate::fit(&runs.points, runs.y, control)
}

pub fn surrogate_posterior(args: Queries, control: &Control) -> Result<Owned> {
    let posterior = args.surrogate.posterior(&args.runs.points, args.runs.y, control)?;
    let moments = posterior.at(&args.queries);
    Ok(record!(
        "fit" => posterior.draws(&moments, &[0.0], false).into_data(),
        "sd" => moments.iter().map(|moments| moments.sd).collect::<Vec<_>>(),
        "true" => posterior.draws(&moments, args.true_scores, false),
        "measured" => posterior.draws(&moments, args.measured_scores, true),
    ))
}
