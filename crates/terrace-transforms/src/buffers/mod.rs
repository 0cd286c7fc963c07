//! Passes on buffers once there are no tensors left: who frees them, and where they are allocated.

mod aliases;
mod lower;
mod out_params;
mod ownership;
mod placement;
mod results;

pub use lower::{BUFFERIZATION_LOWER_DEALLOCATIONS, CONVERT_BUFFERIZATION_TO_MEMREF};
pub use out_params::BUFFER_RESULTS_TO_OUT_PARAMS;
pub use ownership::{BUFFER_DEALLOCATION_PIPELINE, OWNERSHIP_BASED_BUFFER_DEALLOCATION};
pub use placement::{BUFFER_HOISTING, BUFFER_LOOP_HOISTING, PROMOTE_BUFFERS_TO_STACK};
pub use results::DROP_EQUIVALENT_BUFFER_RESULTS;

use crate::bufferize::{Bufferize, Flow};
use terrace_dialects::memref;
use terrace_ir::prelude::*;

fn flow(ir: &Body, op: Op) -> Flow {
    let known = op.interface::<dyn Bufferize>(ir).map(|op| op.flow());
    known.unwrap_or(if op.is::<memref::AllocaScope>(ir) { Flow::Choice } else { Flow::Opaque })
}

fn memrefs(ir: &Body, values: &[Value]) -> Values {
    values.iter().copied().filter(|value| value.ty(ir).is_memref(ir)).collect()
}

/// The memref that this one is a view of, as far back as that is certain.
pub(crate) fn root(ir: &Body, mut buffer: Value) -> Value {
    while let Some(source) =
        buffer.defining_op(ir).and_then(|op| memref::viewed_by(ir, op)).filter(|&source| source != buffer)
    {
        buffer = source;
    }
    buffer
}
