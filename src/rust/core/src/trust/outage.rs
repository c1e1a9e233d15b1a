//! What it costs when an input is missing, or lies beyond its range. Both follow from how far the
//! predictions move when the input is blanked in training rows.

use crate::data::record::{Owned, positions};
use crate::error::{Result, intact};
use crate::graph::Tensor;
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
}

/// Cells whose input is missing or unseen, although their feature has a value.
#[derive(Default)]
pub struct Absent {
    /// The row and the feature of each.
    cells: Vec<(usize, usize)>,
}

impl Absent {
    /// The labels that are missing or unseen in some `rows` of the `inputs`.
    pub fn labels(features: &Features, is_label: &[bool], inputs: &Matrix, rows: &[usize]) -> Self {
        let mut cells = Vec::new();
        for j in (0..inputs.cols()).filter(|&j| is_label[j]) {
            if let Some(feature) = features.0.iter().position(|feature| feature.input == j) {
                let is_absent =
                    |&i: &usize| inputs.at(rows[i], j).is_nan() || inputs.at(rows[i], j) == 0.0;
                cells.extend((0..rows.len()).filter(is_absent).map(|i| (i, feature)));
            }
        }
        Absent { cells }
    }
}

fn blanked(feature: &Feature) -> Option<f64> {
    match feature.kind.rule {
        Rule::Level => Some(f64::from(feature.default)),
        Rule::Missing => Some(1.0),
        Rule::Equals => Some(0.0),
        Rule::Value
        | Rule::Code
        | Rule::Window(_)
        | Rule::Path(_)
        | Rule::Delayed
        | Rule::SinceOrigin => Some(f64::NAN),
        Rule::Known | Rule::Past(_) | Rule::Cycle { .. } | Rule::Age | Rule::Dwell => None,
    }
}

pub fn fit(
    model: &Ensemble,
    x: &Matrix,
    features: &Features,
    control: &Control,
) -> Result<Outage<'static>> {
    let inputs = features.0.iter().map(|feature| feature.input + 1).max().unwrap_or(1);
    let count = inputs.min(MOST_BLOCKS);
    let block: Vec<usize> =
        features.0.iter().map(|feature| feature.input * count / inputs).collect();
    let sample = x.select_rows(&thinned(&all(x.rows()), ROWS));
    let before = model.predict(&sample, control)?;
    let moves_without = |lost_block: usize| {
        let mut changed = sample.borrowed();
        for j in (0..x.cols()).filter(|&j| block[j] == lost_block) {
            if let Some(blank) = blanked(&features.0[j]) {
                // A model that takes no gaps still shows what the input is worth.
                let value = if model.fills_gaps() { blank } else { filler(sample.col(j)) };
                changed.col_mut(j).fill(value);
            }
        }
        let after = model.predict(&changed, control)?;
        let moves: Vec<f64> = after.data().iter().zip(before.data()).map(|(a, b)| a - b).collect();
        // A skewed move must still be held nine times in ten.
        let typical = (dot(&moves, &moves) / moves.len() as f64).sqrt();
        let mut sizes: Vec<f64> = moves.iter().map(|change| change.abs()).collect();
        let wide = quantile(&mut sizes, 0.9) / NINE_TENTHS;
        let factor = if wide > typical { wide / typical } else { 1.0 };
        Ok(moves.into_iter().map(|change| factor * change).collect::<Vec<_>>())
    };
    let moves = control.try_map(count, moves_without)?;
    let products =
        Matrix::from_fn(count, count, |a, b| dot(&moves[a], &moves[b]) / moves[a].len() as f64);
    let slope = |j: usize| {
        // A known value is in the target's own units.
        if matches!(features.0[j].kind.rule, Rule::Known) {
            return 1.0;
        }
        // The statistics of a path share its effect, as the lags of a reading do.
        let is_reading_beside = |&k: &usize| {
            let kind = features.0[k].kind;
            block[k] == block[j] && (kind.is_reading() || matches!(kind.rule, Rule::Path(_)))
        };
        let readings = (0..x.cols()).filter(is_reading_beside).count().max(1);
        let spread = sd(&usable(sample.col(j))) * readings as f64;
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
        intact(
            sized && count <= MOST_BLOCKS && self.block.iter().all(|&block| block < count),
            "outage",
        )
    }

    /// For each row, the variance that its gaps add to the error.
    pub fn variances(&self, x: &Matrix, absent: &Absent) -> Vec<f64> {
        // Each row has a bit for each block that it has lost.
        let mut lost = vec![0_u64; x.rows()];
        for (column, block) in x.columns().zip(&self.block) {
            for (blocks, &value) in lost.iter_mut().zip(column) {
                *blocks |= u64::from(!is_usable(value)) << block;
            }
        }
        absent.cells.iter().for_each(|&(row, feature)| lost[row] |= 1 << self.block[feature]);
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

    /// `is_lost` flags the features that are missing or absent.
    pub fn export_variances<'g>(&self, is_lost: Tensor<'g>) -> Tensor<'g> {
        let count = self.products.rows();
        let in_block = Matrix::from_fn(is_lost.width, count, |j, b| f64::from(self.block[j] == b));
        let blocks = is_lost.number().dot(&in_block).min(1.0);
        let diagonal: Vec<f64> = (0..count).map(|b| self.products.at(b, b)).collect();
        let alone = (blocks * diagonal).by_row("ReduceMax");
        (blocks.dot(&self.products) * blocks).sum().max(alone)
    }
}
