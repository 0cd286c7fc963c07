//! Ops that rearrange what another has just rearranged.

use super::{delinearize, linearize};
use crate::vector::*;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// A transposition that keeps the order of the elements is a cast, and so one with the cast before it.
pub fn transpose_of_cast(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let source = op.vector(rw).defined_by::<ShapeCast>(rw).filter(|_| op.keeps_order(rw))?.source(rw);
    let ty = op.result(rw).ty(rw);
    let cast = shape_cast(rw, ty, source);
    op.replace(rw, &[cast]);
    Some(())
}

/// Where only copies change places, a transposed broadcast is a broadcast.
pub fn transpose_of_broadcast(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.vector(rw).defined_by::<Broadcast>(rw)?.source(rw), op.result(rw).ty(rw));
    let (own, order) = (dims(rw, source.ty(rw)), op.permutation(rw));
    let stays = |(dim, &size): (usize, &Dim)| size == Dim::UNIT || order[dim] as usize == dim;
    (order.len() - own.len()..).zip(&own).all(stays).then(|| {
        let wide = broadcast(rw, ty, source);
        op.replace(rw, &[wide]);
    })
}

/// A cast or a transposition of listed elements lists them anew.
pub fn of_elements(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    let mut elements = source.defined_by::<FromElements>(rw)?.elements(rw);
    if let Some(order) = op.cast::<Transpose>(rw).map(|op| op.permutation(rw)) {
        let origin = |index: usize| {
            let mut position = vec![0; order.len()];
            order.iter().zip(delinearize(ty.shape(rw), index)).for_each(|(&dim, at)| position[dim as usize] = at);
            Some(elements[linearize(source.ty(rw).shape(rw), &position)?])
        };
        elements = (0..elements.len()).map(origin).collect::<Option<_>>()?;
    }
    let listed = from_elements(rw, ty, &elements);
    op.replace(rw, &[listed]);
    Some(())
}

/// All elements of a part of a vector, in their order, are a cast of that part.
pub fn elements_in_order(op: FromElements, rw: &mut Rewriter) -> Option<()> {
    let (elements, ty) = (Some(op.elements(rw)).filter(|elements| elements.len() > 1)?, op.dest(rw).ty(rw));
    let source = elements[0].defined_by::<Extract>(rw)?.source(rw);
    let shape = Some(source.ty(rw)).filter(|ty| !ty.is_scalable(rw))?.shape(rw.cx);
    let place = |element: &Value| {
        linearize(shape, element.defined_by::<Extract>(rw).filter(|op| op.source(rw) == source)?.static_position(rw))
    };
    let start = place(&elements[0]).filter(|start| start % elements.len() == 0)?;
    elements.iter().zip(start..).all(|(element, at)| place(element) == Some(at)).then_some(())?;
    let outer = (0..shape.len()).rfind(|&outer| shape[outer..].iter().product::<i64>() == elements.len() as i64)?;
    let part = extract_at(rw, source, &delinearize(shape, start)[..outer]);
    let cast = shape_cast(rw, ty, part);
    op.replace(rw, &[cast]);
    Some(())
}

pub fn slice_twice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<()> {
    let (inner, ty) = (op.source(rw).defined_by::<ExtractStridedSlice>(rw)?, op.result(rw).ty(rw));
    let (source, ours, theirs) = (inner.source(rw), op.offsets(rw), inner.offsets(rw));
    let count = ours.len().max(theirs.len());
    let offsets = (0..count).map(|dim| ours.get(dim).unwrap_or(&0) + theirs.get(dim).unwrap_or(&0)).collect();
    let sizes = ty.shape(rw)[..count].to_vec();
    let slice = extract_strided_slice(rw, source, offsets, sizes, vec![1; count]);
    op.replace(rw, &[slice]);
    Some(())
}

/// Picking one of two vectors without dimensions is a broadcast.
pub fn shuffle_of_one(op: Shuffle, rw: &mut Rewriter) -> Option<()> {
    let (&[side @ (0 | 1)], 0) = (op.mask(rw), op.v1(rw).ty(rw).rank(rw)) else { return None };
    let (source, ty) = (op.operand(rw, side as usize), op.vector(rw).ty(rw));
    let wide = broadcast(rw, ty, source);
    op.replace(rw, &[wide]);
    Some(())
}
