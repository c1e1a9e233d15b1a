use selfx_core::anomaly::batch::odd::{self, Odd};
use selfx_core::anomaly::batch::{self, Rows};
use selfx_core::anomaly::detector::{Extras, Reference, Stream};
use selfx_core::anomaly::lines::Plant;
use selfx_core::anomaly::paper::{self, Filter};
use selfx_core::anomaly::rates::{self, SavedRates};
use selfx_core::anomaly::verdicts::Scoring;
use selfx_core::data::record::{Owned, Record, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::{record, typed};

typed! {
    pub struct Paper<'a> {
        x: Matrix<'a>,
        reference: Vec<usize>,
        /// A row for each variable: N, nu, h and MaxChanges.
        filters: Matrix<'a>,
        threshold: f64,
        orness: f64,
    }
    pub struct Fit<'a> { stream: Stream<'a>, reference: Reference, lines: usize, scoring: Scoring, primed: bool }
    pub struct Score<'a> {
        core: &'a Record<'a>,
        stream: Stream<'a>,
        scoring: Scoring,
        trace: bool,
    }
    pub struct Advance<'a> {
        core: &'a Record<'a>,
        stream: Stream<'a>,
        scoring: Scoring,
        accept: bool,
    }
    pub struct AcceptEarlier<'a> { core: &'a Record<'a>, stream: Stream<'a>, scoring: Scoring }
    /// The `x` of the stream has the totalizers, and any `modes` are lines side by side.
    pub struct Rates<'a> { stream: Stream<'a>, state: Option<SavedRates<'a>> }
    pub struct AddMode<'a> { core: &'a Record<'a>, stream: Stream<'a>, rows: Vec<usize> }
    pub struct Describe<'a> { core: &'a Record<'a>, signals: usize }
    pub struct Batches<'a> { rows: Rows<'a> }
    pub struct ScoreBatches<'a> {
        core: batch::Detector<'a>,
        rows: Rows<'a>,
        limit_factor: f64,
        trace: bool,
    }
}

pub fn paper_anomalies(args: Paper, control: &Control) -> Result<Owned> {
    let filter = |j: usize| Filter {
        memory: args.filters.at(j, 0),
        drift: args.filters.at(j, 1),
        limit: args.filters.at(j, 2),
        max_changes: args.filters.at(j, 3) as usize,
    };
    let filters: Vec<Filter> = (0..args.x.cols()).map(filter).collect();
    Ok(paper::detect(&args.x, &args.reference, &filters, args.threshold, args.orness, control)?
        .into_record())
}

/// A `primed` detector has moved past the stream.
pub fn fit_detector(args: Fit, control: &Control) -> Result<Owned> {
    let (mut detector, excursions) =
        Plant::fit(&args.stream, &args.reference, args.lines, control)?;
    if args.primed {
        detector.prime(&args.stream, args.scoring, control)?;
    }
    let excursions: Vec<Owned> =
        excursions.iter().map(|rows| record!("rows" => positions(rows))).collect();
    Ok(record!("core" => detector.into_record(), "excursions" => excursions))
}

/// The verdicts on a stream.
pub fn score_stream(args: Score, control: &Control) -> Result<Owned> {
    let mut detector = Plant::load(args.core, args.stream.x.cols())?;
    let extras = Extras { trace: args.trace, ..Extras::default() };
    Ok(detector.advance(&args.stream, args.scoring, extras, control)?.into_record())
}

/// The detector after a stream.
pub fn advance_detector(args: Advance, control: &Control) -> Result<Owned> {
    let mut detector = Plant::load(args.core, args.stream.x.cols())?;
    let extras = Extras { accept: args.accept, ..Extras::default() };
    detector.advance(&args.stream, args.scoring, extras, control)?;
    Ok(detector.into_record())
}

pub fn accept_earlier(args: AcceptEarlier, control: &Control) -> Result<Owned> {
    let mut detector = Plant::load(args.core, args.stream.x.cols())?;
    detector.accept_earlier(&args.stream, args.scoring, control).map(|()| detector.into_record())
}

pub fn totalizer_rates(args: Rates, _: &Control) -> Result<Owned> {
    rates::advance(&args.stream, args.state.as_ref())
}

pub fn add_mode(args: AddMode, control: &Control) -> Result<Owned> {
    let mut detector = Plant::load(args.core, args.stream.x.cols())?;
    detector.add_mode(&args.stream, &args.rows, control).map(|()| detector.into_record())
}

pub fn describe_detector(args: Describe, _: &Control) -> Result<Owned> {
    Ok(Plant::load(args.core, args.signals)?.describe())
}

/// The numbers of each odd batch, of its vote and of its tag. The tag is 0 if there is none.
pub fn odd_batches(Batches { rows }: Batches, control: &Control) -> Result<Owned> {
    let describe = |Odd { batch, vote, tag }: Odd| record!("batch" => batch + 1, "vote" => vote + 1, "tag" => tag.map_or(0, |tag| tag + 1));
    Ok(record!("odd" => odd::find(&rows, control)?.into_iter().map(describe).collect::<Vec<_>>()))
}

pub fn fit_batch_detector(Batches { rows }: Batches, control: &Control) -> Result<Owned> {
    batch::fit(&rows, control)
}

pub fn score_batches(args: ScoreBatches, control: &Control) -> Result<Owned> {
    args.core.score(&args.rows, args.limit_factor, args.trace, control)
}
