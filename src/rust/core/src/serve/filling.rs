//! [`Sampling::samples`] in an exported file. Training and serving share that rule, so it lives
//! with the audit.

use super::timeline::TimelineGraph;
use crate::audit::sampling::Sampling;
use crate::graph::Tensor;

/// For each row, whether its value was sampled and not filled in.
pub fn export_samples<'g>(
    sampling: &Sampling,
    values: Tensor<'g>,
    timeline: &TimelineGraph<'g>,
) -> Tensor<'g> {
    let rows = timeline.sorted;
    let points = Tensor::join(&[values.or(f64::NAN).rows_at(timeline.order), timeline.times]);
    let value = points.column(VALUE);
    let age = rows.age_of(value.is_usable(), 1, 1);
    let age = age.at_most((sampling.bridge + 1) as f64).pick(age, f64::NAN);
    let previous = rows.at_age(points, age);
    let next_row =
        (rows.number + 1.0).below(rows.number.rows().number()).pick(rows.number + 1.0, -1.0);
    let next = rows.depth.rows_at(next_row).exceeds(0.0).pick(points.rows_at(next_row), f64::NAN);
    let is_sample = match sampling.filling {
        "interpolated" => corners(sampling.rounding, [previous, points, next], age),
        "backfilled" => !value.equals(next.column(VALUE)),
        _ => !value.equals(previous.column(VALUE)),
    };
    values.with_rows(timeline.order, is_sample.number()).equals(1.0)
}

/// The columns of a point.
const VALUE: usize = 0;
const TIME: usize = 1;

/// The straight line that the latest points lie on, as the state of a scan.
struct Line<'g> {
    start: Tensor<'g>,
    /// The slopes from the start that fit all its points within rounding.
    least_slope: Tensor<'g>,
    most_slope: Tensor<'g>,
    /// The points on it after the start.
    length: Tensor<'g>,
}

impl<'g> Line<'g> {
    const WIDTH: usize = 5;

    fn starting_at(point: Tensor<'g>) -> Self {
        let constant = |value: f64| point.filled(value);
        let (least_slope, most_slope) = (constant(f64::NEG_INFINITY), constant(f64::INFINITY));
        Line { start: point, least_slope, most_slope, length: constant(0.0) }
    }

    fn from_state(state: Tensor<'g>) -> Self {
        let [least_slope, most_slope, length] = [2, 3, 4].map(|j| state.column(j));
        Line { start: state.columns(&[VALUE, TIME]), least_slope, most_slope, length }
    }

    fn state(&self) -> Tensor<'g> {
        Tensor::join(&[self.start, self.least_slope, self.most_slope, self.length])
    }

    fn extended_to(&self, point: Tensor<'g>, rounding: f64) -> Self {
        let change = point - self.start;
        let (rise, run) = (change.column(VALUE), change.column(TIME));
        Line {
            start: self.start,
            least_slope: self.least_slope.max((rise - rounding) / run),
            most_slope: self.most_slope.min((rise + rounding) / run),
            length: self.length + 1.0,
        }
    }

    fn is_straight(&self) -> Tensor<'g> {
        self.least_slope.at_most(self.most_slope)
    }
}

/// Each row has its own point, the last one before it, which has the `age`, and that of the next
/// row.
fn corners<'g>(rounding: f64, points: [Tensor<'g>; 3], age: Tensor<'g>) -> Tensor<'g> {
    // After the line, the state says whether the point is a corner, and whether it ends a long
    // line.
    const IS_CORNER: usize = Line::WIDTH;
    const ENDS_LONG_LINE: usize = Line::WIDTH + 1;
    let rows = Tensor::join(&[points[0], points[1], points[2], age]);
    let states = rows.scan(Line::WIDTH + 2, |state, row| {
        let [previous, point, next] = [0, 2, 4].map(|j| row.columns(&[j + VALUE, j + TIME]));
        let age = row.column(6);
        let is_first = age.is_nan();
        let longer = Line::from_state(state).extended_to(point, rounding);
        let bent = Line::starting_at(previous).extended_to(point, rounding);
        let continued = longer.is_straight().pick(longer.state(), bent.state());
        let line = Line::from_state(is_first.pick(Line::starting_at(point).state(), continued));

        let (is_long, is_followed) = (line.length.at_least(2.0), next.column(VALUE).is_usable());
        let bends_next = !line.extended_to(next, rounding).is_straight();
        let ends_line = (is_followed & bends_next) | (!is_followed & !is_long);
        let is_echo = state.column(ENDS_LONG_LINE).equals(1.0) & age.equals(1.0);
        let has_moved = !point.column(VALUE).equals(previous.column(VALUE));
        let is_corner = is_first | (ends_line & !is_echo & has_moved);
        let updated =
            Tensor::join(&[line.state(), is_corner.number(), (is_corner & is_long).number()]);
        point.column(VALUE).is_usable().pick(updated, state)
    });
    states.column(IS_CORNER).equals(1.0)
}
