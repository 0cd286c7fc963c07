use super::*;

/// The shape of a part that had the shape `old`, once its slice is `better` known.
fn refined_shape(slice: &Slice, better: &Slice, old: &[i64]) -> Option<Vec<i64>> {
    Some(slice.kept_dims(old)?.into_iter().map(|dim| better.sizes[dim].or_dynamic()).collect())
}

/// The slice of a `part`, with the sizes that are static in a `known` shape of that.
fn with_sizes(slice: &Slice, mut better: Slice, part: &[i64], known: &[i64]) -> Option<Slice> {
    for (dim, &size) in slice.kept_dims(part)?.into_iter().zip(known).filter(|(_, size)| **size != DYNAMIC) {
        better.sizes[dim] = size.into();
    }
    Some(better)
}

/// Moves constants into the op, and casts from before it to after it.
pub fn extract_known_slice(op: ExtractSlice, rw: &mut Rewriter) -> Option<()> {
    let (uncast, slice) = (before_forgetful_cast(rw, op.source(rw)), op.slice(rw));
    let (source, better) = (uncast.unwrap_or(op.source(rw)), slice.folded(rw));
    (uncast.is_some() || better != slice).then(|| better.check_bounds(source.ty(rw).shape(rw)).ok())??;
    let shape = refined_shape(&slice, &better, op.result(rw).ty(rw).shape(rw))?;
    let part = slice_as(rw, source, &better, &shape);
    replace_with_cast(*op, rw, part)
}

/// A slice has the sizes that a cast of it promises.
pub fn cast_of_slice(op: Cast, rw: &mut Rewriter) -> Option<()> {
    let (inner, cx) = (op.source(rw).defined_by::<ExtractSlice>(rw)?, rw.cx);
    let (from, to, slice) = (op.source(rw).ty(rw), op.dest(rw).ty(rw), inner.slice(rw));
    (from != to && knows_as_much(cx, to, from)).then_some(())?;
    let (source, better) = (inner.source(rw), with_sizes(&slice, slice.clone(), from.shape(cx), to.shape(cx))?);
    better.check_bounds(source.ty(rw).shape(cx)).ok()?;
    let part = slice_as(rw, source, &better, to.shape(cx));
    replace_with_cast(*op, rw, part)
}

/// Moves constants into the op, and the sizes that a cast of its source forgets.
pub fn insert_known_slice(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (part, slice) = (op.operand(rw, 0), Slice::of(rw, op)?);
    let source = before_forgetful_cast(rw, part).unwrap_or(part);
    let better = with_sizes(&slice, slice.folded(rw), part.ty(rw).shape(rw), source.ty(rw).shape(rw))?;
    (better != slice).then(|| better.check_bounds(op.operand(rw, 1).ty(rw).shape(rw)).ok())??;
    let ty = part.ty(rw).with_shape(rw, &refined_shape(&slice, &better, part.ty(rw).shape(rw))?);
    let place = if op.is::<ParallelInsertSlice>(rw) { op.parent(rw)? } else { op };
    rw.move_before(place);
    let source = cast_to(rw, ty, source);
    op.set_operand(rw, 0, source);
    better.write_to(rw, op);
    Some(())
}

pub fn insert_slice_into_cast(op: InsertSlice, rw: &mut Rewriter) -> Option<()> {
    let (dest, slice, part) = (before_forgetful_cast(rw, op.dest(rw))?, op.slice(rw), op.source(rw));
    slice.check_bounds(dest.ty(rw).shape(rw)).ok()?;
    let inserted = insert_into(rw, part, dest, &slice);
    replace_with_cast(*op, rw, inserted)
}
