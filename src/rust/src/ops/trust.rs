use selfx_core::data::dataset::{Prediction, Target};
use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::folds::partition::Partition;
use selfx_core::loss::Loss;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::all;
use selfx_core::model::ensemble::{Ensemble, combine};
use selfx_core::model::feature::Features;
use selfx_core::model::pipeline::Member;
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;
use selfx_core::trust::cloud::Sample;
use selfx_core::trust::errors;
use selfx_core::trust::faults::{self, Signal};
use selfx_core::trust::interval::{self, Scores};
use selfx_core::trust::noise::{self, Predicted};
use selfx_core::trust::outage::{self, Absent};
use selfx_core::trust::profile::Profile;
use selfx_core::trust::support::{self, Support};
use selfx_core::trust::vicinity::{self, Vicinity};
use selfx_core::trust::{bounds, carry, drift, joint, profile};
use selfx_core::{record, typed};

typed! {
    pub struct Values<'a> { y: &'a [f64] }
    pub struct Columns<'a> { x: Matrix<'a> }
    pub struct FitSupport<'a> { x: Matrix<'a>, features: Features, rows_depend: bool, rows_per_prototype: usize, earlier: Option<Matrix<'a>> }
    pub struct FitNoise<'a> {
        members: Vec<Member<'a>>,
        x: Matrix<'a>,
        features: Features,
        /// The members' held-out predictions, and the model's with its errors.
        parts: Vec<Prediction<'a>>,
        held_out: &'a [f64],
        errors: &'a [f64],
        ages: &'a [f64],
        /// The design's inputs, which the rows that a model keeps do not have.
        inputs: Option<Matrix<'a>>,
        is_label: Vec<bool>,
        rows_depend: bool,
        seed: Seed,
    }
    /// Rows belong together if they have the same number among the `groups`.
    pub struct LearnVicinity<'a> { x: Matrix<'a>, columns: Vec<usize>, groups: &'a [i32] }
    pub struct InVicinity<'a> { vicinity: Vicinity<'a>, x: Matrix<'a> }
    pub struct Chances<'a> { scores: Scores<'a>, limits: &'a [f64] }
    pub struct Quantiles<'a> { scores: Scores<'a>, probabilities: &'a [f64] }
    pub struct RelativeDistances<'a> { support: Support<'a>, x: Matrix<'a> }
    pub struct Joint<'a> { lower: Matrix<'a>, upper: Matrix<'a>, correlations: Matrix<'a> }
    pub struct Carry<'a> { errors: &'a [f64], slots: &'a [f64] }
    pub struct Health<'a> {
        /// The numeric inputs, and their behaviour in training.
        inputs: Matrix<'a>,
        profiles: Vec<Profile<'a>>,
        target: Option<Signal<'a>>,
        /// The flags of the common labels.
        flags: Matrix<'a>,
        flag_profiles: Vec<Profile<'a>>,
        /// For every input, its number of gaps and its share of them in training.
        gaps: &'a [f64],
        usual_gaps: &'a [f64],
    }
    pub struct ErrorCheck<'a> {
        loss: &'static dyn Loss,
        target: Target<'a>,
        predicted: Prediction<'a>,
        target_profile: Profile<'a>,
        loss_profile: Profile<'a>,
    }
    pub struct Contest<'a> { loss: &'static dyn Loss, target: Target<'a>, old: Prediction<'a>, new: Prediction<'a> }
}

pub fn natural_bounds(args: Values, _: &Control) -> Result<Owned> {
    Ok(record!("value" => bounds::natural(args.y).to_vec()))
}

pub fn profiles(Columns { x }: Columns, control: &Control) -> Result<Owned> {
    Ok(record!("columns" => control.map(x.cols(), |j| profile::describe(x.col(j)))?))
}

pub fn fit_support(args: FitSupport, control: &Control) -> Result<Owned> {
    let sample =
        Sample { rows_depend: args.rows_depend, rows_per_prototype: args.rows_per_prototype };
    support::fit(&args.x, &args.features, sample, args.earlier.as_ref(), control)
}

