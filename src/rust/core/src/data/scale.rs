//! Normalisation: `(x - centre) / spread`, learned per column. A constant column maps to 0.

use crate::data::record::{Owned, Record};
use crate::error::{Error, Result};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::{mean, range, sd};
use crate::{fields, record};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Normalisation {
    None,
    ZScore,
    MinMax,
}

const IDS: [(Normalisation, &str); 3] = [
    (Normalisation::None, "none"),
    (Normalisation::ZScore, "zscore"),
    (Normalisation::MinMax, "minmax"),
];

impl Normalisation {
    pub fn id(self) -> &'static str {
        IDS[self as usize].1
    }
}

fields! {
    Normalisation, |record, name| {
        let id = record.text(name)?;
        let known = IDS.iter().find(|(_, known)| *known == id);
        known.map(|&(kind, _)| kind).ok_or(Error::Damaged(name.into()))
    };
}

/// The normalisation of one column.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub centre: f64,
    pub spread: f64,
}

impl Scale {
    pub fn fit(kind: Normalisation, values: &[f64]) -> Scale {
        match kind {
            Normalisation::None => Scale { centre: 0.0, spread: 1.0 },
            Normalisation::ZScore => Scale { centre: mean(values), spread: sd(values) },
            Normalisation::MinMax => {
                let (lo, hi) = range(values);
                Scale { centre: lo, spread: hi - lo }
            }
        }
    }

    #[inline]
    pub fn one(&self, value: f64) -> f64 {
        if self.spread > 0.0 { (value - self.centre) / self.spread } else { 0.0 }
    }

    pub fn apply(&self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|&value| self.one(value)).collect()
    }

    pub fn undo_one(&self, value: f64) -> f64 {
        self.centre + value * self.spread
    }

    pub fn undo(&self, mut values: Vec<f64>) -> Vec<f64> {
        values.iter_mut().for_each(|value| *value = self.undo_one(*value));
        values
    }

    pub fn into_record(self) -> Owned {
        Scaling(vec![self]).into_record()
    }

    pub fn from_record(record: &Record) -> Result<Scale> {
        Ok(Scaling::from_record(record, 1)?.0[0])
    }
}

/// The normalisation of every column of a matrix.
#[derive(Debug, Clone)]
pub struct Scaling(pub Vec<Scale>);

impl Scaling {
    pub fn fit(kind: Normalisation, x: &Matrix) -> Scaling {
        Scaling(x.columns().map(|column| Scale::fit(kind, column)).collect())
    }

    pub fn apply(&self, x: &Matrix) -> Matrix<'static> {
        Matrix::from_fn(x.rows(), x.cols(), |i, j| self.0[j].one(x.at(i, j)))
    }

    pub fn into_record(self) -> Owned {
        let (centre, spread): (Vec<f64>, Vec<f64>) =
            self.0.iter().map(|scale| (scale.centre, scale.spread)).unzip();
        record!("centre" => centre, "spread" => spread)
    }

    pub fn from_record(record: &Record, cols: usize) -> Result<Scaling> {
        let pairs = record.finite("centre", cols)?.iter().zip(record.finite("spread", cols)?);
        Ok(Scaling(pairs.map(|(&centre, &spread)| Scale { centre, spread }).collect()))
    }

    pub fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let centres: Vec<f64> = self.0.iter().map(|scale| scale.centre).collect();
        let spread = |scale: &Scale| if scale.spread > 0.0 { scale.spread } else { f64::INFINITY };
        (x - centres) / self.0.iter().map(spread).collect::<Vec<_>>()
    }
}

/// Inputs and target on a common scale, for learners that bring their own normalisation.
pub struct Scaled {
    pub x: Matrix<'static>,
    pub y: Vec<f64>,
    inputs: Scaling,
    target: Scale,
}

impl Scaled {
    pub fn new(x: &Matrix, inputs: Normalisation, y: &[f64], target: Normalisation) -> Scaled {
        Scaled::by(x, Scaling::fit(inputs, x), y, Scale::fit(target, y))
    }

    pub fn by(x: &Matrix, inputs: Scaling, y: &[f64], target: Scale) -> Scaled {
        Scaled { x: inputs.apply(x), y: target.apply(y), inputs, target }
    }

    pub fn z_scores(x: &Matrix, y: &[f64]) -> Scaled {
        Scaled::new(x, Normalisation::ZScore, y, Normalisation::ZScore)
    }

    pub fn unit(x: &Matrix, y: &[f64]) -> Scaled {
        Scaled::new(x, Normalisation::MinMax, y, Normalisation::MinMax)
    }

    /// Adds the scales to the record of a model that was fitted to this data.
    pub fn attach(self, fitted: Owned) -> Owned {
        fitted.with("inputs", self.inputs.into_record()).with("target", self.target.into_record())
    }
}
