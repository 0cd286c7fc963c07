//! The types of generated values.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Element {
    Int(u32),
    Index,
    Float(&'static str, u32),
}

pub use Element::{Float, Index, Int};

pub const BOOL: Element = Int(1);
pub const F32: Element = Float("f32", 32);
pub const F64: Element = Float("f64", 64);
pub const FLOATS: [Element; 5] = [Float("f16", 16), Float("bf16", 16), F32, F32, F64];
pub const INTEGERS: [Element; 9] = [BOOL, Int(7), Int(8), Int(16), Int(32), Int(32), Int(33), Int(64), Index];

impl Element {
    pub fn width(self) -> u32 {
        match self {
            Int(width) | Float(_, width) => width,
            Index => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float(..))
    }

    /// Whether arrays, and the dialects of models, have it.
    pub fn is_usual(self) -> bool {
        self != Index && self.width().is_power_of_two()
    }

    /// Whether sums of small numbers do not round in it.
    pub fn sums_exactly(self) -> bool {
        if self.is_float() { self.width() >= 32 } else { self.is_usual() && self != BOOL }
    }

    pub fn scalar(self) -> Type {
        Type { container: Container::Scalar, shape: Vec::new(), element: self }
    }

    pub fn vector(self, shape: &[usize]) -> Type {
        Type { container: Container::Vector, shape: shape.into(), element: self }
    }

    pub fn tensor(self, shape: &[usize]) -> Type {
        Type { container: Container::Tensor, shape: shape.into(), element: self }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Container {
    Scalar,
    Vector,
    Tensor,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Type {
    pub container: Container,
    pub shape: Vec<usize>,
    pub element: Element,
}

impl Type {
    pub fn of(&self, element: Element) -> Self {
        Self { element, ..self.clone() }
    }

    pub fn shaped(&self, shape: &[usize]) -> Self {
        Self { shape: shape.into(), ..self.clone() }
    }

    pub fn with_size(&self, dim: usize, size: usize) -> Self {
        let mut other = self.clone();
        other.shape[dim] = size;
        other
    }

    /// With one more dimension.
    pub fn with_dim(&self, dim: usize, size: usize) -> Self {
        let mut other = self.clone();
        other.shape.insert(dim, size);
        other
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Such as `2x3xf32`.
    pub fn contents(&self) -> String {
        self.shape.iter().map(|size| format!("{size}x")).collect::<String>() + &self.element.to_string()
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Int(width) => write!(f, "i{width}"),
            Index => f.write_str("index"),
            Float(name, _) => f.write_str(name),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.container {
            Container::Scalar => self.element.fmt(f),
            Container::Vector => write!(f, "vector<{}>", self.contents()),
            Container::Tensor => write!(f, "tensor<{}>", self.contents()),
        }
    }
}

/// Items with commas between.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `array<i64: …>`.
pub fn array<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items = list(items);
    format!("array<i64{}{items}>", if items.is_empty() { "" } else { ": " })
}
