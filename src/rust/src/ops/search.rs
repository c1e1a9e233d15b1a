use selfx_core::data::dataset::{Dataset, Prediction, Target, TargetKind};
use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::features::pca;
use selfx_core::loss::Loss;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::matrix::gather;
use selfx_core::math::stats::skewness;
use selfx_core::math::usable::{filled, usable};
use selfx_core::metrics::scores::Scores;
use selfx_core::model::feature::Features;
use selfx_core::model::pipeline::Member;
use selfx_core::model::recipe::FeatureSet;
use selfx_core::runtime::Control;
use selfx_core::search::grid::{Outcome, run_tasks};
use selfx_core::search::input_sets::{InputSet, sample};
use selfx_core::search::lookback::{self, Form};
use selfx_core::search::pilots::Pilots;
use selfx_core::search::problem::{Problem, Split};
use selfx_core::search::racing::{self, Race, Rule};
use selfx_core::search::trials::{Done, Grid, HeldOut, KeptFits, Progress, Trial, Verdict};
use selfx_core::search::{choice, holdout, selection, treatments};
use selfx_core::seed::Seed;
use selfx_core::{record, typed};

typed! {
    pub struct PlanInputs<'a> {
        problem: Problem<'a>,
        features: Features,
        pilots: Pilots<'a>,
        numbers: Matrix<'a>,
    }
    pub struct ToChanges { features: Features, feature_set: FeatureSet, classes: TargetKind }
    pub struct Sample { feature_set: FeatureSet, rows: Vec<usize> }
    pub struct WeighInputs<'a> {
        data: Dataset<'a>,
        rows_depend: bool,
        seed: Seed,
        /// Without any, all of `data` is one.
        samples: Vec<Sample>,
        relief: Option<selection::ReliefPlan>,
        /// Asks for components, and for factors if there are at most so many columns.
        most_factored: Option<usize>,
    }
    pub struct Trials<'a> {
        problem: Problem<'a>,
        sets: Vec<InputSet>,
        trials: Vec<Trial<'a>>,
        race: Race,
        kept_fits: KeptFits,
        /// If given, the tasks run elsewhere, and these have.
        done: Option<Vec<Done<'a>>>,
    }
    pub struct Tasks<'a> { grid: Trials<'a>, numbers: Vec<usize> }
    pub struct Holdout<'a> {
        problem: Problem<'a>,
        members: Vec<Member<'a>>,
        split: Split,
        judge: Problem<'a>,
    }
    pub struct LossOnHeldOut<'a> {
        loss: &'static dyn Loss,
        target: Target<'a>,
        candidates: Vec<Prediction<'a>>,
    }
    pub struct Values<'a> { y: &'a [f64] }
    pub struct Columns<'a> { x: Matrix<'a> }
    pub struct Choose<'a> {
        problem: Problem<'a>,
        candidates: Vec<Prediction<'a>>,
        eligible: Vec<usize>,
        orness: f64,
        blending: choice::Blending,
    }
    pub struct Candidates<'a> { problem: Problem<'a>, candidates: Vec<Prediction<'a>> }
    pub struct Assess<'a> { problem: Problem<'a>, held_out: Prediction<'a>, orness: f64 }
}

pub fn plan_inputs(args: PlanInputs, control: &Control) -> Result<Owned> {
    let plan = lookback::plan(&args.problem, &args.features, &args.pilots, control)?;
    let set = |(form, set): &(Form, InputSet)| set.to_record().with("name", form.label());
    let (inputs, lags): (Vec<usize>, Vec<f64>) = plan
        .dead_times
        .iter()
        .map(|&(input, lag)| (input, lag.map_or(f64::NAN, |lag| lag as f64)))
        .unzip();
    let packed = record!(
        "sets" => plan.sets.iter().map(set).collect::<Vec<_>>(),
        "offered" => positions(&plan.offered),
        "kept" => positions(&plan.kept),
        "fenced" => positions(&plan.fenced),
        "lagged" => positions(&inputs),
        "dead_times" => lags,
        "skewed" => args.numbers.columns().any(|column| skewness(&usable(column)) > 1.0),
    );
    Ok(packed.with_some("last_known", plan.last_known.as_ref().map(InputSet::to_record)))
}

pub fn changes(args: ToChanges, _: &Control) -> Result<Owned> {
    let changes = Some(lookback::changes(&args.features, &args.feature_set.columns, args.classes));
    Ok(FeatureSet { changes, ..args.feature_set }.to_record())
}

pub fn weigh_inputs(args: WeighInputs, control: &Control) -> Result<Owned> {
    let weigh = |data: &Dataset| {
        let varying = selection::varying(&data.x);
        let mut packed = record!("varying" => positions(&varying), "rows" => data.rows());
        if let Some(plan) = &args.relief {
            let relevance = selection::relevance(data, plan, args.seed, control)?;
            let relief = record!(
                "weights" => relevance.weights,
                "counts" => relevance.counts,
                "informed" => relevance.informed,
            );
            packed = packed.with("relief", relief);
        }
        if let Some(most) = args.most_factored.filter(|_| !varying.is_empty()) {
            let principal = selection::components(&data.x, &varying, control)?;
            let factored = varying.len() <= most;
            let factors = if factored {
                selection::factors(&principal, data.rows(), args.seed, control)?
            } else {
                0
            };
            let components = record!(
                "weights" => pca::weights(&principal),
                "dependent" => positions(&pca::dependent(&principal)),
                "factors" => factors,
                "eigenvalues" => principal.variances,
            );
            packed = packed.with(
                "components",
                components.with_some("loadings", factored.then_some(principal.loadings)),
            );
        }
        Ok(packed)
    };
    let of_sample = |k: usize| {
        let Sample { feature_set, rows } = &args.samples[k];
        weigh(&sample(&args.data, feature_set, rows, usize::MAX, args.rows_depend))
    };
    let samples = match args.samples.len() {
        0 => vec![weigh(&args.data)?],
        count => control.try_map(count, of_sample)?,
    };
    Ok(record!("samples" => samples))
}

