use super::*;
use crate::reshape;

/// For ops that work on a memref of any ranked type.
pub fn skip_casts(op: Op, f: &mut Folder) -> Option<Folded> {
    shaped::skip_casts::<Cast>(f, op, |cx, from, _| from.is_ranked(cx))
}

pub fn store(op: Op, f: &mut Folder) -> Option<Folded> {
    // The type of a memref that is itself stored must stay.
    if op.operand(f, 0).ty(f).is_memref(f) { None } else { skip_casts(op, f) }
}

pub fn copy(op: Op, f: &mut Folder) -> Option<Folded> {
    shaped::skip_casts::<Cast>(f, op, |cx, from, to| from.is_ranked(cx) && from.shape(cx) == to.shape(cx))
}

/// The sizes that an op gives its result.
fn sizes_of(ir: &Body, op: Op) -> Option<Vec<Mixed>> {
    let shape = op.result(ir, 0).ty(ir).shape(ir);
    if op.is::<Alloc>(ir) || op.is::<Alloca>(ir) {
        return Some(mixed::join(shape, &op.group(ir, Alloc::DYNAMIC_SIZES)));
    }
    if let Some(view) = op.cast::<View>(ir) {
        return Some(mixed::join(shape, &view.sizes(ir)));
    }
    if let Some(view) = op.cast::<SubView>(ir) {
        let sizes = view.slice(ir).sizes;
        return Some(view.kept_dims(ir).into_iter().map(|dim| sizes[dim]).collect());
    }
    op.is::<ReinterpretCast>(ir).then(|| Slice::of(ir, op)).flatten().map(|layout| layout.sizes)
}

pub fn dim(op: Op, f: &mut Folder) -> Option<Folded> {
    shaped::fold_dim(f, op, sizes_of).or_else(|| shaped::skip_casts::<Cast>(f, op, |cx, from, _| from.rank(cx) > 0))
}

pub fn assume_alignment(op: AssumeAlignment, f: &mut Folder) -> Option<Folded> {
    let earlier = op.memref(f).defined_by::<AssumeAlignment>(f)?;
    (earlier.alignment(f) == op.alignment(f)).then(|| op.memref(f).into())
}

/// The source, if it has the result's type.
fn unchanged(op: Op, ir: &Body) -> Option<Folded> {
    let source = op.operand(ir, 0);
    (source.ty(ir) == op.result(ir, 0).ty(ir)).then(|| source.into())
}

pub fn cast(op: Cast, f: &mut Folder) -> Option<Folded> {
    unchanged(*op, f).or_else(|| {
        let original = op.source(f).defined_by::<Cast>(f)?.source(f);
        (original.ty(f).is_ranked(f) && can_cast(f, original.ty(f), op.dest(f).ty(f))).then_some(())?;
        op.set_operand(f, 0, original);
        unchanged(*op, f).or(Some(Folded::InPlace))
    })
}

pub fn memory_space_cast(op: Op, f: &mut Folder) -> Option<Folded> {
    unchanged(op, f).or_else(|| shaped::skip_casts::<MemorySpaceCast>(f, op, |_, _, _| true))
}

pub fn subview(op: SubView, f: &mut Folder) -> Option<Folded> {
    let (slice, source) = (op.slice(f), op.source(f));
    let repeats = |inner: SubView| Slice::at_origin(inner.slice(f).sizes) == slice;
    (slice.covers(f, source.ty(f).shape(f)) || source.defined_by(f).is_some_and(repeats)).then(|| unchanged(*op, f))?
}

pub fn view(op: View, f: &mut Folder) -> Option<Folded> {
    let is_whole = op.byte_shift(f).constant_i64(f) == Some(0) && op.result(f).ty(f).has_static_shape(f);
    is_whole.then(|| unchanged(*op, f)).flatten().or_else(|| {
        shaped::skip_casts::<Cast>(f, *op, |cx, from, _| from.is_ranked(cx) && has_identity_layout(cx, from))
    })
}

pub fn reinterpret_cast(op: ReinterpretCast, f: &mut Folder) -> Option<Folded> {
    let ty = op.result(f).ty(f);
    let is_static = |layout: terrace_ir::Strided| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC);
    if op.source(f).ty(f) == ty && ty.has_static_shape(f) && ty.strided(f).is_some_and(is_static) {
        return unchanged(*op, f);
    }
    let view = op.source(f).defining_op(f)?;
    let starts_alike = |view: SubView| view.slice(f).offsets.iter().all(|offset| offset.constant(f) == Some(0));
    if !(view.is::<ReinterpretCast>(f) || view.is::<Cast>(f) || view.cast(f).is_some_and(starts_alike)) {
        return None;
    }
    let original = view.operand(f, 0);
    op.set_operand(f, 0, original);
    Some(Folded::InPlace)
}

pub fn collapse_shape(op: Op, f: &mut Folder) -> Option<Folded> {
    reshape::fold::<ExpandShape>(f, op).map(Folded::Value)
}

pub fn expand_shape(op: Op, f: &mut Folder) -> Option<Folded> {
    reshape::fold::<CollapseShape>(f, op).map(Folded::Value)
}

pub fn transpose(op: Transpose, f: &mut Folder) -> Option<Folded> {
    op.permutation(f).is_identity().then(|| unchanged(*op, f)).flatten().or_else(|| {
        let inner = op.r#in(f).defined_by::<Transpose>(f)?;
        let (both, original) = (op.permutation(f).compose(inner.permutation(f)), inner.r#in(f));
        op.set_permutation(f, &both);
        op.set_operand(f, 0, original);
        Some(Folded::InPlace)
    })
}
