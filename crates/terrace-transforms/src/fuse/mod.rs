//! Fusion on tensors: fewer ops, so that fewer values pass through memory.

mod bytes;
mod destination;
mod epilogue;
mod generic;
mod pad;
mod producers;
mod scalars;
mod splats;
mod widen;

pub use scalars::SCALARIZE;
pub use widen::WIDEN_FACTORS;

use terrace_dialects::linalg::{self, Structured};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Fuses elementwise ops, broadcasts, transposes and pads into their consumers, and puts each contraction's epilogue
    /// right after it, in place.
    ///
    /// It works on linalg ops on tensors. A value is computed again only where that costs less than
    /// storing it.
    pub static FUSE = "terrace-fuse" on functions, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    // A size that is asked of a result would keep its op from going.
    pass.for_each::<tensor::Dim>(|op, rw| {
        let (source, dim) = (op.source(rw), op.index(rw).constant_i64(rw));
        if let Some(dim) =
            dim.filter(|dim| source.defining_op(rw).is_some() && (0..source.ty(rw).rank(rw) as i64).contains(dim))
        {
            let size = tensor::traced_size(rw, source, dim as usize).to_value(rw);
            op.replace(rw, &[size]);
        }
        Ok(())
    })?;
    pass.for_each::<tensor::Pad>(|op, rw| {
        pad::make_fusable(op, rw);
        Ok(())
    })?;
    for op in pass.ir.root().post_order(pass.ir) {
        if let Some(structured) = on_tensors(pass.ir, op).filter(|structured| !structured.is_parallel()) {
            let b = &mut *pass.rewriter(op);
            let structured = bytes::capture_scalars(&structured, b).unwrap_or(structured);
            b.move_before(structured.op);
            bytes::separate_zero_points(&structured, b);
        }
    }
    for op in pass.ir.root().post_order(pass.ir) {
        if let Some(structured) = on_tensors(pass.ir, op)
            && splats::fold(&structured, &mut pass.rewriter(op)).is_none()
        {
            take_own_fills(&structured, &mut pass.rewriter(op));
        }
    }
    let ops: Vec<Op> = pass.ir.root().walk(pass.ir).collect();
    let positions: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
    // A consumer goes first, so that the producers which it takes in are not rewritten for nothing.
    for &op in ops.iter().rev() {
        if let Some(root) = on_tensors(pass.ir, op) {
            producers::fuse_into(&root, &positions, &mut pass.rewriter(op));
        }
    }
    for op in pass.ir.root().walk(pass.ir).collect::<Vec<_>>() {
        if let Some(contraction) = on_tensors(pass.ir, op) {
            epilogue::attach(&contraction, &mut pass.rewriter(op));
        }
    }
    pass.for_each::<tensor::InsertSlice>(|op, rw| {
        destination::write_in_place(op, rw);
        Ok(())
    })
}

/// Builds the fill of each output again, right before the op: one that `cse` had shared would have to be copied.
fn take_own_fills(op: &Structured, b: &mut Builder) {
    for (number, &output) in op.outputs.iter().enumerate() {
        if let Some(fill) = output.defined_by::<linalg::Fill>(b) {
            let (value, empty) = (fill.operand(b, 0), tensor::empty_like(b, output));
            let own = linalg::build_fill(b, value, empty).result(b, 0);
            op.op.set_operand(b, op.inputs.len() + number, own);
            erase_dead(b, output);
        }
    }
}

/// The op, if it is one that this pass can take apart and build again.
fn on_tensors(ir: &Body, op: Op) -> Option<Structured> {
    let structured = Structured::of(ir, Some(op).filter(|op| !op.is_erased(ir))?)?;
    let is_plain =
        |ty: Type| !ty.is_shaped(ir) || ty.is_tensor(ir) && !ty.shape(ir).contains(&0) && ty.encoding(ir).is_none();
    let is_linear = |map: &AffineMap| {
        map.symbols == 0 && map.results.iter().all(|result| result.linear_form(map.dims, 0).is_some())
    };
    let is_simple = |inner: Op| inner.regions(ir).is_empty() && inner.has_no_effects(ir);
    let fits = op.operand_types(ir).into_iter().all(is_plain)
        && structured.maps.iter().all(is_linear)
        && structured.body.ops(ir).all(is_simple);
    (fits && !structured.outputs.is_empty()).then_some(structured)
}

/// How many elements there are, if dynamic sizes are typical.
fn typical_count(sizes: &[i64]) -> f64 {
    sizes.iter().map(|&size| crate::cpu::typical(size) as f64).product()
}

/// Erases the op that defines `value` if it is dead, and then those that only it used.
fn erase_dead(ir: &mut Body, value: Value) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if let Some(op) = value.defining_op(ir).filter(|op| op.is_dead(ir)) {
            pending.extend(op.operands(ir));
            op.erase(ir);
        }
    }
}

/// Replaces `op`, and erases what only it used.
fn replace(ir: &mut Body, op: Op, results: &[Value]) {
    let operands = op.operands(ir).to_vec();
    op.replace(ir, results);
    operands.into_iter().for_each(|operand| erase_dead(ir, operand));
}
