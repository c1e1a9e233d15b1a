use selfx_core::data::dataset::{Prediction, Target};
use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::loss::Loss;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::trust::errors;
use selfx_core::trust::faults::{self, Signal};
use selfx_core::trust::profile::Profile;
use selfx_core::trust::{drift, interval};
use selfx_core::{record, typed};

typed! {
    pub struct Interval<'a> { errors: &'a [f64], level: f64 }
    pub struct Health<'a> {
        /// The numeric inputs, and their behaviour in training.
        inputs: Matrix<'a>,
        profiles: Vec<Profile<'a>>,
        target: Option<Signal<'a>>,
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

pub fn half_width(args: Interval, _: &Control) -> Result<Owned> {
    Ok(record!("value" => interval::half_width(args.errors, args.level).unwrap_or(f64::INFINITY)))
}

pub fn health(args: Health, _: &Control) -> Result<Owned> {
    args.profiles
        .iter()
        .chain(args.target.iter().map(|own| &own.profile))
        .try_for_each(Profile::check)?;
    let drift = drift::of_inputs(&args.inputs, &args.profiles);
    let inputs =
        args.inputs.columns().zip(&args.profiles).map(|(x, profile)| faults::of_input(x, profile));
    let pack = |own: faults::Faults| record!("stuck" => positions(&own.stuck), "off_scale" => positions(&own.off_scale));
    let is_down =
        |(&gaps, &usual): (&f64, &f64)| faults::is_down(gaps as usize, args.inputs.rows(), usual);
    Ok(record!(
        "shift" => drift.shifts,
        "limit" => drift.limits,
        "outside" => drift.outside,
        "any_outside" => drift.any_outside,
        "far_outside" => drift.far_outside,
        "signals" => inputs.chain(args.target.as_ref().map(faults::of_target)).map(pack).collect::<Vec<_>>(),
        "down" => args.gaps.iter().zip(args.usual_gaps).map(is_down).collect::<Vec<_>>(),
    ))
}

pub fn error_check(args: ErrorCheck, _: &Control) -> Result<Owned> {
    let profiles = (&args.target_profile, &args.loss_profile);
    let found = errors::check(args.loss, &args.target, &args.predicted, profiles)?;
    Ok(
        record!("error" => found.error, "expected" => found.expected, "limit" => found.limit, "bias" => found.bias),
    )
}

pub fn contest(Contest { loss, target, old, new }: Contest, _: &Control) -> Result<Owned> {
    Ok(
        record!("error" => loss.error(&target, &new), "certainty" => errors::certainty_of_gain(loss, &target, &old, &new)),
    )
}
