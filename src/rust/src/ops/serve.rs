use selfx_core::data::record::{Owned, positions};
use selfx_core::error::Result;
use selfx_core::math::matrix::Matrix;
use selfx_core::math::stats::median;
use selfx_core::model::feature::Features;
use selfx_core::runtime::Control;
use selfx_core::search::dead_time;
use selfx_core::serve::batch::constants;
use selfx_core::serve::design::{Design, Prepared, Table};
use selfx_core::serve::increase::{self, Increase};
use selfx_core::serve::interval::Bounds;
use selfx_core::serve::predictor::{Circumstances, Predictor};
use selfx_core::serve::sums::Sum;
use selfx_core::serve::timeline::{Clock, Stamps};
use selfx_core::serve::{Model, Request, derive, known};
use selfx_core::signal::periods;
use selfx_core::trust::interval::Scores;
use selfx_core::trust::outage::Absent;
use selfx_core::trust::support::Support;
use selfx_core::{record, typed};

typed! {
    pub struct Stamped<'a> { rows: usize, times: Option<&'a [f64]>, series: Option<&'a [f64]>, clock: Clock }
    pub struct Resting<'a> { stamped: Stamped<'a>, y: &'a [f64] }
    /// `y` and the `inputs` are by row. `calendar` has the periods that the clock suggests.
    pub struct Rhythms<'a> {
        stamped: Stamped<'a>,
        y: &'a [f64],
        inputs: Matrix<'a>,
        longest_lag: usize,
        calendar: &'a [f64],
    }
    pub struct Totals<'a> { totals: &'a [f64] }
    pub struct Increases<'a> { stamped: Stamped<'a>, inputs: Matrix<'a>, increases: Vec<Increase> }
    pub struct Constants<'a> { stamped: Stamped<'a>, values: Matrix<'a> }
    /// Without flags for the `wanted` rows, all are wanted.
    pub struct PrepareRows<'a> { design: Design<'a>, table: Table<'a>, wanted: Option<Vec<bool>> }
    /// `values` has a column for each feature, with the value of its input.
    pub struct Steady<'a> { features: Features, values: Matrix<'a> }
    pub struct PredictFeatures<'a> {
        predictor: Predictor<'a>,
        bounds: Bounds,
        x: Matrix<'a>,
        lines: &'a [i32],
        /// With this, the scales of the errors are wanted too, and whether each row is outside.
        support: Option<Support<'a>>,
        ages: &'a [f64],
    }
    pub struct Interval<'a> { fit: &'a [f64], scales: &'a [f64], scores: Scores<'a>, bounds: Bounds, level: f64 }
    pub struct Balance<'a> { sums: Vec<Sum<'a>>, fits: Matrix<'a> }
    pub struct Serve<'a> { model: Model<'a>, request: Request<'a> }
}

impl<'a> Stamped<'a> {
    fn stamps(&self) -> Stamps<'a> {
        Stamps { rows: self.rows, times: self.times, series: self.series }
    }
}

fn rows_where(flags: &[bool]) -> Vec<i32> {
    positions(&(0..flags.len()).filter(|&row| flags[row]).collect::<Vec<_>>())
}

/// The `order` of the rows, the `steps` of time within their series, the number of `breaks`, and
/// any two rows whose time is `repeated`. Rows of batches also get their `ages`, and the `firsts`
/// of their batches.
pub fn timeline(args: Stamped, _: &Control) -> Result<Owned> {
    let stamps = args.stamps();
    let order = stamps.order();
    let step = |[earlier, later]: [usize; 2]| stamps.time(later) - stamps.time(earlier);
    let laid_out = args.clock.apply(&stamps, &order);
    let timeline = record!(
        "order" => positions(&order),
        "steps" => stamps.neighbours(&order).map(step).collect::<Vec<_>>(),
        "breaks" => laid_out.breaks,
    );
    let timeline = if args.clock.batches.is_some() {
        let firsts = laid_out.entries(args.rows, |_| 0);
        timeline.with("ages", laid_out.ages_by_row(args.rows)).with("firsts", positions(&firsts))
    } else {
        timeline
    };
    Ok(timeline
        .with_some("repeated", args.clock.repeated(&stamps, &order).map(|rows| positions(&rows))))
}

/// The longest rest of the target `y` that training makes plausible: twice the longest that it
/// has, with the usual time between two samples added.
pub fn longest_rest(Resting { stamped, y }: Resting, _: &Control) -> Result<Owned> {
    let stamps = stamped.stamps();
    let timeline = stamped.clock.apply(&stamps, &stamps.order());
    let (slots, values) = known::measurements(y, &timeline);
    let longest = known::rests(&slots, &values, &timeline.depth).into_iter().max().unwrap_or(0);
    let spacings: Vec<f64> = slots.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    let spacing = if spacings.is_empty() { 1.0 } else { median(&spacings) };
    Ok(record!("value" => 2.0 * (longest as f64 + spacing)))
}

