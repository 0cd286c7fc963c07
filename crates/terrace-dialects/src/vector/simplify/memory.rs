//! Loads, stores and transfers.

use super::masks::uniform_mask;
use crate::mixed::Mixed;
use crate::shaped::skip_casts;
use crate::vector::*;
use crate::{memref, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// A cast that keeps the rank, and a last stride of 1, tells an access nothing that it needs.
pub fn skip_memref_cast(op: Op, f: &mut Folder) -> Option<Folded> {
    skip_casts::<memref::Cast>(f, op, |cx, from, to| from.is_ranked(cx) && (is_dense(cx, from) || !is_dense(cx, to)))
}

/// An access through a mask with no lane set does nothing, and one through a full mask is a plain one.
pub fn drop_uniform_mask(op: Op, rw: &mut Rewriter) -> Option<()> {
    let operands = op.operands(rw).to_vec();
    let [base, ref indices @ .., mask, data] = operands[..] else { return None };
    if !uniform_mask(rw, mask).filter(|_| !is_masked(rw, op))? {
        let unchanged = if op.is::<Scatter>(rw) { base } else { data };
        let count = op.result_count(rw);
        op.replace(rw, &[unchanged][..count]);
        return Some(());
    }
    let (ty, is_indexed) = (data.ty(rw), op.is::<Gather>(rw) || op.is::<Scatter>(rw));
    if is_indexed || !is_dense(rw, base.ty(rw)) || ty.rank(rw) > indices.len() {
        return None;
    }
    let plain = if op.result_count(rw) == 0 {
        *Store::build(rw, data, base, indices)
    } else {
        *Load::build(rw, ty, base, indices)
    };
    let (alignment, results) = (op.attr(rw, "alignment"), plain.results(rw));
    plain.set_attr(rw, "alignment", alignment);
    op.replace(rw, &results);
    Some(())
}

/// Lanes at the distances 0, 1, 2 and so on are adjacent.
pub fn make_contiguous(op: Op, rw: &mut Rewriter) -> Option<()> {
    let operands = op.operands(rw).to_vec();
    let [base, ref indices @ .., distances, mask, data] = operands[..] else { return None };
    let listed = || {
        let mut distances = distances.constant(rw)?.as_dense(rw)?.ints(rw)?.zip(0..);
        Some(distances.all(|(distance, lane)| distance.to_i64() == Some(lane)))
    };
    let counts_up = distances.defined_by::<Step>(rw).is_some() || !data.ty(rw).is_scalable(rw) && listed()?;
    let is_row = data.ty(rw).rank(rw) == 1 && !indices.is_empty() && is_dense(rw, base.ty(rw));
    (counts_up && is_row && !is_masked(rw, op)).then(|| {
        let plain = match op.is::<Gather>(rw) {
            true => *MaskedLoad::build(rw, base, indices, mask, data),
            false => *MaskedStore::build(rw, base, indices, mask, data),
        };
        let results = plain.results(rw);
        op.replace(rw, &results);
    })
}

/// Marks the dimensions that constants show to be in bounds, and drops a full mask.
fn sharpen(op: Op, transfer: &Transfer, vector: Type, mask: Field, f: &mut Folder) -> Option<Folded> {
    let (shape, mut in_bounds) = (transfer.base.ty(f).shape(f), transfer.in_bounds.clone());
    for ((flag, along), dim) in in_bounds.iter_mut().zip(&transfer.map.results).zip(dims(f, vector)) {
        let Some(along) = along.as_dim().map(|along| along as usize).filter(|_| !dim.scalable) else { continue };
        let end = Mixed::from(transfer.indices[along]).constant(f).and_then(|start| start.checked_add(dim.size));
        *flag |= shape[along] != DYNAMIC && end.is_some_and(|end| end <= shape[along]);
    }
    if transfer.mask_order().into_iter().all(|dim| in_bounds[dim]) {
        in_bounds.fill(true);
    }
    if in_bounds != transfer.in_bounds {
        let flags = ArrayOf::<Bool>::make(f, in_bounds);
        op.set(f, TransferRead::IN_BOUNDS, flags);
    } else if uniform_mask(f, transfer.mask?)? {
        op.set_group(f, mask, &[]);
    } else {
        return None;
    }
    Some(Folded::InPlace)
}

/// Whether two transfers move the same elements, all of which exist.
fn is_same_block(first: &Transfer, second: &Transfer) -> bool {
    first.is_whole() && second.is_whole() && first.indices == second.indices && first.map == second.map
}

/// Whether constant indices show that two blocks of type `ty` have no element in common.
fn is_apart(ir: &Body, first: &Transfer, second: &Transfer, ty: Type) -> bool {
    let extent = |along: usize| match first.map.results.iter().position(|result| result.as_dim() == Some(along as u32))
    {
        Some(dim) => Some(dims(ir, ty)[dim]).filter(|dim| !dim.scalable).map(|dim| dim.size as u64),
        None => Some(1),
    };
    let differ = |along: usize| {
        Some(first.indices[along].constant_i64(ir)?.abs_diff(second.indices[along].constant_i64(ir)?) >= extent(along)?)
    };
    first.map == second.map && (0..first.indices.len()).any(|along| differ(along) == Some(true))
}

/// The write of just this block that made the tensor, looking past writes elsewhere whose results `may_pass` accepts.
fn last_write(ir: &Body, block: &Transfer, ty: Type, may_pass: impl Fn(Value) -> bool) -> Option<TransferWrite> {
    const WRITES_EXAMINED: usize = 64;
    let mut tensor = block.base;
    for _ in 0..WRITES_EXAMINED {
        let write = tensor
            .defined_by::<TransferWrite>(ir)
            .filter(|write| write.value_to_store(ir).ty(ir) == ty && may_pass(tensor))?;
        let written = Transfer::of(ir, *write)?;
        if is_same_block(block, &written) {
            return Some(write);
        }
        tensor = Some(written.base).filter(|_| is_apart(ir, block, &written, ty))?;
    }
    None
}

pub fn read(op: TransferRead, f: &mut Folder) -> Option<Folded> {
    let (transfer, ty) = (Transfer::of(f, *op)?, op.vector(f).ty(f));
    if let Some(write) = last_write(f, &transfer, ty, |_| !is_masked(f, *op)) {
        return Some(write.value_to_store(f).into());
    }
    if let Some(source) = tensor::before_forgetful_cast(f, transfer.base).filter(|source| source.ty(f).is_ranked(f)) {
        return super::retarget(f, *op, source);
    }
    sharpen(*op, &transfer, ty, TransferRead::MASK, f).or_else(|| skip_memref_cast(*op, f))
}

pub fn write(op: TransferWrite, f: &mut Folder) -> Option<Folded> {
    let (transfer, vector) = (Transfer::of(f, *op)?, op.value_to_store(f));
    let is_same = |other: Op| Transfer::of(f, other).is_some_and(|other| is_same_block(&transfer, &other));
    let is_put_back =
        vector.defined_by::<TransferRead>(f).is_some_and(|read| read.base(f) == transfer.base && is_same(*read));
    if is_put_back && op.result(f).is_some() && !is_masked(f, *op) {
        return Some(transfer.base.into());
    }
    if let Some(original) = super::transfers::copied_whole(f, op) {
        return Some(original.into());
    }
    sharpen(*op, &transfer, vector.ty(f), TransferWrite::MASK, f).or_else(|| skip_memref_cast(*op, f))
}

/// A write to a tensor that another replaces before anything reads it goes.
pub fn drop_overwritten(op: TransferWrite, rw: &mut Rewriter) -> Option<()> {
    let (block, ty) = (Transfer::of(rw, *op).filter(|_| !is_masked(rw, *op))?, op.value_to_store(rw).ty(rw));
    let earlier =
        last_write(rw, &block, ty, |tensor| tensor.single_use(rw).is_some()).filter(|&earlier| earlier != op)?;
    let older = earlier.base(rw);
    earlier.replace(rw, &[older]);
    Some(())
}
