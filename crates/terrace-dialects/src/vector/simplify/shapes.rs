//! The ops that rearrange a whole vector.

use super::{delinearize, element_of, linearize, retarget, same_as, tabulate, uniform};
use crate::ub::{self, PoisonAttr};
use crate::vector::{self, *};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// For an op that does nothing unless it changes the type, and of which two in a row are one.
fn absorb_earlier(f: &mut Folder, op: Op) -> Option<Folded> {
    let source = op.operand(f, 0);
    same_as(f, op.result(f, 0), source).or_else(|| {
        let original = source.defining_op(f).filter(|earlier| earlier.def(f) == op.def(f))?.operand(f, 0);
        same_as(f, op.result(f, 0), original).or_else(|| retarget(f, op, original))
    })
}

pub fn broadcast(op: Broadcast, f: &mut Folder) -> Option<Folded> {
    absorb_earlier(f, *op).or_else(|| uniform(f, op.source(f), op.vector(f))).or_else(|| {
        let source = super::broadcasts::before_padding_cast(f, op.source(f))?;
        (source.ty(f).rank(f) <= op.vector(f).ty(f).rank(f)).then(|| retarget(f, *op, source))?
    })
}

pub fn bitcast(op: BitCast, f: &mut Folder) -> Option<Folded> {
    absorb_earlier(f, *op).or_else(|| {
        // The bytes of a number that is repeated read the same at twice or four times the width, in either order.
        let (constant, ty) =
            (f.constant(op.source(f))?.as_dense(f).filter(|dense| dense.is_splat())?, op.result(f).ty(f));
        let [from, to] = [constant.ty(), ty]
            .map(|ty| ty.element(f).width(f).filter(|&bits| bits % 8 == 0 && bits.is_power_of_two()));
        let copies = Some(to? / from?).filter(|&copies| copies > 0 && !ty.element(f).is_index())?;
        Some(Attr::dense(f, ty, constant.element_bytes(0).repeat(copies as usize)).into())
    })
}

pub fn shape_cast(op: ShapeCast, f: &mut Folder) -> Option<Folded> {
    let (source, result) = (op.source(f), op.result(f));
    absorb_earlier(f, *op).or_else(|| uniform(f, source, result)).or_else(|| {
        if let Some(original) =
            source.defined_by::<Transpose>(f).filter(|inner| inner.keeps_order(f)).map(|inner| inner.vector(f))
        {
            return retarget(f, *op, original);
        }
        let elements = f.constant(source)?.as_dense(f)?.bytes().clone();
        Some(Attr::dense(f, result.ty(f), elements).into())
    })
}

pub fn transpose(op: Transpose, f: &mut Folder) -> Option<Folded> {
    let (source, result, permutation) = (op.vector(f), op.result(f), op.permutation(f).to_vec());
    if let Some(folded) =
        same_as(f, result, source).filter(|_| op.keeps_order(f)).or_else(|| uniform(f, source, result))
    {
        return Some(folded);
    }
    if let Some(earlier) = source.defined_by::<Transpose>(f).filter(|&earlier| earlier != op) {
        let both: Vec<i64> = permutation.iter().map(|&dim| earlier.permutation(f)[dim as usize]).collect();
        op.set_permutation(f, &both);
        let original = earlier.vector(f);
        return retarget(f, *op, original);
    }
    f.constant(source)?;
    tabulate(f, result, |index| {
        let mut position = vec![0; permutation.len()];
        permutation
            .iter()
            .zip(delinearize(result.ty(f).shape(f), index))
            .for_each(|(&dim, at)| position[dim as usize] = at);
        element_of(f, source, linearize(source.ty(f).shape(f), &position)?)
    })
}

pub fn shuffle(op: Shuffle, f: &mut Folder) -> Option<Folded> {
    let (sides, result, mask) = ([op.v1(f), op.v2(f)], op.vector(f), op.mask(f));
    let rows = *sides[0].ty(f).shape(f).first()?;
    if sides.iter().all(|&side| ub::is_poison(f, side)) {
        return Some((*PoisonAttr::new(f)).into());
    }
    let whole_side = |(side, first): (Value, i64)| {
        same_as(f, result, side).filter(|_| mask.iter().zip(first..).all(|(&row, own)| row == own))
    };
    sides.into_iter().zip([0, rows]).find_map(whole_side).or_else(|| {
        let row_size = result.ty(f).element_count(f)? as usize / mask.len();
        tabulate(f, result, |index| {
            // Any value will do for poison.
            let row = mask[index / row_size].max(0);
            let (side, row) = if row < rows { (0, row) } else { (1, row - rows) };
            let (side, row) = if ub::is_poison(f, sides[side]) { (1 - side, 0) } else { (side, row) };
            element_of(f, sides[side], row as usize * row_size + index % row_size)
        })
    })
}

pub fn shuffle_to_interleave(op: Shuffle, rw: &mut Rewriter) -> Option<()> {
    let (lhs, rhs, mask) = (op.v1(rw), op.v2(rw), op.mask(rw));
    let count = lhs.ty(rw).element_count(rw).filter(|_| lhs.ty(rw) == rhs.ty(rw) && lhs.ty(rw).rank(rw) <= 1)?;
    mask.iter().copied().eq((0..count).flat_map(|lane| [lane, count + lane])).then(|| {
        let both = vector::interleave(rw, lhs, rhs);
        op.replace(rw, &[both]);
    })
}

/// A slice that is one element thick, and whole in the dimensions after that, is a part.
pub fn slice_to_extract(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<()> {
    let (source, ty, offsets) = (op.source(rw), op.result(rw).ty(rw), op.offsets(rw));
    let (all, kept) = (dims(rw, source.ty(rw)), dims(rw, ty));
    let thin = kept.iter().zip(&all).take_while(|(kept, all)| **kept == Dim::UNIT && !all.scalable).count();
    let cut = kept.iter().zip(&all).rposition(|(kept, all)| kept != all)? + 1;
    let thin = thin.min(cut.max(offsets.len() - 1));
    (thin > 0 && thin < all.len() && kept[thin..] == all[thin..]).then(|| {
        let position: Vec<i64> = offsets.into_iter().chain(std::iter::repeat(0)).take(thin).collect();
        let part = extract(rw, source, &[], &position);
        let slice = vector::shape_cast(rw, ty, part);
        op.replace(rw, &[slice]);
    })
}

/// The only part of a cast is a cast.
pub fn extract_everything(op: Extract, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.source(rw).defined_by::<ShapeCast>(rw)?.source(rw), op.result(rw).ty(rw));
    let is_only = op
        .static_position(rw)
        .iter()
        .zip(dims(rw, op.source(rw).ty(rw)))
        .all(|(&index, dim)| index == 0 && dim == Dim::UNIT);
    (is_only && ty.is_vector(rw)).then(|| {
        let cast = vector::shape_cast(rw, ty, source);
        op.replace(rw, &[cast]);
    })
}