fn pack_scores(scores: Scores) -> Owned {
    record!(
        "pooled" => scores.pooled,
        "averaged" => scores.averaged,
        "standard_error" => scores.standard_error,
    )
}

fn pack_verdict(verdict: Verdict) -> Owned {
    let output = |held_out: HeldOut| {
        pack_scores(held_out.scores)
            .with("predictions", held_out.predictions)
            .with("training_error", held_out.training_error)
            .with("gain", held_out.gain)
    };
    match verdict {
        Verdict::Failed(cause) => record!("failure" => cause.as_str()),
        Verdict::Behind(factor) => record!("behind" => factor),
        Verdict::Scored { outputs, note, fits } => {
            record!(
                "outputs" => outputs.into_iter().map(output).collect::<Vec<_>>(),
                "note" => note.as_str(),
            "fits" => fits,
            )
        }
    }
}

/// The `verdicts`, or the numbers of the tasks that are `wanted` first.
pub fn trials(args: Trials, control: &Control) -> Result<Owned> {
    let mut grid = Grid::new(&args.problem, &args.sets, &args.trials, args.race, args.kept_fits);
    let progress = match args.done {
        None => Progress::Finished(grid.run(control)?),
        Some(done) => {
            done.into_iter().for_each(|done| grid.enter(done.task.0, done.outcome));
            grid.progress()?
        }
    };
    Ok(match progress {
        Progress::Wanted(numbers) => record!("wanted" => positions(&numbers)),
        Progress::Finished(verdicts) => {
            record!("verdicts" => verdicts.into_iter().map(pack_verdict).collect::<Vec<_>>())
        }
    })
}

pub fn tasks(Tasks { grid, numbers }: Tasks, control: &Control) -> Result<Owned> {
    let tasks = Grid::new(&grid.problem, &grid.sets, &grid.trials, grid.race, grid.kept_fits).tasks;
    let outcomes = run_tasks(&grid.problem, &gather(&tasks, &numbers), control)?;
    let done = |(outcome, task): (Outcome<'static>, usize)| {
        record!(
            "task" => task + 1,
            "outcome" => outcome.into_record(),
        )
    };
    Ok(record!("done" => outcomes.into_iter().zip(numbers).map(done).collect::<Vec<_>>()))
}

pub fn holdout(args: Holdout, control: &Control) -> Result<Owned> {
    let verdicts = holdout::run(&args.problem, &args.members, &args.split, &args.judge, control)?;
    Ok(record!("verdicts" => verdicts.into_iter().map(pack_verdict).collect::<Vec<_>>()))
}

/// For each candidate that leaves the race, its error over the best, and for the others NaN.
pub fn race(rule: Rule, _: &Control) -> Result<Owned> {
    let behind: Vec<f64> = rule.leaving().iter().map(|ratio| ratio.unwrap_or(f64::NAN)).collect();
    Ok(record!("behind" => behind))
}

/// See [`treatments::variance_ratio`].
pub fn variance_ratio(args: LossOnHeldOut, _: &Control) -> Result<Owned> {
    Ok(record!("value" => treatments::variance_ratio(args.loss, &args.target, &args.candidates)))
}

pub fn is_skewed(Values { y }: Values, _: &Control) -> Result<Owned> {
    Ok(record!("value" => treatments::is_skewed(y)))
}

pub fn find_spectrum(Columns { x }: Columns, _: &Control) -> Result<Owned> {
    Ok(record!("places" => positions(&treatments::find_spectrum(&filled(&x)).collect::<Vec<_>>())))
}

pub fn choose(args: Choose, control: &Control) -> Result<Owned> {
    let blend = choice::choose(
        &args.problem,
        &args.candidates,
        &args.eligible,
        (args.orness, args.blending),
        control,
    )?;
    let votes = choice::votes(&args.problem, &args.candidates, &args.eligible, args.orness);
    Ok(record!("weights" => blend.weights, "held_out" => blend.held_out, "votes" => votes))
}

/// Only the weights of a blend, which is far less work than [`choose`].
pub fn blend_weights(Candidates { problem, candidates }: Candidates, _: &Control) -> Result<Owned> {
    let rows = problem.tests(problem.scored()).concat();
    Ok(record!("weights" => racing::in_blend(&problem, candidates, &rows)?))
}

/// The scores of a model's held-out predictions, and each row's loss.
pub fn assess(Assess { problem, held_out, orness }: Assess, _: &Control) -> Result<Owned> {
    let (scores, target) = (problem.score(&held_out), &problem.data.target);
    let best_fold = problem.winner(&scores.by_fold, orness) + 1;
    Ok(pack_scores(scores)
        .with("best_fold", best_fold)
        .with("losses", problem.loss.rows(target, &held_out)))
}
