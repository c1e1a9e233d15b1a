//! How far each row's prediction can be trusted, and which inputs are to blame where it cannot.

use super::design::{Design, Prepared, PreparedGraph};
use crate::graph::Tensor;
use crate::math::matrix::Matrix;
use crate::math::stats::all;
use crate::math::usable::is_usable;
use crate::trust::support::Place;
use crate::typed;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    None,
    Outside,
    Stale,
    Filled,
    Ok,
}

impl Status {
    pub const NAMES: [&str; 5] = ["none", "outside", "stale", "filled", "ok"];

    pub fn number(self) -> f64 {
        f64::from(self as u8)
    }
}

typed! {
    /// The cells of a table in which a term of the formula has no value, although its columns do.
    pub struct Undefined {
        pub rows: Vec<usize>,
        pub inputs: Vec<usize>,
    }
}

/// For each input, the number of predicted rows that it makes doubtful in each way.
pub struct Doubts {
    pub gaps: Vec<i32>,
    pub beyond_range: Vec<i32>,
    pub new_combination: Vec<i32>,
    pub unseen_label: Vec<i32>,
    /// And the number of stale rows.
    pub stale: usize,
}

/// The features of inputs that the plant supplies, such as their lags.
fn features_of(measured: &[usize], design: &Design) -> Vec<usize> {
    design.features.which(|feature| measured.binary_search(&feature.input).is_ok())
}

/// A test of whether the row `i` of `x` lacks a feature of an input.
pub fn lost_inputs<'x>(design: &Design, x: &'x Matrix) -> impl Fn(usize, usize) -> bool + 'x {
    let mut gappy: Vec<Vec<&[f64]>> = vec![Vec::new(); design.is_label.len()];
    for (feature, column) in design.features.0.iter().zip(x.columns()) {
        if column.iter().any(|value| value.is_nan()) {
            gappy[feature.input].push(column);
        }
    }
    move |i, input| gappy[input].iter().any(|column| column[i].is_nan())
}

/// The status of every row of the `inputs`. `places` are those of the prepared rows, and `has_lost`
/// is their [`lost_inputs`].
pub fn apply(
    design: &Design,
    (inputs, undefined): (&Matrix, &Undefined),
    prepared: &Prepared,
    places: &[Place],
    has_lost: impl Fn(usize, usize) -> bool,
) -> (Vec<Status>, Doubts) {
    let running: Vec<(usize, usize)> = prepared
        .rows
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, row)| !prepared.is_idle[row])
        .collect();
    let mut statuses: Vec<Status> =
        prepared.is_idle.iter().map(|&idle| if idle { Status::Ok } else { Status::None }).collect();
    running.iter().for_each(|&(_, row)| statuses[row] = Status::Ok);
    let mut lower = |row: usize, status: Status| statuses[row] = statuses[row].min(status);
    let zeros = || vec![0; inputs.cols()];
    let mut doubts = Doubts {
        gaps: zeros(),
        beyond_range: zeros(),
        new_combination: zeros(),
        unseen_label: zeros(),
        stale: 0,
    };

    let mut undefined_cells: Vec<(usize, usize)> =
        undefined.rows.iter().copied().zip(undefined.inputs.iter().copied()).collect();
    undefined_cells.sort_unstable();
    for &(row, _) in undefined_cells.iter().filter(|&&(row, _)| !prepared.is_idle[row]) {
        lower(row, Status::Outside);
    }
    for j in design.measured_inputs() {
        for &(i, row) in &running {
            if !is_usable(inputs.at(row, j)) || has_lost(i, j) {
                lower(row, Status::Filled);
                // An undefined term is told of as such, and not as a gap too.
                doubts.gaps[j] += i32::from(undefined_cells.binary_search(&(row, j)).is_err());
            }
        }
    }
    for j in (0..inputs.cols()).filter(|&j| design.is_label[j]) {
        for &(_, row) in running.iter().filter(|&&(_, row)| inputs.at(row, j) == 0.0) {
            lower(row, Status::Outside);
            doubts.unseen_label[j] += 1;
        }
    }
    for &(i, row) in &running {
        if prepared.known.as_ref().is_some_and(|known| known.is_stale[i]) {
            lower(row, Status::Stale);
            doubts.stale += 1;
        }
        if let Some(feature) = places[i].blamed {
            lower(row, Status::Outside);
            let counts = if places[i].in_combination {
                &mut doubts.new_combination
            } else {
                &mut doubts.beyond_range
            };
            counts[design.features.0[feature].input] += 1;
        }
    }
    (statuses, doubts)
}

/// The [`Status::number`] of every row.
pub fn export<'g>(
    design: &Design,
    (inputs, is_undefined): (Tensor<'g>, Tensor<'g>),
    prepared: &PreparedGraph<'g>,
    is_outside: Tensor<'g>,
) -> Tensor<'g> {
    let measured = design.measured_inputs();
    let has_gap = (!inputs.columns(&measured).is_usable()).any()
        | prepared.x.columns(&features_of(&measured, design)).is_nan().any();
    let mut labels = all(inputs.width);
    labels.retain(|&j| design.is_label[j]);
    let is_outside = is_outside | is_undefined | inputs.columns(&labels).equals(0.0).any();
    let is_stale = prepared.known.as_ref().map_or(inputs.never(), |known| known.is_stale);
    let mildest_first = [
        (has_gap, Status::Filled),
        (is_stale, Status::Stale),
        (is_outside, Status::Outside),
        (!prepared.is_ready, Status::None),
        (prepared.is_idle, Status::Ok),
    ];
    let ok = inputs.filled(Status::Ok.number());
    mildest_first
        .into_iter()
        .fold(ok, |so_far, (applies, status)| applies.pick(status.number(), so_far))
}
