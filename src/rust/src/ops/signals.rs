use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::signal::stamps::{self, Spelling};
use selfx_core::signal::strays;
use selfx_core::signals::align::readings::Source;
use selfx_core::signals::align::{self, Grid, Tag, digest};
use selfx_core::signals::fuse::{Fusion, SavedFusion};
use selfx_core::signals::peaks::{self, shape::Shape};
use selfx_core::signals::step;
use selfx_core::{record, typed};

typed! {
    pub struct Align<'a> {
        sources: Vec<Source<'a>>,
        tags: Vec<Tag<'a>>,
        grid: Grid<'a>,
        is_last: bool,
    }
    pub struct Digest<'a> { sources: Vec<Source<'a>>, share: f64, first_readings: usize }
    pub struct ReadStamps<'a> { blocks: &'a [String], spelling: Spelling<'a> }
    pub struct CountReadable<'a> { stamps: &'a [String], spellings: Vec<Spelling<'a>> }
    pub struct Times<'a> { times: &'a [f64] }
    pub struct Clock<'a> { steps: &'a [f64], times: &'a [f64], in_seconds: bool }
    pub struct Fuse<'a> { x: Matrix<'a>, state: Option<SavedFusion<'a>> }
    pub struct Peaks<'a> {
        x: Option<&'a [f64]>,
        y: &'a [f64],
        shape: &'a str,
        template: &'a [f64],
        separate: bool,
        count: Option<usize>,
    }
}

pub fn align(args: Align, control: &Control) -> Result<Owned> {
    let Align { sources, tags, grid, is_last } = args;
    Ok(record!("columns" => align::align(&sources, &tags, &grid, is_last, control)?))
}

pub fn digest(args: Digest, control: &Control) -> Result<Owned> {
    let rows = digest::rows(&args.sources, args.share, args.first_readings, control)?;
    Ok(record!("rows" => positions(&rows)))
}

pub fn read_stamps(args: ReadStamps, control: &Control) -> Result<Owned> {
    stamps::read(args.blocks, &args.spelling, control)
}

pub fn count_readable(args: CountReadable, _: &Control) -> Result<Owned> {
    Ok(record!("counts" => stamps::count_readable(args.stamps, &args.spellings)))
}

pub fn period_without_strays(Times { times }: Times, _: &Control) -> Result<Owned> {
    Ok(record!("ends" => strays::period_without_strays(times).to_vec()))
}

pub fn rows_a_day_early(Times { times }: Times, _: &Control) -> Result<Owned> {
    Ok(record!("rows" => positions(&strays::rows_a_day_early(times))))
}

pub fn rows_out_of_place(Times { times }: Times, _: &Control) -> Result<Owned> {
    Ok(record!("rows" => positions(&strays::rows_out_of_place(times))))
}

pub fn clock(args: Clock, _: &Control) -> Result<Owned> {
    let step = step::usual(args.steps, args.in_seconds);
    Ok(record!("step" => step).with_some("phase", step::phase(args.times, step)))
}

pub fn fuse(args: Fuse, control: &Control) -> Result<Owned> {
    let mut fusion = match &args.state {
        Some(saved) => Fusion::load(saved, args.x.cols())?,
        None => Fusion::new(args.x.cols()),
    };
    let (value, shares) = fusion.advance(&args.x, control)?;
    let each = |part: fn(&Fusion, usize) -> f64| {
        (0..args.x.cols()).map(|j| part(&fusion, j)).collect::<Vec<_>>()
    };
    Ok(record!(
        "value" => value,
        "shares" => shares,
        "totals" => fusion.total_shares(),
        "offset" => each(Fusion::offset),
        "variance" => each(Fusion::variance),
        "state" => fusion.to_record(),
    ))
}

pub fn peaks(args: Peaks, control: &Control) -> Result<Owned> {
    let shape = match args.shape {
        "auto" => None,
        "gaussian" => Some(Shape::Gaussian),
        "lorentzian" => Some(Shape::Lorentzian),
        "tailing" => Some(Shape::Tailing),
        _ => Some(Shape::template(args.template)),
    };
    peaks::find(
        args.x,
        args.y,
        &peaks::Wanted { shape, separate: args.separate, count: args.count },
        control,
    )
}
