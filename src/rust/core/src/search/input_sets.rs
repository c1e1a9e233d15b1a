//! An input set is the view that a trial takes of the table. It is chosen anew in each split.

use crate::data::dataset::Dataset;
use crate::data::record::Owned;
use crate::math::stats::thinned;
use crate::model::recipe::View;
use crate::model::steps::clean::clean;
use crate::{record, typed};

typed! {
    #[derive(Clone)]
    pub struct InputSet {
        /// That of the final model, and then each split's. A single one serves them all.
        pub views: Vec<View>,
    }
}

impl InputSet {
    /// For the split numbered from 1, or with 0 for the final model.
    pub fn view(&self, split: usize) -> &View {
        &self.views[split.min(self.views.len() - 1)]
    }

    pub fn to_record(&self) -> Owned {
        record!("views" => self.views.iter().map(View::to_record).collect::<Vec<_>>())
    }
}

/// At most `most` of the `rows`, as a learner would get them.
pub fn sample(
    data: &Dataset,
    view: &View,
    rows: &[usize],
    most: usize,
    rows_depend: bool,
) -> Dataset<'static> {
    let mut sample = data.select(&thinned(rows, most), &view.columns);
    if view.cleaning.is_some() {
        clean(&mut sample, view, false, &[], rows_depend);
    }
    sample
}
