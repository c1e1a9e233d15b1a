use rayon::prelude::*;
use selfx_core::data::dataset::Dataset;
use selfx_core::data::record::Owned;
use selfx_core::error::Result;
use selfx_core::loss::Loss;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::all;
use selfx_core::model::ensemble::Ensemble;
use selfx_core::model::pipeline;
use selfx_core::model::pipeline::Member;
use selfx_core::model::recipe::Training;
use selfx_core::runtime::Control;
use selfx_core::search::importance::{Patch, patched_losses};
use selfx_core::search::variables::{self, Twin};
use selfx_core::seed::Seed;
use selfx_core::{record, typed};

typed! {
    pub struct Fit<'a> {
        members: Vec<Member<'a>>,
        data: Dataset<'a>,
        rows: Vec<usize>,
        rows_depend: bool,
        seed: Seed,
        split: usize,
    }
    pub struct Predict<'a> { members: Vec<Member<'a>>, x: Matrix<'a> }
    pub struct Shuffle<'a> {
        members: Vec<Member<'a>>,
        data: Dataset<'a>,
        loss: &'static dyn Loss,
        patches: Vec<Patch<'a>>,
    }
    pub struct Describe<'a> { members: Vec<Member<'a>> }
    pub struct Variables<'a> { x: Matrix<'a> }
}

pub fn fit(args: Fit, control: &Control) -> Result<Owned> {
    let Fit { rows_depend, seed, split, .. } = args;
    let training = Training { rows: &args.rows, rows_depend, seed, split };
    control.expect(args.members.len());
    let fit_member = |member: &Member| {
        let fitted = pipeline::fit(member.recipe(), &args.data, &training, control)?;
        control.step().map(|()| fitted)
    };
    Ok(record!("pipelines" => args.members.par_iter().map(fit_member).collect::<Result<Vec<_>>>()?))
}

pub fn predict(args: Predict, control: &Control) -> Result<Owned> {
    Ok(record!("value" => Ensemble::load(&args.members, args.x.cols())?.predict(&args.x, control)?))
}

/// Each member's own prediction.
pub fn parts(Predict { members, x }: Predict, control: &Control) -> Result<Owned> {
    Ok(record!("parts" => Ensemble::load(&members, x.cols())?.parts(&x, &all(x.rows()), control)?))
}

pub fn describe(args: Describe, _: &Control) -> Result<Owned> {
    let members = Ensemble::load(&args.members, usize::MAX)?.members;
    let described: Vec<Owned> = members.iter().map(|(_, pipeline)| pipeline.describe()).collect();
    Ok(record!("members" => described))
}

pub fn shuffle(args: Shuffle, control: &Control) -> Result<Owned> {
    let model = Ensemble::load(&args.members, args.data.x.cols())?;
    Ok(record!("losses" => patched_losses(&model, args.loss, &args.data, &args.patches, control)?))
}

pub fn variables(Variables { x }: Variables, _: &Control) -> Result<Owned> {
    let column = |(twin, values): (Twin, &[f64])| {
        record!(
            "first" => twin.first + 1,
            "falls" => twin.falls,
            "grid" => variables::grid(values),
        )
    };
    let columns: Vec<Owned> =
        variables::twins(&x).into_iter().zip(x.columns()).map(column).collect();
    Ok(record!("columns" => columns))
}
