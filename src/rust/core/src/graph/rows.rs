//! Operations across the rows of a table. A row's number is a double that counts from 0.

use super::{Attribute, Operand, Tensor, Type};

impl<'g> Tensor<'g> {
    pub fn above(self, rows: Self) -> Self {
        self.along("Concat", rows, 0)
    }

    /// How many rows there are, as one whole number.
    pub fn rows(self) -> Self {
        let shape = self.apply("Shape").like(Type::Whole, 1);
        shape.along("Gather", 0.0.beside(shape), 0)
    }

    /// For one whole number: a column that counts from 0 to just below it.
    fn counting(self) -> Self {
        let limits = [0.0.beside(self), self, 1.0.beside(self)];
        self.graph.node("Range", &limits, Vec::new()).number().with_axis(1)
    }

    pub fn row_numbers(self) -> Self {
        self.rows().counting()
    }

    /// For a column of counts: the numbers of as many rows as they add up to.
    pub fn numbers_up_to_total(self) -> Self {
        self.flat().reduce("ReduceSum", 0, 1).cast(Type::Whole).counting()
    }

    /// A column of one `value`.
    pub fn filled(self, value: f64) -> Self {
        self.row_numbers() * 0.0 + value
    }

    /// A column of flags, none of which is set.
    pub fn never(self) -> Self {
        self.row_numbers().below(0.0)
    }

    /// The rows with the given `numbers`. A number that is negative or NaN gives a row of NaN.
    pub fn rows_at(self, numbers: Self) -> Self {
        let positions = numbers.at_least(0.0).pick(numbers + 1.0, 0.0);
        positions.flat().look_up(self.after_blank_row()).like(Type::Double, self.width)
    }

    pub(super) fn after_blank_row(self) -> Self {
        let blank = vec![f64::NAN; self.width];
        self.graph.constant(Type::Double, &[1, self.width], &blank).above(self)
    }

    /// For a column: itself with the `values` in the rows that have the given `numbers`.
    pub fn with_rows(self, numbers: Self, values: Self) -> Self {
        self.graph.node("ScatterElements", &[self, numbers.cast(Type::Whole), values], Vec::new())
    }

    /// The rows whose flag is set.
    pub fn rows_where(self, flags: Self) -> Self {
        self.along("Compress", flags.flat(), 0)
    }

    pub fn cumulative_sum(self) -> Self {
        self.with("CumSum", self.graph.constant(Type::Whole, &[], &[0.0]))
    }

    /// For a column without NaN: the numbers of its rows, by ascending value. Ties keep their
    /// order.
    pub fn order(self) -> Self {
        let inputs = [self.flat(), self.rows().with_axis(0)];
        let [_, order] =
            self.graph.node_with_results("TopK", &inputs, vec![Attribute::int("largest", 0)]);
        order.like(Type::Whole, 1).number().with_axis(1)
    }

    /// A column of numbers that are equal just for the rows that are equal.
    pub fn distinct_numbers(self) -> Self {
        let [_, _, numbers] =
            self.graph.node_with_results("Unique", &[self], vec![Attribute::int("axis", 0)]);
        numbers.like(Type::Whole, 1).number().with_axis(1)
    }
}

/// Column by column.
impl<'g> Tensor<'g> {
    /// In each column, the cells of the rows that the same column of `numbers` names. A number that
    /// is negative or NaN gives NaN.
    pub fn cells_at(self, numbers: Self) -> Self {
        let positions = numbers.at_least(0.0).pick(numbers + 1.0, 0.0).cast(Type::Whole);
        self.after_blank_row().along("GatherElements", positions, 0).like(Type::Double, self.width)
    }

    /// For flags: the number of the latest row up to each that has its flag set, or NaN.
    pub fn latest_set(self) -> Self {
        let marks = self.pick(self.row_numbers() + 1.0, 0.0);
        let latest = marks.scan(self.width, |latest, row| latest.max(row.or(0.0)));
        latest.exceeds(0.0).pick(latest - 1.0, f64::NAN)
    }

    /// For flags: the number of the first row from each on that has its flag set, or NaN.
    pub fn next_set(self) -> Self {
        let mirrored = |numbers: Self| -numbers + self.rows().number() - 1.0;
        let backward = mirrored(self.row_numbers());
        mirrored(self.number().rows_at(backward).equals(1.0).latest_set().rows_at(backward))
    }
}
