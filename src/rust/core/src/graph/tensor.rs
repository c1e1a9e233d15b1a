//! A value in a graph. Most are tables, with any number of rows and `width` columns.

use super::{Attribute, Graph, Type};
use crate::math::matrix::Matrix;
use crate::math::usable::LARGEST;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

#[derive(Clone, Copy)]
pub struct Tensor<'g> {
    pub graph: &'g Graph,
    pub(super) id: usize,
    pub(super) kind: Type,
    pub width: usize,
}

/// A tensor, a number, a number for each column, or a matrix.
pub trait Operand<'g> {
    /// Numbers take the type of the `other` operand.
    fn beside(self, other: Tensor<'g>) -> Tensor<'g>;
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn beside(self, _: Tensor<'g>) -> Tensor<'g> {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn beside(self, other: Tensor<'g>) -> Tensor<'g> {
        other.graph.constant(other.kind, &[], &[self])
    }
}

impl<'g> Operand<'g> for &[f64] {
    fn beside(self, other: Tensor<'g>) -> Tensor<'g> {
        other.graph.constant(other.kind, &[self.len()], self)
    }
}

impl<'g> Operand<'g> for Vec<f64> {
    fn beside(self, other: Tensor<'g>) -> Tensor<'g> {
        self[..].beside(other)
    }
}

impl<'g> Operand<'g> for &Matrix<'_> {
    fn beside(self, other: Tensor<'g>) -> Tensor<'g> {
        other.graph.constant(other.kind, &[self.rows(), self.cols()], self.transposed().data())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:literal,)*) => {$(
        impl<'g, T: Operand<'g>> $trait<T> for Tensor<'g> {
            type Output = Tensor<'g>;
            fn $method(self, other: T) -> Tensor<'g> {
                self.with($operator, other)
            }
        }
    )*};
}

operators! { Add add "Add", Sub sub "Sub", Mul mul "Mul", Div div "Div", BitAnd bitand "And", BitOr bitor "Or", }

impl Neg for Tensor<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.apply("Neg")
    }
}

impl Not for Tensor<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.apply("Not")
    }
}

/// Cell by cell. NaN passes through arithmetic, `min` and `max`, and fails every comparison.
impl<'g> Tensor<'g> {
    pub fn like(self, kind: Type, width: usize) -> Self {
        Tensor { kind, width, ..self }
    }

    pub fn apply(self, operator: &str) -> Self {
        self.graph.node(operator, &[self], Vec::new())
    }

    pub fn with(self, operator: &str, other: impl Operand<'g>) -> Self {
        let other = other.beside(self);
        self.graph
            .node(operator, &[self, other], Vec::new())
            .like(self.kind, self.width.max(other.width))
    }

    pub fn test(self, operator: &str, other: impl Operand<'g>) -> Self {
        Tensor { kind: Type::Flag, ..self.with(operator, other) }
    }

    pub fn cast(self, kind: Type) -> Self {
        self.graph
            .node("Cast", &[self], vec![Attribute::int("to", kind as i64)])
            .like(kind, self.width)
    }

    pub fn number(self) -> Self {
        self.cast(Type::Double)
    }

    /// For a flag: `yes` where it is set, and otherwise `no`.
    pub fn pick(self, yes: impl Operand<'g>, no: impl Operand<'g>) -> Self {
        let yes = yes.beside(self.like(Type::Double, 1));
        let no = no.beside(yes);
        self.graph
            .node("Where", &[self, yes, no], Vec::new())
            .like(yes.kind, self.width.max(yes.width).max(no.width))
    }

    pub fn equals(self, other: impl Operand<'g>) -> Self {
        self.test("Equal", other)
    }

    pub fn exceeds(self, other: impl Operand<'g>) -> Self {
        self.test("Greater", other)
    }

    pub fn below(self, other: impl Operand<'g>) -> Self {
        self.test("Less", other)
    }

    pub fn at_least(self, other: impl Operand<'g>) -> Self {
        self.test("GreaterOrEqual", other)
    }

    pub fn at_most(self, other: impl Operand<'g>) -> Self {
        self.test("LessOrEqual", other)
    }

    pub fn is_usable(self) -> Self {
        self.abs().at_most(LARGEST)
    }

    pub fn is_nan(self) -> Self {
        self.apply("IsNaN").like(Type::Flag, self.width)
    }

    /// With `other` in place of a value that is not usable.
    pub fn or(self, other: impl Operand<'g>) -> Self {
        self.is_usable().pick(self, other)
    }

