//! The columns that learners get, made from the user's inputs. A row's values depend on that row
//! and earlier ones only.

use super::feature::{Feature, Rule, SINE_PARTS};
use crate::error::Result;
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::memory::buffer;
use crate::runtime::Control;
use crate::typed;
use rayon::prelude::*;
use std::f64::consts::TAU;

typed! {
    /// How the rows follow each other.
    pub struct Series<'a> {
        /// For each row, the number of rows before it since the last gap in time.
        pub depth: &'a [i32],
        /// A missing value takes the last reading, from at most this many rows earlier.
        pub carry: usize,
        pub delay: usize,
        /// Whether a row is kept although a known value is not to be had.
        pub does_without: bool,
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
    fn fill(
        &self,
        feature: &Feature,
        values: &[f64],
        rows: &[usize],
        column: &mut [f64],
    ) -> Vec<usize> {
        let (rule, size) = (feature.kind.rule, feature.size as usize);
        let measured: Vec<usize> = match rule {
            Rule::Known => (0..values.len()).filter(|&i| is_usable(values[i])).collect(),
            _ => Vec::new(),
        };
        let (mut window, mut short) = (Vec::new(), Vec::new());
        for (place, (&row, cell)) in rows.iter().zip(column).enumerate() {
            let behind = self.behind(row);
            let value = match rule {
                Rule::Value | Rule::Code => {
                    (size <= behind).then(|| self.carried(values, row - size))
                }
                Rule::Level => Some(f64::from(if values[row] >= 1.0 {
                    values[row] == feature.size
                } else {
                    feature.default
                })),
                Rule::Missing => Some(f64::from(!is_usable(values[row]))),
                Rule::Equals => Some(f64::from(values[row] == feature.size)),
                Rule::Window(statistic) => (size <= behind + 1).then(|| {
                    window.clear();
                    window.extend(values[row + 1 - size..=row].iter().filter(|v| is_usable(**v)));
                    if window.len() < 2 { f64::NAN } else { statistic(&window) }
                }),
                Rule::Known => {
                    let known = measured.partition_point(|&i| i + self.delay <= row);
                    let at = known.checked_sub(size.max(1)).map(|k| measured[k]);
                    let value = at.filter(|&i| i + behind >= row).map(|i| values[i]);
                    value.or(self.does_without.then_some(f64::NAN))
                }
                Rule::Cycle { shift, rounded } => {
                    let sine = libm::sin(TAU * (values[row] % feature.size / feature.size + shift));
                    Some(if rounded { (sine * SINE_PARTS).round() / SINE_PARTS } else { sine })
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
            Ok(self.fill(feature, inputs.col(feature.input), rows, column))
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
