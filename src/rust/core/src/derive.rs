//! The columns that learners get, made from the user's inputs. A row's values depend on that row
//! and earlier ones only.

use crate::error::{Error, Result, intact};
use crate::math::stats::{mean, range, sd};
use crate::matrix::Matrix;
use crate::memory::buffer;
use crate::prepare::is_usable;
use crate::record::Record;
use crate::runtime::Control;
use rayon::prelude::*;
use std::f64::consts::TAU;

/// One column to make from the column `input`.
pub struct Feature {
    pub input: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// The value this many rows earlier.
    Value(usize),
    /// 1 where the input is this category's number and, if it is the default, none or unseen.
    Level(f64, bool),
    /// 1 where the input is missing.
    Missing,
    /// A statistic of this many rows, up to the present one.
    Window(fn(&[f64]) -> f64, usize),
    /// The latest value that is known after the delay (1), the one before it (2), and so on.
    Known(usize),
    /// The sine of a clock with this period, shifted by this share of it.
    Cycle(f64, f64),
}

/// How the rows follow each other.
pub struct Series<'a> {
    /// For each row, the number of rows before it since the last gap in time.
    pub depth: &'a [i32],
    /// A missing value takes the last reading, from at most this many rows earlier.
    pub carry: usize,
    pub delay: usize,
}

impl Feature {
    /// Reads a table of features with the columns `input`, `kind`, `size` and `default`.
    pub fn all(table: &Record, inputs: usize) -> Result<Vec<Feature>> {
        let (input, kinds) = (table.indices("input", inputs)?, table.texts("kind")?);
        let sizes = table.finite("size", input.len())?;
        let defaults = table.ints("default")?;
        intact(kinds.len() == input.len() && defaults.len() == input.len(), "kind")?;
        let read = |k: usize| {
            let count = (sizes[k] as usize).max(1);
            let kind = match kinds[k].as_str() {
                "value" => Kind::Value(sizes[k] as usize),
                "code" | "source" => Kind::Value(0),
                "level" => Kind::Level(sizes[k], defaults[k] != 0),
                "missing" => Kind::Missing,
                "mean" => Kind::Window(mean, count),
                "variance" => Kind::Window(|values| sd(values).powi(2), count),
                "minimum" => Kind::Window(|values| range(values).0, count),
                "maximum" => Kind::Window(|values| range(values).1, count),
                "known" => Kind::Known(count),
                "sin" => Kind::Cycle(sizes[k], 0.0),
                "cos" => Kind::Cycle(sizes[k], 0.25),
                _ => return Err(Error::Damaged("kind".into())),
            };
            Ok(Feature { input: input[k], kind })
        };
        (0..input.len()).map(read).collect()
    }
}

impl Series<'_> {
    fn behind(&self, row: usize) -> usize {
        (self.depth[row] as usize).min(row)
    }

    fn carried(&self, values: &[f64], row: usize) -> f64 {
        let recent = &values[row - self.behind(row).min(self.carry)..=row];
        recent.iter().rev().copied().find(|&value| is_usable(value)).unwrap_or(f64::NAN)
    }

    /// Fills `column` for `rows`, which ascend. Returns the positions that are short of history.
    fn fill(&self, kind: Kind, values: &[f64], rows: &[usize], column: &mut [f64]) -> Vec<usize> {
        let measured: Vec<usize> = match kind {
            Kind::Known(_) => (0..values.len()).filter(|&i| is_usable(values[i])).collect(),
            _ => Vec::new(),
        };
        let (mut window, mut short) = (Vec::new(), Vec::new());
        for (place, (&row, cell)) in rows.iter().zip(column).enumerate() {
            let behind = self.behind(row);
            let value = match kind {
                Kind::Value(lag) => (lag <= behind).then(|| self.carried(values, row - lag)),
                Kind::Level(level, default) => {
                    Some(f64::from(if values[row] >= 1.0 { values[row] == level } else { default }))
                }
                Kind::Missing => Some(f64::from(!is_usable(values[row]))),
                Kind::Window(statistic, length) => (length - 1 <= behind).then(|| {
                    window.clear();
                    window.extend(values[row + 1 - length..=row].iter().filter(|v| is_usable(**v)));
                    if window.len() < 2 { f64::NAN } else { statistic(&window) }
                }),
                Kind::Known(rank) => {
                    let known = measured.partition_point(|&i| i + self.delay <= row);
                    let at = known.checked_sub(rank).map(|k| measured[k]);
                    at.filter(|&i| i + behind >= row).map(|i| values[i])
                }
                Kind::Cycle(period, shift) => {
                    Some(libm::sin(TAU * (values[row] % period / period + shift)))
                }
            };
            short.extend(value.is_none().then_some(place));
            *cell = value.unwrap_or(f64::NAN);
        }
        short
    }

    /// The features for those of `rows` that have enough history, and which rows those are.
    pub fn derive(
        &self,
        inputs: &Matrix,
        features: &[Feature],
        rows: &[usize],
        control: &Control,
    ) -> Result<(Matrix<'static>, Vec<usize>)> {
        let n = rows.len();
        let mut data = buffer(n * features.len());
        data.resize(n * features.len(), 0.0);
        let fill = |(column, feature): (&mut [f64], &Feature)| {
            control.check()?;
            Ok(self.fill(feature.kind, inputs.col(feature.input), rows, column))
        };
        let short: Vec<_> =
            data.par_chunks_mut(n.max(1)).zip(features).map(fill).collect::<Result<_>>()?;
        let mut ready = vec![true; n];
        short.into_iter().flatten().for_each(|place| ready[place] = false);
        let mut flags = ready.iter().cycle();
        data.retain(|_| flags.next() == Some(&true));
        let rows: Vec<usize> =
            (0..n).filter(|&place| ready[place]).map(|place| rows[place]).collect();
        Ok((Matrix::new(data, rows.len(), features.len()), rows))
    }
}
