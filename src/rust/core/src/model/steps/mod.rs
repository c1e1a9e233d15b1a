//! What is done to the columns before a learner gets them. Each step is one file and one line of
//! [`ALL`].

pub mod borrow;
mod by_lead;
pub mod changes;
mod clamp;
pub mod clean;
mod interpolate;
mod labels;
pub mod logarithm;
mod made;
pub mod scale;
pub mod spectrum;
pub mod trend;

use super::recipe::Recipe;
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::error::Result;
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::runtime::Control;

/// In the order in which they run.
pub const ALL: &[&dyn Step] = &[
    &borrow::Borrow,
    &logarithm::Logarithm,
    &interpolate::Interpolate,
    &clean::Clean,
    &clamp::Clamp,
    &spectrum::Filter,
    &changes::ToChanges,
    &scale::Normalise,
    &trend::Detrend,
    &made::Make,
    &by_lead::ByLead,
];

pub trait Step: Sync {
    fn id(&self) -> &'static str;

    fn is_in(&self, recipe: Recipe) -> bool;

    /// Learns from the training `data`, and turns it into what the next step gets.
    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned>;

    /// Checks what `fit` returned.
    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>>;
}

pub struct Context<'a> {
    pub recipe: Recipe<'a>,
    pub rows_depend: bool,
    /// What any base model predicts for the training rows.
    pub base_predictions: &'a [f64],
    /// The numbers of their labels, in the columns that [`Recipe::coded`] names.
    pub codes: &'a Matrix<'a>,
    pub control: &'a Control,
}

/// New rows on their way to the learner, whose prediction is added to their `start`.
pub struct Rows {
    pub x: Matrix<'static>,
    pub start: Vec<f64>,
    /// What any base model predicts for them.
    pub base_predictions: Vec<f64>,
    /// See [`Context::codes`].
    pub codes: Matrix<'static>,
}

/// [`Rows`] in a graph.
pub struct Symbols<'g> {
    pub x: Tensor<'g>,
    pub start: Tensor<'g>,
    pub base_predictions: Tensor<'g>,
    pub codes: Tensor<'g>,
}

pub trait Transform: Sync {
    /// How many columns it puts after those that it gets. Only a recipe's last step may add any.
    fn added_columns(&self) -> usize {
        0
    }

    /// A record for each of those columns, which says what it is made from. The columns at the
    /// positions `coded` hold labels.
    fn describe(&self, _coded: &[usize]) -> Vec<Owned> {
        Vec::new()
    }

    fn apply(&self, rows: &mut Rows, control: &Control) -> Result<()>;

    /// Turns predictions back to the scale that the target had before this step.
    fn undo(&self, _values: &mut [f64]) {}

    /// [`Self::apply`] as ONNX.
    fn export(&self, rows: &mut Symbols) -> Result<()>;

    fn export_undo<'g>(&self, values: Tensor<'g>) -> Tensor<'g> {
        values
    }
}
