//! Transfers that meet on a tensor.

use crate::mixed::{Mixed, Slice};
use crate::vector::*;
use crate::{shaped, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// Reading what was just written, in another order or repeated, needs no tensor.
pub fn read_written(op: TransferRead, rw: &mut Rewriter) -> Option<()> {
    let write = op.base(rw).defined_by::<TransferWrite>(rw).filter(|_| !is_masked(rw, *op))?;
    let (ours, theirs, vector) = (Transfer::of(rw, *op)?, Transfer::of(rw, *write)?, write.value_to_store(rw));
    let (ty, element) = (op.vector(rw).ty(rw), ours.base.ty(rw).element(rw));
    let is_plain = ty.element(rw) == element && vector.ty(rw).element(rw) == element;
    (is_plain && ours.is_whole() && theirs.is_whole() && ours.indices == theirs.indices).then_some(())?;
    let (read, written) = (dims(rw, ty), dims(rw, vector.ty(rw)));
    let (added, mut wide) = (read.len().checked_sub(written.len())?, Vec::new());
    let origin = |(along, &dim): (&AffineExpr, &Dim)| match along.as_dim() {
        Some(_) => theirs
            .map
            .results
            .iter()
            .position(|other| other == along)
            .filter(|&at| written[at] == dim)
            .map(|at| added + at),
        None => {
            wide.push(dim);
            Some(wide.len() - 1)
        }
    };
    let order: Vec<i64> =
        ours.map.results.iter().zip(&read).map(origin).map(|at| Some(at? as i64)).collect::<Option<_>>()?;
    (wide.len() == added).then_some(())?;
    let wide = vector_type(rw, &[wide, written].concat(), element);
    let repeated = broadcast(rw, wide, vector);
    let result = if order.is_empty() { repeated } else { transpose(rw, repeated, &order) };
    op.replace(rw, &[result]);
    Some(())
}

/// Whether a write replaces every element of its tensor.
fn overwrites_all(ir: &Body, write: &Transfer, vector: Type) -> bool {
    let (shape, at_origin) =
        (write.base.ty(ir).shape(ir), write.indices.iter().all(|index| index.constant_i64(ir) == Some(0)));
    let spans = |order: Vec<usize>| {
        order.len() == shape.len() && order.iter().map(|&dim| Dim::fixed(shape[dim])).eq(dims(ir, vector))
    };
    write.mask.is_none() && at_origin && write.map.as_dims().is_some_and(spans)
}

/// The tensor that a write gives, if it writes all of one tensor over another.
pub fn copied_whole(ir: &Body, op: TransferWrite) -> Option<Value> {
    let (vector, ty) = (op.value_to_store(ir), op.result(ir)?.ty(ir));
    let (read, write) = (Transfer::of(ir, *vector.defined_by::<TransferRead>(ir)?)?, Transfer::of(ir, *op)?);
    let is_copy = read.base.ty(ir) == ty && read.map == write.map && !is_masked(ir, *op);
    (is_copy && [&read, &write].iter().all(|side| overwrites_all(ir, side, vector.ty(ir)))).then_some(read.base)
}

pub fn write_to_cast(op: TransferWrite, rw: &mut Rewriter) -> Option<()> {
    let (base, result) =
        (tensor::before_forgetful_cast(rw, op.base(rw)).filter(|_| !is_masked(rw, *op))?, op.result(rw)?);
    let ty = base.ty(rw);
    op.set_operand(rw, 1, base);
    shaped::refine_result(result, rw, ty);
    Some(())
}

/// A vector that goes through a tensor of its own into a slice of another is written to that slice.
pub fn write_into_slice(op: tensor::InsertSlice, rw: &mut Rewriter) -> Option<()> {
    let only = |value: Value| value.single_use(rw).map(|_| value);
    let corner = only(op.source(rw))?.defined_by::<tensor::ExtractSlice>(rw)?;
    let write = only(corner.source(rw))?.defined_by::<TransferWrite>(rw)?;
    let (mut transfer, vector, slice) = (Transfer::of(rw, *write)?, write.value_to_store(rw), op.slice(rw));
    let is_dense = slice.strides.iter().all(|&stride| stride == Mixed::Static(1));
    let is_corner = corner.slice(rw) == Slice::at_origin(slice.sizes.clone());
    let keeps_rank = op.source(rw).ty(rw).rank(rw) == slice.sizes.len();
    (is_dense && is_corner && keeps_rank && overwrites_all(rw, &transfer, vector.ty(rw))).then_some(())?;
    let dest = op.dest(rw);
    transfer.base = tensor::slice(rw, dest, &slice);
    transfer.in_bounds.fill(false);
    let written = build_transfer_write(rw, vector, &transfer).results(rw)[0];
    op.set_operand(rw, 0, written);
    Some(())
}
