//! Which buffers may share memory, and which ops a kernel may be moved past.

use terrace_dialects::{cf, memref};
use terrace_ir::prelude::*;

/// The memory that a buffer is a view of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    Allocation(Value),
    /// An argument or a global: any two may be the same.
    Outside,
    /// What a choice, a loop or a call gave, which may be any other.
    Unknown,
}

pub fn storage(ir: &Body, buffer: Value) -> Storage {
    let viewed = |value: &Value| memref::viewed_by(ir, value.defining_op(ir)?);
    let source = std::iter::successors(Some(buffer), viewed).last().unwrap_or(buffer);
    match source.def(ir) {
        ValueDef::Result(op, _) if op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir) => {
            Storage::Allocation(source)
        }
        ValueDef::Result(op, _) if op.is::<memref::GetGlobal>(ir) => Storage::Outside,
        ValueDef::Argument(block, _) if block.is_entry(ir) && block.parent(ir) == Some(ir.root()) => Storage::Outside,
        _ => Storage::Unknown,
    }
}

pub fn may_overlap(ir: &Body, a: Value, b: Value) -> bool {
    let are_buffers = a.ty(ir).is_memref(ir) && b.ty(ir).is_memref(ir);
    are_buffers
        && matches!([a, b].map(|buffer| storage(ir, buffer)), [a, b] if a == b || [a, b].contains(&Storage::Unknown))
}

/// Whether the op touches no memory that exists before it.
pub fn is_transparent(ir: &Body, op: Op) -> bool {
    !op.has(ir, Traits::Terminator)
        && (op.is::<memref::Alloc>(ir) || op.is::<cf::Assert>(ir) || op.regions(ir).is_empty() && op.has_no_effects(ir))
}

/// The nearest op in one direction that is not transparent.
pub fn neighbour(ir: &Body, op: Op, step: fn(Op, &Body) -> Option<Op>) -> Option<Op> {
    std::iter::successors(step(op, ir), |&op| step(op, ir)).find(|&op| !is_transparent(ir, op))
}
