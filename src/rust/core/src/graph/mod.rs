//! Writes ONNX. Arithmetic on a [`Tensor`] computes nothing, and adds a node to its [`Graph`].

mod loops;
pub mod proto;
mod rows;
mod tensor;

pub use proto::{Attribute, Constant, Type};
pub use tensor::{Operand, Tensor};

use prost::Message;
use proto::{Body, Entry, Model, Node, Opset, Port};
use std::cell::{Cell, RefCell};

const MACHINE_LEARNING: &str = "ai.onnx.ml";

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
        outputs: Vec<String>,
        attributes: Vec<Attribute>,
    ) {
        let domain = if operator == "TreeEnsemble" { MACHINE_LEARNING } else { "" };
        let (name, operator) = (outputs[0].clone(), operator.into());
        let node = Node { inputs, outputs, name, operator, attributes, domain: domain.into() };
        self.body.borrow_mut().nodes.push(node);
    }

    /// The results have the type and the width of the first input.
    pub fn node_with_results<const COUNT: usize>(
        &self,
        operator: &str,
        inputs: &[Tensor],
        attributes: Vec<Attribute>,
    ) -> [Tensor<'_>; COUNT] {
        let results = std::array::from_fn(|_| self.fresh(inputs[0].kind, inputs[0].width));
        let names = |tensors: &[Tensor]| tensors.iter().map(|tensor| name_of(tensor.id)).collect();
        self.push(operator, names(inputs), names(&results), attributes);
        results
    }

    /// An operator that has one result.
    pub fn node(
        &self,
        operator: &str,
        inputs: &[Tensor],
        attributes: Vec<Attribute>,
    ) -> Tensor<'_> {
        let [result] = self.node_with_results(operator, inputs, attributes);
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
        if self.body.borrow().inputs.iter().all(|port| port.name != name) {
            self.body.borrow_mut().inputs.push(Port::new(name.into(), kind, Some("rows"), None));
        }
        let (axes, column) = (self.wholes(&[1.0]), self.fresh(kind, 1));
        let inputs = vec![name.into(), name_of(axes.id)];
        self.push("Unsqueeze", inputs, vec![name_of(column.id)], Vec::new());
        column
    }

    /// A single column gets the shape [rows].
    pub fn output(&self, name: &str, tensor: Tensor) {
        let width = Some(tensor.width).filter(|&width| width > 1);
        let shaped = if width.is_some() { tensor } else { tensor.flat() };
        self.push("Identity", vec![name_of(shaped.id)], vec![name.into()], Vec::new());
        self.body.borrow_mut().outputs.push(Port::new(
            name.into(),
            tensor.kind,
            Some("rows"),
            width,
        ));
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
