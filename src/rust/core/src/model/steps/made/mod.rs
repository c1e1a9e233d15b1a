//! Made features, which are added to the columns. A tree needs many cuts to follow a ratio or a
//! difference, and a linear model cannot follow a ratio at all.

mod by_label;
mod pairs;
mod search;

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record, positions};
use crate::data::typed::FromRecord;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::model::recipe::Recipe;
use crate::runtime::Control;
use crate::{record, typed};
use by_label::Deviation;
use pairs::Pair;

pub struct Make;

typed! {
    struct Made { pairs: Vec<Pair>, deviations: Vec<Deviation> }
}

impl Made {
    fn after(&self, x: &Matrix, codes: &Matrix) -> Matrix<'static> {
        let mut cells = x.data().to_vec();
        cells.extend(self.pairs.iter().flat_map(|pair| pair.values(x)));
        cells.extend(self.deviations.iter().flat_map(|deviation| deviation.values(x, codes)));
        Matrix::new(cells, x.rows(), x.cols() + self.added_columns())
    }
}

impl Step for Make {
    fn id(&self) -> &'static str {
        "made"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.method.made.is_some()
    }

    fn fit(&self, data: &mut Dataset, context: &Context) -> Result<Owned> {
        let (coded, most) = (context.recipe.coded(), context.recipe.method.made.unwrap_or(0));
        let numbers: Vec<usize> = (0..data.x.cols()).filter(|j| !coded.contains(j)).collect();
        let (pairs, telling) = search::best(data, &numbers, most, context.control)?;
        let made = Made { pairs, deviations: by_label::best(&data.x, &telling, context.codes) };
        data.x = made.after(&data.x, context.codes);
        let pairs: Vec<Owned> = made.pairs.into_iter().map(Pair::into_record).collect();
        let deviations: Vec<_> = made.deviations.into_iter().map(Deviation::into_record).collect();
        Ok(record!("pairs" => pairs, "deviations" => deviations))
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        let made = Made::from_record(record)?;
        let (columns, coded) = (recipe.feature_set.columns.len(), recipe.coded().len());
        intact(made.pairs.iter().all(|pair| pair.is_sound(columns)), "pairs")?;
        intact(made.deviations.iter().all(|made| made.is_sound(columns, coded)), "deviations")?;
        Ok(Box::new(made))
    }
}

impl Transform for Made {
    fn added_columns(&self) -> usize {
        self.pairs.len() + self.deviations.len()
    }

    fn describe(&self, coded: &[usize]) -> Vec<Owned> {
        let pairs = self.pairs.iter().map(|pair| (pair.word(), pair.columns()));
        let by_label = |made: &Deviation| ("deviation", [made.number.0, coded[made.labels.0]]);
        let all = pairs.chain(self.deviations.iter().map(by_label));
        all.map(|(word, of)| record!("operation" => word, "columns" => positions(&of))).collect()
    }

    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        rows.x = self.after(&rows.x, &rows.codes);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let mut columns = vec![rows.x];
        columns.extend(self.pairs.iter().map(|pair| pair.export(rows.x)));
        columns.extend(self.deviations.iter().map(|made| made.export(rows.x, rows.codes)));
        rows.x = Tensor::join(&columns);
        Ok(())
    }
}
