//! What it costs when an input is missing, or lies beyond its range. Both follow from how far the
//! predictions move when the input is blanked in training rows.

use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::simd::dot;
use crate::math::stats::{all, quantile, sd, thinned};
use crate::math::usable::{filler, is_usable, usable};
use crate::model::ensemble::Ensemble;
use crate::model::feature::{Feature, Features, Rule};
use crate::runtime::Control;
use crate::{record, typed};

/// The inputs of a wide table are blanked in so many blocks, and each counts as its whole block.
const MOST_BLOCKS: usize = 40;
const ROWS: usize = 150;
/// Nine tenths of a standard normal distribution lie within this.
pub const NINE_TENTHS: f64 = 1.644_853_626_951_472_2;

typed! {
    pub struct Outage<'a> {
        /// For each feature.
        pub block: Vec<usize>,
        pub slopes: Vec<f64>,
        /// The mean products of the blocks' moves.
        pub products: Matrix<'a>,
    }

    /// Cells whose input is missing or unseen, although their feature has a value.
    pub struct Absent {
        pub rows: Vec<usize>,
        pub columns: Vec<usize>,
    }
}

fn blanked(feature: &Feature) -> Option<f64> {
    match feature.kind.rule {
        Rule::Level => Some(f64::from(feature.default)),
        Rule::Missing => Some(1.0),
        Rule::Equals => Some(0.0),
        Rule::Value | Rule::Code | Rule::Window(_) => Some(f64::NAN),
        Rule::Known | Rule::Cycle { .. } => None,
    }
}

pub fn fit(
    model: &Ensemble,
    x: &Matrix,
    features: &Features,
    control: &Control,
) -> Result<Outage<'static>> {
    let inputs = features.0.iter().map(|own| own.input + 1).max().unwrap_or(1);
    let count = inputs.min(MOST_BLOCKS);
    let block: Vec<usize> = features.0.iter().map(|own| own.input * count / inputs).collect();
    let sample = x.select_rows(&thinned(&all(x.rows()), ROWS));
    let before = model.predict(&sample, control)?;
    let moves_of = |own: usize| {
        let mut changed = sample.borrowed();
        for j in (0..x.cols()).filter(|&j| block[j] == own) {
            // A model that takes no gaps still shows what the input is worth.
            let gap = |value: f64| if model.fills_gaps() { value } else { filler(sample.col(j)) };
            blanked(&features.0[j])
                .into_iter()
                .for_each(|value| changed.col_mut(j).fill(gap(value)));
        }
        let after = model.predict(&changed, control)?;
        let moves: Vec<f64> = after.data().iter().zip(before.data()).map(|(a, b)| a - b).collect();
        // A skewed move must still be held nine times in ten.
        let typical = (dot(&moves, &moves) / moves.len() as f64).sqrt();
        let wide =
            quantile(&mut moves.iter().map(|own| own.abs()).collect::<Vec<_>>(), 0.9) / NINE_TENTHS;
        let factor = if wide > typical { wide / typical } else { 1.0 };
        Ok(moves.into_iter().map(|own| factor * own).collect::<Vec<_>>())
    };
    let moves = control.try_map(count, moves_of)?;
    let products =
        Matrix::from_fn(count, count, |a, b| dot(&moves[a], &moves[b]) / moves[a].len() as f64);
    let slope = |j: usize| {
        // A known value is in the target's own units.
        if matches!(features.0[j].kind.rule, Rule::Known) {
            return 1.0;
        }
        let spread = sd(&usable(sample.col(j)))
            * block
                .iter()
                .zip(&features.0)
                .filter(|(b, own)| **b == block[j] && own.kind.is_reading())
                .count()
                .max(1) as f64;
        if spread > 0.0 { products.at(block[j], block[j]).sqrt() / spread } else { 0.0 }
    };
    Ok(Outage { slopes: (0..x.cols()).map(slope).collect(), block, products })
}

impl Outage<'_> {
    pub fn to_record(&self) -> Owned {
        record!("block" => positions(&self.block), "slopes" => self.slopes.clone(), "products" => self.products.map(|v| v))
    }

    pub fn check(&self, cols: usize) -> Result<()> {
        let count = self.products.rows();
        let sized =
            [self.block.len(), self.slopes.len(), self.products.cols()] == [cols, cols, count];
        intact(sized && count <= MOST_BLOCKS && self.block.iter().all(|&own| own < count), "outage")
    }

    /// For each row, the variance that its gaps add to the error.
    pub fn variances(&self, x: &Matrix, absent: &Absent) -> Vec<f64> {
        let mut lost = vec![0_u64; x.rows()];
        for (column, block) in x.columns().zip(&self.block) {
            lost.iter_mut()
                .zip(column)
                .for_each(|(own, &value)| *own |= u64::from(!is_usable(value)) << block);
        }
        absent
            .rows
            .iter()
            .zip(&absent.columns)
            .for_each(|(&row, &j)| lost[row] |= 1 << self.block[j]);
        let variance = |lost: u64| {
            let blocks = || (0..self.products.rows()).filter(move |block| lost >> block & 1 == 1);
            let alone = blocks().map(|a| self.products.at(a, a)).fold(0.0, f64::max);
            // Moves may cancel, but a second gap never narrows the interval.
            blocks()
                .flat_map(|a| blocks().map(move |b| self.products.at(a, b)))
                .sum::<f64>()
                .max(alone)
        };
        lost.into_iter().map(|lost| if lost == 0 { 0.0 } else { variance(lost) }).collect()
    }
}
