use selfx_core::data::record::Owned;
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::voting::{owa, ranks};
use selfx_core::{record, typed};

typed! {
    pub struct Scores<'a> { scores: Matrix<'a>, orness: f64 }
    pub struct Ballots<'a> { ballots: Vec<Matrix<'a>>, orness: f64 }
}

pub fn owa(args: Scores, _: &Control) -> Result<Owned> {
    Ok(record!("value" => owa::by_row(&args.scores, args.orness)))
}

pub fn vote(args: Ballots, _: &Control) -> Result<Owned> {
    let vote = |losses: &Matrix| record!("scores" => ranks::vote(losses, args.orness));
    Ok(record!("votes" => args.ballots.iter().map(vote).collect::<Vec<_>>()))
}