/// The `periods` of the target, and the `dead_times` of the inputs, which are NaN unless clear.
pub fn rhythms(args: Rhythms, control: &Control) -> Result<Owned> {
    let stamps = args.stamped.stamps();
    let timeline = args.stamped.clock.apply(&stamps, &stamps.order());
    let y = timeline.lay_out(&Matrix::new(args.y, args.y.len(), 1));
    let calendar: Vec<usize> = args.calendar.iter().map(|&period| period as usize).collect();
    let periods = periods::find(y.col(0), &timeline.depth, &calendar);
    let inputs = timeline.lay_out(&args.inputs);
    let lags = dead_time::in_series(&inputs, y.col(0), &timeline.depth, args.longest_lag, control)?;
    let if_clear = |(lag, is_clear): (usize, bool)| if is_clear { lag as f64 } else { f64::NAN };
    Ok(record!(
        "periods" => periods.into_iter().map(|period| period as f64).collect::<Vec<_>>(),
        "dead_times" => lags.into_iter().map(if_clear).collect::<Vec<_>>(),
    ))
}

pub fn learn_increase(args: Totals, _: &Control) -> Result<Owned> {
    Ok(increase::learn(args.totals))
}

pub fn increases(args: Increases, _: &Control) -> Result<Owned> {
    let Increases { stamped, inputs, increases } = args;
    Ok(record!("x" => increase::apply(&increases, &inputs, &stamped.stamps(), &stamped.clock)))
}

pub fn constants(Constants { stamped, values }: Constants, _: &Control) -> Result<Owned> {
    Ok(record!("x" => constants::apply(&values, &stamped.stamps(), &stamped.clock)))
}

pub fn prepare_rows(args: PrepareRows, control: &Control) -> Result<Owned> {
    let is_wanted = |row: usize| args.wanted.as_ref().is_none_or(|wanted| wanted[row]);
    let Prepared { rows, slots, x, known, is_idle, .. } =
        args.design.apply(&args.table, is_wanted, control)?;
    let prepared = record!("x" => x, "rows" => positions(&rows), "idle" => rows_where(&is_idle));
    Ok(match known {
        None => prepared,
        Some(known) => prepared
            .with("slots", slots.into_iter().map(|slot| slot as f64).collect::<Vec<_>>())
            .with("ages", known.ages)
            .with("stale", known.is_stale),
    })
}

pub fn steady_features(Steady { features, values }: Steady, _: &Control) -> Result<Owned> {
    let feature = |i: usize, j: usize| derive::at_steady_state(&features.0[j], values.at(i, j));
    Ok(record!("x" => Matrix::from_fn(values.rows(), values.cols(), feature)))
}

pub fn predict_features(args: PredictFeatures, control: &Control) -> Result<Owned> {
    let PredictFeatures { predictor, bounds, x, lines, support, ages } = &args;
    let places = support.as_ref().map(|support| support.places(x, control)).transpose()?;
    let absent = &Absent::default();
    let circumstances = (support.as_ref().zip(places.as_ref()))
        .map(|(support, places)| Circumstances { support, places, absent, ages });
    let estimates = predictor.apply(x, lines, circumstances, control)?;
    let is_outside = places.iter().flatten().map(|place| place.blamed.is_some());
    Ok(record!(
        "value" => estimates.values.map(|value| bounds.apply(value)),
        "scales" => estimates.scales,
        "outside" => is_outside.collect::<Vec<_>>(),
    ))
}

pub fn interval(args: Interval, _: &Control) -> Result<Owned> {
    let scores = args.scores.ends(args.level);
    let end = |i: usize, side: usize| args.bounds.end(args.fit[i], args.scales[i], scores[side]);
    Ok(record!("value" => Matrix::from_fn(args.fit.len(), 2, end)))
}

pub fn balance(args: Balance, _: &Control) -> Result<Owned> {
    let mut fits = args.fits.map(|fit| fit);
    args.sums.iter().try_for_each(|sum| sum.apply(&mut fits))?;
    Ok(record!("fits" => fits))
}

/// It has `doubts` only if some row is not plainly predicted.
pub fn serve(Serve { model, request }: Serve, control: &Control) -> Result<Owned> {
    let served = model.apply(&request, control)?;
    let statuses: Vec<i32> = served.statuses.iter().map(|&status| status as i32 + 1).collect();
    let sources = served.sources.as_ref().map(|sources| {
        let mut by_row: Vec<usize> = (0..statuses.len()).collect();
        served.prepared.rows.iter().zip(sources).for_each(|(&row, &source)| by_row[row] = source);
        positions(&by_row)
    });
    let doubts = served.is_doubtful().then(|| {
        record!(
            "gaps" => served.doubts.gaps,
            "beyond_range" => served.doubts.beyond_range,
            "new_combination" => served.doubts.new_combination,
            "unseen_label" => served.doubts.unseen_label,
            "stale" => served.doubts.stale,
            "held" => served.prepared.known.map_or(0, |known| known.held),
            "idle" => rows_where(&served.prepared.is_idle).len(),
        )
    });
    let result = record!(
        "fit" => served.fit,
        "scales" => served.scales,
        "status" => statuses,
        "predictors" => served.predictors.iter().map(|&number| number as i32).collect::<Vec<_>>(),
    );
    Ok(result
        .with_some("interval", served.interval)
        .with_some("sources", sources)
        .with_some("doubts", doubts))
}
