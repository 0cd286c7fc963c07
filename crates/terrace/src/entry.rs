//! What a program's entry takes and gives, and how its failures are told.

use crate::CompileOptions;
use terrace_driver::{entry_function, stored_element};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_runtime::{ElementType, Failure, Input, Signature, ValueType};

/// The function that a program starts at.
pub(crate) struct Entry {
    pub cx: Context,
    pub name: String,
    loc: Loc,
    /// Each argument's type as the program spells it, and its place.
    arguments: Vec<(String, Loc)>,
    pub signature: Signature,
}

impl Entry {
    pub fn of(module: &Body, options: &CompileOptions) -> Result<Self> {
        let (stub, name) = entry_function(module, options.entry.as_deref())?;
        let (ir, op) = stub.home(module);
        let (inputs, results) =
            op.interface::<dyn Function>(ir).map(|function| function.signature(ir)).unwrap_or_default();
        let value_types = |types: &Types| {
            ir.flatten_tuples(types)
                .into_iter()
                .map(|ty| value_type(ir, ty).map_err(|error| op.blame(ir, error)))
                .collect::<Result<_>>()
        };
        let mut arguments: Vec<ValueType> = value_types(&inputs)?;
        for (argument, shape) in arguments.iter_mut().zip(options.input_shapes.iter().flatten()) {
            if let ValueType::Tensor(_, sizes) | ValueType::MemRef(_, sizes) = argument {
                sizes.iter_mut().zip(shape).for_each(|(size, &given)| *size = size.or(Some(given)));
            }
        }
        let signature = Signature { arguments, results: value_types(&results)? };
        let arguments = op
            .region(ir, 0)
            .arguments(ir)
            .iter()
            .flat_map(|argument| {
                ir.flatten_tuples(&[argument.ty(ir)]).into_iter().map(|ty| (ty.show(ir), argument.loc(ir)))
            })
            .collect();
        Ok(Self { cx: module.context(), name: name.into(), loc: op.loc(ir), arguments, signature })
    }

    /// Checks the number, types and shapes of the inputs.
    pub fn check(&self, inputs: &[Input]) -> Result<()> {
        self.signature.check(inputs).map_err(|failure| self.explain(failure))
    }

    pub fn explain(&self, failure: Failure) -> Diagnostic {
        match failure {
            Failure::InputCount { expected, given } => {
                let types: Vec<&str> = self.arguments.iter().map(|argument| argument.0.as_str()).collect();
                error!("@{} takes {expected} inputs ({}), but is given {given}", self.name, types.join(", "))
                    .at(self.loc)
            }
            Failure::Input { index, problem } => {
                error!("input {index} of @{} {problem}", self.name).at(self.arguments[index].1)
            }
            Failure::Program(message) => failure_in_program(&self.cx, &message),
        }
    }
}

/// Compiled code has only text for its place: `file:line:column: error: …`.
fn failure_in_program(cx: &Context, message: &str) -> Diagnostic {
    match message.split_once(": error: ").and_then(|(place, cause)| Some((Loc::from_file_position(cx, place)?, cause)))
    {
        Some((loc, cause)) => Diagnostic::new(cause).at(loc),
        None => Diagnostic::new(message.trim_start_matches("error: ")),
    }
}

fn value_type(cx: &Context, ty: Type) -> Result<ValueType> {
    let is_array = ty.is_ranked(cx) && !ty.is_vector(cx);
    let name = stored_element(cx, ty);
    let element = ElementType::from_name(&name).filter(|_| is_array || !ty.is_shaped(cx));
    let element = element.ok_or_else(|| error!("cannot be the entry, as no array can hold its {}", ty.show(cx)))?;
    let is_dense = |layout: terrace_ir::Strided| {
        let dense = terrace_ir::Strided::contiguous(ty.shape(cx)).strides;
        [0, DYNAMIC].contains(&layout.offset)
            && layout.strides.iter().zip(dense).all(|(&stride, dense)| stride == DYNAMIC || stride == dense)
    };
    ensure!(
        !ty.is_memref(cx) || ty.strided(cx).is_some_and(is_dense),
        "cannot be the entry, as {} is not row-major",
        ty.show(cx)
    );
    let shape = ty.shape(cx).iter().map(|&size| usize::try_from(size).ok()).collect();
    Ok(match is_array {
        true if ty.is_tensor(cx) => ValueType::Tensor(element, shape),
        true => ValueType::MemRef(element, shape),
        false => ValueType::Scalar(element),
    })
}
