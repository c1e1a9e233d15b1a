//! How the rows of an exported file look back at earlier ones.

use crate::graph::Tensor;

/// Rows of an exported file that can look back at the earlier ones of their stretch.
#[derive(Clone, Copy)]
pub struct Stretches<'g> {
    pub number: Tensor<'g>,
    /// For each row, the rows before it in its stretch.
    pub depth: Tensor<'g>,
}

impl<'g> Stretches<'g> {
    /// Each row of the `table` is a stretch of its own.
    pub fn of_single_rows(table: Tensor<'g>) -> Self {
        Stretches { number: table.row_numbers(), depth: table.filled(0.0) }
    }

    pub(super) fn starting_at(starts: Tensor<'g>) -> Self {
        let number = starts.row_numbers();
        let unbroken = Stretches { number, depth: number };
        Stretches { number, depth: unbroken.age_of(starts, 1, 0) }
    }

    /// The `values` so many `rows` earlier, whatever their stretch.
    pub fn earlier(&self, values: Tensor<'g>, rows: usize) -> Tensor<'g> {
        if rows == 0 { values } else { values.rows_at(self.number - rows as f64) }
    }

    /// The `values` at the given age in each row.
    pub fn at_age(&self, values: Tensor<'g>, age: Tensor<'g>) -> Tensor<'g> {
        values.rows_at(self.number - age)
    }

    /// The rows since the `rank`th latest `marked` one that is at least `delay` rows back. It is
    /// NaN if the stretch has none.
    pub fn age_of(&self, marked: Tensor<'g>, rank: usize, delay: usize) -> Tensor<'g> {
        let count = self.earlier(marked.number().cumulative_sum(), delay);
        let age = self.number - self.number.rows_where(marked).rows_at(count - rank as f64);
        age.at_most(self.depth).pick(age, f64::NAN)
    }
}

#[derive(Clone, Copy)]
pub struct BatchesGraph<'g> {
    /// For each row of the table.
    pub ages: Tensor<'g>,
    pub(super) order: Tensor<'g>,
    /// The batches among the rows in their order.
    pub(super) sorted: Stretches<'g>,
}

impl<'g> BatchesGraph<'g> {
    /// [`super::timeline::Timeline::entries`], for the `stages` of the table's rows.
    pub fn entries(&self, stages: Tensor<'g>) -> Tensor<'g> {
        let (sorted, stages) = (self.sorted, stages.rows_at(self.order));
        let enters = sorted.depth.equals(0.0) | !stages.equals(sorted.earlier(stages, 1));
        self.latest_in_order(enters)
    }

    /// [`super::timeline::Timeline::latest`], for the `marks` of the table's rows.
    pub fn latest(&self, marks: Tensor<'g>) -> Tensor<'g> {
        self.latest_in_order(marks.number().rows_at(self.order).equals(1.0))
    }

    fn latest_in_order(&self, marks: Tensor<'g>) -> Tensor<'g> {
        let ages = self.sorted.age_of(marks, 1, 0).or(0.0);
        self.sorted.number.with_rows(self.order, self.sorted.at_age(self.order, ages))
    }
}