pub fn fit_noise(args: FitNoise, control: &Control) -> Result<Owned> {
    let FitNoise { x, ages, features, is_label, inputs, .. } = &args;
    let absent_labels = |inputs| Absent::labels(features, is_label, inputs, &all(x.rows()));
    let absent = &inputs.as_ref().map(absent_labels).unwrap_or_default();
    let outage =
        outage::fit(&Ensemble::load(&args.members, x.cols())?, x, &args.features, control)?;
    let weights: Vec<f64> = args.members.iter().map(|member| member.weight).collect();
    let disagreement = &combine(&args.parts, &weights).1;
    let held_out = Predicted { x, values: args.held_out, disagreement, ages, absent };
    let (noise, scales) =
        noise::fit(&held_out, args.errors, outage, args.rows_depend, args.seed, control)?;
    let scores = args.errors.iter().zip(&scales).map(|(error, scale)| error / scale);
    let scores: Vec<f64> = scores.filter(|score| !score.is_nan()).collect();
    let widening = if args.rows_depend { interval::widening(&scores) } else { 1.0 };
    Ok(record!("noise" => noise, "scales" => scales, "widening" => widening))
}

pub fn chances(args: Chances, _: &Control) -> Result<Owned> {
    Ok(record!("value" => args.scores.below(args.limits)))
}

pub fn score_quantiles(args: Quantiles, _: &Control) -> Result<Owned> {
    Ok(record!("value" => args.scores.quantiles(args.probabilities)))
}

pub fn relative_distances(args: RelativeDistances, _: &Control) -> Result<Owned> {
    Ok(record!("value" => args.support.relative_distances(&args.x)?))
}

pub fn joint_chance(args: Joint, control: &Control) -> Result<Owned> {
    Ok(record!("value" => joint::chances(&args.lower, &args.upper, &args.correlations, control)?))
}

pub fn carry(args: Carry, _: &Control) -> Result<Owned> {
    Ok(carry::fit(args.errors, args.slots))
}

pub fn health(args: Health, _: &Control) -> Result<Owned> {
    args.profiles
        .iter()
        .chain(args.target.iter().map(|signal| &signal.profile))
        .try_for_each(Profile::check)?;
    let drift = drift::of_inputs(&args.inputs, &args.profiles);
    let inputs =
        args.inputs.columns().zip(&args.profiles).map(|(x, profile)| faults::of_input(x, profile));
    let pack = |faults: faults::Faults| record!("stuck" => positions(&faults.stuck), "off_scale" => positions(&faults.off_scale));
    let is_down =
        |(&gaps, &usual): (&f64, &f64)| faults::is_down(gaps as usize, args.inputs.rows(), usual);
    Ok(record!(
        "shift" => drift.shifts,
        "limit" => drift.limits,
        "outside" => drift.outside,
        "shares_moved" => drift::of_inputs(&args.flags, &args.flag_profiles).moved(),
        "any_outside" => drift.any_outside,
        "far_outside" => drift.far_outside,
        "signals" => inputs.chain(args.target.as_ref().map(faults::of_target)).map(pack).collect::<Vec<_>>(),
        "down" => args.gaps.iter().zip(args.usual_gaps).map(is_down).collect::<Vec<_>>(),
    ))
}

pub fn error_check(args: ErrorCheck, _: &Control) -> Result<Owned> {
    let profiles = (&args.target_profile, &args.loss_profile);
    let check = errors::check(args.loss, &args.target, &args.predicted, profiles)?;
    Ok(
        record!("error" => check.error, "expected" => check.expected, "limit" => check.limit, "bias" => check.bias),
    )
}

pub fn contest(Contest { loss, target, old, new }: Contest, _: &Control) -> Result<Owned> {
    Ok(
        record!("error" => loss.error(&target, &new), "certainty" => errors::certainty_of_gain(loss, &target, &old, &new)),
    )
}

/// Nothing, if no column tells the groups apart.
pub fn learn_vicinity(args: LearnVicinity, control: &Control) -> Result<Owned> {
    let groups = Partition::by_key(args.groups.iter());
    let learned = vicinity::learn(&args.x, &args.columns, &groups, control)?;
    Ok(learned.map_or_else(Owned::default, |learned| {
        record!(
            "vicinity" => learned.vicinity.into_record(),
            "groups" => positions(&learned.groups.of_row),
            "is_recognised" => learned.is_recognised,
            "is_exact" => learned.is_exact,
        )
    }))
}

pub fn in_vicinity(InVicinity { vicinity, x }: InVicinity, control: &Control) -> Result<Owned> {
    Ok(record!("value" => vicinity.holds(&x, control)?))
}
