use selfx_core::data::record::{Owned, positions};
use selfx_core::data::typed::Index;
use selfx_core::error::Result;
use selfx_core::explain::game::Game;
use selfx_core::explain::interactions::Pairs;
use selfx_core::explain::reference::{self, Reference};
use selfx_core::explain::shapley::Scheme;
use selfx_core::explain::spectrum::Spectrum;
use selfx_core::math::matrix::Matrix;
use selfx_core::runtime::Control;
use selfx_core::seed::Seed;
use selfx_core::{record, typed};

typed! {
    pub struct Condense<'a> { x: Matrix<'a>, predictions: &'a [f64], weights: &'a [f64], count: usize }
    pub struct Spectra<'a> { x: Matrix<'a>, contributions: &'a [f64], bands: Vec<usize>, seed: Seed }
    /// With `wants_composites`, these two only give the composites that they would predict.
    pub struct Shapley<'a> {
        game: Game<'a>,
        wants_composites: bool,
        reference: Reference<'a>,
        output: Index,
        seed: Seed,
    }
    pub struct Interactions<'a> { game: Game<'a>, wants_composites: bool, pairs: Pairs }
}

pub fn condense(args: Condense, _: &Control) -> Result<Owned> {
    let sample = reference::condense(&args.x, args.predictions, args.weights, args.count);
    Ok(record!("rows" => positions(&sample.rows), "weights" => sample.weights))
}

pub fn learn_spectrum(args: Spectra, control: &Control) -> Result<Owned> {
    let spectrum = Spectrum::learn(&args.x, args.contributions, control)?;
    let band_weights = spectrum.band_weights(&args.bands, args.seed, control)?;
    Ok(spectrum.factors.into_record().with("band_weights", band_weights))
}

pub fn shapley(args: Shapley, control: &Control) -> Result<Owned> {
    let scheme = Scheme::new(args.game.players, args.game.references.rows(), args.seed);
    if args.wants_composites {
        return Ok(record!("x" => args.game.composites(&scheme.plan())?));
    }
    let explanation = scheme.explain(&args.game, &args.reference, args.output.0, control)?;
    Ok(record!(
        "contributions" => explanation.contributions,
        "errors" => explanation.errors,
        "baseline" => explanation.baseline,
    ))
}

pub fn interactions(args: Interactions, control: &Control) -> Result<Owned> {
    if args.wants_composites {
        return Ok(record!("x" => args.game.composites(&args.pairs.plan().0)?));
    }
    Ok(record!("squares" => args.pairs.sums_of_squares(&args.game, control)?))
}
