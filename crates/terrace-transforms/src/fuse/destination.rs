//! Computing a part of a concatenation, or the update of a slice, where it is to go.

use super::{erase_dead, on_tensors};
use crate::cpu::MultiplyAdd;
use terrace_dialects::linalg::Structured;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// Has the elementwise op that makes what is inserted write into that slice.
pub fn write_in_place(insert: tensor::InsertSlice, b: &mut Builder) -> Option<()> {
    let (part, whole, slice) = (insert.source(b), insert.dest(b), insert.slice(b));
    let op = on_tensors(b, part.defining_op(b)?).filter(|op| op.is_parallel() && op.op.block(b) == insert.block(b))?;
    let &[output] = &op.outputs[..] else { return None };
    // An epilogue stays with its product, and what reads the whole would see it change.
    let is_tied = |&input: &Value| {
        let producer = input.defining_op(b);
        producer.and_then(|producer| MultiplyAdd::of(b, &Structured::of(b, producer)?)).is_some()
            || input == whole
            || producer.is_some_and(|view| view.operands(b).contains(&whole))
    };
    let is_dense = slice.strides.iter().all(|stride| stride.constant(b) == Some(1));
    let is_free = output.defined_by::<tensor::Empty>(b).is_some()
        && part.single_use(b).is_some()
        && !op.inputs.iter().any(is_tied);
    (is_dense && is_free).then_some(())?;
    let place = tensor::slice_as(b, whole, &slice, part.ty(b).shape(b.cx));
    op.op.move_to(b, Point::Before(*insert));
    op.op.set_operand(b, op.inputs.len(), place);
    erase_dead(b, output);
    Some(())
}
