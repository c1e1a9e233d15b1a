//! An input set has a feature set for each split, since its columns are chosen anew in each.

use crate::data::dataset::Dataset;
use crate::data::record::Owned;
use crate::math::stats::thinned;
use crate::model::recipe::FeatureSet;
use crate::model::steps::clean::clean;
use crate::{record, typed};

typed! {
    #[derive(Clone)]
    pub struct InputSet {
        /// That of the final model, and then each split's. A single one serves them all.
        pub feature_sets: Vec<FeatureSet>,
    }
}

impl InputSet {
    /// For the split numbered from 1, or with 0 for the final model.
    pub fn feature_set(&self, split: usize) -> &FeatureSet {
        &self.feature_sets[split.min(self.feature_sets.len() - 1)]
    }

    pub fn to_record(&self) -> Owned {
        let records: Vec<_> = self.feature_sets.iter().map(FeatureSet::to_record).collect();
        record!("feature_sets" => records)
    }
}

/// At most `most` of the `rows`, as a learner would get them.
pub fn sample(
    data: &Dataset,
    feature_set: &FeatureSet,
    rows: &[usize],
    most: usize,
    rows_depend: bool,
) -> Dataset<'static> {
    let mut sample = data.select(&thinned(rows, most), &feature_set.columns);
    if feature_set.cleaning.is_some() {
        clean(&mut sample, feature_set, false, &[], rows_depend);
    }
    sample
}
