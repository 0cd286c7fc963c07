use std::fmt;

use crate::{ElementType, Failure, Input};

/// What an entry takes and returns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub arguments: Vec<ValueType>,
    pub results: Vec<ValueType>,
}

/// The type of an argument or a result. A size of `None` is dynamic.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// One element, which travels as an array of rank 0.
    Scalar(ElementType),
    /// An array that is never written.
    Tensor(ElementType, Vec<Option<usize>>),
    /// An array that the program may write to.
    MemRef(ElementType, Vec<Option<usize>>),
}

impl Signature {
    /// Checks the number, element types and shapes of `inputs`.
    pub fn check(&self, inputs: &[Input]) -> Result<(), Failure> {
        if inputs.len() != self.arguments.len() {
            return Err(Failure::InputCount { expected: self.arguments.len(), given: inputs.len() });
        }
        for (index, (expected, input)) in self.arguments.iter().zip(inputs).enumerate() {
            if let Some(difference) = expected.difference(input) {
                let given = ValueType::MemRef(input.element_type(), input.shape().iter().copied().map(Some).collect());
                return Err(Failure::Input {
                    index,
                    problem: format!("is {given}, but the entry takes {expected}: {difference}"),
                });
            }
        }
        Ok(())
    }
}

impl ValueType {
    pub fn element_type(&self) -> ElementType {
        let (Self::Scalar(element) | Self::Tensor(element, _) | Self::MemRef(element, _)) = self;
        *element
    }

    pub fn shape(&self) -> &[Option<usize>] {
        match self {
            Self::Scalar(_) => &[],
            Self::Tensor(_, shape) | Self::MemRef(_, shape) => shape,
        }
    }

    fn difference(&self, input: &Input) -> Option<String> {
        if input.element_type() != self.element_type() {
            return Some("the element types differ".to_owned());
        }
        if input.shape().len() != self.shape().len() {
            return Some("the ranks differ".to_owned());
        }
        let mut sizes = self.shape().iter().zip(input.shape());
        let dimension = sizes.position(|(expected, given)| expected.is_some_and(|expected| expected != *given))?;
        Some(format!("the shapes differ in dimension {dimension}"))
    }
}

/// Prints as `2x?xf32`.
impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for size in self.shape() {
            match size {
                Some(size) => write!(f, "{size}x")?,
                None => f.write_str("?x")?,
            }
        }
        self.element_type().fmt(f)
    }
}
