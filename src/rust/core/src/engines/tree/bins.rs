//! Each input's values, grouped into bins of about equal size.

use super::cart::midpoint;
use super::label_of;
use crate::math::matrix::Matrix;
use crate::math::stats::{range, sorted};
use crate::seed::Rng;
use rand::RngExt;
use rayon::prelude::*;

/// The bins of a longer column come from an even sample of it.
const SAMPLE: usize = 50_000;

pub struct Binned {
    pub of_row: Vec<u16>,
    /// Each bin's least and greatest value.
    pub edges: Vec<(f64, f64)>,
    /// Whether the bins are labels, which have no order.
    pub labelled: bool,
    /// The commonest bin, and its share of the rows.
    pub commonest: (u16, f64),
}

/// For each row, the cells of some inputs in which it is not in the commonest bin. A table of
/// labels has hundreds of flags, and a row has only a few of them set.
pub struct RareCells {
    starts: Vec<usize>,
    cells: Vec<u16>,
}

impl RareCells {
    /// Each of the `columns` comes with its commonest bin, and the number of its first cell.
    pub fn new(rows: usize, columns: &[(&Binned, u16, usize)]) -> RareCells {
        let (mut starts, mut cells) = (vec![0], Vec::new());
        for row in 0..rows {
            for &(column, commonest, first) in columns {
                if column.of_row[row] != commonest {
                    cells.push(first as u16 + column.of_row[row]);
                }
            }
            starts.push(cells.len());
        }
        RareCells { starts, cells }
    }

    #[inline]
    pub fn of(&self, row: u32) -> &[u16] {
        &self.cells[self.starts[row as usize]..self.starts[row as usize + 1]]
    }
}

impl Binned {
    fn new(of_row: Vec<u16>, edges: Vec<(f64, f64)>, labelled: bool) -> Binned {
        let mut counts = vec![0_u32; edges.len()];
        of_row.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
        let bin = (0..counts.len()).max_by_key(|&bin| counts[bin]).unwrap_or(0);
        let commonest = (bin as u16, f64::from(counts[bin]) / of_row.len() as f64);
        Binned { of_row, edges, labelled, commonest }
    }

    pub fn all(x: &Matrix, labelled: &[usize], most: usize) -> Vec<Binned> {
        let bin_column = |j: usize| {
            if labelled.contains(&j) {
                Binned::labels(x.col(j))
            } else {
                Binned::numbers(x.col(j), most)
            }
        };
        (0..x.cols()).into_par_iter().map(bin_column).collect()
    }

    fn labels(column: &[f64]) -> Binned {
        let of_row: Vec<u16> = column.iter().map(|&value| label_of(value).into()).collect();
        let count = of_row.iter().max().map_or(1, |&last| usize::from(last) + 1);
        Binned::new(of_row, vec![(0.0, 0.0); count], true)
    }

    fn numbers(column: &[f64], most: usize) -> Binned {
        let values =
            sorted(column.iter().step_by(column.len().div_ceil(SAMPLE)).copied().collect());
        let few = values.chunk_by(|a, b| a == b).count() <= most;
        let (mut tops, mut room): (Vec<f64>, usize) = (Vec::new(), 0);
        for run in values.chunk_by(|a, b| a == b) {
            match tops.last_mut() {
                Some(last) if room > 0 && !few => *last = run[0],
                _ => {
                    tops.push(run[0]);
                    room = values.len().div_ceil(most);
                }
            }
            room = room.saturating_sub(run.len());
        }
        tops.pop();
        let mut edges = vec![range(&[]); tops.len() + 1];
        let bin = |&value: &f64| {
            let bin = tops.partition_point(|&top| top < value);
            edges[bin] = (edges[bin].0.min(value), edges[bin].1.max(value));
            bin as u16
        };
        Binned::new(column.iter().map(bin).collect(), edges, false)
    }

    /// For a cut somewhere between the bins `below` and `above`: the last bin to its left, and its
    /// threshold.
    pub fn cut_between(&self, below: usize, above: usize) -> (u16, f64) {
        self.cut_at(midpoint(self.edges[below].1, self.edges[above].0), below, above)
    }

    /// As [`Self::cut_between`], at a value that is drawn evenly.
    pub fn random_cut(&self, below: usize, above: usize, rng: &mut Rng) -> (u16, f64) {
        let (low, high) = (self.edges[below].1, self.edges[above].0);
        self.cut_at(low + rng.random::<f64>() * (high - low), below, above)
    }

    fn cut_at(&self, value: f64, below: usize, above: usize) -> (u16, f64) {
        let bin = below + self.edges[below + 1..above].partition_point(|edge| edge.0 <= value);
        let (low, high) = (self.edges[bin].1, self.edges[bin + 1].0);
        (bin as u16, if low <= value && value < high { value } else { midpoint(low, high) })
    }
}
