pub mod casts;
pub mod fills;
pub mod packs;

use super::{
    Broadcast, Fill, Index, Pack, Structured, Transpose, build_broadcast, build_fill, build_transpose, outputs, verify,
};
use crate::{memref, shaped, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

pub fn index_of_single_iteration(op: Index, f: &mut Folder) -> Option<Folded> {
    let nest = Structured::of(f, op.parent(f)?)?;
    let along = AffineExpr::Dim(op.dim(f) as u32);
    let size = |(operand, map): (Value, &AffineMap)| {
        operand.ty(f).shape(f).get(map.results.iter().position(|index| *index == along)?).copied()
    };
    (nest.operands().find_map(size)? == 1).then(|| Attr::index(f.cx, 0).into())
}

pub fn skip_memref_casts(op: Op, f: &mut Folder) -> Option<Folded> {
    let is_cast = |operand: &Value| operand.defined_by::<memref::Cast>(f).is_some();
    (op.operands(f).iter().any(is_cast) && sizes_may_differ(op, f)).then_some(())?;
    shaped::skip_casts::<memref::Cast>(f, op, |cx, from, _| from.is_ranked(cx))
}

/// Whether the op lets one operand have a static size where another has a dynamic one.
fn sizes_may_differ(op: Op, ir: &Body) -> bool {
    op.def(ir).operand_segments.is_some()
}

/// An op on memrefs of which one has no elements.
pub fn without_iterations(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operand_types(rw).iter().any(|ty| ty.is_memref(rw) && ty.shape(rw).contains(&0)).then_some(())?;
    Structured::of(rw, op)?.loop_sizes(rw).contains(&0).then(|| op.erase(rw))
}

/// An op on tensors whose body only yields inputs, each to the place that it came from.
pub fn identity(op: Op, rw: &mut Rewriter) -> Option<()> {
    let body = op.region(rw, 0).entry(rw);
    (body.first_op(rw) == body.last_op(rw) && op.result_count(rw) > 0).then_some(())?;
    let nest = Structured::of(rw, op).filter(Structured::is_parallel)?;
    let (arguments, output_maps) = (body.arguments(rw), &nest.maps[nest.inputs.len()..]);
    let source = |((element, map), ty): ((Value, &AffineMap), Type)| {
        let index = arguments.iter().position(|&argument| argument == element)?;
        let source = op.operand(rw, index);
        let is_alike = source.ty(rw).is_tensor(rw) && source.ty(rw).encoding(rw) == ty.encoding(rw);
        (is_alike && nest.maps[index] == *map && map.is_permutation()).then_some((source, ty))
    };
    let sources: Vec<_> =
        nest.yielded(rw).into_iter().zip(output_maps).zip(op.result_types(rw)).map(source).collect::<Option<_>>()?;
    let results: Values = sources.into_iter().map(|(source, ty)| tensor::cast_to(rw, ty, source)).collect();
    op.replace(rw, &results);
    Some(())
}

/// An op on one memref that gives each element the value that it has.
pub fn identity_in_place(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [input, output] = *op.operands(rw) else { return None };
    let nest = (input == output && input.ty(rw).is_memref(rw)).then(|| Structured::of(rw, op))??;
    let is_idle = nest.body.first_op(rw) == nest.body.last_op(rw) && nest.maps[0] == nest.maps[1];
    let keeps = matches!(nest.yielded(rw)[..], [element] if nest.body.arguments(rw).contains(&element));
    (is_idle && keeps).then(|| op.erase(rw))
}

pub fn copy_onto_itself(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = op.operand(rw, 0);
    let results = vec![source; op.result_count(rw)];
    (source == op.operand(rw, 1)).then(|| op.replace(rw, &results))
}

pub fn transpose_twice(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let inner = op.input(rw).defined_by::<Transpose>(rw)?;
    let order: Vec<i64> = op.permutation(rw).iter().map(|&dim| inner.permutation(rw)[dim as usize]).collect();
    let original = inner.input(rw);
    op.set_permutation(rw, &order);
    op.set_operand(rw, 0, original);
    Some(())
}

/// The dimensions of a broadcast's output that run along its input.
fn kept_dims(rank: usize, added: &[i64]) -> Vec<i64> {
    (0..rank as i64).filter(|dim| !added.contains(dim)).collect()
}

pub fn broadcast_twice(op: Broadcast, rw: &mut Rewriter) -> Option<()> {
    let inner = op.input(rw).defined_by::<Broadcast>(rw)?;
    let (mut dims, original) = (op.dimensions(rw).to_vec(), inner.input(rw));
    let kept = kept_dims(op.init(rw).ty(rw).rank(rw), &dims);
    dims.extend(inner.dimensions(rw).iter().map(|&dim| kept[dim as usize]));
    dims.sort_unstable();
    op.set_dimensions(rw, &dims);
    op.set_operand(rw, 0, original);
    Some(())
}

/// Transposing before a broadcast moves fewer elements.
pub fn transpose_of_broadcast(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let inner = op.input(rw).defined_by::<Broadcast>(rw).filter(|_| op.input(rw).single_use(rw).is_some())?;
    let (source, output, order, added) = (inner.input(rw), op.init(rw), op.permutation(rw), inner.dimensions(rw));
    let places = |wanted: &[i64], among: &[i64]| -> Vec<i64> {
        wanted.iter().filter_map(|dim| Some(among.iter().position(|other| other == dim)? as i64)).collect()
    };
    let (added, order) = (places(added, order), places(order, &kept_dims(order.len(), added)));
    let (sizes, element) = (tensor::sizes(rw, source), source.ty(rw).element(rw));
    let sizes = order.iter().map(|&dim| match source.ty(rw).shape(rw)[dim as usize] {
        DYNAMIC => sizes[dim as usize].to_value(rw).into(),
        size => size.into(),
    });
    let sizes: Vec<_> = sizes.collect();
    let empty = tensor::empty_of(rw, &sizes, element);
    let transposed = build_transpose(rw, source, empty, &order).result(rw, 0);
    let result = build_broadcast(rw, transposed, output, &added).result(rw, 0);
    op.replace(rw, &[result]);
    Some(())
}
