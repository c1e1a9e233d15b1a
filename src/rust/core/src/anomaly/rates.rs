//! A detector monitors a totalizer by its increase in one step of the clock.

use super::detector::Stream;
use crate::data::record::Owned;
use crate::error::{Result, intact};
use crate::math::matrix::Matrix;
use crate::math::usable::is_usable;
use crate::signal::state::State;
use crate::signal::totalizer::Totalizer;
use crate::{record, typed};

typed! {
    /// The totalizers of rows of no line come first, and then those of each line.
    pub struct SavedRates<'a> {
        row_names: &'a [String],
        totalizers: Matrix<'a>,
        /// The time of each one's last reading.
        times: &'a [f64],
    }
}

/// The `rates` of a stream of totals, and the `state` after it. A failed reading stays as it is.
pub fn advance(stream: &Stream, saved: Option<&SavedRates>) -> Result<Owned> {
    let (count, signals) = (stream.x.rows(), stream.x.cols());
    let line = |row: usize| stream.modes.map_or(0, |modes| modes[row] as usize);
    let (mut totalizers, mut times) = (Vec::new(), Vec::new());
    if let Some(saved) = saved {
        totalizers = Totalizer::load(&saved.totalizers, saved.row_names, saved.times.len())?;
        times = saved.times.to_vec();
        intact(times.len() % signals == 0, "times")?;
    }
    let needed = totalizers.len().max(signals * (1 + (0..count).map(line).max().unwrap_or(0)));
    totalizers.resize(needed, Totalizer::default());
    times.resize(needed, 0.0);

    let mut rates = stream.x.map(|total| total);
    for j in 0..signals {
        for (row, cell) in rates.col_mut(j).iter_mut().enumerate() {
            let k = line(row) * signals + j;
            // Without a clock, a time counts the rows since the last reading backward from 0.
            let now = stream.clock.map_or(1.0, |clock| clock[row]);
            let elapsed = now - times[k];
            if is_usable(*cell) {
                let rise = totalizers[k].advance(*cell).exact();
                *cell = if elapsed > 0.0 { rise / elapsed } else { f64::NAN };
                times[k] = now;
            }
            times[k] -= f64::from(stream.clock.is_none());
        }
    }
    let state = record!(
        "row_names" => Totalizer::row_names(),
        "totalizers" => Totalizer::save(&totalizers),
        "times" => times,
    );
    Ok(record!("rates" => rates, "state" => state))
}
