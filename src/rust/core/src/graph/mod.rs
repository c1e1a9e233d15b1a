//! Writes ONNX. Arithmetic on a [`Tensor`] computes nothing, and adds a node to its [`Graph`].

pub mod proto;
mod tensor;

pub use proto::{Attribute, Constant, Type};
pub use tensor::{Operand, Tensor};

use prost::Message;
use proto::{Body, Entry, Model, Node, Opset, Port};
use std::cell::{Cell, RefCell};

const MACHINE_LEARNING: &str = "ai.onnx.ml";
/// A loop over rows keeps its largest tensor to about so many cells.
const CHUNK_CELLS: usize = 1 << 18;

#[derive(Default)]
pub struct Graph {
    body: RefCell<Body>,
    count: Cell<usize>,
}

fn name_of(id: usize) -> String {
    format!("selfx_{id}")
}

impl Graph {
    fn fresh(&self, kind: Type, width: usize) -> Tensor<'_> {
        Tensor { graph: self, id: self.count.replace(self.count.get() + 1), kind, width }
    }

    fn push(
        &self,
        operator: &str,
        inputs: Vec<String>,
        output: String,
        attributes: Vec<Attribute>,
    ) {
        let domain = if ["TreeEnsemble", "LabelEncoder"].contains(&operator) {
            MACHINE_LEARNING
        } else {
            ""
        };
        let node =
            Node { inputs, output, operator: operator.into(), attributes, domain: domain.into() };
        self.body.borrow_mut().nodes.push(node);
    }

    /// The result has the type and the width of the first input.
    pub fn node(
        &self,
        operator: &str,
        inputs: &[Tensor],
        attributes: Vec<Attribute>,
    ) -> Tensor<'_> {
        let result = self.fresh(inputs[0].kind, inputs[0].width);
        self.push(
            operator,
            inputs.iter().map(|own| name_of(own.id)).collect(),
            name_of(result.id),
            attributes,
        );
        result
    }

    fn store(&self, mut constant: Constant, kind: Type, width: usize) -> Tensor<'_> {
        let result = self.fresh(kind, width);
        constant.name = name_of(result.id);
        self.body.borrow_mut().constants.push(constant);
        result
    }

    pub fn constant(&self, kind: Type, dims: &[usize], values: &[f64]) -> Tensor<'_> {
        self.store(Constant::numbers(kind, dims, values), kind, dims.last().copied().unwrap_or(1))
    }

    pub fn texts(&self, texts: &[String]) -> Tensor<'_> {
        self.store(Constant::texts(texts), Type::Text, 1)
    }

    pub fn wholes(&self, values: &[f64]) -> Tensor<'_> {
        self.constant(Type::Whole, &[values.len()], values)
    }

    /// An input of the shape [rows], as one column.
    pub fn input(&self, name: &str, kind: Type) -> Tensor<'_> {
        if self.body.borrow().inputs.iter().all(|own| own.name != name) {
            self.body.borrow_mut().inputs.push(Port::new(name.into(), kind, Some("rows"), None));
        }
        let (axes, column) = (self.wholes(&[1.0]), self.fresh(kind, 1));
        self.push("Unsqueeze", vec![name.into(), name_of(axes.id)], name_of(column.id), Vec::new());
        column
    }

    /// A single column gets the shape [rows].
    pub fn output(&self, name: &str, tensor: Tensor) {
        let width = Some(tensor.width).filter(|&width| width > 1);
        let shaped = if width.is_some() { tensor } else { tensor.flat() };
        self.push("Identity", vec![name_of(shaped.id)], name.into(), Vec::new());
        self.body.borrow_mut().outputs.push(Port::new(
            name.into(),
            tensor.kind,
            Some("rows"),
            width,
        ));
    }

    /// `work(x)` in a loop over chunks of rows, for work that needs so many `cells` a row.
    pub fn in_chunks<'g>(
        &'g self,
        x: Tensor<'g>,
        cells: usize,
        work: impl FnOnce(Tensor<'g>) -> Tensor<'g>,
    ) -> Tensor<'g> {
        let size = (CHUNK_CELLS / cells.max(1)).max(1) as f64;
        let turns = ((x.rows() + (size - 1.0)) / size).max(1.0);
        let outer = std::mem::take(&mut self.body.borrow_mut().nodes);
        let [turn, going, done] =
            [Type::Whole, Type::Flag, Type::Double].map(|kind| self.fresh(kind, 1));
        let first = turn.with_axis(0) * size;
        let chunk =
            work(self.node("Slice", &[x, first, first + size, self.wholes(&[0.0])], Vec::new()));
        let (goes_on, more) = (going.apply("Identity"), done.above(chunk));
        let scalar = |own: Tensor| Port::new(name_of(own.id), own.kind, None, None);
        let table = |own: Tensor| {
            Port::new(name_of(own.id), own.kind, Some(&name_of(own.id)), Some(chunk.width))
        };
        let body = Body {
            nodes: std::mem::replace(&mut self.body.borrow_mut().nodes, outer),
            name: name_of(turn.id),
            constants: Vec::new(),
            inputs: vec![scalar(turn), scalar(going), table(done)],
            outputs: vec![scalar(goes_on), table(more)],
        };
        let starts = [
            turns,
            self.constant(Type::Flag, &[], &[1.0]),
            self.constant(Type::Double, &[0, chunk.width], &[]),
        ];
        self.node("Loop", &starts, vec![Attribute::body(body)]).like(chunk.kind, chunk.width)
    }

    /// The file, without what no output needs.
    pub fn into_bytes(self, metadata: impl Iterator<Item = (String, String)>) -> Vec<u8> {
        let mut body = Body { name: "selfX".into(), ..self.body.into_inner() };
        body.prune();
        let opset = |(domain, version): (&str, i64)| Opset { domain: Some(domain.into()), version };
        Model {
            ir_version: 10,
            producer: "selfX".into(),
            graph: Some(body),
            opsets: [("", 21), (MACHINE_LEARNING, 5)].map(opset).into(),
            metadata: metadata.map(|(key, value)| Entry { key, value }).collect(),
        }
        .encode_to_vec()
    }
}
