pub mod stack;

use super::*;
use crate::shaped::replace_with_cast;
use crate::{arith, reshape};
use terrace_ir::Strided;
use terrace_rewrite::Rewriter;

pub fn allocation_of_constant_size(op: Op, rw: &mut Rewriter) -> Option<()> {
    shaped::move_constant_sizes(op, rw, Alloc::DYNAMIC_SIZES)
}

pub fn view_of_constant_size(op: Op, rw: &mut Rewriter) -> Option<()> {
    shaped::move_constant_sizes(op, rw, View::SIZES)
}

pub fn allocation_never_read(op: Op, rw: &mut Rewriter) -> Option<()> {
    let buffer = op.result(rw, 0);
    // Freeing what a `realloc` gives is what frees its source.
    let only_frees = |user: Op| user.is::<Dealloc>(rw) && !op.is::<Realloc>(rw);
    let is_idle = |user: Op| only_frees(user) || user.cast::<Store>(rw).is_some_and(|s| s.value(rw) != buffer);
    let users: Vec<Op> = buffer.users(rw).map(|user| is_idle(user).then_some(user)).collect::<Option<_>>()?;
    users.into_iter().for_each(|user| user.erase(rw));
    op.erase(rw);
    Some(())
}

/// A copy onto itself, or of no elements.
pub fn idle_copy(op: Copy, rw: &mut Rewriter) -> Option<()> {
    let is_empty = op.operand_types(rw).iter().any(|ty| ty.shape(rw).contains(&0));
    (is_empty || op.source(rw) == op.target(rw)).then(|| op.erase(rw))
}

/// The size is read where the reshape read it, since it may be overwritten later.
pub fn dim_of_reshape(op: Dim, rw: &mut Rewriter) -> Option<()> {
    let (reshape, dim) = (op.source(rw).defined_by::<Reshape>(rw)?, op.index(rw));
    let is_safe = op.block(rw) == reshape.block(rw) || dim.constant(rw).is_some();
    (is_safe && terrace_ir::Dominance::default().is_available(rw, dim, *reshape)).then_some(())?;
    let sizes = reshape.shape(rw);
    rw.point = Point::after(rw, *reshape);
    let size = load(rw, sizes, &[dim]);
    let size = shaped::as_index(rw, size);
    op.replace(rw, &[size]);
    Some(())
}

/// The offset, the sizes and the strides of a type, in one list.
fn layout_numbers(cx: &Context, ty: Type) -> Option<Vec<i64>> {
    ty.strided(cx).map(|layout| [&[layout.offset], ty.shape(cx), &layout.strides].concat())
}

/// Gives the results that are static as constants, and looks past a cast for the others.
pub fn static_metadata(op: ExtractStridedMetadata, rw: &mut Rewriter) -> Option<()> {
    let known = op.results(rw).into_iter().skip(1).zip(layout_numbers(rw, op.source(rw).ty(rw))?);
    let known: Vec<_> = known.filter(|(result, number)| *number != DYNAMIC && !result.is_unused(rw)).collect();
    for &(result, number) in &known {
        let constant = arith::constant_index(rw, number);
        result.replace_uses(rw, constant);
    }
    let uncast = op.source(rw).defined_by::<Cast>(rw).map(|cast| cast.source(rw));
    let uncast = uncast.filter(|source| source.ty(rw).strided(rw).is_some());
    uncast.into_iter().for_each(|source| op.set_operand(rw, 0, source));
    (!known.is_empty() || uncast.is_some()).then_some(())
}

