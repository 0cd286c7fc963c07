use super::*;
use crate::linalg::{Packing, UnPack};
use crate::mixed::{self, Mixed};

/// A splat stays one, unless it is padded with another value.
pub fn fold_splat(op: Op, f: &mut Folder) -> Option<Folded> {
    let (element, ty) = (f.constant(op.operand(f, 0))?.as_scalar(f)?, op.result(f, 0).ty(f));
    let padding = op.cast::<Pack>(f).and_then(|pack| pack.padding_value(f));
    let is_uniform = padding.is_none_or(|padding| f.constant(padding) == Some(element));
    (is_uniform && ty.has_static_shape(f) && ty.element_count(f) != Some(0)).then(|| element.splat(f.cx, ty).into())
}

/// An op's packing, and which of its first two operands is the packed one.
fn packing_of(ir: &Body, op: Op) -> (Packing, usize) {
    op.cast::<Pack>(ir).map_or_else(|| (UnPack::wrap(op).packing(ir), 0), |pack| (pack.packing(ir), 1))
}

/// Gives the source of a `pack` and an `unpack`, in either order, that undo each other.
fn cancel(op: Op, rw: &mut Rewriter, pack: Pack, unpack: UnPack) -> Option<()> {
    let (ours, theirs) = (pack.packing(rw), unpack.packing(rw));
    let tiles = |packing: &Packing| packing.tiles.iter().map(|&(dim, size)| (dim, size.folded(rw))).collect::<Vec<_>>();
    let original = op.operand(rw, 0).defining_op(rw)?.operand(rw, 0);
    let is_inverse = ours.outer_dims == theirs.outer_dims && tiles(&ours) == tiles(&theirs);
    (is_inverse && pack.padding_value(rw).is_none() && original.ty(rw) == op.result(rw, 0).ty(rw))
        .then(|| op.replace(rw, &[original]))
}

pub fn pack_of_unpack(op: Pack, rw: &mut Rewriter) -> Option<()> {
    op.source(rw).defined_by(rw).and_then(|unpack| cancel(*op, rw, op, unpack))
}

pub fn unpack_of_pack(op: UnPack, rw: &mut Rewriter) -> Option<()> {
    let (pack, shape) = (op.source(rw).defined_by(rw)?, op.dest(rw).ty(rw).shape(rw));
    // A dynamic size may leave out part of the last tile.
    op.packing(rw).tiles.iter().all(|&(dim, _)| shape[dim] != DYNAMIC).then(|| cancel(*op, rw, pack, op))?
}

pub fn needless_padding(op: Pack, rw: &mut Rewriter) -> Option<()> {
    let shape = op.padding_value(rw).map(|_| op.source(rw).ty(rw).shape(rw))?;
    let divides = |&(dim, tile): &(usize, Mixed)| matches!((shape[dim], tile), (size @ 0.., Mixed::Static(tile)) if size % tile == 0);
    op.packing(rw).tiles.iter().all(divides).then(|| op.set_group(rw, Pack::PADDING_VALUE, &[]))
}

/// Gives an op these as its source and destination, with the tiles that their types imply, if it is then valid.
fn set_ends(op: Op, rw: &mut Rewriter, ends: [Value; 2]) -> Option<()> {
    let ((mut packing, packed), cx) = (packing_of(rw, op), rw.cx);
    let (shape, plain) = (ends[packed].ty(rw).shape(cx), ends[1 - packed].ty(rw).shape(cx));
    for ((_, tile), &size) in packing.tiles.iter_mut().zip(&shape[plain.len()..]).filter(|(_, size)| **size != DYNAMIC)
    {
        *tile = (size > 0 && tile.constant(rw).is_none_or(|tile| tile == size)).then_some(size.into())?;
    }
    let may_overhang = op.cast::<Pack>(rw).is_none_or(|pack| pack.padding_value(rw).is_some());
    let divides = |&(dim, tile): &(usize, Mixed)| {
        plain[dim] < 0 || tile.constant(rw).is_none_or(|tile| tile > 0 && plain[dim] % tile == 0)
    };
    let fits = terrace_ir::compatible_shapes(&packing.packed_shape(plain), shape);
    (fits && (may_overhang || packing.tiles.iter().all(divides))).then_some(())?;
    let tiles: Vec<Mixed> = packing.tiles.iter().map(|tile| tile.1).collect();
    let values = if packed == 1 { Pack::INNER_TILES } else { UnPack::INNER_TILES };
    mixed::write(rw, op, values, Pack::STATIC_INNER_TILES, &tiles);
    op.set_operand(rw, 0, ends[0]);
    op.set_operand(rw, 1, ends[1]);
    let ty = ends[1].ty(rw);
    shaped::refine_result(op.result(rw, 0), rw, ty);
    Some(())
}

pub fn pull_in_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let old = [op.operand(rw, 0), op.operand(rw, 1)];
    let ends = old.map(|end| tensor::before_forgetful_cast(rw, end).unwrap_or(end));
    (ends != old).then(|| set_ends(op, rw, ends))?
}

/// A dimension that is not cut has the same size at both ends.
pub fn share_static_sizes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ((packing, packed), old) = (packing_of(rw, op), [op.operand(rw, 0), op.operand(rw, 1)]);
    let mut shapes = old.map(|end| end.ty(rw).shape(rw).to_vec());
    for (outer, &dim) in packing.outer_dims.iter().enumerate().filter(|(_, dim)| packing.tile(**dim).is_none()) {
        let size = shapes[packed][outer].max(shapes[1 - packed][dim]);
        (shapes[packed][outer], shapes[1 - packed][dim]) = (size, size);
    }
    let types = [0, 1].map(|end| old[end].ty(rw).with_shape(rw, &shapes[end]));
    (types != old.map(|end| end.ty(rw))).then_some(())?;
    for end in 0..2 {
        let cast = tensor::cast_to(rw, types[end], old[end]);
        op.set_operand(rw, end, cast);
    }
    shaped::refine_result(op.result(rw, 0), rw, types[1]);
    Some(())
}

/// An `unpack` overwrites all of its destination, so what an op has written there does not matter.
pub fn skip_overwritten(op: UnPack, rw: &mut Rewriter) -> Option<()> {
    tensor::destination_of(rw, op.dest(rw)).map(|dest| op.set_operand(rw, 1, dest))
}

/// An `unpack` can itself leave out part of its last tiles.
pub fn unpack_then_slice(op: UnPack, rw: &mut Rewriter) -> Option<()> {
    let user = op.result(rw).single_use(rw)?.user(rw).cast::<tensor::ExtractSlice>(rw)?;
    let (cx, slice, dest) = (rw.cx, user.slice(rw), op.dest(rw));
    let (ty, packed) = (user.result(rw).ty(rw), op.source(rw).ty(rw));
    let is_static = ty.has_static_shape(cx) && packed.has_static_shape(cx);
    let is_corner =
        is_static && slice == mixed::Slice::at_origin(ty.shape(cx).iter().map(|&size| size.into()).collect());
    (is_corner && op.packing(rw).packed_shape(ty.shape(cx)) == packed.shape(cx)).then_some(())?;
    let (corner, result) = (tensor::slice(rw, dest, &slice), op.result(rw));
    op.set_operand(rw, 1, corner);
    result.set_type(rw, ty);
    user.replace(rw, &[result]);
    Some(())
}
