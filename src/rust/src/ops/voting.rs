use selfx_core::data::record::Owned;
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::voting::{choquet, learn, owa, ranks};
use selfx_core::{record, typed};

typed! {
    pub struct Scores<'a> { scores: Matrix<'a>, orness: f64, weights: Option<&'a [f64]> }
    pub struct Feedback<'a> { accepted: Matrix<'a>, rejected: Matrix<'a>, orness: f64 }
    pub struct Choquet<'a> { scores: Matrix<'a>, capacity: &'a [f64] }
    /// `from` and `to` have a column for each way to improve.
    pub struct Worth<'a> { scores: &'a [f64], from: Matrix<'a>, to: Matrix<'a>, capacity: &'a [f64] }
    pub struct Ballots<'a> { ballots: Vec<Matrix<'a>>, orness: f64 }
}

pub fn owa(args: Scores, _: &Control) -> Result<Owned> {
    let usual = owa::weights(args.scores.cols(), args.orness);
    Ok(record!("value" => owa::weighted(&args.scores, args.weights.unwrap_or(&usual))))
}

pub fn learn_owa(args: Feedback, _: &Control) -> Result<Owned> {
    let start = owa::weights(args.accepted.cols(), args.orness);
    Ok(record!("weights" => learn::weights(&args.accepted, &args.rejected, &start)?))
}

pub fn choquet(Choquet { scores, capacity }: Choquet, _: &Control) -> Result<Owned> {
    Ok(
        record!("value" => (0..scores.rows()).map(|i| choquet::integral(&scores.row(i), capacity)).collect::<Vec<_>>()),
    )
}

pub fn worth(Worth { scores, from, to, capacity }: Worth, control: &Control) -> Result<Owned> {
    Ok(
        record!("value" => control.map(from.cols(), |k| choquet::worth(scores, from.col(k), to.col(k), capacity))?),
    )
}

pub fn vote(args: Ballots, _: &Control) -> Result<Owned> {
    let vote = |losses: &Matrix| record!("scores" => ranks::vote(losses, args.orness));
    Ok(record!("votes" => args.ballots.iter().map(vote).collect::<Vec<_>>()))
}