/// A memref that is taken apart and put together again is itself. In another layout, it is a view of itself.
pub fn reinterpret_metadata(op: ReinterpretCast, rw: &mut Rewriter) -> Option<()> {
    let metadata = op.source(rw).defined_by::<ExtractStridedMetadata>(rw)?;
    let (source, layout) = (metadata.source(rw), Slice::of(rw, *op)?);
    let given: Vec<Mixed> = [layout.offsets, layout.sizes, layout.strides].concat();
    let own = metadata.results(rw).into_iter().skip(1).zip(layout_numbers(rw, source.ty(rw))?);
    let agrees = |((result, number), given): ((Value, i64), &Mixed)| {
        *given == result.into() || given.constant(rw) == Some(number)
    };
    if can_cast(rw, source.ty(rw), op.result(rw).ty(rw)) && own.zip(&given).all(agrees) {
        return replace_with_cast(*op, rw, source);
    }
    op.set_operand(rw, 0, source);
    Some(())
}

pub fn reinterpret_with_constants(op: ReinterpretCast, rw: &mut Rewriter) -> Option<()> {
    let (old, source, ty) = (Slice::of(rw, *op)?, op.source(rw), op.result(rw).ty(rw));
    let layout = Some(old.folded(rw)).filter(|layout| *layout != old)?;
    let strided = Strided { offset: layout.offsets[0].or_dynamic(), strides: mixed::split(&layout.strides).0 };
    let known = Some(ty.with_strides(rw, &layout.shape(), strided)).filter(|&known| can_cast(rw, known, ty))?;
    let view = reinterpret(rw, known, source, &layout);
    replace_with_cast(*op, rw, view)
}

fn before_forgetful_cast(ir: &Body, memref: Value) -> Option<Value> {
    let source = memref.defined_by::<Cast>(ir)?.source(ir);
    layout::only_forgets(ir, source.ty(ir), memref.ty(ir)).then_some(source)
}

/// Moves constants into the op, and casts from before it to after it.
pub fn subview_of_known_layout(op: SubView, rw: &mut Rewriter) -> Option<()> {
    let (uncast, slice) = (before_forgetful_cast(rw, op.source(rw)), op.slice(rw).folded(rw));
    (uncast.is_some() || slice != op.slice(rw)).then_some(())?;
    let source = uncast.unwrap_or(op.source(rw));
    slice.check_bounds(source.ty(rw).shape(rw)).ok()?;
    let ty = layout::type_keeping(rw, source.ty(rw), &slice, &op.kept_dims(rw))?;
    can_cast(rw, ty, op.result(rw).ty(rw)).then_some(())?;
    let view = slice.build::<SubView>(rw, &[ty], &[source]).result(rw);
    replace_with_cast(*op, rw, view)
}

pub fn subview_of_everything(op: SubView, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let is_whole = op.slice(rw).covers(rw, source.ty(rw).shape(rw)) && can_cast(rw, source.ty(rw), ty);
    is_whole.then(|| replace_with_cast(*op, rw, source))?
}

pub fn collapse_of_cast(op: CollapseShape, rw: &mut Rewriter) -> Option<()> {
    let (source, groups) = (before_forgetful_cast(rw, op.src(rw))?, op.reassociation(rw));
    let ty = collapsed_type(rw, source.ty(rw), &groups).filter(|&ty| can_cast(rw, ty, op.result(rw).ty(rw)))?;
    let collapsed = collapse_shape(rw, ty, source, groups);
    replace_with_cast(*op, rw, collapsed)
}

/// An expansion can look past a cast if its constant sizes account for all that the cast forgets.
pub fn expansion_of_cast(op: ExpandShape, rw: &mut Rewriter) -> Option<()> {
    let (source, groups) = (before_forgetful_cast(rw, op.src(rw))?, op.reassociation(rw));
    let sizes = Slice::at_origin(op.sizes(rw)).folded(rw);
    (reshape::collapsed_shape(&sizes.shape(), &groups) == source.ty(rw).shape(rw)).then_some(())?;
    expanded_type(rw, source.ty(rw), &groups, &sizes.shape()).filter(|&ty| can_cast(rw, ty, op.result(rw).ty(rw)))?;
    let expanded = expand(rw, source, &groups, &sizes.sizes);
    replace_with_cast(*op, rw, expanded)
}
