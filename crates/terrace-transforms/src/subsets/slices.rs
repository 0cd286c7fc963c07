//! `fold-tensor-subset-ops`.

use super::Window;
use terrace_dialects::mixed::Slice;
use terrace_dialects::tensor;
use terrace_dialects::vector::{self, Transfer};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass, patterns};

pass! {
    /// Merges slices of tensors with the vector transfers and the insertions next to them.
    pub static FOLD_TENSOR_SUBSET_OPS = "fold-tensor-subset-ops" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![
        vector::TransferRead => read_of_slice,
        tensor::InsertSlice => insertion_of_write,
        tensor::InsertSlice | tensor::ParallelInsertSlice => insertion_of_insertion,
    ])
}

fn read_of_slice(op: Op, rw: &mut Rewriter) -> Option<()> {
    let part = Transfer::of(rw, op)?.base;
    let slice = part.defined_by::<tensor::ExtractSlice>(rw)?;
    let whole = slice.source(rw);
    Window::of(rw, *slice, part)?.widen_transfer(rw, op, whole)
}

/// Only a write of the whole part leaves nothing of what the part held before.
fn insertion_of_write(op: tensor::InsertSlice, rw: &mut Rewriter) -> Option<()> {
    let (part, whole) = (op.source(rw), op.dest(rw));
    let (write, window) = (part.defined_by::<vector::TransferWrite>(rw)?, Window::of(rw, *op, part)?);
    let (transfer, written, shape) = (Transfer::of(rw, *write)?, write.operand(rw, 0).ty(rw), part.ty(rw).shape(rw));
    let covered = transfer.map.as_dims()?.into_iter().map(|dim| shape[dim]);
    let is_whole =
        written.element_count(rw) == part.ty(rw).element_count(rw) && covered.eq(written.shape(rw).iter().copied());
    (is_whole && transfer.mask.is_none() && !transfer.in_bounds.contains(&false) && !written.is_scalable(rw))
        .then_some(())?;
    (0..window.kept.len()).all(|dim| window.is_dense_along(rw, dim)).then_some(())?;
    let state = OpState { result_types: op.result_types(rw), ..write.state(rw) };
    let wider = rw.create(state);
    rw.move_before(wider);
    window.widen_transfer(rw, wider, whole)?;
    let results = wider.results(rw);
    op.replace(rw, &results);
    Some(())
}

fn insertion_of_insertion(op: Op, rw: &mut Rewriter) -> Option<()> {
    let part = op.operand(rw, 0);
    let (inner, window) = (part.defined_by::<tensor::InsertSlice>(rw)?, Window::of(rw, op, part)?);
    let (slice, source): (Slice, _) = (inner.slice(rw), inner.source(rw));
    let sizes = window.kept.iter().map(|&dim| window.slice.sizes[dim]);
    sizes.zip(&slice.sizes).all(|(outer, &inner)| outer.is_same(rw, inner)).then_some(())?;
    if op.is::<tensor::ParallelInsertSlice>(rw) {
        let terminator = op.parent(rw)?;
        rw.move_before(terminator);
    }
    let whole = window.compose(rw, &slice);
    op.set_operand(rw, 0, source);
    whole.write_to(rw, op);
    Some(())
}