    pub fn max(self, other: impl Operand<'g>) -> Self {
        self.with("Max", other)
    }

    pub fn min(self, other: impl Operand<'g>) -> Self {
        self.with("Min", other)
    }

    pub fn abs(self) -> Self {
        self.apply("Abs")
    }

    pub fn sqrt(self) -> Self {
        self.apply("Sqrt")
    }

    pub fn exp(self) -> Self {
        self.apply("Exp")
    }

    pub fn log(self) -> Self {
        self.apply("Log")
    }

    /// A half goes to the even neighbour, as in R.
    pub fn round(self) -> Self {
        self.apply("Round")
    }

    /// By way of the sine, since onnxruntime has a cosine of doubles only from version 1.29.
    pub fn cos(self) -> Self {
        (self / 2.0).apply("Sin").square() * -2.0 + 1.0
    }

    pub fn square(self) -> Self {
        self * self
    }
}

/// Across columns.
impl<'g> Tensor<'g> {
    pub(super) fn along(self, operator: &str, other: Self, axis: i64) -> Self {
        self.graph.node(operator, &[self, other], vec![Attribute::int("axis", axis)])
    }

    /// The columns of all `parts`, side by side.
    pub fn join(parts: &[Self]) -> Self {
        let joined = parts[0].graph.node("Concat", parts, vec![Attribute::int("axis", 1)]);
        joined.like(joined.kind, parts.iter().map(|part| part.width).sum())
    }

    pub fn columns(self, columns: &[usize]) -> Self {
        let places = self.graph.wholes(&columns.iter().map(|&j| j as f64).collect::<Vec<_>>());
        self.along("Gather", places, 1).like(self.kind, columns.len())
    }

    pub fn column(self, j: usize) -> Self {
        self.columns(&[j])
    }

    /// With the columns of `new` at the `places`.
    pub fn with_columns(self, places: &[usize], new: Self) -> Self {
        let mut order: Vec<usize> = (0..self.width).collect();
        places.iter().enumerate().for_each(|(k, &place)| order[place] = self.width + k);
        if places.is_empty() { self } else { Tensor::join(&[self, new]).columns(&order) }
    }

    /// In place of each cell, the element or the row of `table` that has its number, from 0.
    pub fn look_up(self, table: impl Operand<'g>) -> Self {
        let table = table.beside(self);
        table.along("Gather", self.cast(Type::Whole), 0).like(table.kind, self.width)
    }

    pub fn with_axis(self, axis: usize) -> Self {
        self.graph.node("Unsqueeze", &[self, self.graph.wholes(&[axis as f64])], Vec::new())
    }

    /// Without the `axis`, which leaves `width` columns.
    pub fn reduce(self, operator: &str, axis: usize, width: usize) -> Self {
        let axes = self.graph.wholes(&[axis as f64]);
        self.graph
            .node(operator, &[self, axes], vec![Attribute::int("keepdims", 0)])
            .like(self.kind, width)
    }

    /// One column from all.
    pub fn by_row(self, operator: &str) -> Self {
        self.reduce(operator, 1, 1).with_axis(1)
    }

    pub fn sum(self) -> Self {
        self.by_row("ReduceSum")
    }

    pub fn any(self) -> Self {
        if self.width == 0 { self.never() } else { self.number().sum().exceeds(0.0) }
    }

    /// The number of each row's first greatest column.
    pub fn argmax(self) -> Self {
        self.graph
            .node("ArgMax", &[self], vec![Attribute::int("axis", 1)])
            .like(Type::Whole, 1)
            .number()
    }

    pub fn dot(self, matrix: &Matrix) -> Self {
        self.with("MatMul", matrix).like(self.kind, matrix.cols())
    }

    pub fn weigh(self, weights: &[f64]) -> Self {
        self.dot(&Matrix::new(weights, weights.len(), 1))
    }

    /// The `layer` has a column for each result: its slopes, and then its intercept.
    pub fn affine(self, layer: &Matrix) -> Self {
        self.dot(&layer.stretch(0..layer.rows() - 1)) + layer.row(layer.rows() - 1)
    }

    /// To each of the `points`. It takes as many cells a row as they have.
    pub fn squared_distances(self, points: &Matrix) -> Self {
        (self.with_axis(1) - points).reduce("ReduceSumSquare", 2, points.rows())
    }

    pub fn flat(self) -> Self {
        self.graph.node("Squeeze", &[self, self.graph.wholes(&[1.0])], Vec::new())
    }
}
