//! Loops over the rows of a table.

use super::proto::{Body, Port};
use super::{Attribute, Graph, Tensor, Type, name_of};

/// A loop over chunks of rows keeps its largest tensor to about so many cells.
const CHUNK_CELLS: usize = 1 << 18;

fn scalar_port(tensor: Tensor) -> Port {
    Port::new(name_of(tensor.id), tensor.kind, None, None)
}

fn table_port(tensor: Tensor) -> Port {
    Port::new(name_of(tensor.id), tensor.kind, Some(&name_of(tensor.id)), Some(tensor.width))
}

impl Graph {
    /// The nodes that `write` adds, as the body of a loop. It returns the inputs and the outputs.
    fn loop_body(&self, write: impl FnOnce() -> (Vec<Port>, Vec<Port>)) -> Attribute {
        let outer_nodes = std::mem::take(&mut self.body.borrow_mut().nodes);
        let (inputs, outputs) = write();
        let nodes = std::mem::replace(&mut self.body.borrow_mut().nodes, outer_nodes);
        let name = inputs[0].name.clone();
        Attribute::body(Body { nodes, name, constants: Vec::new(), inputs, outputs })
    }
}

impl<'g> Tensor<'g> {
    /// `work(self)` chunk by chunk, for work that needs so many `cells` for each row.
    pub fn in_chunks(self, cells: usize, work: impl FnOnce(Self) -> Self) -> Self {
        let graph = self.graph;
        let chunk_rows = (CHUNK_CELLS / cells.max(1)).max(1) as f64;
        let turns = ((self.rows() + (chunk_rows - 1.0)) / chunk_rows).max(1.0);
        let mut width = 0;
        let body = graph.loop_body(|| {
            let (turn, goes_on) = (graph.fresh(Type::Whole, 1), graph.fresh(Type::Flag, 1));
            let first = turn.with_axis(0) * chunk_rows;
            let limits = [self, first, first + chunk_rows, graph.wholes(&[0.0])];
            let chunk = work(graph.node("Slice", &limits, Vec::new()));
            width = chunk.width;
            let done = graph.fresh(Type::Double, width);
            (
                vec![scalar_port(turn), scalar_port(goes_on), table_port(done)],
                vec![scalar_port(goes_on.apply("Identity")), table_port(done.above(chunk))],
            )
        });
        let goes_on = graph.constant(Type::Flag, &[], &[1.0]);
        let no_rows = graph.constant(Type::Double, &[0, width], &[]);
        graph.node("Loop", &[turns, goes_on, no_rows], vec![body]).like(Type::Double, width)
    }

    /// The state after each row, where `update(state, row)` gives the next one. A state is a row of
    /// `width` numbers. It starts at 0, and a row of NaN comes before the first one.
    pub fn scan(self, width: usize, update: impl FnOnce(Self, Self) -> Self) -> Self {
        let graph = self.graph;
        let body = graph.loop_body(|| {
            let (state, row) = (graph.fresh(self.kind, width), graph.fresh(self.kind, self.width));
            let next = update(state, row);
            (
                vec![table_port(state), table_port(row)],
                vec![table_port(next), table_port(next.apply("Identity"))],
            )
        });
        // A scan must have at least one row.
        let rows = self.after_blank_row().with_axis(1);
        let start = graph.constant(self.kind, &[1, width], &vec![0.0; width]);
        let attributes = vec![body, Attribute::int("num_scan_inputs", 1)];
        let [_, states] = graph.node_with_results("Scan", &[start, rows], attributes);
        states.flat().rows_at(self.row_numbers() + 1.0)
    }
}
