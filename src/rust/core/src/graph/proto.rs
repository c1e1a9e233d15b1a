//! The messages of ONNX's file format, with only the fields that are written.

use prost::Message;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Single = 1,
    Byte = 2,
    Whole = 7,
    Text = 8,
    Flag = 9,
    Double = 11,
}

#[derive(Clone, PartialEq, Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Body>,
    #[prost(message, repeated, tag = "8")]
    pub opsets: Vec<Opset>,
    #[prost(message, repeated, tag = "14")]
    pub metadata: Vec<Entry>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Opset {
    #[prost(string, optional, tag = "1")]
    pub domain: Option<String>,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Body {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub constants: Vec<Constant>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<Port>,
}

impl Body {
    /// Drops the nodes and constants that no output needs, and returns the names that are used.
    pub fn prune(&mut self) -> BTreeSet<String> {
        let mut used: BTreeSet<String> =
            self.outputs.iter().map(|port| port.name.clone()).collect();
        for node in self.nodes.iter_mut().rev() {
            if node.gives_any_of(&used) {
                used.extend(node.inputs.iter().cloned());
                let bodies = node.attributes.iter_mut().filter_map(|part| part.body.as_mut());
                used.extend(bodies.flat_map(Body::prune));
            }
        }
        self.nodes.retain(|node| node.gives_any_of(&used));
        self.constants.retain(|constant| used.contains(&constant.name));
        used
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    /// onnxruntime 1.21 fails to load a file in which it fuses nodes that have no name.
    #[prost(string, tag = "3")]
    pub name: String,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(message, repeated, tag = "5")]
    pub attributes: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

impl Node {
    fn gives_any_of(&self, names: &BTreeSet<String>) -> bool {
        self.outputs.iter().any(|output| names.contains(output))
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    whole: Option<i64>,
    #[prost(string, optional, tag = "4")]
    string: Option<String>,
    #[prost(message, optional, tag = "5")]
    tensor: Option<Constant>,
    #[prost(message, optional, tag = "6")]
    body: Option<Body>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    pub fn int(name: &str, value: i64) -> Self {
        Attribute { name: name.into(), whole: Some(value), kind: 2, ..Self::default() }
    }

    pub fn text(name: &str, value: String) -> Self {
        Attribute { name: name.into(), string: Some(value), kind: 3, ..Self::default() }
    }

    pub fn tensor(name: &str, value: Constant) -> Self {
        Attribute { name: name.into(), tensor: Some(value), kind: 4, ..Self::default() }
    }

    pub fn body(value: Body) -> Self {
        Attribute { name: "body".into(), body: Some(value), kind: 5, ..Self::default() }
    }

    pub fn ints(name: &str, ints: Vec<i64>) -> Self {
        Attribute { name: name.into(), ints, kind: 7, ..Self::default() }
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Constant {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    kind: i32,
    #[prost(string, repeated, tag = "6")]
    texts: Vec<String>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    bytes: Vec<u8>,
}

impl Constant {
    /// The last of the `dims` runs fastest in the `values`.
    pub fn numbers(kind: Type, dims: &[usize], values: &[f64]) -> Self {
        let mut bytes = Vec::new();
        for &value in values {
            match kind {
                Type::Double => bytes.extend(value.to_le_bytes()),
                Type::Single => bytes.extend((value as f32).to_le_bytes()),
                Type::Whole => bytes.extend((value as i64).to_le_bytes()),
                _ => bytes.push(value as u8),
            }
        }
        Constant {
            dims: dims.iter().map(|&length| length as i64).collect(),
            kind: kind as i32,
            bytes,
            ..Self::default()
        }
    }

    pub fn texts(texts: &[String]) -> Self {
        Constant { texts: texts.to_vec(), ..Self::numbers(Type::Text, &[texts.len()], &[]) }
    }
}

/// An input or an output.
#[derive(Clone, PartialEq, Message)]
pub struct Port {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<PortType>,
}

#[derive(Clone, PartialEq, Message)]
struct PortType {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorType>,
}

#[derive(Clone, PartialEq, Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    kind: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Clone, PartialEq, Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dims: Vec<Dimension>,
}

#[derive(Clone, PartialEq, Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    size: Option<i64>,
    #[prost(string, optional, tag = "2")]
    symbol: Option<String>,
}

impl Port {
    /// The shape is any number of `rows`, under that name, and then any `width`.
    pub fn new(name: String, kind: Type, rows: Option<&str>, width: Option<usize>) -> Self {
        let rows = rows.map(|symbol| Dimension { size: None, symbol: Some(symbol.into()) });
        let width = width.map(|size| Dimension { size: Some(size as i64), symbol: None });
        let shape = Some(Shape { dims: rows.into_iter().chain(width).collect() });
        Port {
            name,
            kind: Some(PortType { tensor: Some(TensorType { kind: kind as i32, shape }) }),
        }
    }
}
