use super::ops::*;
use super::{Extents, extent_tensor, fold};
use crate::tensor;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

fn known_extents(ir: &Body, shape: Value) -> Option<Vec<i64>> {
    Extents::read(ir, shape.constant(ir)?)
}

fn known_shape(b: &mut Builder, extents: Vec<i64>) -> Value {
    let ty = extent_tensor(b, extents.len() as i64);
    const_shape(b, ty, extents)
}

/// Gives a commutative op these operands, if they are fewer and still enough.
fn shorten(op: Op, rw: &mut Rewriter, operands: &[Value]) -> Option<()> {
    let least = if op.is::<CstrBroadcastable>(rw) { 2 } else { 1 };
    (least..op.operands(rw).len()).contains(&operands.len()).then(|| op.set_operands(rw, operands))
}

pub fn repeated_operands(op: Op, rw: &mut Rewriter) -> Option<()> {
    let mut seen = HashSet::default();
    let distinct: Values = op.operands(rw).iter().copied().filter(|&operand| seen.insert(operand)).collect();
    shorten(op, rw, &distinct)
}

/// The shape of a scalar broadcasts to any other.
pub fn scalar_shapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_scalar = |shape: Value| {
        shape.ty(rw).ranked_shape(rw) == Some(&[0]) || known_extents(rw, shape).is_some_and(|known| known.is_empty())
    };
    let others: Values = op.operands(rw).iter().copied().filter(|&shape| !is_scalar(shape)).collect();
    shorten(op, rw, &others)
}

pub fn forgetful_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let source = |&shape: &Value| tensor::before_forgetful_cast(rw, shape).unwrap_or(shape);
    let sources: Values = op.operands(rw).iter().map(source).collect();
    (sources[..] != *op.operands(rw)).then(|| op.set_operands(rw, &sources))
}

pub fn broadcast_of_constants(op: Broadcast, rw: &mut Rewriter) -> Option<()> {
    let known: Vec<_> = op.shapes(rw).iter().filter_map(|&shape| known_extents(rw, shape)).collect();
    let joint = (known.len() > 1).then(|| fold::broadcast_all(known))??;
    let mut shapes: Values = op.shapes(rw).into_iter().filter(|&shape| known_extents(rw, shape).is_none()).collect();
    shapes.push(known_shape(rw, joint));
    op.set_operands(rw, &shapes);
    Some(())
}

pub fn broadcast_of_one(op: Broadcast, rw: &mut Rewriter) -> Option<()> {
    let ([only], ty) = (op.shapes(rw)[..].try_into().ok()?, op.result(rw).ty(rw));
    let same = match ty.is::<Shape>(rw) {
        true if only.ty(rw) == ty => only,
        true => from_extent_tensor(rw, only),
        false => only.ty(rw).has_compatible_shape(rw, ty).then(|| tensor::cast_to(rw, ty, only))?,
    };
    op.replace(rw, &[same]);
    Some(())
}

/// A broadcast has as many extents as its longest operand.
pub fn broadcast_rank(op: Broadcast, rw: &mut Rewriter) -> Option<()> {
    let (shapes, ty) = (op.shapes(rw), op.result(rw).ty(rw));
    let ranks: Vec<_> = shapes.iter().map(|shape| shape.ty(rw).element_count(rw)).collect::<Option<_>>()?;
    let rank = ranks.into_iter().max().filter(|_| ty == extent_tensor(rw, DYNAMIC))?;
    let exact = extent_tensor(rw, rank);
    let joint = broadcast(rw, exact, &shapes);
    let cast = tensor::cast(rw, ty, joint);
    op.replace(rw, &[cast]);
    Some(())
}

pub fn shape_of_reshape(op: ShapeOf, rw: &mut Rewriter) -> Option<()> {
    let (sizes, ty) = (op.arg(rw).defined_by::<tensor::Reshape>(rw)?.shape(rw), op.result(rw).ty(rw));
    let fits = ty.is_tensor(rw) && ExtentTensor.accepts(rw, sizes.ty(rw)) && sizes.ty(rw).has_compatible_shape(rw, ty);
    let shape = fits.then(|| tensor::cast_to(rw, ty, sizes))?;
    op.replace(rw, &[shape]);
    Some(())
}

/// An extent that is read from the shape of a tensor is one of the tensor's sizes.
pub fn extents_of_shape_of(op: ShapeOf, rw: &mut Rewriter) -> Option<()> {
    let source =
        Some(op.arg(rw)).filter(|source| source.ty(rw).is_tensor(rw) && source.ty(rw).ranked_shape(rw) != Some(&[]))?;
    let reads: Vec<tensor::Extract> = op.result(rw).users(rw).filter_map(|user| user.cast(rw)).collect();
    for &read in &reads {
        rw.move_before(*read);
        let position = read.indices(rw)[0];
        let size = tensor::dim(rw, source, position);
        read.replace(rw, &[size]);
    }
    (!reads.is_empty()).then_some(())
}

pub fn shape_of_tensor(op: FromExtentTensor, rw: &mut Rewriter) -> Option<()> {
    let shape = op.input(rw).defined_by::<ToExtentTensor>(rw)?.input(rw);
    shape.ty(rw).is::<Shape>(rw).then(|| op.replace(rw, &[shape]))
}

pub fn tensor_of_shape(op: ToExtentTensor, rw: &mut Rewriter) -> Option<()> {
    let extents = op.input(rw).defined_by::<FromExtentTensor>(rw)?.input(rw);
    (extents.ty(rw) == op.result(rw).ty(rw)).then(|| op.replace(rw, &[extents]))
}

/// Takes in the witnesses of those that only it joins further, and leaves out those that hold.
pub fn nested_witnesses(op: AssumingAll, rw: &mut Rewriter) -> Option<()> {
    let parts = |witness: Value| match witness.defined_by::<AssumingAll>(rw) {
        Some(inner) if inner != op && witness.single_use(rw).is_some() => inner.inputs(rw),
        _ => std::iter::once(witness).filter(|witness| witness.constant(rw) != Some(Attr::TRUE)).collect(),
    };
    match op.inputs(rw).into_iter().flat_map(parts).collect::<Values>()[..] {
        [] => None,
        [only] => (only != op.result(rw)).then(|| op.replace(rw, &[only])),
        ref witnesses => (witnesses != op.operands(rw)).then(|| op.set_operands(rw, witnesses)),
    }
}

pub fn assuming_what_holds(op: Assuming, rw: &mut Rewriter) -> Option<()> {
    (op.witness(rw).constant(rw)? == Attr::TRUE).then(|| op.inline(rw))
}

pub fn unused_results(op: Assuming, rw: &mut Rewriter) -> Option<()> {
    let (region, witness) = (op.do_region(rw), op.witness(rw));
    let end = region.entry(rw).last_op(rw)?;
    let pairs = Op::results(*op, rw).into_iter().zip(end.operands(rw).iter().copied());
    let (used, yielded): (Values, Values) = pairs.filter(|pair| !pair.0.is_unused(rw)).unzip();
    (used.len() < op.result_count(rw)).then(|| end.set_operands(rw, &yielded))?;
    let types = rw.types_of(&used);
    let new = Assuming::build(rw, &types, witness);
    let target = new.do_region(rw);
    region.move_blocks_to(rw, target, None);
    used.into_iter().zip(Op::results(*new, rw)).for_each(|(old, new)| old.replace_uses(rw, new));
    op.erase(rw);
    Some(())
}
