use super::*;
use crate::affine;

fn is_zero(ir: &Body, widths: &[Mixed]) -> bool {
    widths.iter().all(|width| width.constant(ir) == Some(0))
}

fn set_widths(op: Pad, ir: &mut Body, low: &[Mixed], high: &[Mixed]) {
    mixed::write(ir, *op, Pad::LOW, Pad::STATIC_LOW, low);
    mixed::write(ir, *op, Pad::HIGH, Pad::STATIC_HIGH, high);
}

/// The type of the result, with what a source and widths that are better known add to it, unless they contradict it.
fn result_type(op: Pad, ir: &Body, source: Value, low: &[Mixed], high: &[Mixed]) -> Option<Type> {
    let shape = padded_shape(source.ty(ir).shape(ir), &mixed::split(low).0, &mixed::split(high).0);
    let ty = op.result(ir).ty(ir);
    let fits = shape.iter().all(|&size| size >= 0 || size == DYNAMIC);
    (fits && terrace_ir::compatible_shapes(&shape, ty.shape(ir))).then(|| shaped::refined(ir, ty, &shape))
}

pub fn no_border(op: Pad, rw: &mut Rewriter) -> Option<()> {
    let ((low, high), source) = (op.widths(rw), op.source(rw));
    let fits = source.ty(rw).has_compatible_shape(rw, op.result(rw).ty(rw));
    (!op.nofold(rw) && fits && is_zero(rw, &low) && is_zero(rw, &high)).then(|| replace_with_cast(*op, rw, source))?
}

pub fn pad_of_cast(op: Pad, rw: &mut Rewriter) -> Option<()> {
    let (source, (low, high)) = (before_forgetful_cast(rw, op.source(rw))?, op.widths(rw));
    let ty = result_type(op, rw, source, &low, &high)?;
    op.set_operand(rw, 0, source);
    shaped::refine_result(op.result(rw), rw, ty);
    Some(())
}

/// A pad has the sizes that its only user, a cast, promises.
pub fn pad_then_cast(op: Pad, rw: &mut Rewriter) -> Option<()> {
    let result = op.result(rw);
    let cast = result.single_use(rw)?.user(rw).cast::<Cast>(rw).filter(|cast| cast.block(rw) == op.block(rw))?;
    let ty = Some(cast.dest(rw).ty(rw)).filter(|&ty| knows_as_much(rw, ty, result.ty(rw)))?;
    result.set_type(rw, ty);
    cast.replace(rw, &[result]);
    Some(())
}

/// Constant widths are written in where the result's type gains by it.
pub fn constant_widths(op: Pad, rw: &mut Rewriter) -> Option<()> {
    let (low, high) = op.widths(rw);
    let fold = |width: Mixed| width.constant(rw).filter(|&width| width >= 0).map_or(width, Mixed::Static);
    let [low, high] = [low, high].map(|widths| widths.into_iter().map(fold).collect::<Vec<_>>());
    let ty = result_type(op, rw, op.source(rw), &low, &high).filter(|&ty| ty != op.result(rw).ty(rw))?;
    set_widths(op, rw, &low, &high);
    shaped::refine_result(op.result(rw), rw, ty);
    Some(())
}

/// Whether `inner` can become part of `op`: both only add elements, and the same ones.
fn pads_alike(ir: &Body, op: Pad, inner: Pad) -> bool {
    let fillers = op.filler(ir).zip(inner.filler(ir));
    let is_same = fillers.is_some_and(|(ours, theirs)| shaped::same_scalar(ir, ours, theirs));
    is_same && inner != op && !inner.nofold(ir) && op.only_adds(ir) && inner.only_adds(ir)
}

pub fn pad_twice(op: Pad, rw: &mut Rewriter) -> Option<()> {
    let inner = op.source(rw).defined_by::<Pad>(rw).filter(|&inner| !op.nofold(rw) && pads_alike(rw, op, inner))?;
    let (ours, theirs, source) = (op.widths(rw), inner.widths(rw), inner.source(rw));
    let [high, low] = [(ours.1, theirs.1), (ours.0, theirs.0)]
        .map(|(ours, theirs)| ours.into_iter().zip(theirs).map(|(a, b)| affine::sum(rw, &[a, b])).collect::<Vec<_>>());
    // Sizes that contradict the result are undefined behaviour, which a dynamic source keeps valid.
    let known = result_type(op, rw, source, &low, &high);
    let open = source.ty(rw).with_shape(rw, &vec![DYNAMIC; low.len()]);
    let source = if known.is_some() { source } else { cast_to(rw, open, source) };
    op.set_operand(rw, 0, source);
    set_widths(op, rw, &low, &high);
    known.into_iter().for_each(|ty| shaped::refine_result(op.result(rw), rw, ty));
    Some(())
}

/// A slice that is padded at the end of some dimensions, sliced and padded along others, is sliced and padded once.
pub fn orthogonal_pads(op: Pad, rw: &mut Rewriter) -> Option<()> {
    let second = op.source(rw).defined_by::<ExtractSlice>(rw)?;
    let inner = second.source(rw).defined_by::<Pad>(rw).filter(|&inner| pads_alike(rw, op, inner))?;
    let first = inner.source(rw).defined_by::<ExtractSlice>(rw)?;
    let (cx, source, early, late) = (rw.cx, first.source(rw), first.slice(rw), second.slice(rw));
    let ((low, mut high), (inner_low, inner_high)) = (op.widths(rw), inner.widths(rw));
    let is_dense = early.strides.iter().chain(&late.strides).all(|stride| stride.constant(rw) == Some(1));
    (is_dense && source.ty(rw).rank(rw) == high.len() && is_zero(rw, &low) && is_zero(rw, &inner_low)).then_some(())?;
    let (mut slice, between) = (late.clone(), inner.result(rw).ty(rw).shape(cx));
    for dim in 0..high.len() {
        let starts_at_zero = |slice: &Slice| is_zero(rw, &[slice.offsets[dim]]);
        if starts_at_zero(&late) {
            slice.offsets[dim] = early.offsets[dim];
        } else if !starts_at_zero(&early) {
            return None;
        }
        if !is_zero(rw, &[inner_high[dim]]) {
            let keeps_all = starts_at_zero(&late) && late.sizes[dim] == Mixed::Static(between[dim]);
            (keeps_all && is_zero(rw, &[high[dim]])).then_some(())?;
            (slice.sizes[dim], high[dim]) = (early.sizes[dim], inner_high[dim]);
        }
    }
    slice.check_bounds(source.ty(rw).shape(cx)).ok()?;
    let part = crate::tensor::slice(rw, source, &slice);
    op.set_operand(rw, 0, part);
    set_widths(op, rw, &low, &high);
    Some(())
}
