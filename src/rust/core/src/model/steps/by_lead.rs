//! Slopes that change with the lead of a forecast. Each column gets a twin, which is its product
//! with the logarithm of the lead, so one linear model can lean on the last value at near leads and
//! on the daily pattern at far ones. The last column holds the lead.

use super::{Context, Rows, Step, Symbols, Transform};
use crate::data::dataset::Dataset;
use crate::data::record::{Owned, Record};
use crate::data::typed::FromRecord;
use crate::error::{Result, intact};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::mean;
use crate::model::recipe::Recipe;
use crate::runtime::Control;
use crate::{record, typed};

pub struct ByLead;

typed! {
    /// The means of the columns and of the lead's logarithm, from which the products are measured.
    struct Products { centres: Vec<f64>, log_lead: f64 }
}

fn log_leads(x: &Matrix) -> Vec<f64> {
    x.col(x.cols() - 1).iter().map(|&lead| libm::log(lead)).collect()
}

impl Products {
    fn after(&self, x: &Matrix) -> Matrix<'static> {
        let (mut cells, log_leads) = (x.data().to_vec(), log_leads(x));
        for (column, centre) in x.columns().zip(&self.centres) {
            let product = |(value, log): (&f64, &f64)| (value - centre) * (log - self.log_lead);
            cells.extend(column.iter().zip(&log_leads).map(product));
        }
        Matrix::new(cells, x.rows(), 2 * x.cols())
    }
}

impl Step for ByLead {
    fn id(&self) -> &'static str {
        "by_lead"
    }

    fn is_in(&self, recipe: Recipe) -> bool {
        recipe.method.by_lead == Some(true) && recipe.method.made.is_none()
    }

    fn fit(&self, data: &mut Dataset, _: &Context) -> Result<Owned> {
        let centres = data.x.columns().map(mean).collect();
        let products = Products { centres, log_lead: mean(&log_leads(&data.x)) };
        data.x = products.after(&data.x);
        Ok(record!("centres" => products.centres, "log_lead" => products.log_lead))
    }

    fn load<'a>(&self, record: &'a Record, recipe: Recipe<'a>) -> Result<Box<dyn Transform + 'a>> {
        let products = Products::from_record(record)?;
        intact(products.centres.len() == recipe.feature_set.columns.len(), "centres")?;
        Ok(Box::new(products))
    }
}

impl Transform for Products {
    fn added_columns(&self) -> usize {
        self.centres.len()
    }

    fn apply(&self, rows: &mut Rows, _: &Control) -> Result<()> {
        rows.x = self.after(&rows.x);
        Ok(())
    }

    fn export(&self, rows: &mut Symbols) -> Result<()> {
        let log_leads = rows.x.column(self.centres.len() - 1).log() - self.log_lead;
        rows.x = Tensor::join(&[rows.x, (rows.x - &self.centres[..]) * log_leads]);
        Ok(())
    }
}
